"""Adding a file to a library. It is checked first, and never takes the place of another."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from follower.errors import FollowerError
from follower.library.catalogue import DATA, KINDS, PRINTED, Catalogue, Entry, digest
from follower.score.text import plain

MOST_BYTES = 200_000_000
KEPT_FREE_BYTES = 200_000_000  # on the disk

_MOST_STEM_BYTES = 150
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?= *\.|$)", re.IGNORECASE)  # on Windows


def safe_name(name: str) -> str:
    """The last part of a name from a browser, fit for any file system. Refuses what is no score."""
    stem, _, suffix = re.split(r"[/\\]", name)[-1].rpartition(".")
    if (suffix := f".{suffix.lower()}") not in KINDS:
        raise FollowerError(f"{plain(name)} is not a PDF, JPEG, PNG, MusicXML, MuseScore or MIDI file")
    stem = re.sub(r'[<>:"|?*]', "-", plain(stem)).encode()[:_MOST_STEM_BYTES].decode(errors="ignore")
    stem = stem.strip(". ") or "Untitled"
    return f"{'_' if _DEVICE.match(stem) or stem.casefold() == DATA else ''}{stem}{suffix}"


@contextmanager
def incoming(catalogue: Catalogue, name: str, size: int) -> Iterator[Path]:
    """Yields where to write an upload of `size` bytes. What is still there after the block is removed."""
    name = safe_name(name)
    if size > MOST_BYTES:
        raise FollowerError(
            f"{name} is larger than {MOST_BYTES // 10**6} MB: copy it into the library's folder instead"
        )
    if shutil.disk_usage(catalogue.root).free - size < KEPT_FREE_BYTES:
        raise FollowerError(f"the disk is too full for {name}")
    catalogue.data.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=".incoming-", dir=catalogue.data) as folder:
        yield Path(folder, name)


def add(catalogue: Catalogue, draft: Path, scan: Path | None = None) -> tuple[Entry, bool]:
    """Move a file from `incoming` into the library, or as one more page into the folder `scan`.

    Returns its piece, and whether that is new. A file that the library already has is not added again.
    """
    title = _check(draft)
    if not scan:
        size = draft.stat().st_size
        for entry in catalogue.scan():
            if (
                entry.path.is_file()
                and entry.path.stat().st_size == size
                and digest(entry.path) == digest(draft)
            ):
                return entry, False
    for target in _names((scan or catalogue.root) / draft.name):
        with suppress(FileExistsError):
            target.touch(exist_ok=False)
            break
    draft.replace(target)
    entry = catalogue.at(target)
    if title != plain(draft.stem) and not entry.record:
        catalogue.choose(entry, replace(entry.choices, title=title))
    return catalogue.find(entry.id), True


def new_scan(catalogue: Catalogue, page: Path) -> Path:
    """Create a folder for photos of pages, named after the first."""
    _check(page)
    for folder in _names(catalogue.root / page.stem.replace(".", " ")):
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _names(path: Path) -> Iterator[Path]:
    return (path.with_stem(f"{path.stem} ({number})") if number > 1 else path for number in count(1))


def _check(draft: Path) -> str:
    """The title of a file that can be opened. Pages are not read yet, since that takes long."""
    from follower.pages.pdf import count_pages, render_page
    from follower.score.load import load_score
    from follower.score.printed import is_printed

    try:
        if KINDS[draft.suffix] not in PRINTED:
            if is_printed(draft):
                raise FollowerError(f"{draft} holds pages: give it the ending .pdf, .jpg or .png")
            return load_score(draft).title
        count_pages(draft)
        render_page(draft, 1, 64, 64)
    except FollowerError as error:
        raise FollowerError(str(error).replace(str(draft), draft.name)) from None
    return plain(draft.stem)
