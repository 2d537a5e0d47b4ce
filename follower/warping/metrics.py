"""The local costs that `dtw` knows by name, computed along anti-diagonals."""

import numpy as np

from follower._support.arrays import Float64s
from follower._support.jit import inner
from follower._support.vectors import FLOAT64_LANES as LANES
from follower._support.vectors import Vector, absolute, broadcast, if_less, load, multiply_add, sqrt, store

EUCLIDEAN, SQUARED, MANHATTAN, CHEBYSHEV, PRECOMPUTED = range(5)
BATCH = 4  # diagonals computed in one pass, since they read nearly the same values
LARGEST_VALUE = 1e150  # its square can still be summed


@inner
def transpose_into(values: Float64s, length: int, reverse: bool, buffer: Float64s, at: int) -> bool:
    """Copy a sequence with one dimension after another. Returns whether every value is usable.

    With y reversed, both sequences are read forwards along an anti-diagonal.
    """
    dimensions, usable = len(values) // length, True
    for index in range(len(values)):
        usable &= abs(values[index]) < LARGEST_VALUE
    first, step = (len(values) - dimensions, -dimensions) if reverse else (0, dimensions)
    for dimension in range(dimensions):
        for index in range(length):
            buffer[np.uint64(at + dimension * length + index)] = values[
                np.uint64(first + dimension + index * step)
            ]
    return usable


@inner
def _accumulate(total: Vector, difference: Vector, metric: int) -> Vector:
    if metric <= SQUARED:
        return multiply_add(difference, difference, total)
    difference = absolute(difference)
    return total + difference if metric == MANHATTAN else if_less(total, difference, difference, total)


@inner
def local_costs(
    buffer: Float64s, shape: tuple[int, int, int], metric: int,
    x_at: int, y_at: int, count: int, costs: Float64s, at: int, stride: int,
) -> None:  # fmt: skip
    """Write the costs of `count` cells of BATCH diagonals, `stride` apart.

    Cells off the edge of the matrix get a finite cost that no path pays.
    """
    rows, columns, dimensions = shape
    for cell in range(0, count, LANES):
        a = b = c = d = broadcast(0.0)
        for dimension in range(dimensions):
            x, y = load(buffer, x_at + dimension * rows + cell), y_at + dimension * columns + cell
            a, b = (
                _accumulate(a, x - load(buffer, y), metric),
                _accumulate(b, x - load(buffer, y - 1), metric),
            )
            c, d = (
                _accumulate(c, x - load(buffer, y - 2), metric),
                _accumulate(d, x - load(buffer, y - 3), metric),
            )
        if metric == EUCLIDEAN:
            a, b, c, d = sqrt(a), sqrt(b), sqrt(c), sqrt(d)
        store(costs, at + cell, a)
        store(costs, at + cell + stride, b)
        store(costs, at + cell + 2 * stride, c)
        store(costs, at + cell + 3 * stride, d)
