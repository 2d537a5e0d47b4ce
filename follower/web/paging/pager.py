"""The daemon's page as the stands show it: a page of the PDF, or a plain number."""

from collections.abc import Callable
from pathlib import Path

from follower.events import Piece, Submit, TurnTo
from follower.pages.maps.files import MapFiles
from follower.pages.maps.learner import PageMapLearner
from follower.pages.maps.pdf_pages import PdfPages, page_list, with_pickup
from follower.pages.pdf import count_pages
from follower.web.paging.spreads import Page, pages_of


class Pager:
    """All stands share it. Pages that the map does not know are reached by hand."""

    def __init__(self, piece: Piece, submit: Submit, say: Callable[[str], None], teach: bool) -> None:
        pages = piece.pages
        self.count = count_pages(piece.pdf) if piece.pdf else pages.count
        self.learner = PageMapLearner(piece, piece.pdf, say) if teach and piece.pdf else None
        self.leaves: list[Page] = []  # one for each of the daemon's pages; none if it cannot turn this PDF
        self.complete = False
        self.warning = ""
        self._unknown: tuple[int, ...] = ()
        if not piece.pdf:
            self.leaves = pages_of(pages, range(1, pages.count + 1))
        elif not self.learner:
            self.warning = _warning(piece, piece.pdf)
            if isinstance(pages, PdfPages):
                self.leaves = pages_of(pages, pages.sheets)
                self._unknown, self.complete = pages.unknown, not pages.unknown
                first = self.leaves[0]  # the PDF may begin with a later movement
                start = with_pickup(piece.score, pages.entries.get(first.picture) or 1)
                self.leaves[0] = Page(first.picture, range(start, first.bars.stop))
        if self.warning:
            say(f"{piece.pdf}: {self.warning}")
        self.page = self.leaves[0].picture if self.leaves else 1
        self._submit = submit
        self._daemon_pages = {leaf.picture: page for page, leaf in enumerate(self.leaves, 1)}
        self._daemon_page = 1
        self._asked: list[int] = []  # turns by hand that the daemon has yet to confirm

    def leaf(self, picture: int) -> Page:
        page = self._daemon_pages.get(picture)
        return self.leaves[page - 1] if page else Page(picture, range(0))

    def daemon_turned(self, page: int) -> None:
        self._daemon_page = page
        if page in self._asked:  # the stand is there already, and may have turned again since
            del self._asked[: self._asked.index(page) + 1]
        elif self.leaves:
            self._asked.clear()
            if not self._may_show(page):
                self.page = self.leaves[page - 1].picture

    def open_at(self, bar: int) -> None:
        for page, leaf in enumerate(self.leaves, 1):
            if bar in leaf.bars and (bar == leaf.bars.start or not self._may_show(page)):
                self.page = leaf.picture

    def _may_show(self, page: int) -> bool:
        """Whether the stand is on an unknown page that may hold bars of this page of the daemon's."""
        end = self.leaves[page].picture if page < len(self.leaves) else self.count + 1
        return self.page in self._unknown and self.leaves[page - 1].picture < self.page < end

    def show(self, picture: int) -> None:
        old, self.page = self.page, min(max(picture, 1), self.count)
        if self.learner and self.page != old:
            self.learner.turned(old, self.page)

    def turn_to(self, picture: int) -> None:
        """By hand, on a stand."""
        self.show(picture)
        page = self._daemon_pages.get(self.page)
        if page and page != (self._asked or [self._daemon_page])[-1]:
            self._asked.append(page)
            self._submit(TurnTo(page))


def _warning(piece: Piece, pdf: Path) -> str:
    pages = piece.pages
    if isinstance(pages, PdfPages) and not pages.guessed:
        unknown = page_list(pages.unknown)
        return f"Not yet known: {unknown}. Turn there by hand, or use --teach." if pages.unknown else ""
    if isinstance(pages, PdfPages):
        warning = "The turns are guessed from the score. If they are wrong, use --teach."
    else:
        warning = "These pages are not taught, so they turn only by hand. Use --teach or --pages."
    if others := MapFiles(piece.path, pdf).namesakes():
        warning += f" {others[0].name} is for another PDF of this name."
    return warning
