"""Give note heads their pitches and times, and join those that are tied."""

from dataclasses import replace

from follower.score.model import Note, Ornament
from follower.score.omr.bars import PrintedBar
from follower.score.omr.keys import TREBLE, alteration, clef_of, signature_in, transpositions
from follower.score.omr.network import Symbol
from follower.score.omr.parts import Staffing
from follower.score.omr.rhythm import Timing, quarters_of
from follower.score.omr.staves import OctaveLine, Staff
from follower.score.omr.systems import System
from follower.score.omr.vocabulary import SPACE

_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
_ALTERS = {"flat": -1, "natural": 0, "sharp": 1, "double sharp": 2, "double flat": -2}
_BASS = 22


class NoteReader:
    """Takes the bars in order, and gathers their notes and fermatas."""

    def __init__(self, staffing: Staffing) -> None:
        self.notes: list[Note] = []
        self.fermatas: list[tuple[float, float]] = []
        self._staffing = staffing
        self._lines = [_Line(self.notes, *place) for place in staffing.places]

    def read(
        self, bar: PrintedBar, timing: Timing, keys: list[int], start: float
    ) -> list[tuple[Symbol, int]]:
        """Returns the bar's heads with their pitches."""
        onsets = [round(start + onset, 9) for onset in timing.onsets]
        lines = [self._lines[line] for line in self._staffing.lines[id(bar.system)]]
        for staff, (line, shift) in enumerate(
            zip(lines, transpositions(keys, len(self._lines)), strict=True)
        ):
            if bar.begins_system:
                line.begin_system(bar.system, bar.system.staves[staff])
            line.begin_bar(bar.staves[staff], keys[staff], shift, start)
        is_cue = (
            len(lines) == 1 and bool(bar.of("rest")) and all(head.has("small") for head in bar.of("head"))
        )
        fermatas = [sign.x for sign in bar.of("sign") if sign.name == "fermata" and sign.strength > 0.5]
        for column, onset, following in zip(timing.columns, onsets, onsets[1:], strict=False):
            for index, (staff, grace) in enumerate(column.graces):
                order = sum(own == staff for own, _ in column.graces[index:])
                lines[staff].add(grace, onset, 0, grace=order)
            for staff, head in column.members:
                if head.group == "head":
                    length = quarters_of(head, timing.triplets)
                    length = max(length * timing.stretch if length < 1 else length, following - onset)
                    lines[staff].add(head, onset, min(length, onsets[-1] - onset), optional=is_cue)
            if any(abs(x - column.x) < 1.3 * SPACE for x in fermatas):
                self.fermatas.append((onset, following))
        for line, after in zip(lines, bar.after or [[]] * len(lines), strict=True):
            line.end_bar(after)
        return [head for line in lines for head in line.pitched]


