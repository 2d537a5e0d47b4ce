"""Notation whose written pitches are not what is heard."""

import pytest
from notation import BAR, attributes, backup, metre, note, onsets

CHORD, DIAMOND, SLASH = "<chord/>", "<notehead>diamond</notehead>", "<notehead>slash</notehead>"
VIOLIN = ["<part-name>Violin</part-name>"]
TAB = '<clef number="{}"><sign>TAB</sign></clef>'


def harmonic(name, role, inside="", more=""):
    return note(
        name, 4, inside, f"<technical><harmonic><artificial/><{role}-pitch/></harmonic>{more}</technical>"
    )


def style(content, staff=""):
    return attributes(f"<measure-style {staff}>{content}</measure-style>")


BASE, TOUCH = harmonic("G3", "base"), harmonic("C4", "touching", CHORD)
HARMONICS = {
    "fourth": (BASE + TOUCH, [79]),
    "fifth": (BASE + harmonic("D4", "touching", CHORD), [74]),
    "major third": (BASE + harmonic("B3", "touching", CHORD), [83]),
    "minor third": (BASE + harmonic("Bb3", "touching", CHORD), [86]),
    "with its sounding pitch": (BASE + TOUCH + harmonic("G5", "sounding", CHORD + "<cue/>"), [79]),
    "only noteheads": (note("G3") + note("C4", 4, CHORD + DIAMOND), [79]),
    "with a small note": (note("G3") + note("C4", 4, CHORD + DIAMOND) + note("G5", 4, CHORD), [79]),
    "two voices": (note("C4", 4, DIAMOND) + backup(4) + note("G3", 4, "<voice>2</voice>"), [79]),
    "double stop": (BASE + TOUCH + note("D4", 4, CHORD) + note("G4", 4, CHORD + DIAMOND), [79, 86]),
    "open string": (note("A4", 4, DIAMOND), [81]),
    "named string": (harmonic("D5", "touching", more="<string>3</string>"), [74]),
    "a circle over the sounding note": (note("A5", notations="<technical><harmonic/></technical>"), [81]),
}


@pytest.mark.parametrize(("bar", "pitches"), HARMONICS.values(), ids=HARMONICS)
def test_a_harmonic_is_one_note_at_the_pitch_that_sounds(read, bar, pitches):
    assert [(n.pitch, n.optional) for n in read([bar], entries=VIOLIN).notes] == [(p, False) for p in pitches]


def test_tied_harmonics_are_struck_once(read):
    bars = [harmonic("G3", "base", f'<tie type="{kind}"/>') + TOUCH for kind in ("start", "stop")]
    assert [(n.pitch, n.length) for n in read(bars).notes] == [(79, 8)]


def test_slashes_give_no_pitches(read):
    start = style('<slash type="start"><except-voice>2</except-voice></slash>')
    under = note("B4") + backup(4) + note("E4", 4, "<voice>2</voice>")
    score = read([note("B4", 1, SLASH) * 4, start + under, style('<slash type="stop"/>') + BAR])
    assert onsets(score) == [(4, 64), (8, 60)]


def test_crossed_noteheads_and_a_part_named_ossia_are_optional(read):
    entries = [*VIOLIN, "<part-name>Ossia</part-name>"]
    score = read([BAR, note(inside="<notehead>x</notehead>")], [BAR], entries=entries)
    assert [n.optional for n in score.notes] == [False, True, True]


@pytest.mark.parametrize(
    "second", [TAB.format(2), '<staff-details number="2"><staff-type>alternate</staff-type></staff-details>']
)
def test_a_staff_that_shows_the_same_music_adds_no_notes(read, second):
    assert onsets(read([attributes(second) + BAR + backup(4) + note(inside="<staff>2</staff>")])) == [(0, 60)]


def test_a_tablature_part_adds_notes_only_if_they_are_its_own(read):
    clef = attributes(TAB.format(1))
    assert onsets(read([BAR, BAR], [clef + BAR, BAR])) == [(0, 60), (4, 60)]
    assert len(read([BAR, BAR], [clef + BAR, note("E3")]).notes) == 4
    assert onsets(read([clef + BAR])) == [(0, 60)]


@pytest.mark.parametrize(
    ("double", "pitches"), [("<double/>", [48, 60]), ('<double above="yes"/>', [60, 72])]
)
def test_a_doubled_part_sounds_in_octaves(read, double, pitches):
    doubled, single = (
        attributes(f"<transpose><chromatic>0</chromatic>{d}</transpose>") for d in (double, "")
    )
    assert [n.pitch for n in read([doubled + BAR, single + BAR]).notes] == [*pitches, 60]


def test_beat_repeat_signs_over_rests(read):
    start, stop = (style(f'<beat-repeat type="{kind}"/>') for kind in ("start", "stop"))
    figure, rest = note("E4", 0.75) + note("G4", 0.25), note("r", 1)
    score = read([metre(2, 4) + note("C4", 1) + figure, start + rest + figure, rest + stop + rest])
    assert onsets(score) == [
        (0, 60),
        *((beat + at, p) for beat in range(1, 5) for at, p in ((0, 64), (0.75, 67))),
    ]
    score = read([metre(6, 8) + note("C4", 1) + note("D4", 0.5) + start + note("r", 1.5)])
    assert onsets(score) == [(0, 60), (1, 62), (1.5, 60), (2.5, 62)]
    halves = style('<beat-repeat type="start"><slash-type>half</slash-type></beat-repeat>')
    assert onsets(read([note("C4", 1) + rest + halves + note("r", 2)])) == [(0, 60), (2, 60)]


def symbol(root, kind, more=""):
    return f"<harmony><root><root-step>{root}</root-step></root><kind>{kind}</kind>{more}</harmony>"


def degree(value, alter, action):
    fields = {"value": value, "alter": alter, "type": action}
    return "<degree>" + "".join(f"<degree-{k}>{v}</degree-{k}>" for k, v in fields.items()) + "</degree>"


@pytest.mark.parametrize(
    ("harmony", "pitch_classes", "bass"),
    [
        (symbol("A", "minor-seventh"), (0, 4, 7, 9), 9),
        (symbol("B", "diminished-seventh"), (2, 5, 8, 11), 11),
        (
            symbol("C", "major", "<bass><bass-step>B</bass-step><bass-alter>-1</bass-alter></bass>"),
            (0, 4, 7, 10),
            10,
        ),
        (symbol("C", "major", "<inversion>1</inversion>"), (0, 4, 7), 4),
        (symbol("C", "suspended-fourth", degree(7, 0, "add")), (0, 5, 7, 10), 0),
        (symbol("C", "dominant", degree(5, -1, "alter") + degree(3, 0, "subtract")), (0, 6, 10), 0),
        (attributes("<transpose><chromatic>-2</chromatic></transpose>") + symbol("D", "major"), (0, 4, 7), 0),
    ],
)
def test_the_notes_of_a_chord_symbol(read, harmony, pitch_classes, bass):
    assert read([harmony + BAR]).harmonies == ((0, 4, pitch_classes, bass),)


def test_a_chord_symbol_lasts_until_the_next_or_the_end_of_its_movement(read):
    late = symbol("G", "major", "<offset>24</offset>")
    bars = [
        symbol("C", "major") + late + BAR,
        BAR,
        BAR,
        symbol("F", "major") + BAR,
        symbol("C", "none") + BAR,
    ]
    score = read(bars, bars, numbers=[1, 2, 1, 2, 3])
    assert [(h.start, h.length, h.bass) for h in score.harmonies] == [(0, 2, 0), (2, 6, 7), (12, 4, 5)]
