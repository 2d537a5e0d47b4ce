"""The path of one take through the score, with its repeats and cuts unfolded."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from follower._support.arrays import Float64s
from follower.score.model import EPSILON, Score

_FALLBACK_PACE = 0.5  # seconds a quarter, for a take too short to show its own
_PACE_ONSETS = 4  # the pace at an onset is the mean over this many steps before it
_CUT_SPEED = 3.0  # a step this many times faster than the take's tempo was not played through
_SLIP_ONSETS = 2  # so many onsets may go unheard with no jump to explain it


def onset_places(score: Score) -> Float64s:
    """Every place where a note begins, in order."""
    return np.unique(np.round([note.start for note in score.notes], 6))


def written_jump(score: Score, onsets: Float64s, here: float, there: float) -> tuple[float, float] | None:
    """Origin and target of the written jump that best explains hearing `there` straight after `here`."""
    best, fewest = None, _SLIP_ONSETS + 1
    if there > here + EPSILON:
        fewest = min(fewest, _count(onsets, here + 2 * EPSILON, there))
    elif there > here - EPSILON:
        fewest = 1
    for jump in score.jumps if fewest else ():
        if jump.origin > here + EPSILON and jump.target < there + EPSILON:
            unheard = _count(onsets, here + 2 * EPSILON, jump.origin) + _count(onsets, jump.target, there)
            if unheard < fewest:
                best, fewest = (jump.origin, jump.target), unheard
    return best


class UnfoldedPath:
    """Maps between time, distance (quarters played since the take began) and written place.

    A leg is a stretch played without a jump: leg `k` covers the written places `starts[k]` to `ends[k]`
    and begins at the distance `offsets[k]`. `unwritten` lists the onsets that follow a jump which the score
    does not have.
    """

    def __init__(self, score: Score, onsets: Float64s, times: Float64s, places: Float64s) -> None:
        steps = np.diff(places)
        paces = np.diff(times)[steps > EPSILON] / steps[steps > EPSILON]
        usual_pace = float(np.median(paces)) if len(paces) else _FALLBACK_PACE
        self._usual_pace = usual_pace
        starts, ends = [float(places[0])], []
        self.legs = legs = np.zeros(len(places), np.intp)  # of each onset
        self.unwritten: list[int] = []
        for index in np.flatnonzero(np.diff(np.searchsorted(onsets, places + EPSILON)) != 1):
            here, there = places[index : index + 2]
            reach = (times[index + 1] - times[index]) / usual_pace * _CUT_SPEED
            jump = written_jump(score, onsets, here, there)
            if not jump and (jump := _unwritten_jump(score, onsets, here, there, reach)):
                self.unwritten.append(int(index) + 1)
            if jump:
                ends.append(jump[0])
                starts.append(jump[1])
                legs[index + 1 :] += 1
        ends.append(_next_onset(score, onsets, places[-1]))

        self.starts, self.ends = np.array(starts), np.array(ends)
        self.offsets = np.r_[0.0, np.cumsum(self.ends - self.starts)[:-1]]
        self.times, self.places = times, places
        self.distances: Float64s = places - self.starts[legs] + self.offsets[legs]
        earlier = np.maximum(np.arange(len(times)) - _PACE_ONSETS, 0)
        covered, spent = self.distances - self.distances[earlier], times - times[earlier]
        known = (covered > EPSILON) & (spent > 0)
        self.paces: Float64s = np.divide(spent, covered, out=np.full(len(times), usual_pace), where=known)

    @property
    def length(self) -> float:
        """The distance to the first onset that was not played, or to the end of the score."""
        return float(self.offsets[-1] + self.ends[-1] - self.starts[-1])

    def time_at(self, distances: ArrayLike) -> Float64s:
        """When each distance is reached. After the last onset the pace stays as it was."""
        beyond = np.maximum(np.asarray(distances, float) - self.distances[-1], 0)
        return np.asarray(
            np.interp(np.asarray(distances), self.distances, self.times) + beyond * self.paces[-1]
        )

    def tempo(self, start: float, end: float, least: float) -> float | None:
        """Quarters a minute between two distances, measured between onsets and over `least` quarters or more.

        None if the take is too short for that, or if the stretch was passed over and not played.
        """
        last = float(self.distances[-1])
        end = min(end, last)
        start = max(min(start, end - least), 0.0)
        end = min(max(end, start + least), last)
        seconds = float(np.diff(self.time_at([start, end]))[0])
        too_short = end - start < least - EPSILON and len(self.times) <= _PACE_ONSETS
        if too_short or seconds <= 0 or seconds * _CUT_SPEED < (end - start) * self._usual_pace:
            return None
        return float(60 * (end - start) / seconds)

    def place_at(self, times: Float64s) -> tuple[Float64s, NDArray[np.intp]]:
        """The written place and the leg at each time. The place stops short of the first unplayed onset."""
        distances = np.interp(times, self.times, self.distances)
        distances += np.maximum(times - self.times[-1], 0) / self.paces[-1]
        distances = np.minimum(distances, (self.distances[-1] + 9 * self.length) / 10)
        legs = np.searchsorted(self.offsets, distances + EPSILON) - 1
        return np.maximum(distances - self.offsets[legs], 0) + self.starts[legs], legs


def _count(onsets: Float64s, start: float, end: float) -> int:
    """The number of onsets from `start` up to, but not including, `end`."""
    return max(int(onsets.searchsorted(end - EPSILON) - onsets.searchsorted(start - EPSILON)), 0)


def _next_onset(score: Score, onsets: Float64s, place: float) -> float:
    index = onsets.searchsorted(place + EPSILON)
    return float(onsets[index]) if index < len(onsets) else max(score.length, place)


def _unwritten_jump(
    score: Score, onsets: Float64s, here: float, there: float, reach: float
) -> tuple[float, float] | None:
    """Origin and target of an unwritten jump from `here` to `there`; None if the music ran straight on.

    `reach` is the most quarters that could have been played in the time. The jump runs between barlines
    where no onset is in the way.
    """
    left, entered = score.bar_at(here), score.bar_at(there)
    skips = entered - left > 1 and there - here > reach and _count(onsets, here, there) > _SLIP_ONSETS + 1
    if there > here - EPSILON and not skips:
        return None
    barline = score.bars[entered - 1].start
    origin = min(score.bars[left - 1].end, _next_onset(score, onsets, here))
    return origin, there if _count(onsets, barline, there) else barline
