"""The text of a page map. Version 1 lists the pages in order; version 2 may give each by its number."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from follower._support.messages import counted, printable
from follower.config import values
from follower.config.schema import setting, structure
from follower.errors import FollowerError
from follower.pages.maps.pdf_pages import MAX_PAGES, Entries, first_bars, opens_movement, with_pickup
from follower.pages.page_map import check_order
from follower.score.model import Score
from follower.score.names import bar_name, find_bar

VERSION = 2
NO_MUSIC = "-"
UNKNOWN = "?"

_whole = values.of_type(int, "a whole number, without quotes")
_file_name = values.of_type(str, "a file name in quotes")
_digest = values.of_type(str, "text in quotes")


def _version(value: object) -> object:
    if _whole(value) not in (1, VERSION):
        raise FollowerError(f"it has version {value!r}, and this follower reads versions 1 and {VERSION}")
    return value


@dataclass(frozen=True)
class _MapFile:
    version: int = setting(VERSION, _version)  # first, since a later version explains any other fault
    score: str = setting("", _file_name)
    pdf: str = setting("", _file_name)
    pdf_sha256: str = setting("", _digest)
    print_sha256: str = setting("", _digest)
    pdf_pages: int | None = setting(None, _whole)
    bars: int | None = setting(None, _whole)
    first_page: int | None = setting(None, _whole)
    unfinished: bool = setting(False, values.switch)
    pages: list[object] | str | dict[str, object] | None = setting(
        None, values.of_type(list | str | dict, "a list of bars, such as [1, 13, 25]")
    )


def format_map(score: Score, entries: Entries, count: int, identity: Mapping[str, str]) -> str:
    """The file for a PDF of `count` pages. `identity` holds the keys that name the score and the PDF."""
    lines = [
        "# Where the pages of a PDF begin, for follower. You may edit this file.",
        f"version = {VERSION}",
        *(f"{key} = {_quoted(value)}" for key, value in identity.items()),
        f"pdf_pages = {count}",
        f"bars = {len(score.bars)}  # written bars in the score",
        "",
        f"[pages]  # page = its first bar, or {NO_MUSIC} in quotes for no music; others are not yet known",
        *(f"{page} = {_quoted(entry_name(score, entries[page]))}" for page in sorted(entries)),
    ]
    return "\n".join(lines) + "\n"


def entry_name(score: Score, bar: int | None) -> str:
    """An entry as it is typed."""
    if not bar:
        return NO_MUSIC
    name = bar_name(score, bar)
    return f"@{bar}" if name in ("", NO_MUSIC, UNKNOWN) else name


def parse_map(table: dict[str, Any], score: Score, count: int | None, pdf: str) -> tuple[Entries, int]:
    """The entries of a file, and the number of pages. `count` is that of the PDF named `pdf`, if any."""
    file = structure(table, _MapFile)
    if (pages := file.pages) is None:
        raise FollowerError("it lacks the first bar of each page, such as pages = [1, 13, 25]")
    if file.first_page is not None and not 1 <= file.first_page <= MAX_PAGES:
        raise FollowerError(f"first_page counts from 1, up to {MAX_PAGES}")
    if file.bars not in (None, len(score.bars)):
        raise FollowerError(f"it is for a score of {file.bars} bars, and this has {len(score.bars)}")
    if isinstance(pages, dict):
        if file.first_page:
            raise FollowerError("first_page goes with a list of pages, not with [pages]")
        entries = _entries(score, _numbered(pages))
        last = max(entries, default=1)
    else:
        items = values.bars(pages) if isinstance(pages, str) and pages.strip() else pages
        names = [str(name) for name in items if str(name).strip()]
        entries, last = listed_entries(score, names, count, file.first_page)
    # A map that says where it lies in the PDF may end before the PDF does.
    placed = isinstance(pages, dict) or file.first_page
    unstated = count if count and placed else last
    expected = max(unstated if file.pdf_pages is None else file.pdf_pages, last)
    if count and expected != count:
        raise FollowerError(f"it is for a PDF of {counted(expected, 'page')}, and {pdf} has {count}")
    if expected > MAX_PAGES:
        raise FollowerError(f"it is for a PDF of {expected} pages, and the limit is {MAX_PAGES}")
    if not isinstance(pages, dict) and not file.unfinished:
        entries = {**entries, **dict.fromkeys(range(last + 1, expected + 1))}
    return entries, expected


def listed_entries(
    score: Score, names: Sequence[str], count: int | None, first_page: int | None = None
) -> tuple[Entries, int]:
    """The entries of a list of first bars for a PDF of `count` pages, and the last page that is listed."""
    start = first_page or 1
    entries = _entries(score, dict(enumerate(names, start)))
    last = start + len(names) - 1
    starts = first_bars(entries)
    if not starts and (score.notated or all(name.strip() in (NO_MUSIC, UNKNOWN) for name in names)):
        raise FollowerError("no page is given a first bar")
    page, bar = next(iter(starts.items()), (1, 0))
    may_follow_music = any(earlier not in entries for earlier in range(1, page))
    if bar and (may_follow_music or with_pickup(score, bar) == 1):
        return entries, last
    if bar and opens_movement(score, bar) and (page > 1 or first_page or last == count):
        return entries, last  # the PDF begins with a later movement
    if page > 1:
        raise FollowerError("the first page with music must begin at the first bar of a movement")
    return {1: 1, **{page + 1: bar for page, bar in entries.items()}}, last + 1  # page 1 was left out


def _entries(score: Score, names: Mapping[int, str]) -> Entries:
    known = {page: name.strip() for page, name in sorted(names.items()) if name.strip() != UNKNOWN}
    music = [page for page, name in known.items() if name != NO_MUSIC]
    # MIDI has no final barline, so other programs may count one more bar, in which no note begins.
    if music and not score.notated and known[music[-1]].strip(" @") == str(len(score.bars) + 1):
        music.pop()
    starts = {page: find_bar(score, known[page]) for page in music}
    check_order(score, starts.values())
    return {page: starts.get(page) for page in known}


def _numbered(pages: Mapping[str, object]) -> dict[int, str]:
    names = {}
    for key, name in pages.items():
        if not (key.isdecimal() and len(key) < 10 and int(key) > 0):
            raise FollowerError(
                f'under [pages] each line is a page and its bar, such as 2 = "13", not {key!r}'
            )
        if int(key) in names:
            raise FollowerError(f"it gives page {int(key)} twice")
        names[int(key)] = str(name).strip() or UNKNOWN
    return names


def _quoted(text: str) -> str:
    return json.dumps(printable(text), ensure_ascii=False)
