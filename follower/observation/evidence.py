"""From activations to frame evidence: a log likelihood ratio for each pitch, and the fit of any music."""

import math

import numpy as np

from follower._support.arrays import Float32s, Record, Records
from follower._support.jit import inner, kernel
from follower.activations import BANDS, CLEAR_ONSET, HELD, ONSET_AGES, OUTPUTS
from follower.observation.interface import ANY_ONSET, FRAME
from follower.observation.loose import USUAL, loose_ratios
from follower.observation.parameters import (
    HELD_AT_ONCE,
    MOST_SHIFT,
    NORM_FLOOR,
    ONSETS_A_FRAME,
    RINGING_SLOPE,
    UNHEARD,
)

_PRIOR_ODDS = (
    *(math.log(len(ages) * ONSETS_A_FRAME / BANDS) for ages in ONSET_AGES),
    math.log(HELD_AT_ONCE / BANDS),
)
_RINGING, _MURMUR = range(2)


class Evidence:
    """`parameters` is one record of ObservationParameters."""

    def __init__(self, parameters: Records) -> None:
        self._parameters = parameters
        self._recent = np.zeros((2, BANDS), np.float32)  # what each band has lately shown
        self._usual = np.zeros(1, USUAL)

    def feed(self, activations: Float32s, levels: Float32s) -> Records:
        """A FRAME for each frame of activations."""
        frames = np.zeros(len(activations), FRAME)
        frames["level"] = levels
        _fill(activations, self._recent, frames, self._parameters)
        half = np.float32(0.5)
        chances = half + half * np.tanh(half * activations)
        ratios = loose_ratios(chances, self._usual, frames, self._parameters)
        frames["loose"][:, :, MOST_SHIFT:-MOST_SHIFT] = np.log(ratios)
        return frames


@kernel
def _fill(activations: Float32s, recent: Float32s, frames: Records, parameters: Records) -> None:
    for index in range(len(frames)):
        _update_recent(activations[index], recent, parameters[0])
        _frame_evidence(activations[index], recent, frames[index], parameters[0])


@inner
def _frame_evidence(activations: Float32s, recent: Float32s, frame: Record, parameters: Record) -> None:
    evidence, best_onset = frame.evidence, 0.0
    for output in range(OUTPUTS):
        held = output == HELD
        prior, most = np.float32(_PRIOR_ODDS[output]), np.float32(parameters.clearest)
        least = np.float32(parameters.missing_held if held else parameters.missing_onset)
        ringing = np.float32(parameters.ringing_held if held else parameters.ringing)
        murmur = np.float32(not held)
        weight = np.float32(0.0 if held else parameters.onset_weights[output])
        for band in range(BANDS):
            usual = max(ringing * recent[_RINGING, band], murmur * recent[_MURMUR, band])
            ratio = min(max(activations[output, band] - prior - usual, least), most)
            evidence[output, MOST_SHIFT + band] = ratio
            evidence[ANY_ONSET, MOST_SHIFT + band] = max(
                evidence[ANY_ONSET, MOST_SHIFT + band], weight * ratio
            )
        match, norm = 0.0, NORM_FLOOR
        for band in range(BANDS):
            if activations[output, band] > UNHEARD:
                chance = 1 / (1 + math.exp(-activations[output, band]))
                match += chance * chance * evidence[output, MOST_SHIFT + band]
                norm += chance**4 + NORM_FLOOR * chance * chance
        frame.best[output] = max(match, 0.0) / math.sqrt(norm)
        best_onset = max(best_onset, weight * frame.best[output])
    frame.perfect, frame.background = best_onset, parameters.other_music * best_onset


@inner
def _update_recent(activations: Float32s, recent: Float32s, parameters: Record) -> None:
    """What a band shows all the time is no evidence: a ringing note, or noise that seems full of onsets."""
    step, slope = np.float32(1 / parameters.recent_frames), np.float32(RINGING_SLOPE)
    quiet, one = np.float32(_PRIOR_ODDS[CLEAR_ONSET] - parameters.murmur), np.float32(1)
    least = np.float32(1e-6)  # keeps the mean out of slow denormal numbers
    for band in range(BANDS):
        ringing = min(max(activations[HELD, band] * slope + (one - slope), least), one)
        recent[_RINGING, band] += step * (ringing - recent[_RINGING, band])
        recent[_MURMUR, band] += step * (
            max(activations[CLEAR_ONSET, band] - quiet, -one) - recent[_MURMUR, band]
        )
