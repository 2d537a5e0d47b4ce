"""The step patterns of dynamic time warping, as a table that the search reads.

A move goes `(along x, along y)` and pays for the cell where it lands. A step is a run of moves that is
taken whole. The numerals are those of Rabiner and Juang, Fundamentals of Speech Recognition, table 4.5.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from follower.errors import FollowerError

Move = tuple[int, int]
Step = tuple[Move, ...]
Weights = tuple[float, float, float]  # of a move along x, along y, and along both

MOST_STEPS = 256  # a backpointer has a byte at most
STEEPEST = 20

_X, _Y, _BOTH = (1, 0), (0, 1), (1, 1)
# The diagonal comes first, since the earlier step wins a tie.
PATTERNS: dict[str, tuple[Step, ...]] = {
    "I": ((_BOTH,), (_X,), (_Y,)),
    "II": ((_BOTH,), (_BOTH, _X), (_BOTH, _Y)),
    "III": ((_BOTH,), ((2, 1),), ((1, 2),)),
    "IV": tuple(((1, rise), *run) for run in ((), (_X,)) for rise in (1, 2)),
    "V": ((_BOTH,), (_BOTH, _X), (_BOTH, _Y), (_BOTH, _X, _X), (_BOTH, _Y, _Y)),
    "VI": ((_BOTH,), (_BOTH, _BOTH, _X), (_BOTH, _BOTH, _Y)),
    "VII": tuple(((1, rise), *run) for run in ((), (_X,), (_X, _X)) for rise in (1, 2, 3)),
    "asymmetric": ((_BOTH,), (_X,), ((1, 2),)),
}
WEIGHTINGS: dict[str, Weights] = {"a": (0, 0, 1), "b": (1, 1, 1), "c": (1, 0, 1), "d": (1, 1, 2)}

# The table's columns. After a first row that holds the weights there is a row for each move, the last move
# of a step first: its step, how far before the step's end it lands and begins (in i, and in k = i + j), and
# its weight.
STEP, LANDS_I, LANDS_K, BEGINS_I, BEGINS_K, WEIGHT = range(6)


def hashable(steps: Sequence[Sequence[Move]]) -> tuple[Step, ...]:
    """The caller's steps in a form that can be a key of the cache."""
    try:
        return tuple(tuple((x, y) for x, y in step) for step in steps)
    except TypeError, ValueError:
        raise FollowerError("each step must be a list of moves, such as [(1, 1), (1, 0)]") from None


@lru_cache(maxsize=64)
def step_table(
    steps: str | tuple[Step, ...], weights: str | tuple[float, ...], slope: float | None
) -> NDArray[np.float64]:
    along_x, along_y, both = _weights(weights)
    rows = [(along_x, along_y, both, 0.0, 0.0, 0.0)]
    for index, step in enumerate(_limited(_pattern(steps), slope)):
        back_i = back_k = 0
        for x, y in reversed(step):
            diagonal = min(x, y)
            weight = diagonal * both + (x - diagonal) * along_x + (y - diagonal) * along_y
            rows.append((index, back_i, back_k, back_i + x, back_k + x + y, weight))
            back_i, back_k = back_i + x, back_k + x + y
    return np.array(rows, np.float64)


def _pattern(steps: str | tuple[Step, ...]) -> tuple[Step, ...]:
    if isinstance(steps, str):
        if steps not in PATTERNS:
            raise FollowerError(f"steps must be one of {', '.join(PATTERNS)} or a list, not {steps!r}")
        return PATTERNS[steps]
    if not 0 < len(steps) <= MOST_STEPS or not all(steps):
        raise FollowerError(f"steps must be 1 to {MOST_STEPS} lists of moves, none of them empty")
    for move in (move for step in steps for move in step):
        if not any(move) or not all(size in range(STEEPEST + 1) for size in move):
            raise FollowerError(f"a move must go forward by whole numbers up to {STEEPEST}, not by {move}")
    return steps


def _weights(weights: str | tuple[float, ...]) -> Weights:
    match WEIGHTINGS.get(weights) if isinstance(weights, str) else weights:
        case (x, y, both) if 0 <= x < math.inf and 0 <= y < math.inf and 0 < both < math.inf:
            return x, y, both
    raise FollowerError(
        f"weights must be one of {', '.join(WEIGHTINGS)} or three numbers (along x, along y, along both), "
        f"none negative and the last above 0, not {weights!r}"
    )


def _limited(pattern: tuple[Step, ...], slope: float | None) -> tuple[Step, ...]:
    """Sakoe and Chiba's rule: a run along one sequence must follow enough diagonal moves."""
    if slope is None:
        return pattern
    if not 1 <= slope <= STEEPEST:
        raise FollowerError(f"slope must be from 1 to {STEEPEST}, not {slope}")
    straight = [step for step in pattern if step in ((_X,), (_Y,))]
    diagonals = math.ceil(1 / (slope - 1) - 1e-9) if slope >= 1 + 1 / STEEPEST else 0
    runs = range(1, max(int(slope), 2)) if diagonals else ()
    candidates = pattern + tuple((_BOTH,) * diagonals + step * run for run in runs for step in straight)
    sizes = (sorted(map(sum, zip(*step, strict=True))) for step in candidates)
    kept = tuple(
        step for step, (low, high) in zip(candidates, sizes, strict=True) if high <= slope * low + 1e-9
    )
    if not kept:
        raise FollowerError(f"each of the steps is steeper than the slope {slope}")
    return kept
