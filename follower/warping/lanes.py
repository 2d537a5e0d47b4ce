"""Eight floats that a kernel treats as one value, which LLVM maps to the processor's vector registers.

Left to itself, the compiler guards each short loop with overlap tests and a scalar remainder that cost more
than the loop. Nothing here checks bounds: arrays need LANES of padding.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from follower._support import vectors

LANES = 8
Lanes = Any  # exists only inside kernels

_FLOATS, _WORDS, _BYTES = (ir.VectorType(t, LANES) for t in (ir.DoubleType(), ir.IntType(32), ir.IntType(8)))


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("DtwLanes")
_floats, _bytes = types.float64[::1], types.uint8[::1]
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _emitting(emit: Callable[..., Any], result: Any, *parameters: Any) -> Callable[..., Any]:
    """A function for kernels, whose code `emit(builder, *arguments)` writes. An array comes as its data."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = [
            context.make_array(kind)(context, builder, value).data if kind in (_floats, _bytes) else value
            for kind, value in zip(parameters, arguments, strict=True)
        ]
        value = emit(builder, *values)
        return context.get_dummy_value() if result is types.none else value

    typed = result(*parameters), generate
    forms = lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed, lambda _, a, b, c, d: typed
    function: Callable[..., Any] = intrinsic(forms[len(parameters) - 1])
    return function


def _load(builder: Any, data: Any, index: Any) -> Any:
    return vectors.load(builder, data, index, _FLOATS)


def _set_bits(builder: Any, data: Any, index: Any, value: Any) -> None:
    bits = builder.trunc(builder.fptosi(value, _WORDS), _BYTES)
    vectors.store(builder, data, index, builder.or_(vectors.load(builder, data, index, _BYTES), bits))


def _spread(builder: Any, value: Any) -> Any:
    return vectors.spread(builder, value, LANES)


def _numbered(builder: Any, first: Any) -> Any:
    return builder.fadd(_spread(builder, first), _FLOATS([float(lane) for lane in range(LANES)]))


def _if_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def _builtin(name: str, count: int = 1) -> Callable[..., Any]:
    return _emitting(lambda builder, *values: vectors.call(builder, name, *values), _lanes, *[_lanes] * count)


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    apply = _emitting(lambda builder, *sides: getattr(builder, instruction)(*sides), _lanes, _lanes, _lanes)
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


load = _emitting(_load, _lanes, _floats, types.intp)  # (array, index)
store = _emitting(vectors.store, types.none, _floats, types.intp, _lanes)  # (array, index, value)
set_bits = _emitting(_set_bits, types.none, _bytes, types.intp, _lanes)  # (bytes, index, whole numbers)
spread = _emitting(_spread, _lanes, types.float64)  # one number in every lane
numbered = _emitting(_numbered, _lanes, types.float64)  # a number and the next seven
if_less = _emitting(_if_less, _lanes, _lanes, _lanes, _lanes, _lanes)  # (left, right, then, otherwise)
magnitude, root = _builtin("fabs"), _builtin("sqrt")
multiply_add = _builtin("fmuladd", 3)  # (factor, factor, term)
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
