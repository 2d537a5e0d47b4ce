"""Chooses the pages of a piece: those that are named, taught or guessed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from follower._support.messages import counted
from follower.errors import FollowerError
from follower.pages.maps.files import MapFiles, read_map, usual_map
from follower.pages.maps.format import NO_MUSIC, UNKNOWN, listed_entries
from follower.pages.maps.pdf_pages import Entries, PdfPages, first_bars, page_list, pages_by_hand, pdf_pages
from follower.pages.page_map import PageMap, default_pages
from follower.score.model import Score


def find_page_map(
    score: Score, path: Path, *, pdf: Path | None = None, names: Sequence[str] = (), teach: bool = False
) -> PageMap:
    """The pages of the score at `path`: those named, else a taught map, else the score's own.

    With a PDF the result is a `PdfPages`, whose page numbers are those of the PDF.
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
    if list(names) == [UNKNOWN] * count:
        return pages_by_hand(score, count)
    if names:
        entries, listed = listed_entries(score, names, count)
        if listed != count:
            raise FollowerError(
                f"--pages gives {counted(listed, 'page')}, but {pdf} has {count}: "
                f"give the first bar of each page, or {NO_MUSIC} for a page without music"
            )
    if teach:  # no page is turned, and so none misleads the tracker, until the player has taught it
        return pages_by_hand(score, count, entries)
    if entries := entries or _stored(score, [files.own(), *files.unbound()], pdf, count)[0]:
        return pdf_pages(score, entries, count) if first_bars(entries) else pages_by_hand(score, count)
    own = (1,) if count == 1 else default_pages(score).first_bars
    if len(own) == count:
        return replace(pdf_pages(score, dict(enumerate(own, 1)), count), guessed=count > 1)
    return pages_by_hand(score, count)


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


def map_warning(path: Path, pdf: Path | None, pages: PageMap) -> str:
    """What the player should know about the pages found for the score at `path`; empty if all is well."""
    if not (pdf and isinstance(pages, PdfPages)):
        return ""
    if pages.guessed:
        warning = "The turns are guessed from the score. If they are wrong, use --teach."
    elif pages.by_hand:
        warning = "These pages are not taught, so they turn only by hand. Use --teach or --pages."
    else:
        unknown = page_list(pages.unknown)
        return f"Not yet known: {unknown}. Turn there by hand, or use --teach." if pages.unknown else ""
    if others := MapFiles(path, pdf).namesakes():
        warning += f" {others[0].name} is for another PDF of this name."
    return warning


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
    names = {page: f"@{bar}" for page, bar in first_bars(pages.entries).items()}
    names |= dict.fromkeys(pages.unknown, UNKNOWN)
    return tuple(names.get(page, NO_MUSIC) for page in range(1, pages.pdf_count + 1))
