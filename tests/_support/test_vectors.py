import numba
import numpy as np
import pytest

from follower._support import vectors
from follower._support.vectors import (
    absolute,
    broadcast,
    count_from,
    if_less,
    load,
    load_broadcast,
    multiply_add,
    set_bits,
    sqrt,
    store,
)

LANES = {np.float32: vectors.FLOAT32_LANES, np.float64: vectors.FLOAT64_LANES}


@numba.njit
def each_operation(values, out):
    row = out.shape[1]
    a, b, c = load(values, 1), load(values, 20), load(values, 39)  # none of them aligned
    results = (
        a, a + b, a - b, a * b, multiply_add(a, b, c), absolute(a), sqrt(absolute(b)),
        if_less(a, b, c, a), if_less(a, a, b, c), broadcast(values[3]), load_broadcast(values, 5),
    )  # fmt: skip
    for index, result in enumerate(results):
        store(out, index * row + 1, result)


@pytest.mark.parametrize("dtype", LANES)
def test_each_operation_is_numpys(dtype):
    lanes = LANES[dtype]
    values = np.random.default_rng(0).normal(size=60).astype(dtype)
    values[[2, 4, 25]] = np.nan, np.inf, -np.inf
    a, b, c = (values[first : first + lanes] for first in (1, 20, 39))
    expected = [
        a, a + b, a - b, a * b, a * b + c, abs(a), np.sqrt(abs(b)),
        np.where(a < b, c, a), c, np.full(lanes, values[3]), np.full(lanes, values[5]),
    ]  # fmt: skip
    out = np.full((len(expected), lanes + 2), 7, dtype)
    each_operation(values, out)
    np.testing.assert_allclose(out[:, 1:-1], expected, rtol=0, atol=8 * np.finfo(dtype).eps)
    assert (out[:, [0, -1]] == 7).all()


def test_whole_numbers_become_lanes_and_bits():
    @numba.njit
    def run(octets, out):
        store(out, 0, broadcast(3))
        store(out, 8, count_from(-2))
        set_bits(octets, 1, count_from(124))

    octets, out = np.arange(10, dtype=np.uint8) * 9, np.zeros((2, 8))
    expected = octets | np.r_[0, 124:132, 0]
    run(octets, out)
    assert out.tolist() == [[3] * 8, list(range(-2, 6))]
    assert octets.tolist() == expected.tolist()


def test_pairs_of_shorts_are_multiplied_and_summed():
    @numba.njit
    def run(left, right, out):
        sums = vectors.multiply_add_pairs(load_broadcast(left, 3), load(right, 1), broadcast(np.int32(5)))
        store(out, 0, vectors.to_float32(sums))

    left, right = np.random.default_rng(0).integers(-2000, 2000, (2, 17, 2), np.int16)
    out = np.zeros(16, np.float32)
    run(left.view(np.int32), right.view(np.int32), out)
    assert np.array_equal(out, right[1:].astype(int) @ left[3] + 5)


def test_floats_are_rounded_and_clipped_to_shorts():
    values = np.r_[-np.inf, -4e4, 4e4, np.inf, np.linspace(-3.4, 3.4, 12)].astype(np.float32)
    out = np.full(18, 7, np.int16)
    numba.njit(lambda values, out: vectors.store_shorts(out, 1, load(values, 0)))(values, out)
    assert out.tolist() == [7, *np.rint(values.clip(-32767, 32767)), 7]
