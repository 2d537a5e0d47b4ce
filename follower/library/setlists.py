"""A library's set lists: those made in the browser, and the user's own configs."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from follower._support.files import read_toml
from follower.config.reading import MAX_PIECES
from follower.config.schema import listed
from follower.errors import FollowerError
from follower.library.catalogue import Catalogue
from follower.library.records import read_record, update_record
from follower.score.text import plain

_FIELDS = {"name": str, "pieces": list}


class SetListEntry(NamedTuple):
    id: str
    name: str
    pieces: list[str]  # their ids; in a config, the names of their scores
    config: Path | None = None  # the user's own file, which the library never changes
    problem: str = ""


class SetLists:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._folder = catalogue, catalogue.data / "set-lists"

    def all(self) -> list[SetListEntry]:
        own = (file for file in self._folder.glob("*.json") if "." not in file.stem)
        return sorted([*map(_read, own), *self._configs()], key=lambda entry: entry.name.casefold())

    def find(self, id: object) -> SetListEntry:
        for entry in self.all():
            if entry.id == id:
                return entry
        raise FollowerError("this set list no longer exists")

    def save(self, id: object, name: object, pieces: object) -> str:
        """Change a set list, or without an id make one. Returns its id."""
        if not (isinstance(name, str) and plain(name)):
            raise FollowerError("give the set list a name")
        if not (isinstance(pieces, list) and all(isinstance(piece, str) for piece in pieces)):
            raise FollowerError("a set list's pieces must be a list of ids")
        if len(pieces) > MAX_PIECES:
            raise FollowerError(f"a set list holds at most {MAX_PIECES} pieces")
        path = self._own(id) if id else self._folder / f"{secrets.token_hex(6)}.json"
        update_record(path, "set list", _FIELDS, name=plain(name), pieces=pieces)
        return path.stem

    def remove(self, id: object) -> None:
        """Its file is moved to the folder `removed`."""
        path, removed = self._own(id), self._folder / "removed"
        removed.mkdir(exist_ok=True)
        path.rename(removed / f"{path.stem}-{secrets.token_hex(3)}.json")

    def _own(self, id: object) -> Path:
        entry = self.find(id)
        if entry.config:
            raise FollowerError(f"{entry.config.name} is your own file: change it in a text editor")
        return self._folder / f"{entry.id}.json"

    def _configs(self) -> Iterator[SetListEntry]:
        for file in self._catalogue.configs:
            path = self._catalogue.root / file
            if file.endswith(".pages.toml") or not path.is_file():
                continue
            try:
                tables = listed(read_toml(path).get("piece", []))
            except FollowerError as error:
                yield SetListEntry(file, plain(path.stem), [], path, str(error))
                continue
            with suppress(AttributeError):  # another program's file
                if scores := [plain(str(table.get("score", ""))) for table in tables]:  # type: ignore[attr-defined]
                    yield SetListEntry(file, plain(path.stem), scores, path)


def _read(path: Path) -> SetListEntry:
    try:
        record = read_record(path, "set list", _FIELDS)
    except FollowerError as error:
        return SetListEntry(path.stem, path.stem, [], problem=str(error))
    return SetListEntry(path.stem, record.get("name", path.stem), list(map(str, record.get("pieces", []))))
