"""Each argument of the Python API works as a user would expect, or is refused with its cause."""

from dataclasses import replace

import numpy as np
import pytest
from following import RATE, sound_of, tune

from follower import Follower, FollowerError, PageMap, Route, align, learn_take, load_score
from follower.reference.earlier import EarlierTake
from follower.score.model import Jump, JumpKind, Part

SOLO = tune(range(12), jumps=(Jump(8.0, 0.0, JumpKind.REPEAT),))
SCORE = replace(
    SOLO,
    parts=(Part("Piano"), Part("Voice"), Part("Drums")),
    notes=tuple(replace(note, part=index % 2) for index, note in enumerate(SOLO.notes)),
)
SILENCE = np.zeros(RATE // 10)
SHARED = [
    ({"score": None}, "load_score"),
    ({"rate": "16000"}, "sample rate .* not '16000'"),
    ({"rate": 0}, "sample rate"),
    ({"rate": 16000.5}, "sample rate"),
    ({"route": "never"}, "auto, all or none"),
    ({"route": {"repeats": "none"}}, "must be a Route"),
    ({"pitch": "440"}, "pitch"),
    ({"pitch": float("nan")}, "pitch"),
    ({"transpose": 1.5}, "whole number of semitones"),
    ({"transpose": True}, "whole number of semitones"),
    ({"parts": ["Viola"]}, "no part 'Viola'.* 2 .Voice"),
    ({"parts": [0, 3]}, "from 0 to 2, not 3"),
    ({"parts": [-1]}, "from 0 to 2, not -1"),
    ({"parts": "Drums"}, "no pitched notes"),
    ({"reference": "take.wav"}, "learn_take"),
    ({"reference": EarlierTake(np.array([0.0, 999.0]), np.zeros(2), np.zeros(2))}, "another score"),
    ({"progress": True}, "progress"),
]
LIVE = [
    ({"pages": "17"}, "list of their first bars"),
    ({"pages": 4}, "list of their first bars"),
    ({"pages": PageMap((1, 99), 120)}, "page at bar 99"),
    ({"pages": PageMap((1, 9, 5), 12)}, "rise from 1"),
    ({"pages": PageMap((), 12)}, "rise from 1"),
    ({"lead": "1"}, "lead"),
    ({"start": 2.5}, "whole number"),
]


@pytest.mark.parametrize(("options", "cause"), SHARED + LIVE)
def test_a_follower_names_a_bad_option(options, cause):
    with pytest.raises(FollowerError, match=cause):
        Follower(**{"score": SCORE, "rate": RATE} | options)


@pytest.mark.parametrize(("options", "cause"), [*SHARED, ({"audio": None, "rate": None}, "not None")])
def test_align_names_a_bad_option(options, cause):
    with pytest.raises(FollowerError, match=cause):
        align(**{"score": SCORE, "audio": SILENCE, "rate": RATE} | options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda follower: follower.feed([[0.0], [0.0, 0.0]]), "unequal length"),
        (lambda follower: follower.feed(b"\0\0"), "samples"),
        (lambda follower: follower.go_to(None), "a bar must be"),
        (lambda follower: follower.turn_to("2"), "a page must be"),
        (lambda follower: follower.turn_to(1.5), "a page must be"),
        (lambda follower: follower.look_at([3, 4]), "range"),
        (lambda follower: follower.reopen(None), "sample rate"),
        (lambda _: load_score(None), "path of a file"),
        (lambda _: learn_take(SCORE, SILENCE), "path of a file"),
        (lambda _: Route(cuts=("8-17",)), "pairs of bars"),
    ],
)
def test_a_bad_call_is_named(call, cause):
    with pytest.raises(FollowerError, match=cause):
        call(Follower(SCORE, RATE))


def test_a_route_may_be_a_word():
    chances = [Follower(SCORE, RATE, route=word).position.ways[0][2] for word in ("none", "auto", "all")]
    assert chances == [0.01, 0.5, 0.98]


def test_a_route_takes_one_name_or_one_cut_without_a_list():
    assert Route(take="32", skip=16, cuts=("18", "27")) == Route("auto", ("32",), (16,), (("18", "27"),))


@pytest.mark.parametrize("parts", [["Voice"], "voice", 1, np.array([1]), {1}, [SCORE.parts[1]], iter([1])])
def test_parts_by_name_or_index(parts):
    assert align(SCORE, SILENCE, RATE, parts=parts).parts == (1,)


def test_numbers_and_lists_may_come_from_numpy():
    options = {"pages": np.array([1, 5, 9]), "start": np.int64(6), "transpose": 0.0, "lead": np.float32(1)}
    follower = Follower(SOLO, float(RATE), **options)
    assert (follower.page, follower.pages.first_bars) == (2, (1, 5, 9))
    assert follower.feed(sound_of(SOLO)[0])[-1].page == 3
