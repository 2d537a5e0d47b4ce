"""What passes between the daemon and the world: events go out, commands come in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from follower.pages.maps.pdf_pages import PdfPages
from follower.position import Position, State

if TYPE_CHECKING:
    from follower.pages.cues import Cue
    from follower.pages.page_map import PageMap
    from follower.score.model import Score


@dataclass(frozen=True)
class Piece:
    """One entry of the set list. A single score is a set list of one."""

    score: Score
    path: Path
    pages: PageMap
    pdf: Path | None = None  # or an image, or a folder of images
    cues: tuple[Cue, ...] = ()
    start: int | None = None  # the written bar that the player means to start from
    lead: float | None = None  # bars by which a page turns early, if the player said
    keep_breaks: bool = False  # engrave its lines and pages as the file breaks them
    other_pdfs: tuple[tuple[Path, PdfPages], ...] = ()  # for stands that do not show `pdf`
    transpose: int | None = 0  # semitones by which it is engraved higher; None for the key that is heard
    part: str | None = None  # the one that stands show at first
    folder: Path | None = None  # where a library keeps what players store with it; it may not exist yet

    @property
    def pdfs(self) -> tuple[tuple[Path, PdfPages], ...]:
        """Each PDF with its pages, beginning with the one whose numbers `pages` has."""
        if self.pdf and isinstance(self.pages, PdfPages):
            return ((self.pdf, self.pages), *self.other_pdfs)
        return ()


@dataclass(frozen=True, slots=True)
class PieceChanged:
    """The first event of a run, and of each later piece. Bars and pages after it belong to this piece."""

    index: int  # into the set list, from 0
    piece: Piece


@dataclass(frozen=True, slots=True)
class BarChanged:
    bar: int  # written bar, from 1
    number: str  # as printed


@dataclass(frozen=True, slots=True)
class PageChanged:
    """Also sent when a piece begins, with `previous` None."""

    page: int
    previous: int | None = None
    by_hand: bool = False


@dataclass(frozen=True, slots=True)
class StateChanged:
    state: State


@dataclass(frozen=True, slots=True)
class CueReached:
    cue: Cue


@dataclass(frozen=True, slots=True)
class CuesAhead:
    """Sent when the next few cues of the piece change, and when cues are muted or let through again."""

    cues: tuple[Cue, ...]
    muted: bool


@dataclass(frozen=True, slots=True)
class KeyHeard:
    semitones: int  # above the score


@dataclass(frozen=True, slots=True)
class Status:
    """Sent each second, also while there is no input."""

    state: State
    page: int
    bar: int  # 0 before the music starts


@dataclass(frozen=True, slots=True)
class Notice:
    """One line for whoever runs the daemon."""

    text: str


@dataclass(frozen=True, slots=True)
class GoTo:
    bar: str  # as a user names it: "13", "B", "@13"


@dataclass(frozen=True, slots=True)
class NextPage:
    pass


@dataclass(frozen=True, slots=True)
class PreviousPage:
    pass


@dataclass(frozen=True, slots=True)
class TurnTo:
    page: int


@dataclass(frozen=True, slots=True)
class TurnSpread:
    """A turn by hand on a stand that shows the daemon's pages, `width` of them side by side."""

    by: int
    width: int = 1


@dataclass(frozen=True, slots=True)
class LookAt:
    """A stand with pages of its own was turned by hand: the player is in or just before these bars."""

    bars: range  # written bars, from 1


@dataclass(frozen=True, slots=True)
class Pause:
    pass


@dataclass(frozen=True, slots=True)
class Resume:
    pass


@dataclass(frozen=True, slots=True)
class ChoosePiece:
    name: str = ""  # its number from 1, part of its title, or nothing for the next one


@dataclass(frozen=True, slots=True)
class TurnPiece:
    """A stand with pages of its own was turned past its last page (1) or its first (-1)."""

    by: int


@dataclass(frozen=True, slots=True)
class FireCue:
    """A technician's GO: fire the next cue now, even while cues are muted."""

    name: str = ""  # if given, nothing fires unless this is the next cue


@dataclass(frozen=True, slots=True)
class MuteCues:
    muted: bool


Turn = NextPage | PreviousPage | TurnTo | TurnSpread | TurnPiece
Command = GoTo | Turn | LookAt | Pause | Resume | ChoosePiece | FireCue | MuteCues

# Hands a command to the daemon. Any thread may call it, and it returns at once.
Submit = Callable[[Command], None]


@dataclass(frozen=True, slots=True)
class Commanded:
    """A command was accepted. The changes that it causes come next."""

    command: Command
    bar: int | None = None  # the written bar that a GoTo named


@dataclass(frozen=True, slots=True)
class Refused:
    """A command named a bar or a piece that does not exist."""

    command: Command
    reason: str


# There is a Position for each 20 ms frame, followed by whatever changed with it.
Change = PieceChanged | BarChanged | PageChanged | StateChanged | CueReached | CuesAhead | KeyHeard
Event = Position | Change | Status | Commanded | Refused | Notice


class Output(Protocol):
    """A place that events go. Its constructor opens it, and raises FollowerError if it cannot.

    In real time each output has a thread of its own, so it may block. An OSError from `send` is reported
    once, and later events are still offered.
    """

    def send(self, events: Sequence[Event]) -> None:
        """Take the next events, in order, and ignore the kinds that are of no use here."""

    def close(self) -> None: ...
