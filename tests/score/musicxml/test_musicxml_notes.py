import pytest
from notation import BAR, DOUBLE, attributes, backup, direction, mark, metre, note, onsets, words

from follower.score.model import Ornament

START, STOP, CHORD = '<tie type="start"/>', '<tie type="stop"/>', "<chord/>"
G_MAJOR = attributes("<key><fifths>1</fifths></key>")


def ornament(content):
    return f"<ornaments>{content}</ornaments>"


def test_an_opening_rest_and_empty_first_bars_keep_their_time(read):
    score = read([metre(3, 4), "", note("r", 1) + note("D4", 2)])
    assert [bar.length for bar in score.bars] == [3, 3, 3]
    assert onsets(score) == [(7, 62)]


def test_a_pickup_is_a_short_first_bar(read):
    score = read([note("G4", 1), BAR], numbers=[0, 1])
    assert [(bar.number, bar.start, bar.length) for bar in score.bars] == [("0", 0, 1), ("1", 1, 4)]


def test_a_bar_is_as_long_as_its_longest_part(read):
    score = read([note("C4", 2), note("D4")], [note("E4", 5)])
    assert onsets(score) == [(0, 60), (0, 64), (5, 62)]


def test_chords_voices_and_staves(read):
    lower = "<forward><duration>24</duration></forward>" + note("C3", 2, "<voice>2</voice><staff>2</staff>")
    score = read([note("C4") + note("E4", inside=CHORD) + backup(4) + lower])
    assert [(n.start, n.pitch, n.staff) for n in score.notes] == [(0, 60, 1), (0, 64, 1), (2, 48, 2)]


def test_tuplets_meet_exactly_when_parts_count_in_different_divisions(read):
    finer = attributes("<divisions>84</divisions>") + note("E4", 7 / 3) * 3
    score = read([note("C4", 1 / 3) * 3], [finer])
    assert len({n.start for n in score.notes}) == 3


def test_cue_notes_are_optional_and_small_or_invisible_notes_sound(read):
    hidden = note("D4", 1).replace("<note>", '<note print-object="no">')
    score = read([note("C4", 2, "<cue/>") + hidden + note("E4", 1, '<type size="cue">quarter</type>')])
    assert [(n.start, n.pitch, n.optional) for n in score.notes] == [
        (0, 60, True),
        (2, 62, False),
        (3, 64, False),
    ]


@pytest.mark.parametrize("kind", ["ossia", "editorial", "cue"])
def test_the_notes_of_an_ossia_staff_are_optional(read, kind):
    details = attributes(f'<staff-details number="2"><staff-type>{kind}</staff-type></staff-details>')
    score = read([details + BAR + backup(4) + note("E4", inside="<staff>2</staff>")])
    assert [(n.pitch, n.optional) for n in score.notes] == [(60, False), (64, True)]


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        ([note(inside=START), note(inside=STOP + START), note(inside=STOP), BAR], [(0, 12), (12, 4)]),
        ([note(notations='<tied type="start"/>'), note(notations='<tied type="stop"/>')], [(0, 8)]),
        ([note(inside=START), BAR], [(0, 4), (4, 4)]),
        ([BAR, note(inside=STOP)], [(0, 8)]),
        ([note("D4"), note(inside=STOP)], [(0, 4), (4, 4)]),
        ([note("C4", 1, START) + note("E4", 1) + note("C4", 2, STOP)], [(0, 4), (1, 1)]),
        ([note(inside="<voice>2</voice>" + START), note(inside="<voice>1</voice>" + STOP)], [(0, 8)]),
    ],
    ids=["chain", "drawn only", "never ended", "start lost", "from nothing", "spread chord", "across voices"],
)
def test_ties(read, bars, expected):
    assert [(n.start, n.length) for n in read(bars).notes] == expected


def test_grace_notes_count_back_from_their_note(read):
    score = read([note("D4", 0) + note("E4", 0) + note("G4", 0, CHORD) + BAR])
    assert [(n.pitch, n.grace, n.length) for n in score.notes] == [
        (62, 2, 0),
        (64, 1, 0),
        (67, 1, 0),
        (60, 0, 4),
    ]


