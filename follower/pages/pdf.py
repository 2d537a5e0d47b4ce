"""The player's own PDF or images: how many pages there are, and each of them as a picture."""

import hashlib
import io
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

from follower._support.cache import Cached
from follower.errors import FollowerError
from follower.pages.maps.pdf_pages import MAX_PAGES
from follower.score.omr.sources import PageImages, open_pdf
from follower.score.printed import is_images

_PRINT_PIXELS = 256  # along the longer side: enough for a changed line to show


def count_pages(path: Path) -> int:
    if is_images(path):
        return PageImages(path).count
    with open_pdf(path) as document:
        count = len(document)
    if count > MAX_PAGES:
        raise FollowerError(f"{path} has {count} pages, and the limit is {MAX_PAGES}")
    return count


def print_digest(path: Path, file_digest: str) -> str:
    """A SHA-256 of the pages drawn small and without annotations, so that pencil marks do not change it."""
    if is_images(path):
        return file_digest
    cached = Cached("prints", file_digest.encode())
    if known := cached.recall():
        return known.decode()
    digest = hashlib.sha256()
    with open_pdf(path) as document:
        for index in range(len(document)):
            try:
                pdf_page = document[index]
                scale = _PRINT_PIXELS / max(pdf_page.get_size())
                bitmap = pdf_page.render(scale=scale, grayscale=True, draw_annots=False)
            except pypdfium2.PdfiumError, ValueError:
                return file_digest  # a damaged page cannot be compared
            digest.update(bitmap.to_pil().tobytes())
            bitmap.close()
            pdf_page.close()
    cached.remember(digest.hexdigest().encode())
    return digest.hexdigest()


def render_page(path: Path, page: int, width: int, height: int, rotation: int = 0) -> bytes:
    """A JPEG of a page (from 1) with its annotations, as large as fits in so many pixels.

    It is turned clockwise by `rotation` degrees.
    """
    room = (height, width) if rotation % 180 else (width, height)
    if is_images(path):
        picture = ImageOps.contain(PageImages(path).picture(page, max(room)), room, Image.Resampling.LANCZOS)
    else:
        picture = _pdf_picture(path, page, *room)
    picture.rotate(-rotation, expand=True).save(jpeg := io.BytesIO(), "JPEG", quality=92)
    return jpeg.getvalue()


def page_aspect(path: Path, page: int, rotation: int = 0) -> float:
    """The height of a page over its width, once it is turned clockwise by `rotation` degrees."""
    if is_images(path):
        width, height = PageImages(path).picture(page, _PRINT_PIXELS).size
    else:
        with open_pdf(path) as document:
            width, height = document.get_page_size(page - 1)
    return width / height if rotation % 180 else height / width


def _pdf_picture(path: Path, page: int, width: int, height: int) -> Image.Image:
    with open_pdf(path) as document:
        try:
            pdf_page = document[page - 1]
            bitmap = pdf_page.render(scale=min(width / pdf_page.get_width(), height / pdf_page.get_height()))
        except pypdfium2.PdfiumError, ValueError:
            raise FollowerError(f"page {page} of {path} is damaged") from None
        picture: Image.Image = bitmap.to_pil().convert("RGB")
        bitmap.close()
    return picture
