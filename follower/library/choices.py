"""What a player has chosen for a piece, and the settings of a run that follow from it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from follower.config import values
from follower.config.schema import options_of, setting, structure
from follower.config.settings import PieceSettings
from follower.errors import FollowerError
from follower.score.route import Repeats

SMALLEST_CROP = 0.1  # of a page's width or height

_share = values.number(0, 1)


def _like(key: str) -> Any:
    """A field that is read like this setting of a piece, and has its default."""
    name, option = options_of(PieceSettings)[key]
    return setting(getattr(PieceSettings, name), option.read)


@dataclass(frozen=True)
class PageEdit:
    """The page is first turned, and then cropped. The edges are fractions of it, from its top left."""

    page: int = setting(1, values.whole_number(1, 5000))
    turns: int = setting(0, values.whole_number(0, 3))  # quarter turns, clockwise
    left: float = setting(0.0, _share)
    top: float = setting(0.0, _share)
    right: float = setting(1.0, _share)
    bottom: float = setting(1.0, _share)


@dataclass(frozen=True)
class Choices:
    title: str = _like("title")
    part: int | None = setting(None, values.whole_number(1, 500))  # the one that is shown, from 1
    alone: bool = setting(False, values.switch)  # only that part is played
    movement: int | None = _like("movement")
    transpose: int | None = _like("transpose")
    show_transposed: bool = _like("show_transposed")
    repeats: Repeats = _like("repeats")  # noqa: RUF009 - it makes a field
    verses: int | None = _like("verses")
    lead: float | None = _like("lead")
    keep_breaks: bool = _like("keep_breaks")
    edits: tuple[PageEdit, ...] = setting((), PageEdit, many=True)

    def settings(self, score: Path, title: str) -> PieceSettings:
        return PieceSettings(
            score,
            title,
            parts=(str(self.part),) if self.part and self.alone else (),
            movement=self.movement,
            transpose=self.transpose,
            show_transposed=self.show_transposed,
            repeats=self.repeats,
            verses=self.verses,
            lead=self.lead,
            keep_breaks=self.keep_breaks,
        )


def read_choices(table: object) -> Choices:
    """Raises FollowerError for the first value that cannot be used."""
    choices = structure(table, Choices)
    for edit in choices.edits:
        if min(edit.right - edit.left, edit.bottom - edit.top) < SMALLEST_CROP:
            raise FollowerError(f"the crop leaves too little of page {edit.page}")
    return choices
