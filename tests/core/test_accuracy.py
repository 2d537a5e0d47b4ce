"""Live accuracy at 100 ms in a noisy room, on a soundfont that the reference and the training do not use."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from following import pages, tune
from scipy import signal

from follower import Follower, load_score
from follower.alignment.position_log import PositionLog
from follower.alignment.unfolded_path import UnfoldedPath, onset_places
from follower.demo import SCORE_PATH
from follower.demo.performance import perform
from follower.evaluation.metrics import evaluate, metrics_of
from follower.observation.parameters import ObservationParameters
from follower.reference.synthesis import Synthesizer

SOUNDFONT = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")  # Debian's fluid-soundfont-gm
RATE = 16_000
REVERBERATION_S, ABOVE_NOISE_DB, CENTS = 1.5, 15, 20
PIANO, GUITAR, CLARINET = 0, 24, 71
# Shares of onsets within 100 ms. When these limits were set, melodies reached 0.97, and repeated notes
# 0.94 with onset emphasis and 0.73 without.
LEAST_ON_MELODIES, LEAST_ON_REPEATED_NOTES = 0.9, 0.84
# Held sound alone places the notes. Onsets keep just enough weight to start the search.
NO_ONSET_EMPHASIS = ObservationParameters(onset_weights=(1e-6,) * 5, held_weight=0.3)


def in_a_noisy_room(dry, rng):
    age = np.arange(int(REVERBERATION_S * RATE)) / RATE
    response = rng.normal(size=len(age)) * 10 ** (-3 * age / REVERBERATION_S) * (age > 0.01)
    response /= np.linalg.norm(response)  # as loud as the direct sound
    response[0] = 1
    wet = signal.oaconvolve(dry, response)[: len(dry)]
    noise = signal.lfilter([1], [1, -0.9], rng.normal(size=len(wet)))
    return wet + noise * wet.std() / noise.std() * 10 ** (-ABOVE_NOISE_DB / 20)


def with_repeated_notes(score):
    """Each part keeps one pitch for half a bar, so that held sound alone cannot tell its notes apart."""
    pitches = {}
    notes = [
        replace(note, pitch=pitches.setdefault((note.part, note.start // 2), note.pitch))
        for note in score.notes
    ]
    return replace(score, notes=tuple(notes))


@pytest.fixture(scope="module")
def record():
    """Plays a score with much rubato, and gives the score, the samples and the truth."""
    if not SOUNDFONT.exists():  # CI installs it
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"{SOUNDFONT} is missing")

    def recording(score, seed, **how):
        played = perform(score, seed, rubato=0.2, **how)
        dry = np.concatenate(list(synthesizer.play(played.notes, CENTS)))
        times, places = np.array([onset[:2] for onset in played.truth]).T
        truth = UnfoldedPath(score, onset_places(score), times, places)
        return score, in_a_noisy_room(dry, np.random.default_rng(seed)), truth

    with closing(Synthesizer(RATE, SOUNDFONT)) as synthesizer:
        yield recording


@pytest.fixture(scope="module")
def repeated_notes(record):
    return [
        record(with_repeated_notes(tune(range(100 * seed, 100 * seed + 14), program)), seed, tempo=110)
        for seed, program in enumerate((PIANO, GUITAR, PIANO, GUITAR), 1)
    ]


def live_metrics(recordings, **options):
    runs = []
    for score, samples, truth in recordings:
        positions = Follower(score, RATE, pages=pages(score), **options).feed(samples)
        runs.append(evaluate(score, pages(score), (truth,), PositionLog(positions)))
    return metrics_of(runs)


def test_melodies_are_followed_within_100_ms(record):
    recordings = [
        record(load_score(SCORE_PATH), 0, last_bar=16),
        record(tune(range(16), PIANO), 1, tempo=150),
        record(tune(range(20, 32), CLARINET), 2, tempo=100),
    ]
    metrics = live_metrics(recordings)
    assert metrics["within_100_ms"] >= LEAST_ON_MELODIES
    assert metrics["wrong_turns"] == 0


def test_repeated_notes_are_followed_within_100_ms(repeated_notes):
    assert live_metrics(repeated_notes)["within_100_ms"] >= LEAST_ON_REPEATED_NOTES


def test_the_same_measure_fails_without_onset_emphasis(repeated_notes):
    metrics = live_metrics(repeated_notes, observation=NO_ONSET_EMPHASIS)
    assert metrics["within_100_ms"] < LEAST_ON_REPEATED_NOTES
