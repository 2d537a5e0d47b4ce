"""What a stand turns: pages of its own, by the daemon's turning rule, or the daemon's pages."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from follower.events import LookAt, Piece, Submit
from follower.pages.turner import Turner
from follower.position import Position
from follower.web.paging.pager import Pager
from follower.web.paging.spreads import Layout, Leaf, Opening, bars_in, openings_of


class Book(ABC):
    def __init__(self, folder: str, leaves: Sequence[Leaf], layout: Layout) -> None:
        self.folder = folder  # where its pictures are served; empty if it has none
        self.layout = layout
        self.leaves = leaves
        self.last_picture = leaves[-1].picture if leaves else 0

    def picture_of(self, bar: int) -> int | None:
        return next((leaf.picture for leaf in self.leaves if bar in leaf.bars), None)

    def bookmark(self) -> int:
        """A bar at which this book would open as it lies now."""
        return bars_in(self.opening()).start

    @abstractmethod
    def opening(self, ahead: int = 0) -> Opening:
        """What is on the screen, or will be after so many turns; empty past either end."""

    @abstractmethod
    def opening_for(self, bar: int) -> Opening:
        """What a jump to this bar would put on the screen."""

    @abstractmethod
    def page_label(self) -> str: ...

    @abstractmethod
    def turn_by_hand(self, by: int) -> None: ...


class OwnBook(Book):
    """Pages that no other stand need share. A turn by hand tells the tracker where to look."""

    def __init__(
        self,
        folder: str,
        leaves: Sequence[Leaf],
        layout: Layout,
        piece: Piece,
        submit: Submit,
        page_count: int | None,
        pictures_per_page: int,
    ) -> None:
        super().__init__(folder, leaves, layout)
        self._openings, self._due = openings_of(leaves, layout)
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
        if self.opening(by):
            self.step(by)
            self._submit(LookAt(bars_in(self.opening())))

    def opening(self, ahead: int = 0) -> Opening:
        index = self._turner.page + ahead - 1
        return self._openings[index] if 0 <= index < len(self._openings) else ()

    def opening_for(self, bar: int) -> Opening:
        return self._openings[self._due.page_of(bar) - 1]

    def page_label(self) -> str:
        pages = [-(-leaf.picture // self._per_page) for leaf in self.opening()]
        return _label(pages, self._page_count)


class SharedBook(Book):
    """The daemon's pages. A turn by hand turns the daemon, and so every stand that shows them."""

    def __init__(self, folder: str, layout: Layout, pager: Pager) -> None:
        super().__init__(folder, pager.leaves, layout)
        self.last_picture = pager.count
        self._pager = pager
        self._width = 2 if layout is Layout.TWO else 1

    def turn_by_hand(self, by: int) -> None:
        if opening := self.opening(by):
            self._pager.turn_to(next((leaf for leaf in opening if leaf.bars), opening[0]).picture)

    def opening(self, ahead: int = 0) -> Opening:
        return self._around(self._pager.page + ahead * self._width)

    def opening_for(self, bar: int) -> Opening:
        picture = self.picture_of(bar)
        return self._around(picture) if picture else ()

    def page_label(self) -> str:
        return _label([leaf.picture for leaf in self.opening()], self._pager.count)

    def _around(self, picture: int) -> Opening:
        first_with_music = self.leaves[0].picture if self.leaves else 1  # it lies on the left
        left = picture - (picture - first_with_music) % self._width
        pictures = range(max(left, 1), min(left + self._width, self._pager.count + 1))
        return tuple(map(self._pager.leaf, pictures))


def _label(pages: list[int], count: int | None) -> str:
    return "\N{EN DASH}".join(map(str, dict.fromkeys(pages))) + (f" / {count}" if count else "")
