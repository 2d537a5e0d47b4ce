"""SIMD vectors for kernels whose loops are too short for numba to vectorise. All LLVM code is here.

A vector holds 64 bytes: 16 float32 or 8 float64, as the array or number that it came from. LLVM splits it
on processors with narrower registers. Vectors exist only inside kernels, and take `+`, `-` and `*`.
Arrays must be contiguous and are indexed as if flat. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

from follower._support.jit import inner

FLOAT32_LANES, FLOAT64_LANES = 16, 8
Vector = Any

_INDEX = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, lanes: int) -> None:
        super().__init__(f"Vector({element} x {lanes})")
        self.llvm = ir.VectorType(element, lanes)


register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
_VECTOR_OF = {
    types.float32: _VectorType(ir.FloatType(), FLOAT32_LANES),
    types.float64: _VectorType(ir.DoubleType(), FLOAT64_LANES),
}


@inner
def load(array: NDArray[Any], index: int) -> Vector:
    """The elements from `index` on."""
    return _load(array.ctypes, index)


@inner
def store(array: NDArray[Any], index: int, vector: Vector) -> None:
    _store(array.ctypes, index, vector)


@inner
def load_broadcast(array: NDArray[Any], index: int) -> Vector:
    """One element in every lane."""
    return broadcast(_load_one(array.ctypes, index))


@inner
def set_bits(array: NDArray[Any], index: int, vector: Vector) -> None:
    """`|=` on the bytes from `index` on, with whole numbers below 256."""
    _set_bits(array.ctypes, index, vector)


def _operation(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """What numba wants of an intrinsic, from `emit(builder, *arguments)`, which writes its code."""
    return signature, lambda _context, builder, _signature, arguments: emit(builder, *arguments)


def _intrinsic(typing: Callable[..., Any]) -> Callable[..., Any]:
    function: Callable[..., Any] = intrinsic(typing)
    return function


def _address(builder: Any, data: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())


def _read(builder: Any, data: Any, index: Any, kind: Any) -> Any:
    return builder.load(_address(builder, data, index, kind), align=1, typ=kind)


def _write(builder: Any, data: Any, index: Any, value: Any) -> None:
    builder.store(value, _address(builder, data, index, value.type), align=1)


def _repeat(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, kind.count)(None))


def _builtin(name: str, *vectors: Any) -> Any:
    """One of LLVM's own functions, on vectors of one type."""
    kind = vectors[0].llvm

    def emit(builder: Any, *values: Any) -> Any:
        full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
        try:
            function = builder.module.get_global(full_name)
        except KeyError:
            function = ir.Function(builder.module, ir.FunctionType(kind, [kind] * len(values)), full_name)
        return builder.call(function, values)

    return _operation(vectors[0](*vectors), emit)


@_intrinsic
def _load(_: Any, data: Any, index: Any) -> Any:
    vector = _VECTOR_OF[data.dtype]
    signature = vector(types.CPointer(data.dtype), types.intp)
    return _operation(signature, lambda builder, *place: _read(builder, place[0], place[1], vector.llvm))


@_intrinsic
def _load_one(_: Any, data: Any, index: Any) -> Any:
    element = _VECTOR_OF[data.dtype].llvm.element
    signature = data.dtype(types.CPointer(data.dtype), types.intp)
    return _operation(signature, lambda builder, *place: _read(builder, place[0], place[1], element))


@_intrinsic
def _store(_: Any, data: Any, index: Any, vector: Any) -> Any:
    return _operation(types.none(types.CPointer(data.dtype), types.intp, _VECTOR_OF[data.dtype]), _write)


@_intrinsic
def _set_bits(_: Any, data: Any, index: Any, vector: Any) -> Any:
    words, octets = (ir.VectorType(ir.IntType(bits), vector.llvm.count) for bits in (32, 8))

    def emit(builder: Any, data: Any, index: Any, value: Any) -> None:
        bits = builder.trunc(builder.fptosi(value, words), octets)
        _write(builder, data, index, builder.or_(_read(builder, data, index, octets), bits))

    return _operation(types.none(types.CPointer(types.uint8), types.intp, vector), emit)


@_intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """One number in every lane. A whole number counts as a float64."""
    number = number if number in _VECTOR_OF else types.float64
    vector = _VECTOR_OF[number]
    return _operation(vector(number), lambda builder, value: _repeat(builder, value, vector.llvm))


@_intrinsic
def count_from(_: Any, first: Any) -> Any:
    """first, first + 1 and so on, as float64."""
    vector = _VECTOR_OF[types.float64]
    steps = vector.llvm([float(lane) for lane in range(FLOAT64_LANES)])
    return _operation(
        vector(types.float64),
        lambda builder, value: builder.fadd(_repeat(builder, value, vector.llvm), steps),
    )


@_intrinsic
def if_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """np.where(left < right, then, otherwise)"""

    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)

    return _operation(left(left, left, left, left), emit)


@_intrinsic
def absolute(_: Any, vector: Any) -> Any:
    return _builtin("fabs", vector)


@_intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    return _builtin("sqrt", vector)


@_intrinsic
def multiply_add(_: Any, left: Any, right: Any, term: Any) -> Any:
    """left * right + term, fused where the processor can."""
    return _builtin("fmuladd", left, left, left)


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, right)

    apply = _intrinsic(lambda _, left, right: _operation(left(left, left), emit))
    overload(symbol)(
        lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, _VectorType) and a == b else None
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
