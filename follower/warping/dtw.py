"""Dynamic time warping of two sequences of numbers or vectors."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from follower.errors import FollowerError
from follower.warping import metrics, wavefront
from follower.warping.metrics import Floats
from follower.warping.steps import Move, frozen, step_table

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
class Warping:
    distance: float  # the sum of the weighted costs along the path
    normalized_distance: float  # the distance over the sum of the weights
    path: wavefront.Ints  # shape (length, 2): pairs of an index into x and one into y, first to last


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
) -> Warping:
    """Find the cheapest way to pair the elements of `x` and `y` in order.

    Args:
        x, y: shapes (n,) and (m,), or (n, d) and (m, d).
        metric: a name from METRICS, or a function of two elements that returns their cost.
        steps: "I" to "VII" (Rabiner and Juang, 1993), "asymmetric", or a list of steps, each a list of
            moves `(along x, along y)`.
        weights: of a move along x, along y and along both; or Rabiner and Juang's "a" to "d".
        window: how many elements of y the path may stray from the line between the corners.
        slope: how many times faster than the other either sequence may advance, anywhere on the path.
        open_begin, open_end: let the path begin or end at any element of y. All of x is always used.

    >>> dtw([3, 5, 6, 7, 7, 1], [3, 6, 6, 7, 8, 1, 1]).distance
    2.0
    """
    try:
        first, second = np.asarray(x, _DOUBLE), np.asarray(y, _DOUBLE)
        rows, columns = len(first), len(second)
    except (TypeError, ValueError):
        _refuse_shapes(x, y)
    if not (0 < first.size * columns == second.size * rows and first.ndim < 3 > second.ndim):
        _refuse_shapes(x, y)
    table = step_table(
        steps if isinstance(steps, str) else frozen(steps),
        weights if isinstance(weights, str) else tuple(weights),
        slope,
    )
    if window is not None and not (window >= 0 and window % 1 == 0):
        raise FollowerError(f"window must be a whole number from 0, not {window}")
    width = columns if window is None else min(int(window), columns)

    if callable(metric):
        code = metrics.GIVEN
        first = _costs(first, second, metric, wavefront.band(rows, columns, width, table))
    elif (code := METRICS.get(metric, -1)) < 0:
        raise FollowerError(f"metric must be one of {', '.join(METRICS)} or a function, not {metric!r}")
    elif metric == "cosine":
        first, second = _scaled(first, "x"), _scaled(second, "y")

    path = np.empty((rows + columns - 1, 2), _WHOLE)  # numba is slow to hand over an array of its own
    distance, weight, start = wavefront.compiled_search()(
        first.ravel(), second.ravel(), rows, columns, code, table, width, open_begin, open_end, path
    )
    if distance >= 0:
        return Warping(distance, distance / weight, path[start:])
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
        f"the elements of x have {_width(x, 'x')} values and those of y {_width(y, 'y')}; "
        "time runs along the first axis"
    )


def _width(values: ArrayLike, name: str) -> int:
    try:
        sequence = np.asarray(values, _DOUBLE)
    except (TypeError, ValueError):
        raise FollowerError(
            f"{name} must hold numbers, or vectors of numbers that are equally long"
        ) from None
    if not sequence.size:
        raise FollowerError(f"{name} is empty")
    if not 0 < sequence.ndim < 3:
        raise FollowerError(f"{name} must be a sequence of numbers or vectors, not of shape {sequence.shape}")
    return sequence.size // len(sequence)


def _check_values(sequence: Floats, name: str) -> None:
    for place in np.argwhere(~(abs(sequence) < metrics.LARGEST_VALUE))[:1]:
        value = sequence[tuple(place)]
        shown = "NaN" if math.isnan(value) else f"{value}, which is too large,"
        raise FollowerError(f"{name} holds {shown} at index {place[0]}")


def _scaled(sequence: Floats, name: str) -> Floats:
    _check_values(sequence, name)
    vectors = sequence.reshape(len(sequence), -1)
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not lengths.all():
        raise FollowerError(f"{name} is zero at index {lengths.argmin()}, where the cosine is not defined")
    return vectors / (lengths * math.sqrt(2))


def _costs(x: Floats, y: Floats, metric: Metric, limits: wavefront.Ints) -> Floats:
    _check_values(x, "x")
    _check_values(y, "y")
    ranges = limits[:, [wavefront.FIRST_COST, wavefront.AFTER_COST]].tolist()
    cells = (metric(x[i], y[k - i]) for k, (first, after) in enumerate(ranges) for i in range(first, after))
    costs = np.fromiter(cells, np.float64)
    for cost in costs[~((costs >= 0) & (costs < math.inf))][:1]:
        raise FollowerError(f"the metric must return finite costs from 0, not {cost}")
    return costs
