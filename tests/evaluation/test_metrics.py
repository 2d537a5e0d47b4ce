"""A player at one quarter a second, and followers whose faults are known."""

import re
from dataclasses import replace

import numpy as np
import pytest

from follower.alignment.position_log import PositionLog
from follower.alignment.unfolded_path import UnfoldedPath, onset_places
from follower.errors import FollowerError
from follower.evaluation.metrics import METRICS, Threshold, evaluate, metrics_of
from follower.pages.page_map import PageMap
from follower.position import Position, State
from follower.score.model import Bar, Jump, JumpKind, Note, Part, Score

BARS = tuple(Bar(str(n + 1), 4 * n, 4) for n in range(12))
NOTES = tuple(Note(n, 1, 60) for n in range(48))
SCORE = Score("", (Part("A"),), BARS, NOTES, (Jump(32, 0, JumpKind.REPEAT),))
PAGES = PageMap((1, 5, 9), 12)  # pages 2 and 3 are needed at 17 and 33 s
STRAIGHT = [(np.arange(48) + 1, np.arange(48))]


def run(place=lambda time: time - 1, turns=((15, 2), (31, 3)), takes=STRAIGHT, score=SCORE):
    def position(time):
        page = [1, *(page for moment, page in turns if moment <= time)][-1]
        where = place(time)
        return Position(time, 1, 0, page, State.FOLLOWING, where if where >= 0 else None, 60, 1, True, 0, ())

    truth = tuple(UnfoldedPath(score, onset_places(score), *np.array(take, float)) for take in takes)
    return evaluate(score, PAGES, truth, PositionLog(position(n / 50) for n in range(1, 3500)))


def metrics(**how):
    return metrics_of([run(**how)])


def test_a_perfect_follower():
    found = metrics()
    shares = "within_0.3_beat", "within_1_beat", "within_50_ms", "right_page", "share_on_time"
    assert [found[name] for name in shares] == [1] * 5
    assert [found[name] for name in ("onsets", "played_s", "turns_due")] == [48, 47, 2]
    assert [found[name] for name in ("p95_ms", "p95_beats", "lost_s", "wrong_turns")] == [0] * 4
    assert found["recovery_s"] is None


@pytest.mark.parametrize("delay", [0.08, -0.08])
def test_a_late_or_early_follower(delay):
    found = metrics(place=lambda time: time - 1 - delay)
    assert (found["within_50_ms"], found["within_100_ms"]) == (0, 1)
    assert (found["median_ms"], found["delay_ms"], found["median_beats"]) == pytest.approx(
        (80, 1000 * delay, 0.08)
    )


def test_a_beat_is_the_lower_number_of_the_metre():
    in_eighths = replace(SCORE, bars=tuple(replace(bar, metre=(8, 8)) for bar in BARS))
    assert metrics(place=lambda time: time - 1.2, score=in_eighths)["median_beats"] == pytest.approx(0.4)


def test_time_lost():
    found = metrics(place=lambda time: 40 if 10.5 < time < 20.5 else time - 1)
    assert (found["lost_s"], found["within_1_beat"], found["p95_ms"]) == (10, 38 / 48, None)


def test_a_follower_that_never_starts():
    found = metrics(place=lambda time: -1, turns=())
    assert (found["within_1_beat"], found["median_beats"], found["lost_s"], found["turns_missed"]) == (
        0,
        None,
        47,
        2,
    )


def test_the_end_of_a_repeated_passage_is_next_to_its_beginning():
    takes = [(np.arange(40) + 1, np.arange(40) % 32)]
    found = metrics(place=lambda time: (time - 1.2) % 32, takes=takes, turns=((15, 2), (34, 1)))
    assert found["within_0.3_beat"] == 39 / 40
    assert [found[name] for name in ("turns_due", "jumps_due", "jumps_followed", "wrong_turns")] == [
        1,
        1,
        1,
        0,
    ]
    assert metrics(takes=takes, turns=((15, 2), (36, 1)))["jumps_followed"] == 0


@pytest.mark.parametrize(
    ("turns", "missed", "wrong"),
    [
        ([(9, 2), (32.5, 3)], (), ()),
        ([(8.9, 2), (32.6, 3)], (17, 33), (8.9,)),
        ([(15, 2), (20, 3), (21, 2), (31, 3)], (), (20,)),
        ([(12, 2), (13, 1), (15, 2)], (33,), (13,)),
    ],
)
def test_turns(turns, missed, wrong):
    judged = run(turns=turns).turns
    assert (judged.missed, judged.wrong) == (missed, wrong)


def test_recovery_after_a_restart():
    takes = [(np.arange(14) + 1, np.arange(14)), (np.arange(10) + 20, np.arange(10))]
    found = metrics(
        place=lambda time: min(time - 1, 13) if time < 22.5 else time - 20,
        takes=takes,
        turns=[(13, 2), (23, 1)],
    )
    assert [found[name] for name in ("restarts", "recovery_s", "lost_s", "wrong_turns")] == [1, 3, 3, 0]


def test_shares_are_means_over_cases_and_counts_add_up():
    found = metrics_of([run(), run(place=lambda time: -1, turns=(), takes=[([1, 2], [0, 1])])])
    assert (found["onsets"], found["within_1_beat"], found["median_beats"]) == (50, 0.5, 0)


def test_a_truth_for_another_recording_is_refused():
    with pytest.raises(FollowerError, match=r"until 2000\.0 s"):
        run(takes=[([1000, 2000], [0, 1])])


def test_thresholds():
    found = metrics(turns=[(15, 2)])
    assert Threshold.parse("Share-On-Time = 50%", is_least=True).complaint(found) is None
    assert "is 1, and must be at most 0" in Threshold.parse("turns_missed=0", False).complaint(found)
    assert "has no value" in Threshold.parse("recovery_s=9", False).complaint(found)
    for text, message in ("speed=1", "no metric 'speed'"), ("lost_s", "such as"), ("lost_s=nan", "such as"):
        with pytest.raises(FollowerError, match=message):
            Threshold.parse(text, True)


def test_the_manual_defines_every_metric(request):
    text = (request.config.rootpath / "docs/evaluation.md").read_text()
    assert set(re.findall(r"`([\w.]+)`", text)) >= set(METRICS)
