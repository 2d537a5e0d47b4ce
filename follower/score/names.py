"""Bars and parts as people name them: `13`, `@13`, `B`, `mark:13`, `2:13`."""

import re

from follower.errors import FollowerError
from follower.score.model import Score
from follower.score.text import folded, plain

MOST_CANDIDATES = 8


def find_bar(score: Score, name: str | int, movement: int | None = None) -> int:
    """The written bar, from 1, that a name means. It is looked for first in `movement`.

    An unknown or ambiguous name raises FollowerError.
    """
    name = plain(str(name))
    bars = _matches(score, within_movement(score, name, movement))
    if len(bars) == 1:
        return bars[0]
    if bars:
        candidates = _listed([bar_name(score, bar) for bar in bars])
        raise FollowerError(f"bar '{name}' is ambiguous; say which: {candidates}")
    count = len(score.bars)
    known = f"its bars run from {bar_name(score, 1)} to {bar_name(score, count)} (@1 to @{count})"
    if marks := [mark for bar in score.bars for mark in bar.marks]:
        known += f" and its marks are {_listed(marks)}"
    raise FollowerError(f"the score has no bar '{name}'; {known}")


def within_movement(score: Score, name: str, movement: int | None) -> str:
    """A name that fits several bars, narrowed to those of a movement if it has any."""
    narrowed = f"{movement}:{name}"
    return narrowed if movement and len(_matches(score, name)) > 1 and _matches(score, narrowed) else name


def bar_name(score: Score, bar: int) -> str:
    """The printed number of a written bar, with as much added as `find_bar` needs to take it back."""
    written = score.bars[bar - 1]
    names = (written.number, f"{written.movement}:{written.number}")
    return next((name for name in names if _matches(score, name) == [bar]), f"@{bar}")


def _matches(score: Score, name: str) -> list[int]:
    if found := re.fullmatch(r"@ ?(\d+)", name):
        return [int(found[1])] if 1 <= int(found[1]) <= len(score.bars) else []
    if found := re.fullmatch(r"(\d+) ?: ?(.+)", name):
        return [bar for bar in _labelled(score, found[2]) if score.bars[bar - 1].movement == int(found[1])]
    return _labelled(score, name)


def _labelled(score: Score, name: str) -> list[int]:
    only_marks = re.fullmatch(r"mark ?: ?(.+)", name, re.IGNORECASE)
    label = only_marks[1] if only_marks else name
    numbered = [] if only_marks else score.bars_by_number.get(label.casefold(), [])
    if not only_marks and label.isdecimal():
        return numbered or score.bars_by_number.get(str(int(label)), [])
    marked = score.bars_by_mark.get(label.casefold(), [])
    same_case = [bar for bar in marked if label in score.bars[bar - 1].marks]
    return sorted({*numbered, *(same_case or marked)})


def find_part(score: Score, name: str) -> int:
    """The index of a part, from its name, a piece of its name, its id or its number from 1."""
    wanted = folded(plain(name))
    names = [folded(part.name) for part in score.parts]
    for matches in (
        [index for index, known in enumerate(names) if wanted == known],
        [index for index, part in enumerate(score.parts) if wanted in (str(index + 1), folded(part.id))],
        [index for index, known in enumerate(names) if wanted in known],
    ):
        if wanted and len(matches) == 1:
            return matches[0]
        if wanted and matches:
            raise FollowerError(f"part '{plain(name)}' is ambiguous; say which: {_parts(score, matches)}")
    everyone = _parts(score, list(range(len(names))))
    raise FollowerError(f"the score has no part '{plain(name)}'; its parts are {everyone}")


def _parts(score: Score, indices: list[int]) -> str:
    return ", ".join(f"{index + 1} ({score.parts[index].name})" for index in indices)


def _listed(names: list[str]) -> str:
    more = len(names) - MOST_CANDIDATES
    return ", ".join(names[:MOST_CANDIDATES]) + (f" and {more} more" if more > 0 else "")
