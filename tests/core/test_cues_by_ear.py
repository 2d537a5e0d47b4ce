from dataclasses import replace

import numpy as np
import pytest
from following import RATE, FollowedRun, hiss, sound_of, tune

from follower.demo.performance import perform
from follower.pages.cues import Cue, CueTracker
from follower.reference.synthesis import synthesize

SCORE = tune(range(16))


def fired(score, samples, place):
    cues = CueTracker(score, [Cue("go", place)])
    return [position.time for position in FollowedRun(score).hear(samples) if cues.update(position)]


def played(bars):
    """The bars, counted from 1, one after the other in strict time."""
    notes = perform(tune([bar - 1 for bar in bars]), 7, rubato=0.0).notes
    samples = np.r_[np.concatenate(list(synthesize(notes, RATE))), np.zeros(3 * RATE, np.float32)]
    return samples + hiss(len(samples) / RATE + 1)[: len(samples)]


@pytest.mark.parametrize("bar", range(5, 13))
def test_no_cue_fires_for_a_bar_that_is_never_played(bar):
    before = list(range(1, bar))
    assert fired(SCORE, played(before), 4.0 * (bar - 1)) == []
    assert fired(SCORE, played(before + before[-2:] * 5), 4.0 * (bar - 1)) == []


def test_a_cue_fires_soon_after_its_note():
    samples, truth = sound_of(SCORE, slips=0)
    cues = CueTracker(SCORE, [Cue(str(bar), 4.0 * (bar - 1)) for bar in range(3, 17)])
    due = {str(onset.bar): onset.time for onset in truth if not onset.offset}
    delays = [
        row.time - due[cue.name] for row in FollowedRun(SCORE).hear(samples) for cue in cues.update(row)
    ]
    assert len(delays) == 14 and min(delays) > 0 and np.median(delays) < 0.1


def test_a_cue_in_a_rest_goes_by_the_clock():
    score = replace(SCORE, notes=tuple(note for note in SCORE.notes if not 24 <= note.start < 28))
    samples, truth = sound_of(score, slips=0, rubato=0.0)
    times = {onset.quarters: onset.time for onset in truth}
    assert fired(score, samples, 26.0) == pytest.approx([times[28.0] - 2 * 60 / 132], abs=0.3)


@pytest.mark.parametrize("sounding", [True, False])
@pytest.mark.parametrize(
    "cued", [lambda note: 16 <= note.start < 28, lambda note: note.part == 0 and note.start < 40]
)
def test_cue_notes_are_followed_whether_they_sound_or_not(cued, sounding):
    written = replace(SCORE, notes=tuple(replace(note, optional=cued(note)) for note in SCORE.notes))
    silent = replace(SCORE, notes=tuple(note for note in SCORE.notes if not cued(note)))
    run = FollowedRun(written)
    assert run.play(SCORE if sounding else silent, after=1) > 0.97
    assert run.turns == [1, 2, 3, 4]
