"""Corrects takes by their neighbours, where the notes alone fit two places."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from follower._support.arrays import Indices
from follower.alignment.result import Alignment, Take
from follower.alignment.unfolded_path import onset_places
from follower.score.model import EPSILON, Score

Chords = dict[float, frozenset[int]]  # the pitches that begin at each place

_OVERRUN_BARS = 2
_LONGEST_GAP_S = 2.0  # between an overrun and the onset at which the tracker found the player again
_IN_TIME = 0.5  # quarters by which the overrun may be off the time that the next take implies
_ALIKE = 0.6  # the share of an overrun's notes that its new place must have
_SAME = 0.9  # the share of chords in which two passages must agree
_NEAR_BARS = 2


def without_overruns(alignment: Alignment) -> Alignment:
    """Give the end of a take to the next one, if the player had already begun again.

    When the bar after a loop begins like the loop, the tracker runs on into it and jumps back late.
    """
    takes = list(alignment.takes)
    chords = _chords(alignment.score) if len(takes) > 1 else {}
    for index in range(len(takes) - 1):
        takes[index : index + 2] = _handed_over(alignment.score, chords, takes[index], takes[index + 1])
    return replace(alignment, takes=tuple(takes))


def _handed_over(score: Score, chords: Chords, take: Take, following: Take) -> tuple[Take, Take]:
    """Both takes, with the last bars of one moved to the other if they are like those that lead into it."""
    seconds, quarters, downbeats = np.diff(take.times), np.diff(take.places), np.array(score.bar_starts)
    gap, resumed = following.times[0] - take.times[-1], following.places[0]
    if gap > _LONGEST_GAP_S or not (quarters > 0).any():
        return take, following
    pace = np.median(seconds[quarters > 0] / quarters[quarters > 0])
    for kept in np.flatnonzero(np.isin(take.places[1:], downbeats))[::-1][:_OVERRUN_BARS] + 1:
        implied = resumed - (following.times[0] - take.times[kept]) / pace
        start = downbeats[abs(downbeats - implied).argmin()]
        old, new = take.places[kept:], take.places[kept:] - take.places[kept] + start
        pairs = [
            [chords.get(round(place, 6), frozenset()) for place in both] for both in np.c_[old, new].tolist()
        ]
        alike = sum(len(a & b) for a, b in pairs) >= _ALIKE * sum(len(a) for a, _ in pairs)
        loops = take.places[0] <= start < old[0] and new.max() < resumed - EPSILON < old[0]
        if alike and loops and abs(start - implied) <= _IN_TIME:
            end = float(take.times[kept - 1 : kept + 1].mean())
            return Take(take.times[:kept], take.places[:kept], take.confidences[:kept], end), Take(
                np.r_[take.times[kept:], following.times],
                np.r_[new, following.places],
                np.r_[take.confidences[kept:], following.confidences],
                following.end,
            )
    return take, following


def near_their_neighbours(alignment: Alignment) -> Alignment:
    """Move a take that lies far from the takes around it to an equal passage among their bars, if any."""
    score, takes = alignment.score, list(alignment.takes)
    if len(takes) < 2:
        return alignment
    onsets, pitches = onset_places(score), _chords(score)
    chords = np.array([hash(pitches[place]) for place in sorted(pitches)])
    bars = np.searchsorted(score.bar_starts, onsets + EPSILON)

    def indices(take: Take) -> Indices:
        return onsets.searchsorted(take.places - EPSILON).clip(max=len(onsets) - 1)

    for index, take in enumerate(takes):
        own = indices(take)
        others = [indices(other) for other in takes[max(index - 1, 0) : index + 2] if other is not take]
        apart = (max(bars[o].min() - bars[own].max(), bars[own].min() - bars[o].max()) for o in others)
        if min(apart) <= _NEAR_BARS or (np.diff(own) <= 0).any():
            continue
        # It leads into where the next take begins, or covers where the one before ended.
        met = [*(indices(each)[-1] for each in takes[:index][-1:])]
        met += [indices(each)[0] for each in takes[index + 1 : index + 2]]
        for onset in met:
            steps = np.arange(
                max(onset - own[-1] - 1, -own[0]), min(onset - own[0] + 2, len(onsets) - own[-1])
            )
            for some in own[:8], own:  # the first few rule out nearly all
                steps = steps[(chords[some + steps[:, None]] == chords[some]).mean(axis=1) >= _SAME]
            if len(steps):
                takes[index] = replace(take, places=onsets[own + steps[0]])
                break
    return replace(alignment, takes=tuple(takes))


def _chords(score: Score) -> Chords:
    by_place = groupby(score.notes, lambda note: float(np.round(note.start, 6)))
    return {place: frozenset(note.pitch for note in notes) for place, notes in by_place}
