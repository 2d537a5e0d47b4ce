"""The pages that a run showed, judged against those that the playing asked for."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float64s
from follower.alignment.unfolded_path import UnfoldedPath
from follower.pages.page_map import PageMap
from follower.score.model import Score

LATEST_S = 0.5  # before the first note of a page
EARLIEST_S, EARLIEST_BARS = 4.0, 2  # whichever is longer
SETTLING_S = 3.0  # no turn is due this early in a take
AFTER_JUMP_S = 2.0


class _Change(NamedTuple):
    """The playing enters another page, at `time`. That page may be shown from `earliest`."""

    page: int
    earliest: float
    time: float
    is_due: bool
    by_jump: bool


@dataclass(frozen=True)
class Turns:
    right_page: float  # the share of onsets
    due: int
    missed: tuple[float, ...]  # the times when the pages were needed
    wrong: tuple[float, ...]  # the times when they were made
    jumps: int
    jumps_followed: int


def judge_turns(
    score: Score, pages: PageMap, truth: tuple[UnfoldedPath, ...], times: Float64s, shown: NDArray[np.intp]
) -> Turns:
    wanted = _Wanted(score, pages, truth)
    if not len(times):
        times, shown = np.zeros(1), np.ones(1, np.intp)
    made = np.flatnonzero(np.diff(shown)) + 1
    due = [change for change in wanted.changes if change.is_due and not change.by_jump]
    jumps = np.array([change.time for change in wanted.changes if change.is_due and change.by_jump])

    def is_right(moments: Float64s) -> NDArray[np.bool_]:
        return wanted.allows(moments, shown[_latest(times, moments)])

    def is_on_time(change: _Change) -> bool:
        last = made[times[made] <= change.time][-1:]
        in_time = (change.earliest <= times[last]) & (times[last] <= change.time - LATEST_S)
        return bool((in_time & (shown[last] == change.page)).any())

    wrong = ~is_right(times[made])
    for change in due:  # taking back a good early turn
        wrong |= (
            (shown[made - 1] == change.page) & (change.earliest <= times[made]) & (times[made] <= change.time)
        )
    return Turns(
        right_page=float(is_right(wanted.times).mean()),
        due=len(due),
        missed=tuple(change.time for change in due if not is_on_time(change)),
        wrong=tuple(times[made[wrong]].tolist()),
        jumps=len(jumps),
        jumps_followed=int(is_right(jumps + AFTER_JUMP_S).sum()),
    )


class _Wanted:
    """The page being played at each moment, and the windows in which another may already be up."""

    def __init__(self, score: Score, pages: PageMap, truth: tuple[UnfoldedPath, ...]) -> None:
        self.times = np.concatenate([unfolded.times for unfolded in truth])
        bars = np.array([score.bar_at(place) for unfolded in truth for place in unfolded.places])
        self._playing = np.array([pages.number(pages.page_of(bar)) for bar in bars])
        self._soon = np.array([pages.number(pages.page_of(bar + EARLIEST_BARS)) for bar in bars])
        sizes = [len(unfolded.times) for unfolded in truth]
        # A follower cannot know that the player is about to break off.
        stops = [unfolded.times[-1] - EARLIEST_S if len(truth) > 1 else np.inf for unfolded in truth]
        self._breaking_off = np.repeat(stops, sizes)
        began = np.repeat([unfolded.times[0] for unfolded in truth], sizes)
        legs = np.concatenate([unfolded.legs for unfolded in truth])
        barlines = self.times[np.flatnonzero(np.diff(bars, prepend=0))]
        self.changes = []
        for index in np.flatnonzero((np.diff(self._playing) != 0) & (np.diff(began) == 0)) + 1:
            time = float(self.times[index])
            bars_before = barlines[max(int(barlines.searchsorted(time)) - EARLIEST_BARS, 0)]
            self.changes.append(
                _Change(
                    page=self._playing[index],
                    earliest=min(bars_before, time - EARLIEST_S),
                    time=time,
                    is_due=time > began[index] + SETTLING_S,
                    by_jump=legs[index] != legs[index - 1],
                )
            )

    def allows(self, moments: Float64s, pages: NDArray[np.intp]) -> NDArray[np.bool_]:
        now = _latest(self.times, moments)
        allowed: NDArray[np.bool_] = pages == self._playing[now]
        allowed |= (pages == self._soon[now]) & (moments > self._breaking_off[now])
        for change in self.changes:
            allowed |= (pages == change.page) & (change.earliest <= moments) & (moments <= change.time)
        return allowed


def _latest(times: Float64s, moments: Float64s) -> NDArray[np.intp]:
    return np.maximum(times.searchsorted(moments, side="right") - 1, 0)
