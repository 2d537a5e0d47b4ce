"""Learning where a PDF's pages begin, from a player who plays it through and turns by hand."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from follower.errors import FollowerError
from follower.events import Piece
from follower.position import Position, State
from follower.score.names import bar_name, find_bar
from follower.viewer.pagemap import PdfPages, page_map_path, read_page_map, write_page_map

OPENING_BARS = 4  # the page on the stand when one of these is heard is the first with music
CLOSING_BARS = 2
UNSURE = "The place was not known at that turn. Type the first bar of this page."


class Lesson:
    """A page begins at the bar that is played next after the turn to it. Each finding is saved at once."""

    def __init__(self, piece: Piece, pdf: Path, count: int, say: Callable[[str], None]) -> None:
        self._score, self._pdf, self._count, self._say = piece.score, pdf, count, say
        self.file = page_map_path(piece.path, pdf)
        self._starts = {1: 1}  # page of the PDF: written bar
        self._finished = False
        self._bar: int | None = None  # None while the place is not known
        self._heard = False
        self._begun = False  # the first page with music is known
        self._turned: tuple[int, int] | None = None  # the page that was left, and the bar being played then
        self.advice = "Play from the beginning, and turn each page by hand during its last bar."
        if isinstance(piece.pages, PdfPages):  # typed
            self._adopt(piece.pages)
            self._write()
        elif self.file.exists():
            with suppress(FollowerError):  # a map that no longer fits is what teaching replaces
                self._adopt(read_page_map(self.file, piece.score, pdf))

    def first_bar(self, page: int) -> str:
        return bar_name(self._score, self._starts[page]) if page in self._starts else ""

    def turned(self, old: int, new: int) -> None:
        left = self._turned[0] if self._turned else old
        self._turned = (left, self._bar) if new > left and self._bar else None
        if new > old and self._heard and not self._bar:
            self.advice = UNSURE

    def follow(self, position: Position, page: int) -> None:
        if position.state is State.SEARCHING:
            self._bar = None
        if position.state is not State.FOLLOWING or position.bar is None:
            return
        bar = self._bar = position.bar
        if not position.sure:
            return
        if not self._heard and bar <= OPENING_BARS:
            self._begun = True
            if self._starts.get(page) != 1:
                self._learn(page, 1)
        self._heard = True
        if self._turned and bar != self._turned[1]:
            self._arrived(page, self._turned[1], bar)
            self._turned = None
        at_end = bar > len(self._score.bars) - CLOSING_BARS
        if at_end and self._begun and not self._finished and page == max(self._starts):
            self._finished = True
            self._save(f"All pages are taught, and saved in {self.file.name}.")

    def typed(self, page: int, name: str) -> None:
        try:
            bar = find_bar(self._score, name)
        except FollowerError as error:
            self.advice = str(error)
            return
        if bar > 1 and page == 1:
            self.advice = "The first page must begin at the first bar."
        else:
            self._turned = None
            self._learn(page, bar)

    def _arrived(self, page: int, old: int, new: int) -> None:
        score = self._score
        jumped = any(
            score.bar_before(jump.origin) == old < new == score.bar_at(jump.target) for jump in score.jumps
        )
        if jumped:
            if page not in self._starts:  # a coda may begin in mid-page, so it overrules nothing
                self._learn(page, new)
        elif old < new <= old + 2:  # the tracker may be unsure for a bar
            self._learn(page, old + 1)
        elif page not in self._starts:
            self.advice = UNSURE

    def _learn(self, page: int, bar: int) -> None:
        in_order = {
            other: start
            for other, start in self._starts.items()
            if (other < page and start < bar) or (other > page and start > bar)
        }
        self._starts = dict(sorted({**in_order, page: bar}.items()))
        self._finished |= page == self._count
        self._save(f"Page {page} begins at bar {bar_name(self._score, bar)}.")

    def _adopt(self, pages: PdfPages) -> None:
        self._starts = dict(zip(pages.sheets, pages.first_bars, strict=True))
        self._begun, self._finished = True, not pages.unfinished

    def _write(self) -> None:
        bars, sheets = tuple(self._starts.values()), tuple(self._starts)
        pages = PdfPages(bars, len(self._score.bars), sheets, unfinished=not self._finished)
        write_page_map(self.file, self._score, self._pdf, self._count, pages)

    def _save(self, news: str) -> None:
        self.advice = news
        try:
            self._write()
        except FollowerError as error:
            self.advice = f"{news} Not saved: {error}"
        self._say(self.advice)
