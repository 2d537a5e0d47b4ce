"""The page maps beside a score: which of them belongs to a PDF, and how it is read and saved."""

import glob
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Any
from unicodedata import normalize

from follower._support.files import read_text, read_toml, write_atomically
from follower._support.messages import printable, reason
from follower.errors import FollowerError
from follower.pages.maps.format import format_map, parse_map
from follower.pages.maps.pdf_pages import Entries
from follower.score.model import Score
from follower.score.printed import page_files

_SUFFIX = ".pages.toml"


class MapFiles:
    """Finds, reads and saves the map of one PDF among the maps of the score at `path`.

    A saved map records the PDF's content. A typed or version 1 map gives at most its name, so it may be
    read for this PDF, but is replaced only if it cannot mean another.
    """

    def __init__(self, path: Path, pdf: Path) -> None:
        from follower.pages.pdf import count_pages  # pdfium loads only when there is a PDF

        self._path, self._pdf = path, pdf = _with_a_name(path), _with_a_name(pdf)
        self.count = count_pages(pdf)
        self._usual = usual_map(path)
        self._named = path.with_name(f"{path.stem}.{pdf.stem}{_SUFFIX}")

    def identify(self) -> dict[str, str]:
        """What a saved map says of its score and PDF. The first use draws every page."""
        names = {"score": self._path.name, "pdf": self._pdf.name}
        return {**names, "pdf_sha256": self._file_digest, "print_sha256": self._print_digest}

    def own(self) -> Path | None:
        """The map that is certainly this PDF's."""
        tables = self._tables()
        same_file = (file for file, table in tables.items() if table.get("pdf_sha256") == self._file_digest)
        same_print = (
            file
            for file, table in tables.items()
            if "print_sha256" in table
            and table.get("pdf_pages") == self.count
            and table["print_sha256"] == self._print_digest
        )
        beside_score = self._pdf.parent.resolve() == self._path.parent.resolve()
        same_name = (
            file for file in self.unbound() if beside_score and (file == self._named or "pdf" in tables[file])
        )
        return next(chain(same_file, same_print, same_name), None)

    def unbound(self) -> list[Path]:
        """The maps that record no content and name no other PDF, the likelier first."""
        tables = self._tables()
        return [
            file
            for file in (self._named, self._usual)
            if file in tables
            and not {"pdf_sha256", "print_sha256"} & tables[file].keys()
            and (file == self._named or self._is_name(tables[file].get("pdf", self._pdf.name)))
        ]

    def namesakes(self) -> list[Path]:
        """The maps of other PDFs with this name and length, which may be earlier states of this one."""
        own = self.own()
        return [
            file
            for file, table in self._tables().items()
            if file != own and self._is_name(table.get("pdf")) and table.get("pdf_pages") == self.count
        ]

    def target(self) -> Path:
        """Where this PDF's map is saved."""
        numbered = (f"{self._path.stem}.{self._pdf.stem}-{number}{_SUFFIX}" for number in count(2))
        return self.own() or _first_free(
            chain([self._usual, self._named], map(self._path.with_name, numbered))
        )

    def read(self, file: Path, score: Score) -> Entries:
        return read_map(file, score, self._pdf, self.count)[0]

    def read_backup(self, score: Score) -> Entries | None:
        """This PDF's map before its last change, if that was kept and still fits."""
        with suppress(FollowerError):
            if own := self.own():
                return self.read(_backup(own), score)
        return None

    def save(self, score: Score, entries: Entries) -> None:
        """Write the map, and keep the one that it replaces."""
        file = self.target()
        backup = _backup(file)
        if not file.is_file():
            earlier = format_map(score, {}, self.count, self.identify())
        else:
            earlier = read_text(file)
            try:
                self.read(file, score)
            except FollowerError:  # Undo cannot bring this back, so the next change must not replace it
                backup = _first_free(file.with_name(f"{file.name}.{number}.bak") for number in count(1))
        write_atomically(backup, earlier)
        write_atomically(file, format_map(score, entries, self.count, self.identify()))

    @cached_property
    def _file_digest(self) -> str:
        try:
            digests = [_digest(file) for file in page_files(self._pdf)]
            return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
        except OSError as error:
            raise FollowerError(f"cannot read {self._pdf}: {reason(error)}") from None

    @cached_property
    def _print_digest(self) -> str:
        from follower.pages.pdf import print_digest

        return print_digest(self._pdf, self._file_digest)

    def _is_name(self, name: object) -> bool:
        return _plain(str(name)) == _plain(self._pdf.name)

    def _tables(self) -> dict[Path, dict[str, Any]]:
        """Each map of this score. One that is not TOML is empty here, and refused when it is read."""
        others = sorted(self._path.parent.glob(f"{glob.escape(self._path.stem)}.*{_SUFFIX}"))
        tables: dict[Path, dict[str, Any]] = {}
        for file in filter(Path.is_file, [self._usual, self._named, *others]):
            try:
                table = read_toml(file)
            except FollowerError:
                table = {}
            # suite.2.pages.toml may be the map of suite.2.mxl, and not a second one of suite.mxl.
            stem = Path(str(table.get("score", ""))).stem
            if len(stem) <= len(self._path.stem) or not file.name.startswith(f"{stem}."):
                tables[file] = table
        return tables


def usual_map(path: Path) -> Path:
    """The first map of the score at `path`, which also serves when there is no PDF."""
    return path.with_name(f"{path.stem}{_SUFFIX}")


def read_map(file: Path, score: Score, pdf: Path | None, pages: int | None) -> tuple[Entries, int]:
    """The entries of a map, and the number of pages. It must fit the score, and a PDF of so many `pages`."""
    table = read_toml(file)
    try:
        return parse_map(table, score, pages, str(pdf))
    except FollowerError as error:
        raise FollowerError(f"{file}: {error}; correct or delete that file, or use --teach") from None


def _with_a_name(path: Path) -> Path:
    """A folder of images may be given as `.` or `..`."""
    return path.resolve() if path.name in ("", "..") else path


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _backup(file: Path) -> Path:
    return file.with_name(f"{file.name}.bak")


def _first_free(files: Iterator[Path]) -> Path:
    return next(file for file in files if not file.is_file())


def _plain(name: str) -> str:
    return normalize("NFC", printable(name)).casefold()
