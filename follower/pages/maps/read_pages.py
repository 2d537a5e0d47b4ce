"""The page map that follows from the layout of pages that were read."""

from dataclasses import replace

from follower.pages.maps.pdf_pages import Entries, PdfPages, out_of_order, pdf_pages
from follower.score.model import Score
from follower.score.omr.layout import Layout, PageStatus


def pages_from_layout(score: Score, layout: Layout, given: Entries, is_the_score: bool) -> PdfPages:
    """The pages to turn. Entries that the player has `given` win, and the layout supplies the others.

    `is_the_score` says that the score was read from these pages. A bar that the player has put on another
    page than the layout loses its box.
    """
    found = _entries(layout)
    fitting = {page: bar for page, bar in found.items() if not out_of_order(given, page, bar)}
    entries = {**fitting, **given}
    pages = pdf_pages(score, entries if any(entries.values()) else found, len(layout.pages))
    bars = tuple(
        printed if printed and printed.page == pages.number(pages.page_of(bar)) else None
        for bar, printed in enumerate(layout.bars, 1)
    )
    return replace(pages, entries=given, layout=replace(layout, bars=bars), lacks_unknown=is_the_score)


def _entries(layout: Layout) -> Entries:
    """A page with staves but no bars is left unknown if it lies within the piece, or cannot be read."""
    starts = layout.first_bars()
    first, last = min(starts), max(starts)
    blank = [
        number
        for number, page in enumerate(layout.pages, 1)
        if page.status is PageStatus.NO_MUSIC
        or not (first <= number <= last or page.status is PageStatus.UNREADABLE)
    ]
    return {**dict.fromkeys(blank), **starts}
