"""Read the bars of one MusicXML part, keeping time."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from follower.errors import FollowerError
from follower.score.limits import Limit
from follower.score.notes import Voice, WrittenNote
from follower.score.signs import Sign, barline_signs, direction_signs, note_value
from follower.score.spelling import Spelling
from follower.score.text import number, plain

BAR_END = math.inf  # an offset; how long a bar is, is known only when all its parts are read
OPTIONAL_STAVES = ("ossia", "editorial", "cue")


@dataclass(slots=True)
class WrittenBar:
    """One bar, as all its parts together describe it. Offsets are in quarters."""

    number: str
    length: float = 0.0
    metre: tuple[int, int] | None = None  # if it changes here
    starts_page: bool = False
    inner_barlines: set[float] = field(default_factory=set)
    signs: dict[tuple[float, Sign], None] = field(default_factory=dict)  # an ordered set, with offsets
    fermatas: set[tuple[float, float]] = field(default_factory=set)  # offset and length


class PartReader:
    """Takes the <measure> elements of one part in order, and adds to the bars that all parts share."""

    def __init__(self, bars: list[WrittenBar]) -> None:
        self._bars = bars
        self._index = -1
        self._divisions = 1.0
        self._cursor = self._chord_start = 0.0  # in divisions, where sums are exact
        self._voices: defaultdict[str, Voice] = defaultdict(Voice)
        self._voice = Voice()
        self._staves = {0: Spelling()}  # 0 stands for the staves not met yet
        self._bar_notes: list[list[WrittenNote]] = []
        self._copies: list[tuple[WrittenNote, int]] = []  # a note, and a later bar that repeats it
        self._copied_bars: dict[int, int] = {}  # by staff: how far its bar-repeat signs look back
        self.note_count = 0

    def notes(self) -> list[WrittenNote]:
        notes = [note for voice in self._voices.values() for note in voice.notes()]
        kept = set(notes)
        return notes + [replace(note, bar=bar) for note, bar in self._copies if note in kept]

    def read(self, measure: Element) -> None:
        self._index += 1
        if self._index == len(self._bars):
            Limit.BARS.check(self._index + 1)
            self._bars.append(WrittenBar(plain(measure.get("number")) or str(self._index + 1)))
        bar = self._bars[self._index]
        self._cursor = self._chord_start = 0.0
        for spelling in self._staves.values():
            spelling.accidentals.clear()
        self._bar_notes.append([])
        try:
            for element in measure:
                self._read_element(element, bar)
            self._fill_bar_repeats()
            self.note_count += len(self._bar_notes[-1])
            Limit.BAR_QUARTERS.check(bar.length)
        except FollowerError as error:
            raise FollowerError(f"bar {bar.number}: {error}") from None

    @property
    def _offset(self) -> float:
        return self._cursor / self._divisions

    def _read_element(self, element: Element, bar: WrittenBar) -> None:
        match element.tag:
            case "note":
                self._read_note(element, bar)
            case "backup":
                self._cursor = max(self._cursor - self._duration(element), 0.0)
            case "forward":
                self._cursor += self._duration(element)
                bar.length = max(bar.length, self._offset)
            case "attributes":
                self._read_attributes(element, bar)
            case "direction" | "sound":
                bar.signs.update(((self._offset, sign), None) for sign in direction_signs(element))
            case "barline":
                offset = {"left": 0.0, "middle": self._offset}.get(element.get("location", ""), BAR_END)
                if 0 < offset < BAR_END:
                    bar.inner_barlines.add(offset)
                bar.signs.update(((offset, sign), None) for sign in barline_signs(element))
            case "print":
                bar.starts_page |= element.get("new-page") == "yes"

    def _duration(self, element: Element) -> float:
        text = element.findtext("duration")
        if text is None:
            return note_value(element.findtext("type"), len(element.findall("dot"))) * self._divisions
        return max(number(text, "a duration"), 0.0)

    def _read_note(self, element: Element, bar: WrittenBar) -> None:
        grace = element.find("grace") is not None
        duration = 0.0 if grace else self._duration(element)
        if element.find("chord") is None:
            self._chord_start = self._cursor
            self._cursor += duration
            bar.length = max(bar.length, self._offset)
            self._voice = self._voices[element.findtext("voice", "1")]
            self._voice.begin_chord()
        offset, length = self._chord_start / self._divisions, duration / self._divisions
        Limit.BAR_QUARTERS.check(length)
        if any(notations.find("fermata") is not None for notations in element.findall("notations")):
            bar.fermatas.add((offset, length))
        pitch = element.find("pitch")
        if pitch is None:
            self._voice.rest()
            return
        staff = round(number(element.findtext("staff"), "a staff", 1))
        spelling = self._spelling(staff)
        degree, sounding = spelling.read(element, pitch)
        if spelling.pitched and 0 <= sounding <= 127:
            note = WrittenNote(self._index, offset, length, sounding, staff, grace=int(length == 0))
            note.optional = element.find("cue") is not None or spelling.staff_type in OPTIONAL_STAVES
            self._voice.add(note, element, degree, spelling)
            self._bar_notes[-1].append(note)

    def _fill_bar_repeats(self) -> None:
        """The notes under a bar-repeat sign should be in the file, but some programs write a rest."""
        for staff, back in self._copied_bars.items():
            filled = {note.staff for note in self._bar_notes[-1]}
            for note in self._bar_notes[-1 - back] if 0 < back <= self._index else ():
                if staff in (0, note.staff) and note.staff not in filled:
                    self._copies.append((note, self._index))
                    self._bar_notes[-1].append(note)

    def _spelling(self, staff: int) -> Spelling:
        if staff not in self._staves:
            Limit.STAVES.check(len(self._staves))
            spelling = self._staves[staff] = Spelling()
            spelling.key = self._staves[0].key.copy()
            spelling.transposition = self._staves[0].transposition
        return self._staves[staff]

    def _read_attributes(self, attributes: Element, bar: WrittenBar) -> None:
        for element in attributes:
            if element.tag == "divisions":
                divisions = number(element.text, "<divisions>")
                if divisions < 1e-3:
                    raise FollowerError("<divisions> must be above 0")
                self._cursor *= divisions / self._divisions
                self._chord_start *= divisions / self._divisions
                self._divisions = divisions
            elif element.tag == "time":
                bar.metre = bar.metre or _metre(element)
            elif (sign := element.find("measure-repeat")) is not None:
                staff = round(number(element.get("number"), "a staff"))
                back = number(sign.text, "a bar-repeat sign", 1) if sign.get("type") == "start" else 0
                self._copied_bars[staff] = round(back)
                Limit.STAVES.check(len(self._copied_bars))
            elif element.tag == "clef":
                staff = round(number(element.get("number"), "a staff", 1))
                self._spelling(staff).pitched = element.findtext("sign") != "percussion"
            elif element.tag == "staff-details" and (staff_type := plain(element.findtext("staff-type"))):
                self._spelling(round(number(element.get("number"), "a staff", 1))).staff_type = staff_type
            elif element.tag in ("key", "transpose"):
                staff = round(number(element.get("number"), "a staff"))
                for spelling in [self._spelling(staff)] if staff else self._staves.values():
                    (spelling.set_key if element.tag == "key" else spelling.set_transposition)(element)


def _metre(time: Element) -> tuple[int, int] | None:
    """Sums such as 3+2/8 and 3/8 + 2/4 become one fraction. None for music without a metre."""
    terms = []
    for beats, unit in zip(time.findall("beats"), time.findall("beat-type"), strict=False):
        count = sum(map(int, re.findall(r"\d+", plain(beats.text))))
        if 0 < count < 1000 and re.fullmatch(r"[1-9]\d{0,2}", plain(unit.text)):
            terms.append((count, int(plain(unit.text))))
    if not terms:
        return None
    common = math.lcm(*(unit for _, unit in terms))
    return sum(count * common // unit for count, unit in terms), common
