"""How every numba kernel is compiled and cached."""

import contextlib
import functools
import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba

from follower.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered and fused, which lets loops vectorise; infinity and NaN keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}, "error_model": "numpy"}
_PACKAGE = Path(__file__).parent
_SHARED = ("audio/*.py", "reference/*.py", "jit.py", "position.py", "vectors.py")  # compiled into any kernel


def kernel(function: Function) -> Function:
    """Compile on first call, keep the machine code on disk, and release the GIL while running."""
    folder = _machine_code_folder(function.__module__.rpartition(".")[0])
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compile_ = numba.njit(cache=folder is not None, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)
        return cast(Function, compile_(function))
    finally:
        numba.config.CACHE_DIR = usual


def inner(function: Function) -> Function:
    """A part of a kernel, compiled into its callers. It allocates nothing, so it counts no references."""
    return cast(
        Function, numba.extending.register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)
    )


@functools.cache
def _machine_code_folder(package: str) -> Path | None:
    """Named after all sources that a kernel may be built from: numba looks only at the kernel's own file."""
    own = "/".join([*package.split(".")[1:], "*.py"])
    sources = sorted({path for pattern in (own, *_SHARED) for path in _PACKAGE.glob(pattern)})
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
    for beside_the_code in (True, False):
        folder = (
            _PACKAGE / "__pycache__" if beside_the_code else cache_folder()
        ) / f"{package}-{digest[:16]}"
        with contextlib.suppress(OSError):
            if not folder.exists():
                for outdated in folder.parent.glob(f"{package}-*"):
                    if outdated != folder:
                        shutil.rmtree(outdated, ignore_errors=True)
                folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None
