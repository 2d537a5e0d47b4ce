"""Things that can be rebuilt, kept on disk. A cache that is damaged or cannot be written only costs time."""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path

from follower.errors import FollowerError
from follower.files import write_atomically

MOST_KEPT = 300  # of each kind; those used longest ago give way


def cache_folder() -> Path:
    if chosen := os.environ.get("FOLLOWER_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("follower")


class Cached:
    """One entry, named after all that it depends on: the content of files, and other bytes."""

    def __init__(self, kind: str, *sources: Path | bytes) -> None:
        self._path = cache_folder() / kind / hashlib.sha256(b"".join(map(_digest, sources))).hexdigest()

    def recall(self) -> bytes | None:
        try:
            data = zlib.decompress(self._path.read_bytes())  # checks its own checksum
        except (OSError, zlib.error):
            return None
        with suppress(OSError):
            self._path.touch()
        return data

    def remember(self, data: bytes) -> None:
        with suppress(OSError, FollowerError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, zlib.compress(data, 1))
            for old in sorted(self._path.parent.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
                old.unlink()


def _digest(source: Path | bytes) -> bytes:
    if isinstance(source, bytes):
        return hashlib.sha256(source).digest()
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
