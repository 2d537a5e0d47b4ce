"""How every numba kernel is compiled and cached."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered and fused, which lets loops vectorise; infinity and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compile on first call, keep the machine code on disk, and release the GIL while running."""
    compile_ = numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    return cast(Function, compile_(function))
