"""What to listen for at each event: the written pitches, weighted by how the reference really sounds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower.features.frames import BANDS
from follower.reference.rendering import ATTACK, EARLY, LATE, PHASES, Heard
from follower.reference.segments import HANDS, Events, Indices, Notes, band_of

EXTRA = PHASES  # pitches of trills, grace notes and rolled chords, which may come at any time
KINDS = PHASES + 1
REQUIRED = HANDS  # one more set of rows: all that is written, without the optional notes

WRITTEN_SHARE = 0.6  # of a pitch's weight; the rest is earned in the reference
_CLEARLY_HEARD = 96  # in 255ths: a pitch that is not written, yet belongs to the sound
_HELD_AT = ((EARLY, 0.05), (LATE, 0.6))  # how far into an event a note must last to count in that phase
_LONGEST_HOLD = 64  # events; a note held for longer says nothing about the place


class Templates(NamedTuple):
    """Sparse rows of unit length. The row of one kind is (hands * events + event) * KINDS + kind."""

    events: int
    first: NDArray[np.uint32]
    band: NDArray[np.uint8]
    weight: NDArray[np.float32]


def make_templates(events: Events, notes: Notes, heard: Heard) -> Templates:
    count = len(events.place)
    sizes, bands, weights = [np.zeros(1, np.int64)], [], []
    for hands in range(HANDS + events.optional.any()):
        written = _written(events, notes, hands)
        cells = written
        if not hands:
            event, phase, band = np.nonzero(heard > _CLEARLY_HEARD)
            rows = event * KINDS + phase
            sounding = np.bincount(written // BANDS, minlength=count * KINDS) > 0  # a rest stays a rest
            cells = _distinct(np.r_[written, (rows * BANDS + band)[sounding[rows]]])
        rows, band = np.divmod(cells, BANDS)
        values = heard[rows // KINDS, np.minimum(rows % KINDS, LATE), band] * ((1 - WRITTEN_SHARE) / 255)
        values[np.searchsorted(cells, written)] += WRITTEN_SHARE
        sizes.append(np.bincount(rows, minlength=count * KINDS))
        bands.append(band.astype(np.uint8))
        weights.append((values / np.sqrt(np.bincount(rows, values**2))[rows]).astype(np.float32))
    first = np.cumsum(np.concatenate(sizes)).astype(np.uint32)
    return Templates(count, first, np.concatenate(bands), np.concatenate(weights))


def _written(events: Events, notes: Notes, hands: int) -> Indices:
    """Each written pitch of each row, as row * BANDS + band, in order."""
    chosen = ~notes.optional if hands == REQUIRED else notes.hand == hands if hands else slice(None)
    event, end, band = notes.event[chosen], notes.end[chosen], band_of(notes.pitch[chosen])
    cells = [
        (event * KINDS + ATTACK) * BANDS + band,
        (notes.extras[:, 0] * KINDS + EXTRA) * BANDS + band_of(notes.extras[:, 1]),
    ]
    for phase, moment in _HELD_AT:
        spans = (np.searchsorted(events.place + moment * events.length, end) - event).clip(0, _LONGEST_HOLD)
        held = np.arange(spans.sum()) + np.repeat(event - (np.cumsum(spans) - spans), spans)
        cells.append((held * KINDS + phase) * BANDS + np.repeat(band, spans))
    return _distinct(np.concatenate(cells))


def _distinct(values: Indices) -> Indices:
    """As np.unique, which hashes and is several times slower on these."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]
