"""Products of tiny matrices, spelled out as vector instructions.

numba does not vectorise across a loop this short, and BLAS spends longer on a call than on its sums.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from follower.audio.layers import WIDTH
from follower.audio.spectra import Floats

AddProduct = Callable[[Floats, int, Floats, int, Floats, int], None]


def product_adder(rows: int, depth: int, row_step: int, depth_step: int) -> AddProduct:
    """For use in kernels: add(total, at, left, at, right, at), on contiguous arrays and flat offsets.

    It does total[row, :] += left[row * row_step + k * depth_step] * right[k, :] for all rows and k.
    """
    vector = ir.VectorType(ir.FloatType(), WIDTH)
    first_lane = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def address(argument: int, offset: int, kind: Any) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
            start = builder.gep(array.data, [arguments[argument + 1]])
            return builder.bitcast(builder.gep(start, [ir.IntType(64)(offset)]), kind.as_pointer())

        def load(argument: int, offset: int, kind: Any) -> Any:
            return builder.load(address(argument, offset, kind), align=4, typ=kind)

        name = f"llvm.fmuladd.v{WIDTH}f32"
        fused = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector] * 3), name)
        sums = [load(0, row * WIDTH, vector) for row in range(rows)]
        for k in range(depth):
            right = load(4, k * WIDTH, vector)
            for row in range(rows):
                left = load(2, row * row_step + k * depth_step, ir.FloatType())
                lanes = builder.insert_element(vector(None), left, ir.IntType(32)(0))
                spread = builder.shuffle_vector(lanes, lanes, first_lane)
                sums[row] = builder.call(fused, [spread, right, sums[row]])
        for row in range(rows):
            builder.store(sums[row], address(0, row * WIDTH, vector), align=4)

    def add(_: Any, total: Any, total_at: Any, left: Any, left_at: Any, right: Any, right_at: Any) -> Any:
        return types.void(total, types.intp, left, types.intp, right, types.intp), emit

    return cast(AddProduct, intrinsic(add))
