"""Which bar begins each page of a PDF: typed, taught or guessed, and the file that keeps it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

from follower.config.values import bars
from follower.errors import FollowerError
from follower.files import read_toml, write_atomically
from follower.messages import counted, printable
from follower.score.model import Score
from follower.score.names import bar_name
from follower.turning.pages import PageMap, default_pages, named_pages

VERSION = 1
NO_MUSIC = "-"

_KINDS = {
    "version": (int, "a whole number"),
    "pdf": (str, "a file name in quotes"),
    "pdf_pages": (int, "a whole number"),
    "bars": (int, "a whole number"),
    "first_page": (int, "a whole number"),
    "unfinished": (bool, "true or false"),
    "pages": (list | str, "a list of bars, such as [1, 13, 25]"),
}


@dataclass(frozen=True)
class PdfPages(PageMap):
    """A page map that knows where in a PDF its pages are."""

    sheets: tuple[int, ...]  # for each page, its number in the PDF, from 1
    unfinished: bool = False  # teaching stopped before the end of the piece
    guessed: bool = False  # the score's default pages, which happen to be as many as the PDF's


def find_page_map(
    score: Score, path: Path, *, pdf: Path | None = None, names: Sequence[str] = (), teach: bool = False
) -> PageMap:
    """The pages of the score at `path`: those named, else a taught map, else the score's own.

    The result is a `PdfPages` if it can turn the PDF.
    """
    if teach and not pdf:
        raise FollowerError("--teach learns the pages of a PDF: name it with --pdf")
    count = _count_pages(pdf) if pdf else 0
    if names:
        pages, listed = _named(score, names)
        if pdf and listed != count:
            raise FollowerError(
                f"--pages gives {counted(listed, 'page')}, but {pdf} has {count}: "
                f"give the first bar of each page, or {NO_MUSIC} for a page without music"
            )
        return pages
    if teach:  # no page is turned, and so none misleads the tracker, until the player has taught it
        return PageMap((1,), len(score.bars))
    file = page_map_path(path, pdf)
    if file.exists():
        return read_page_map(file, score, pdf)
    own = PageMap((1,), len(score.bars)) if count == 1 else default_pages(score)
    if own.count == count:
        return PdfPages(own.first_bars, own.bar_count, tuple(range(1, count + 1)), guessed=count > 1)
    return own


def page_map_path(path: Path, pdf: Path | None) -> Path:
    """Beside the score: `NAME.pages.toml`, or `NAME.PDFNAME.pages.toml` if that is for another PDF."""
    usual = path.parent / f"{path.stem}.pages.toml"
    if not pdf:
        return usual
    own = path.parent / f"{path.stem}.{pdf.stem}.pages.toml"
    if own.exists() or (usual.exists() and not _is_for(read_toml(usual), pdf)):
        return own
    return usual


def read_page_map(file: Path, score: Score, pdf: Path | None) -> PdfPages:
    table = read_toml(file)
    try:
        _check_kinds(table)
        pages, listed = _read_pages(table, score)
        if pdf:
            _check_fit(table, listed, pdf)
    except FollowerError as error:
        raise FollowerError(f"{file}: {error}; correct or delete that file, or use --teach") from None
    return pages


def write_page_map(file: Path, score: Score, pdf: Path, count: int, pages: PdfPages) -> None:
    starts = dict(zip(pages.sheets, pages.first_bars, strict=True))
    lines = [
        "# Where the pages of a PDF begin, for follower. You may edit this file.",
        f"version = {VERSION}",
        f"pdf = {_quoted(pdf.name)}",
        f"pdf_pages = {count}",
        f"bars = {len(score.bars)}  # written bars in the score",
        f"first_page = {pages.sheets[0]}  # the page of the PDF on which the music begins",
        *(["unfinished = true  # teaching stopped before the end"] if pages.unfinished else []),
        f'pages = [  # the first bar of each page from there on; "{NO_MUSIC}" for a page without music',
        *(
            f"    {_quoted(bar_name(score, starts[sheet]) if sheet in starts else NO_MUSIC)},  # page {sheet}"
            for sheet in range(pages.sheets[0], pages.sheets[-1] + 1)
        ),
        "]",
    ]
    write_atomically(file, "\n".join(lines) + "\n")


def _check_kinds(table: dict[str, Any]) -> None:
    version = table.get("version", VERSION)
    if version != VERSION:
        raise FollowerError(f"it has version {version!r}, and this follower reads version {VERSION}")
    for key, value in table.items():
        if key not in _KINDS:
            raise FollowerError(f"unknown key {key!r} (the keys are {', '.join(_KINDS)})")
        kind, description = _KINDS[key]
        if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
            raise FollowerError(f"{key} must be {description}")
    if "pages" not in table:
        raise FollowerError("it lacks the first bar of each page, such as pages = [1, 13, 25]")


def _read_pages(table: dict[str, Any], score: Score) -> tuple[PdfPages, int]:
    if table.get("bars", len(score.bars)) != len(score.bars):
        raise FollowerError(f"it is for a score of {table['bars']} bars, and this has {len(score.bars)}")
    first_page = table.get("first_page", 1)
    if first_page < 1:
        raise FollowerError("first_page counts from 1")
    entries = table["pages"]
    if isinstance(entries, str):
        entries = bars(entries) if entries.strip() else ()
    pages, listed = _named(score, [str(entry) for entry in entries if str(entry).strip()], first_page)
    return replace(pages, unfinished=table.get("unfinished", False)), listed


def _check_fit(table: dict[str, Any], listed: int, pdf: Path) -> None:
    count = _count_pages(pdf)
    # A map that says where it lies in the PDF may end before the PDF does.
    expected = table.get("pdf_pages", count if "first_page" in table else listed)
    if expected != count or listed > count:
        pages = counted(max(expected, listed), "page")
        raise FollowerError(f"it is for a PDF of {pages}, and {pdf} has {count}")


def _named(score: Score, names: Sequence[str], first_page: int = 1) -> tuple[PdfPages, int]:
    """The pages with music, and the number of the last page that is listed."""
    music = {sheet: name for sheet, name in enumerate(names, first_page) if name.strip() != NO_MUSIC}
    if not music:
        raise FollowerError("no page is given a first bar")
    # MIDI has no final barline, so other programs may count one more bar, in which no note begins.
    if not score.notated and music[max(music)].strip(" @") == str(len(score.bars) + 1):
        del music[max(music)]
    pages = named_pages(score, music.values())
    if pages.count == len(music):
        return PdfPages(pages.first_bars, pages.bar_count, tuple(music)), first_page + len(names) - 1
    if names[0].strip() == NO_MUSIC:
        raise FollowerError("the first page with music must begin at the first bar")
    return _named(score, ["@1", *names], first_page)  # the first page went without saying


def _is_for(table: dict[str, Any], pdf: Path) -> bool:
    def plain(name: object) -> str:
        return normalize("NFC", printable(str(name))).casefold()

    return plain(table.get("pdf", pdf.name)) == plain(pdf.name)


def _count_pages(pdf: Path) -> int:
    from follower.viewer.pdf import count_pages  # pdfium loads only when there is a PDF

    return count_pages(pdf)


def _quoted(text: str) -> str:
    return json.dumps(printable(text), ensure_ascii=False)
