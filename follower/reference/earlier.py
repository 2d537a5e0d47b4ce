"""A real performance as the reference: how each segment sounded in it, and how long it took."""

from dataclasses import dataclass

import numpy as np

from follower._support.arrays import Float64s
from follower.reference.rendering import Profiles
from follower.reference.segments import Segments
from follower.score.model import EPSILON

_LOCAL_EVENTS = 15  # the span whose median tempo tells a hesitation from rubato
_RUBATO = 0.7  # of log duration; what lies further from that median is not expected to happen again


@dataclass(frozen=True, eq=False)
class EarlierTake:
    """An entry for each place that was played, in written order."""

    places: Float64s
    paces: Float64s  # log of the seconds a quarter, until the next place
    profiles: Profiles  # at written pitch

    def replace(self, segments: Segments, profiles: Profiles, transpose: int) -> tuple[Segments, Profiles]:
        """The synthesized reference stays only where this take did not play."""
        index = np.searchsorted(self.places, segments.place - EPSILON).clip(max=len(self.places) - 1)
        played = np.abs(self.places[index] - segments.place) <= EPSILON
        profiles = profiles.copy()
        profiles[played] = np.roll(self.profiles[index[played]], transpose, axis=2)
        padded = np.pad(self.paces, _LOCAL_EVENTS // 2, "reflect")
        local = np.median(np.lib.stride_tricks.sliding_window_view(padded, _LOCAL_EVENTS), axis=1)
        paces = np.where(np.abs(self.paces - local) < _RUBATO, (self.paces + local) / 2, local)
        against_marks = np.interp(
            segments.place, self.places, local - np.interp(self.places, segments.place, segments.pace)
        )
        return segments._replace(pace=np.where(played, paces[index], segments.pace + against_marks)), profiles
