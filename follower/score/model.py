"""A score as written. Places are quarter notes from the start, in written order, with repeats folded."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

EPSILON = 1e-6  # quarters; tuplets do not add up exactly in floating point


class Ornament(StrEnum):
    TRILL = "trill"  # alternates with its neighbours for as long as it lasts
    TREMOLO = "tremolo"  # is struck again, or alternates with its neighbours, for as long as it lasts
    TURN = "turn"  # touches its neighbours once, at any time while it lasts
    MORDENT = "mordent"  # touches its neighbour once, as it begins


@dataclass(frozen=True, slots=True)
class Note:
    """One sounding note, with any tied continuations merged into its length."""

    start: float
    length: float  # 0 for a grace note
    pitch: int  # MIDI number at sounding pitch
    part: int = 0  # index into Score.parts
    staff: int = 1
    grace: int = 0  # n > 0: the n-th grace note, counted back from `start`
    ornament: Ornament | None = None
    neighbours: tuple[int, ...] = ()  # the other pitches that the ornament sounds
    rolled: bool = False
    optional: bool = False  # may or may not be played: a cue note, or a note of an ossia

    @property
    def end(self) -> float:
        return self.start + self.length


class Harmony(NamedTuple):
    """A chord symbol, at sounding pitch. A pitch class counts semitones from C."""

    start: float
    length: float
    pitch_classes: tuple[int, ...]  # rising, with the bass among them
    bass: int


@dataclass(frozen=True, slots=True)
class Part:
    name: str
    program: int = 0  # General MIDI, from 0
    id: str = ""  # as the file names it


@dataclass(frozen=True, slots=True)
class Bar:
    number: str  # as printed
    start: float
    length: float
    metre: tuple[int, int] = (4, 4)
    movement: int = 1
    marks: tuple[str, ...] = ()  # rehearsal marks
    starts_page: bool = False
    heading: str = field(default="", compare=False)  # of the movement that it opens, such as "Andante"

    @property
    def end(self) -> float:
        return self.start + self.length

    @property
    def full_length(self) -> float:
        """The quarters in a complete bar of its metre."""
        return quarters_in(self.metre)


def quarters_in(metre: tuple[int, int]) -> float:
    return 4 * metre[0] / metre[1]


class JumpKind(StrEnum):
    REPEAT = "repeat"
    ENDING = "ending"  # from the start of the first ending to the start of a later one
    PAST_ENDINGS = "past the endings"  # from the end of one that does not lead back, over those after it
    DA_CAPO = "da capo"
    DAL_SEGNO = "dal segno"
    CODA = "to coda"
    FINE = "fine"  # to just after its D.C. or D.S., which is most often the end of the movement
    CUT = "cut"  # asked for by the player, not written


@dataclass(frozen=True, slots=True)
class Jump:
    """On reaching `origin`, the player may go on from `target` instead."""

    origin: float
    target: float
    kind: JumpKind
    passes: tuple[int, ...] = (1,)  # the arrivals at `origin`, from 1, on which it is written to be taken
    with_repeats: bool = False  # this repeat is also played after a D.C. or D.S.; or after this one, all are
    # For endings whose numbers go on after a D.C. or D.S.: the last pass of each visit.
    rounds: tuple[int, ...] = ()


@dataclass(frozen=True)
class Score:
    """The written music, as `load_score` returns it. It is immutable.

    A place is a number of quarter notes from the start, in written order, with repeats folded. A written bar
    is an index into `bars` plus 1, so a pickup is bar 1 whatever number is printed on it.

    Attributes
    ----------
    title : str
    parts : tuple of Part
        The name and General MIDI program of each.
    bars : tuple of Bar
        The printed number, place, length, metre and rehearsal marks of each.
    notes : tuple of Note
        In order of start, at sounding pitch, with tied notes merged.
    jumps : tuple of Jump
        Repeats, endings, D.C., D.S., codas and Fines, in order of origin.
    fermatas : tuple of (float, float)
        The start and end of each held note or rest.
    tempos : tuple of (float, float)
        A place and the quarters a minute from there on. They are often missing or far off.
    sections : tuple of float
        Places where the tempo may change at once: tempo words and double bars.
    notated : bool
        False for MIDI and printed pages, whose bars are only counted.
    harmonies : tuple of Harmony
        Chord symbols, in order of start.
    beats_known : bool
        False for printed pages whose rhythm could not be read. Quarters then only put the notes in order.

    Examples
    --------
    >>> from follower import load_score
    >>> from follower.demo import SCORE_PATH
    >>> score = load_score(SCORE_PATH)
    >>> score.length, score.bar_at(4.5)
    (96.0, 2)
    """

    title: str
    parts: tuple[Part, ...]
    bars: tuple[Bar, ...]
    notes: tuple[Note, ...]
    jumps: tuple[Jump, ...] = ()
    fermatas: tuple[tuple[float, float], ...] = ()
    tempos: tuple[tuple[float, float], ...] = ()
    sections: tuple[float, ...] = ()
    notated: bool = True
    harmonies: tuple[Harmony, ...] = ()
    beats_known: bool = True

    @property
    def length(self) -> float:
        return self.bars[-1].end

    @cached_property
    def bar_starts(self) -> list[float]:
        return [bar.start for bar in self.bars]

    @cached_property
    def bars_by_number(self) -> dict[str, list[int]]:
        """The written bars, from 1, that carry each printed number, in lower case."""
        return _bars_by((bar.number,) for bar in self.bars)

    @cached_property
    def bars_by_mark(self) -> dict[str, list[int]]:
        return _bars_by(bar.marks for bar in self.bars)

    def bar_at(self, quarters: float) -> int:
        """The written bar, counted from 1, that holds a place."""
        return max(bisect_right(self.bar_starts, quarters + EPSILON), 1)

    def bar_before(self, quarters: float) -> int:
        """The written bar that runs up to a place: at a barline, the one that ends there."""
        return self.bar_at(quarters - 2 * EPSILON)

    def before_pickup(self, bar: int) -> float:
        """The quarters that a pickup lacks at its beginning; 0 for any other written bar."""
        written = self.bars[bar - 1]
        opens = bar == 1 or self.bars[bar - 2].movement != written.movement
        return max(written.full_length - written.length, 0.0) if opens else 0.0


def _bars_by(labels_of_bars: Iterable[tuple[str, ...]]) -> dict[str, list[int]]:
    bars: dict[str, list[int]] = {}
    for bar, labels in enumerate(labels_of_bars, 1):
        for label in labels:
            bars.setdefault(label.casefold(), []).append(bar)
    return bars
