"""A truth file: when each of some places in the score was really played."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from follower._support.files import read_text
from follower.alignment.takes import split_before, split_takes
from follower.alignment.unfolded_path import UnfoldedPath, onset_places
from follower.errors import FollowerError
from follower.score.model import Score
from follower.score.names import find_bar

VERSION = 1
_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_CHORD_S = 0.25
_ROUNDING = 0.002  # quarters; a typed 0.333 means the onset at a third

Row = dict[str, str]


class _Point(NamedTuple):
    time: float
    place: float
    take: str
    has_offset: bool
    line: int


def read_truth(path: Path, score: Score) -> tuple[UnfoldedPath, ...]:
    """The unfolded path of each take. Without a `take` column, a take begins at each unwritten jump."""
    if not score.beats_known:
        raise FollowerError(f"{path} counts in beats, and those could not be read from the pages")
    points = []
    for line, row in _rows(path):
        try:
            time, place = _seconds(row["time"]), _place(row, score)
        except FollowerError as error:
            raise FollowerError(f"{path}, line {line}: {error}") from None
        if row.get("grace") != "1":  # a grace note sounds before its place
            points.append(_Point(time, place, row.get("take", ""), bool(row.get("offset")), line))
    if not points:
        raise FollowerError(f"{path} has no rows below its header")
    points.sort(key=lambda point: point.time)
    points = [notes[len(notes) // 2] for notes in _chords(path, points)]

    onsets = onset_places(score)
    times, places = np.array([point[:2] for point in points]).T
    near = onsets[np.minimum(onsets.searchsorted(places - _ROUNDING), len(onsets) - 1)]
    places = np.where(abs(near - places) <= _ROUNDING, near, places)
    named = [(index, point.take) for index, point in enumerate(points) if point.take]
    if named:
        starts = [next(rows)[0] for _, rows in groupby(named, key=lambda entry: entry[1])]
        takes = split_before(starts[1:], len(points))
    else:
        takes = split_takes(UnfoldedPath(score, onsets, times, places))
    return tuple(UnfoldedPath(score, onsets, times[take], places[take]) for take in takes)


def _chords(path: Path, points: list[_Point]) -> list[list[_Point]]:
    """Group the rows that are notes of one chord, and so one onset."""
    chords = [points[:1]]
    for last, point in pairwise(points):
        is_again = (point.place, point.take) == (last.place, last.take)
        if is_again and not point.has_offset and point.time > last.time:
            raise FollowerError(f"{path}, line {point.line}: the same bar again needs an offset")
        if is_again and point.time - last.time <= _CHORD_S:
            chords[-1].append(point)
        else:
            chords.append([point])
    return chords


def _rows(path: Path) -> Iterator[tuple[int, Row]]:
    """The line number and the cells, by column name, of each row of data."""
    text = read_text(path)
    try:
        separator, header_line, names = _header(path, text)
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            # A remark starts with #, but so does a spreadsheet's #VALUE!
            if reader.line_num <= header_line or not any(cells) or re.match("#(?![A-Z]+[/!?])", cells[0]):
                continue
            if [_name(cell) for cell in cells] == names:
                continue
            if any(cells[len(names) :]):
                raise FollowerError(
                    f"{path}, line {reader.line_num}: more values than the header has names; "
                    "with commas between values, write decimals with a point"
                )
            yield reader.line_num, dict(zip(names, cells + [""] * len(names), strict=False))
    except csv.Error as error:
        raise FollowerError(f"{path} is not a CSV file: {error}") from None


def _header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The separator, the line number of the header, and its column names."""
    for number, line in enumerate(islice(io.StringIO(text), _LINES_ABOVE_HEADER), 1):
        version = re.search(r"follower truth\W+(?:version\W*)?(\d+)", line, re.IGNORECASE)
        if version and version[1] != str(VERSION):
            raise FollowerError(f"{path} has version {version[1]}, and this follower reads {VERSION}")
        for separator in _SEPARATORS:
            names = [
                _name(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            ]
            if "time" not in names or not {"bar", "printed"} & set(names):
                continue
            for name in ("time", "bar", "printed", "offset", "take"):
                if names.count(name) > 1:
                    raise FollowerError(f"{path} has two columns named {name}")
            if "beat" in names and "offset" not in names:
                raise FollowerError(
                    f"{path} has beat but no offset: give the quarters from the barline, from 0"
                )
            return separator, number, names
    raise FollowerError(f"{path} has no header with the columns time and bar, such as time,bar,offset")


def _name(cell: str) -> str:
    """A column name in lower case, without a unit such as "(s)" or "quarters"."""
    return re.sub(r"[ _]*[(\[]?\b(s|sec|seconds|quarters)[)\]]?$|_s$", "", cell.strip(" #\xa0").lower())


def _number(text: str, name: str) -> float:
    if not re.fullmatch(r"\+?(\d{1,9}[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text):
        raise FollowerError(f"{name} must be a number from 0, not {text[:40]!r}")
    return float(text.replace(",", "."))


def _seconds(text: str) -> float:
    """Seconds, or minutes:seconds, or hours:minutes:seconds."""
    return float(sum(_number(part, "time") * 60**n for n, part in enumerate(reversed(text.split(":", 2)))))


def _place(row: Row, score: Score) -> float:
    if "bar" in row:
        bar = _number(row["bar"].removeprefix("@"), "bar")
        if bar not in range(1, len(score.bars) + 1):
            raise FollowerError(
                f"the score has no written bar {bar:g}; they count from 1 to {len(score.bars)}, a pickup too "
                "(for printed numbers, name the column printed)"
            )
    else:
        bar = find_bar(score, row["printed"])
    written, offset = score.bars[int(bar) - 1], _number(row.get("offset") or "0", "offset")
    if offset > written.length + _ROUNDING:
        raise FollowerError(f"offset {offset:g} lies outside its bar, which has {written.length:g} quarters")
    return written.start + offset
