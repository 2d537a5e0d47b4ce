"""The library's own files: JSON objects that state their format and version."""

import json
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from follower._support.files import read_text, write_atomically
from follower.errors import FollowerError

VERSION = 1

Record = dict[str, Any]


class LaterVersion(FollowerError):
    """A later follower wrote the file, so this one neither reads nor changes it."""


def read_record(path: Path, kind: str, types: Mapping[str, type]) -> Record:
    """The fields of a file, or none if it does not exist. Those named in `types` must have these types."""
    if not path.exists():
        return {}
    try:
        record = json.loads(read_text(path))
        if record.pop("format") != f"follower {kind}":
            raise ValueError(kind)
        if (version := record.pop("version")) > VERSION:
            raise LaterVersion(f"{path} has version {version}, and this follower reads {VERSION}: upgrade it")
        if not all(isinstance(record[key], types[key]) for key in types.keys() & record.keys()):
            raise ValueError(record)
    except FollowerError:
        raise
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        raise FollowerError(f"{path} is damaged") from None
    fields: Record = record
    return fields


def update_record(path: Path, kind: str, types: Mapping[str, type], **changes: object) -> Record:
    """Change some fields, keep the others, and return them all. None removes a field.

    A damaged file is first renamed, to `piece.damaged-1.json` or the like.
    """
    try:
        record = read_record(path, kind, types)
    except LaterVersion:
        raise
    except FollowerError:
        names = (path.with_suffix(f".damaged-{number}.json") for number in count(1))
        path.rename(next(name for name in names if not name.exists()))
        record = {}
    record = {key: value for key, value in (record | changes).items() if value is not None}
    text = json.dumps(
        {"format": f"follower {kind}", "version": VERSION} | record, indent=1, ensure_ascii=False
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))  # a file's name may not be Unicode
    return record
