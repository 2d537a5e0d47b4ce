"""What a stand turns: pages of its own, by the daemon's turning rule, or the daemon's pages."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from follower.events import LookAt, Piece, Submit
from follower.pages.turner import Turner
from follower.position import Position
from follower.web.paging.pager import Pager
from follower.web.paging.spreads import Layout, Page, Spread, bars_in, spreads_of


class PageSource(ABC):
    def __init__(self, folder: str, leaves: Sequence[Page], layout: Layout) -> None:
        self.folder = folder  # where its pictures are served; empty if it has none
        self.layout = layout
        self.leaves = leaves
        self.last_picture = leaves[-1].picture if leaves else 0

    def picture_of(self, bar: int) -> int | None:
        return next((leaf.picture for leaf in self.leaves if bar in leaf.bars), None)

    def bookmark(self) -> int:
        """A bar at which this source would open as it lies now."""
        return bars_in(self.spread()).start

    @abstractmethod
    def spread(self, ahead: int = 0) -> Spread:
        """What is on the screen, or will be after so many turns; empty past either end."""

    @abstractmethod
    def spread_for(self, bar: int) -> Spread:
        """What a jump to this bar would put on the screen."""

    @abstractmethod
    def page_label(self) -> str: ...

    @abstractmethod
    def turn_by_hand(self, by: int) -> None: ...


class OwnPages(PageSource):
    """Pages that no other stand need share. A turn by hand tells the tracker where to look."""

    def __init__(
        self,
        folder: str,
        leaves: Sequence[Page],
        layout: Layout,
        piece: Piece,
        submit: Submit,
        page_count: int | None,
        pictures_per_page: int,
    ) -> None:
        super().__init__(folder, leaves, layout)
        self._spreads, self._due = spreads_of(leaves, layout)
        self._turner = Turner(piece.score, self._due, piece.lead)
        self._submit = submit
        self._page_count, self._per_page = page_count, pictures_per_page

    def open_at(self, bar: int) -> None:
        self._turner.open_at(self._due.page_of(bar))

    def bookmark(self) -> int:
        return self._due.first_bars[self._turner.page - 1]

    def follow(self, position: Position) -> None:
        self._turner.update(position)

    def step(self, by: int) -> None:
        self._turner.turn_to(self._turner.page + by)

    def turn_by_hand(self, by: int) -> None:
        if self.spread(by):
            self.step(by)
            self._submit(LookAt(bars_in(self.spread())))

    def spread(self, ahead: int = 0) -> Spread:
        index = self._turner.page + ahead - 1
        return self._spreads[index] if 0 <= index < len(self._spreads) else ()

    def spread_for(self, bar: int) -> Spread:
        return self._spreads[self._due.page_of(bar) - 1]

    def page_label(self) -> str:
        pages = [-(-leaf.picture // self._per_page) for leaf in self.spread()]
        return _label(pages, self._page_count)


class SharedPages(PageSource):
    """The daemon's pages. A turn by hand turns the daemon, and so every stand that shows them."""

    def __init__(self, folder: str, layout: Layout, pager: Pager) -> None:
        super().__init__(folder, pager.leaves, layout)
        self.last_picture = pager.count
        self._pager = pager
        self._width = 2 if layout is Layout.TWO else 1

    def turn_by_hand(self, by: int) -> None:
        if spread := self.spread(by):
            self._pager.turn_to(next((leaf for leaf in spread if leaf.bars), spread[0]).picture)

    def spread(self, ahead: int = 0) -> Spread:
        return self._around(self._pager.page + ahead * self._width)

    def spread_for(self, bar: int) -> Spread:
        picture = self.picture_of(bar)
        return self._around(picture) if picture else ()

    def page_label(self) -> str:
        return _label([leaf.picture for leaf in self.spread()], self._pager.count)

    def _around(self, picture: int) -> Spread:
        first_with_music = self.leaves[0].picture if self.leaves else 1  # it lies on the left
        left = picture - (picture - first_with_music) % self._width
        pictures = range(max(left, 1), min(left + self._width, self._pager.count + 1))
        return tuple(map(self._pager.leaf, pictures))


def _label(pages: list[int], count: int | None) -> str:
    return "\N{EN DASH}".join(map(str, dict.fromkeys(pages))) + (f" / {count}" if count else "")
