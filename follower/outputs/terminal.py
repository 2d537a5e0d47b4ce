"""A line for each turn, cue and notice, and in a terminal a live line or a progress bar."""

import time
from collections.abc import Sequence

from follower.events import BarChanged, CueReached, Event, Notice, PageChanged, PieceChanged, StateChanged
from follower.outputs.console import Console
from follower.position import Position, State

_REDRAW_SECONDS = 0.1
_END_SLACK_SECONDS = 1  # a compressed file states its length roughly
_METER_WIDTH = 10
_METER_RANGE = 70  # dB


class Terminal:
    def __init__(self, console: Console, seconds: float) -> None:
        """`seconds` is the length of the input, or 0."""
        self._console, self._seconds = console, seconds
        self._position: Position | None = None
        self._state, self._bar, self._page, self._pages = State.WAITING, "-", 1, 1
        self._has_followed = self._has_beats = False
        self._drawn = 0.0

    def send(self, events: Sequence[Event]) -> None:
        lines: list[str] = []
        changed = False
        for event in events:
            if type(event) is Position:
                self._position = event
                self._has_followed |= event.sure
            elif isinstance(event, Notice):
                self._console.note(event.text)
            elif line := self._take(event):
                changed = True
                if not (self._console.is_live and isinstance(event, StateChanged)):
                    lines.append(f"{_clock(self._position.time if self._position else 0)}  {line}")
        for line in lines:
            self._console.say(line)
        if self._console.is_live and (changed or time.monotonic() - self._drawn >= _REDRAW_SECONDS):
            self._drawn = time.monotonic()
            done = self._position.time / self._seconds if self._position and self._seconds else None
            self._console.draw(self._live_line(), done)

    def close(self) -> None:
        self._console.prompt = ""
        self._console.draw("")
        reached_the_end = self._position and 0 < self._seconds < self._position.time + _END_SLACK_SECONDS
        if reached_the_end and not self._has_followed:
            self._console.note("The music of this score was not heard.")

    def _take(self, event: Event) -> str:
        match event:
            case PieceChanged(_, piece):
                self._bar, self._pages = "-", piece.pages.last_number
                self._has_beats = piece.score.beats_known
                return f"{piece.score.title or piece.path.name}: {len(piece.score.bars)} bars"
            case BarChanged(_, number):
                self._bar = number
            case PageChanged(page, _, by_hand):
                self._page = page
                where = "" if self._bar == "-" else f", in bar {self._bar}"
                return f"page {page} of {self._pages}{', by hand' if by_hand else where}"
            case StateChanged(state):
                self._state = state
                return state
            case CueReached(cue):
                return f"cue {cue.name}"
        return ""

    def _live_line(self) -> str:
        position = self._position
        line = f"{self._state:<9}  bar {self._bar:<4} page {self._page}/{self._pages}"
        if not position or self._state is State.NO_INPUT:
            return line
        if self._state is State.FOLLOWING and self._has_beats:
            line += f"  {position.tempo:3.0f} bpm"
        if self._seconds:
            return line
        level = max(-abs(position.level), -99)
        meter = "#" * round(_METER_WIDTH * (1 + level / _METER_RANGE))
        return f"{line:<41}  [{meter:<{_METER_WIDTH}}] {level:3.0f} dB"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes:3d}:{tenths / 10:04.1f}"
