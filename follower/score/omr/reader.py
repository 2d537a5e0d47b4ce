"""Read a PDF, an image or a folder of images."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from follower._support.cache import Cached, code_key
from follower._support.messages import reason
from follower.errors import FollowerError
from follower.score.omr.assemble import assemble
from follower.score.omr.layout import PageStatus
from follower.score.omr.network import WEIGHTS
from follower.score.omr.page import Page, read_page
from follower.score.omr.reading import Reading, from_bytes, to_bytes
from follower.score.omr.sources import PageImages
from follower.score.text import plain

Progress = Callable[[int, int], None]

_CODE = code_key(__file__)
_MOST_WORKERS = 3  # each holds a page and its features in memory


def read_pages(
    path: str | os.PathLike[str], progress: Progress | None = None, workers: int | None = None
) -> Reading:
    """The score on the pages, with its layout. A reading is cached by the content of the files.

    `progress` is told the pages read and the pages in all, on the calling thread; it may raise to stop.
    `workers` is how many pages are read at once: by default one for each core, up to three.
    Raises FollowerError if the pages hold no music, or the file is locked, damaged or past a limit.
    """
    images = PageImages(Path(path))
    try:
        cached = Cached("pages", _CODE, *WEIGHTS, *images.files)
    except OSError as error:
        raise FollowerError(f"cannot read {error.filename or path}: {reason(error)}") from None
    if data := cached.recall():
        reading = from_bytes(data)
    else:
        pages = _read_all(images, progress or (lambda done, count: None), workers)
        if not (assembled := assemble(pages)):
            raise FollowerError(_why_nothing(images.path, pages))
        del pages
        reading = assembled
        cached.remember(to_bytes(reading))
    title = images.path.resolve().name if images.path.is_dir() else images.path.stem
    return replace(reading, score=replace(reading.score, title=plain(title)))


def _read_all(images: PageImages, progress: Progress, workers: int | None) -> list[Page]:
    pool = ThreadPoolExecutor(workers or min(os.cpu_count() or 1, _MOST_WORKERS), "read page")
    pages: list[Page] = []
    try:
        progress(0, images.count)
        for page in pool.map(partial(read_page, images), range(1, images.count + 1)):
            pages.append(page)
            progress(len(pages), images.count)
    finally:
        pool.shutdown(cancel_futures=True)
    return pages


def _why_nothing(path: Path, pages: list[Page]) -> str:
    if failed := next((page for page in pages if page.status is PageStatus.UNREADABLE), None):
        return f"no music could be read in {path}: on page {failed.number}, {failed.remark}"
    return f"no printed music was found in {path}"
