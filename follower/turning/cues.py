"""Cues: places in the score that send a message once for each pass."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from follower.position import FRAMES_PER_SECOND, Position, State
from follower.score.model import EPSILON, Score

_SLACK = 1.0  # quarters that the position may run ahead, or slip back, and still be on its way
_FASTER = 1.5  # how much the player may have sped up while the follower was unsure
_LATEST = 4 * FRAMES_PER_SECOND  # a cue that was passed longer ago than this is dropped
_SETTLE = FRAMES_PER_SECOND // 2  # a leap is believed after lasting this long
_SETTLE_WRITTEN = FRAMES_PER_SECOND // 10  # and one that the score offers, after this long


@dataclass(frozen=True, slots=True)
class Cue:
    name: str
    quarters: float
    message: str = ""  # an OSC message of its own, as a template


class CueTracker:
    """Says which cues each position reaches. Only sure positions count."""

    def __init__(self, score: Score, cues: Iterable[Cue], bar: int = 1) -> None:
        self._score = score
        self._cues = sorted(cues, key=lambda cue: cue.quarters)
        self._places = [cue.quarters - EPSILON for cue in self._cues]
        self.go_to(bar)

    def go_to(self, bar: int) -> None:
        start = self._score.bars[bar - 1].start
        self._begin_pass(start)
        self._rests = next((note.start for note in self._score.notes if note.start >= start), start) - start

    def join_late(self) -> None:
        """The music began a few seconds ago, so the cues at its start are still due."""
        self._unseen = _LATEST

    def update(self, position: Position) -> list[Cue]:
        if position.state in (State.FOLLOWING, State.SEARCHING):
            self._unseen += 1
        else:
            self._stopped = True
        place = position.quarters
        if place is None or not position.sure or position.state is not State.FOLLOWING:
            return []
        if 0 <= place - self._front <= _SLACK:
            return self._go_on(place)
        reach = _SLACK + _FASTER * position.tempo / 60 * min(self._unseen, _LATEST) / FRAMES_PER_SECOND
        reach += self._rests
        jump = self._jump_to(position, place, reach)
        if jump is None and self._is_on_the_way(place, reach):
            return self._go_on(place)
        self._away += 1
        if self._away < (_SETTLE if jump is None else _SETTLE_WRITTEN):
            return []
        if jump is None:
            self._begin_pass(self._landing(place - position.tempo / 60 * self._away / FRAMES_PER_SECOND))
            return self._pass(place)
        before = self._pass(jump[0] - 3 * EPSILON)  # a cue at the origin lies beyond the repeat sign
        self._begin_pass(jump[1])
        return before + self._pass(place)

    def _go_on(self, place: float) -> list[Cue]:
        self._unseen = self._away = 0
        self._rests = 0
        self._stopped = self._stopped and place <= self._front
        return self._pass(place)

    def _begin_pass(self, start: float) -> None:
        self._front = start - 2 * EPSILON  # the furthest place of this pass
        self._unseen = 0  # frames of music since the position was last on its way
        self._away = 0  # sure frames somewhere else since then
        self._rests = 0.0  # quarters before the first note, which go by unheard
        self._stopped = False

    def _pass(self, place: float) -> list[Cue]:
        passed = self._cues[bisect_right(self._places, self._front) : bisect_right(self._places, place)]
        self._front = max(self._front, place)
        return passed

    def _is_on_the_way(self, place: float, reach: float) -> bool:
        """Going back by up to a bar is wavering, unless the player had stopped."""
        bar = self._score.bars[self._score.bar_at(self._front) - 1]
        return -(_SLACK if self._stopped else max(bar.length, _SLACK)) <= place - self._front <= reach

    def _jump_to(self, position: Position, place: float, reach: float) -> tuple[float, float] | None:
        """The origin and target of a jump that explains the move better than playing straight on."""
        moved = place - self._front
        if abs(moved) <= _SLACK:
            return None
        expected = position.tempo / 60 * self._unseen / FRAMES_PER_SECOND
        best, least = None, abs(moved - expected)
        for origin, target, _ in position.ways:
            before, after = origin - self._front, place - target
            possible = before >= -reach and after >= -EPSILON and max(before, 0) + after <= reach + _SLACK
            if possible and (misfit := abs(before + after - expected)) < least:
                best, least = (origin, target), misfit
        return best

    def _landing(self, found: float) -> float:
        """Players start again at a barline, and are found a moment later."""
        return self._score.bars[self._score.bar_at(found + _SLACK / 2) - 1].start
