"""Laying a score from MusicXML over bars that were read, with the mistakes that reading makes."""

import random

import pytest
from printed_pages import reading_of

from follower.demo import SCORE_PATH
from follower.errors import FollowerError
from follower.score.load import load_score
from follower.score.model import Bar, Note, Part, Score
from follower.score.omr.layout import BarLayout, Box, Layout
from follower.score.omr.matching import match_bars
from follower.score.omr.reading import Reading


def melody(seed, bars=60):
    rng = random.Random(seed)
    return [[rng.randint(55, 80) for _ in range(rng.randint(3, 8))] for _ in range(bars)]


def score_of(*parts, movement_bars=1000):
    notes = [
        Note(4 * bar + 4 * n / len(pitches), 0.5, pitch, part)
        for part, bars in enumerate(parts)
        for bar, pitches in enumerate(bars)
        for n, pitch in enumerate(pitches)
    ]
    bars = tuple(Bar(str(n + 1), 4 * n, 4, movement=1 + n // movement_bars) for n in range(len(parts[0])))
    return Score("", (Part(""),) * len(parts), bars, tuple(sorted(notes, key=lambda note: note.start)))


def pages_shown(read, score):
    """Each bar that was read is on a page of its own, so the page tells what was matched."""
    boxes = tuple(BarLayout(n, 0, Box(0.1, 0.1, 0.9, 0.2), ((0, 0.1), (4, 0.9))) for n in range(len(read)))
    layout = match_bars(Reading(score_of(read), Layout((), boxes, False), ()), score)
    return [bar and bar.page for bar in layout.bars]


def test_printed_pages_match_their_source():
    reading = reading_of("minuet")
    layout = match_bars(reading, load_score(SCORE_PATH))
    assert [bar.box for bar in layout.bars] == [bar.box for bar in reading.layout.bars]
    assert layout.locate(3, 1) == pytest.approx(reading.layout.locate(3, 1))


@pytest.mark.parametrize("seed", range(5))
def test_wrong_notes_and_barlines(seed):
    rng, written = random.Random(seed), melody(seed)
    read = [[pitch + (rng.random() < 0.15) for pitch in bar] for bar in written]
    read[40:41] = read[40][:2], read[40][2:]
    read[20:22] = [read[20] + read[21]]
    shown = pages_shown(read, score_of(written))
    assert shown[:40] == [*range(21), *range(20, 39)]
    assert shown[41:] == list(range(41, 60))


@pytest.mark.parametrize("semitones", [0, 2, 7, 14, -12])
def test_one_transposing_part_of_a_full_score_with_a_miscounted_rest(semitones):
    parts = [melody(seed) for seed in range(6)]
    parts[3][:4], parts[3][20:38] = [[]] * 4, [[]] * 18
    read = [[pitch + semitones for pitch in bar] for bar in parts[3]]
    del read[20:25]
    shown = pages_shown(read, score_of(*parts))
    assert shown[:20] == list(range(20))
    assert set(shown[20:38]) <= set(range(19, 33))
    assert shown[38:] == list(range(33, 55))


def test_some_movements_of_the_score():
    written = melody(1, 120)
    score = score_of(written, movement_bars=40)
    assert pages_shown(written[40:80], score) == [None] * 40 + list(range(40)) + [None] * 40
    assert pages_shown(written[:40] + written[80:], score) == [*range(40), *[None] * 40, *range(40, 80)]


def test_one_piece_of_a_volume():
    assert pages_shown(melody(1) + melody(2) + melody(3), score_of(melody(2))) == list(range(60, 120))


def test_other_music_is_refused():
    with pytest.raises(FollowerError, match="do not seem to hold the music"):
        pages_shown(melody(1), score_of(melody(2)))
