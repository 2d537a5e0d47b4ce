"""Loops of a few bars, where the notes alone fit more than one place."""

from dataclasses import replace

import numpy as np
import pytest
from following import RATE, tune

from follower import align
from follower.alignment.result import Alignment, Take
from follower.reference.synthesis import Sounded, synthesize

QUARTER = 0.4


def drilled(score, spans, breath):
    notes, time = [], 0.5
    for first, last in spans:
        start, end = 4 * (first - 1), 4 * last
        for note in (note for note in score.notes if start <= note.start < end):
            on = time + QUARTER * (note.start - start)
            notes.append(Sounded(on, on + 0.9 * QUARTER * note.length, note.pitch, 80, 0))
        time += QUARTER * (end - start) + breath
    return align(score, np.concatenate(list(synthesize(notes, RATE))), RATE)


@pytest.mark.parametrize("breath", [0.0, 0.5])
def test_a_loop_does_not_count_the_next_bar_that_begins_like_it(breath):
    alignment = drilled(tune([0, 1, 2, 3, 4, 5, 3, 7, 8]), [(1, 6), (4, 6), (4, 6), (4, 6)], breath)
    assert [played.bar for played in alignment.bars()] == [1, 2, 3, *[4, 5, 6] * 4]


def test_a_drill_is_put_among_its_neighbours_and_not_in_an_equal_passage():
    score = tune([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 8, 9, 17])
    alignment = drilled(score, [(16, 17), (16, 18), (16, 18)], 2.0)
    assert {played.bar for played in alignment.bars()} == {16, 17, 18}


def test_one_bar_drills_and_last_bars_have_a_tempo():
    alignment = drilled(tune(range(8)), [(1, 4), (4, 4), (4, 4)], 2.0)
    assert [played.tempo for played in alignment.bars()] == pytest.approx([60 / QUARTER] * 6, rel=0.03)


def test_a_hurried_upbeat_and_a_bar_passed_over_give_no_wild_tempo():
    places = np.array([3.5, 4, 5, 6, 7, 8, 12, 13, 14, 15, 16, 17, 18])
    times = np.array([0.94, 1, 1.5, 2, 2.5, 3, 3.3, 3.8, 4.3, 4.8, 5.3, 5.8, 6.3])
    bars = Alignment(tune(range(8)), 8, (Take(times, places, np.ones(13), 7),)).bars()
    assert [played.tempo and round(played.tempo) for played in bars] == [148, 120, None, 120, 120]


def test_a_bar_that_was_read_as_too_long_has_no_tempo():
    score = tune(range(3), notated=False)
    score = replace(score, bars=(score.bars[0], replace(score.bars[1], metre=(2, 4)), score.bars[2]))
    take = Take(np.arange(12) / 2, np.arange(12.0), np.ones(12), 6)
    assert [played.tempo for played in Alignment(score, 6, (take,)).bars()] == [120, None, 120]
