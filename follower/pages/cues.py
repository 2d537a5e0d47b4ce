"""Cues: places in the score that send a message when they are played."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from follower.position import FRAMES_PER_SECOND, Position, State
from follower.score.model import EPSILON, Score

_SLACK = 1.0  # quarters that the position may run ahead, or slip back, and still be on its way
_FASTER = 1.5  # how much the player may have sped up while the follower was unsure
_LATEST = 4 * FRAMES_PER_SECOND  # a cue that was passed longer ago than this is dropped
_SETTLE = FRAMES_PER_SECOND // 2  # a jump is believed after lasting this long
_SETTLE_WRITTEN = FRAMES_PER_SECOND // 10  # and one that the score offers, after this long
_NO_VAMP = (0.0, -1.0)
_UNLIKELY = 0.1  # a cue is not early across a jump that is likelier than this


@dataclass(frozen=True, slots=True)
class Cue:
    name: str
    quarters: float
    message: str = ""  # an OSC message of its own, as a template
    lead: float = 0.0  # seconds by which it is early
    once: bool = False
    passes: tuple[int, ...] = ()  # the times through its place, from 1, on which it fires; none means all
    is_mark: bool = False  # it was made from a rehearsal mark, and not named by the user


class CueTracker:
    """Says which cues each position reaches. Only positions that are sure, and were heard, count."""

    def __init__(self, score: Score, cues: Iterable[Cue], bar: int = 1) -> None:
        self._score = score
        self._cues = sorted(cues, key=lambda cue: cue.quarters)
        self._places = [cue.quarters - EPSILON for cue in self._cues]
        self._longest_lead = max((cue.lead for cue in self._cues), default=0.0)
        self._spent: set[Cue] = set()  # those that fire once, and have
        self._repeats: Counter[tuple[float, float]] = Counter()  # written jumps back, as often as taken
        self._vamp = _NO_VAMP  # where the player last turned back, and the furthest place reached then
        self.go_to(bar)

    def go_to(self, bar: int) -> None:
        """The player will start here, so the cues from here on may fire again."""
        start = self._score.bars[bar - 1].start
        self._spent = {cue for cue in self._spent if cue.quarters < start - EPSILON}
        self._restart(start)
        self._vamp = _NO_VAMP
        notes = (note.start for note in self._score.notes if note.start >= start and not note.optional)
        self._rests = next(notes, start) - start

    def join_late(self) -> None:
        """The music began a few seconds ago, so the cues at its start are still due."""
        self._unseen = _LATEST

    def coming(self) -> list[Cue]:
        """The cues that are still to fire if the music goes straight on."""
        ahead = self._between(self._front, self._score.length)
        return [cue for cue in ahead if self._may_fire(cue)]

    def spend(self, cue: Cue) -> None:
        """The cue was fired by hand. If it fires only once, that was the once."""
        if cue.once:
            self._spent.add(cue)

    def update(self, position: Position) -> list[Cue]:
        """The cues to fire at this position. Call it for each frame."""
        if position.state in (State.FOLLOWING, State.SEARCHING):
            self._unseen += 1
        else:
            self._stopped = True
        place = position.quarters
        if place is None or not (position.sure and position.heard) or position.state is not State.FOLLOWING:
            return []
        if self._front < self._vamp[0] <= place <= self._vamp[1]:
            return []  # the bar after a vamp may begin like the vamp itself
        if 0 <= place - self._front <= _SLACK:
            return self._go_on(position, place)
        reach = _SLACK + _FASTER * position.tempo / 60 * min(self._unseen, _LATEST) / FRAMES_PER_SECOND
        reach += self._rests
        jump = self._jump_to(position, place, reach)
        if jump is None and self._is_on_the_way(place, reach):
            return self._go_on(position, place)
        self._away += 1
        if self._away < (_SETTLE if jump is None else _SETTLE_WRITTEN):
            return []
        if jump is None:
            self._note_vamp(place)
            self._restart(self._landing(place - position.tempo / 60 * self._away / FRAMES_PER_SECOND))
            return self._advance(place)
        origin, target = jump
        before = self._advance(origin - 3 * EPSILON)  # a cue at the origin lies beyond the repeat sign
        self._repeats[jump] += target < origin
        self._begin_stretch(target)
        return before + self._advance(place)

    def _go_on(self, position: Position, place: float) -> list[Cue]:
        self._unseen = self._away = 0
        self._rests = 0
        self._stopped = self._stopped and place <= self._front
        if place > self._vamp[1]:
            self._vamp = _NO_VAMP
        return self._advance(place) + (self._ahead(position, place) if self._longest_lead else [])

    def _note_vamp(self, place: float) -> None:
        """After going back without a stop, the start of the bar that was left must be outplayed to count."""
        bar = self._score.bars[self._score.bar_at(self._front) - 1]
        if place < bar.start and not self._stopped:
            self._vamp = (bar.start - EPSILON, self._front + _SLACK)

    def _restart(self, start: float) -> None:
        """A start at the top, or before a repeated section, is on that section's first pass."""
        at_top = self._score.bar_at(start) == 1
        for origin, target in list(self._repeats):
            if at_top or start < target - EPSILON:
                del self._repeats[origin, target]
        self._begin_stretch(start)

    def _begin_stretch(self, start: float) -> None:
        """A stretch is played without a jump or a restart. Each cue fires at most once in it."""
        self._front = start - 2 * EPSILON  # the furthest place of this stretch
        self._unseen = 0  # frames of music since the position was last on its way
        self._away = 0  # sure frames somewhere else since then
        self._rests = 0.0  # quarters before the first note, which go by unheard
        self._stopped = False
        self._fired: set[Cue] = set()

    def _advance(self, place: float) -> list[Cue]:
        passed = self._between(self._front, place)
        self._front = max(self._front, place)
        return self._fire(passed)

    def _ahead(self, position: Position, place: float) -> list[Cue]:
        """The cues that ask to be early, as far as the way to them is known."""
        per_second = position.tempo / 60
        origins = (at for at, _, chance in position.ways if at > place + EPSILON and chance > _UNLIKELY)
        end = min(place + self._longest_lead * per_second, next(origins, self._score.length) - 3 * EPSILON)
        coming = self._between(self._front, end)
        return self._fire(cue for cue in coming if cue.quarters - cue.lead * per_second <= place)

    def _between(self, start: float, end: float) -> list[Cue]:
        return self._cues[bisect_right(self._places, start) : bisect_right(self._places, end)]

    def _fire(self, cues: Iterable[Cue]) -> list[Cue]:
        due = [cue for cue in cues if self._may_fire(cue)]
        self._fired.update(due)
        self._spent.update(cue for cue in due if cue.once)
        return due

    def _may_fire(self, cue: Cue) -> bool:
        return cue not in self._fired and cue not in self._spent and self._is_due(cue)

    def _is_due(self, cue: Cue) -> bool:
        around = (n for (end, start), n in self._repeats.items() if start <= cue.quarters + EPSILON < end)
        return not cue.passes or 1 + sum(around) in cue.passes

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
