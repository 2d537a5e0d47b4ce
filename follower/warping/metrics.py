"""The distances between elements that `dtw` knows by name, measured along anti-diagonals."""

import numpy as np
from numpy.typing import NDArray

from follower._support.jit import inner
from follower.warping.lanes import (
    LANES,
    Lanes,
    if_less,
    load,
    magnitude,
    multiply_add,
    root,
    spread,
    store,
)

Floats = NDArray[np.float64]

EUCLIDEAN, SQUARED, MANHATTAN, CHEBYSHEV, GIVEN = range(5)
TOGETHER = 4  # diagonals measured in one pass, since they read nearly the same values
LARGEST_VALUE = 1e150  # its square can still be summed


@inner
def lay_out(values: Floats, length: int, backwards: bool, laid: Floats, at: int) -> bool:
    """Copy with one dimension after another, and tell whether every value is usable.

    With y laid out backwards, both sequences are read forwards along an anti-diagonal.
    """
    dimensions, usable = len(values) // length, True
    for index in range(len(values)):
        usable &= abs(values[index]) < LARGEST_VALUE
    first, step = (len(values) - dimensions, -dimensions) if backwards else (0, dimensions)
    for dimension in range(dimensions):
        for index in range(length):
            laid[np.uint64(at + dimension * length + index)] = values[
                np.uint64(first + dimension + index * step)
            ]
    return usable


@inner
def _fold(total: Lanes, gap: Lanes, metric: int) -> Lanes:
    if metric <= SQUARED:
        return multiply_add(gap, gap, total)
    gap = magnitude(gap)
    return total + gap if metric == MANHATTAN else if_less(total, gap, gap, total)


@inner
def measure(
    laid: Floats, shape: tuple[int, int, int], metric: int,
    x_at: int, y_at: int, count: int, costs: Floats, at: int, stride: int,
) -> None:  # fmt: skip
    """Write the costs of `count` cells of TOGETHER diagonals, `stride` apart.

    Cells off the edge of the matrix get a finite cost that no path pays.
    """
    rows, columns, dimensions = shape
    for cell in range(0, count, LANES):
        a = b = c = d = spread(0.0)
        for dimension in range(dimensions):
            x, y = load(laid, x_at + dimension * rows + cell), y_at + dimension * columns + cell
            a, b = _fold(a, x - load(laid, y), metric), _fold(b, x - load(laid, y - 1), metric)
            c, d = _fold(c, x - load(laid, y - 2), metric), _fold(d, x - load(laid, y - 3), metric)
        if metric == EUCLIDEAN:
            a, b, c, d = root(a), root(b), root(c), root(d)
        store(costs, at + cell, a)
        store(costs, at + cell + stride, b)
        store(costs, at + cell + 2 * stride, c)
        store(costs, at + cell + 3 * stride, d)
