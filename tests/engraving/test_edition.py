"""What is drawn is what is played: every note, in the score's own bars, with the signs a player needs."""

import gzip
import random
from xml.etree import ElementTree

import pytest

from follower.engraving.edition import Order
from follower.engraving.typesetting import Typesetting
from follower.errors import FollowerError
from follower.score.load import load_score

BACK = "<backup><duration>4</duration></backup>"
SEGNO = "<direction><direction-type><segno/></direction-type></direction>"


def notes(steps, staff=1, divisions=1):
    """A bar of equal notes; `-` is a rest."""
    kind = {1: "whole", 2: "half", 4: "quarter"}[len(steps)]
    heads = ["<rest/>" if s == "-" else f"<pitch><step>{s}</step><octave>4</octave></pitch>" for s in steps]
    rest = f"<duration>{4 * divisions // len(steps)}</duration><voice>{staff}</voice><type>{kind}</type>"
    return "".join(f"<note>{head}{rest}<staff>{staff}</staff></note>" for head in heads)


def hands(upper, lower):
    return notes(upper) + BACK + notes(lower, 2)


def style(content, staff=None):
    number = f' number="{staff}"' if staff else ""
    return f"<attributes><measure-style{number}>{content}</measure-style></attributes>"


def rests(count, staff=None):
    return style(f"<multiple-rest>{count}</multiple-rest>", staff)


def repeat(bars=1, staff=None):
    return style(f'<measure-repeat type="{"start" if bars else "stop"}">{bars or ""}</measure-repeat>', staff)


def words(text, how=""):
    return f"<direction><direction-type><words {how}>{text}</words></direction-type></direction>"


def barline(side, content):
    return f'<barline location="{side}">{content}</barline>'


class Drawn:
    def __init__(self, path, part):
        self.score = load_score(path)
        numbers = tuple(bar.number for bar in self.score.bars)
        places, picture = Typesetting(Order(str(path), part, numbers, len(numbers), 34, 40)).page(1)
        boxes = places["boxes"]
        self.bars = [box[0] for box in boxes]
        self.picture = ElementTree.fromstring(gzip.decompress(picture))

    def all(self, name, within=None):
        groups = (self.picture if within is None else within).iterfind(".//{*}g")
        return [group for group in groups if name in group.get("class", "").split()]

    def count(self, name):
        """In each bar that is drawn."""
        return [len(self.all(name, bar)) for bar in self.all("measure")]

    def texts(self):
        labels = [
            (bar, "".join(label.itertext()).strip())
            for bar, measure in zip(self.bars, self.all("measure"), strict=True)
            for name in ("dir", "tempo", "reh")
            for label in self.all(name, measure)
        ]
        return sorted(labels)


@pytest.fixture
def draw(tmp_path):
    def draw(*parts, part=None):
        """Each part is a list of bars, or a dict of them by the attributes of their <measure>."""
        listing = music = ""
        for index, bars in enumerate(parts):
            if isinstance(bars, list):
                bars = {f'number="{number}"': bar for number, bar in enumerate(bars, 1)}
            staves = 2 if "<staff>2" in "".join(bars.values()) else 1
            opening = (
                "<attributes><divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type></time>"
            )
            opening += f'<staves>{staves}</staves><clef number="1"><sign>G</sign><line>2</line></clef>'
            opening += '<clef number="2"><sign>F</sign><line>4</line></clef>' * (staves - 1) + "</attributes>"
            listing += f'<score-part id="P{index}"><part-name/></score-part>'
            measures = (
                f"<measure {how}>{opening * (at == 0)}{bar}</measure>"
                for at, (how, bar) in enumerate(bars.items())
            )
            music += f'<part id="P{index}">{"".join(measures)}</part>'
        path = tmp_path / "score.musicxml"
        path.write_text(f"<score-partwise><part-list>{listing}</part-list>{music}</score-partwise>", "utf-8")
        return Drawn(path, None if part is None else f"P{part}")

    return draw


