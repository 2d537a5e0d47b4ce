"""Whatever a file holds, the result is a sound Score or one line of refusal."""

import re
from random import Random

import pytest
from notation import (
    BAR,
    CLOSE,
    DOUBLE,
    ENDED,
    FINAL,
    OPEN,
    direction,
    ending,
    meta,
    midi,
    musicxml,
    played,
    words,
)
from test_score_files import FORMS

from follower.demo import SCORE_PATH
from follower.errors import FollowerError
from follower.score.describe import describe
from follower.score.load import load_score
from follower.score.model import EPSILON
from follower.score.names import bar_name, find_bar
from follower.score.route import Navigator, Route, played_order

ROUNDS = 300
VALUES = [
    "",
    " ",
    "0",
    "-1",
    "0.0001",
    "3.5",
    "99",
    "1e9",
    "1e400",
    "nan",
    "x",
    "²",
    "٣",
    "9" * 5000,
    "&#x9b;",
]
SIGNS = [
    *(OPEN, CLOSE, CLOSE, ENDED, FINAL, DOUBLE, direction("<segno/>"), direction("<coda/>")),
    *map(ending, (1, 2, 3, "1-2", "")),
    *map(words, ("D.C.", "D.S. al Coda", "Fine", "To Coda", "Trio", "Coda")),
    *(sign.replace("right", "middle").replace("left", "right") for sign in (OPEN, CLOSE)),
]
RICH = musicxml(
    [
        '<attributes><key number="1"><fifths>2</fifths></key>'
        "<time><beats>3</beats><beat-type>4</beat-type></time>"
        "<transpose><chromatic>2</chromatic></transpose></attributes>" + words("Lento", 'tempo="50"') + BAR,
        ending(1) + BAR.replace("</note>", "<notations><ornaments><turn/></ornaments></notations></note>"),
        '<attributes><measure-style><measure-repeat type="start">1</measure-repeat>'
        "</measure-style></attributes>",
        BAR + CLOSE.replace("/>", ' times="2"/>'),
    ]
)
SHORT_MINUET = re.sub(
    r'<measure number="4">.*(?=<measure number="32">)', "", SCORE_PATH.read_text(), flags=re.S
)


def is_read(path):
    try:
        score = load_score(path)
    except FollowerError as error:
        assert str(error).isprintable()
        return False
    starts = [note.start for note in score.notes]
    assert starts == sorted(starts)
    assert starts[0] >= 0 and starts[-1] <= score.length + EPSILON
    assert all(0 <= note.pitch <= 127 and note.length >= 0 for note in score.notes)
    assert all(bar.length > 0 for bar in score.bars)
    assert all(0 <= at <= score.length + EPSILON for jump in score.jumps for at in (jump.origin, jump.target))
    assert find_bar(score, bar_name(score, len(score.bars))) == len(score.bars)
    assert describe(score, [1]).replace("\n", "").isprintable()
    return True


@pytest.mark.parametrize("text", [RICH, SHORT_MINUET], ids=["rich", "minuet"])
def test_odd_values_and_missing_elements(saved, text):
    random = Random(1)
    values = [found.span() for found in re.finditer(r'(?<=>)[^<\s][^<]*|(?<==")[^"]*', text)]
    leaves = [found.span() for found in re.finditer(r"<[\w-]+>[^<]*</[\w-]+>", text)]
    outcomes = set()
    for _ in range(ROUNDS):
        start, end = random.choice(values + leaves)
        outcomes.add(is_read(saved(text[:start] + random.choice(VALUES) + text[end:])))
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "data",
    [
        FORMS["compressed"],
        FORMS["utf-16"],
        midi([(0, meta(0x51, b"\7\0\0")), (0, meta(0x58, b"\3\2\0\0"))], played(0, 60) + played(500, 62)),
    ],
    ids=["compressed", "utf-16", "midi"],
)
def test_damaged_bytes(saved, data):
    random = Random(2)
    outcomes = set()
    for _ in range(ROUNDS):
        damaged = bytearray(data)
        for _ in range(random.randint(1, 2)):
            damaged[random.randrange(len(data))] = random.choice((0, 0xFF, random.randrange(256)))
        outcomes.add(is_read(saved(bytes(damaged))))
    assert outcomes == {True, False}


def test_any_jumble_of_signs_gives_a_route_that_ends(saved):
    random = Random(3)
    for _ in range(ROUNDS):
        bars = [
            "".join(random.sample([BAR, *random.sample(SIGNS, 2)], 3)) for _ in range(random.randint(1, 8))
        ]
        path = saved(musicxml(bars))
        assert is_read(path)
        score = load_score(path)
        for repeats in ("all", "none"):
            spans = played_order(score, Route(repeats))
            assert spans[0][0] == 0 and all(start < end for start, end in spans)
        navigator = Navigator(score)
        for index in random.choices(range(len(score.jumps)), k=6 * bool(score.jumps)):
            origin = score.jumps[index].origin
            step, argument = random.choice([("took", index), ("passed", origin), ("restarted", origin - 1)])
            getattr(navigator, step)(argument)
            chances = [chance for at, _, chance in navigator.jump_chances() if at == origin]
            assert min(chances) > 0 and sum(chances) < 1
