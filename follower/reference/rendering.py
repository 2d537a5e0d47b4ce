"""Plays the score through, and measures the activations in each segment."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float32s, Float64s, Indices
from follower.activations import BANDS, CLEAR_ONSET, HELD, ONSET_AGES
from follower.features.frames import Frames
from follower.note_network.inference import NoteNetwork
from follower.position import FRAMES_PER_SECOND
from follower.reference.segments import Notes, Segments
from follower.reference.synthesis import Sounded, synthesize

Progress = Callable[[float], None]
Profiles = NDArray[np.uint8]  # (segments, PHASES, BANDS): chances, in 255ths

PHASES = 3  # the notes struck, and those held in each half of the segment

_RATE = 14_000
_VELOCITY = 80
_USUAL_FRAMES, _FEWEST_FRAMES, _MOST_FRAMES = 5, 5, 10  # for a segment; the tracker stretches them
_LEAD_IN_FRAMES = 10
_ROOM_NOISE = 1e-4
_BLOCK_SAMPLES = 2 * _RATE


@dataclass(frozen=True)
class SynthesizedReference:
    """The score in written order, at a pace that gives each segment enough frames and no more."""

    notes: Float64s  # rows of the fields of Sounded
    bounds: Indices  # the first frame of each segment, and the end of the last

    @classmethod
    def plan(cls, segments: Segments, notes: Notes) -> SynthesizedReference:
        frames = np.round(segments.length / np.median(segments.length) * _USUAL_FRAMES)
        bounds = np.cumsum(np.r_[_LEAD_IN_FRAMES, frames.clip(_FEWEST_FRAMES, _MOST_FRAMES)]).astype(np.int64)
        start, end = (
            (np.interp(places, segments.place, bounds[:-1]) + 0.5) / FRAMES_PER_SECOND
            for places in (notes.start, notes.end)
        )
        return cls(np.c_[start, end, notes.pitch, np.full(len(start), _VELOCITY), notes.program], bounds)

    def measure(self, progress: Progress) -> Profiles:
        progress(0.0)
        sounded = (Sounded(start, end, *map(int, rest)) for start, end, *rest in self.notes.tolist())
        noise = np.random.default_rng(0).normal(0, _ROOM_NOISE, _BLOCK_SAMPLES + _RATE).astype(np.float32)
        blocks = (block + noise[: len(block)] for block in _gathered(synthesize(sounded, _RATE)))
        return measure_profiles(blocks, Frames(_RATE, cents=0.0), self.bounds[:-1], self.bounds[1:], progress)


def measure_profiles(
    blocks: Iterable[Float32s], frames: Frames, starts: Indices, ends: Indices, progress: Progress
) -> Profiles:
    """The mean chance of each pitch in each phase of some stretches of frames, which are in order."""
    network = NoteNetwork()
    middles = (starts + ends) // 2
    ages = ONSET_AGES[CLEAR_ONSET]
    phases = (
        (CLEAR_ONSET, starts + ages[0], starts + ages[-1] + 1),
        (HELD, np.minimum(starts + 1, middles), middles + 1),
        (HELD, middles, np.maximum(ends, middles + 1)),
    )
    profiles = np.zeros((len(starts), PHASES, BANDS), np.uint8)
    done = 0
    for block in blocks:
        activations = network.feed(frames.feed(block.reshape(len(block), -1))[0])
        for phase, (output, first, last) in enumerate(phases):
            near = slice(
                np.searchsorted(last, done, "right"), np.searchsorted(first, done + len(activations))
            )
            sums = np.cumsum(
                np.r_[np.zeros((1, BANDS)), 127.5 + 127.5 * np.tanh(activations[:, output] / 2)], axis=0
            )
            begin, end = ((edge[near] - done).clip(0, len(activations)) for edge in (first, last))
            profiles[near, phase] += ((sums[end] - sums[begin]) / (last - first)[near, None]).astype(np.uint8)
        done += len(activations)
        progress(min(done / ends[-1], 1.0))
    return profiles


def _gathered(pieces: Iterable[Float32s]) -> Iterator[Float32s]:
    waiting: list[Float32s] = []
    count = 0
    for piece in pieces:
        waiting.append(piece)
        count += len(piece)
        if count >= _BLOCK_SAMPLES:
            yield np.concatenate(waiting)
            waiting, count = [], 0
    if waiting:
        yield np.concatenate(waiting)