@pytest.mark.parametrize(
    ("transpose", "pitch"),
    [("<chromatic>-2</chromatic>", 58), ("<chromatic>-2</chromatic><octave-change>-1</octave-change>", 46)],
)
def test_a_transposing_part_is_read_at_sounding_pitch(read, transpose, pitch):
    back_in_c = attributes("<transpose><chromatic>0</chromatic></transpose>")
    score = read([attributes(f"<transpose>{transpose}</transpose>") + BAR, back_in_c + BAR], [BAR])
    assert onsets(score) == [(0, pitch), (0, 60), (4, 60)]


def test_an_octave_line_changes_no_pitch(read):
    assert onsets(read([direction('<octave-shift type="down" size="8"/>') + note("C6")])) == [(0, 84)]


def test_an_accidental_without_an_alteration_counts(read):
    assert onsets(read([note("F4", inside="<accidental>sharp</accidental>")])) == [(0, 66)]


def test_percussion_gives_no_pitches(read):
    drum = "<note><unpitched><display-step>E</display-step></unpitched><duration>48</duration></note>"
    pitched_drum = attributes("<clef><sign>percussion</sign></clef>") + note("E4")
    assert onsets(read([drum, BAR], [pitched_drum])) == [(4, 60)]


def test_a_bar_repeat_sign_over_a_rest_repeats_the_bar_before(read):
    start, stop = (
        attributes(f'<measure-style><measure-repeat type="{kind}">1</measure-repeat></measure-style>')
        for kind in ("start", "stop")
    )
    score = read([note("D4"), start + note("r"), note("r"), note("E4"), stop + note("r")])
    assert onsets(score) == [(0, 62), (4, 62), (8, 62), (12, 64)]


@pytest.mark.parametrize(
    ("before", "name", "content", "kind", "neighbours"),
    [
        ("", "E4", "<trill-mark/>", Ornament.TRILL, (65,)),
        (G_MAJOR, "E4", "<trill-mark/>", Ornament.TRILL, (66,)),
        (attributes("<key><fifths>-2</fifths></key>"), "D4", "<trill-mark/>", Ornament.TRILL, (63,)),
        (G_MAJOR + note("F4", 1), "E4", "<trill-mark/>", Ornament.TRILL, (65,)),
        ("", "A4", "<trill-mark/><accidental-mark>flat</accidental-mark>", Ornament.TRILL, (70,)),
        (G_MAJOR, "G4", "<mordent/>", Ornament.MORDENT, (66,)),
        ("", "B4", "<inverted-mordent/>", Ornament.MORDENT, (72,)),
        ("", "C4", "<turn/>", Ornament.TURN, (62, 59)),
        (
            "",
            "D4",
            '<turn/><accidental-mark placement="below">sharp</accidental-mark>',
            Ornament.TURN,
            (64, 61),
        ),
        ("", "C4", '<tremolo type="single">3</tremolo>', Ornament.TREMOLO, ()),
        (
            attributes("<transpose><chromatic>-2</chromatic></transpose>"),
            "C4",
            "<shake/>",
            Ornament.TRILL,
            (60,),
        ),
    ],
)
def test_ornaments_take_their_neighbours_from_key_and_accidentals(
    read, before, name, content, kind, neighbours
):
    last = read([before + note(name, 1, notations=ornament(content))]).notes[-1]
    assert (last.ornament, last.neighbours) == (kind, neighbours)


def test_a_wavy_line_carries_a_trill_over_later_notes(read):
    first = note("C4", notations=ornament('<trill-mark/><wavy-line type="start"/>'))
    last = note("E4", notations=ornament('<wavy-line type="stop"/>'))
    assert [n.neighbours for n in read([first, note("D4"), last, BAR]).notes] == [(62,), (64,), (65,), ()]


