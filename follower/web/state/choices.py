"""What a stand can show of a piece."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from follower.errors import FollowerError
from follower.events import Piece
from follower.score.names import find_part


class Kind(StrEnum):
    PDF = "pdf"
    ENGRAVED = "engraved"
    NUMBERS = "numbers"


@dataclass(frozen=True)
class Choice:
    name: str  # as the menu shows it; a stand remembers it, and looks for it in the next piece
    kind: Kind
    part_id: str | None = None
    pdf: int = 0  # index into the piece's `pdfs`


def choices_for(pieces: Sequence[Piece], show_part: str | None) -> list[list[Choice]]:
    """For each piece its choices, with the default first. `show_part` must be in some piece."""
    found: list[int | None] = []
    errors = []
    for piece in pieces:
        try:
            name = piece.part or show_part
            found.append(find_part(piece.score, name) if name else None)
        except FollowerError as error:
            found.append(None)
            errors.append(error)
    if show_part and len(errors) == len(pieces):
        raise errors[0]
    return [_choices(piece, part) for piece, part in zip(pieces, found, strict=True)]


def _choices(piece: Piece, default_part: int | None) -> list[Choice]:
    stems = _distinct([path.stem for path, _ in piece.pdfs])
    choices = [
        Choice(f"PDF: {stem}" if stems[1:] else "PDF", Kind.PDF, pdf=at) for at, stem in enumerate(stems)
    ]
    if piece.score.notated:
        parts = piece.score.parts if len(piece.score.parts) > 1 else ()
        names = _distinct([part.name for part in parts])
        singles = [
            Choice(f"Part: {name}", Kind.ENGRAVED, part.id) for name, part in zip(names, parts, strict=True)
        ]
        first = [singles.pop(default_part)] if singles and default_part is not None else []
        choices += [*first, Choice("Score", Kind.ENGRAVED), *singles]
    return [*choices, Choice("Bar and beat", Kind.NUMBERS)]


def _distinct(names: list[str]) -> list[str]:
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)]
