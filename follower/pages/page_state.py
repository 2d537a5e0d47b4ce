"""The page that is shown. Automatic turns, turns by hand and go-tos all change it here."""

from follower.pages.page_map import PageMap
from follower.pages.turner import HAND_HOLD_S, Turner
from follower.position import Position
from follower.score.model import Score


class PageState:
    """`page` is the page's number: in a PDF its own, counting title pages and blank ones.

    A `Turner` chooses among the pages that have bars. The others are reached by hand.
    """

    def __init__(self, score: Score, pages: PageMap, lead: float | None = None) -> None:
        self._pages = pages
        self._turner = Turner(score, pages, lead)
        self.page = self._due = pages.number(1)  # `_due` is the turner's page
        self._patience_s = 0.0  # of sure playing, before a page without bars gives way
        self._time = 0.0

    def update(self, position: Position) -> int:
        """The page to show at this position."""
        elapsed, self._time = position.time - self._time, position.time
        index = self._turner.page
        if self._turner.update(position) != index:
            self._show_due()
            missing = self._pages.missing_before(self._turner.page)
            if missing and self._pages.page_of(position.bar or 1) == self._turner.page - 1 == index:
                self.page, self._patience_s = missing, HAND_HOLD_S  # the player goes on there
        elif self.page != self._due and position.sure:
            self._patience_s -= elapsed
            if self._patience_s <= 0:
                self._show_due()
        return self.page

    def turn_to(self, page: int) -> range:
        """Turn by hand, no further than the first and last page.

        Returns the bars of the new page, or none if the music was already expected there.
        """
        self.page, self._patience_s = min(max(page, 1), self._pages.last_number), HAND_HOLD_S
        index = self._pages.index(self.page)
        if not index or index == self._turner.page:
            return range(0)
        self._turner.turn_to(index)
        self._due = self.page
        return self._pages.bars_of(index)

    def open_at(self, bar: int) -> None:
        """Show the page of a written bar, and forget any turn by hand."""
        self._turner.open_at(index := self._pages.page_of(bar))
        self._show_due()
        if self._pages.index(self._due) and bar == self._pages.first_bars[index - 1]:
            self.page = self._due

    def _show_due(self) -> None:
        """An unknown page stays up if it may hold the bars that are due."""
        self._due = self._pages.number(self._turner.page)
        if not self._pages.may_continue_on(self._turner.page, self.page):
            self.page = self._due
