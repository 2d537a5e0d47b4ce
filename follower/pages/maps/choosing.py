"""Chooses the pages of a piece: those that are named, taught or guessed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from follower._support.messages import counted
from follower.errors import FollowerError
from follower.pages.maps.files import MapFiles, read_map, usual_map
from follower.pages.maps.format import NO_MUSIC, listed_entries
from follower.pages.maps.pdf_pages import first_bars, pdf_pages
from follower.pages.page_map import PageMap, default_pages
from follower.score.model import Score


def find_page_map(
    score: Score, path: Path, *, pdf: Path | None = None, names: Sequence[str] = (), teach: bool = False
) -> PageMap:
    """The pages of the score at `path`: those named, else a taught map, else the score's own.

    The result is a `PdfPages` if it can turn the PDF.
    """
    if teach and not pdf:
        raise FollowerError("--teach learns the pages of a PDF: name it with --pdf")
    files = MapFiles(path, pdf) if pdf else None
    count = files.count if files else None
    if names:
        entries, listed = listed_entries(score, names, count)
        if count and listed != count:
            raise FollowerError(
                f"--pages gives {counted(listed, 'page')}, but {pdf} has {count}: "
                f"give the first bar of each page, or {NO_MUSIC} for a page without music"
            )
        return pdf_pages(score, entries, listed)
    if teach:  # no page is turned, and so none misleads the tracker, until the player has taught it
        return PageMap((1,), len(score.bars))
    for file in [files.own(), *files.unbound()] if files else [usual_map(path)]:
        if file and file.is_file():
            entries, listed = read_map(file, score, pdf, count)
            if first_bars(entries):
                return pdf_pages(score, entries, listed)
    own = PageMap((1,), len(score.bars)) if count == 1 else default_pages(score)
    if own.count == count:
        return replace(pdf_pages(score, dict(enumerate(own.first_bars, 1)), count), guessed=count > 1)
    return own


def page_map_path(path: Path, pdf: Path | None) -> Path:
    """The map that is read for the score at `path` and this PDF, or else where one would be saved."""
    if not pdf:
        return usual_map(path)
    files = MapFiles(path, pdf)
    return files.own() or next(iter(files.unbound()), None) or files.target()
