"""Reading text and TOML files, and writing files atomically."""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from follower._support.messages import reason
from follower.errors import FollowerError

MAX_TYPED_BYTES = 32 * 2**20
_MAX_STEM_BYTES = 200  # leaves room in a file name of 255


def read_text(path: Path) -> str:
    """A text file with plain line ends: UTF-8, or whichever Unicode form its byte-order mark names."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TYPED_BYTES + 1)
    except OSError as error:
        raise FollowerError(f"cannot read {path}: {reason(error)}") from None
    if len(data) > MAX_TYPED_BYTES:
        raise FollowerError(f"{path} is larger than {MAX_TYPED_BYTES // 2**20} MB, the limit for a text file")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise FollowerError(f"{path} is not UTF-8 text: save it as plain text in UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file. Keys are put in lower case, with `_` for `-` and spaces."""
    text = read_text(path)
    try:
        tidy: dict[str, Any] = _tidy_keys(tomllib.loads(text), path)
    except FollowerError:
        raise
    except ValueError as error:  # not only TOMLDecodeError: Python refuses a number of thousands of digits
        raise FollowerError(f"{path} is not valid TOML: {reason(error)}{_quoted_line(text, error)}") from None
    except RecursionError:
        raise FollowerError(f"{path} is nested too deeply") from None
    return tidy


def _quoted_line(text: str, error: ValueError) -> str:
    place = re.search(r"at line (\d+)", str(error))
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1].strip()
    advice = 'a setting reads name = value, text needs "straight quotes", and a remark starts with #'
    return f" in `{line[:60]}`; {advice}"


def _tidy_keys(value: Any, path: Path) -> Any:
    if isinstance(value, list):
        return [_tidy_keys(item, path) for item in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for key, item in value.items():
        name = re.sub("[- ]", "_", key.strip().lower())
        if name in table:
            raise FollowerError(f"{path} sets {name} twice")
        table[name] = _tidy_keys(item, path)
    return table


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse an output that is an input or another output, under any name or link."""
    taken = {_identity(path): f"the input {path}" for path in inputs if path}
    for path in filter(None, outputs):
        identity = _identity(path)
        if identity in taken and not path.is_char_device():
            raise FollowerError(f"writing {path} would overwrite {taken[identity]}: choose another name")
        taken[identity] = "another output"


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def has_content(path: Path) -> bool:
    """Whether `path` is a regular file that is not empty."""
    return path.is_file() and path.stat().st_size > 0


def new_draft(path: Path) -> Path:
    """Create an empty file with an unused name beside `path`, such as `trace.partial.csv`."""
    target = Path(os.path.realpath(path))
    stem = target.stem.encode(errors="replace")[:_MAX_STEM_BYTES].decode(errors="ignore")
    for attempt in count(1):
        draft = target.with_name(f"{stem}.partial{f'-{attempt}' if attempt > 1 else ''}{path.suffix}")
        with suppress(FileExistsError):
            draft.touch(exist_ok=False)
            break
    return draft


def put_in_place(draft: Path, path: Path) -> None:
    """Let a finished draft replace `path`, or the file that it links to."""
    target = Path(os.path.realpath(path))
    if target.exists():
        with draft.open("rb+") as written:  # on disk before the earlier file is given up
            os.fsync(written.fileno())
        shutil.copymode(target, draft)
    draft.replace(target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block ends without an error.

    It has the same suffix. A device or a pipe is written directly. An OSError becomes a FollowerError.
    """
    try:
        if path.exists() and not path.is_file():
            yield path
            return
        draft = new_draft(path)
        try:
            yield draft
            put_in_place(draft, path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise FollowerError(f"cannot write {path}: {reason(error)}") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a whole file, text as UTF-8, or leave the earlier one as it was."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
