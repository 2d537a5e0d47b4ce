"""Scores with repeats and jumps, each with the route that a musician reads in it."""

import pytest
from notation import BAR, CLOSE, DOUBLE, ENDED, FINAL, OPEN, direction, ending, metre, note, route_of, words

from follower.score.model import JumpKind
from follower.score.route import Route, played_order

SEGNO, CODA = direction("<segno/>"), direction("<coda/>")
FIRST, SECOND = ending(1) + BAR + ENDED + CLOSE, ending(2) + BAR + ENDED
DA_CAPO, FINE = words("D.C. al Fine"), words("Fine")

ROUTES = {
    "repeat": ([BAR, OPEN + BAR, BAR + CLOSE, BAR], "1-3 2-4"),
    "end with no start": ([BAR, BAR + CLOSE, BAR], "1-2 1-3"),
    "two ends with no start": ([BAR + CLOSE, BAR, BAR + CLOSE], "1 1-3 2-3"),
    "start with no end": ([BAR, OPEN + BAR, BAR], "1-3"),
    "three times": ([BAR + CLOSE.replace("/>", ' times="3"/>'), BAR], "1 1 1-2"),
    "nested": ([OPEN + BAR, OPEN + BAR + CLOSE, BAR + CLOSE], "1-2 2-3 1-2 2-3"),
    "after a final barline": ([BAR + FINAL, BAR, BAR + CLOSE], "1-3 2-3"),
    "two endings": ([BAR, FIRST, SECOND, BAR], "1-2 1 3-4"),
    "three endings": ([BAR, FIRST, SECOND + CLOSE, ending(3) + BAR], "1-2 1 3 1 4"),
    "ending for two passes": ([BAR, ending("1, 2") + BAR + ENDED + CLOSE, ending(3) + BAR], "1-2 1-2 1 3"),
    "no second bracket": ([BAR, FIRST, BAR], "1-2 1 3"),
    "no first bracket": ([BAR, BAR + CLOSE, SECOND], "1-2 1 3"),
    "short bracket": ([BAR, ending(1) + BAR + ENDED, BAR + CLOSE, SECOND], "1-3 1 4"),
    "bracket drawn twice": ([BAR, ending(1) + BAR + ENDED, FIRST, SECOND], "1-3 1 4"),
    "brackets with one number": ([BAR, FIRST, ending(1) + BAR + ENDED], "1-2 1 3"),
    "brackets with no number": ([BAR, ending("") + BAR + ENDED + CLOSE, ending("") + BAR], "1-2 1 3"),
    "open second bracket": ([BAR, FIRST, ending(2) + BAR, OPEN + BAR + CLOSE], "1-2 1 3-4 4"),
    "repeat from the second ending": ([BAR, FIRST, OPEN + SECOND, BAR + CLOSE], "1-2 1 3-4 3-4"),
    "repeat of the second ending": ([BAR, FIRST, OPEN + SECOND + CLOSE, BAR], "1-2 1 3 3-4"),
    "two sets of endings": ([BAR, FIRST, SECOND, OPEN + BAR, FIRST, SECOND], "1-2 1 3-5 4 6"),
    "da capo in words": ([BAR, BAR + FINE, BAR + DA_CAPO], "1-3 1-2"),
    "words before the notes": ([BAR, FINE + BAR + DOUBLE, BAR, words("Da Capo") + BAR], "1-4 1-2"),
    "words a bar early": ([BAR + FINE + DOUBLE, words("Menuetto da capo") + BAR, BAR], "1-3 1"),
    "no repeats after da capo": ([BAR + CLOSE + FINE, OPEN + BAR + CLOSE + DA_CAPO], "1 1-2 2 1"),
    "last ending after da capo": ([BAR, FIRST, SECOND + FINE, BAR + DA_CAPO], "1-2 1 3-4 1 3"),
    "da capo in an ending": ([BAR, ending(1) + BAR + DA_CAPO + ENDED, SECOND], "1-2 1 3"),
    "ending for the da capo": ([BAR, FIRST, SECOND + DA_CAPO, ending(3) + BAR], "1-2 1 3 1 4"),
    "trio with no fine": ([BAR, words("Trio") + BAR, BAR + words("Men. D.C.")], "1-3 1"),
    "fermata for fine": ([BAR + "<barline><fermata/></barline>", BAR + words("D.C.")], "1-2 1"),
    "two trios": ([BAR + FINE + DOUBLE, BAR + DA_CAPO + DOUBLE, BAR + DA_CAPO], "1-2 1 3 1"),
    "later movement": ([BAR + FINAL, BAR + FINE + FINAL, BAR + DA_CAPO + FINAL, BAR], "1-3 2 4"),
    "dal segno al fine": ([BAR, SEGNO + BAR + FINE + DOUBLE, BAR + words("Dal Segno")], "1-3 2"),
    "dal segno al coda, as signs": (
        [BAR, SEGNO + BAR, BAR + CODA, BAR + words("D.S. al Coda"), CODA + BAR, BAR],
        "1-4 2-3 5-6",
    ),
    "dal segno al coda, as words": (
        [BAR, words("\ue047") + BAR + words("To Coda"), BAR + words("D.S. al Coda"), words("Coda") + BAR],
        "1-3 2 4",
    ),
    "dal segno al coda, as sounds": (
        [
            BAR,
            direction("<segno/>", 'segno="s"') + BAR,
            BAR + direction("<coda/>", 'tocoda="c"'),
            BAR + '<sound dalsegno="s"/>',
            direction("<coda/>", 'coda="c"') + BAR,
        ],
        "1-4 2-3 5",
    ),
    "coda as a heading": ([BAR, words("Coda") + BAR, words("dolce e con finezza") + BAR], "1-3"),
    "a mention": ([SEGNO + BAR, words("(tacet on D.S.)") + BAR + DOUBLE, BAR + words("D.S.")], "1-3 1-3"),
    "fine with no da capo": ([BAR + FINE, BAR], "1-2"),
}


