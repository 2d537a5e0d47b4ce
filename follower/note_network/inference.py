"""Runs the note network over a stream of frames."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from follower._support import vectors
from follower._support.arrays import Float32s, Indices
from follower._support.jit import inner, kernel
from follower._support.vectors import FLOAT32_LANES as LANES
from follower._support.vectors import (
    Vector,
    broadcast,
    load,
    load_broadcast,
    multiply_add,
    multiply_add_pairs,
)
from follower.activations import BANDS, OUTPUTS
from follower.features.frames import FEATURES
from follower.note_network.weights import LARGEST_WEIGHT, Weights

_BLOCK = 8  # bands summed at once, which keeps both multipliers of a core busy; it divides BANDS
# The taps are summed in int16, which is twice as fast as float32. These are the steps in a value of 1.
_INPUT_STEPS = 256  # the trained network's values stay below 50, and are clipped at 128
_WEIGHT_STEPS = 2**15 // LARGEST_WEIGHT

Pairs = NDArray[np.int32]  # each holds the int16 of two neighbouring channels


class NoteNetwork:
    """Frames go through one at a time, so that the result does not depend on the size of a block."""

    def __init__(self, weights: Weights | None = None) -> None:
        weights = weights or _trained_weights()
        weights.check()
        layers, _, width = weights.bias.shape
        self._taps = weights.taps
        self._first_taps = np.searchsorted(weights.taps[:, 0], np.arange(layers + 1))
        near = np.rint(weights.near * _WEIGHT_STEPS).reshape(-1, 2, width).transpose(0, 2, 1)
        pairs = _aligned(near, np.int16).view(np.int32)
        self._matrices = pairs, _aligned(weights.far, np.float32), _aligned(weights.bias, np.float32)
        # Each layer's input is a ring of as many frames as it looks back, with silent bands at both ends.
        self._ring_sizes = np.ones(layers, np.int64)
        np.maximum.at(self._ring_sizes, weights.taps[:, 0], weights.taps[:, 1] + 1)
        margin = np.abs(weights.taps[:, 2]).max()
        self._inputs = _aligned(np.zeros((self._ring_sizes.sum() + 1, margin + BANDS, width)), np.int16)
        self._features, self._values = _aligned(np.zeros((2, BANDS, width)), np.float32)
        self._count = 0

    def feed(self, frames: Float32s) -> Float32s:
        """From frames shaped (frames, BANDS, FEATURES), activations shaped (frames, OUTPUTS, BANDS)."""
        count, self._count = self._count, self._count + len(frames)
        state = self._features, self._values, self._inputs, self._ring_sizes
        return _forward(frames, count, *state, self._taps, self._first_taps, *self._matrices)


@functools.cache
def _trained_weights() -> Weights:
    return Weights.load()


def _aligned(array: NDArray[np.floating], dtype: type) -> NDArray[Any]:
    """A copy in which no vector straddles two cache lines."""
    space: NDArray[Any] = np.empty(array.size + 2 * LANES, dtype)
    copy = space[-space.ctypes.data % (4 * LANES) // space.itemsize :][: array.size].reshape(array.shape)
    copy[:] = array
    return copy


@kernel
def _forward(
    frames: Float32s, count: int, features: Float32s, values: Float32s, inputs: NDArray[np.int16],
    ring_sizes: Indices, taps: Indices, first_taps: Indices, near: Pairs, far: Float32s, bias: Float32s,
) -> Float32s:  # fmt: skip
    """`values` pass from layer to layer. A row of `inputs` is a margin, then such values of some frame."""
    activations = np.empty((len(frames), OUTPUTS, BANDS), np.float32)
    layers, _, width = bias.shape
    margin, stride, pairs = inputs.shape[1] - BANDS, inputs.shape[1] * width, inputs.view(np.int32)
    mean, sources = np.empty(width, np.float32), np.empty(len(taps), np.int64)
    zero, step = broadcast(np.float32(0)), broadcast(np.float32(1 / (_INPUT_STEPS * _WEIGHT_STEPS)))
    for frame in range(len(frames)):
        for band in range(BANDS):
            for i in range(FEATURES):
                features[band, FEATURES + i] = features[band, i]
                features[band, i] = frames[frame, band, i]
        time, ring = count + frame, 0
        for layer in range(layers):
            first, after, last = first_taps[layer], first_taps[layer + 1], layer == layers - 1
            for tap in range(first, after):
                seen = ring + (time - taps[tap, 1]) % ring_sizes[layer]
                sources[tap] = (seen * stride + (margin + taps[tap, 2]) * width) // 2
            row = (ring + time % ring_sizes[layer]) * stride + margin * width
            _take_in(values if layer else features, inputs, row, mean)
            ring += ring_sizes[layer]
            for lane in range(0, width, LANES):
                shared = zero
                for i in range(width):
                    shared = multiply_add(
                        broadcast(mean[i]), load(far, (layer * width + i) * width + lane), shared
                    )
                for block in range(0, BANDS * width, _BLOCK * width):
                    sums = _convolve(pairs, sources, first, after, block // 2, near, lane, width // 2)
                    for band in range(_BLOCK):
                        at = block + band * width + lane
                        total = shared + load(bias, layer * BANDS * width + at)
                        total = multiply_add(vectors.to_float32(sums[band]), step, total)
                        if not last:
                            total = vectors.if_less(total, zero, zero, total)
                            if layer:
                                total = total + load(values, at)
                        vectors.store(values, at, total)
        for output in range(OUTPUTS):
            for band in range(BANDS):
                activations[frame, output, band] = values[band, output]
    return activations


@inner
def _take_in(values: Float32s, inputs: NDArray[np.int16], row: int, mean: Float32s) -> None:
    """Write a layer's input to its ring, and take its mean over the bands."""
    for lane in range(0, len(mean), LANES):
        total = broadcast(np.float32(0))
        for band in range(BANDS):
            at = band * len(mean) + lane
            total = total + load(values, at)
            vectors.store_shorts(inputs, row + at, load(values, at) * broadcast(np.float32(_INPUT_STEPS)))
        vectors.store(mean, lane, total * broadcast(np.float32(1 / BANDS)))


@inner
def _convolve(
    inputs: Pairs, sources: Indices, first: int, after: int, block: int, near: Pairs, lane: int, pairs: int
) -> tuple[Vector, ...]:
    """The sums over some taps, for _BLOCK bands and one vector of channels. They stay in registers."""
    a = b = c = d = e = f = g = h = broadcast(np.int32(0))
    for tap in range(first, after):
        source = sources[np.uint64(tap)] + block
        for i in range(pairs):
            at, weights = source + i, load(near, (tap * pairs + i) * 2 * pairs + lane)
            a = multiply_add_pairs(load_broadcast(inputs, at), weights, a)
            b = multiply_add_pairs(load_broadcast(inputs, at + pairs), weights, b)
            c = multiply_add_pairs(load_broadcast(inputs, at + 2 * pairs), weights, c)
            d = multiply_add_pairs(load_broadcast(inputs, at + 3 * pairs), weights, d)
            e = multiply_add_pairs(load_broadcast(inputs, at + 4 * pairs), weights, e)
            f = multiply_add_pairs(load_broadcast(inputs, at + 5 * pairs), weights, f)
            g = multiply_add_pairs(load_broadcast(inputs, at + 6 * pairs), weights, g)
            h = multiply_add_pairs(load_broadcast(inputs, at + 7 * pairs), weights, h)
    return a, b, c, d, e, f, g, h
