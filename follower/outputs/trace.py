"""CSV, a row for each frame."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from follower.errors import FollowerError
from follower.events import Event, PieceChanged
from follower.files import replacing
from follower.messages import reason
from follower.position import Position

_HEADER = "time,bar,offset,page,state,tempo,confidence,sure,piece\n"
_ROW = "%.3f,%d,%.4f,%d,%s,%.1f,%.3f,%d,%d\n"
_ROW_BEFORE_THE_MUSIC = "%.3f,,,%d,%s,,,0,%d\n"


class Trace:
    """A new file grows as the run goes. An earlier one stays until a whole trace can take its place."""

    def __init__(self, path: Path) -> None:
        self.failed = False
        self._path, self._is_new = path, not path.exists()
        self._piece = 1
        self._begun = self._discarded = False
        try:
            with ExitStack() as stack:
                draft = path if self._is_new else stack.enter_context(replacing(path))
                self._file = stack.enter_context(draft.open("w", encoding="ascii", newline=""))
                self._file.write(_HEADER)
                self._stack = stack.pop_all()
        except OSError as error:
            raise FollowerError(f"cannot write {path}: {reason(error)}") from None

    def send(self, events: Iterable[Event]) -> None:
        if self.failed:
            return
        rows = []
        for event in events:
            if type(event) is Position:
                time, bar, offset, page, state, _, tempo, confidence, sure = event[:9]
                if bar is None or offset is None:
                    rows.append(_ROW_BEFORE_THE_MUSIC % (time, page, state, self._piece))
                else:
                    rows.append(_ROW % (time, bar, offset, page, state, tempo, confidence, sure, self._piece))
            elif type(event) is PieceChanged:
                self._piece = event.index + 1
        self._begun = self.failed = True
        self._file.write("".join(rows))
        self._file.flush()
        self.failed = False

    def discard(self) -> None:
        """The run went wrong, so closing must leave an earlier trace in place."""
        self._discarded = True

    def close(self) -> None:
        if self._begun and not self.failed and not self._discarded:
            self.failed = True
            self._stack.close()
            self.failed = False
            return
        with suppress(FollowerError, OSError), self._stack:
            raise FollowerError  # unwinding with an error removes the draft
        if self._is_new and not self._begun:
            self._path.unlink(missing_ok=True)
