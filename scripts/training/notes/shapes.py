"""The shape of the network to train, and its first weights."""

import itertools

import numpy as np

from follower.activations import BANDS
from follower.note_network.weights import Weights

WIDTH = 16
OCTAVES, TWELFTHS = ((0,), (-24, -12, 0, 12, 24)), ((0,), (-19, 19))
# Each layer's taps are grids of (frames back, semitones up). A grid is one dilated convolution, so it is
# evenly spaced, and symmetric in pitch.
LAYERS = (
    [((0,), (-1, 0, 1))],
    [OCTAVES, TWELFTHS, ((0,), (-28, 28)), ((0,), (-31, 31))],  # partials, and the notes below
    [((0, 1, 2, 3, 4), (0,)), ((0,), (-1, 1))],
    [OCTAVES, TWELFTHS],
    [((0, 1, 2, 3), (0,)), ((6, 10, 14), (0,))],
    [((0, 2, 4), (-2, -1, 0, 1, 2))],
    [OCTAVES, TWELFTHS],
    [((0, 4, 8, 12, 16, 20), (0,))],
    [((0, 1, 2), (-12, 0, 12))],
    [((0, 1, 2), (0,))],
)


def first_weights(rng, layers=LAYERS, width=WIDTH, start=None):
    """Random weights, or those of a smaller network `start`, grown so that it gives nearly the same.

    New layers go before the last one. They are small and not zero, where a ReLU would have no gradient.
    """
    taps = [(i, *tap) for i, grids in enumerate(layers) for grid in grids for tap in itertools.product(*grid)]
    fan_in = width * np.bincount([tap[0] for tap in taps])[[tap[0] for tap in taps]]
    near = rng.normal(0, 0.02 if start else 0.7, (len(taps), width, width)) / np.sqrt(fan_in)[:, None, None]
    far, bias = np.zeros((len(layers), width, width)), np.zeros((len(layers), BANDS, width))
    bias[-1] = -5
    if start:
        places, old = [*range(len(start.bias) - 1), len(layers) - 1], start.bias.shape[-1]
        near[np.isin([tap[0] for tap in taps], places), :, :old] = 0
        for (layer, back, up), matrix in zip(start.taps.tolist(), start.near, strict=True):
            near[taps.index((places[layer], back, up)), :old, :old] = matrix
        far[places, :old, :old], bias[places, :, :old] = start.far, start.bias
    return Weights(np.array(taps, np.int64), *(array.astype(np.float32) for array in (near, far, bias)))