REST = notes("-")
RESTING = [notes("C"), rests(3) + REST, REST, REST, notes("D")]
PLAYING = [notes("EF")] * 5


@pytest.mark.parametrize("parts", [(RESTING, PLAYING), (PLAYING, RESTING)])
def test_one_parts_long_rest_hides_nothing_of_another(draw, parts):
    assert draw(*parts).count("note") == [3, 2, 2, 2, 3]
    assert draw(*parts, part=parts.index(RESTING)).bars == [1, 2, 5]


@pytest.mark.parametrize("staff", [None, 2])
def test_one_staffs_long_rest_hides_nothing_of_the_other(draw, staff):
    bars = [hands("C", "C"), rests(2, staff) + hands("DE", "-"), hands("FG", "-"), hands("C", "C")]
    assert draw(bars).count("note") == draw(bars, part=0).count("note") == [2, 2, 2, 2]


def test_a_rest_of_all_parts_stays_one_rest(draw):
    piano = [hands("C", "C"), *[hands("-", "-")] * 3, hands("D", "D")]
    drawn = draw(RESTING, piano)
    assert (drawn.bars, drawn.count("multiRest"), drawn.count("note")) == ([1, 2, 5], [0, 3, 0], [3, 0, 3])


def test_a_rest_that_is_counted_too_long_ends_at_the_next_note(draw):
    assert draw([rests(9) + REST, REST, notes("C"), notes("D")]).count("note") == [0, 1, 1]


def test_a_long_rest_keeps_its_signs_and_is_cut_at_those_within_it(draw):
    closing = barline("right", '<repeat direction="backward"/>')
    bass = "<attributes><clef><sign>F</sign><line>4</line></clef></attributes>"
    bars = [rests(9) + words("Lento") + REST, REST, words("Vivo") + REST, REST + closing]
    drawn = draw([*bars, REST, REST, REST + words("Fine"), bass + REST, REST, notes("C")])
    assert drawn.bars == [1, 3, 5, 7, 8, 10]
    assert drawn.texts() == [(1, "Lento"), (3, "Vivo"), (7, "Fine")]
    assert sum(drawn.count("clef")) == 2
    assert [len(bar.findall("{*}g[@class='barLine']/{*}use")) for bar in drawn.all("measure")][:3] == [
        0,
        2,
        0,
    ]


@pytest.mark.parametrize("under", [REST, notes("CD"), "<forward><duration>4</duration></forward>"])
def test_bar_repeats_are_signs_in_the_score_and_in_the_part(draw, under):
    comping = [notes("CD"), repeat() + under, under, under, repeat(0) + notes("G")]
    for drawn in (draw(PLAYING, comping), draw(PLAYING, comping, part=1)):
        assert drawn.count("mRpt") == [0, 1, 1, 1, 0]
        assert not drawn.all("multiRest") + drawn.all("rest") + drawn.all("mRest")


def test_a_bar_repeat_that_is_never_stopped_hides_no_notes(draw):
    drawn = draw([notes("C"), repeat() + REST, notes("DE"), REST, notes("F")], PLAYING)
    assert (drawn.count("note"), drawn.count("mRpt")) == ([3, 2, 4, 2, 3], [0, 1, 0, 1, 0])


@pytest.mark.parametrize("staff", [1, 2])
def test_a_bar_repeat_on_one_staff_leaves_the_other(draw, staff):
    second = hands("-", "EFGA") if staff == 1 else hands("EFGA", "-")
    drawn = draw([hands("C", "D"), repeat(1, staff) + second, repeat(0, staff) + hands("C", "D")])
    assert drawn.count("note") == [2, 4, 2]
    staves = drawn.all("staff", drawn.all("measure")[1])
    assert [len(drawn.all("mRpt", each)) for each in staves] == [staff == 1, staff == 2]


def test_a_repeat_of_two_bars_is_written_out(draw):
    drawn = draw(
        [notes("CDEF"), notes("GA"), repeat(2) + REST, REST, REST, REST, repeat(0) + notes("C")], part=0
    )
    assert drawn.count("note") == [4, 2, 4, 2, 4, 2, 1]
    assert len(drawn.score.notes) == 19


