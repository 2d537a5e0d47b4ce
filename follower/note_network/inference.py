"""Runs the note network over a stream of frames."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float32s
from follower._support.jit import kernel
from follower.activations import BANDS, OUTPUTS
from follower.features.frames import FEATURES
from follower.note_network.layers import LAYERS, WEIGHTS_PATH, WIDTH
from follower.note_network.products import product_adder

TAPS = np.array([tap for layer in LAYERS for tap in layer])
FIRST_TAP = np.cumsum([0, *map(len, LAYERS)])
MEMORY = int(TAPS[:, 0].max()) + 1  # frames
MARGIN = int(np.abs(TAPS[:, 1]).max()) * WIDTH  # silent bands at both ends of a layer's input
SIZE = BANDS * WIDTH
ROWS = 4  # bands at a time: their sums fit the registers of any processor

add_product = product_adder(rows=ROWS, depth=WIDTH, row_step=WIDTH, depth_step=1)
add_bands = product_adder(rows=1, depth=BANDS, row_step=0, depth_step=1)
_add_to_each_row = product_adder(rows=ROWS, depth=WIDTH, row_step=0, depth_step=1)


class Weights(NamedTuple):
    near: Float32s  # (taps, WIDTH, WIDTH)
    far: Float32s  # (layers, WIDTH, WIDTH), for the mean over all bands
    bias: Float32s  # (layers, SIZE)


@functools.cache
def trained_weights() -> Weights:
    with np.load(WEIGHTS_PATH) as arrays:
        return Weights(**arrays)


class Hearing:
    """Frames go through one at a time, so that the result does not depend on the size of a block."""

    def __init__(self, weights: Weights | None = None, memory: int = MEMORY) -> None:
        self.inputs = np.zeros((len(LAYERS), memory, SIZE + 2 * MARGIN), np.float32)
        self._weights = weights or trained_weights()
        self._count = 0

    def feed(self, frames: Float32s) -> Float32s:
        """Log odds shaped (frames, OUTPUTS, BANDS)."""
        self._count += len(frames)
        return _hear(frames, self._count - len(frames), self.inputs, TAPS, FIRST_TAP, *self._weights)


@kernel
def _hear(
    frames: Float32s,
    count: int,
    inputs: Float32s,
    taps: NDArray[np.int64],
    first_tap: NDArray[np.int64],
    near: Float32s,
    far: Float32s,
    bias: Float32s,
) -> Float32s:
    odds = np.empty((len(frames), OUTPUTS, BANDS), np.float32)
    layers, slots, stride = inputs.shape
    total, mean = np.empty(SIZE, np.float32), np.empty(WIDTH, np.float32)
    shared, shares = np.empty(ROWS * WIDTH, np.float32), np.full(BANDS, np.float32(1 / BANDS))
    for frame in range(len(frames)):
        slot = (count + frame) % slots
        now, before = inputs[0, slot], inputs[0, slot - 1]
        for band in range(BANDS):
            for i in range(FEATURES):
                now[MARGIN + band * WIDTH + i] = frames[frame, band, i]
                now[MARGIN + band * WIDTH + FEATURES + i] = before[MARGIN + band * WIDTH + i]
        for layer in range(layers):
            now, own_bias = inputs[layer, slot], bias[layer]
            for i in range(WIDTH):
                mean[i] = 0
            add_bands(mean, 0, shares, 0, now, MARGIN)
            for i in range(len(shared)):
                shared[i] = 0
            _add_to_each_row(shared, 0, mean, 0, far, layer * WIDTH * WIDTH)
            for block in range(BANDS // ROWS):
                for i in range(len(shared)):
                    total[block * ROWS * WIDTH + i] = own_bias[block * ROWS * WIDTH + i] + shared[i]
            for tap in range(first_tap[layer], first_tap[layer + 1]):
                seen = (
                    (layer * slots + (slot - taps[tap, 0]) % slots) * stride + MARGIN + taps[tap, 1] * WIDTH
                )
                for block in range(0, SIZE, ROWS * WIDTH):
                    add_product(total, block, inputs, seen + block, near, tap * WIDTH * WIDTH)
            if layer < layers - 1:
                after, kept = inputs[layer + 1, slot], np.float32(layer > 0)
                for i in range(SIZE):
                    after[MARGIN + i] = kept * now[MARGIN + i] + max(total[i], np.float32(0))
        for output in range(OUTPUTS):
            for band in range(BANDS):
                odds[frame, output, band] = total[band * WIDTH + output]
    return odds
