"""Where the bars and systems lie on a PDF's page, as fractions from its top left."""

from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

from follower.pages.maps.pdf_pages import PdfPages
from follower.score.omr.layout import BarLayout

_REACH = 1.4  # staff heights above and below a system, for ledger lines, dynamics and words


class HalfCut(NamedTuple):
    """The gap between two systems at which a page is halved."""

    bar: int  # the first below it
    top: float
    bottom: float


def describe_bars(pages: PdfPages, number: int) -> dict[str, Any]:
    """A page's bars for a stand. Each box is [bar, left, top, right, bottom].

    If the page was read, the boxes are `exact`. `staff` is then the height of a staff, and `cut` the heights
    between which to halve it.
    """
    bars, placed = pages.bars_on(number), _placed(pages, number)
    if not (placed and pages.layout):
        return {"boxes": _guess_boxes(bars), "last": bars.stop - 1, "exact": False}
    page = pages.layout.pages[number - 1]
    staff = page.systems[0].staves[0]
    height = staff.bottom - staff.top
    firsts = [placed[0], *(each for before, each in pairwise(placed) if each[1].box != before[1].box)]
    lowest = min(max(printed.box.bottom for _, printed in placed) + 2 * _REACH * height, 1.0)
    cut = half_cut(pages, number) or HalfCut(0, lowest, lowest)
    margin = 0.3 * (cut.bottom - cut.top)  # ledger lines have little ink, so a cut must keep clear of them
    return {
        "boxes": [[bar, *printed.box] for bar, printed in firsts],
        "last": placed[-1][0],
        "exact": True,
        "staff": height,
        "cut": [cut.top + margin, cut.bottom - margin],
    }


class PrintedLines(NamedTuple):
    """The systems of a PDF. The sizes are those of a usual one, as fractions of its page."""

    starts: list[tuple[int, int]]  # the page and first written bar of each
    width: float
    height: float  # with its margins
    staff: float


def printed_lines(pages: PdfPages) -> PrintedLines | None:
    """None unless every page with music was read."""
    starts, sizes = [], []
    for number in pages.numbers:
        if pages.unknown or not pages.layout or not (placed := _placed(pages, number)):
            return None
        if any(printed.page != number for _, printed in placed):
            return None  # a taught entry overrules the reading
        for index, bars in groupby(placed, lambda each: each[1].system):
            box, staves = pages.layout.pages[number - 1].systems[index]
            staff = staves[0].bottom - staves[0].top
            starts.append((number, next(bars)[0]))
            sizes.append((box.right - box.left, box.bottom - box.top + 2 * _REACH * staff, staff))
    width, height, staff = map(median, zip(*sizes, strict=True))
    return PrintedLines(starts, width, height, staff)


def half_cut(pages: PdfPages, number: int) -> HalfCut | None:
    """The gap nearest the middle with all earlier bars above it and all later ones below, if there is one."""
    placed = _placed(pages, number)
    cuts = [
        HalfCut(
            bar, max(each.box.bottom for _, each in placed[:at]), min(each.box.top for _, each in placed[at:])
        )
        for at, (bar, printed) in enumerate(placed)
        if at and printed.system != placed[at - 1][1].system
    ]
    gaps = (cut for cut in cuts if cut.top < cut.bottom)
    return min(gaps, key=lambda cut: abs(cut.top + cut.bottom - 1), default=None)


def middle_bar(pages: PdfPages, number: int) -> int | None:
    """The first bar of a page's lower half; a guess if it was not read. None if it cannot be halved."""
    if _placed(pages, number):
        return cut.bar if (cut := half_cut(pages, number)) else None
    bars = pages.bars_on(number)
    return bars[(len(bars) + 1) // 2] if len(bars) > 1 else None


def _placed(pages: PdfPages, number: int) -> list[tuple[int, BarLayout]]:
    if not pages.layout:
        return []
    return [(bar, printed) for bar in pages.bars_on(number) if (printed := pages.layout.bars[bar - 1])]


def _guess_boxes(bars: range) -> list[list[float]]:
    """A band of the page for each bar, wide enough to hold it if the bars are spread about evenly."""
    margin, reach = 0.08, 0.12
    boxes = []
    for index, bar in enumerate(bars):
        middle = margin + reach / 2 + (1 - 2 * margin - reach) * index / max(len(bars) - 1, 1)
        boxes.append([bar, 0.0, max(middle - reach, 0.0), 1.0, min(middle + reach, 1.0)])
    return boxes
