"""A real performance as the reference: how each event sounded in it, and how long it took."""

from dataclasses import dataclass

import numpy as np

from follower.reference.rendering import Heard
from follower.reference.segments import Events, Reals
from follower.score.model import EPSILON

_LOCAL_EVENTS = 15  # the span whose median tempo tells a hesitation from rubato
_RUBATO = 0.7  # of log duration; what lies further from that median is not expected to happen again


@dataclass(frozen=True, eq=False)
class EarlierTake:
    """An entry for each place that was played, in written order."""

    places: Reals
    paces: Reals  # log of the seconds a quarter, until the next place
    heard: Heard  # at written pitch

    def replace(self, events: Events, heard: Heard, transpose: int) -> tuple[Events, Heard]:
        """The synthesized reference stays only where this take did not play."""
        index = np.searchsorted(self.places, events.place - EPSILON).clip(max=len(self.places) - 1)
        played = np.abs(self.places[index] - events.place) <= EPSILON
        heard = heard.copy()
        heard[played] = np.roll(self.heard[index[played]], transpose, axis=2)
        padded = np.pad(self.paces, _LOCAL_EVENTS // 2, "reflect")
        local = np.median(np.lib.stride_tricks.sliding_window_view(padded, _LOCAL_EVENTS), axis=1)
        paces = np.where(np.abs(self.paces - local) < _RUBATO, (self.paces + local) / 2, local)
        against_marks = np.interp(
            events.place, self.places, local - np.interp(self.places, events.place, events.pace)
        )
        return events._replace(pace=np.where(played, paces[index], events.pace + against_marks)), heard
