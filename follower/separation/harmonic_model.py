"""The harmonic model of a stretch of sound, and the network's inputs that are drawn from it."""

from typing import NamedTuple

import numpy as np

from follower._support.arrays import Flags, Float32s
from follower.separation.amplitudes import fit_amplitudes, noise_floor
from follower.separation.partials import Comb, Notes, Partials, expected_amplitudes, lay_out
from follower.separation.pitch_tracks import track_pitches
from follower.separation.sinusoids import Lobes, fit_sinusoids
from follower.separation.spectrogram import BINS, Complex64s, magnitudes

PLANES = 16
LOWEST_KEY, KEYS = 21, 88
_LEVEL_FRAMES = 21


class HarmonicModel(NamedTuple):
    notes: Notes
    partials: Partials
    amplitudes: Float32s  # of each point
    phasors: Complex64s  # (channels, points)


class Inputs(NamedTuple):
    """For one choice of the wanted sources. The two sides are those and the others."""

    planes: Float32s  # (PLANES, frames, BINS)
    rolls: Float32s  # (2 * KEYS, frames): the piano roll of each side
    logit: Float32s  # (frames, BINS): of the harmonic mask, which the network corrects
    sinusoids: Complex64s  # (2, channels, frames, BINS): each side's


def level(spectra: Complex64s) -> np.float32:
    """What spectra must be divided by for this module."""
    return np.float32(np.sqrt(np.mean(np.square(np.abs(spectra), dtype=np.float64))) + 1e-20)


def fit_model(notes: Notes, spectra: Complex64s) -> HarmonicModel:
    """`spectra` are shaped (channels, frames, BINS) and have a level of 1. There is at least one note."""
    heard = magnitudes(spectra)
    partials = track_pitches(lay_out(notes, len(heard)), notes, heard)
    amplitudes = fit_amplitudes(partials, notes, heard)
    return HarmonicModel(notes, partials, amplitudes, fit_sinusoids(partials, amplitudes, spectra))


def draw_inputs(model: HarmonicModel, spectra: Complex64s, wanted: Flags) -> Inputs:
    """`wanted` has an entry for each source."""
    partials, frames = model.partials, spectra.shape[1]
    comb, lobes, heard = Comb(partials, frames), Lobes(partials, frames), magnitudes(spectra)
    sides = wanted[partials.source], ~wanted[partials.source]
    written = [comb.draw(expected_amplitudes(partials) * side) for side in sides]
    fitted = [comb.draw(model.amplitudes * side) for side in sides]
    sinusoids = np.array([lobes.draw(model.phasors * side) for side in sides])

    floor, power = noise_floor(heard), heard**2
    padded = np.pad(power.mean(axis=1), _LEVEL_FRAMES // 2, "edge")
    local = np.convolve(padded, np.hanning(_LEVEL_FRAMES) / 10, "valid").astype(np.float32)[:, None] + 1e-4
    power += 1e-4 * local
    logit = np.log((fitted[0] + 0.1 * floor) / (fitted[1] + 0.3 * floor))
    planes = [np.log(power / local) / 5, logit / 5, np.tanh(logit / 2), np.log(floor / power + 1e-3) / 3]
    planes += [np.log(each + 1e-4) / 4 + 1.5 for each in written]
    planes += [np.log(each / power + 0.01) / 3 + 0.5 for each in fitted]
    for side in sinusoids:  # as complex masks, which do not depend on the phase of the sound
        mask = (side * spectra.conj()).mean(axis=0) / power
        planes += [np.clip(mask.real, -2, 2), np.clip(mask.imag, -2, 2)]
    for unexplained in (spectra - sinusoids[0], spectra - sinusoids[1], spectra - sinusoids.sum(axis=0)):
        planes.append(np.log(magnitudes(unexplained) ** 2 / power + 0.01) / 3)
    planes.append(np.broadcast_to(np.log(np.arange(BINS, dtype=np.float32) / 100 + 0.1), power.shape))
    return Inputs(np.array(planes, np.float32), _rolls(model, wanted, frames), logit, sinusoids)


def _rolls(model: HarmonicModel, wanted: Flags, frames: int) -> Float32s:
    partials, rolls = model.partials, np.zeros((2 * KEYS, frames), np.float32)
    points = np.flatnonzero(partials.order == 1)
    key = np.clip(np.rint(model.notes.pitch).astype(np.int64) - LOWEST_KEY, 0, KEYS - 1)
    key += KEYS * ~wanted[model.notes.source]
    cells = key[partials.note[points]], partials.frame[points]
    np.maximum.at(rolls, cells, partials.envelope[partials.row[points]])
    return rolls
