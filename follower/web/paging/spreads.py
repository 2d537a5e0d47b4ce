"""How pages are put on a screen: line by line, one, two side by side, or in halves."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from follower.pages.maps.pdf_pages import PdfPages
from follower.pages.page_map import PageMap
from follower.web.paging.boxes import middle_bar


class Layout(StrEnum):
    ROLLING = "rolling"
    ONE = "one"
    TWO = "two"
    HALF = "half"


@dataclass(frozen=True)
class Page:
    """A picture, or a half or a line of one, and the written bars on it."""

    picture: int
    bars: range


Spread = tuple[Page, ...]  # what is on the screen at one time, in reading order


def pages_of(page_map: PageMap) -> list[Page]:
    """The pages that have bars."""
    numbers = map(page_map.number, range(1, page_map.count + 1))
    return [Page(number, bars) for number in numbers if (bars := page_map.bars_on(number))]


def lines_of(starts: Sequence[tuple[int, int]], bar_count: int) -> list[Page]:
    """The lines that begin with these pictures and written bars."""
    stops = [*(bar for _, bar in starts[1:]), bar_count + 1]
    return [Page(picture, range(bar, stop)) for (picture, bar), stop in zip(starts, stops, strict=True)]


def halved(pdf: PdfPages) -> list[Page]:
    """Each page as an upper and a lower half; none if any is unknown or cannot be halved.

    The last page may be an upper half alone.
    """
    pages, halves = pages_of(pdf), []
    for page in pages if not pdf.unknown else ():
        if middle := middle_bar(pdf, page.picture):
            halves.append(Page(page.picture, range(page.bars.start, middle)))
            halves.append(Page(page.picture, range(middle, page.bars.stop)))
        elif page is pages[-1] and pdf.layout:
            halves.append(page)
        else:
            return []
    return halves


def spreads_of(pages: Sequence[Page], layout: Layout) -> tuple[list[Spread], PageMap]:
    """The spreads, and a page map of the bars at which each is due, for a `Turner` to turn."""
    spreads: list[Spread]
    if layout is Layout.HALF and len(pages) > 1:
        # A half is replaced only when the player is well into the one after it.
        spreads = list(pairwise(pages))
        due = [first.bars[min(max(len(first.bars) // 2, 2), len(first.bars) - 1)] for first, _ in spreads]
    else:
        step = 2 if layout is Layout.TWO else 1
        spreads = [tuple(pages[index : index + step]) for index in range(0, len(pages), step)]
        due = [spread[0].bars.start for spread in spreads]
    return spreads, PageMap((1, *due[1:]), pages[-1].bars.stop - 1)


def bars_in(spread: Spread) -> range:
    music = [page.bars for page in spread if page.bars]
    return range(music[0].start, music[-1].stop) if music else range(0)
