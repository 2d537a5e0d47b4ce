"""Average the weights of networks that grew from one another, and calibrate the result on clips.

The mean of a network and its further training may hold up better on real recordings than either.
"""

import argparse
from pathlib import Path

import numpy as np
import shapes
from make_clips import load_shards
from scipy.special import expit

from follower.activations import OUTPUTS
from follower.note_network.inference import NoteNetwork
from follower.note_network.weights import Weights

CLIPS_A_SHARD = 8
EVERY = 7  # of the frames, one in so many is enough for two numbers an output


def average(networks):
    """Smaller networks are grown to the shape in shapes.py first."""
    grown = [shapes.first_weights(np.random.default_rng(0), start=network) for network in networks]
    return Weights(grown[0].taps, *(np.mean(arrays, axis=0) for arrays in list(zip(*grown, strict=True))[1:]))


def calibrate(weights, clips):
    """Platt scaling of each output on pairs of frames and labels, folded into the last layer."""
    logits = np.concatenate([NoteNetwork(weights).feed(np.array(f, np.float32))[::EVERY] for f, _ in clips])
    bits = np.concatenate([labels[::EVERY] for _, labels in clips]).ravel()
    taps, near, far, bias = (array.copy() for array in weights)
    for output in range(OUTPUTS):
        inputs = np.stack([logits[:, output].ravel(), np.ones(len(bits))])
        line = np.array([1.0, 0.0])
        for _ in range(6):  # Newton's method
            chance = expit(line @ inputs)
            curvature = inputs * (chance * (1 - chance)) @ inputs.T
            line += np.linalg.solve(curvature, inputs @ ((bits >> output & 1) - chance))
        near[taps[:, 0] == len(bias) - 1, :, output] *= line[0]
        far[-1, :, output] *= line[0]
        bias[-1, :, output] = line[0] * bias[-1, :, output] + line[1]
    return Weights(taps, near, far, bias)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("weights", type=Path, help="the .npz file to write")
    parser.add_argument("networks", type=Path, nargs="+")
    options = parser.parse_args()
    chosen = slice(0, 2 * CLIPS_A_SHARD, 2)  # neighbours are one piece in two rooms
    clips = [c for f, b in load_shards(options.clips) for c in zip(f[chosen], b[chosen], strict=True)]
    calibrate(average([Weights.load(path) for path in options.networks]), clips).save(options.weights)


if __name__ == "__main__":
    main()
