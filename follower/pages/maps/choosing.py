"""Chooses the pages of a piece: those that are named, taught, read or guessed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from follower._support.messages import counted
from follower.errors import FollowerError
from follower.pages.maps.files import MapFiles, read_map, usual_map
from follower.pages.maps.format import NO_MUSIC, UNKNOWN, listed_entries
from follower.pages.maps.pdf_pages import Entries, PdfPages, first_bars, page_list, pages_by_hand, pdf_pages
from follower.pages.maps.read_pages import pages_from_layout
from follower.pages.page_map import PageMap, default_pages
from follower.score.model import Score
from follower.score.omr.layout import Layout


def find_page_map(
    score: Score,
    path: Path,
    *,
    pdf: Path | None = None,
    names: Sequence[str] = (),
    teach: bool = False,
    read: Callable[[Path], Layout] | None = None,
) -> PageMap:
    """The pages of the score at `path`: those named, else those taught, else those read, else the score's.

    With a PDF the result is a `PdfPages`, whose page numbers are those of the PDF. `read` gives the score's
    layout in a PDF, or raises FollowerError.
    """
    if not pdf:
        if teach:
            raise FollowerError("--teach learns the pages of a PDF: name it with --pdf")
        entries, listed = listed_entries(score, names, None) if names else _stored(score, [usual_map(path)])
        if not entries:
            return default_pages(score)
        return PageMap(pdf_pages(score, entries, listed).first_bars, len(score.bars))
    files = MapFiles(path, pdf)
    count, entries = files.count, {}
    if names and list(names) != [UNKNOWN] * count:
        entries, listed = listed_entries(score, names, count)
        if listed != count:
            raise FollowerError(
                f"--pages gives {counted(listed, 'page')}, but {pdf} has {count}: "
                f"give the first bar of each page, or {NO_MUSIC} for a page without music"
            )
    if teach:  # no page is turned, and so none misleads the tracker, until the player has taught it
        return pages_by_hand(score, count, entries)
    if names and not first_bars(entries):
        return pages_by_hand(score, count)
    entries = entries or _stored(score, [files.own(), *files.unbound()], pdf, count)[0]
    layout, failure = None, ""
    try:
        layout = read(pdf) if read else None
    except FollowerError as error:
        failure = f"{error}. ".replace(str(pdf), pdf.name)
    if layout:
        pages = pages_from_layout(score, layout, entries, is_the_score=pdf == path)
        return replace(pages, warning=_unknown_warning("Not read", pages))
    if entries:
        pages = pdf_pages(score, entries, count)
        return replace(pages, warning=_unknown_warning("Not yet known", pages))
    return _guessed(score, files, failure[:1].upper() + failure[1:])


def _unknown_warning(words: str, pages: PdfPages) -> str:
    return (
        f"{words}: {page_list(pages.unknown)}. Turn there by hand, or use --teach." if pages.unknown else ""
    )


def _guessed(score: Score, files: MapFiles, failure: str) -> PdfPages:
    """The score's own pages if they are as many as the PDF's, or else pages that turn by hand."""
    if files.count == 1:
        return replace(pdf_pages(score, {1: 1}, 1), warning=failure.strip())
    own = default_pages(score).first_bars
    if len(own) == files.count:
        pages = replace(pdf_pages(score, dict(enumerate(own, 1)), files.count), guessed=True)
        warning = "The turns are guessed from the score. If they are wrong, use --teach."
    else:
        pages = pages_by_hand(score, files.count)
        warning = "These pages are not taught, so they turn only by hand. Use --teach or --pages."
    if others := files.namesakes():
        warning += f" {others[0].name} is for another PDF of this name."
    return replace(pages, warning=failure + warning)


def _stored(
    score: Score, files: Sequence[Path | None], pdf: Path | None = None, count: int | None = None
) -> tuple[Entries, int]:
    """The entries of the first map that gives any page a bar, and its number of pages."""
    for file in files:
        if file and file.is_file():
            entries, listed = read_map(file, score, pdf, count)
            if first_bars(entries):
                return entries, listed
    return {}, 0


def page_map_path(path: Path, pdf: Path | None) -> Path:
    """The map that is read for the score at `path` and this PDF, or else where one would be saved."""
    if not pdf:
        return usual_map(path)
    files = MapFiles(path, pdf)
    return files.own() or next(iter(files.unbound()), None) or files.target()


def page_names(pages: PageMap) -> tuple[str, ...]:
    """The `names` from which `find_page_map` makes these pages again."""
    if not isinstance(pages, PdfPages):
        return tuple(f"@{bar}" for bar in pages.first_bars)
    if pages.by_hand:
        return (UNKNOWN,) * pages.pdf_count
    names = {page: f"@{bar}" if bar else NO_MUSIC for page, bar in pages.entries.items()}
    return tuple(names.get(page, UNKNOWN) for page in range(1, pages.pdf_count + 1)) if names else ()
