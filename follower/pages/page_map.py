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
    first_bars: tuple[int, ...]  # written bars, from 1, rising
    bar_count: int

    @property
    def count(self) -> int:
        return len(self.first_bars)

    def page_of(self, bar: int) -> int:
        return max(bisect_right(self.first_bars, bar), 1)

    def bars_of(self, page: int) -> range:
        end = self.first_bars[page] if page < self.count else self.bar_count + 1
        return range(self.first_bars[page - 1], end)


def default_pages(score: Score) -> PageMap:
    """The score's own page breaks, or else pages of equal length."""
    count = len(score.bars)
    breaks = [bar for bar in range(2, count + 1) if score.bars[bar - 1].starts_page]
    return PageMap((1, *breaks) if breaks else tuple(range(1, count + 1, BARS_PER_PAGE)), count)


def named_pages(score: Score, names: Iterable[str | int]) -> PageMap:
    """Pages from the names of their first bars. Page 1 may be left out, and it always holds a pickup."""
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
