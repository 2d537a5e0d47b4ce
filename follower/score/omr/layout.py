"""Where a score's bars are on its pages. All places are fractions of the upright page, from its top left."""

from bisect import bisect_right
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Point(NamedTuple):
    page: int
    x: float
    y: float


class PageStatus(StrEnum):
    READ = "read"
    DOUBTFUL = "doubtful"  # read, but likely with many mistakes
    NO_MUSIC = "no music"  # a title page, a preface or a blank
    UNREADABLE = "unreadable"  # damaged, or with staves that could not be read


class SystemLayout(NamedTuple):
    box: Box
    staves: tuple[Box, ...]


class PageLayout(NamedTuple):
    status: PageStatus
    remark: str  # why it is doubtful or unreadable
    rotation: int  # degrees clockwise that set it upright
    systems: tuple[SystemLayout, ...]


class BarLayout(NamedTuple):
    page: int  # from 1
    system: int  # index into that page's systems
    box: Box  # from the top line of the system to its bottom line; the bars of a multi-bar rest share one
    anchors: tuple[tuple[float, float], ...]  # quarters into the bar, and x; from its start to its end

    def x_at(self, offset: float) -> float:
        after = min(max(bisect_right(self.anchors, (offset, 2)), 1), len(self.anchors) - 1)
        (start, left), (end, right) = self.anchors[after - 1 : after + 1]
        return left + (right - left) * min(max((offset - start) / max(end - start, 1e-9), 0), 1)


@dataclass(frozen=True)
class Layout:
    pages: tuple[PageLayout, ...]  # all of the file's
    bars: tuple[BarLayout | None, ...]  # one for each written bar of the score; None if it is not printed
    beats_known: bool  # if not, the score's quarters only order its notes: show no beat and no tempo

    def locate(self, bar: int, offset: float) -> Point | None:
        """The point for a written bar, from 1, and quarters into it. Its y is the middle of the system."""
        if not (printed := self.bars[bar - 1]):
            return None
        return Point(printed.page, printed.x_at(offset), (printed.box.top + printed.box.bottom) / 2)

    def bar_near(self, point: Point) -> int | None:
        """The written bar nearest to a point, as for a tap. None on a page without bars."""

        def distance(box: Box) -> tuple[float, float]:
            return max(box.top - point.y, point.y - box.bottom, 0), max(
                box.left - point.x, point.x - box.right, 0
            )

        here = [
            (distance(bar.box), bar, n)
            for n, bar in enumerate(self.bars, 1)
            if bar and bar.page == point.page
        ]
        if not here:
            return None
        system = min(here, key=lambda each: each[0][0] + 0.2 * each[0][1])[1].system
        return min((across, n) for (_, across), bar, n in here if bar.system == system)[1]

    def first_bars(self) -> dict[int, int]:
        """For each page that has bars, in order: its number, and the first written bar on it."""
        firsts: dict[int, int] = {}
        for number, bar in enumerate(self.bars, 1):
            if bar:
                firsts.setdefault(bar.page, number)
        return firsts
