"""Printed pages as a score, or as the pages of another score. The reader is imported only when needed."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from follower._support.cache import Cached, code_key
from follower._support.messages import reason
from follower.errors import FollowerError
from follower.score.model import Score

if TYPE_CHECKING:
    from follower.score.omr.layout import Layout
    from follower.score.omr.reading import Reading

# Is told the file, the pages read and the pages in all. A reading from the cache tells nothing.
Progress = Callable[[Path, int, int], None]

_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff")
_PDF = re.compile(rb"\s*%PDF")


def is_images(path: Path) -> bool:
    """Whether a path is a folder, or a JPEG or PNG file."""
    return path.is_dir() or bool(_IMAGE.match(_head(path)))


def is_printed(path: Path) -> bool:
    """Whether a path is a PDF, an image or a folder, by its content."""
    return is_images(path) or bool(_PDF.match(_head(path)))


def page_files(path: Path) -> list[Path]:
    """The images of a folder, or else the path itself."""
    if not path.is_dir():
        return [path]
    from follower.score.omr.sources import PageImages

    return PageImages(path).files


def read_printed(path: Path, progress: Progress | None = None) -> Reading:
    """The score on the pages, with its layout. Raises FollowerError if they hold none."""
    from follower.score.omr import network, reader

    # A failure is cached too, or handwriting that was taught would be read again at every start.
    try:
        failure = Cached("unread", code_key(reader.__file__), *network.WEIGHTS, *page_files(path))
    except OSError as error:
        raise FollowerError(f"cannot read {error.filename or path}: {reason(error)}") from None
    if message := failure.recall():
        raise FollowerError(message.decode().replace("\0", str(path)))
    all_read = False

    def tell(done: int, count: int) -> None:
        nonlocal all_read
        if progress:
            progress(path, done, count)
        all_read = done == count

    try:
        reading = reader.read_pages(path, tell)
    except FollowerError as error:
        if all_read:
            failure.remember(str(error).replace(f" {path}", " \0").encode())
        raise
    return replace(reading, score=replace(reading.score, beats_known=reading.layout.beats_known))


def matched_layout(path: Path, score: Score, progress: Progress | None = None) -> Layout:
    """Where the bars of `score` are on these pages. Raises FollowerError if they are not there."""
    from follower.score.omr.matching import match_bars

    return match_bars(read_printed(path, progress), score)


def _head(path: Path) -> bytes:
    with suppress(OSError):  # whoever reads the file names the cause
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                return file.read(64)
    return b""