@pytest.mark.parametrize(("bars", "expected"), ROUTES.values(), ids=ROUTES)
def test_the_written_route(read, bars, expected):
    assert route_of(read(bars)) == expected
    assert route_of(read(bars, bars)) == expected, "signs that stand in every part count once"


def test_a_repeat_in_mid_bar(read):
    half = note(quarters=2)
    score = read([BAR, half + CLOSE.replace("right", "middle") + half, BAR])
    assert played_order(score) == [(0, 6), (0, 12)]


def test_a_repeat_stays_within_its_movement(read):
    assert route_of(read([OPEN + BAR, BAR, BAR, BAR + CLOSE], numbers=[1, 2, 1, 2])) == "1-4 3-4"


def test_a_trio_that_counts_anew_returns_to_its_minuet(read):
    bars = [BAR, BAR + FINAL, BAR, BAR + FINE + FINAL, BAR, BAR + DA_CAPO]
    assert route_of(read(bars, numbers=[1, 2] * 3)) == "1-6 3-4"


def test_a_new_metre_and_tempo_begin_a_movement_unless_they_end_an_introduction(read):
    dance = [metre(3, 4) + words("Allegretto") + note(quarters=3) + FINE + DOUBLE, note(quarters=3) + DA_CAPO]
    assert route_of(read([BAR] * 50 + dance)) == "1-52 51"
    assert route_of(read([BAR] * 4 + dance)) == "1-6 1-5"


def test_each_jump_knows_on_which_arrival_it_is_written(read):
    score = read([BAR + CLOSE + FINE, OPEN + BAR + CLOSE + DA_CAPO])
    assert [(jump.kind, jump.passes) for jump in score.jumps] == [
        (JumpKind.REPEAT, (1,)),
        (JumpKind.FINE, (3,)),
        (JumpKind.REPEAT, (1,)),
        (JumpKind.DA_CAPO, (2,)),
    ]


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        (Route("all"), "1-2 1 3-5 4-5 1 3"),
        (Route("none"), "1 3-5 1 3"),
        (Route("none", take=("5",)), "1 3-5 4-5 1 3"),
        (Route(skip=("2",)), "1 3-5 4-5 1 3"),
        (Route(skip=("4", "D.C.")), "1-2 1 3-5"),
        (Route("none", skip=("d. c.",), cuts=(("3", "5"),)), "1 3 5"),
    ],
)
def test_the_route_that_a_player_names(read, route, expected):
    assert route_of(read([BAR, FIRST, SECOND + FINE, OPEN + BAR, BAR + CLOSE + DA_CAPO]), route) == expected
