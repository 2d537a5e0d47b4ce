"""Loops, stumbles and warming up. Pages hold four bars."""

from dataclasses import replace

import numpy as np
import pytest
from following import MAJOR, RATE, FollowedRun, hiss, sound_of, tune

from follower.reference.synthesis import Sounded, synthesize
from follower.score.model import Note
from follower.tracking.parameters import Parameters

SCORE = tune(range(16))
BAR_S = 4 * 60 / 132


def take(run, first, last, gap=0.0):
    """Play these bars in strict time and wait. Returns the position at the first note, and all after it."""
    before = run.follower.position
    samples = sound_of(run.score, first_bar=first, last_bar=last, rubato=0, slips=0, begin=0)[0]
    end = int((last - first + 1) * BAR_S * RATE)
    return before, run.hear(np.r_[samples[:end], hiss(gap)])


@pytest.mark.parametrize("gap", [0.0, 0.5, 1.5])
def test_a_loop_at_the_end_of_a_page_holds_that_page_until_the_player_goes_on(gap):
    run = FollowedRun(SCORE)
    take(run, 1, 8, gap)
    passes = [take(run, 7, 8, gap) for _ in range(6)]
    assert {row.page for _, rows in passes[2:] for row in rows} == {2}
    _, rows = take(run, 7, 12)
    assert next(row.quarters for row in rows if row.page == 3) == pytest.approx(32, abs=1)


def test_the_page_goes_back_when_the_player_breaks_off_before_the_new_one():
    run = FollowedRun(SCORE)
    take(run, 1, 8, 6.0)
    assert run.turns == [1, 2, 3, 2]


def test_a_loop_across_a_turn_is_turned_back_before_it_starts_again():
    run = FollowedRun(SCORE)
    take(run, 1, 10, 1.5)
    starts = [take(run, 6, 10, 1.5)[0] for _ in range(5)]
    assert [(start.page, start.quarters) for start in starts[2:]] == [(2, 20.0)] * 3


def test_a_turn_back_by_hand_is_not_undone_by_the_next_pass():
    run = FollowedRun(SCORE)
    take(run, 1, 8, 1.0)
    run.follower.turn_to(2)
    assert {row.page for row in take(run, 5, 8, 1.0)[1]} == {2}
    assert take(run, 7, 10)[1][-1].page == 3


def test_among_equal_passages_the_one_being_practised_wins():
    run = FollowedRun(tune([0, 1, 2, 3, 50, 51, 4, 5, 50, 51, 6, 7, 50, 51, 8, 9]))
    take(run, 7, 10, 1.5)
    passes = [take(run, 9, 10, 1.5)[1] for _ in range(5)]
    assert {row.bar for rows in passes[2:] for row in rows if row.sure} <= {9, 10, 11}
    assert all(any(row.sure for row in rows) for rows in passes[2:])


def test_a_stumble_moves_neither_the_place_nor_the_page():
    samples = sound_of(SCORE, rubato=0, slips=0, begin=0)[0]
    wrong = np.concatenate(list(synthesize([Sounded(0, 0.2, 73, 80, 0)], RATE)))[: int(0.9 * RATE)]
    run, played = FollowedRun(SCORE), 0
    for beat in (10, 22, 27, 41, 54):
        cut, back = (int(at * BAR_S / 4 * RATE) for at in (beat, beat - 1))
        run.hear(samples[played:cut])
        rows = run.hear(np.r_[wrong, samples[back:cut]])
        assert all(abs(row.quarters - beat) <= 2 for row in rows)
        played = cut
    run.hear(samples[played:])
    assert run.turns == [1, 2, 3, 4]


def test_scales_tuning_and_noodling_between_takes_move_nothing():
    run = FollowedRun(SCORE)
    take(run, 1, 6, 3.0)
    noodling = np.random.default_rng(0).choice(MAJOR[10:26], 60).tolist()
    for pitches, step in ((MAJOR + MAJOR[::-1], 0.15), ([69] * 6, 1.0), (noodling, 0.22)):
        notes = [Sounded(step * at, step * (at + 0.9), pitch, 75, 0) for at, pitch in enumerate(pitches)]
        run.hear(np.concatenate(list(synthesize(notes, RATE))))
    assert run.turns == [1, 2]
    assert take(run, 9, 11)[1][-1].page == 3


def with_run(pitches, first_bar):
    """SCORE, with these eighths in place of the bars from `first_bar` on."""
    start = 4 * (first_bar - 1)
    run = [Note(start + at / 2, 0.5, pitch) for at, pitch in enumerate(pitches)]
    kept = [note for note in SCORE.notes if not start <= note.start < run[-1].end]
    return replace(SCORE, notes=tuple(sorted(kept + run, key=lambda note: note.start)))


@pytest.mark.parametrize(("doubt", "turns"), [(Parameters().exercise_doubt, [1]), (0.0, [1, 4])])
def test_a_scale_between_takes_is_not_taken_for_the_same_scale_in_the_score(doubt, turns):
    scale = MAJOR[14:26] + MAJOR[26:14:-1]
    run = FollowedRun(with_run(scale, 13), parameters=Parameters(exercise_doubt=doubt))
    take(run, 1, 2, 4.0)
    notes = [Sounded(0.2 * at, 0.2 * (at + 0.9), pitch, 75, 0) for at, pitch in enumerate(scale)]
    run.hear(np.r_[*synthesize(notes, RATE), hiss(3)])
    assert run.turns == turns
    assert (run.follower.position.bar <= 3) == (doubt > 0)


def test_a_study_of_scales_alone_is_still_found():
    tops = (24, 21, 26, 19, 23, 25, 20, 22)
    run = FollowedRun(with_run([p for top in tops for p in MAJOR[14:top] + MAJOR[top:14:-1]][:96], 5))
    take(run, 1, 2, 4.0)
    last = [row for row in take(run, 9, 16)[1] if row.sure][-1]
    assert (last.bar, last.page) == (16, 4)


def test_a_start_whose_first_notes_go_unheard_is_still_taken_for_the_top():
    run = FollowedRun(tune([0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 8, 9]))
    samples = sound_of(run.score, last_bar=3, rubato=0, slips=0, begin=0)[0]
    rows = run.hear(np.r_[hiss(1), samples[int(0.45 * BAR_S * RATE) :]])
    assert {row.bar for row in rows if row.sure} >= {2, 3}
    assert run.turns == [1]


def test_notes_on_the_clicks_of_a_loud_metronome_are_followed():
    samples, truth = sound_of(SCORE, first_bar=5, last_bar=8, rubato=0, slips=0, begin=2 * BAR_S)
    t = np.arange(RATE // 10) / RATE
    click = (
        8 * samples.std() * (np.sin(2 * np.pi * 1130 * t) + np.sin(2 * np.pi * 2710 * t)) * np.exp(-60 * t)
    )
    for first in (np.arange(24) * BAR_S / 4 * RATE).astype(int):
        samples[first : first + len(click)] += click
    run = FollowedRun(SCORE)
    rows = run.hear(samples)
    assert all(row.quarters is None for row in rows[: int(2 * BAR_S * 50)])
    assert run.accuracy(rows, truth, after=1.0) == 1
