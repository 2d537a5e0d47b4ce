"""The observation model for sound: samples go through the frames and the note network."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float32s, Records
from follower.features.frames import Frames
from follower.note_network.inference import NoteNetwork
from follower.observation.evidence import Evidence
from follower.observation.interface import Templates

_BLOCK_S = 2  # keeps the working arrays small, however much is fed at once


class AudioObservations:
    """`cents` fixes the tuning, which is otherwise found by ear."""

    def __init__(self, templates: Templates, rate: int, cents: float | None) -> None:
        self.templates = templates
        # Is given each block's features, levels and activations.
        self.on_frames: Callable[[Float32s, Float32s, Float32s], None] | None = None
        self._rate = rate
        self._frames = Frames(rate, cents)
        self._network = NoteNetwork()
        self._evidence = Evidence(templates.parameters)

    @property
    def cents(self) -> float | None:
        return self._frames.tuning.cents

    def observe(self, block: NDArray[Any]) -> Iterator[Records]:
        """`block` holds floats or signed integers, shaped (n,) or (n, channels)."""
        for first in range(0, max(len(block), 1), _BLOCK_S * self._rate):
            piece = np.require(block[first : first + _BLOCK_S * self._rate], np.float32, ["C", "W"])
            if block.dtype.kind == "i":
                piece /= np.iinfo(block.dtype).max
            frames, levels = self._frames.feed(piece[:, None] if block.ndim == 1 else piece)
            activations = self._network.feed(frames)
            if self.on_frames:
                self.on_frames(frames, levels, activations)
            yield self._evidence.feed(activations, levels)

    def reopen(self, rate: int) -> None:
        self._rate = rate
        self._frames.reopen(rate)
        self._network = NoteNetwork()
