"""How every numba kernel is compiled and cached."""

import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from follower._support.cache import PACKAGE, Cached, code_key

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered and fused, which lets loops vectorise; infinity and NaN keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a module's function on first call, keep the machine code on disk, and release the GIL."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = _MachineCode(function)  # numba has no public way to choose a cache
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """A part of a kernel, compiled into its callers. It allocates nothing, so it counts no references."""
    return cast(
        Function, numba.extending.register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)
    )


class _MachineCode(NullCache):  # type: ignore[misc]
    """The cache of one kernel.

    numba's own raises on a cut file or a full disk, runs damaged machine code, and notices an edit only in
    the kernel's own file.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._code = code_key(inspect.getfile(function))

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for entry in self._entries(signature, context.codegen()):
            if data := entry.recall():
                return CompileResult._rebuild(context, *pickle.loads(data))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        data = dumps(compiled._reduce())
        for entry in self._entries(signature, compiled.codegen):
            if entry.remember(data):
                return

    def _entries(self, signature: Any, codegen: Any) -> Iterator[Cached]:
        """Beside the code, as Python keeps its own; failing that, in the user's cache."""
        target = codegen.magic_tuple(), sys.version, numba.__version__, np.__version__
        key = repr((self._name, signature, target)).encode()
        for folder in (PACKAGE / "__pycache__", None):
            yield Cached("kernels", key, self._code, folder=folder)
