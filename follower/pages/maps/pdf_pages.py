"""What is known of each page of a PDF, and the pages to turn that follow from it."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from follower.pages.page_map import PageMap
from follower.score.model import Score
from follower.score.omr.layout import Layout

MAX_PAGES = 5000

# By the PDF's own page number: the written bar that begins the page, or None if it has no music.
# A page that is left out is not yet known. Bars rise with the pages.
Entries = Mapping[int, int | None]


@dataclass(frozen=True)
class PdfPages(PageMap):
    """A page map that knows where in a PDF its pages are.

    The bars of an unknown page count to the page before it.
    """

    numbers: tuple[int, ...]  # for each page with bars, its number in the PDF, from 1
    pdf_count: int  # of all pages in the PDF
    unknown: tuple[int, ...] = ()  # pages of the PDF that may have music, from a bar that is not known
    guessed: bool = False  # the score's default pages, which happen to be as many as the PDF's
    by_hand: bool = False  # no page turns by itself
    first_printed: int = field(default=1, compare=False)  # the PDF may begin with a later movement
    entries: Entries = field(default_factory=dict, compare=False)  # those that were taught, typed or guessed
    layout: Layout | None = field(default=None, compare=False)  # where the bars are, if the pages were read
    lacks_unknown: bool = False  # the score was read from these pages, so it lacks the unknown ones' bars
    warning: str = field(default="", compare=False)  # what the player should know about these pages

    @property
    def last_number(self) -> int:
        return self.pdf_count

    def number(self, index: int) -> int:
        return self.numbers[index - 1]

    def index(self, number: int) -> int | None:
        index = bisect_right(self.numbers, number)
        return index if index and self.numbers[index - 1] == number and not self.by_hand else None

    def bars_on(self, number: int) -> range:
        bars = super().bars_on(number)
        return range(max(bars.start, self.first_printed), bars.stop) if bars else bars

    def may_continue_on(self, index: int, number: int) -> bool:
        return self.by_hand or (bisect_right(self.numbers, number) == index and number in self.unknown)

    def missing_before(self, index: int) -> int | None:
        if not self.lacks_unknown or index == 1:
            return None
        return next(
            (page for page in self.unknown if self.number(index - 1) < page < self.number(index)), None
        )

    def locate(self, bar: int, offset: float) -> tuple[int, float, float] | None:
        return self.layout.locate(bar, offset) if self.layout else None


def pdf_pages(score: Score, entries: Entries, count: int) -> PdfPages:
    """The pages to turn in a PDF of `count` pages. At least one entry must be a bar."""
    starts = first_bars(entries)
    unknown = unknown_pages(score, entries, count)
    if unknown and unknown[0] < min(starts):  # the earlier bars are somewhere from this page on
        starts = {unknown[0]: 1, **starts}
    first, *later = starts.values()
    first = with_pickup(score, first)
    return PdfPages(
        (1, *later), len(score.bars), tuple(starts), count, unknown, first_printed=first, entries=entries
    )


def pages_by_hand(score: Score, count: int, entries: Entries | None = None) -> PdfPages:
    """A PDF of `count` pages that turn only by hand. `entries` are kept for the page map learner."""
    unknown = tuple(range(1, count + 1))
    return PdfPages((1,), len(score.bars), (1,), count, unknown, by_hand=True, entries=entries or {})


def first_bars(entries: Entries) -> dict[int, int]:
    """The entries of the pages with music, in order."""
    return {page: bar for page, bar in sorted(entries.items()) if bar}


def unknown_pages(score: Score, entries: Entries, count: int) -> tuple[int, ...]:
    """The pages without an entry, except those before the page on which the score begins."""
    opening = (page for page, bar in first_bars(entries).items() if with_pickup(score, bar) == 1)
    return tuple(page for page in range(next(opening, 1), count + 1) if page not in entries)


def out_of_order(entries: Entries, page: int, bar: int | None) -> list[int]:
    """The other pages whose entries cannot stand if `page` begins at `bar`."""
    return [
        other
        for other, start in first_bars(entries).items()
        if bar and ((other < page and start >= bar) or (other > page and start <= bar))
    ]


def movement_start(score: Score, bar: int) -> int:
    """The first written bar of the movement that holds `bar`."""
    while bar > 1 and score.bars[bar - 2].movement == score.bars[bar - 1].movement:
        bar -= 1
    return bar


def with_pickup(score: Score, bar: int) -> int:
    """The pickup, if `bar` is the bar 1 that follows one; otherwise `bar`."""
    follows_pickup = score.bars[bar - 1].number == "1" and movement_start(score, bar) == bar - 1
    return bar - 1 if follows_pickup else bar


def opens_movement(score: Score, bar: int) -> bool:
    return with_pickup(score, bar) == movement_start(score, bar)


def page_list(pages: Sequence[int]) -> str:
    """Rising page numbers in words, such as `page 3` or `pages 3, 5-7`."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda at: at[1] - at[0])]
    spans = [f"{run[0]}\N{EN DASH}{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return f"page{'s' * (len(pages) > 1)} {', '.join(spans)}"
