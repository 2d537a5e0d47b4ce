import numpy as np
import pytest

from follower.activations import BANDS, OUTPUTS
from follower.errors import FollowerError
from follower.features.frames import FEATURES
from follower.note_network.inference import NoteNetwork
from follower.note_network.weights import Weights

FRAMES = np.random.default_rng(0).normal(0, 0.5, (50, BANDS, FEATURES)).astype(np.float32)


def shifted(x, back, up):
    """What each frame and band sees `back` frames before it and `up` bands above it."""
    padded = np.pad(x, ((back, 0), (abs(up), abs(up)), (0, 0)))
    return padded[: len(x), abs(up) + up :][:, :BANDS]


def plain_forward(weights, frames):
    x = np.zeros((len(frames), BANDS, weights.bias.shape[-1]))
    x[..., : 2 * FEATURES] = np.concatenate([frames, shifted(frames, 1, 0)], axis=-1)
    for layer, bias in enumerate(weights.bias):
        total = bias + x.mean(axis=1, keepdims=True) @ weights.far[layer]
        for (owner, back, up), matrix in zip(weights.taps, weights.near, strict=True):
            if owner == layer:
                total = total + shifted(x, back, up) @ matrix
        x = total.clip(min=0) + (x if layer else 0)
    return total[..., :OUTPUTS].transpose(0, 2, 1)


def random_weights(width, taps):
    rng, layers = np.random.default_rng(width), taps[-1][0] + 1
    shapes = (len(taps), width, width), (layers, width, width), (layers, BANDS, width)
    return Weights(np.array(taps), *(rng.normal(0, 0.15, shape).astype(np.float32) for shape in shapes))


WIDE = random_weights(48, [(0, 0, 0), (0, 5, -3), (1, 0, 40), (1, 17, -40), (2, 1, 1), (3, 0, 0), (3, 2, 7)])
SHALLOW = random_weights(16, [(0, 0, 0)])


@pytest.mark.parametrize("weights", [Weights.load(), WIDE, SHALLOW], ids=["trained", "wide", "shallow"])
def test_the_kernel_is_a_plain_forward_pass_however_the_frames_are_cut(weights):
    activations = NoteNetwork(weights).feed(FRAMES)
    np.testing.assert_allclose(activations, plain_forward(weights, FRAMES), rtol=0.002, atol=0.04)
    network = NoteNetwork(weights)
    in_blocks = [network.feed(block) for block in np.split(FRAMES, [1, 1, 4, 30])]
    assert np.array_equal(np.concatenate(in_blocks), activations)


def test_a_file_keeps_the_shape_and_another_version_is_refused(tmp_path):
    path = tmp_path / "weights.npz"
    WIDE.save(path)
    assert np.array_equal(NoteNetwork(Weights.load(path)).feed(FRAMES), NoteNetwork(WIDE).feed(FRAMES))
    for version in ({}, {"version": 2}):
        np.savez(path, **WIDE._asdict(), **version)
        with pytest.raises(FollowerError, match="version 1"):
            Weights.load(path)


@pytest.mark.parametrize(
    "weights",
    [
        random_weights(24, [(0, 0, 0)]),
        random_weights(16, [(0, -1, 0)]),
        random_weights(16, [(1, 0, 0), (0, 0, 0), (1, 1, 0)]),
        WIDE._replace(near=WIDE.near[1:]),
        WIDE._replace(near=WIDE.near + 8),
        WIDE._replace(far=WIDE.far[1:], bias=WIDE.bias[1:]),
    ],
)
def test_weights_that_would_overflow_or_read_out_of_bounds_are_refused(weights):
    with pytest.raises(FollowerError, match="do not fit"):
        NoteNetwork(weights)
