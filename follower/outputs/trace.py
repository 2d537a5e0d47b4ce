"""CSV, a row for each frame."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from follower._support.files import has_content, new_draft, put_in_place
from follower._support.messages import reason
from follower.errors import FollowerError
from follower.events import Event, Piece, PieceChanged
from follower.position import Position

_HEADER = "time,bar,offset,page,state,tempo,confidence,sure,piece\n"
_HEADER_WITH_A_PDF = _HEADER.replace("\n", ",on_page,x,y\n")
_ROW = "%.3f,%d,%.4f,%d,%s,%.1f,%.3f,%d,%d%s\n"
_ROW_WITHOUT_BEATS = "%.3f,%d,,%d,%s,,%.3f,%d,%d%s\n"
_ROW_BEFORE_THE_MUSIC = "%.3f,,,%d,%s,,,0,%d%s\n"
_WRITTEN_ROW = re.compile(
    rb"\d+\.\d{3},(,,\d+,[a-z-]+,,,0|\d+,(-?\d+\.\d{4},\d+,[a-z-]+,-?\d+\.\d|,\d+,[a-z-]+,),-?\d\.\d{3},[01])"
    rb",\d+(,\d*,,|,\d+(,-?\d\.\d{4}){2})?\n"
)
_CUT_ROW = re.compile(rb"[\d.,a-z-]*")


def is_trace(path: Path) -> bool:
    """Whether each line is just as `Trace` writes it. A kill or a full disk may have cut the last one."""
    with path.open("rb") as file:
        if file.readline(len(_HEADER_WITH_A_PDF)) not in (_HEADER.encode(), _HEADER_WITH_A_PDF.encode()):
            return False
        return all(_WRITTEN_ROW.fullmatch(line) or _CUT_ROW.fullmatch(line) for line in file)


class Trace:
    """A new file grows as the run goes. An earlier one stays until a whole trace can take its place.

    Until then the rows go to `draft`, beside it. A `live` run cannot be made again, so its rows are kept
    whatever goes wrong. If any of the `pieces` has a PDF, each row ends with the place on its pages.
    """

    def __init__(self, path: Path, pieces: Sequence[Piece] = (), live: bool = False) -> None:
        self.failed = False
        self._path, self._pieces, self._piece = path, pieces, 1
        self._has_pdf = any(piece.pdf for piece in pieces)
        self._begun, self._is_whole, self._keeps_a_part = False, True, live
        try:
            self._is_new = not path.exists()
            self.draft = new_draft(path) if has_content(path) else None
            self._file = (self.draft or path).open("w", encoding="ascii", newline="")
            self._file.write(_HEADER_WITH_A_PDF if self._has_pdf else _HEADER)
        except OSError as error:
            raise FollowerError(f"cannot write {path}: {reason(error)}") from None

    def send(self, events: Iterable[Event]) -> None:
        if self.failed:
            return
        rows = []
        for event in events:
            if type(event) is Position:
                rows.append(self._row(event))
            elif type(event) is PieceChanged:
                self._piece = event.index + 1
        self._begun = self.failed = True
        self._file.write("".join(rows))
        self._file.flush()
        self.failed = False

    def _row(self, position: Position) -> str:
        time, bar, offset, page, state, _, tempo, confidence, sure = position[:9]
        if bar is None or offset is None:
            return _ROW_BEFORE_THE_MUSIC % (time, page, state, self._piece, ",,," * self._has_pdf)
        if not self._has_pdf:
            return _ROW % (time, bar, offset, page, state, tempo, confidence, sure, self._piece, "")
        piece = self._pieces[self._piece - 1]
        ending = confidence, sure, self._piece, _point(piece, bar, offset)
        if piece.score.beats_known:
            return _ROW % (time, bar, offset, page, state, tempo, *ending)
        return _ROW_WITHOUT_BEATS % (time, bar, page, state, *ending)

    def break_off(self, keep: bool = False) -> None:
        """The run did not reach its end, so closing leaves an earlier trace. `keep` leaves the draft too."""
        self._is_whole = False
        self._keeps_a_part |= keep

    def close(self) -> None:
        if self._begun and self._is_whole and not self.failed:
            self.failed = True
            self._file.close()
            if self.draft:
                put_in_place(self.draft, self._path)
            self.failed, self.draft = False, None
            return
        with suppress(OSError):
            self._file.close()
        if self.draft and not (self._begun and self._keeps_a_part):
            self.draft.unlink(missing_ok=True)
            self.draft = None
        if self._is_new and not self._begun:
            self._path.unlink(missing_ok=True)


def _point(piece: Piece, bar: int, offset: float) -> str:
    """The columns on_page, x and y. Of pages that were taught and not read, only the first is known."""
    pages = piece.pages
    if point := pages.locate(bar, offset):
        return ",{},{:.4f},{:.4f}".format(*point)
    page = pages.number(pages.page_of(bar))
    is_known = (
        piece.pdf and bar in pages.bars_on(page) and not pages.may_continue_on(pages.page_of(bar), page + 1)
    )
    return f",{page},," if is_known else ",,,"
