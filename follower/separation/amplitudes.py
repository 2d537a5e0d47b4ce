"""Fits the amplitudes of the partials to the magnitudes, by non-negative factorisation.

Where partials coincide, the spectrum cannot tell how loud each is. So an amplitude is a product of factors
that many points share, and a source's timbre carries over from the notes in which its partials lie free.
"""

import numpy as np

from follower._support.arrays import Float32s, Indices
from follower.separation.partials import MOST_ORDER, Comb, Notes, Partials, expected_amplitudes
from follower.separation.spectrogram import BINS

_BANDS_AN_OCTAVE = 4
_FLOOR_BINS = 32
_FLOOR = 0.3  # noise and reverberation, as a share of the geometric mean of _FLOOR_BINS
_SWEEPS = 8


def noise_floor(magnitudes: Float32s) -> Float32s:
    """The power that no partial needs to explain, shaped as the magnitudes, whose level must be near 1."""
    logs = np.log(magnitudes + 1e-4).reshape(len(magnitudes), -1, _FLOOR_BINS).mean(axis=2)
    return np.repeat((_FLOOR * np.exp(logs)) ** 2, _FLOOR_BINS, axis=1)


def fit_amplitudes(partials: Partials, notes: Notes, magnitudes: Float32s) -> Float32s:
    """Multiplicative updates for the Kullback-Leibler divergence of magnitudes, with powers that add."""
    comb, floor = Comb(partials, len(magnitudes)), noise_floor(magnitudes)
    source, order = partials.source, partials.order - 1
    band = (_BANDS_AN_OCTAVE * np.log2(np.clip(partials.place, 1, BINS))).astype(np.int64)
    key = np.unique(np.column_stack([notes.source, notes.pitch]), axis=0, return_inverse=True)[1].ravel()
    factors = [
        _Factor(source, 0.0),
        _Factor(source * MOST_ORDER + order, 0.01),  # how a source's partials fall off
        _Factor(partials.note, 0.09),
        _Factor(source * (band.max(initial=0) + 1) + band, 0.02),  # the resonances of its body
        _Factor(partials.row, 0.3),  # how a note swells, and when it really begins and ends
        _Factor(key[partials.note] * MOST_ORDER + order, 0.45),  # a source's timbre at one pitch
    ]
    amplitudes = expected_amplitudes(partials)
    for factor in factors[:3] + factors * _SWEEPS:
        inverse: Float32s = np.reciprocal(np.sqrt(comb.draw(amplitudes) + floor))
        power = np.square(amplitudes)
        amplitudes *= factor.step(
            power * comb.read(magnitudes * np.square(inverse)), power * comb.read(inverse)
        )
    return amplitudes


class _Factor:
    """A gain for each group of points. `shrinkage` draws it to 1 where the sound leaves it open."""

    def __init__(self, group: Indices, shrinkage: float) -> None:
        self._group, self._shrinkage = group, shrinkage
        self._logs = np.zeros(group.max(initial=-1) + 1)

    def step(self, heard: Float32s, modelled: Float32s) -> Float32s:
        """Update the gains from each point's share of the magnitudes, and return each point's change."""
        ratio = (np.bincount(self._group, heard) + 1e-9) / (np.bincount(self._group, modelled) + 1e-9)
        logs = (self._logs + np.log(ratio)) / (1 + self._shrinkage)
        change, self._logs = np.exp(logs - self._logs), logs
        result: Float32s = change.astype(np.float32)[self._group]
        return result
