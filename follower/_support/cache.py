"""Things that can be rebuilt, kept on disk. A cache that is damaged or cannot be written only costs time."""

import functools
import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from follower._support.files import write_atomically
from follower.errors import FollowerError

MOST_KEPT = 300  # of each kind; those used longest ago give way
PACKAGE = Path(__file__).parents[__name__.count(".") - 1]

# Parsing whole modules would add a tenth of a second to every start.
_IMPORT = re.compile(r"\n *(?:from (\.*)([\w.]*) )?import (\([^)]*|.*)")


def cache_folder() -> Path:
    if chosen := os.environ.get("FOLLOWER_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("follower")


class Cached:
    """One cache entry. Its key is a digest of `sources`: the content of files, and other bytes."""

    def __init__(self, kind: str, *sources: Path | bytes, folder: Path | None = None) -> None:
        name = hashlib.sha256(b"".join(map(_digest, sources))).hexdigest()
        self._path = (folder or cache_folder()) / kind / name

    def recall(self) -> bytes | None:
        """What was stored, or None if it is missing or damaged."""
        try:
            data = zlib.decompress(self._path.read_bytes())  # checks its own checksum
        except OSError, zlib.error:
            return None
        with suppress(OSError):
            self._path.touch()
        return data

    def remember(self, data: bytes) -> bool:
        """Store the data, and say whether that worked."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, zlib.compress(data, 1))
        except OSError, FollowerError:
            return False
        with suppress(OSError):
            for old in sorted(self._path.parent.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
                old.unlink()
        return True


def code_key(*files: str) -> bytes:
    """The part of a cache key that stands for the code: a digest of `source_files`.

    Call it on import, so that an upgrade during a run cannot file old results under the new code.
    """
    return hashlib.sha256(b"".join(sorted(_read_module(path)[0] for path in source_files(*files)))).digest()


def source_files(*files: str) -> set[Path]:
    """These Python files, and the package's modules that they import: directly or not, at once or later."""
    found: set[Path] = set()
    waiting = set(map(Path, files))
    while waiting:
        found.add(path := waiting.pop())
        waiting |= _read_module(path)[1] - found - {Path(__file__)}  # storing a result does not shape it
    return found


@functools.cache
def _read_module(path: Path) -> tuple[bytes, set[Path]]:
    """Its digest, and the package's modules that it imports."""
    source = path.read_bytes()
    return _digest(source), set(_imported(re.sub("#.*", "", source.decode()), path))


def _imported(source: str, path: Path) -> Iterator[Path]:
    for dots, origin, names in _IMPORT.findall("\n" + source):
        root = path.parents[len(dots) - 1] if dots else PACKAGE.parent
        for name in re.findall(r"(?:^|,)[\s(]*([\w.]+|\*)", names):
            steps = f"{origin}.{name}".strip(".").split(".")
            is_ours = dots or steps[0] == PACKAGE.name
            # The last step names a module, or something in one.
            if is_ours and (module := _module_at(root, *steps) or _module_at(root, *steps[:-1])):
                yield module


@functools.cache
def _module_at(root: Path, *steps: str) -> Path | None:
    place = root.joinpath(*steps)
    return next(filter(Path.is_file, (place / "__init__.py", place.with_suffix(".py"))), None)


def _digest(source: Path | bytes) -> bytes:
    if isinstance(source, bytes):
        return hashlib.sha256(source).digest()
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