@pytest.mark.parametrize("tag", ["beat-repeat", "slash"])
def test_repeated_beats_are_slashes_and_not_rests(draw, tag):
    first, *others = (f"<note>{note}" for note in notes("C---").split("<note>")[1:])
    bars = [first + style(f'<{tag} type="start"/>') + "".join(others), REST, REST]
    drawn = draw([*bars, style(f'<{tag} type="stop"/>') + notes("D-")], part=0)
    assert (drawn.count("note"), drawn.count("rest")) == ([4, 4, 4, 1], [0, 0, 0, 1])


@pytest.mark.parametrize("marked", [0, 2])
def test_a_part_gets_what_is_meant_for_all_from_whichever_part_has_it(draw, marked):
    mark = "<direction><direction-type><rehearsal>B</rehearsal></direction-type></direction>"
    tune = notes("CD")
    parts = [[tune] * 6, [words("andante") + tune, *[tune] * 5], [tune] * 6]
    parts[marked] = [
        words("Andante") + words("pizz.") + tune,
        SEGNO + words("dolce") + tune,
        words("poco rit.") + tune + words("Fine"),
        mark + words("a tempo") + words("slow bow") + tune,
        words("To Coda") + tune,
        tune + words("D.S. al Fine"),
    ]
    drawn = draw(*parts, part=1)
    assert [text for _, text in drawn.texts()] == [
        *("andante", "Fine", "poco rit.", "B", "a tempo", "To Coda", "D.S. al Fine")
    ]
    assert drawn.count("repeatMark") == [0, 1, 0, 0, 0, 0]


def test_a_heading_in_any_words_reaches_the_part_once(draw):
    bold = 'font-weight="bold"'
    top = [words("Wie ein Choral", bold) + notes("C"), words("Solo", bold) + words("Presto") + notes("C")]
    second = [notes("C"), words("Presto") + notes("C")]
    assert draw(top, second, [notes("E")] * 2, part=2).texts() == [(1, "Wie ein Choral"), (2, "Presto")]


def test_a_copied_direction_keeps_its_beat_whatever_the_divisions(draw):
    finer = "<attributes><divisions>6</divisions></attributes>"
    half = notes("CD", divisions=6).replace("</note>", "</note>" + words("rit."), 1)
    drawn = draw([notes("C"), finer + half], [notes("C"), notes("CDEF")], part=1)
    heads = [head.find("{*}use").get("transform") for head in drawn.all("notehead")]
    third = float(heads[3].removeprefix("translate(").split(",")[0])
    assert float(drawn.all("dir")[0].find("{*}text").get("x")) == pytest.approx(third, abs=200)


@pytest.mark.parametrize("shown", [None, 0, 1])
@pytest.mark.parametrize("marked", [0, 1])
def test_repeats_and_endings_are_drawn_whichever_part_has_them(draw, marked, shown):
    def ending(number, more=""):
        start, stop = (f'<ending number="{number}" type="{edge}"/>' for edge in ("start", "stop"))
        return barline("left", start) + notes("C") + barline("right", stop + more)

    parts = [[notes("E")] * 4] * 2
    forward, backward = '<repeat direction="forward"/>', '<repeat direction="backward"/>'
    parts[marked] = [notes("C"), barline("left", forward) + notes("C"), ending(1, backward), ending(2)]
    drawn = draw(*parts, part=shown)
    assert len(drawn.all("voltaBracket")) == 2
    dotted = [bar.find("{*}g[@class='barLine']/{*}use") is not None for bar in drawn.all("measure")]
    assert dotted == [False, True, True, False]


def test_a_fine_stands_over_the_bar_that_it_ends(draw):
    drawn = draw([words("Largo") + notes("C") + words("Fine"), notes("D")], [notes("E")] * 2, part=1)
    anchors = [{each.get("text-anchor") for each in label.iter()} - {None} for label in drawn.all("dir")]
    assert anchors == [set(), {"end"}]


