"""How pages are put on a screen: one, two side by side, or in halves that are replaced by turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from follower.pages.page_map import PageMap


class Layout(StrEnum):
    ONE = "one"
    TWO = "two"
    HALF = "half"


@dataclass(frozen=True)
class Page:
    """A picture, or half of one, and the written bars on it."""

    picture: int
    bars: range


Spread = tuple[Page, ...]  # what is on the screen at one time, in reading order


def pages_of(pages: PageMap, pictures: Sequence[int]) -> list[Page]:
    return [Page(picture, pages.bars_of(page)) for page, picture in enumerate(pictures, 1)]


def halved(leaves: Sequence[Page]) -> list[Page]:
    """Each leaf as an upper and a lower half, on the guess that its bars are spread evenly."""
    halves = []
    for leaf in leaves:
        middle = (len(leaf.bars) + 1) // 2
        halves += [Page(leaf.picture, leaf.bars[:middle]), Page(leaf.picture, leaf.bars[middle:])]
    return halves


def spreads_of(leaves: Sequence[Page], layout: Layout) -> tuple[list[Spread], PageMap]:
    """The spreads, and a page map of the bars at which each is due, for a `Turner` to turn."""
    spreads: list[Spread]
    if layout is Layout.HALF and len(leaves) > 1:
        # A half gives way only when the player is well into the one after it.
        spreads = list(pairwise(leaves))
        due = [first.bars[min(max(len(first.bars) // 2, 2), len(first.bars) - 1)] for first, _ in spreads]
    else:
        step = 2 if layout is Layout.TWO else 1
        spreads = [tuple(leaves[index : index + step]) for index in range(0, len(leaves), step)]
        due = [spread[0].bars.start for spread in spreads]
    return spreads, PageMap((1, *due[1:]), leaves[-1].bars.stop - 1)


def bars_in(spread: Spread) -> range:
    music = [leaf.bars for leaf in spread if leaf.bars]
    return range(music[0].start, music[-1].stop) if music else range(0)
