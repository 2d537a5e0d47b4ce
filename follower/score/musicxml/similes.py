"""Bar-repeat and beat-repeat signs. Their notes should be in the file, but some programs write rests."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from follower.score.limits import Limit
from follower.score.model import EPSILON
from follower.score.musicxml.notes import WrittenNote


class Strike(NamedTuple):
    offset: float
    note: WrittenNote


@dataclass(slots=True)
class BeatRepeat:
    staff: int  # 0 for all
    beat: float
    start: float  # the offset of the next beat to fill
    end: float = math.inf
    pattern: list[Strike] | None = None  # with offsets into the beat


class Similes:
    """Finds, bar by bar, the notes that the signs of one part stand for."""

    def __init__(self) -> None:
        self._bars: list[list[Strike]] = []
        self._length = 0.0  # of the last bar
        self._bars_back: dict[int, int] = {}  # by staff
        self._beats: list[BeatRepeat] = []
        self._copies: list[tuple[int, Strike]] = []

    def repeat_bars(self, staff: int, count: int) -> None:
        """From this bar on, each repeats the one `count` before it; 0 stops that."""
        self._bars_back[staff] = count
        Limit.STAVES.check(len(self._bars_back))

    def repeat_beats(self, staff: int, offset: float, beat: float) -> None:
        """From this offset on, each beat repeats the one before it; a beat of 0 stops that."""
        for sign in self._beats:
            if staff in (0, sign.staff):
                sign.end = min(sign.end, offset)
        if beat:
            self._beats.append(BeatRepeat(staff, beat, offset))
            Limit.SIGNS.check(len(self._beats))

    def end_bar(self, notes: list[WrittenNote], length: float) -> int:
        """Takes the written notes of the next bar. Returns how many the signs add."""
        strikes = [Strike(note.offset, note) for note in notes]
        for staff, back in self._bars_back.items():
            filled = {note.staff for _, note in strikes}
            earlier = self._bars[-back] if 0 < back <= len(self._bars) else []
            strikes += [s for s in earlier if staff in (0, s.note.staff) and s.note.staff not in filled]
        for sign in self._beats:
            self._fill_beats(sign, strikes, length)
        self._beats = [sign for sign in self._beats if sign.end == math.inf]
        self._copies += [(len(self._bars), strike) for strike in strikes[len(notes) :]]
        self._bars.append(strikes)
        self._length = length
        return len(strikes) - len(notes)

    def _fill_beats(self, sign: BeatRepeat, strikes: list[Strike], length: float) -> None:
        if sign.pattern is None:
            before = [Strike(at - self._length, note) for bar in self._bars[-1:] for at, note in bar]
            first = sign.start - sign.beat
            sign.pattern = [
                Strike(at - first, note)
                for at, note in before + strikes
                if first - EPSILON <= at < sign.start - EPSILON and sign.staff in (0, note.staff)
            ]
        filled = {(note.staff, (at - sign.start + EPSILON) // sign.beat) for at, note in strikes}
        count = max(math.ceil((min(sign.end, length) - sign.start - EPSILON) / sign.beat), 0)
        Limit.NOTES.check(len(strikes) + count * len(sign.pattern))
        strikes += [
            Strike(sign.start + beat * sign.beat + at, note)
            for at, note in sign.pattern
            for beat in range(count)
            if (note.staff, beat) not in filled
        ]
        sign.start += count * sign.beat - length

    def copies(self, kept: set[WrittenNote]) -> list[WrittenNote]:
        return [replace(note, bar=bar, offset=at) for bar, (at, note) in self._copies if note in kept]
