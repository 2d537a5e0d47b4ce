"""What to listen for in each segment: the written pitches, weighted by how the reference really sounds."""

import numpy as np

from follower._support.arrays import Indices, as_records
from follower.activations import BANDS, band_of
from follower.observation.interface import ATTACK, EARLY, EXTRA, KINDS, LATE, Templates
from follower.observation.parameters import (
    CLEARLY_HEARD,
    HELD_EARLY,
    HELD_LATE,
    LONGEST_HOLD,
    WRITTEN_SHARE,
    ObservationParameters,
)
from follower.reference.rendering import Profiles
from follower.reference.segments import Notes, Segments


def make_templates(
    segments: Segments, notes: Notes, profiles: Profiles, parameters: ObservationParameters
) -> Templates:
    count = len(segments.place)
    sizes, bands, weights = [np.zeros(1, np.int64)], [], []
    for group in range(len(notes.groups) + segments.optional.any()):
        cells = written = _written(segments, notes, group)
        if not group:
            segment, phase, band = np.nonzero(profiles > CLEARLY_HEARD)
            rows = segment * KINDS + phase
            sounding = np.bincount(written // BANDS, minlength=count * KINDS) > 0  # a rest stays a rest
            cells = _distinct(np.r_[written, (rows * BANDS + band)[sounding[rows]]])
        rows, band = np.divmod(cells, BANDS)
        values = profiles[rows // KINDS, np.minimum(rows % KINDS, LATE), band] * ((1 - WRITTEN_SHARE) / 255)
        values[np.searchsorted(cells, written)] += WRITTEN_SHARE
        sizes.append(np.bincount(rows, minlength=count * KINDS))
        bands.append(band.astype(np.uint8))
        weights.append((values / np.sqrt(np.bincount(rows, values**2))[rows]).astype(np.float32))
    first = np.cumsum(np.concatenate(sizes)).astype(np.uint32)
    return Templates(
        count,
        len(notes.groups),
        first,
        np.concatenate(bands),
        np.concatenate(weights),
        segments.optional,
        segments.pulse,
        as_records(parameters),
    )


def _written(segments: Segments, notes: Notes, group: int) -> Indices:
    """Each written pitch of each row, as row * BANDS + band, in order."""
    chosen = (
        np.isin(notes.staff, notes.groups[group].staves) if group < len(notes.groups) else ~notes.optional
    )
    segment, end, band = notes.segment[chosen], notes.end[chosen], band_of(notes.pitch[chosen])
    cells = [
        (segment * KINDS + ATTACK) * BANDS + band,
        (notes.extras[:, 0] * KINDS + EXTRA) * BANDS + band_of(notes.extras[:, 1]),
    ]
    for phase, moment in ((EARLY, HELD_EARLY), (LATE, HELD_LATE)):
        spans = (np.searchsorted(segments.place + moment * segments.length, end) - segment).clip(
            0, LONGEST_HOLD
        )
        held = np.arange(spans.sum()) + np.repeat(segment - (np.cumsum(spans) - spans), spans)
        cells.append((held * KINDS + phase) * BANDS + np.repeat(band, spans))
    return _distinct(np.concatenate(cells))


def _distinct(values: Indices) -> Indices:
    """As np.unique, which hashes and is several times slower on these."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]
