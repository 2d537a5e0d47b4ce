"""A note on disk of the piece that a set list is in, and of muted cues. Only a crash leaves it behind."""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress

import platformdirs

from follower._support.files import write_atomically
from follower.events import CuesAhead, Event, Piece, PieceChanged

MOST_AGE_SECONDS = 6 * 3600  # an older note is from another evening


class ResumeNote:
    """An output. There is one note for each sequence of score files."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        files = b"\0".join(os.fsencode(piece.path.resolve()) for piece in pieces)
        self._path = platformdirs.user_state_path("follower") / "resume" / hashlib.sha256(files).hexdigest()
        self._noted = 0, False

    def left_behind(self) -> tuple[int, bool]:
        """The index of the piece in which an earlier run crashed, or 0; and whether its cues were muted."""
        with suppress(OSError, ValueError):
            if time.time() - self._path.stat().st_mtime < MOST_AGE_SECONDS:
                index, muted = map(int, self._path.read_text().split())
                return index, bool(muted)
        return 0, False

    def send(self, events: Sequence[Event]) -> None:
        before = index, muted = self._noted
        for event in events:
            if isinstance(event, PieceChanged):
                index = event.index
            elif isinstance(event, CuesAhead):
                muted = event.muted
        if (index, muted) != before:
            self._noted = index, muted
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, f"{index} {muted:d}")

    def close(self) -> None:
        pass

    def discard(self) -> None:
        """The run has ended as it was asked to."""
        with suppress(OSError):
            self._path.unlink()
