"""Keeps the chances of the jumps in step with the route that the settled path has taken."""

import numpy as np

from follower._support.jit import inner
from follower.reference.segments import Events
from follower.score.model import EPSILON
from follower.score.route import Navigator
from follower.tracking.state import SETTLED_NEAR, Forks


@inner
def fork_between(forks: Forks, event: int, other: int) -> bool:
    return bool(forks.first[event + 1] != forks.first[other + 1])


class Junctions:
    def __init__(self, navigator: Navigator, events: Events) -> None:
        self._navigator = navigator
        self._place, self._bar = events.place, events.bar
        self._origins = np.searchsorted(events.place, [jump.origin - EPSILON for jump in navigator.jumps])
        targets = np.searchsorted(events.place, [jump.target - EPSILON for jump in navigator.jumps])
        first = np.searchsorted(self._origins, np.arange(len(events.place) + 1))
        self.forks = Forks(first, targets, np.zeros(len(targets)))
        self._refresh()

    def moved(self, source: int, target: int) -> bool:
        """The settled path went from one event to another. Returns whether that was a fresh start."""
        near_origin = (source < self._origins) & (self._bar[self._origins] <= self._bar[source] + 1.5)
        beyond = self._bar[target] - self._bar[self.forks.target]
        taken = np.flatnonzero(near_origin & (beyond >= 0) & (beyond <= 2))
        ordinary = 0 <= target - source <= SETTLED_NEAR or abs(self._bar[target] - self._bar[source]) <= 1
        leaps = [index for index in taken.tolist() if not ordinary or self.forks.target[index] == target]
        if leaps:
            self._navigator.took(max(leaps, key=lambda index: self.forks.chance[index]))
        elif ordinary or 0 < self._bar[target] - self._bar[source] <= 4:
            for origin in np.unique(self._origins[(source < self._origins) & (self._origins <= target)]):
                self._navigator.passed(float(self._place[origin]))
        else:
            self.restarted(target)
            return True
        self._refresh()
        return False

    def restarted(self, event: int) -> None:
        self._navigator.restarted(float(self._place[event]))
        self._refresh()

    def _refresh(self) -> None:
        self.forks.chance[:] = [chance for _, _, chance in self._navigator.ways()]
