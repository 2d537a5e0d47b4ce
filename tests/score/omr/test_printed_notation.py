"""What the reader makes of clean pages. Their sources are in printed/."""

import pytest
from printed_pages import agreement, jumps_of, pitches_in, reading_of

from follower.demo import SCORE_PATH
from follower.score.load import load_score
from follower.score.omr.layout import PageStatus


def test_piano_pages_give_the_score_that_they_were_printed_from():
    reading, written = reading_of("minuet"), load_score(SCORE_PATH)
    assert [(bar.number, bar.length, bar.metre, bar.starts_page) for bar in reading.score.bars[1:]] == [
        (bar.number, bar.length, bar.metre, bar.starts_page) for bar in written.bars[1:]
    ]
    assert agreement(reading.score, written, 32) > 0.98
    onsets = [{(note.start, note.pitch) for note in score.notes} for score in (reading.score, written)]
    assert len(onsets[0] & onsets[1]) > 0.95 * len(onsets[1])
    assert reading.score.jumps == written.jumps
    assert [part.name for part in reading.score.parts] == ["Piano"]
    assert reading.layout.beats_known
    assert not reading.score.tempos
    assert {page.status for page in reading.layout.pages} == {PageStatus.READ}


def test_a_place_has_a_point_in_its_bar_and_a_tap_there_finds_the_bar():
    layout = reading_of("minuet").layout
    assert layout.first_bars() == {1: 1, 2: 9, 3: 17, 4: 25}
    for number, bar in enumerate(layout.bars, 1):
        points = [layout.locate(number, offset) for offset in (0, 1, 2.5)]
        assert bar.box.left < points[0].x < points[1].x < points[2].x < bar.box.right
        assert bar.box.top < points[0].y < bar.box.bottom
        assert layout.bar_near(points[1]) == number


@pytest.mark.parametrize(
    ("bar", "pitches"),
    [
        pytest.param(1, [62, 66, 69, 72], id="key signature and natural"),
        pytest.param(2, [72, 71, 70, 70], id="an accidental lasts for its bar"),
        pytest.param(3, [69, 76, 74], id="tie and grace note"),
        pytest.param(18, [86, 88, 90, 91], id="8va after twelve bars of rest"),
        pytest.param(20, [74], id="end of the 8va"),
        pytest.param(25, [65, 69, 70, 72], id="change of key"),
        pytest.param(26, [46, 45, 43, 41], id="bass clef"),
        pytest.param(27, [60, 62, 64, 65], id="alto clef"),
        pytest.param(28, [69, 69, 69], id="double accidentals"),
    ],
)
def test_pitches_of_a_single_part(bar, pitches):
    assert pitches_in(reading_of("part").score, bar) == pitches


def test_a_tie_lengthens_its_note_and_a_grace_note_takes_no_time():
    notes = reading_of("part").score.notes
    assert [(note.pitch, note.length) for note in notes if note.start == 6] == [(70, 3)]
    assert [(note.pitch, note.grace) for note in notes if note.start == 10] == [(76, 1), (74, 0)]


def test_the_bars_of_a_long_rest_share_its_box_and_the_point_moves_through_it():
    layout = reading_of("part").layout
    assert len({bar.box for bar in layout.bars[5:17]}) == 1
    xs = [layout.locate(bar, 0).x for bar in range(6, 19)]
    assert xs == sorted(set(xs))


def test_movements_and_their_jumps():
    score = reading_of("part").score
    assert [(bar.movement, bar.number, bar.metre) for bar in score.bars[27:29]] == [
        (1, "28", (4, 4)),
        (2, "1", (3, 4)),
    ]
    assert jumps_of(score) == [("ending", 3, 5), ("repeat", 4, 1), ("to coda", 32, 36), ("dal segno", 35, 30)]


def test_a_full_score_keeps_its_parts_where_staves_drop_out():
    reading = reading_of("ensemble")
    assert [len(system.staves) for system in reading.layout.pages[0].systems] == [4, 2, 4]
    clarinet_and_cello = [[], [72, 70, 69, 67], [], [53, 55, 57, 58]]
    assert [pitches_in(reading.score, 4, part) for part in range(4)] == clarinet_and_cello
    assert [pitches_in(reading.score, 8, part) for part in range(4)] == [[77], [65], [57], [41]]


def test_a_song_has_a_voice_on_a_smaller_staff_and_a_piano():
    score = reading_of("song").score
    assert [part.name for part in score.parts] == ["Staff 1", "Piano"]
    assert [(bar.number, bar.length) for bar in score.bars[:2]] == [("0", 0.5), ("1", 3)]
    voice = [note.pitch for note in score.notes if note.part == 0]
    assert voice == [70, 75, 74, 72, 70, 68, 67, 65, 67, 68, 70, 72, 74, 75]
