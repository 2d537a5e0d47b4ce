"""The player's own PDF: how many pages it has, and each of them as a picture."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pypdfium2

from follower.errors import FollowerError
from follower.messages import reason

MAX_PAGES = 5000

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


def render_page(path: Path, page: int, width: int, height: int) -> bytes:
    """A JPEG of a page (from 1) with its annotations, as large as fits in so many pixels."""
    jpeg = io.BytesIO()
    with _open(path) as document:
        try:
            leaf = document[page - 1]
            bitmap = leaf.render(scale=min(width / leaf.get_width(), height / leaf.get_height()))
        except (pypdfium2.PdfiumError, ValueError):
            raise FollowerError(f"page {page} of {path} is damaged") from None
        bitmap.to_pil().save(jpeg, "JPEG", quality=92)
        bitmap.close()
    return jpeg.getvalue()