class _Line:
    """The state of one staff as it runs through the score."""

    def __init__(self, notes: list[Note], part: int, staff: int) -> None:
        self._notes, self._part, self._staff = notes, part, staff
        self._clef = _BASS if staff > 1 else TREBLE
        self._octave_lines: list[OctaveLine] = []
        self._octave_runs_on = 0
        self._latest: dict[int, tuple[int, Symbol]] = {}  # by pitch in scale steps: its last note and head
        self._start = 0.0
        self._in_bar: list[Note] = []

    def begin_system(self, system: System, staff: Staff) -> None:
        first_note = min((head.x for head in staff.of("head")), default=0) + 2 * SPACE
        continued = [line for line in staff.octave_lines if line.left < first_note and not line.signed]
        self._octave_lines = [line for line in staff.octave_lines if line.signed]
        self._octave_lines += [
            line._replace(left=0) for line in continued if line.octaves == self._octave_runs_on
        ]
        ending = [line.octaves for line in self._octave_lines if line.right > system.right - 2 * SPACE]
        self._octave_runs_on = ending[0] if ending else 0

    def begin_bar(self, symbols: list[Symbol], key: int, transposition: int | None, start: float) -> None:
        self._key, self._transposition = key, transposition
        self._clefs = _clefs_in(symbols)
        self._accidentals = _attach_accidentals(symbols)
        self._trills = [sign for sign in symbols if sign.name == "trill" and sign.strength > 0.5]
        self._heads = [each for each in symbols if each.group == "head"]
        self._altered: dict[int, int] = {}
        self.pitched: list[tuple[Symbol, int]] = []
        repeated = not self._heads and any(each.name == "bar repeat" for each in symbols)
        self._in_bar = (
            [replace(n, start=n.start + start - self._start) for n in self._in_bar] if repeated else []
        )
        self._notes += self._in_bar
        self._start = start

    def end_bar(self, after: list[Symbol]) -> None:
        self._clef = [(0, self._clef), *self._clefs, *_clefs_in(after)][-1][1]

    def add(self, head: Symbol, start: float, length: float, grace: int = 0, optional: bool = False) -> None:
        written = head.step + [self._clef, *(clef for x, clef in self._clefs if x < head.x)][-1]
        octaves = next((line.octaves for line in self._octave_lines if line.left < head.x < line.right), 0)
        accidental = self._accidentals.get(id(head))
        if accidental is not None:
            self._altered[written] = accidental
        pitch = self._sounding(written) + 12 * octaves
        if not grace and written in self._latest:
            index, before = self._latest[written]
            held = self._notes[index]
            is_next = held.start < start and held.end > start - 0.4 * min(held.length, 2)
            is_tied = before.chance("tie start") + head.chance("tie stop") > 0.9
            if is_tied and is_next and (accidental is None or pitch == held.pitch):
                self._notes[index] = replace(held, length=start + length - held.start)
                self._latest[written] = index, head
                self.pitched.append((head, held.pitch))
                return
            if held.start == start and held.pitch == pitch:  # two voices in unison
                self._notes[index] = replace(held, length=max(length, held.length))
                return
        optional = optional or self._transposition is None
        note = Note(start, length, pitch, self._part, self._staff, grace, optional=optional)
        if not grace and self._is_trilled(head):
            note = replace(
                note, ornament=Ornament.TRILL, neighbours=(self._sounding(written + 1) + 12 * octaves,)
            )
        elif not grace and head.chance("tremolo") + head.chance("alternates") > 0.6:
            note = replace(note, ornament=Ornament.TREMOLO)
        if 12 <= pitch <= 120:
            if not grace:
                self._latest[written] = len(self._notes), head
            self._notes.append(note)
            self._in_bar.append(note)
            self.pitched.append((head, pitch))

    def _sounding(self, written: int) -> int:
        alter = self._altered.get(written, alteration(self._key, written))
        return 12 * (written // 7 + 1) + _SEMITONES[written % 7] + alter + (self._transposition or 0)

    def _is_trilled(self, head: Symbol) -> bool:
        for sign in self._trills:
            under = [each for each in self._heads if abs(each.x - sign.x) < 1.4 * SPACE]
            if under and head is min(under, key=lambda each: abs(each.y - sign.y)):
                return True
        return False


def _clefs_in(symbols: list[Symbol]) -> list[tuple[float, int]]:
    return [(each.x, clef) for each in symbols if each.group == "clef" and (clef := clef_of(each))]


def _attach_accidentals(symbols: list[Symbol]) -> dict[int, int]:
    """The alteration of each head that has an accidental, by the head's id."""
    signature = [id(sign) for sign in signature_in(symbols)]
    heads = [each for each in symbols if each.group == "head"]
    attached = {}
    for sign in symbols:
        if sign.group == "accidental" and id(sign) not in signature:
            near = [
                h
                for h in heads
                if 0.5 * SPACE < h.x - sign.x < 5.5 * SPACE and abs(h.y - sign.y) < 0.45 * SPACE
            ]
            if near:
                head = min(near, key=lambda h: h.x - sign.x + 6 * abs(h.y - sign.y))
                attached[id(head)] = _ALTERS[sign.name]
    return attached
