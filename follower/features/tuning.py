"""Finds how far the playing lies from the semitones of A = 440 Hz."""

import math

import numpy as np

from follower._support.arrays import Float32s, Float64s
from follower._support.jit import kernel
from follower.features.pitch import STANDARD_PITCH
from follower.features.spectra import Spectra

_PEAK_RANGE_HZ = (180.0, 2200.0)
_MEMORY = 0.999  # for each frame: about 20 s
_WRAP_CENTS = 75.0  # past a quarter tone, so that a tuning between two semitones stays with one
_CLEAR = 0.15  # agreement among peaks below which the sound has no tuning


class Tuning:
    """A running circular mean of the spectrum's peaks within the semitone, weighted by their strength."""

    def __init__(self) -> None:
        self._sums = np.zeros(4)  # cosine, sine, weight, cents

    @property
    def cents(self) -> float | None:
        cosine, sine, weight, cents = self._sums
        return float(cents) if math.hypot(cosine, sine) > _CLEAR * weight else None

    def feed(self, spectra: Float32s, bin_hz: float) -> Float64s:
        """The estimate in cents after each spectrum."""
        return _estimate_cents(spectra, bin_hz, self._sums)


def estimate_pitch(samples: Float32s, rate: int) -> float | None:
    """The frequency of A, within half a semitone of 440 Hz, or None if no notes were heard."""
    spectra, tuning = Spectra(rate), Tuning()
    long, _ = spectra.feed(np.ascontiguousarray(samples, np.float32).reshape(len(samples), -1))
    tuning.feed(long, spectra.bin_hz[0])
    return None if tuning.cents is None else STANDARD_PITCH * 2 ** (math.remainder(tuning.cents, 100) / 1200)


@kernel
def _estimate_cents(spectra: Float32s, bin_hz: float, sums: Float64s) -> Float64s:
    """The tuning after each spectrum, or 0 while the peaks disagree. Updates the running `sums`."""
    low, high = int(_PEAK_RANGE_HZ[0] / bin_hz), int(_PEAK_RANGE_HZ[1] / bin_hz)
    estimates = np.empty(len(spectra))
    cosine, sine, weight, cents = sums[0], sums[1], sums[2], sums[3]
    for frame, power in enumerate(spectra):
        cosine, sine, weight = cosine * _MEMORY, sine * _MEMORY, weight * _MEMORY
        strongest = np.float32(1e-20)
        for i in range(low, high):
            strongest = max(strongest, power[i])
        for i in range(low, high):
            peak = power[i]
            if peak < 0.03 * strongest or peak <= power[i - 1] or peak < power[i + 1]:
                continue
            if peak < 4 * min(power[i - 3], power[i + 3]):
                continue
            left, right = math.log(power[i - 1] / peak + 1e-9), math.log(power[i + 1] / peak + 1e-9)
            hz = (i + 0.5 * (left - right) / (left + right - 1e-9)) * bin_hz
            angle = 2 * math.pi * (12 * math.log2(hz / STANDARD_PITCH) % 1)
            strength = math.sqrt(peak)
            cosine += strength * math.cos(angle)
            sine += strength * math.sin(angle)
            weight += strength
        heard = math.atan2(sine, cosine) * 50 / math.pi
        nearest = heard + 100 * round((cents - heard) / 100)
        clear = math.hypot(cosine, sine) > _CLEAR * weight
        cents = nearest if clear and abs(nearest) < _WRAP_CENTS else heard
        estimates[frame] = cents if clear else 0.0
    sums[0], sums[1], sums[2], sums[3] = cosine, sine, weight, cents
    return estimates
