"""Rotated and cropped copies of a piece's pages. The user's own file is only read."""

import hashlib
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from follower.library.catalogue import Entry, digest
from follower.library.choices import PageEdit
from follower.score.omr.sources import PageImages, open_pdf
from follower.score.printed import is_images

_MOST_PIXELS = 4096  # along a photo's longer side
_COPIES_KEPT = 2  # a stand may still show the one before


def edited(entry: Entry) -> Path:
    """The pages to read and show: the piece's file, or a copy with its edits."""
    edits = {edit.page: edit for edit in entry.choices.edits}
    if not edits:
        return entry.path
    copies = entry.folder / "edited"
    folder = copies / hashlib.sha256(f"{digest(entry.path)} {edits}".encode()).hexdigest()[:12]
    target = folder / ("pages" if is_images(entry.path) else "pages.pdf")
    if not target.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as drafts:
            draft = Path(drafts, target.name)
            (_edit_images if is_images(entry.path) else _edit_pdf)(entry.path, edits, draft)
            draft.replace(target)
    folder.touch()
    for old in sorted(copies.glob("*/"), key=lambda copy: copy.stat().st_mtime)[:-_COPIES_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    return target


def _edit_images(path: Path, edits: dict[int, PageEdit], target: Path) -> None:
    target.mkdir()
    pages = PageImages(path)
    for number, file in enumerate(pages.files, 1):
        if not (edit := edits.get(number)):
            shutil.copyfile(file, target / f"{number}{file.suffix}")
            continue
        picture = pages.picture(number, _MOST_PIXELS).rotate(-90 * edit.turns, expand=True)
        width, height = picture.size
        box = edit.left * width, edit.top * height, edit.right * width, edit.bottom * height
        picture.crop(box).save(target / f"{number}.png", compress_level=1)


def _edit_pdf(path: Path, edits: dict[int, PageEdit], target: Path) -> None:
    """Only each page's rotation and crop box change, so nothing is drawn anew."""
    with open_pdf(path) as document:
        for edit in edits.values():
            if edit.page > len(document):
                continue
            page = document[edit.page - 1]
            turns = (page.get_rotation() // 90 + edit.turns) % 4
            seen = [edit.left, edit.top, 1 - edit.right, 1 - edit.bottom]  # the margins, clockwise
            cut_left, cut_top, cut_right, cut_bottom = seen[turns:] + seen[:turns]  # before any rotation
            left, bottom, right, top = page.get_bbox()
            width, height = right - left, top - bottom
            page.set_cropbox(
                left + cut_left * width,
                bottom + cut_bottom * height,
                right - cut_right * width,
                top - cut_top * height,
            )
            page.set_rotation(90 * turns)
        document.save(target)
