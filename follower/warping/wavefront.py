"""The search behind `dtw`. It sweeps the anti-diagonals i + j = k, whose cells do not depend on each other.

Only the last few diagonals of local and accumulated costs are kept, in ring buffers indexed by i.
"""

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float64s, Indices
from follower._support.jit import inner, kernel
from follower._support.vectors import FLOAT64_LANES as LANES
from follower._support.vectors import broadcast, count_from, if_less, load, set_bits, store
from follower.warping.metrics import (
    BATCH,
    EUCLIDEAN,
    MANHATTAN,
    PRECOMPUTED,
    local_costs,
    transpose_into,
)
from follower.warping.steps import BEGINS_I, BEGINS_K, LANDS_I, LANDS_K, STEP, WEIGHT

Bytes = NDArray[np.uint8]

NO_PATH, NOT_FINITE, TOO_LARGE = -1.0, -2.0, -3.0  # returned in place of a distance
MOST_BYTES = 2**32  # of backpointers
FIRST, AFTER, FIRST_COST, AFTER_COST, BACKPOINTERS = range(5)  # the columns of a band


@kernel
def band(rows: int, columns: int, window: int, table: Float64s) -> Indices:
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
def _place_backpointers(limits: Indices, packing: int) -> int:
    """Give each diagonal its backpointers, 2 ** packing diagonals to a byte, and count the bytes."""
    size = base = 0
    for k in range(len(limits)):
        if k >> packing << packing == k:
            base = size - limits[k, FIRST]
        limits[k, BACKPOINTERS], size = base, base + limits[k, AFTER]
    return size


@kernel
def _size_rings(table: Float64s) -> tuple[Indices, int, int]:
    """The size of the rings for a step pattern: their padding before i = 0, and their rows.

    It also returns an empty table with a row for each row of the rings and each move, for `_fill_offsets`.
    """
    pad, depth = 0, BATCH
    for move in range(1, len(table)):
        pad = max(pad, int(table[move, BEGINS_I]))
        while depth < max(table[move, BEGINS_K] + 1, table[move, LANDS_K] + BATCH):
            depth *= 2
    return np.empty((depth, len(table), 2), np.int64), pad, depth


@inner
def _fill_offsets(table: Float64s, offsets: Indices, pad: int, stride: int) -> None:
    """Where each move into the cell i = 0 lands, and where it begins: -1 if its step begins earlier."""
    mask = len(offsets) - 1
    for k in range(len(offsets)):
        for move in range(1, len(table)):
            lands = (k - int(table[move, LANDS_K]) & mask) * stride + pad - int(table[move, LANDS_I])
            begins = (k - int(table[move, BEGINS_K]) & mask) * stride + pad - int(table[move, BEGINS_I])
            goes_on = move + 1 < len(table) and table[move + 1, STEP] == table[move, STEP]
            offsets[k, move, 0], offsets[k, move, 1] = lands, -1 if goes_on else begins


