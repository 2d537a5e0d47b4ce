"""Products of tiny matrices, spelled out as vector instructions.

numba does not vectorise across a loop this short, and BLAS spends longer on a call than on its sums.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from follower._support import vectors
from follower._support.arrays import Float32s
from follower.note_network.layers import WIDTH

AddProduct = Callable[[Float32s, int, Float32s, int, Float32s, int], None]


def product_adder(rows: int, depth: int, row_step: int, depth_step: int) -> AddProduct:
    """For use in kernels: add(total, at, left, at, right, at), on contiguous arrays and flat offsets.

    It does total[row, :] += left[row * row_step + k * depth_step] * right[k, :] for all rows and k.
    """
    vector = ir.VectorType(ir.FloatType(), WIDTH)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def place(argument: int, offset: int) -> tuple[Any, Any]:
            array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
            return builder.gep(array.data, [arguments[argument + 1]]), ir.IntType(64)(offset)

        sums = [vectors.load(builder, *place(0, row * WIDTH), vector) for row in range(rows)]
        for k in range(depth):
            right = vectors.load(builder, *place(4, k * WIDTH), vector)
            for row in range(rows):
                left = vectors.load(builder, *place(2, row * row_step + k * depth_step), vector.element)
                sums[row] = vectors.call(
                    builder, "fmuladd", vectors.spread(builder, left, WIDTH), right, sums[row]
                )
        for row in range(rows):
            vectors.store(builder, *place(0, row * WIDTH), sums[row])

    def add(_: Any, total: Any, total_at: Any, left: Any, left_at: Any, right: Any, right_at: Any) -> Any:
        return types.void(total, types.intp, left, types.intp, right, types.intp), emit

    return cast(AddProduct, intrinsic(add))
