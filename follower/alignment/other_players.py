"""Finds, in an aligned take, the notes of players whose parts the score does not have."""

import numpy as np

from follower._support.arrays import Flags, Float64s
from follower.activations import BANDS, LOWEST_PITCH, band_of
from follower.alignment.result import Alignment
from follower.reference.rendering import Profiles
from follower.score.model import EPSILON

_SOUNDING = 128  # of 255: the chance from which a pitch counts as held
_STRUCK = 60  # and from which a held pitch counts as struck again
_UNWRITTEN_SHARE = 0.45  # of the held pitches; pedal and slips give less
_RINGING = 1.0  # quarters for which a written note may sound on


def has_other_players(alignment: Alignment, places: Float64s, profiles: Profiles) -> bool:
    """`profiles` are those of the steps from `places`, at written pitch."""
    held = _held(profiles)
    return bool((held & ~_written(alignment, places, _RINGING)).sum() > _UNWRITTEN_SHARE * held.sum())


def other_notes(alignment: Alignment, places: Float64s, lengths: Float64s, profiles: Profiles) -> Float64s:
    """Rows of place, quarters and pitch, for what was held and is not written. `places` are rising."""
    held = _held(profiles) & ~_written(alignment, places, 0.0)
    joined = np.r_[False, abs(places[1:] - (places + lengths)[:-1]) < EPSILON]
    goes_on = held & np.roll(held, 1, axis=0) & joined[:, None] & (profiles[:, 0] < _STRUCK)
    bands, firsts = np.nonzero((held & ~goes_on).T)
    _, lasts = np.nonzero((held & ~np.roll(goes_on, -1, axis=0)).T)
    return np.asarray(np.c_[places[firsts], (places + lengths)[lasts] - places[firsts], bands + LOWEST_PITCH])


def _held(profiles: Profiles) -> Flags:
    return np.asarray(profiles[:, 1:].max(axis=1) >= _SOUNDING)


def _written(alignment: Alignment, places: Float64s, ringing: float) -> Flags:
    """For each place and band, whether a written note sounds there."""
    notes = [note for note in alignment.score.notes if not alignment.parts or note.part in alignment.parts]
    bands = band_of(np.array([note.pitch for note in notes]))
    rising, order = np.unique(places, return_inverse=True)
    changes = np.zeros((len(rising) + 1, BANDS), np.int32)
    for edges, change in ([n.start for n in notes], 1), ([n.end + ringing for n in notes], -1):
        np.add.at(changes, (rising.searchsorted(np.array(edges) - EPSILON), bands), change)
    return np.asarray(changes.cumsum(axis=0)[order] > 0)
