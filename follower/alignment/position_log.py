"""The positions of a run, frame by frame, and the takes that they show."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float64s
from follower.alignment.result import Alignment, Take
from follower.alignment.takes import STOP_S, split_takes
from follower.alignment.unfolded_path import UnfoldedPath, onset_places, written_jump
from follower.position import FRAMES_PER_SECOND, Position, State
from follower.score.model import EPSILON, Score

_STATES = {state: float(number) for number, state in enumerate(State)}
_COLUMNS = 5
_MOST_CORRECTION = 1.5  # quarters; a smaller step back is the follower correcting itself
_LATEST_ARRIVAL = 0.24  # quarters past an onset at which the position still counts as reaching it
_FEWEST_ONSETS = 4  # a shorter take is a passing error of the follower
_RINGING_S = 2.0  # a take ends no later than this after its last note should have


class PositionLog:
    """An output that keeps the positions of a run, in 40 bytes each."""

    def __init__(self, positions: Iterable[object] = ()) -> None:
        self._values = array("d")
        self.send(positions)

    def send(self, events: Iterable[object]) -> None:
        for event in events:
            if type(event) is Position:
                place = np.nan if event.quarters is None else event.quarters
                self._values.extend((event.time, place, event.page, event.confidence, _STATES[event.state]))

    def close(self) -> None:
        pass

    @property
    def times(self) -> Float64s:
        return self._column(0)

    @property
    def places(self) -> Float64s:
        """NaN before the music starts."""
        return self._column(1)

    @property
    def pages(self) -> NDArray[np.intp]:
        return self._column(2).astype(np.intp)

    @property
    def confidences(self) -> Float64s:
        return self._column(3)

    def during(self, state: State) -> NDArray[np.bool_]:
        return np.asarray(self._column(4) == _STATES[state])

    def _column(self, index: int) -> Float64s:
        return np.frombuffer(self._values)[index::_COLUMNS].copy()


def live_alignment(score: Score, log: PositionLog) -> Alignment:
    """The alignment that a live run implies: each onset is timed when the position reaches it."""
    onsets, times, confidences = onset_places(score), log.times, log.confidences
    following = log.during(State.FOLLOWING) & ~np.isnan(log.places)
    idle = np.cumsum(~following, dtype=np.intp)
    frames, places = _arrivals(score, onsets, log.places, following, idle)
    # Split twice: the takes around one that is too short may join up once it is gone.
    parts = _split(score, onsets, times[frames], places, idle[frames])
    indices = range(len(frames))
    kept = [index for part in parts if len(indices[part]) >= _FEWEST_ONSETS for index in indices[part]]
    frames, places = frames[kept], places[kept]

    takes = []
    changes = np.r_[np.flatnonzero(~following), len(times)]
    for part in _split(score, onsets, times[frames], places, idle[frames]):
        own = frames[part]
        unfolded = UnfoldedPath(score, onsets, times[own], places[part])
        limit = min(changes[changes.searchsorted(own[-1])], *frames[part.stop : part.stop + 1], len(times))
        end = min(times[limit - 1], unfolded.time_at(unfolded.length) + _RINGING_S)
        takes.append(Take(times[own], places[part], confidences[own], float(end)))
    return Alignment(score, float(times[-1]) if len(times) else 0.0, tuple(takes))


def _arrivals(
    score: Score, onsets: Float64s, places: Float64s, following: NDArray[np.bool_], idle: NDArray[np.intp]
) -> tuple[NDArray[np.intp], Float64s]:
    """The frames at which the position came to another onset, and those onsets."""
    frames = np.flatnonzero(following)
    reached = onsets[np.maximum(onsets.searchsorted(places[frames] + EPSILON) - 1, 0)]
    # A jump may land on a rest, long after an onset that was not played.
    is_new = (np.diff(reached, prepend=-1.0) != 0) & (places[frames] - reached <= _LATEST_ARRIVAL)
    kept: list[int] = []
    for index in np.flatnonzero(is_new).tolist():
        if kept and 0 <= reached[kept[-1]] - reached[index] <= _MOST_CORRECTION:
            waited = idle[frames[index]] - idle[frames[kept[-1]]] >= STOP_S * FRAMES_PER_SECOND
            if not waited and not written_jump(score, onsets, reached[kept[-1]], reached[index]):
                continue
        kept.append(index)
    return frames[kept], reached[kept]


def _split(
    score: Score, onsets: Float64s, times: Float64s, places: Float64s, idle: NDArray[np.intp]
) -> list[slice]:
    """The onsets of each take. `idle` counts the frames so far in which nothing was being followed."""
    if not len(times):
        return []
    return split_takes(score, UnfoldedPath(score, onsets, times, places), np.diff(idle) > 0)
