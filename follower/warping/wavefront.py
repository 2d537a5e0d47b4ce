"""The search behind `dtw`. It sweeps the anti-diagonals i + j = k, whose cells do not depend on each other.

Only the costs and totals of the last few diagonals are kept, in rings whose rows are indexed by i.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from follower._support.jit import inner, kernel
from follower.warping.lanes import LANES, if_less, load, numbered, set_bits, spread, store
from follower.warping.metrics import EUCLIDEAN, GIVEN, MANHATTAN, TOGETHER, Floats, lay_out, measure
from follower.warping.steps import BEGINS_I, BEGINS_K, LANDS_I, LANDS_K, STEP, WEIGHT

Ints = NDArray[np.int64]
Bytes = NDArray[np.uint8]

NO_PATH, NOT_FINITE, TOO_LARGE = -1.0, -2.0, -3.0  # returned in place of a distance
MOST_BYTES = 2**32  # of back-pointers
FIRST, AFTER, FIRST_COST, AFTER_COST, POINTERS = range(5)  # the columns of a band


@kernel
def band(rows: int, columns: int, window: int, table: Floats) -> Ints:
    """For each diagonal, the range of i inside the window, and the range whose costs are needed.

    The second is wider where a step lands on its way: only the ends of a step keep to the window.
    """
    margin = 0
    for move in range(1, len(table)):
        margin = max(margin, int(table[move, LANDS_K]))
    limits = np.empty((rows + columns - 1, 5), np.int64)
    span, width = rows + columns - 2, window * (rows - 1)
    first, after = 0, width // max(span, 1)
    for k in range(span + 1):
        # The band's middle moves by less than a row from one diagonal to the next.
        first += first * span < k * (rows - 1) - width
        after += after * span <= k * (rows - 1) + width
        low, high = max(k - columns + 1, 0), min(k + 1, rows)
        limits[k, FIRST] = max(first, low)
        limits[k, AFTER] = max(min(after, high), first, low)
        limits[k, FIRST_COST] = max(first - margin, low)
        limits[k, AFTER_COST] = max(min(after + margin, high), first - margin, low)
    return limits


@inner
def _place_pointers(limits: Ints, sharing: int) -> int:
    """Give each diagonal its back-pointers, 2 ** sharing diagonals to a byte, and count the bytes."""
    size = base = 0
    for k in range(len(limits)):
        if k >> sharing << sharing == k:
            base = size - limits[k, FIRST]
        limits[k, POINTERS], size = base, base + limits[k, AFTER]
    return size


@kernel
def _plan(table: Floats) -> tuple[Ints, int, int]:
    """Lay out the rings for a pattern: their padding before i = 0, and their rows.

    The plan has a row for each row of the rings and each move, for `_locate` to fill.
    """
    pad, depth = 0, TOGETHER
    for move in range(1, len(table)):
        pad = max(pad, int(table[move, BEGINS_I]))
        while depth < max(table[move, BEGINS_K] + 1, table[move, LANDS_K] + TOGETHER):
            depth *= 2
    return np.empty((depth, len(table), 2), np.int64), pad, depth


@inner
def _locate(table: Floats, plan: Ints, pad: int, stride: int) -> None:
    """Where each move into the cell i = 0 lands, and where it begins: -1 if its step begins earlier."""
    mask = len(plan) - 1
    for k in range(len(plan)):
        for move in range(1, len(table)):
            lands = (k - int(table[move, LANDS_K]) & mask) * stride + pad - int(table[move, LANDS_I])
            begins = (k - int(table[move, BEGINS_K]) & mask) * stride + pad - int(table[move, BEGINS_I])
            goes_on = move + 1 < len(table) and table[move + 1, STEP] == table[move, STEP]
            plan[k, move, 0], plan[k, move, 1] = lands, -1 if goes_on else begins


@inner
def _trace_back(
    table: Floats, limits: Ints, pointers: Bytes, sharing: int, starts: Bytes, i: int, k: int, path: Ints
) -> tuple[float, int]:
    """Fill in the path that ends in row i of diagonal k. Its first cell weighs as a diagonal move."""
    at, weight = len(path), table[0, 2]
    shared, bits, moves = (1 << sharing) - 1, 8 >> sharing, np.uint64(len(table))
    while i > 0 or not starts[k]:
        byte = pointers[np.uint64(limits[np.uint64(k), POINTERS] + i)]
        step, end_i, end_k = byte >> (k & shared) * bits & (1 << bits) - 1, i, k
        # A search, where a look-up would do, lets the processor guess the step and run ahead.
        for move in range(np.uint64(1), moves):
            if table[move, STEP] > step:
                break
            if table[move, STEP] == step:
                at -= 1
                path[np.uint64(at), 0], path[np.uint64(at), 1] = i, k - i
                i, k = end_i - int(table[move, BEGINS_I]), end_k - int(table[move, BEGINS_K])
                weight += table[move, WEIGHT]
    path[at - 1, 0], path[at - 1, 1] = 0, k
    return weight, at - 1


@kernel
def search(
    x: Floats, y: Floats, rows: int, columns: int, metric: int, table: Floats,
    window: int, open_begin: bool, open_end: bool, path: Ints,
) -> tuple[float, float, int]:  # fmt: skip
    """The distance, the weight of the path, and the row of `path` at which it begins.

    `x` and `y` are flat, one element after another. With the metric GIVEN, `x` holds the costs themselves,
    in the order of `band`.
    """
    limits = band(rows, columns, window, table)
    diagonals, steps = len(limits), int(table[-1, STEP]) + 1
    sharing = 2 if steps <= 4 else 1 if steps <= 16 else 0
    size = _place_pointers(limits, sharing)
    if size > MOST_BYTES:
        return TOO_LARGE, 0.0, 0
    pointers = np.zeros(size + columns + LANES, np.uint8)
    starts = pointers[size:]  # whether the path to each cell of the first row begins there

    plan, pad, depth = _plan(table)
    stride = pad + rows + LANES
    _locate(table, plan, pad, stride)
    ring = depth * stride
    space = np.zeros(2 * ring + len(x) + len(y) + TOGETHER + LANES)
    totals, costs, x_at, y_at = space[:ring], space[ring:], 2 * ring, 2 * ring + len(x)
    totals[:] = np.inf
    if metric != GIVEN and not (
        lay_out(x, rows, False, space, x_at) and lay_out(y, columns, True, space, y_at)
    ):
        return NOT_FINITE, 0.0, 0
    shape = rows, columns, len(y) // columns
    if metric == EUCLIDEAN and len(y) == columns:
        metric = MANHATTAN  # the same for plain numbers, with no root to take

    # Ends can be compared by their mean cost only if all the paths to one end weigh the same.
    along_x, along_y = table[0, 0], table[0, 1]
    by_mean = along_x + along_y == table[0, 2] and not open_begin
    best, distance, last, given = np.inf, NO_PATH, -1, 0
    shared, bits = (1 << sharing) - 1, 8 >> sharing
    zero, infinity = spread(0.0), spread(np.inf)
    three_moves = steps == 3 and len(table) == 4  # as in the commonest patterns, which then fit in registers
    weights = spread(table[1, WEIGHT]), spread(table[-2, WEIGHT]), spread(table[-1, WEIGHT])

    for k in range(diagonals):
        band_k, row = np.uint64(k), np.uint64(k & depth - 1)
        first, after, low = limits[band_k, FIRST], limits[band_k, AFTER], limits[band_k, FIRST_COST]
        here = (k & depth - 1) * stride + pad
        if metric == GIVEN:
            for i in range(low, limits[k, AFTER_COST]):
                costs[here + i] = x[given]
                given += 1
        elif not k & TOGETHER - 1:
            count = limits[min(k + TOGETHER, diagonals) - 1, AFTER_COST] - low
            y_low = y_at + columns - 1 - k + low
            measure(space, shape, metric, x_at + low, y_low, count, space, ring + here + low, stride)

        stale = limits[np.uint64(max(k - depth, 0)), FIRST]  # where this row of the ring began last time
        while stale < first:
            store(totals, here + stale, infinity)
            stale += LANES
        place_value = spread(1 << (k & shared) * bits)
        pointer, end = limits[band_k, POINTERS], spread(after)
        if three_moves:
            one, two, three = plan[row, 1, 1], plan[row, 2, 1], plan[row, 3, 1]
            i = first
            while i < after:
                cost = load(costs, here + i)
                least = load(totals, one + i) + weights[0] * cost
                second = load(totals, two + i) + weights[1] * cost
                third = load(totals, three + i) + weights[2] * cost
                choice, least = (
                    if_less(second, least, place_value, zero),
                    if_less(second, least, second, least),
                )
                choice = if_less(third, least, place_value + place_value, choice)
                least = if_less(third, least, third, least)
                store(totals, here + i, if_less(numbered(i), end, least, infinity))
                set_bits(pointers, pointer + i, if_less(numbered(i), end, choice, zero))
                i += LANES
        else:
            for i in range(first, after, LANES):
                outside = if_less(numbered(i), end, zero, infinity)
                least, choice, paid = infinity, zero, outside
                for move in range(np.uint64(1), np.uint64(len(table))):
                    paid = paid + spread(table[move, WEIGHT]) * load(costs, plan[row, move, 0] + i)
                    if plan[row, move, 1] >= 0:
                        total = paid + load(totals, plan[row, move, 1] + i)
                        choice = if_less(total, least, spread(table[move, STEP]), choice)
                        least, paid = if_less(total, least, total, least), outside
                store(totals, here + i, least)
                set_bits(pointers, pointer + i, choice * place_value)

        if (k == 0 or open_begin) and first == 0 < after and costs[here] <= totals[here]:
            totals[here], starts[k] = costs[here], 1
        if (k == diagonals - 1 or open_end) and first < after == rows:
            total_here = totals[here + rows - 1]
            mean = total_here / (along_x * rows + along_y * (k - rows + 2)) if by_mean else total_here
            if mean < best:
                best, distance, last = mean, total_here, k
    if last < 0:
        return NO_PATH, 0.0, 0
    weight, start = _trace_back(table, limits, pointers, sharing, starts, rows - 1, last, path)
    return distance, weight, start


@cache
def compiled_search() -> Callable[..., tuple[float, float, int]]:
    """`search` for contiguous arrays, without numba's look at their types, which a short job would feel."""
    signature = "(f8[::1], f8[::1], i8, i8, i8, f8[:, ::1], i8, b1, b1, i8[:, ::1])"
    return search.compile(signature)  # type: ignore[attr-defined, no-any-return]
