"""Lays out the partials of aligned notes on a spectrogram, and draws combs from them."""

from typing import NamedTuple

import numpy as np

from follower._support.arrays import Float32s, Float64s, Indices
from follower._support.jit import kernel
from follower.separation.spectrogram import BIN_HZ, BINS, HOP_S

TAPS = 7  # bins that a partial touches
MOST_ORDER = 48
EARLY_S, LATE_S = 0.25, 0.45  # how far a note may sound outside its aligned time


class Notes(NamedTuple):
    """Aligned notes. Times are in seconds from the middle of the first frame."""

    start: Float64s
    end: Float64s
    pitch: Float64s  # MIDI number, with the tuning as its fraction
    source: Indices  # from 0: a player, or one hand of a pianist


class Partials(NamedTuple):
    """A row is a note in one frame. A point is one partial in one frame.

    The rows of a note are adjacent and in order of time, and so are the points of a partial.
    """

    first_row: Indices  # of each note, and the count of rows
    envelope: Float32s  # of each row: 1 inside the aligned time, and fading outside it
    note: Indices  # of each point, as are the rest
    source: Indices
    order: Indices  # 1 for the fundamental
    row: Indices
    frame: Indices
    place: Float32s  # frequency, in bins


def lay_out(notes: Notes, frames: int) -> Partials:
    """Exactly harmonic partials at the notes' pitches. Each note must reach into the frames."""
    first = np.clip(np.ceil((notes.start - EARLY_S) / HOP_S), 0, frames - 1).astype(np.int64)
    lengths = np.clip(np.ceil((notes.end + LATE_S) / HOP_S), first + 1, frames).astype(np.int64) - first
    first_row = np.concatenate([[0], np.cumsum(lengths)])
    note_of_row, age = _enumerate(lengths)
    time = (first[note_of_row] + age) * HOP_S
    early = np.maximum(notes.start[note_of_row] + 0.05 - time, 0)
    late = np.maximum(time - notes.end[note_of_row] + 0.03, 0)
    envelope = np.exp(-((early / 0.13) ** 1.5) - late / 0.12).astype(np.float32)

    fundamental = 440 * 2 ** ((notes.pitch - 69) / 12) / BIN_HZ
    counts = np.minimum((BINS - 1) // fundamental, MOST_ORDER).astype(np.int64)
    note, index = _enumerate(counts * lengths)
    order, age = np.divmod(index, lengths[note])
    place = (fundamental[note] * (order + 1)).astype(np.float32)
    row, frame = first_row[note] + age, first[note] + age
    return Partials(first_row, envelope, note, notes.source[note], order + 1, row, frame, place)


def expected_amplitudes(partials: Partials) -> Float32s:
    """What the score alone says of each point."""
    return (partials.envelope[partials.row] / partials.order).astype(np.float32)


class Comb:
    """The bins that each point touches, and its power in each, if its amplitude is 1."""

    def __init__(self, partials: Partials, frames: int, spread: float = 0.002) -> None:
        """`spread` widens a partial by that share of its frequency, for what the pitch track misses."""
        self.frames = frames
        self.cell, distance = taps(partials)
        variance = np.float32(0.36) + (np.float32(spread) * partials.place[:, None]) ** 2
        self.shape: Float32s = np.exp(-(distance**2) / (2 * variance)) + 0.005 / (1 + distance**2)
        self.shape[partials.place > BINS - 1] = 0

    def draw(self, amplitudes: Float32s) -> Float32s:
        """The power of all points, shaped (frames, BINS)."""
        power = np.zeros((self.frames, BINS), np.float32)
        scatter(self.cell, self.shape, amplitudes**2, power.reshape(-1))
        return power

    def read(self, plane: Float32s) -> Float32s:
        """For each point, the sum of a (frames, BINS) array over its shape."""
        sums = np.empty(len(self.cell), np.float32)
        gather(self.cell, self.shape, plane.reshape(-1), sums)
        return sums


def taps(partials: Partials) -> tuple[Indices, Float32s]:
    """Each point's first cell in a flattened (frames, BINS) array, and the distances to its TAPS bins."""
    first = np.clip(np.rint(partials.place) - TAPS // 2, 0, BINS - TAPS)
    distance = (first - partials.place)[:, None] + np.arange(TAPS, dtype=np.float32)
    return partials.frame * BINS + first.astype(np.int64), distance


@kernel
def scatter(cell: Indices, shape: Float32s, values: np.ndarray, plane: np.ndarray) -> None:
    """Add each point's value, times its shape, to the plane."""
    for point in range(len(cell)):
        first, value = cell[point], values[point]
        for tap in range(TAPS):
            plane[np.uint64(first + tap)] += shape[point, tap] * value


@kernel
def gather(cell: Indices, shape: Float32s, plane: np.ndarray, values: np.ndarray) -> None:
    """The transpose of `scatter`."""
    for point in range(len(cell)):
        first = cell[point]
        total = shape[point, 0] * plane[np.uint64(first)]
        for tap in range(1, TAPS):
            total += shape[point, tap] * plane[np.uint64(first + tap)]
        values[point] = total


def _enumerate(counts: Indices) -> tuple[Indices, Indices]:
    """For groups of these sizes, each member's group and its index in the group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]
