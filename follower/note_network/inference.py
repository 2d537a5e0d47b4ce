"""Runs the note network over a stream of frames."""

import functools

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float32s, Indices
from follower._support.jit import inner, kernel
from follower._support.vectors import FLOAT32_LANES as LANES
from follower._support.vectors import Vector, broadcast, if_less, load, load_broadcast, multiply_add, store
from follower.activations import BANDS, OUTPUTS
from follower.features.frames import FEATURES
from follower.note_network.weights import Weights

_BLOCK = 8  # bands summed at once, which keeps both multipliers of a core busy; it divides BANDS


class NoteNetwork:
    """Frames go through one at a time, so that the result does not depend on the size of a block."""

    def __init__(self, weights: Weights | None = None) -> None:
        weights = weights or _trained_weights()
        weights.check()
        layers, _, width = weights.bias.shape
        self._taps = weights.taps
        self._first_taps = np.searchsorted(weights.taps[:, 0], np.arange(layers + 1))
        self._matrices = [_aligned(array) for array in (weights.near, weights.far, weights.bias)]
        # Each layer's input is a ring of as many frames as it looks back, with silent bands at both ends.
        self._ring_sizes = np.full(layers, 2)
        np.maximum.at(self._ring_sizes, weights.taps[:, 0], weights.taps[:, 1] + 1)
        margin = np.abs(weights.taps[:, 2]).max()
        self._inputs = _aligned(np.zeros((self._ring_sizes.sum() + 2, margin + BANDS, width)))
        self._count = 0

    def feed(self, frames: Float32s) -> Float32s:
        """From frames shaped (frames, BANDS, FEATURES), activations shaped (frames, OUTPUTS, BANDS)."""
        count, self._count = self._count, self._count + len(frames)
        state = self._inputs, self._ring_sizes
        return _forward(frames, count, *state, self._taps, self._first_taps, *self._matrices)


@functools.cache
def _trained_weights() -> Weights:
    return Weights.load()


def _aligned(array: NDArray[np.floating]) -> Float32s:
    """A copy in which no vector straddles two cache lines."""
    space = np.empty(array.size + LANES, np.float32)
    copy = space[-space.ctypes.data // space.itemsize % LANES :][: array.size].reshape(array.shape)
    copy[:] = array
    return copy


@kernel
def _forward(
    frames: Float32s, count: int, inputs: Float32s, ring_sizes: Indices,
    taps: Indices, first_taps: Indices, near: Float32s, far: Float32s, bias: Float32s,
) -> Float32s:  # fmt: skip
    """A row of `inputs` is a margin, then the bands. After the rings come the outputs and a last margin."""
    activations = np.empty((len(frames), OUTPUTS, BANDS), np.float32)
    layers, _, width = bias.shape
    margin, stride = inputs.shape[1] - BANDS, inputs.shape[1] * width
    mean, sources = np.empty(width, np.float32), np.empty(len(taps), np.int64)
    for frame in range(len(frames)):
        time, ring = count + frame, 0
        row, before = time % ring_sizes[0], (time - 1) % ring_sizes[0]
        for band in range(BANDS):
            own = np.uint64(margin + band)
            for i in range(FEATURES):
                inputs[row, own, i] = frames[frame, band, i]
                inputs[row, own, FEATURES + i] = inputs[before, own, i]
        for layer in range(layers):
            first, after, last = first_taps[layer], first_taps[layer + 1], layer == layers - 1
            for tap in range(first, after):
                seen = ring + (time - taps[tap, 1]) % ring_sizes[layer]
                sources[tap] = seen * stride + (margin + taps[tap, 2]) * width
            source = row * stride + margin * width
            ring += ring_sizes[layer]
            row = ring if last else ring + time % ring_sizes[layer + 1]
            target = row * stride + margin * width
            _mean_over_bands(inputs, source, mean)
            for lane in range(0, width, LANES):
                shared = broadcast(np.float32(0))
                for i in range(width):
                    shared = multiply_add(
                        broadcast(mean[i]), load(far, (layer * width + i) * width + lane), shared
                    )
                for block in range(0, BANDS * width, _BLOCK * width):
                    sums = _convolve(inputs, sources, first, after, block, near, lane, width, shared)
                    for band in range(_BLOCK):
                        at = block + band * width + lane
                        total = sums[band] + load(bias, layer * BANDS * width + at)
                        if not last:
                            zero = broadcast(np.float32(0))
                            total = if_less(total, zero, zero, total)
                            if layer:
                                total = total + load(inputs, source + at)
                        store(inputs, target + at, total)
        for output in range(OUTPUTS):
            for band in range(BANDS):
                activations[frame, output, band] = inputs[row, np.uint64(margin + band), output]
    return activations


@inner
def _mean_over_bands(inputs: Float32s, at: int, mean: Float32s) -> None:
    for lane in range(0, len(mean), LANES):
        total = broadcast(np.float32(0))
        for band in range(BANDS):
            total = total + load(inputs, at + band * len(mean) + lane)
        store(mean, lane, total * broadcast(np.float32(1 / BANDS)))


@inner
def _convolve(
    inputs: Float32s, sources: Indices, first: int, after: int,
    block: int, near: Float32s, lane: int, width: int, start: Vector,
) -> tuple[Vector, ...]:  # fmt: skip
    """The sums over some taps, for _BLOCK bands and one vector of channels. They stay in registers."""
    a = b = c = d = e = f = g = h = start
    for tap in range(first, after):
        source = sources[np.uint64(tap)] + block
        for i in range(width):
            at, weights = source + i, load(near, (tap * width + i) * width + lane)
            a = multiply_add(load_broadcast(inputs, at), weights, a)
            b = multiply_add(load_broadcast(inputs, at + width), weights, b)
            c = multiply_add(load_broadcast(inputs, at + 2 * width), weights, c)
            d = multiply_add(load_broadcast(inputs, at + 3 * width), weights, d)
            e = multiply_add(load_broadcast(inputs, at + 4 * width), weights, e)
            f = multiply_add(load_broadcast(inputs, at + 5 * width), weights, f)
            g = multiply_add(load_broadcast(inputs, at + 6 * width), weights, g)
            h = multiply_add(load_broadcast(inputs, at + 7 * width), weights, h)
    return a, b, c, d, e, f, g, h
