"""Train the note network on clips from make_clips.py, and write its weights.

usage: train.py FOLDER STEPS WEIGHTS.npz
The forward pass is the one that listens; the backward pass is here.
"""

import sys
from pathlib import Path

import numba
import numpy as np

from follower.activations import BANDS, OUTPUTS
from follower.note_network.inference import (
    FIRST_TAP,
    MARGIN,
    MEMORY,
    ROWS,
    SIZE,
    TAPS,
    Hearing,
    Weights,
    add_bands,
    add_product,
)
from follower.note_network.layers import LAYERS, WIDTH
from follower.note_network.products import product_adder

BATCH, LENGTH, WARM_UP = 8, 110, 16
OPENINGS = 0.06  # of the excerpts, so that the start of a stream is not taken for a note
PEAK_RATE, DECAY = 6e-3, 0.01
OUTPUT_WEIGHTS = np.float32([2.0, 4.0, 3.0, 1.5, 0.7, 0.5])  # onsets are rare, and they carry the timing

_add_transposed = product_adder(rows=WIDTH, depth=BANDS // 4, row_step=1, depth_step=WIDTH)
_add_to_each_band = product_adder(rows=BANDS, depth=1, row_step=0, depth_step=0)


def first_weights(rng):
    fan_in = np.repeat(np.diff(FIRST_TAP), np.diff(FIRST_TAP)) * WIDTH
    near = rng.normal(0, 0.7, (len(TAPS), WIDTH, WIDTH)) / np.sqrt(fan_in)[:, None, None]
    bias = np.zeros((len(LAYERS), SIZE), np.float32)
    bias[-1] = -5
    return Weights(near.astype(np.float32), np.zeros((len(LAYERS), WIDTH, WIDTH), np.float32), bias)


def add_gradients(weights, frames, bits, warm_up, gradients):
    """Returns the cross-entropy of each output, in nats a frame."""
    hearing = Hearing(weights, memory=len(frames) + MEMORY)
    odds = hearing.feed(frames)
    labels = np.unpackbits(bits[:, None], axis=1, count=OUTPUTS, bitorder="little")
    chance = 1 / (1 + np.exp(-odds.clip(-15, 15)))
    error = np.zeros((len(frames), BANDS, WIDTH), np.float32)
    error[warm_up:, :, :OUTPUTS] = (chance - labels)[warm_up:].transpose(0, 2, 1) * OUTPUT_WEIGHTS
    turned = np.ascontiguousarray(weights.near.transpose(0, 2, 1))
    _backward(error.reshape(-1, SIZE), hearing.inputs, turned, weights.far, *gradients)
    return -np.log(np.where(labels, chance, 1 - chance)[warm_up:]).sum(axis=2).mean(axis=0)


@numba.njit(fastmath=True)
def _backward(error, inputs, turned, far, near_gradient, far_gradient, bias_gradient):
    layers, slots, stride = inputs.shape
    above = np.zeros((slots, stride), np.float32)
    for frame in range(len(error)):
        for i in range(SIZE):
            above[frame, MARGIN + i] = error[frame, i]
    own, ones = np.empty(SIZE, np.float32), np.ones(BANDS, np.float32)
    for layer in range(layers - 1, -1, -1):
        # A middle layer adds to its input, so the gradient passes through it too. Going forward in
        # time, a frame's gradient is read before any later frame adds to it, so one array serves.
        kept = np.float32(0 < layer < layers - 1)
        for frame in range(len(error)):
            now, passing = inputs[layer, frame, MARGIN:], above[frame, MARGIN:]
            after, bias = inputs[min(layer + 1, layers - 1), frame, MARGIN:], bias_gradient[layer]
            linear = layer == layers - 1
            for i in range(SIZE):
                own[i] = passing[i] * np.float32(linear | (after[i] > kept * now[i]))
            for i in range(SIZE):
                bias[i] += own[i]
                passing[i] *= kept
            mean, summed = np.zeros(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
            add_bands(mean, 0, ones, 0, now, 0)
            add_bands(summed, 0, ones, 0, own, 0)
            spread = np.zeros(WIDTH, np.float32)
            for i in range(WIDTH):
                for j in range(WIDTH):
                    far_gradient[layer, i, j] += mean[i] * summed[j] / np.float32(BANDS)
                    spread[i] += far[layer, i, j] * summed[j] / np.float32(BANDS)
            _add_to_each_band(passing, 0, ones, 0, spread, 0)
            for tap in range(FIRST_TAP[layer], FIRST_TAP[layer + 1]):
                if TAPS[tap, 0] > frame:
                    continue
                at = (frame - TAPS[tap, 0]) * stride + MARGIN + TAPS[tap, 1] * WIDTH
                for block in range(0, SIZE, SIZE // 4):
                    seen = layer * slots * stride + at + block
                    _add_transposed(near_gradient, tap * WIDTH * WIDTH, inputs, seen, own, block)
                for block in range(0, SIZE if layer else 0, ROWS * WIDTH):
                    add_product(above, at + block, own, block, turned, tap * WIDTH * WIDTH)


def load(folder):
    paths = sorted(Path(folder).glob("*.labels.npy"))
    return [(np.load(str(path).replace("labels", "frames"), mmap_mode="r"), np.load(path)) for path in paths]


def excerpt(rng, shards):
    frames, bits = shards[rng.integers(len(shards))]
    clip = rng.integers(len(bits))
    first = 0 if rng.random() < OPENINGS else rng.integers(bits.shape[1] - LENGTH)
    span = clip, slice(first, first + LENGTH)
    return np.array(frames[span], np.float32), bits[span], WARM_UP if first else 0


def train(folder, steps, report_every=500):
    """Adam with decoupled weight decay. Yields the weights and the recent loss as it goes."""
    rng = np.random.default_rng(0)
    weights = first_weights(rng)
    means, squares = ([np.zeros_like(array) for array in weights] for _ in range(2))
    losses = []
    for step in range(1, steps + 1):
        if step % report_every == 1:
            shards = load(folder)  # clips may still be arriving
        gradients = [np.zeros_like(array) for array in weights]
        losses += [add_gradients(weights, *excerpt(rng, shards), gradients) for _ in range(BATCH)]
        rate = PEAK_RATE * min(step / 100, 1 - step / steps)
        for array, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += max(0.02, 1 / step) * (gradient**2 - square)
            array -= np.float32(rate) * (mean / (np.sqrt(square) + 1e-3) + DECAY * array)
        if step % report_every == 0 or step == steps:
            yield step, weights, np.mean(losses, axis=0)
            losses = []


def main():
    folder, steps, path = sys.argv[1:]
    for step, weights, loss in train(folder, int(steps)):
        print(f"step {step}: nats a frame {loss.round(3)}", flush=True)
        np.savez(path, **weights._asdict())


if __name__ == "__main__":
    main()
