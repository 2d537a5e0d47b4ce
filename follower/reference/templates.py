"""What to listen for at each event: the written pitches, weighted by how the reference really sounds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower.audio.frames import BANDS
from follower.reference.events import Events, Notes, band_of
from follower.reference.rendition import ATTACK, EARLY, LATE, PHASES, Heard

EXTRA = PHASES  # pitches of trills, grace notes and rolled chords, which may come at any time
KINDS = PHASES + 1

WRITTEN_SHARE = 0.6  # of a pitch's weight; the rest is earned in the reference
_FAINT = 0.15
_CHUNK = 4096  # events at a time, to keep the dense form small


class Templates(NamedTuple):
    """Sparse rows of unit length, KINDS for each event."""

    first: NDArray[np.uint32]
    band: NDArray[np.uint8]
    weight: NDArray[np.float32]


def make_templates(
    events: Events, notes: Notes, heard: Heard, written_share: float = WRITTEN_SHARE
) -> Templates:
    count = len(events.place)
    written = np.zeros((count, KINDS, BANDS), np.bool_)
    bands = band_of(notes.pitch)
    written[notes.event, ATTACK, bands] = True
    for phase, moment in ((EARLY, 0.05), (LATE, 0.6)):
        after = np.searchsorted(events.place + moment * events.length, notes.end)
        spans = np.maximum(after - notes.event, 0)
        held = np.arange(spans.sum()) + np.repeat(notes.event - (np.cumsum(spans) - spans), spans)
        written[held, phase, np.repeat(bands, spans)] = True
    written[notes.extras[:, 0], EXTRA, band_of(notes.extras[:, 1])] = True
    sizes, kept_bands, weights = [], [], []
    for first in range(0, count, _CHUNK):
        dense = written[first : first + _CHUNK] * np.float32(written_share)
        sounds = dense[:, :PHASES].any(axis=2, keepdims=True)  # a rest stays a rest, whatever rings on
        dense[:, :PHASES] += heard[first : first + _CHUNK] * np.float32((1 - written_share) / 255) * sounds
        rows, columns = np.nonzero(dense.reshape(-1, BANDS) > _FAINT)
        values = dense.reshape(-1, BANDS)[rows, columns]
        sizes.append(np.bincount(rows, minlength=len(dense) * KINDS))
        kept_bands.append(columns)
        weights.append(values / np.sqrt(np.bincount(rows, values**2))[rows])
    return Templates(
        np.cumsum(np.concatenate([[0], *sizes])).astype(np.uint32),
        np.concatenate(kept_bands).astype(np.uint8),
        np.concatenate(weights).astype(np.float32),
    )
