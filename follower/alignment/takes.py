"""Splits played onsets into takes, and finds the stops between them."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float64s
from follower.alignment.unfolded_path import UnfoldedPath
from follower.score.model import EPSILON, Score

STOP_S = 1.0  # a wait this much longer than rubato explains is a stop
_RUBATO = 1.5  # the most times its written length that a note is expected to last
_FERMATA = 3  # a note under a fermata counts as this many times its written length


def split_takes(unfolded: UnfoldedPath) -> list[slice]:
    """The onsets of each take in an unfolded path. A take begins after each unwritten jump."""
    return split_before(unfolded.unwritten, len(unfolded.times))


def split_before(starts: Iterable[int], count: int) -> list[slice]:
    """Non-empty slices that cover `count` onsets in order, with a new one at each index of `starts`."""
    return [slice(*ends) for ends in pairwise(sorted({0, *map(int, starts), count}))]


def expected_seconds(score: Score, unfolded: UnfoldedPath, paces: Float64s) -> Float64s:
    """The time from each onset to the next, as written, at `paces` seconds a quarter."""
    seconds = np.diff(unfolded.distances, append=unfolded.length) * paces
    for start, end in score.fermatas:
        seconds[(unfolded.places >= start - EPSILON) & (unfolded.places < end - EPSILON)] *= _FERMATA
    return seconds


def overlong_steps(unfolded: UnfoldedPath, expected: Float64s) -> NDArray[np.bool_]:
    """For each step between two onsets, whether it took too long for its `expected` seconds."""
    return np.diff(unfolded.times) > _RUBATO * expected[:-1] + STOP_S