def test_a_segno_on_a_barline_is_drawn(draw):
    assert draw([notes("C"), barline("left", "<segno/>") + notes("D")]).count("repeatMark") == [0, 1]


def numbered(**bars):
    return {f'number="{name[1:]}"': bar for name, bar in bars.items()}


def test_the_bars_that_a_long_rest_leaves_out_are_counted(draw):
    closing = barline("right", '<repeat direction="backward"/>')
    drawn = draw(numbered(b1=notes("C"), b2=rests(4) + REST + closing, b6=notes("DE"), b7=notes("F")))
    assert (len(drawn.score.bars), drawn.bars, drawn.count("note")) == (7, [1, 2, 6, 7], [1, 0, 2, 1])
    dotted = [bar.find("{*}g[@class='barLine']/{*}use") is not None for bar in drawn.all("measure")]
    assert dotted == [False, True, False, False]


@pytest.mark.parametrize("on_top", [True, False])
@pytest.mark.parametrize(
    ("bars", "counts"),
    [
        (numbered(b1=hands("C", "C"), b5=hands("D", "D")), [4, 2, 2, 2, 4]),
        (numbered(b1=notes("C"), b2=rests(3) + REST, b5=notes("D")), [3, 2, 2, 2, 3]),
        (numbered(b3=hands("C", "C"), b5=hands("D", "D")), [2, 2, 4, 2, 4]),
        (numbered(b1=notes("C"), b2=notes("D")), [3, 3, 2, 2, 2]),
    ],
    ids=["skips", "rests", "enters late", "ends early"],
)
def test_a_part_that_leaves_out_bars_is_drawn_where_it_sounds(draw, bars, counts, on_top):
    parts = (bars, PLAYING) if on_top else (PLAYING, bars)
    drawn = draw(*parts)
    sounding = [sum(note.start == bar.start for note in drawn.score.notes) + 1 for bar in drawn.score.bars]
    assert drawn.count("note") == sounding == counts
    alone = draw(*parts, part=parts.index(bars))
    with_notes = [bar for bar, count in zip(alone.bars, alone.count("note"), strict=True) if count]
    assert with_notes == [bar for bar, count in enumerate(counts, 1) if count > 2]


def test_a_part_with_barlines_of_its_own_is_named_and_the_others_are_drawn(draw):
    half = notes("CD").split("</note>")[0] + "</note>"
    free = {'number="1"': half, **{f'number="X{n}" non-controlling="yes"': half for n in range(9)}}
    for shown in (None, 1):
        with pytest.raises(FollowerError, match="part 2 has barlines of its own"):
            draw(PLAYING, free, part=shown)
    assert draw(PLAYING, free, part=0).count("note") == [2] * 5


def test_a_part_marked_as_free_is_drawn_if_its_barlines_fit(draw):
    free = {'number="1"': notes("C"), **{f'number="{n}" non-controlling="yes"': notes("C") for n in "2345"}}
    assert draw(PLAYING, free).count("note") == [3] * 5


@pytest.mark.parametrize("seed", range(12))
def test_no_long_rest_hides_a_note_wherever_it_is_written(draw, seed):
    chance = random.Random(seed)
    steps = [[chance.choice(["CD", *"-----"]) for _ in range(10)] + ["CD"] for _ in range(3)]
    marks = ["", "", "", rests(2), rests(5), words("Adagio")]
    parts = [[chance.choice(marks) + notes(bar) for bar in part] for part in steps]
    for shown in (None, 1):
        drawn = draw(*parts, part=shown)
        bars = zip(*(steps if shown is None else [steps[shown]]), strict=True)
        written = {bar: 2 * each.count("CD") for bar, each in enumerate(bars, 1) if "CD" in each}
        counted = zip(drawn.bars, drawn.count("note"), strict=True)
        assert {bar: count for bar, count in counted if count} == written
