"""Pencil marks, kept in a file that is only ever added to: a line of JSON for each stroke and erasure."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from follower._support.cache import cache_folder
from follower._support.files import MAX_TYPED_BYTES, has_content, read_text
from follower._support.messages import reason
from follower.demo import SCORE_PATH
from follower.errors import FollowerError
from follower.events import Piece
from follower.web.state.choices import Choice, Kind

HEADER = {"format": "follower marks", "version": 1}
TOOLS = ("pen", "highlighter")
MOST_POINTS = 4000  # of a stroke
_LARGEST = 1e6  # of a point's numbers
_LONGEST_ID = 40

Change = dict[str, Any]


class Marks:
    """The strokes of one view of a piece. Its file holds those of all views. Methods raise FollowerError."""

    def __init__(self, piece: Piece, choice: Choice) -> None:
        self.path, self._view = marks_path(piece), _view_name(piece, choice)
        # The same in every run, so that a browser can deliver later what it could not send.
        self.name = hashlib.sha256(os.fsencode(f"{self.path.absolute()} {self._view}")).hexdigest()[:24]
        self.revision = 0

    def strokes(self) -> list[Change]:
        strokes: dict[str, Change] = {}
        for line in self._lines():
            try:
                record = json.loads(line)
                change = checked(record)
            except ValueError, RecursionError, FollowerError:
                continue  # cut off by a crash
            if record.get("view") == self._view:
                strokes[change["id"]] = change
        return [stroke for stroke in strokes.values() if "points" in stroke]

    def add(self, changes: list[Change]) -> None:
        """Returns once the changes are on the disk."""
        is_new = not has_content(self.path)
        self._lines()  # never write into another file, or one of a later version
        records = [HEADER] * is_new + [{"view": self._view, **change} for change in changes]
        text = "\n".join(json.dumps(record, separators=(",", ":")) for record in records)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                if file.tell() + len(text) >= MAX_TYPED_BYTES:
                    raise FollowerError(f"{self.path} has reached its limit of {MAX_TYPED_BYTES // 2**20} MB")
                file.write((text if is_new else f"\n{text}").encode())  # a new line even after a torn one
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise FollowerError(f"cannot write {self.path}: {reason(error)}") from None
        self.revision += 1

    def _lines(self) -> list[str]:
        if not has_content(self.path):
            return []
        first, *lines = read_text(self.path).split("\n")
        try:
            header = json.loads(first)
        except ValueError, RecursionError:
            header = None
        if header != HEADER:
            raise FollowerError(f"{self.path} is not a file of marks in version {HEADER['version']}")
        return lines


def checked(change: object) -> Change:
    """A stroke or an erasure, without any other field."""
    match change:
        case {"id": str(id), "erased": True} if len(id) <= _LONGEST_ID:
            return {"id": id, "erased": True}
        case {"id": str(id), "tool": str(tool), "points": list(points)} if (
            len(id) <= _LONGEST_ID
            and tool in TOOLS
            and 0 < len(points) <= MOST_POINTS
            and all(map(_is_point, points))
        ):
            return {"id": id, "tool": tool, "points": points}
    raise FollowerError("this is not a pencil mark")


def marks_path(piece: Piece) -> Path:
    if piece.folder:
        return piece.folder / "marks.jsonl"
    if piece.path == SCORE_PATH:  # the installed package is no place to write
        return cache_folder() / "demo.marks.jsonl"
    path = piece.path.absolute()
    return path.with_name(f"{path.name}.marks.jsonl")


def _view_name(piece: Piece, choice: Choice) -> str:
    if choice.kind is Kind.PDF:
        path = piece.pdfs[choice.pdf][0]
        return "pages" if path == piece.path else f"pdf {path.name}"
    return f"part {choice.part_id}" if choice.part_id else "score"


def _is_point(point: object) -> bool:
    match point:
        case [int(), int() | float(), int() | float()]:
            return all(abs(number) < _LARGEST for number in point)
    return False
