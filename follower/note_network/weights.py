"""The note network's shape and weights, and the file that holds them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from follower._support.arrays import Float32s, Indices
from follower._support.vectors import FLOAT32_LANES
from follower.activations import BANDS
from follower.errors import FollowerError
from follower.features.frames import FEATURES

WEIGHTS_PATH = Path(__file__).with_name("weights.npz")
WEIGHTS_VERSION = 1
LARGEST_WEIGHT = 8  # of a tap, which is held as an int16


class Weights(NamedTuple):
    """A causal convolutional network over frames and bands, with `width` channels for each band.

    Its input is a frame's features beside those of the frame before. A layer sums its bias, each of its
    taps' inputs times that tap's matrix, and the mean over the bands times another. The first layer ends in
    a ReLU, and the later ones add their ReLU to their input. The last one's first sums are the activations.
    """

    taps: Indices  # (taps, 3): layer, in rising order; frames back; semitones up
    near: Float32s  # (taps, width in, width out)
    far: Float32s  # (layers, width in, width out), for the mean over the bands
    bias: Float32s  # (layers, BANDS, width)

    @classmethod
    def load(cls, path: Path = WEIGHTS_PATH) -> Weights:
        with np.load(path) as arrays:
            if arrays.get("version") != WEIGHTS_VERSION:
                raise FollowerError(f"{path} does not hold note network weights of version {WEIGHTS_VERSION}")
            return cls(*(arrays[name] for name in cls._fields))

    def save(self, path: Path) -> None:
        np.savez(path, version=WEIGHTS_VERSION, **self._asdict())

    def check(self) -> None:
        """Raise unless the shapes agree, since the kernel checks no bounds."""
        layers, width = len(self.bias), self.bias.shape[-1]
        shapes = (len(self.near), 3), (len(self.taps), width, width), (layers, width, width)
        if not (
            [array.shape for array in self] == [*shapes, (layers, BANDS, width)]
            and width >= 2 * FEATURES
            and width % FLOAT32_LANES == 0
            and np.all(np.diff(self.taps[:, 0], prepend=0, append=layers - 1) >= 0)
            and np.all(self.taps[:, 1] >= 0)
        ):
            raise FollowerError("the note network's weights do not fit its taps and width")
        if not np.all(np.abs(self.near) < 0.999 * LARGEST_WEIGHT):
            raise FollowerError(f"the note network's weights do not fit below {LARGEST_WEIGHT}")