@inner
def _backtrack(
    table: Float64s,
    limits: Indices,
    backpointers: Bytes,
    packing: int,
    starts: Bytes,
    i: int,
    k: int,
    path: Indices,
) -> tuple[float, int]:
    """Fill in the path that ends in row i of diagonal k. Its first cell weighs as a diagonal move."""
    at, weight = len(path), table[0, 2]
    slot_mask, bits, moves = (1 << packing) - 1, 8 >> packing, np.uint64(len(table))
    while i > 0 or not starts[k]:
        byte = backpointers[np.uint64(limits[np.uint64(k), BACKPOINTERS] + i)]
        step, end_i, end_k = byte >> (k & slot_mask) * bits & (1 << bits) - 1, i, k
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
    x: Float64s, y: Float64s, rows: int, columns: int, metric: int, table: Float64s,
    window: int, open_begin: bool, open_end: bool, path: Indices,
) -> tuple[float, float, int]:  # fmt: skip
    """The distance, the weight of the path, and the row of `path` at which it begins.

    `x` and `y` are flat, one element after another. With the metric PRECOMPUTED, `x` holds the local costs,
    in the order of `band`.
    """
    limits = band(rows, columns, window, table)
    diagonals, steps = len(limits), int(table[-1, STEP]) + 1
    packing = 2 if steps <= 4 else 1 if steps <= 16 else 0
    size = _place_backpointers(limits, packing)
    if size > MOST_BYTES:
        return TOO_LARGE, 0.0, 0
    backpointers = np.zeros(size + columns + LANES, np.uint8)
    starts = backpointers[size:]  # whether the path to each cell of the first row begins there

    offsets, pad, depth = _size_rings(table)
    stride = pad + rows + LANES
    _fill_offsets(table, offsets, pad, stride)
    ring = depth * stride
    buffer = np.zeros(2 * ring + len(x) + len(y) + BATCH + LANES)
    accumulated, costs, x_at, y_at = buffer[:ring], buffer[ring:], 2 * ring, 2 * ring + len(x)
    accumulated[:] = np.inf
    if metric != PRECOMPUTED and not (
        transpose_into(x, rows, False, buffer, x_at) and transpose_into(y, columns, True, buffer, y_at)
    ):
        return NOT_FINITE, 0.0, 0
    shape = rows, columns, len(y) // columns
    if metric == EUCLIDEAN and len(y) == columns:
        metric = MANHATTAN  # the same for plain numbers, with no root to take

    # Ends can be compared by their mean cost only if all the paths to one end weigh the same.
    along_x, along_y = table[0, 0], table[0, 1]
    by_mean = along_x + along_y == table[0, 2] and not open_begin
    best, distance, last, next_cost = np.inf, NO_PATH, -1, 0
    slot_mask, bits = (1 << packing) - 1, 8 >> packing
    zero, infinity = broadcast(0.0), broadcast(np.inf)
    three_moves = steps == 3 and len(table) == 4  # as in the commonest patterns, which then fit in registers
    weights = broadcast(table[1, WEIGHT]), broadcast(table[-2, WEIGHT]), broadcast(table[-1, WEIGHT])

    for k in range(diagonals):
        band_k, row = np.uint64(k), np.uint64(k & depth - 1)
        first, after, low = limits[band_k, FIRST], limits[band_k, AFTER], limits[band_k, FIRST_COST]
        here = (k & depth - 1) * stride + pad
        if metric == PRECOMPUTED:
            for i in range(low, limits[k, AFTER_COST]):
                costs[here + i] = x[next_cost]
                next_cost += 1
        elif not k & BATCH - 1:
            count = limits[min(k + BATCH, diagonals) - 1, AFTER_COST] - low
            y_low = y_at + columns - 1 - k + low
            local_costs(buffer, shape, metric, x_at + low, y_low, count, buffer, ring + here + low, stride)

        stale = limits[np.uint64(max(k - depth, 0)), FIRST]  # where this row of the ring began last time
        while stale < first:
            store(accumulated, here + stale, infinity)
            stale += LANES
        place_value = broadcast(1 << (k & slot_mask) * bits)
        pointer, end = limits[band_k, BACKPOINTERS], broadcast(after)
        if three_moves:
            one, two, three = offsets[row, 1, 1], offsets[row, 2, 1], offsets[row, 3, 1]
            i = first
            while i < after:
                cost = load(costs, here + i)
                least = load(accumulated, one + i) + weights[0] * cost
                second = load(accumulated, two + i) + weights[1] * cost
                third = load(accumulated, three + i) + weights[2] * cost
                choice, least = (
                    if_less(second, least, place_value, zero),
                    if_less(second, least, second, least),
                )
                choice = if_less(third, least, place_value + place_value, choice)
                least = if_less(third, least, third, least)
                store(accumulated, here + i, if_less(count_from(i), end, least, infinity))
                set_bits(backpointers, pointer + i, if_less(count_from(i), end, choice, zero))
                i += LANES
        else:
            for i in range(first, after, LANES):
                outside = if_less(count_from(i), end, zero, infinity)
                least, choice, step_cost = infinity, zero, outside
                for move in range(np.uint64(1), np.uint64(len(table))):
                    step_cost = step_cost + broadcast(table[move, WEIGHT]) * load(
                        costs, offsets[row, move, 0] + i
                    )
                    if offsets[row, move, 1] >= 0:
                        total = step_cost + load(accumulated, offsets[row, move, 1] + i)
                        choice = if_less(total, least, broadcast(table[move, STEP]), choice)
                        least, step_cost = if_less(total, least, total, least), outside
                store(accumulated, here + i, least)
                set_bits(backpointers, pointer + i, choice * place_value)

        if (k == 0 or open_begin) and first == 0 < after and costs[here] <= accumulated[here]:
            accumulated[here], starts[k] = costs[here], 1
        if (k == diagonals - 1 or open_end) and first < after == rows:
            total_here = accumulated[here + rows - 1]
            mean = total_here / (along_x * rows + along_y * (k - rows + 2)) if by_mean else total_here
            if mean < best:
                best, distance, last = mean, total_here, k
    if last < 0:
        return NO_PATH, 0.0, 0
    weight, start = _backtrack(table, limits, backpointers, packing, starts, rows - 1, last, path)
    return distance, weight, start
