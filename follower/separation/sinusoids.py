"""Fits a complex amplitude to each point, so that partials within one bin are told apart by their beats.

Each partial is a first-order autoregressive process, which turns at its note's pitch and has the fitted
amplitude as its deviation. The posterior mean is found by conjugate gradients. The idea of using the pitch
and common amplitude modulation is from Li, Woodruff and Wang (IEEE TASLP 2009).
"""

import numpy as np

from follower._support.arrays import Float32s, Float64s
from follower.separation.amplitudes import noise_floor
from follower.separation.partials import Comb, Partials, gather, scatter, taps
from follower.separation.spectrogram import BINS, OVERLAP, Complex64s, magnitudes

_RADIANS_A_BIN = 2 * np.pi / OVERLAP  # how far a partial turns in a hop, for each bin of its frequency
_MISMATCH = 0.3  # the power that is not a steady sinusoid, as a share of the partials'
_FLOORS = 4  # how many noise floors are added to that
_DRIFT, _DRIFT_A_BIN = 0.012, 1e-4  # the correlation that a partial loses in a hop
_ITERATIONS = 20


class Lobes:
    """The main lobe of the window at each point."""

    def __init__(self, partials: Partials, frames: int) -> None:
        self._frames = frames
        self._cell, distance = taps(partials)
        self.shape: Float32s = np.sinc(distance) + (np.sinc(distance - 1) + np.sinc(distance + 1)) / 2
        self.shape[partials.place > BINS - 1] = 0

    def draw(self, phasors: Complex64s) -> Complex64s:
        """From (channels, points), spectra shaped (channels, frames, BINS)."""
        spectra = np.zeros((len(phasors), self._frames, BINS), np.complex64)
        for values, plane in zip(phasors, spectra, strict=True):
            scatter(self._cell, self.shape, values, plane.reshape(-1))
        return spectra

    def read(self, spectra: Complex64s) -> Complex64s:
        """The transpose of `draw`."""
        phasors = np.empty((len(spectra), len(self._cell)), np.complex64)
        for values, plane in zip(phasors, spectra, strict=True):
            gather(self._cell, self.shape, plane.reshape(-1), values)
        return phasors


def fit_sinusoids(partials: Partials, amplitudes: Float32s, spectra: Complex64s) -> Complex64s:
    """Complex amplitudes shaped (channels, points)."""
    frames = spectra.shape[1]
    comb, lobes = Comb(partials, frames), Lobes(partials, frames)
    power, floor = comb.draw(amplitudes), noise_floor(magnitudes(spectra))
    precision = np.reciprocal(_MISMATCH * power + _FLOORS * floor, dtype=np.float32)
    share = np.minimum(amplitudes**2 * (comb.shape**2).sum(axis=1) / (comb.read(power + floor) + 1e-12), 1)
    correlation = _continues(partials) * np.exp(-_DRIFT - _DRIFT_A_BIN * partials.place)
    turn = correlation * np.exp(1j * _advances(partials, share, lobes.read(spectra))).astype(np.complex64)
    # The prior's precision matrix is tridiagonal. The unknowns are in units of the amplitudes.
    innovation = 1 / (1 - correlation**2)
    diagonal, below = innovation + np.roll(innovation, 1) - 1, -turn * innovation

    def apply(x: Complex64s) -> Complex64s:
        prior = diagonal * x + np.roll(below * x, 1, axis=1) + below.conj() * np.roll(x, -1, axis=1)
        result: Complex64s = prior + amplitudes * lobes.read(precision * lobes.draw(amplitudes * x))
        return result

    residual = amplitudes * lobes.read(precision * spectra)
    scale = 1 / (diagonal + amplitudes**2 * comb.read(precision))
    solution, direction = np.zeros_like(residual), scale * residual
    size = np.vdot(residual, direction).real
    for _ in range(_ITERATIONS):
        if size < 1e-12:
            break
        image = apply(direction)
        step = size / np.vdot(direction, image).real
        solution += step * direction
        residual -= step * image
        size, previous = np.vdot(residual, scaled := scale * residual).real, size
        direction = scaled + size / previous * direction
    return (amplitudes * solution).astype(np.complex64)


def _advances(partials: Partials, share: Float32s, phasors: Complex64s) -> Float64s:
    """How far each point's phase turns in a hop: by its pitch, corrected by its note's free partials.

    `share` is a point's share of the power around it, and `phasors` is the sound that lies there.
    """
    expected = _RADIANS_A_BIN * (partials.place.astype(np.float64) + np.roll(partials.place, -1)) / 2
    turned = (np.roll(phasors, -1, axis=1) * phasors.conj()).sum(axis=0)
    overlapped = 1.02 - np.minimum(share, np.roll(share, -1))
    weight = _continues(partials) * np.sqrt(np.abs(turned)) * share**2 / overlapped
    order, correction = partials.order, np.zeros(len(partials.envelope))
    for most in (4, 12):  # low partials first, since the phase of a high one wraps
        error = (np.angle(turned) - expected - correction[partials.row] * order + np.pi) % (2 * np.pi) - np.pi
        used = weight * (order <= most) * order * (1 + np.cos(error))
        sums = [np.bincount(partials.row, used * each, len(correction)) for each in (error, order)]
        correction += sums[0] / (sums[1] + 1)
    advances: Float64s = expected + correction[partials.row] * order
    return advances


def _continues(partials: Partials) -> Float32s:
    """1 where the next point is the same partial, a frame later."""
    same = (np.diff(partials.note, append=-1) == 0) & (np.diff(partials.order, append=-1) == 0)
    result: Float32s = same.astype(np.float32)
    return result
