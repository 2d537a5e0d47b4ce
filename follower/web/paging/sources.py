"""The pages that a stand shows: its own, turned by the daemon's rule, or the daemon's."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from follower.events import LookAt, Piece, Submit, TurnPiece
from follower.pages.page_map import PageMap
from follower.pages.turner import Turner
from follower.position import Position
from follower.web.paging.open_jumps import WARNING_BARS
from follower.web.paging.spreads import Layout, Page, Spread, bars_in, pages_of, spreads_of


class PageSource(ABC):
    def __init__(self, folder: str, pages: Sequence[Page], layout: Layout) -> None:
        self.folder = folder  # where its pictures are served; empty if it has none
        self.layout = layout
        self.pages = pages  # those with bars
        self.last_picture = pages[-1].picture if pages else 0

    def picture_of(self, bar: int) -> int | None:
        return next((page.picture for page in self.pages if bar in page.bars), None)

    def bookmark(self) -> int:
        """A bar from which the present spread can be found again."""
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


class PrivatePages(PageSource):
    """Pages of one stand alone. A turn by hand tells the tracker where to look."""

    @abstractmethod
    def open_at(self, bar: int) -> None:
        """A fresh start at a written bar."""

    @abstractmethod
    def follow(self, position: Position) -> None: ...

    @abstractmethod
    def step(self, by: int) -> None:
        """A turn by hand, of which the tracker already knows."""

    @abstractmethod
    def turn_to(self, bar: int) -> None:
        """Follow another stand that was turned by hand to a written bar."""


class OwnPages(PrivatePages):
    """Whole spreads or halves, turned by the daemon's rule."""

    def __init__(
        self,
        folder: str,
        pages: Sequence[Page],
        layout: Layout,
        piece: Piece,
        submit: Submit,
        page_count: int | None,
        pictures_per_page: int,
    ) -> None:
        super().__init__(folder, pages, layout)
        self._spreads, self._due = spreads_of(pages, layout)
        self._turner = Turner(piece.score, self._due, piece.lead)
        self._page = 1  # the spread that is shown; in half turns it may lag behind the turner's
        self._submit = submit
        self._page_count, self._per_page = page_count, pictures_per_page

    def open_at(self, bar: int) -> None:
        self._page = self._due.page_of(bar)
        self._turner.open_at(self._page)

    def bookmark(self) -> int:
        return self._due.first_bars[self._page - 1]

    def follow(self, position: Position) -> None:
        page = self._turner.update(position)
        if self.layout is Layout.HALF and position.bar:
            # Where halves are shorter than the lead, the one that is being played must stay.
            while (
                page > self._page
                and 0 < bars_in(self._spreads[page - 1]).start - position.bar <= WARNING_BARS
            ):
                page -= 1
        self._page = page

    def step(self, by: int) -> None:
        self._turn(self._page + by)

    def turn_to(self, bar: int) -> None:
        self._turn(
            max((at for at, each in enumerate(self._spreads, 1) if each[0].bars.start <= bar), default=1)
        )

    def _turn(self, page: int) -> None:
        self._turner.turn_to(page)
        self._page = self._turner.page

    def turn_by_hand(self, by: int) -> None:
        if self.spread(by):
            self.step(by)
            self._submit(LookAt(bars_in(self.spread())))
        elif self._page_count:  # while a long score is engraved, its first pages are not all
            self._submit(TurnPiece(by))

    def spread(self, ahead: int = 0) -> Spread:
        index = self._page + ahead - 1
        return self._spreads[index] if 0 <= index < len(self._spreads) else ()

    def spread_for(self, bar: int) -> Spread:
        return self._spreads[self._due.page_of(bar) - 1]

    def page_label(self) -> str:
        numbers = [-(-page.picture // self._per_page) for page in self.spread()]
        return page_label(numbers, self._page_count)


class PageOwner(Protocol):
    """Knows the page that is shown, and takes turns by hand of `width` pages side by side."""

    @property
    def page(self) -> int: ...

    def turn(self, by: int, width: int) -> None: ...


class SharedPages(PageSource):
    """The pages of a page map, at the page of its owner. A turn by hand moves every stand that shows them."""

    def __init__(self, folder: str, layout: Layout, page_map: PageMap, owner: PageOwner) -> None:
        super().__init__(folder, pages_of(page_map), layout)
        self.last_picture = page_map.last_number
        self._map, self._owner = page_map, owner
        self._width = 2 if layout is Layout.TWO else 1

    def turn_by_hand(self, by: int) -> None:
        self._owner.turn(by, self._width)

    def spread(self, ahead: int = 0) -> Spread:
        return self._around(self._owner.page + ahead * self._width)

    def spread_for(self, bar: int) -> Spread:
        picture = self.picture_of(bar)
        return self._around(picture) if picture else ()

    def page_label(self) -> str:
        return page_label([page.picture for page in self.spread()], self.last_picture)

    def _around(self, picture: int) -> Spread:
        return tuple(Page(each, self._map.bars_on(each)) for each in self._map.spread(picture, self._width))


def page_label(numbers: list[int], count: int | None) -> str:
    return "\N{EN DASH}".join(map(str, dict.fromkeys(numbers))) + (f" / {count}" if count else "")
