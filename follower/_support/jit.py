"""How every numba kernel is compiled and cached.

Calls go through numba's own dispatcher, but the cache is ours. With `cache=True`, numba raises on a cut file
or a full disk, runs damaged machine code, and misses edits outside the kernel's own file. Its public options
choose only the folder and the time stamp, so `_MachineCode` uses private names: `_cache`, `_reduce` and
`_rebuild`. If a numba changes them, kernels still run, and are compiled in each process.
"""

import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, cast

import numba
import numpy as np

from follower._support.cache import PACKAGE, Cached, code_key

# Sums may be reordered and fused, which lets loops vectorise; infinity and NaN keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}, "error_model": "numpy"}


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a module's function on first call, keep the machine code on disk, and release the GIL."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    with suppress(AttributeError):
        dispatcher._cache = _MachineCode(function, dispatcher._cache)
    return cast(Function, dispatcher)


def inner[Function: Callable[..., object]](function: Function) -> Function:
    """A part of a kernel, compiled into its callers. It allocates nothing, so it counts no references."""
    return cast(
        Function, numba.extending.register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)
    )


class _MachineCode:
    """The cache of one kernel. Any error in loading or saving counts as a miss."""

    def __init__(self, function: Callable[..., object], no_cache: object) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._code = code_key(inspect.getfile(function))
        self._no_cache = no_cache

    def __getattr__(self, name: str) -> Any:
        """All else that the dispatcher asks is answered by the empty cache that it came with."""
        return getattr(self._no_cache, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            context.refresh()
            for entry in self._entries(signature, context.codegen()):
                if data := entry.recall():
                    return numba.core.compiler.CompileResult._rebuild(context, *pickle.loads(data))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            if compiled.library.has_dynamic_globals:  # addresses that hold only in this process
                return
            data = numba.core.serialize.dumps(compiled._reduce())
            for entry in self._entries(signature, compiled.codegen):
                if entry.remember(data):
                    return

    def _entries(self, signature: Any, codegen: Any) -> Iterator[Cached]:
        """Where the code may be kept: in the package's `__pycache__`, else in the user's cache folder."""
        target = codegen.magic_tuple(), sys.version, numba.__version__, np.__version__
        key = repr((self._name, signature, target)).encode()
        for folder in (PACKAGE / "__pycache__", None):
            yield Cached("kernels", key, self._code, folder=folder)
