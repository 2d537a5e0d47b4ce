"""The pieces in a library's folder, and what is kept for each of them."""

import hashlib
import os
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from follower.config.schema import as_table
from follower.errors import FollowerError
from follower.library.choices import Choices, read_choices
from follower.library.records import Record, read_record, update_record
from follower.score.text import folded, plain

DATA = "follower-data"
KINDS = {
    ".pdf": "PDF",
    **dict.fromkeys((".musicxml", ".mxl", ".xml"), "MusicXML"),
    **dict.fromkeys((".mscz", ".mscx"), "MuseScore"),
    **dict.fromkeys((".mid", ".midi"), "MIDI"),
    **dict.fromkeys((".jpg", ".jpeg", ".png"), "Scan"),
}
PRINTED = ("PDF", "Scan")
MOST_FILES = 100_000  # of any kind

_FIELDS = {"file": str, "bytes": int, "sha256": str, "played": str, "choices": dict, "movements": list}


@dataclass(frozen=True)
class Entry:
    id: str  # the name of its folder of data; it stays when the file is renamed
    file: str  # from the library's folder, with forward slashes
    path: Path
    kind: str
    folder: Path  # of its data
    record: Record
    problem: str = ""  # why its record cannot be read

    @property
    def choices(self) -> Choices:
        if self.problem:
            raise FollowerError(self.problem)
        return read_choices(self.record.get("choices", {}))

    @property
    def title(self) -> str:
        name = self.path.stem if self.path.suffix.lower() in KINDS else self.path.name
        return plain(str(self.record.get("choices", {}).get("title") or name.replace("_", " ")))


class Catalogue:
    """Reads no score, so that a large library opens at once. Any thread may call it."""

    def __init__(self, root: Path) -> None:
        self.root, self.data = root, root / DATA
        self.configs: list[str] = []  # the TOML files that the last scan found
        self._entries: dict[str, Entry] = {}
        self._lock = threading.RLock()

    def scan(self) -> list[Entry]:
        """Look at the folder afresh. A file that was renamed or moved keeps its data."""
        with self._lock:
            files = dict(self._walk())
            kept = {folder.name: _read(folder) for folder in sorted(self.data.glob("pieces/*/"))}
            ids = {record["file"]: id for id, (record, _) in kept.items() if "file" in record}
            self._adopt(files, ids, {id: kept[id][0] for file, id in ids.items() if file not in files})
            taken, entries = set(ids.values()), {}
            for file, kind in files.items():
                id = ids.get(file) or next(id for id in _ids_for(file) if id not in taken)
                record, problem = kept.get(id, ({}, ""))
                entries[id] = Entry(
                    id, file, self.root / file, kind, self.data / "pieces" / id, record, problem
                )
            self._entries = entries
            return list(entries.values())

    def find(self, id: object) -> Entry:
        with self._lock:
            entry = self._entries.get(str(id))
            if not (entry and entry.path.exists()):
                self.scan()
            if entry := self._entries.get(str(id)):
                return entry
        raise FollowerError("this piece is no longer in the library's folder")

    def at(self, path: Path) -> Entry:
        """The piece that is this file, or that has it as a page."""
        for entry in self.scan():
            if entry.path in (path, path.parent):
                return entry
        raise FollowerError(f"{path.name} is no longer in the library's folder")

    def choose(self, entry: Entry, choices: Choices) -> None:
        self._keep(entry, choices=as_table(choices))

    def note_played(self, entry: Entry, movements: list[str] | None = None) -> None:
        """The titles of `movements` are kept because reading them from pages again would take long."""
        more = {} if movements is None else {"movements": movements}
        self._keep(entry, played=datetime.now(UTC).isoformat(), **more)

    def _keep(self, entry: Entry, **changes: object) -> None:
        known = {"file": entry.file, "bytes": _size(entry.path), "sha256": digest(entry.path)}
        with self._lock:
            record = update_record(entry.folder / "piece.json", "piece", _FIELDS, **known, **changes)
            self._entries[entry.id] = replace(entry, record=record, problem="")

    def _walk(self) -> Iterator[tuple[str, str]]:
        """Each piece with its kind. A folder that holds only images is one piece."""
        configs, seen = [], 0
        for place, folders, names in os.walk(self.root):
            if (seen := seen + len(names) + 1) > MOST_FILES:
                raise FollowerError(f"{self.root} holds over {MOST_FILES:,} files: choose a smaller folder")
            if "journal.jsonl" in names and place != str(self.root):  # a recorded run, with copies of scores
                folders.clear()
                continue
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name != DATA)
            inside = "".join(f"{part}/" for part in Path(place).relative_to(self.root).parts)
            suffixes = {name: Path(name).suffix.lower() for name in sorted(names) if not name.startswith(".")}
            kinds = {name: KINDS[suffix] for name, suffix in suffixes.items() if suffix in KINDS}
            configs += [inside + name for name, suffix in suffixes.items() if suffix == ".toml"]
            if inside and not folders and set(kinds.values()) == {"Scan"}:
                yield inside[:-1], "Scan"
            else:
                yield from ((inside + name, kind) for name, kind in kinds.items())
        self.configs = configs

    def _adopt(self, files: dict[str, str], ids: dict[str, str], orphans: dict[str, Record]) -> None:
        """Give the data of each file that has gone to a new file with the same content."""
        sizes = {record.get("bytes") for record in orphans.values()}
        by_digest = {record.get("sha256"): id for id, record in orphans.items()}
        for file in files:
            if by_digest and file not in ids:
                with suppress(OSError, FollowerError):
                    if _size(self.root / file) in sizes and (
                        id := by_digest.pop(digest(self.root / file), "")
                    ):
                        ids[file] = id
                        update_record(self.data / "pieces" / id / "piece.json", "piece", _FIELDS, file=file)


def digest(path: Path) -> str:
    """The SHA-256 of a file, or of the images of a folder one after another."""
    total = hashlib.sha256()
    for file in _files(path):
        with file.open("rb") as content:
            hashlib.file_digest(content, lambda: total)
    return total.hexdigest()


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in _files(path))


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(file for file in path.iterdir() if file.suffix.lower() in KINDS)
    if not path.is_file():  # opening a pipe would never return
        raise FollowerError(f"{path.name} is not a file that can be read")
    return [path]


def _read(folder: Path) -> tuple[Record, str]:
    try:
        return read_record(folder / "piece.json", "piece", _FIELDS), ""
    except FollowerError as error:
        return {}, str(error)


def _ids_for(file: str) -> Iterator[str]:
    words = "-".join(re.findall("[a-z0-9]+", folded(Path(file).stem)))[:40]
    first = f"{words}-{hashlib.sha256(os.fsencode(file)).hexdigest()[:10]}".lstrip("-")
    return (first if number == 1 else f"{first}-{number}" for number in count(1))
