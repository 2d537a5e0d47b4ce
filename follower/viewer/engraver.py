"""The child process that engraves. Verovio holds the GIL for seconds, so it cannot share the tracker's.

It reads an `Order` as a line of JSON and answers with the first bar of each page. Then it answers each page
number with that page's bar boxes and its SVG. An answer is a line of JSON followed by `size` bytes.
"""

import gc
import hashlib
import json
import os
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import verovio

from follower.cache import cache_folder
from follower.errors import FollowerError
from follower.files import reason, replacing
from follower.viewer.edition import Order
from follower.viewer.typesetting import Typesetting

MOST_CACHED = 100  # engravings; one for each piece, part and size of page


def main() -> None:
    gc.disable()  # it would walk a million elements again and again
    if hasattr(os, "nice"):
        os.nice(5)  # tracking comes first
    try:
        _serve(Order(**json.loads(sys.stdin.readline())))
    except FollowerError as error:
        _send(_answer(error=str(error)))
    except OSError as error:
        _send(_answer(error=reason(error)))


def _serve(order: Order) -> None:
    cached = _cache_path(order)
    if answers := _recall(cached):
        _send(answers[0])
        for line in sys.stdin:
            _send(answers[int(line)])
        return
    typesetting = Typesetting(order)
    first_bars = typesetting.first_bars()
    answers = {0: _answer(first_bars=first_bars)}
    _send(answers[0])
    for number in map(int, sys.stdin):
        boxes, picture = typesetting.page(number)
        answers[number] = _answer(picture, boxes=boxes)
        if len(answers) > len(first_bars):  # now, since this process is ended once it has answered
            _remember(cached, answers)
        _send(answers[number])


def _answer(data: bytes = b"", **fields: object) -> bytes:
    return json.dumps({**fields, "size": len(data)}).encode() + b"\n" + data


def _send(answer: bytes) -> None:
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()


def _cache_path(order: Order) -> Path:
    digest = hashlib.sha256(f"{order} {verovio.toolkit().getVersion()}".encode())
    code = (Path(__file__).with_name(f"{name}.py") for name in ("edition", "typesetting", "engraver"))
    for path in (Path(order.path), *code):
        digest.update(path.read_bytes())
    return cache_folder() / "engravings" / f"{digest.hexdigest()}.zip"


def _recall(path: Path) -> dict[int, bytes]:
    """Empty if the file is missing or damaged."""
    with suppress(Exception), zipfile.ZipFile(path) as archive:  # damage raises errors of many kinds
        answers = {int(name): archive.read(name) for name in archive.namelist()}
        with suppress(OSError):
            path.touch()
        if len(answers) == len(json.loads(answers[0])["first_bars"]) + 1:
            return answers
    return {}


def _remember(path: Path, answers: dict[int, bytes]) -> None:
    """A cache that cannot be written only costs time."""
    with suppress(OSError, FollowerError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
            for number, answer in answers.items():
                archive.writestr(str(number), answer)
        for old in sorted(path.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-MOST_CACHED]:
            old.unlink()


if __name__ == "__main__":
    main()
