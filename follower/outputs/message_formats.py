"""Messages that users write, such as `/goto {page}`, and the values that fill them."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from follower.errors import FollowerError
from follower.events import BarChanged, CueReached, Event, PageChanged, PieceChanged, StateChanged

Value = str | int | float

_FIELD = re.compile(r"\{(\w*)\}")
_NUMBER = re.compile(r"-?\d{1,9}(\.\d+)?")
_NOT_IN_AN_ADDRESS = re.compile(r"[ #*,/?\[\]{}]")  # as OSC 1.0 lists them; several are wildcards
_BEFORE_THE_MUSIC: dict[str, Value] = {
    "page": 1,
    "page0": 0,
    "bar": 1,
    "number": "",
    "piece": 1,
    "title": "",
    "state": "",
    "cue": "",
}


class Values(dict[str, Value]):
    """The latest value of each field."""

    def __init__(self) -> None:
        super().__init__(_BEFORE_THE_MUSIC)

    def note(self, event: Event) -> None:
        match event:
            case PieceChanged(index, piece):
                self.update(piece=index + 1, title=piece.score.title, bar=piece.start or 1, number="")
            case BarChanged(bar, number):
                self.update(bar=bar, number=number)
            case PageChanged(page):
                self.update(page=page, page0=page - 1)
            case StateChanged(state):
                self.update(state=str(state))
            case CueReached(cue):
                self.update(cue=cue.name)


@dataclass(frozen=True)
class Template:
    """A message split into words. Values are filled in afterwards, so none can add words or fields."""

    words: tuple[str, ...]  # quotes kept

    def fill(self, values: Mapping[str, Value]) -> list[Value]:
        """The words with values filled in. A lone field keeps its type, and a bare number is a number."""
        filled = [_fill(word, values) for word in self.words]
        if self.words[0].startswith("/"):
            safe = {name: _NOT_IN_AN_ADDRESS.sub("_", str(value)) for name, value in values.items()}
            filled[0] = _fill(self.words[0], safe)
        return filled


def _fill(word: str, values: Mapping[str, Value]) -> Value:
    if field := _FIELD.fullmatch(word):
        return values[field[1]]
    if number := _NUMBER.fullmatch(word):
        return float(word) if number[1] else int(word)
    return _FIELD.sub(lambda field: str(values[field[1]]), word[1:-1] if word[0] in "'\"" else word)


def template(text: object) -> Template:
    try:
        words = shlex.split(text, posix=False) if isinstance(text, str) else []
    except ValueError:
        raise FollowerError(f"the message {text!r} lacks a closing quote") from None
    if not words:
        raise FollowerError(f"a message must be text in quotes, not {text!r}")
    for name in _FIELD.findall(" ".join(words)):
        if name not in _BEFORE_THE_MUSIC:
            raise FollowerError(
                f"{text!r} has an unknown field; the fields are {', '.join(_BEFORE_THE_MUSIC)}"
            )
    return Template(tuple(words))


def osc_template(text: object) -> Template:
    result = template(text)
    if not result.words[0].startswith("/"):
        raise FollowerError(f"an OSC message starts with /, which {text!r} does not")
    return result
