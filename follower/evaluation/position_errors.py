"""How far a run's position was from the truth at each onset, in beats and in seconds."""

from typing import NamedTuple

import numpy as np

from follower._support.arrays import Float64s
from follower.alignment.unfolded_path import UnfoldedPath
from follower.position import FRAMES_PER_SECOND
from follower.score.model import EPSILON, Score

NEAR_BEATS = 1.0  # further away, the follower is lost
REACH_S = 2.0  # an onset that the position does not reach within this is missed
STEADY_S = 2.0  # it has recovered once it stays near for this long,
STEADY_ONSETS = 3  # and for this many onsets
_REACHED = -0.001  # beats; a position that waits just short of a note has not reached it
_BATCH = 500  # onsets at a time, which bounds the memory


class PositionErrors(NamedTuple):
    """The errors of one take. Each array has an entry for each true onset."""

    times: Float64s
    beats: Float64s  # unsigned, of the position last shown; infinite if there was none
    seconds: Float64s  # positive if the position came late; infinite if it was missed

    @property
    def lost_seconds(self) -> float:
        """The total time from each onset with an error over NEAR_BEATS to the next onset."""
        return float(np.diff(self.times)[self.beats[:-1] > NEAR_BEATS].sum())

    @property
    def recovery_seconds(self) -> float:
        """From the first onset until the error stays within NEAR_BEATS; infinite if it never does."""
        strays = np.r_[0, np.cumsum(self.beats > NEAR_BEATS)]
        until = np.maximum(
            self.times.searchsorted(self.times + STEADY_S), np.arange(len(self.times)) + STEADY_ONSETS
        )
        steady = strays[np.minimum(until, len(self.times))] == strays[:-1]
        return float(self.times[steady.argmax()] - self.times[0]) if steady.any() else np.inf


def beats_at(score: Score, places: Float64s) -> Float64s:
    """Places counted in beats, each bar's beat being the lower figure of its time signature."""
    lengths = [bar.length * bar.metre[1] / 4 for bar in score.bars]
    return np.interp(places, [*score.bar_starts, score.length], np.r_[0, np.cumsum(lengths)])


def errors_of(
    score: Score, truth: tuple[UnfoldedPath, ...], times: Float64s, places: Float64s
) -> list[PositionErrors]:
    """The errors of each take in `truth`, for a run that showed `places` (quarters) at `times`."""
    times, shown = np.r_[-np.inf, times], np.r_[np.nan, beats_at(score, places)]
    return [_take_errors(score, unfolded, times, shown) for unfolded in truth]


def _take_errors(score: Score, unfolded: UnfoldedPath, times: Float64s, shown: Float64s) -> PositionErrors:
    starts, ends, true = (beats_at(score, each) for each in (unfolded.starts, unfolded.ends, unfolded.places))
    shifts = np.r_[0, np.cumsum(ends - starts)[:-1]] - starts  # from written beats to beats played
    around = np.arange(-round(REACH_S * FRAMES_PER_SECOND), round(REACH_S * FRAMES_PER_SECOND) + 1)
    beats, seconds = np.empty((2, len(true)))
    edges = sorted({*range(0, len(true), _BATCH), *(np.flatnonzero(np.diff(unfolded.legs)) + 1).tolist()})
    for batch in np.split(np.arange(len(true)), edges[1:]):
        leg, moments = unfolded.legs[batch[0]], unfolded.times[batch, None]
        frames = np.clip(times.searchsorted(moments, side="right") - 1 + around, 0, len(times) - 1)
        seen = shown[frames]
        ahead = seen - true[batch, None]
        # The end of a repeated passage lies just before its beginning, for a player who goes back.
        for other in {max(leg - 1, 0), min(leg + 1, len(starts) - 1)} - {leg}:
            across = seen - true[batch, None] + shifts[other] - shifts[leg]
            inside = (seen >= starts[other] - EPSILON) & (seen <= ends[other] + EPSILON)
            ahead = np.where(inside & (abs(across) < abs(ahead)), across, ahead)
        ahead[np.isnan(ahead)] = -np.inf
        beats[batch] = abs(ahead[:, len(around) // 2])
        arrives = (ahead[:, :-1] < _REACHED) & (ahead[:, 1:] >= _REACHED) & (ahead[:, 1:] <= NEAR_BEATS)
        delays = np.where(arrives, times[frames[:, 1:]] - moments, np.inf)
        seconds[batch] = delays[np.arange(len(batch)), abs(delays).argmin(axis=1)]
    return PositionErrors(unfolded.times, beats, seconds)
