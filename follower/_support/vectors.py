"""SIMD vectors for kernels whose loops are too short for numba to vectorise. All LLVM code is here.

A vector holds 64 bytes: 16 float32, 16 int32 or 8 float64, as the array or number that it came from. LLVM
splits it on processors with narrower registers. Vectors exist only inside kernels, and those of floats take
`+`, `-` and `*`. Arrays must be contiguous and are indexed as if flat. Nothing checks bounds.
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
    types.int32: _VectorType(ir.IntType(32), FLOAT32_LANES),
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


@inner
def store_shorts(array: NDArray[Any], index: int, vector: Vector) -> None:
    """Float32 into an array of int16: rounded, and clipped to its range."""
    _store_shorts(array.ctypes, index, vector)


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


def _call(builder: Any, name: str, *values: Any) -> Any:
    """One of LLVM's own functions, on vectors of one type."""
    kind = values[0].type
    full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    try:
        function = builder.module.get_global(full_name)
    except KeyError:
        function = ir.Function(builder.module, ir.FunctionType(kind, [kind] * len(values)), full_name)
    return builder.call(function, values)


def _builtin(name: str, *vectors: Any) -> Any:
    return _operation(vectors[0](*vectors), lambda builder, *values: _call(builder, name, *values))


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
def _store_shorts(_: Any, data: Any, index: Any, vector: Any) -> Any:
    words, shorts = (ir.VectorType(ir.IntType(bits), FLOAT32_LANES) for bits in (32, 16))

    def emit(builder: Any, data: Any, index: Any, value: Any) -> None:
        for outside, limit in (("<", -32767.0), (">", 32767.0)):
            limits = value.type([limit] * FLOAT32_LANES)
            value = builder.select(builder.fcmp_unordered(outside, value, limits), limits, value)
        whole = builder.fptosi(_call(builder, "rint", value), words)
        _write(builder, data, index, builder.trunc(whole, shorts))

    return _operation(types.none(types.CPointer(types.int16), types.intp, _VECTOR_OF[types.float32]), emit)


@_intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """One number in every lane. A whole number, unless an int32, counts as a float64."""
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


@_intrinsic
def multiply_add_pairs(_: Any, left: Any, right: Any, term: Any) -> Any:
    """Each int32 of `left` and `right` holds two int16. Both their products are added to that of `term`."""
    shorts, words = (ir.VectorType(ir.IntType(bits), 2 * FLOAT32_LANES) for bits in (16, 32))

    def emit(builder: Any, left: Any, right: Any, term: Any) -> Any:
        # LLVM knows this pattern, and makes one instruction of it where the processor has one.
        products = builder.mul(
            *(builder.sext(builder.bitcast(each, shorts), words) for each in (left, right))
        )
        even, odd = (
            builder.shuffle_vector(
                products, products, term.type([*map(_INDEX, range(first, words.count, 2))])
            )
            for first in range(2)
        )
        return builder.add(term, builder.add(even, odd))

    vector = _VECTOR_OF[types.int32]
    return _operation(vector(vector, vector, vector), emit)


@_intrinsic
def to_float32(_: Any, vector: Any) -> Any:
    floats = _VECTOR_OF[types.float32]
    return _operation(
        floats(_VECTOR_OF[types.int32]), lambda builder, value: builder.sitofp(value, floats.llvm)
    )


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
