"""Dynamic time warping of two sequences of numbers or vectors."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from follower._support.arrays import Float64s, Indices
from follower.errors import FollowerError
from follower.warping import metrics, wavefront
from follower.warping.steps import Move, hashable, step_table

Metric = Callable[[Any, Any], float]

METRICS = {
    "euclidean": metrics.EUCLIDEAN,
    "sqeuclidean": metrics.SQUARED,
    "manhattan": metrics.MANHATTAN,
    "cityblock": metrics.MANHATTAN,
    "chebyshev": metrics.CHEBYSHEV,
    "cosine": metrics.SQUARED,  # of vectors scaled to the length 1 / sqrt(2)
}
_DOUBLE, _WHOLE = np.dtype(np.float64), np.dtype(np.int64)


@dataclass(slots=True, eq=False)
class DtwResult:
    distance: float  # the sum of the weighted costs along the path
    normalized_distance: float  # the distance over the sum of the weights
    path: Indices  # shape (length, 2): pairs of an index into x and one into y, first to last


def dtw(
    x: ArrayLike,
    y: ArrayLike,
    *,
    metric: str | Metric = "euclidean",
    steps: str | Sequence[Sequence[Move]] = "I",
    weights: str | Sequence[float] = "b",
    window: int | None = None,
    slope: float | None = None,
    open_begin: bool = False,
    open_end: bool = False,
) -> DtwResult:
    """Dynamic time warping: the monotonic alignment of `x` and `y` with the least accumulated cost.

    Parameters
    ----------
    x : array_like, shape (n,) or (n, d)
    y : array_like, shape (m,) or (m, d)
        The sequences, with time along the first axis.
    metric : str or callable
        The local cost: "euclidean", "sqeuclidean", "manhattan" (or "cityblock"), "chebyshev", "cosine", or
        a function of two elements that returns a finite cost from 0.
    steps : str or sequence of sequences of (int, int)
        The step pattern: "I" to "VII" of [1]_, "asymmetric", or a list of steps, each a list of moves
        `(along x, along y)`.
    weights : str or (float, float, float)
        The slope weights of a move along x, along y and along both, or "a" to "d" of [1]_.
    window : int, optional
        How many elements of `y` the path may stray from the line between the corners. For equal lengths
        this is the band of [2]_.
    slope : float, optional
        How many times as fast as the other either sequence may advance, from 1 to 20 [2]_.
    open_begin, open_end : bool
        Let the path begin or end at any element of `y` (subsequence DTW). All of `x` is always used.

    Returns
    -------
    DtwResult
        `distance` is the accumulated cost, `normalized_distance` is that over the sum of the weights, and
        `path`, of shape (length, 2), holds pairs of an index into `x` and one into `y`, first to last.

    Raises
    ------
    FollowerError
        If a sequence is empty or not finite, an option is out of range, no path meets the constraints, or
        the search would need over 4 GB.

    References
    ----------
    .. [1] L. Rabiner and B.-H. Juang, Fundamentals of Speech Recognition, 1993, section 4.7.
    .. [2] H. Sakoe and S. Chiba, "Dynamic programming algorithm optimization for spoken word
       recognition", IEEE Transactions on Acoustics, Speech, and Signal Processing 26(1), 1978.

    Examples
    --------
    >>> result = dtw([3, 5, 6, 7, 7, 1], [3, 6, 6, 7, 8, 1, 1])
    >>> result.distance
    2.0
    >>> result.path[-2:].tolist()
    [[5, 5], [5, 6]]
    """
    try:
        first, second = np.asarray(x, _DOUBLE), np.asarray(y, _DOUBLE)
        rows, columns = len(first), len(second)
    except TypeError, ValueError:
        _refuse_shapes(x, y)
    if not (0 < first.size * columns == second.size * rows and first.ndim < 3 > second.ndim):
        _refuse_shapes(x, y)
    table = step_table(
        steps if isinstance(steps, str) else hashable(steps),
        weights if isinstance(weights, str) else tuple(weights),
        slope,
    )
    if window is not None and not (window >= 0 and window % 1 == 0):
        raise FollowerError(f"window must be a whole number from 0, not {window}")
    width = columns if window is None else min(int(window), columns)

    if callable(metric):
        code = metrics.PRECOMPUTED
        first = _precomputed_costs(first, second, metric, wavefront.band(rows, columns, width, table))
    elif (code := METRICS.get(metric, -1)) < 0:
        raise FollowerError(f"metric must be one of {', '.join(METRICS)} or a function, not {metric!r}")
    elif metric == "cosine":
        first, second = _normalized(first, "x"), _normalized(second, "y")

    path = np.empty((rows + columns - 1, 2), _WHOLE)  # numba is slow to hand over an array of its own
    # Copies and plain flags always have the same types, so the search is compiled only once.
    begin, end = bool(open_begin), bool(open_end)
    distance, weight, start = wavefront.search(
        first.flatten(), second.flatten(), rows, columns, code, table, width, begin, end, path
    )
    if distance >= 0:
        return DtwResult(distance, distance / weight, path[start:])
    if distance == wavefront.NOT_FINITE:
        _check_values(first, "x")
        _check_values(second, "y")
    if distance == wavefront.TOO_LARGE:
        raise FollowerError(
            f"{rows} by {columns} elements need over {wavefront.MOST_BYTES >> 30} GB; give a narrower window"
        )
    limits = "".join(f", {k}={v}" for k, v in {"window": window, "slope": slope}.items() if v is not None)
    raise FollowerError(f"no path joins {rows} elements of x to {columns} of y with steps={steps!r}{limits}")


def _refuse_shapes(x: ArrayLike, y: ArrayLike) -> NoReturn:
    raise FollowerError(
        f"the elements of x have {_dimensions(x, 'x')} values and those of y {_dimensions(y, 'y')}; "
        "time runs along the first axis"
    )


def _dimensions(values: ArrayLike, name: str) -> int:
    try:
        sequence = np.asarray(values, _DOUBLE)
    except TypeError, ValueError:
        raise FollowerError(
            f"{name} must hold numbers, or vectors of numbers that are equally long"
        ) from None
    if not sequence.size:
        raise FollowerError(f"{name} is empty")
    if not 0 < sequence.ndim < 3:
        raise FollowerError(f"{name} must be a sequence of numbers or vectors, not of shape {sequence.shape}")
    return sequence.size // len(sequence)


def _check_values(sequence: Float64s, name: str) -> None:
    for place in np.argwhere(~(abs(sequence) < metrics.LARGEST_VALUE))[:1]:
        value = sequence[tuple(place)]
        shown = "NaN" if math.isnan(value) else f"{value}, which is too large,"
        raise FollowerError(f"{name} holds {shown} at index {place[0]}")


def _normalized(sequence: Float64s, name: str) -> Float64s:
    _check_values(sequence, name)
    vectors = sequence.reshape(len(sequence), -1)
    lengths: Float64s = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not lengths.all():
        raise FollowerError(f"{name} is zero at index {lengths.argmin()}, where the cosine is not defined")
    return vectors / (lengths * math.sqrt(2))


def _precomputed_costs(x: Float64s, y: Float64s, metric: Metric, limits: Indices) -> Float64s:
    _check_values(x, "x")
    _check_values(y, "y")
    ranges = limits[:, [wavefront.FIRST_COST, wavefront.AFTER_COST]].tolist()
    cells = (metric(x[i], y[k - i]) for k, (first, after) in enumerate(ranges) for i in range(first, after))
    costs = np.fromiter(cells, np.float64)
    for cost in costs[~((costs >= 0) & (costs < math.inf))][:1]:
        raise FollowerError(f"the metric must return finite costs from 0, not {cost}")
    return costs
