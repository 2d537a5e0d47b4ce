"""Which way a player goes at each repeat and jump: what they said, and what they have played so far."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, Literal, get_args

from follower.errors import FollowerError
from follower.score.limits import Limit
from follower.score.model import EPSILON, Jump, JumpKind, Score
from follower.score.named_jumps import RETURNS, cut, named_leaps, owners
from follower.score.text import plain

Way = tuple[float, float, float]  # origin, target and chance
Repeats = Literal["auto", "all", "none"]


@dataclass(frozen=True)
class Route:
    """What the player has said. D.C. and D.S. belong to the form, so `repeats="none"` still takes them.

    `take` and `skip` name a repeat by the bar of its closing sign, or else its first bar; they also take
    "D.C." and "D.S.". A cut is the last bar played before it and the first bar played after it.
    """

    repeats: Repeats = "auto"
    take: tuple[str | int, ...] = ()
    skip: tuple[str | int, ...] = ()
    cuts: tuple[tuple[str | int, str | int], ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.repeats, str) or self.repeats not in get_args(Repeats):
            raise FollowerError(f"repeats must be auto, all or none, not '{plain(str(self.repeats))}'")
        cuts = tuple(map(_listed, _listed(self.cuts)))
        if len(cuts) == 2 and all(len(bars) == 1 for bars in cuts):  # one pair, with no list around it
            cuts = (cuts[0] + cuts[1],)
        if any(len(bars) != 2 for bars in cuts):
            raise FollowerError(f"cuts must be pairs of bars, such as [('8', '17')], not {self.cuts!r:.60}")
        for name, value in (("take", _listed(self.take)), ("skip", _listed(self.skip)), ("cuts", cuts)):
            object.__setattr__(self, name, value)


def _listed(value: object) -> tuple[Any, ...]:
    """One name stands for a list of one, so that "32" is not read as bars 3 and 2."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return tuple(value)
    return () if value is None else (value,)


class Odds(Enum):
    """Nothing is certain: a player may always surprise."""

    NO = 0.01
    RARELY = 0.02
    OPEN = 0.5
    YES = 0.98

    @property
    def opposite(self) -> "Odds":
        return {Odds.YES: Odds.NO, Odds.OPEN: Odds.OPEN}.get(self, Odds.YES)


