"""The player's own PDF: how many pages it has, and each of them as a picture."""

import hashlib
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pypdfium2

from follower._support.cache import Cached
from follower._support.messages import reason
from follower.errors import FollowerError
from follower.pages.maps.pdf_pages import MAX_PAGES

_PRINT_PIXELS = 256  # along the longer side: enough for a changed line to show

_pdfium = threading.Lock()  # the library is not thread-safe; it does release the GIL


@contextmanager
def _open(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _pdfium, path.open("rb") as file, pypdfium2.PdfDocument(file) as document:
            yield document
    except OSError as error:
        raise FollowerError(f"cannot read {path}: {reason(error)}") from None
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise FollowerError(f"{path} needs a password: save a copy without one") from None
        raise FollowerError(f"{path} is not a PDF, or is damaged") from None


def count_pages(path: Path) -> int:
    with _open(path) as document:
        count = len(document)
    if count > MAX_PAGES:
        raise FollowerError(f"{path} has {count} pages, and the limit is {MAX_PAGES}")
    return count


def print_digest(path: Path, file_digest: str) -> str:
    """A SHA-256 of the pages drawn small and without annotations, so that pencil marks do not change it."""
    cached = Cached("prints", file_digest.encode())
    if known := cached.recall():
        return known.decode()
    digest = hashlib.sha256()
    with _open(path) as document:
        for index in range(len(document)):
            try:
                pdf_page = document[index]
                scale = _PRINT_PIXELS / max(pdf_page.get_size())
                bitmap = pdf_page.render(scale=scale, grayscale=True, draw_annots=False)
            except (pypdfium2.PdfiumError, ValueError):
                return file_digest  # a damaged page cannot be compared
            digest.update(bitmap.to_pil().tobytes())
            bitmap.close()
            pdf_page.close()
    cached.remember(digest.hexdigest().encode())
    return digest.hexdigest()


def render_page(path: Path, page: int, width: int, height: int) -> bytes:
    """A JPEG of a page (from 1) with its annotations, as large as fits in so many pixels."""
    jpeg = io.BytesIO()
    with _open(path) as document:
        try:
            pdf_page = document[page - 1]
            bitmap = pdf_page.render(scale=min(width / pdf_page.get_width(), height / pdf_page.get_height()))
        except (pypdfium2.PdfiumError, ValueError):
            raise FollowerError(f"page {page} of {path} is damaged") from None
        bitmap.to_pil().save(jpeg, "JPEG", quality=92)
        bitmap.close()
    return jpeg.getvalue()
