"""Files whose parts leave out bars, or state their lengths and numbers in unusual ways."""

import pytest
from notation import BAR, CLOSE, attributes, backup, metre, musicxml, note, onsets, route_of, words

from follower.errors import FollowerError
from follower.score.load import load_score

REST = note("r").replace("<rest/>", '<rest measure="yes"/>')
WHOLE_REST = note("r", inside="<type>whole</type>")
THREE = note(quarters=3)


def long_rest(count):
    return attributes(f"<measure-style><multiple-rest>{count}</multiple-rest></measure-style>") + REST


def lengths(score):
    return [bar.length for bar in score.bars]


def numbers(score):
    return " ".join(bar.number for bar in score.bars)


@pytest.fixture
def numbered(saved):
    """Loads a score whose parts are dicts from a bar's number, with other attributes, to its content."""

    def load(*parts):
        text = musicxml(*(list(part.values()) for part in parts), numbers=["?"] * 99)
        for key in (key for part in parts for key in part):
            number, _, more = str(key).partition(" ")
            text = text.replace('number="?"', f'number="{number}" {more}', 1)
        return load_score(saved(text))

    return load


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        ({7: BAR, 8: long_rest(4), 12: note("G4")}, "7 8 9 10 11 12"),
        ({7: BAR, 8: long_rest(4), 9: REST, 10: REST, 11: REST, 12: note("G4")}, "7 8 9 10 11 12"),
        ({7: BAR, 8: long_rest(4).replace(">48<", ">192<"), 12: note("G4")}, "7 8 9 10 11 12"),
        ({1: BAR, 2: long_rest(4), '3 text="6"': note("G4")}, "1 2 3 4 5 6"),
        ({1: BAR, 2: long_rest(4), 3: note("G4")}, "1 2 2.2 2.3 2.4 3"),
    ],
    ids=["left out", "all there", "one long rest", "printed numbers", "numbers run on"],
)
def test_a_rest_of_many_bars_lasts_that_many(numbered, bars, expected):
    score = numbered(bars)
    assert (numbers(score), onsets(score)) == (expected, [(0, 60), (20, 67)])


def test_the_signs_at_the_end_of_a_long_rest_stand_in_its_last_bar(numbered):
    assert route_of(numbered({1: BAR, 2: long_rest(3) + CLOSE, 5: BAR})) == "1-4 1-5"
    assert route_of(numbered({1: BAR, 2: words("D.C.") + long_rest(3)})) == "1-4 1-4"


def test_a_long_rest_that_the_other_parts_contradict_adds_no_bars(numbered):
    assert numbers(numbered({1: long_rest(2), 2: BAR, 3: BAR}, {1: BAR, 2: BAR, 3: BAR})) == "1 2 3"


def test_a_rest_past_the_limit_is_refused(numbered):
    with pytest.raises(FollowerError, match="50,000 bars"):
        numbered({1: BAR, 2: long_rest(10**9), 10**9 + 2: BAR})


@pytest.mark.parametrize(
    ("other", "own", "start"),
    [
        ((1, 2, 3, 4, 5), (1, 5), 16),
        ((1, 2, 3, 4, 5), (3, 4), 12),
        ((1, 2, 5), (1, 3, 4, 5), 16),
        ((0, 1, "X1", 2, 3), (0, 2), 12),
        ((0, 1, 2), (1, 2, 3), 8),
    ],
    ids=["skips", "enters late", "both skip", "odd numbers", "only numbered otherwise"],
)
def test_a_part_that_skips_bars_goes_by_their_numbers(numbered, other, own, start):
    parts = [dict.fromkeys(other, BAR), dict.fromkeys(own, note("C3"))]
    for order in (parts, parts[::-1]):
        assert [at for at, pitch in onsets(numbered(*order)) if pitch == 48][-1] == start


@pytest.mark.parametrize("names", [(1, "X1", "X2", 3), (1, 2, 3, 4)])
def test_a_part_with_barlines_of_its_own(numbered, names):
    half = note("C3", 2)
    keys = [names[0], *(f'{name} non-controlling="yes"' for name in names[1:3]), names[3]]
    own = dict(zip(keys, [metre(2, 4) + half, half, half, half], strict=True))
    minuet = {1: metre(3, 4) + THREE, 2: THREE, 3: THREE}
    for score in (numbered(minuet, own), numbered(own, minuet)):
        assert lengths(score) == [3, 3, 3]
        assert [at for at, pitch in onsets(score) if pitch == 48] == [0, 2, 4, 6]


@pytest.mark.parametrize("rest", [REST, WHOLE_REST, note("r")])
def test_a_whole_bar_rest_is_as_long_as_the_metre(read, rest):
    assert lengths(read([metre(3, 4) + THREE, rest, THREE], [rest, rest, rest])) == [3, 3, 3]
    assert lengths(read([metre(3, 2) + rest, note(quarters=6)])) == [6, 6]
    for back in (3, 4):
        score = read([metre(3, 4) + rest + backup(back) + THREE, THREE])
        assert onsets(score) == [(0, 60), (3, 60)]


def test_a_whole_bar_rest_does_not_lengthen_a_pickup(read):
    assert lengths(read([metre(4, 4) + note(quarters=1), BAR], [REST, REST], numbers=[0, 1])) == [1, 4]


@pytest.mark.parametrize("where", ["</measure>", '<measure number="2">', "nowhere"])
def test_divisions_that_come_late_or_never(saved, where):
    divisions, half = attributes("<divisions>12</divisions>"), note(quarters=2, inside="<type>half</type>")
    text = musicxml([half * 2, half * 2]).replace(divisions, "")
    text = text.replace(where, divisions + where if "/" in where else where + divisions, 1)
    assert lengths(load_score(saved(text))) == [4, 4]


def test_bars_are_named_as_printed(numbered):
    score = numbered({'0 text="9" implicit="yes"': BAR, '1 text="17"': BAR, '2 text="17a"': BAR, 3: BAR})
    assert numbers(score) == "0 17 17a 3"
