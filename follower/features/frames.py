"""The input of the note network: for each 20 ms, eight features of each semitone band."""

import math

import numpy as np

from follower._support.arrays import Float32s, Float64s
from follower._support.jit import kernel
from follower.activations import BANDS, LOWEST_PITCH
from follower.features.pitch import STANDARD_PITCH
from follower.features.spectra import Spectra
from follower.features.tuning import Tuning

FEATURES = 8  # for each band; see _frame_features
SILENCE_DB = -120.0

_RANGE = 1e-6  # of the loudest recent power; anything fainter counts as nothing
_GAIN_RELEASE = 0.985  # for each frame: 3 dB a second
_AVERAGE_STEP = 0.12
_FLOOR_RISE = 0.004  # in log power, for each frame: 1 dB a second
_SCALE = 0.25
_LONG, _SHORT, _SHORT_BEFORE, _AVERAGE, _FLOOR = range(5)


def _edges_hz(per_semitone: int) -> Float64s:
    pitches = LOWEST_PITCH - 0.5 + np.arange(BANDS * per_semitone + 1) / per_semitone
    return STANDARD_PITCH * np.exp2((pitches - 69) / 12)


class Frames:
    """Turns a stream of samples into frames. The bands move with the estimated tuning, or with `cents`."""

    def __init__(self, rate: int, cents: float | None = None) -> None:
        self.tuning = Tuning()
        self._cents = cents
        self.reopen(rate)

    def reopen(self, rate: int) -> None:
        """Start a new stream at `rate`. Only the tuning estimate is kept."""
        self._memory = np.full((5, BANDS), np.nan, np.float32)
        self._loudest = np.zeros(1)
        self._spectra = Spectra(rate)
        self._long_edges = _edges_hz(3) / self._spectra.bin_hz[0]
        self._short_edges = _edges_hz(1) / self._spectra.bin_hz[1]

    def feed(self, samples: Float32s) -> tuple[Float32s, Float32s]:
        """From samples shaped (n, channels), frames shaped (frames, BANDS, FEATURES) and levels in dB."""
        long, short = self._spectra.feed(samples)
        if self._cents is None:
            cents = self.tuning.feed(long, self._spectra.bin_hz[0])
        else:
            cents = np.full(len(long), self._cents)
        thirds = _band_powers(long, self._long_edges, cents)
        short_bands = _band_powers(short, self._short_edges, cents)
        return _frame_features(thirds, short_bands, self._memory, self._loudest)


def log_powers(frames: Float32s, levels: Float32s) -> Float32s:
    """The log power of each band in the long window, against full scale, from what `Frames.feed` gives."""
    total = np.log(np.exp(frames[:, :, 1] / _SCALE).sum(axis=1))
    return np.asarray(frames[:, :, 0] / _SCALE + (levels * (math.log(10) / 10) - total)[:, None])


@kernel
def _band_powers(spectra: Float32s, edges: Float64s, cents: Float64s) -> Float32s:
    """Sum spectra (frames, bins) into bands (frames, len(edges) - 1).

    `edges` are in bins, and move by each frame's `cents`. The spectrum is interpolated linearly, so that a
    band may be narrower than a bin.
    """
    bands = np.empty((len(spectra), len(edges) - 1), np.float32)
    last = spectra.shape[1] - 2
    below = np.zeros(last + 1)
    for frame, power in enumerate(spectra):
        total = 0.0
        for i in range(last):
            total += 0.5 * (power[i] + power[i + 1])
            below[i + 1] = total
        stretch = 2.0 ** (cents[frame] / 1200)
        previous = 0.0
        for band in range(len(edges)):
            edge = min(edges[band] * stretch, last)
            i = int(edge)
            part = edge - i
            area = below[i] + part * (power[i] + 0.5 * part * (power[i + 1] - power[i]))
            if band:
                bands[frame, band - 1] = max(area - previous, 0.0)
            previous = area
    return bands


@kernel
def _frame_features(
    thirds: Float32s, short_bands: Float32s, memory: Float32s, loudest: Float64s
) -> tuple[Float32s, Float32s]:
    """Features (frames, BANDS, FEATURES) and levels in dB, from band powers. Updates `memory` and `loudest`.

    `thirds` has three bands a semitone from the long window, and `short_bands` one from the short window.
    The features of a band are:

    0, 1  log power in the long and the short window, relative to the loudest recent frame
    2, 3  how much of the power is in the middle third, and how much more is sharp than flat
    4, 5  the change in the long window since the last frame, and the rise in the short window
    6, 7  log power above the band's running average, and above its noise floor
    """
    frames = np.empty((len(short_bands), BANDS, FEATURES), np.float32)
    levels = np.empty(len(short_bands), np.float32)
    for frame in range(len(short_bands)):
        power = short_bands[frame].sum() + 10 ** (SILENCE_DB / 10)
        levels[frame] = 10 * math.log10(power)
        loudest[0] = max(loudest[0] * _GAIN_RELEASE, power)
        faint = np.float32(_RANGE * loudest[0])
        middle = np.float32(math.log(loudest[0]) + math.log(_RANGE) / 2)
        for band in range(BANDS):
            flat, centre, sharp = thirds[frame, 3 * band : 3 * band + 3]
            whole = flat + centre + sharp + faint
            long, short = math.log(whole), math.log(short_bands[frame, band] + faint)
            if np.isnan(memory[_LONG, band]):
                memory[:, band] = long
            past, out = memory[:, band], frames[frame, band]
            out[0] = _SCALE * (long - middle)
            out[1] = _SCALE * (short - middle)
            out[2] = 3 * (centre + faint / 3) / whole - 1
            out[3] = 2 * (sharp - flat) / whole
            out[4] = min(max(long - past[_LONG], -3), 3)
            out[5] = min(max(short - max(past[_SHORT], past[_SHORT_BEFORE]), 0), 4) * 0.5
            out[6] = min(max(long - past[_AVERAGE], -6), 6) * 0.5
            out[7] = _SCALE * min(long - past[_FLOOR], 8)
            past[_LONG], past[_SHORT_BEFORE], past[_SHORT] = long, past[_SHORT], short
            past[_AVERAGE] += _AVERAGE_STEP * (long - past[_AVERAGE])
            past[_FLOOR] = max(min(past[_FLOOR] + _FLOOR_RISE, past[_AVERAGE]), math.log(faint))
    return frames, levels
