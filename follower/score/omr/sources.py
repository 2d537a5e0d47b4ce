"""The pages of a PDF, of an image or of a folder of images, as grey pictures."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

from follower._support.messages import reason
from follower.errors import FollowerError

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png")
MOST_PAGES = 2000
MOST_BYTES = 2_000_000_000
MOST_PIXELS = 80_000_000  # of one image

_pdfium = threading.Lock()  # the library is not thread-safe


class DamagedPage(FollowerError):
    """One page cannot be shown. The others may be sound."""


def is_printed(path: Path) -> bool:
    """Whether a path names pages to be read, and not a MusicXML or MIDI file."""
    return path.is_dir() or path.suffix.lower() in (".pdf", *IMAGE_SUFFIXES)


class PageImages:
    """Opening checks the limits and raises FollowerError. Any thread may then ask for a page."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_pdf = not path.is_dir() and path.suffix.lower() not in IMAGE_SUFFIXES
        try:
            self.files = _images_in(path) if path.is_dir() else [path]
            size = sum(file.stat().st_size for file in self.files)
        except OSError as error:
            raise FollowerError(f"cannot read {path}: {reason(error)}") from None
        if size > MOST_BYTES:
            raise FollowerError(f"{path} has {size:,} bytes, and the limit is {MOST_BYTES:,}")
        self.count = len(self.files)
        if self._is_pdf:
            with open_pdf(self.path) as document:
                self.count = len(document)
        if self.count > MOST_PAGES:
            raise FollowerError(f"{path} has {self.count:,} pages, and at most {MOST_PAGES:,} can be read")

    def picture(self, page: int, longest: int) -> Image.Image:
        """A page, from 1. A PDF's is `longest` pixels long; a larger image is shrunk towards that."""
        if not self._is_pdf:
            return _photo(self.files[page - 1], longest)
        with open_pdf(self.path) as document:
            try:
                sheet = document[page - 1]
                bitmap = sheet.render(scale=longest / max(sheet.get_size()), grayscale=True)
            except pypdfium2.PdfiumError, ValueError, ZeroDivisionError:
                raise DamagedPage(f"page {page} of {self.path} is damaged") from None
            picture: Image.Image = bitmap.to_pil().convert("L")
            bitmap.close()
            return picture


@contextmanager
def open_pdf(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    """Holds pdfium's lock. Open anew for each page: a document keeps every scan that it has decoded."""
    try:
        with _pdfium, path.open("rb") as file, pypdfium2.PdfDocument(file) as document:
            yield document
    except OSError as error:
        raise FollowerError(f"cannot read {path}: {reason(error)}") from None
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise FollowerError(f"{path} needs a password: save a copy without one") from None
        raise FollowerError(f"{path} is not a PDF, or is damaged") from None


def _images_in(folder: Path) -> list[Path]:
    """In the order in which people number them: page 2 comes before page 10."""

    def order(file: Path) -> list[str | int]:
        return [
            int(text) if n % 2 else text for n, text in enumerate(re.split(r"(\d+)", file.stem.casefold()))
        ]

    files = [f for f in folder.iterdir() if f.suffix.lower() in IMAGE_SUFFIXES and not f.name.startswith(".")]
    if not files:
        raise FollowerError(f"{folder} holds no JPEG or PNG image")
    return sorted(sorted(files), key=order)


def _photo(file: Path, longest: int) -> Image.Image:
    too_large = FollowerError(f"{file} is past the limit of {MOST_PIXELS:,} pixels")
    try:
        with Image.open(file, formats=("JPEG", "PNG")) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            shrink = max(max(image.size) // longest, 1)
            image.draft("L", (max(image.width // shrink, 1), max(image.height // shrink, 1)))
            upright = ImageOps.exif_transpose(image)
            if upright.mode == "I;16":
                upright = upright.point(lambda level: level / 256)
            grey = upright.convert("L")
            if upright.has_transparency_data:  # notation programs export ink on a clear ground
                paper = Image.new("L", grey.size, 255)
                grey = Image.composite(grey, paper, upright.convert("LA").getchannel("A"))
            return grey.reduce(max(max(grey.size) // longest, 1))
    except Image.DecompressionBombError:
        raise too_large from None
    except OSError, SyntaxError:
        raise DamagedPage(f"{file} is not a JPEG or PNG image, or is damaged") from None
