"""Turn the <note> elements of one part into sounding notes: chords, grace notes, ornaments and ties."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from follower.score.model import Jump, JumpKind, Note, Ornament
from follower.score.musicxml.spelling import ORNAMENTS, Spelling

TIE_SLACK = 0.02  # quarters; rounded tuplets leave small gaps and overlaps
LONGEST_TIE_GAP = 4.0  # quarters; the notes of a spread chord are tied to it over those between
LONGEST_LINE = 4  # bars of untied notes; a wavy line whose end was lost must not run through the piece
UNISONS = 16  # how often other voices may strike a pitch while one holds it
NOTES_UNDER_A_TIE = 200  # how many a part may strike while it holds one


@dataclass(slots=True, eq=False)
class WrittenNote:
    bar: int  # from 0
    offset: float
    length: float
    pitch: int
    staff: int
    grace: int = 0
    tie_starts: bool = False
    tie_stops: bool = False
    ornament: Ornament | None = None
    neighbours: tuple[int, ...] = ()
    rolled: bool = False
    optional: bool = False
    silent: bool = False  # it only shows where a finger goes
    double: int = 0  # semitones to a second note that sounds with it
    chord: int = 0  # counted in its voice


class Voice:
    """The state of one voice between its notes."""

    def __init__(self) -> None:
        self.chords: list[list[WrittenNote]] = []
        self._tremolos: dict[int, str] = {}  # by index into chords: single, start or stop
        self._trilling_to: int | None = None  # the last bar that an open wavy line reaches

    def begin_chord(self) -> None:
        self.chords.append([])

    def rest(self) -> None:
        self._trilling_to = None

    def add(self, note: WrittenNote, element: Element, degree: int, spelling: Spelling) -> None:
        if not self.chords:
            self.begin_chord()
        self.chords[-1].append(note)
        note.chord = len(self.chords)
        ties = [tie.get("type") for tie in element.findall("tie")]
        ornaments: list[Element] = []
        for notations in element.findall("notations"):
            for mark in notations:
                if mark.tag == "tied":
                    ties.append(mark.get("type"))
                elif mark.tag == "arpeggiate":
                    note.rolled = True
                elif mark.tag == "ornaments":
                    ornaments.extend(mark)
        note.tie_starts = "start" in ties or "continue" in ties
        note.tie_stops = "stop" in ties or "continue" in ties
        if ornaments or self._trilling_to is not None:
            self._decorate(note, ornaments, degree, spelling)

    def _decorate(self, note: WrittenNote, marks: list[Element], degree: int, spelling: Spelling) -> None:
        sign = next((mark.tag for mark in marks if mark.tag in ORNAMENTS), None)
        lines = [mark.get("type") for mark in marks if mark.tag == "wavy-line"]
        under_line = self._trilling_to is not None and note.bar <= self._trilling_to
        if sign is None and ("start" in lines or (under_line and len(self.chords[-1]) == 1)):
            sign = "trill-mark"
        if "stop" in lines and not (under_line and lines[-1] == "start"):
            self._trilling_to = None
        elif lines or (under_line and note.tie_stops):
            self._trilling_to = note.bar + LONGEST_LINE
        if sign is not None and not note.grace:
            note.ornament, sides = ORNAMENTS[sign]
            accidentals = [mark for mark in marks if mark.tag == "accidental-mark"]
            note.neighbours = spelling.neighbours(degree, sides, accidentals)
        for mark in marks:
            if mark.tag == "tremolo":
                self._tremolos[len(self.chords) - 1] = mark.get("type", "single")

    def notes(self) -> Iterator[WrittenNote]:
        self.chords = [[note for note in chord if not note.silent] for chord in self.chords]
        self._join_tremolos()
        following: WrittenNote | None = None
        for chord in filter(None, reversed(self.chords)):
            first = chord[0]
            if following and first.grace and (first.bar, first.offset) == (following.bar, following.offset):
                for note in chord:
                    note.grace = following.grace + 1
            following = first
        for chord in self.chords:
            yield from chord

    def _join_tremolos(self) -> None:
        """Make both chords of a two-chord tremolo last throughout; the file has one after the other."""
        for index, kind in self._tremolos.items():
            chord = self.chords[index]
            other: list[WrittenNote] = []
            if kind == "start" and self._tremolos.get(index + 1) == "stop":
                other, self.chords[index + 1] = self.chords[index + 1], []
            for order, note in enumerate(chord):
                note.ornament = Ornament.TREMOLO
                note.neighbours = tuple(partner.pitch for partner in other[order :: len(chord)])
                note.length += other[0].length if other else 0.0


def sounding_notes(
    written: list[WrittenNote], bar_starts: Sequence[float], part: int, jumps: Sequence[Jump]
) -> list[Note]:
    """Place the notes of a part and merge those that are tied, also where the start of a tie was lost.

    A note that is tied over a jump, into a later ending or a coda, is not struck and so is left out.
    """
    origins = {
        jump.target: jump.origin
        for jump in jumps
        if jump.kind in (JumpKind.ENDING, JumpKind.PAST_ENDINGS, JumpKind.CODA)
    }

    def start_of(note: WrittenNote) -> float:
        return place(bar_starts, note.bar, note.offset)

    struck: list[WrittenNote] = []
    recent: defaultdict[int, deque[WrittenNote]] = defaultdict(lambda: deque(maxlen=UNISONS))  # by pitch

    def gap(earlier: WrittenNote, later: WrittenNote) -> float:
        return start_of(later) - start_of(earlier) - earlier.length

    def is_held_over_a_jump(note: WrittenNote) -> bool:
        origin = origins.get(start_of(note))
        if origin is None or not note.tie_stops or note.grace:
            return False
        count = bisect_left(struck, origin - TIE_SLACK, key=start_of)
        return any(
            earlier.pitch == note.pitch and start_of(earlier) + earlier.length >= origin - TIE_SLACK
            for earlier in struck[max(count - NOTES_UNDER_A_TIE, 0) : count]
        )

    for note in sorted(written, key=lambda note: (start_of(note), -note.grace)):
        tied = [
            earlier
            for earlier in (recent[note.pitch] if note.tie_stops and not note.grace else ())
            if earlier.optional <= note.optional
            and -TIE_SLACK <= gap(earlier, note) <= (LONGEST_TIE_GAP if earlier.tie_starts else TIE_SLACK)
        ]
        if tied:
            first = min(tied, key=lambda earlier: (not earlier.tie_starts, abs(gap(earlier, note))))
            first.length = start_of(note) + note.length - start_of(first)
            first.tie_starts = note.tie_starts
            if first.ornament is None:
                first.ornament, first.neighbours = note.ornament, note.neighbours
        else:
            if not is_held_over_a_jump(note):
                struck.append(note)
            if not note.grace:
                recent[note.pitch].append(note)
    return [
        Note(
            start_of(n),
            n.length,
            n.pitch,
            part,
            n.staff,
            n.grace,
            n.ornament,
            n.neighbours,
            n.rolled,
            n.optional,
        )
        for n in struck
    ]


def place(bar_starts: Sequence[float], bar: int, offset: float) -> float:
    """Quarters from the start, rounded so that one place is always the same number."""
    return round(bar_starts[bar] + offset, 9)
