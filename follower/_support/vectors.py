"""LLVM's vector instructions, for the kernels whose loops are too short for numba to vectorise."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

_INDEX = ir.IntType(32)


def load(builder: Any, data: Any, index: Any, kind: Any) -> Any:
    """A value of any kind, from where an element of an array lies."""
    return builder.load(_address(builder, data, index, kind), align=1, typ=kind)


def store(builder: Any, data: Any, index: Any, value: Any) -> None:
    builder.store(value, _address(builder, data, index, value.type), align=1)


def spread(builder: Any, value: Any, lanes: int) -> Any:
    """One number in every lane."""
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, lanes)(None))


def call(builder: Any, name: str, *values: Any) -> Any:
    """A function of LLVM's own, such as sqrt, on vectors of one kind."""
    vector = values[0].type
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    kind = ir.FunctionType(vector, [vector] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), values)


def _address(builder: Any, data: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())