class Navigator:
    """Follows one performance through the jumps. Landing on a place does not count as arriving there."""

    def __init__(self, score: Score, route: Route | None = None) -> None:
        route = route or Route()
        cuts = [cut(score, last, first) for last, first in route.cuts]
        self.jumps: tuple[Jump, ...] = tuple(sorted([*score.jumps, *cuts], key=lambda jump: jump.origin))
        self._origins = [jump.origin for jump in self.jumps]
        self._owners = owners(self.jumps)
        self._returns = [index for index, jump in enumerate(self.jumps) if jump.kind in RETURNS]
        self._members: dict[int, list[Jump]] = {}
        for jump, owner in zip(self.jumps, self._owners, strict=True):
            self._members.setdefault(owner, []).append(jump)
        self._said = self._what_was_said(score, route)
        self._taken: Counter[int] = Counter()  # by owner
        self._in_doubt: set[int] = set()  # owners of which nobody knows the pass
        self._returned: int | None = None  # the D.C. or D.S. that is being played out
        self._ways: tuple[Way, ...] | None = None

    def ways(self) -> tuple[Way, ...]:
        """For each jump, the chance that the next arrival takes it. Those from one place sum to at most 1."""
        if self._ways is None:
            chances = {i: chance for at in set(self._origins) for i, chance in self.choices(at).items()}
            self._ways = tuple((jump.origin, jump.target, chances[i]) for i, jump in enumerate(self.jumps))
        return self._ways

    def choices(self, origin: float) -> dict[int, float]:
        """The chance of each jump from one place, by index."""
        here = self._at(origin)
        odds = {index: self._odds(index) for index in here}
        chances = {}
        left = 1.0
        for index in sorted(here, key=lambda index: _precedence(self.jumps[index], odds[index])):
            if left and odds[index] in (Odds.OPEN, Odds.YES):
                chances[index] = left * odds[index].value
                left = left - chances[index] if odds[index] is Odds.OPEN else 0.0
            else:
                chances[index] = min(odds[index].value, Odds.RARELY.value) / len(here)
        return chances

    def took(self, index: int) -> None:
        jump, owner = self.jumps[index], self._owners[index]
        if jump.target < jump.origin:
            self._taken[owner] += 1
            self._in_doubt.discard(owner)
            for inner in range(bisect_right(self._origins, jump.target), self._at(jump.origin).stop):
                other = self.jumps[inner]
                is_inside = other.kind is JumpKind.REPEAT and (other.target >= jump.target or other.rounds)
                if is_inside and self._owners[inner] != owner:
                    self._taken.pop(self._owners[inner], None)
                    self._in_doubt.discard(self._owners[inner])
        if jump.kind in RETURNS:
            self._returned = index
        elif owner == self._returned:
            self._returned = None
        self._ways = None

    def passed(self, origin: float) -> None:
        """The player went straight on. Into a first ending that was not expected, they may well repeat."""
        for index in self._at(origin):
            if self.jumps[index].kind is JumpKind.ENDING and self._odds(index) is Odds.YES:
                self._in_doubt.add(self._owners[index])
                self._ways = None
            elif index == self._returned:
                self._returned = None
                self._ways = None

    def restarted(self, quarters: float) -> None:
        """The player stopped and began again here. Inside what was repeated, nobody knows on which pass."""
        for owner in list(self._taken):
            end = max(jump.origin for jump in self._members[owner])
            if quarters < end - EPSILON:
                del self._taken[owner]
                self._in_doubt.add(owner)
        for owner in list(self._in_doubt):
            if quarters < self.jumps[owner].target - EPSILON:
                self._in_doubt.discard(owner)
        self._returned = None
        self._ways = None

    def _at(self, origin: float) -> range:
        return range(
            bisect_left(self._origins, origin - EPSILON), bisect_right(self._origins, origin + EPSILON)
        )

    def _odds(self, index: int) -> Odds:
        jump, owner = self.jumps[index], self._owners[index]
        if jump.kind is JumpKind.CUT:
            return Odds.NO if self._taken[owner] else Odds.YES
        if jump.kind is JumpKind.PAST_ENDINGS:
            return Odds.OPEN if self._is_unsure(jump.origin) else Odds.YES
        if jump.kind is JumpKind.ENDING and (jump.rounds or self.jumps[owner].kind is JumpKind.REPEAT):
            return self._ending_odds(jump)
        if self.jumps[owner].kind is not JumpKind.REPEAT and jump.kind not in RETURNS:
            if owner in self._in_doubt:
                return Odds.OPEN
            is_due = owner == self._returned and self._taken[owner] >= len(self.jumps[owner].passes)
            return Odds.YES if is_due else Odds.NO
        again = self._again(owner)
        if owner in self._in_doubt or all(
            other.kind is not JumpKind.ENDING for other in self._members[owner]
        ):
            return again
        # Whoever plays a first ending has chosen to repeat.
        return {Odds.OPEN: Odds.YES, Odds.RARELY: Odds.OPEN}.get(again, again)

    def _ending_odds(self, jump: Jump) -> Odds:
        """The skip to an ending is taken on its pass, and to the last of this visit if nobody repeats."""
        skips = [i for i in self._at(jump.origin) if self.jumps[i].kind is JumpKind.ENDING]
        owner = next((o for i in skips if self.jumps[o := self._owners[i]].kind is JumpKind.REPEAT), None)
        if owner in self._in_doubt or (jump.rounds and self._is_unsure(jump.origin)):
            return Odds.OPEN
        if owner is None:
            return Odds.YES if self._passes(jump)[-1] in jump.passes else Odds.NO
        if not jump.rounds:
            skips = [i for i in skips if self._owners[i] == owner]
        again = self._again(owner)
        passes = self._passes(jump) if jump.rounds else range(1, self._written_passes(owner) + 1)
        numbered = {count for i in skips for count in self.jumps[i].passes}
        last = passes[-1] if jump.rounds else max(passes[-1], *numbered)
        is_due = passes[0] + self._taken[owner] in jump.passes and again in (Odds.OPEN, Odds.YES)
        if last in jump.passes:
            return Odds.YES if is_due else again.opposite
        return Odds.NO if not is_due else Odds.YES if last in numbered else again

    def _returns_over(self, place: float) -> list[int]:
        return [i for i in self._returns if self.jumps[i].target < place <= self.jumps[i].origin]

    def _is_unsure(self, place: float) -> bool:
        """Whether nobody knows if this is the visit after a D.C. or D.S."""
        return not self._in_doubt.isdisjoint(self._returns_over(place))

    def _passes(self, jump: Jump) -> range:
        """Those of this visit to endings that number on. After the last, only the last ending is played."""
        visit = sum(self._taken[index] for index in self._returns_over(jump.origin))
        if visit >= len(jump.rounds):
            return range(jump.rounds[-1], jump.rounds[-1] + 1)
        return range((0, *jump.rounds)[visit] + 1, jump.rounds[visit] + 1)

    def _written_passes(self, owner: int) -> int:
        leaps = [other for other in self._members[owner] if other.target < other.origin]
        return 1 + max(sum(len(leap.passes) for leap in leaps), 1)

    def _again(self, owner: int) -> Odds:
        """Whether the music that a repeat, D.C. or D.S. leads back over will be played once more."""
        jump, said = self.jumps[owner], self._said[owner]
        if owner in self._in_doubt or (jump.rounds and self._is_unsure(jump.origin)):
            return Odds.OPEN
        if self._taken[owner] + 1 >= (
            len(self._passes(jump)) if jump.rounds else self._written_passes(owner)
        ):
            return Odds.NO
        if jump.kind in RETURNS:
            return self._after_its_repeat(jump, said)
        back = None if self._returned is None or jump.rounds else self.jumps[self._returned]
        if back and jump.origin <= back.origin and not (back.with_repeats or jump.with_repeats):
            return Odds.NO if said is Odds.NO else Odds.RARELY
        return said

    def _after_its_repeat(self, jump: Jump, said: Odds) -> Odds:
        """A D.C. or D.S. that is written for a later pass of the repeat around it waits for that pass."""
        for other, owner in zip(self.jumps, self._owners, strict=True) if jump.passes[0] > 1 else ():
            is_around = other.kind is JumpKind.REPEAT and other.target < jump.origin < other.origin
            if is_around and said is not Odds.NO and self._taken[owner] + 1 < jump.passes[0]:
                return {Odds.YES: Odds.NO, Odds.OPEN: Odds.OPEN}.get(self._again(owner), said)
        return said

    def _what_was_said(self, score: Score, route: Route) -> dict[int, Odds]:
        repeat = {"auto": Odds.OPEN, "all": Odds.YES, "none": Odds.NO}[route.repeats]
        other = Odds.OPEN if route.repeats == "auto" else Odds.YES
        said = {i: repeat if self.jumps[i].kind is JumpKind.REPEAT else other for i in self._members}
        take = {self._owners[i]: name for name in route.take for i in named_leaps(score, self.jumps, name)}
        skip = {self._owners[i]: name for name in route.skip for i in named_leaps(score, self.jumps, name)}
        if both := take.keys() & skip.keys():
            name = plain(str(take[min(both)]))
            raise FollowerError(f"the route both takes and skips the repeat at '{name}'")
        return said | dict.fromkeys(take, Odds.YES) | dict.fromkeys(skip, Odds.NO)


def _precedence(jump: Jump, odds: Odds) -> tuple[bool, float, bool, float]:
    """On one barline: the repeat before the D.C., what is open before what is otherwise sure, cuts last."""
    return jump.kind is not JumpKind.REPEAT, odds.value, jump.kind is JumpKind.CUT, -jump.target


def played_order(score: Score, route: Route | None = None) -> list[tuple[float, float]]:
    """The start and end of each stretch that is played, in order. What is left open is played as written."""
    route = route or Route()
    navigator = Navigator(score, replace(route, repeats="all") if route.repeats == "auto" else route)
    origins = sorted({jump.origin for jump in navigator.jumps})
    spans: list[tuple[float, float]] = []
    start = place = 0.0
    while (ahead := bisect_right(origins, place + EPSILON)) < len(origins):
        place = origins[ahead]
        index, chance = max(navigator.choices(place).items(), key=lambda choice: choice[1])
        if chance > Odds.OPEN.value:
            spans.append((start, place))
            Limit.ROUTE.check(len(spans))
            navigator.took(index)
            start = place = navigator.jumps[index].target
        else:
            navigator.passed(place)
    return [*spans, (start, score.length)] if start < score.length - EPSILON else spans
