"""Which bars stand on which page."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from follower.errors import FollowerError
from follower.score.model import Score
from follower.score.names import bar_name, find_bar

BARS_PER_PAGE = 16


@dataclass(frozen=True)
class PageMap:
    """Which written bars are on which page. `named_pages` makes one from printed numbers and marks.

    A page's index counts the pages with bars, from 1. Its number is the one that users see. They are the
    same here. In a PDF, whose map is a `PdfPages`, pages without music have numbers too.

    Parameters
    ----------
    first_bars : tuple of int
        The written bar that begins each page, rising from 1.
    bar_count : int
        The number of written bars in the score.

    Examples
    --------
    >>> pages = PageMap((1, 9, 17), 32)
    >>> pages.count, pages.page_of(12), pages.bars_of(3)
    (3, 2, range(17, 33))
    """

    first_bars: tuple[int, ...]
    bar_count: int

    @property
    def count(self) -> int:
        return len(self.first_bars)

    @property
    def last_number(self) -> int:
        return self.count

    def page_of(self, bar: int) -> int:
        """The index of the page with a written bar."""
        return max(bisect_right(self.first_bars, bar), 1)

    def bars_of(self, page: int) -> range:
        """The written bars of the page with this index."""
        end = self.first_bars[page] if page < self.count else self.bar_count + 1
        return range(self.first_bars[page - 1], end)

    def number(self, index: int) -> int:
        return index

    def index(self, number: int) -> int | None:
        """None for a page that has no bars."""
        return number if 1 <= number <= self.count else None

    def bars_on(self, number: int) -> range:
        """The written bars that are printed on the page with this number."""
        index = self.index(number)
        return self.bars_of(index) if index else range(0)

    def may_continue_on(self, index: int, number: int) -> bool:
        """Whether some bars of the page at `index` may really be on the unknown page `number`."""
        return False

    def missing_before(self, index: int) -> int | None:
        """The number of a page just before the one at `index`, whose music is missing from the score."""
        return None

    def locate(self, bar: int, offset: float) -> tuple[int, float, float] | None:
        """The page number, x and y of a place, as fractions from the top left; None if it is not known."""
        return None

    def spread(self, number: int, width: int) -> range:
        """The numbers shown with a page, `width` at a time. The first page with music lies on the left."""
        left = number - (number - self.number(1)) % width
        return range(max(left, 1), min(left + width, self.last_number + 1))

    def turned(self, number: int, by: int, width: int = 1) -> int:
        """The first page with music of the spread `by` turns on; the same page past either end."""
        spread = self.spread(number + by * width, width)
        return next(filter(self.index, spread), spread[0]) if spread else number


def default_pages(score: Score) -> PageMap:
    """The score's own page breaks, or else pages of equal length."""
    count = len(score.bars)
    breaks = [bar for bar in range(2, count + 1) if score.bars[bar - 1].starts_page]
    return PageMap((1, *breaks) if breaks else tuple(range(1, count + 1, BARS_PER_PAGE)), count)


def named_pages(score: Score, names: Iterable[str | int]) -> PageMap:
    """Make a page map from the name of each page's first bar.

    Parameters
    ----------
    score : Score
        From `load_score`.
    names : iterable of str or int
        Printed bar numbers, rehearsal marks, or written bars such as "@13", in order. The first page may be
        left out; a pickup always belongs to it.

    Returns
    -------
    PageMap

    Raises
    ------
    FollowerError
        If a name is unknown or ambiguous, or the bars are out of order.

    Examples
    --------
    >>> from follower import load_score
    >>> from follower.demo import SCORE_PATH
    >>> named_pages(load_score(SCORE_PATH), [9, "A"]).first_bars
    (1, 9, 17)
    """
    bars = [find_bar(score, name) for name in names]
    check_order(score, bars)
    names_first_page = bool(bars) and (bars[0] == 1 or (bars[0] == 2 and score.bars[1].number == "1"))
    return PageMap((1, *bars[names_first_page:]), len(score.bars))


def check_order(score: Score, first_bars: Iterable[int]) -> None:
    for earlier, later in pairwise(first_bars):
        if later <= earlier:
            raise FollowerError(
                f"pages must be in order, but bar {bar_name(score, later)} "
                f"does not come after bar {bar_name(score, earlier)}"
            )
