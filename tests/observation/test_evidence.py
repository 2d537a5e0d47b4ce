"""The kernels of the observation interface, on frames small enough to work out by hand."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from follower._support.arrays import as_records
from follower.activations import BANDS, CLEAR_ONSET, HELD, LOWEST_PITCH, OUTPUTS
from follower.observation.evidence import Evidence
from follower.observation.interface import FRAME, attack_match, entry_ratio, is_struck, log_likelihood
from follower.observation.parameters import MOST_SHIFT, ObservationParameters
from follower.observation.templates import make_templates
from follower.reference.segments import cut_segments
from follower.score.model import Bar, Note, Part, Score

PARAMETERS = ObservationParameters()
NOTES = (Note(0, 1, 60), Note(0, 1, 64), Note(0, 1, 67), Note(0, 2, 48, part=1), Note(1, 1, 62))
SEGMENTS, _NOTES = cut_segments(Score("", (Part("A"), Part("B")), (Bar("1", 0, 2),), NOTES), ())
TEMPLATES = make_templates(SEGMENTS, _NOTES, np.zeros((3, 3, BANDS), np.uint8), PARAMETERS)


def column(pitch):
    return MOST_SHIFT + pitch - LOWEST_PITCH


def frame_with(field, output, evidence):
    frame = np.zeros(1, FRAME)[0]
    for pitch, nats in evidence.items():
        frame[field][output, column(pitch)] = nats
    return frame


def last_frame(activations):
    return Evidence(as_records(PARAMETERS)).feed(activations, np.zeros(len(activations), np.float32))[-1]


def silence(frames):
    return np.full((frames, OUTPUTS, BANDS), -20, np.float32)


def test_a_match_is_the_evidence_along_a_template_of_unit_length():
    frame = frame_with("evidence", CLEAR_ONSET, {60: 4, 64: 2, 48: -1, 62: 3})
    assert attack_match(TEMPLATES, frame, 0, 0, 0, False, CLEAR_ONSET) == pytest.approx(5 / 2)
    assert attack_match(TEMPLATES, frame, 0, 1, 0, False, CLEAR_ONSET) == pytest.approx(6 / math.sqrt(3))
    assert attack_match(TEMPLATES, frame, 1, 0, 2, False, CLEAR_ONSET) == pytest.approx(2)
    assert [is_struck(TEMPLATES, 1, group) for group in range(3)] == [True, True, False]
    assert entry_ratio(TEMPLATES, frame, 1, (0, 0, False), 0.0, False) == pytest.approx(0.7 * 3)


def test_an_exact_hypothesis_is_weighed_against_silence_and_a_loose_one_against_the_background():
    hypothesis = SimpleNamespace(segment=1, group=1, shift=0, age=2, duration=20.0, loose=False)
    frame = frame_with("evidence", CLEAR_ONSET, {62: 5})
    frame.loose[CLEAR_ONSET, column(62)], frame.background = 2, 0.75
    weight = PARAMETERS.onset_weights[CLEAR_ONSET]
    assert log_likelihood(TEMPLATES, frame, hypothesis) == pytest.approx(5 * weight)
    hypothesis.loose = True
    assert log_likelihood(TEMPLATES, frame, hypothesis) == pytest.approx(
        0.75 + 2 * weight * PARAMETERS.loose_onset
    )


def test_evidence_is_clipped_and_the_background_is_a_share_of_the_best_onset():
    activations = silence(1)
    activations[0, 0, 60 - LOWEST_PITCH] = 20
    frame = last_frame(activations)
    assert frame.evidence[0, [column(60), column(61)]].tolist() == pytest.approx([7, -1.1])
    assert frame.best[0] == pytest.approx(7 / math.sqrt(1.2))
    assert frame.background == pytest.approx(0.53 * 0.35 * frame.best[0])


def test_loose_evidence_favours_a_new_pitch_then_its_octaves_and_not_one_that_always_sounds():
    activations = silence(3000)
    activations[:, HELD, 41 - LOWEST_PITCH] = activations[-1, HELD, 60 - LOWEST_PITCH] = 20
    loose = last_frame(activations).loose[HELD]
    assert loose[column(60)] > loose[column(72)] > loose[column(84)] > 1
    assert abs(loose[column(41)]) < 0.3
    assert loose[column(61)] == pytest.approx(math.log(1 - PARAMETERS.held_shows), abs=1e-3)
