"""Scores with repeats and jumps, each with the route that a musician reads in it."""

import pytest
from notation import BAR, CLOSE, DOUBLE, ENDED, FINAL, OPEN, direction, ending, metre, note, route_of, words

from follower.score.model import JumpKind
from follower.score.route import Route, played_order

SEGNO, CODA = direction("<segno/>"), direction("<coda/>")
FIRST, SECOND = ending(1) + BAR + ENDED + CLOSE, ending(2) + BAR + ENDED
DA_CAPO, FINE = words("D.C. al Fine"), words("Fine")
ODD, EVEN = ending("1, 3") + BAR + ENDED, ending("2, 4") + BAR + ENDED


def timed(jump, time):
    return f'<sound {jump}="yes" time-only="{time}"/>'


def maestro(character):
    return direction(f'<words font-family="Maestro">{character}</words>')


def al_coda(segno, to_coda, coda):
    return [BAR, segno + BAR + to_coda, BAR, BAR + words("D.S. al Coda"), coda + BAR]


def two_codas(first, second):
    a, b = (direction("<coda/>", f'coda="{name}"') + BAR for name in "ab")
    backs = [words(f"D.C. al Coda {numeral}", 'dacapo="yes"') for numeral in ("I", "II")]
    return [BAR + first, BAR + second, BAR + backs[0], a + backs[1], b]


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
    "repeat after the jump": (
        [BAR + CLOSE.replace("/>", ' after-jump="yes"/>'), BAR + FINE, BAR + DA_CAPO],
        "1 1-3 1 1-2",
    ),
    "with repeats": (
        [BAR, FIRST, SECOND + FINE, BAR + words("D.C. con ripetizione", 'dacapo="yes"')],
        "1-2 1 3-4 1-2 1 3",
    ),
    "without repeats": ([BAR + CLOSE + FINE, BAR + words("D.C. Senza Replica")], "1 1-2 1"),
    "da capo al segno": ([BAR, BAR, SEGNO + BAR, BAR + words("D.C. sin' al Segno")], "1-4 1-2"),
    "al segno with a fine": ([BAR, SEGNO + BAR + FINE + DOUBLE, BAR + words("Da capo al segno")], "1-3 2"),
    "endings in turn": ([BAR, ODD + CLOSE, EVEN + CLOSE, BAR], "1-2 1 3 1-2 1 3-4"),
    "last pass in the first ending": ([BAR, ODD + CLOSE, SECOND + CLOSE, BAR], "1-2 1 3 1-2 4"),
    "later passes by dal segno": (
        [BAR, SEGNO + BAR, OPEN + BAR, ODD + CLOSE, EVEN, BAR + words("D.S.")],
        "1-4 3 5-6 2-4 3 5-6",
    ),
    "third pass by da capo": ([BAR, ODD + CLOSE, SECOND, BAR + words("D.C.")], "1-2 1 3-4 1-2 4"),
    "endings with no repeat": ([BAR, ending(1) + BAR + ENDED, SECOND + FINE, BAR + DA_CAPO], "1-2 4 1 3"),
    "ending that names a bar": (
        [BAR, FIRST, SECOND.replace('"start"/>', '"start">to bar 3</ending>'), BAR],
        "1-2 1 3-4",
    ),
    "two codas by time": (two_codas(timed("tocoda", 2), timed("tocoda", 3)), "1-3 1 4 1-2 5"),
    "two codas by time, reversed": (two_codas(timed("tocoda", 3), timed("tocoda", 2)), "1-3 1-2 4 1 5"),
    "two codas by name": (two_codas('<sound tocoda="b"/>', '<sound tocoda="a"/>'), "1-3 1-2 4 1 5"),
    "two codas by words": (two_codas(words("To Coda"), words("To Coda II")), "1-3 1 4 1-2 5"),
    "da capo twice": ([BAR + FINE, BAR + '<sound dacapo="yes" time-only="1,2"/>'], "1-2 1-2 1"),
    "da capo on the second pass": ([BAR + FINE, OPEN + BAR + timed("dacapo", 2), BAR + CLOSE], "1-3 2 1"),
    "coda out of a repeat": ([BAR + timed("tocoda", 3), BAR + CLOSE, CODA + BAR], "1-2 1-2 1 3"),
    "signs in the Opus font": (al_coda(words("$"), words("To Ø"), words("Ø")), "1-4 2 5"),
    "signs in the Maestro font": (al_coda(maestro("%"), maestro("Þ"), maestro("Þ")), "1-4 2 5"),
    "signs as symbols": (
        al_coda(
            direction("<symbol>segno</symbol>"),
            direction("<words>To</words><symbol>codaSquare</symbol>"),
            CODA,
        ),
        "1-4 2 5",
    ),
    "titles and names": ([words("Aria da capo") + BAR, words("arr. D.S. Miller") + BAR, BAR], "1-3"),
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
