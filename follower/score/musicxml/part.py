"""Read the bars of one MusicXML part, with the offset of each note and sign."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from xml.etree.ElementTree import Element

from follower.errors import FollowerError
from follower.score.limits import Limit
from follower.score.model import EPSILON, Part, quarters_in
from follower.score.musicxml.bars import BAR_END, WrittenBar
from follower.score.musicxml.chords import Chord, chord_of
from follower.score.musicxml.harmonics import Fingering, fingering_of, sound_harmonics
from follower.score.musicxml.notes import Voice, WrittenNote
from follower.score.musicxml.signs import barline_signs, direction_signs, note_value
from follower.score.musicxml.similes import Similes
from follower.score.musicxml.spelling import Spelling
from follower.score.text import number, plain

OPTIONAL_STAVES = ("ossia", "editorial", "cue")


class PartReader:
    """Takes the <measure> elements of one part in order."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.bars: list[WrittenBar] = []
        self.chords: list[tuple[int, float, Chord | None]] = []  # symbols, with their bars and offsets
        self.tablatures: set[int] = set()  # staves
        self.note_count = 0
        self._is_ossia = part.name.casefold().startswith("ossia")
        self._divisions = 1.0
        self._knows_divisions = False
        self._metre: tuple[int, int] | None = None
        self._cursor = self._chord_start = 0.0  # in divisions, where sums are exact
        self._after_bar_rest = False
        self._voices: defaultdict[str, Voice] = defaultdict(Voice)
        self._voice = Voice()
        self._staves = {0: Spelling()}  # 0 stands for the staves not met yet
        self._slashes: dict[
            int, set[str]
        ] = {}  # by staff in slash notation: the voices that keep their notes
        self._similes = Similes()
        self._bar_notes: list[WrittenNote] = []
        self._fingerings: dict[WrittenNote, Fingering] = {}  # of this bar's harmonics

    def notes(self) -> list[WrittenNote]:
        notes = [note for voice in self._voices.values() for note in voice.notes()]
        notes += self._similes.copies(set(notes))
        return notes + [
            replace(note, pitch=note.pitch + note.double, neighbours=())
            for note in notes
            if note.double and 0 <= note.pitch + note.double <= 127
        ]

    def read(self, measure: Element) -> None:
        Limit.BARS.check(len(self.bars) + 1)
        name, implicit = (
            plain(measure.get("number")) or str(len(self.bars) + 1),
            measure.get("implicit") == "yes",
        )
        bar = WrittenBar(name, name if implicit else plain(measure.get("text")) or name, implicit=implicit)
        bar.controlling = measure.get("non-controlling") != "yes"
        self.bars.append(bar)
        self._cursor = self._chord_start = 0.0
        self._bar_notes, self._fingerings = [], {}
        for spelling in self._staves.values():
            spelling.accidentals.clear()
        try:
            if not self._knows_divisions:
                self._find_divisions(measure, bar)
            for element in measure:
                self._read_element(element, bar)
            if self._fingerings:
                sound_harmonics(self._bar_notes, self._fingerings, self.part.program)
            Limit.BAR_QUARTERS.check(bar.length)
            copies = self._similes.end_bar(self._bar_notes, bar.quarters(self._metre))
            self.note_count += len(self._bar_notes) + copies
        except FollowerError as error:
            raise FollowerError(f"bar {bar.printed}: {error}") from None
        if bar.has_notes:
            bar.multiple_rest = 0

    @property
    def _offset(self) -> float:
        return self._cursor / self._divisions

    def _find_divisions(self, measure: Element, bar: WrittenBar) -> None:
        """Set the divisions of a quarter from attributes anywhere in the bar, or else from a note's value."""
        if (opening := measure.find("attributes[divisions]")) is not None:
            for element in opening:
                if element.tag != "measure-style":
                    self._read_attribute(element, bar)
            return
        for note in measure.findall("note"):
            value = note_value(note.findtext("type"), len(note.findall("dot")))
            duration = number(note.findtext("duration"), "a duration")
            is_plain = note.find("rest") is None and note.find("time-modification") is None
            if value and duration >= value and is_plain:
                self._divisions, self._knows_divisions = duration / value, True
                return

    def _read_element(self, element: Element, bar: WrittenBar) -> None:
        match element.tag:
            case "note":
                self._read_note(element, bar)
            case "backup":
                back = self._duration(element)
                whole_bar = back / self._divisions > quarters_in(self._metre or (4, 4)) - EPSILON
                self._cursor = 0.0 if self._after_bar_rest and whole_bar else max(self._cursor - back, 0.0)
            case "forward":
                self._cursor += self._duration(element)
                self._after_bar_rest = False
                bar.length = max(bar.length, self._offset)
            case "attributes":
                for attribute in element:
                    self._read_attribute(attribute, bar)
            case "direction" | "sound":
                bar.signs += ((self._offset, sign) for sign in direction_signs(element))
            case "harmony":
                shift = number(element.findtext("offset"), "an offset") / self._divisions
                spelling = self._spelling(round(number(element.findtext("staff"), "a staff", 1)))
                chord = chord_of(element, round(spelling.transposition))
                self.chords.append((len(self.bars) - 1, max(self._offset + shift, 0.0), chord))
            case "barline":
                offset = {"left": 0.0, "middle": self._offset}.get(element.get("location", ""), BAR_END)
                if 0 < offset < BAR_END:
                    bar.inner_barlines.append(offset)
                bar.signs += ((offset, sign) for sign in barline_signs(element))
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
            self._after_bar_rest = self._cursor == 0 and _is_bar_rest(element)
            self._chord_start = self._cursor
            self._cursor += duration
            if self._after_bar_rest:
                bar.rest = max(bar.rest, self._offset)
            else:
                bar.length = max(bar.length, self._offset)
            self._voice = self._voices[element.findtext("voice", "1")]
            self._voice.begin_chord()
        offset, length = self._chord_start / self._divisions, duration / self._divisions
        Limit.BAR_QUARTERS.check(length)
        if any(notations.find("fermata") is not None for notations in element.findall("notations")):
            bar.fermatas.append((offset, BAR_END if self._after_bar_rest else length))
        bar.has_notes = bar.has_notes or element.find("rest") is None
        if (pitch := element.find("pitch")) is None:
            self._voice.rest()
        else:
            self._read_pitch(element, pitch, offset, length)

    def _read_pitch(self, element: Element, pitch: Element, offset: float, length: float) -> None:
        staff = round(number(element.findtext("staff"), "a staff", 1))
        spelling, notehead = self._spelling(staff), element.findtext("notehead", "").strip()
        is_alternate = spelling.staff_type == "alternate"
        if spelling.clef == "percussion" or (is_alternate and staff > 1):
            return
        with_notes = self._slashes.get(staff, self._slashes.get(0))
        if notehead == "slash" or (
            with_notes is not None and element.findtext("voice", "1") not in with_notes
        ):
            return
        degree, sounding = spelling.read(element, pitch)
        if not 0 <= sounding <= 127:
            return
        note = WrittenNote(len(self.bars) - 1, offset, length, sounding, staff, grace=int(length == 0))
        note.double = spelling.double
        note.optional = (
            element.find("cue") is not None
            or notehead == "x"  # spoken, or muted
            or spelling.staff_type in OPTIONAL_STAVES
            or self._is_ossia
        )
        if spelling.clef == "TAB" or is_alternate:
            self.tablatures.add(staff)
        if fingering := fingering_of(element, notehead):
            self._fingerings[note] = fingering
        self._voice.add(note, element, degree, spelling)
        self._bar_notes.append(note)

    def _spelling(self, staff: int) -> Spelling:
        if staff not in self._staves:
            Limit.STAVES.check(len(self._staves))
            spelling, common = Spelling(), self._staves[0]
            spelling.key = common.key.copy()
            spelling.transposition, spelling.double = common.transposition, common.double
            self._staves[staff] = spelling
        return self._staves[staff]

    def _read_attribute(self, element: Element, bar: WrittenBar) -> None:
        staff = round(number(element.get("number"), "a staff"))
        match element.tag:
            case "divisions":
                divisions = number(element.text, "<divisions>")
                if divisions < 1e-3:
                    raise FollowerError("<divisions> must be above 0")
                self._cursor *= divisions / self._divisions
                self._chord_start *= divisions / self._divisions
                self._divisions, self._knows_divisions = divisions, True
            case "time":
                bar.metre = bar.metre or _metre(element)
                self._metre = bar.metre or self._metre
            case "measure-style":
                for style in element:
                    self._read_style(style, staff, bar)
            case "clef":
                self._spelling(staff or 1).clef = plain(element.findtext("sign"))
            case "staff-details" if staff_type := plain(element.findtext("staff-type")):
                self._spelling(staff or 1).staff_type = staff_type
            case "key" | "transpose":
                for spelling in [self._spelling(staff)] if staff else self._staves.values():
                    (spelling.set_key if element.tag == "key" else spelling.set_transposition)(element)

    def _read_style(self, style: Element, staff: int, bar: WrittenBar) -> None:
        starts = style.get("type") == "start"
        match style.tag:
            case "multiple-rest":
                bar.multiple_rest = max(round(number(style.text, "the count of a rest")), 0)
            case "measure-repeat":
                self._similes.repeat_bars(
                    staff, round(number(style.text, "a bar-repeat sign", 1)) if starts else 0
                )
            case "beat-repeat":
                count, unit = self._metre or (4, 4)
                beat = 4 / unit * (3 if count % 3 == 0 and count > 3 else 1)
                stated = note_value(style.findtext("slash-type"), len(style.findall("slash-dot")))
                self._similes.repeat_beats(staff, self._offset, (stated or beat) if starts else 0.0)
            case "slash" if starts:
                self._slashes[staff] = {plain(voice.text) for voice in style.findall("except-voice")}
                Limit.STAVES.check(len(self._slashes))
            case "slash":
                self._slashes = {
                    n: kept for n, kept in self._slashes.items() if staff and n not in (0, staff)
                }


def _is_bar_rest(note: Element) -> bool:
    """Whether a note at the start of a bar is a rest that may stand for the whole bar, in any metre."""
    rest = note.find("rest")
    if rest is None:
        return False
    is_whole = note.findtext("type", "whole").strip() == "whole" and note.find("dot") is None
    return is_whole or rest.get("measure") == "yes"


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