def test_a_wavy_line_without_an_end_does_not_run_through_the_piece(read):
    score = read([note(notations=ornament('<wavy-line type="start"/>')), *[BAR] * 8])
    assert (score.notes[0].ornament, score.notes[-1].ornament) == (Ornament.TRILL, None)


def test_a_tremolo_between_two_notes_is_one_sound(read):
    start, stop = (ornament(f'<tremolo type="{kind}">3</tremolo>') for kind in ("start", "stop"))
    (only,) = read([note("C3", 2, notations=start) + note("G3", 2, notations=stop)]).notes
    assert (only.pitch, only.length, only.ornament, only.neighbours) == (48, 4, Ornament.TREMOLO, (55,))


def test_rolled_chords(read):
    score = read([note(notations="<arpeggiate/>") + note("E4", 4, CHORD, "<arpeggiate/>"), BAR])
    assert [n.rolled for n in score.notes] == [True, True, False]


def test_fermatas_over_notes_rests_and_barlines(read):
    held = "<fermata/>"
    upper = [note("C4", 3) + note("D4", 1, notations=held), note("r", notations=held)]
    score = read([*upper, f"{BAR}<barline>{held}</barline>"], [note("C3", notations=held)])
    assert score.fermatas == ((3, 4), (4, 8), (8, 12))


def test_changes_of_tempo_and_metre(read):
    dotted = "<beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 60</per-minute>"
    score = read(
        [
            words("Grave", 'tempo="40"') + BAR,
            metre(6, 8) + direction(f"<metronome>{dotted}</metronome>") + note(quarters=3),
            words("dolce") + note(quarters=3) + DOUBLE,
            metre("3+2", 8) + note(quarters=2.5),
            words("Sehr mäßig") + note(quarters=2.5),
        ]
    )
    assert score.tempos == ((0, 40), (4, 90))
    assert [bar.metre for bar in score.bars] == [(4, 4), (6, 8), (6, 8), (5, 8), (5, 8)]
    assert score.sections == (4, 10, 12.5)


def test_marks_and_page_breaks_come_from_any_part_once(read):
    score = read([BAR, mark("A") + BAR, BAR], [BAR, mark("A") + BAR, '<print new-page="yes"/>' + BAR])
    assert [(bar.marks, bar.starts_page) for bar in score.bars] == [((), False), (("A",), False), ((), True)]


@pytest.mark.parametrize(
    ("numbers", "movements"),
    [
        ([1, 2, 3, 1, 2], [1, 1, 1, 2, 2]),
        ([1, 2, 0, 1, 2], [1, 1, 2, 2, 2]),
        ([1, 2, "X1", 3, 4], [1] * 5),
        ([1, 2, 0, 3, 4], [1] * 5),
        ([1, 2, 3, 3, 4], [1] * 5),
    ],
)
def test_a_movement_begins_where_the_numbers_restart(read, numbers, movements):
    assert [bar.movement for bar in read([BAR] * 5, numbers=numbers).bars] == movements


@pytest.mark.parametrize(
    ("name", "more", "program"),
    [
        ("Solo", "<midi-instrument><midi-program>41</midi-program></midi-instrument>", 40),
        (
            "Solo",
            "<score-instrument><instrument-sound>wind.reed.oboe</instrument-sound></score-instrument>",
            68,
        ),
        ("Viola", "<midi-instrument><midi-program>1</midi-program></midi-instrument>", 41),
        ("Violino II", "", 40),
        ("Violoncelle", "", 42),
        ("Flöte", "", 73),
        ("Bass Clarinet in B♭", "", 71),
        ("Contrabassoon", "", 70),
        ("Bassoon", "", 70),
        ("Basset Horn", "", 71),
        ("Corno inglese", "", 69),
        ("Alto Saxophone", "", 65),
        ("Basse", "", 52),
        ("Singstimme", "", 52),
        ("Soprano", "", 52),
        ("Chords", "", 0),
        ("Right hand", "", 0),
    ],
)
def test_the_instrument_of_a_part(read, name, more, program):
    assert read([BAR], entries=[f"<part-name>{name}</part-name>{more}"]).parts[0].program == program
