"""Repeats and other written jumps as transitions, whose chances follow the route played so far."""

from typing import NamedTuple

import numpy as np

from follower._support.arrays import Float64s, Indices
from follower._support.jit import inner
from follower.reference.segments import Segments
from follower.score.model import EPSILON
from follower.score.route import Navigator
from follower.tracking.parameters import JUMP_FROM_BARS, JUMP_TO_BARS, SETTLED_NEAR, SKIPPED_BARS


class Edges(NamedTuple):
    """The jumps, grouped by the segment that begins at their origin."""

    first: Indices  # for each segment, and one more
    target: Indices
    chance: Float64s


@inner
def jump_between(edges: Edges, segment: int, other: int) -> bool:
    return bool(edges.first[segment + 1] != edges.first[other + 1])


class Jumps:
    def __init__(self, navigator: Navigator, segments: Segments) -> None:
        self._navigator = navigator
        self._place, self._bar = segments.place, segments.bar
        self._origins = np.searchsorted(segments.place, [jump.origin - EPSILON for jump in navigator.jumps])
        targets = np.searchsorted(segments.place, [jump.target - EPSILON for jump in navigator.jumps])
        first = np.searchsorted(self._origins, np.arange(len(segments.place) + 1))
        self.edges = Edges(first, targets, np.zeros(len(targets)))
        self._refresh()

    def moved(self, source: int, target: int) -> bool:
        """The settled path went from one segment to another. Returns whether that was a restart."""
        near = (source < self._origins) & (self._bar[self._origins] <= self._bar[source] + JUMP_FROM_BARS)
        beyond = self._bar[target] - self._bar[self.edges.target]
        possible = np.flatnonzero(near & (beyond >= 0) & (beyond <= JUMP_TO_BARS))
        ordinary = 0 <= target - source <= SETTLED_NEAR or abs(self._bar[target] - self._bar[source]) <= 1
        taken = [index for index in possible.tolist() if not ordinary or self.edges.target[index] == target]
        if taken:
            self._navigator.took(max(taken, key=lambda index: self.edges.chance[index]))
        elif ordinary or 0 < self._bar[target] - self._bar[source] <= SKIPPED_BARS:
            for origin in np.unique(self._origins[(source < self._origins) & (self._origins <= target)]):
                self._navigator.passed(float(self._place[origin]))
        else:
            self.restarted(target)
            return True
        self._refresh()
        return False

    def restarted(self, segment: int) -> None:
        self._navigator.restarted(float(self._place[segment]))
        self._refresh()

    def practising(self, is_practising: bool) -> None:
        self._navigator.practising(is_practising)
        self._refresh()

    def _refresh(self) -> None:
        self.edges.chance[:] = [chance for _, _, chance in self._navigator.jump_chances()]
