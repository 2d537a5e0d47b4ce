"""The chance that each repeat or other jump is taken, given the chosen route and the playing so far."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, Literal, get_args

from follower.errors import FollowerError
from follower.score.limits import Limit
from follower.score.model import EPSILON, Jump, JumpKind, Score
from follower.score.named_jumps import RETURNS, cut, named_jumps, owners
from follower.score.text import plain

JumpChance = tuple[float, float, float]  # origin, target and chance
Repeats = Literal["auto", "all", "none"]


@dataclass(frozen=True)
class Route:
    """Which repeats and cuts the player means to take.

    Parameters
    ----------
    repeats : {"auto", "all", "none"}
        "auto" leaves each repeat to be found by ear. "none" still takes a D.C. or D.S.
    take, skip : sequence of str or int
        Exceptions to `repeats`. A repeat is named by the bar of its closing sign, or else by its first bar.
        "D.C." and "D.S." name those jumps.
    cuts : sequence of pairs of str or int
        The last bar played before each cut, and the first bar played after it.

    Raises
    ------
    FollowerError
        If `repeats` is none of the three, or a cut is not a pair. Bar names are checked when the route is
        used with a score.

    Examples
    --------
    >>> Route("all", skip=["32"], cuts=[("8", "17")])
    Route(repeats='all', take=(), skip=('32',), cuts=(('8', '17'),))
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
    """`value` as a tuple. A string is one item, so that "32" is not read as bars 3 and 2."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return tuple(value)
    return () if value is None else (value,)


class Chance(Enum):
    """The prior chance that a jump is taken. None is 0 or 1, since a player may depart from the route."""

    NO = 0.01
    RARELY = 0.02
    OPEN = 0.5
    YES = 0.98

    @property
    def opposite(self) -> Chance:
        return {Chance.YES: Chance.NO, Chance.OPEN: Chance.OPEN}.get(self, Chance.YES)


class Navigator:
    """Counts the passes of one performance, and gives the chance of each jump from them.

    Jumps are indices into `jumps`. The owner of a jump is the repeat, D.C. or D.S. that decides it: see
    `owners`. A jump that lands on the origin of another does not count as an arrival there.
    """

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
        self._chosen = self._route_choices(score, route)
        self._taken: Counter[int] = Counter()  # by owner
        self._pass_unknown: set[int] = set()  # owners of which nobody knows the pass
        self._returned: int | None = None  # the D.C. or D.S. that is being played out
        self._jump_chances: tuple[JumpChance, ...] | None = None
        self._practising = False

    def jump_chances(self) -> tuple[JumpChance, ...]:
        """For each jump, the chance that the next arrival takes it. Those from one place sum to at most 1."""
        if self._jump_chances is None:
            chances = {i: chance for at in set(self._origins) for i, chance in self.choices(at).items()}
            self._jump_chances = tuple(
                (jump.origin, jump.target, chances[i]) for i, jump in enumerate(self.jumps)
            )
        return self._jump_chances

    def choices(self, origin: float) -> dict[int, float]:
        """The chance of each jump from one place, by index."""
        here = self._at(origin)
        expected = {index: self._chance(index) for index in here}
        chances = {}
        left = 1.0
        for index in sorted(here, key=lambda index: _precedence(self.jumps[index], expected[index])):
            if left and expected[index] in (Chance.OPEN, Chance.YES):
                chances[index] = left * expected[index].value
                left = left - chances[index] if expected[index] is Chance.OPEN else 0.0
            else:
                chances[index] = min(expected[index].value, Chance.RARELY.value) / len(here)
        return chances

    def took(self, index: int) -> None:
        """Record that the player took a jump."""
        jump, owner = self.jumps[index], self._owners[index]
        if jump.target < jump.origin:
            self._taken[owner] += 1
            self._pass_unknown.discard(owner)
            for inner in range(bisect_right(self._origins, jump.target), self._at(jump.origin).stop):
                other = self.jumps[inner]
                is_inside = other.kind is JumpKind.REPEAT and (other.target >= jump.target or other.rounds)
                if is_inside and self._owners[inner] != owner:
                    self._taken.pop(self._owners[inner], None)
                    self._pass_unknown.discard(self._owners[inner])
        if jump.kind in RETURNS:
            self._returned = index
        elif owner == self._returned:
            self._returned = None
        self._jump_chances = None

    def passed(self, origin: float) -> None:
        """Record that no jump was taken at `origin`. An unexpected first ending makes its pass unknown."""
        for index in self._at(origin):
            if self.jumps[index].kind is JumpKind.ENDING and self._chance(index) is Chance.YES:
                self._pass_unknown.add(self._owners[index])
                self._jump_chances = None
            elif index == self._returned:
                self._returned = None
                self._jump_chances = None

    def restarted(self, quarters: float) -> None:
        """Record a restart at `quarters`. The pass becomes unknown for repeats taken that end after it."""
        for owner in list(self._taken):
            end = max(jump.origin for jump in self._members[owner])
            if quarters < end - EPSILON:
                del self._taken[owner]
                self._pass_unknown.add(owner)
        for owner in list(self._pass_unknown):
            if quarters < self.jumps[owner].target - EPSILON:
                self._pass_unknown.discard(owner)
        self._returned = None
        self._jump_chances = None

    def practising(self, is_practising: bool) -> None:
        """Record whether the player has lately gone back. They may then play both endings in a row."""
        self._practising, self._jump_chances = is_practising, None

    def _at(self, origin: float) -> range:
        return range(
            bisect_left(self._origins, origin - EPSILON), bisect_right(self._origins, origin + EPSILON)
        )

    def _chance(self, index: int) -> Chance:
        jump, owner = self.jumps[index], self._owners[index]
        if jump.kind is JumpKind.CUT:
            return Chance.NO if self._taken[owner] else Chance.YES
        if jump.kind is JumpKind.PAST_ENDINGS:
            return Chance.OPEN if self._is_visit_unknown(jump.origin) else Chance.YES
        if jump.kind is JumpKind.ENDING and (jump.rounds or self.jumps[owner].kind is JumpKind.REPEAT):
            return self._ending_chance(jump)
        if self.jumps[owner].kind is not JumpKind.REPEAT and jump.kind not in RETURNS:
            if owner in self._pass_unknown:
                return Chance.OPEN
            is_due = owner == self._returned and self._taken[owner] >= len(self.jumps[owner].passes)
            return Chance.YES if is_due else Chance.NO
        again = self._again(owner)
        if owner in self._pass_unknown or all(
            other.kind is not JumpKind.ENDING for other in self._members[owner]
        ):
            return again
        # Whoever performs a first ending has chosen to repeat.
        due = Chance.OPEN if self._practising else Chance.YES
        return {Chance.OPEN: due, Chance.RARELY: Chance.OPEN}.get(again, again)

    def _ending_chance(self, jump: Jump) -> Chance:
        """The chance of a jump to a later ending: due on its pass, or for the last if nobody repeats."""
        skips = [i for i in self._at(jump.origin) if self.jumps[i].kind is JumpKind.ENDING]
        owner = next((o for i in skips if self.jumps[o := self._owners[i]].kind is JumpKind.REPEAT), None)
        if owner in self._pass_unknown or (jump.rounds and self._is_visit_unknown(jump.origin)):
            return Chance.OPEN
        if owner is None:
            return Chance.YES if self._passes(jump)[-1] in jump.passes else Chance.NO
        if not jump.rounds:
            skips = [i for i in skips if self._owners[i] == owner]
        again = self._again(owner)
        passes = self._passes(jump) if jump.rounds else range(1, self._written_passes(owner) + 1)
        numbered = {count for i in skips for count in self.jumps[i].passes}
        last = passes[-1] if jump.rounds else max(passes[-1], *numbered)
        is_due = passes[0] + self._taken[owner] in jump.passes and again in (Chance.OPEN, Chance.YES)
        if last in jump.passes:
            return Chance.YES if is_due else again.opposite
        return Chance.NO if not is_due else Chance.YES if last in numbered else again

    def _returns_over(self, place: float) -> list[int]:
        return [i for i in self._returns if self.jumps[i].target < place <= self.jumps[i].origin]

    def _is_visit_unknown(self, place: float) -> bool:
        """Whether it is unknown if `place` is being played before or after a D.C. or D.S."""
        return not self._pass_unknown.isdisjoint(self._returns_over(place))

    def _passes(self, jump: Jump) -> range:
        """The pass numbers of this visit, for endings whose numbers go on after a D.C. or D.S."""
        visit = sum(self._taken[index] for index in self._returns_over(jump.origin))
        if visit >= len(jump.rounds):
            return range(jump.rounds[-1], jump.rounds[-1] + 1)
        return range((0, *jump.rounds)[visit] + 1, jump.rounds[visit] + 1)

    def _written_passes(self, owner: int) -> int:
        backs = [other for other in self._members[owner] if other.target < other.origin]
        return 1 + max(sum(len(back.passes) for back in backs), 1)

    def _again(self, owner: int) -> Chance:
        """The chance that the passage of a repeat, D.C. or D.S. is played once more."""
        jump, chosen = self.jumps[owner], self._chosen[owner]
        if owner in self._pass_unknown or (jump.rounds and self._is_visit_unknown(jump.origin)):
            return Chance.OPEN
        if self._taken[owner] + 1 >= (
            len(self._passes(jump)) if jump.rounds else self._written_passes(owner)
        ):
            return Chance.NO
        if jump.kind in RETURNS:
            return self._after_its_repeat(jump, chosen)
        back = None if self._returned is None or jump.rounds else self.jumps[self._returned]
        if back and jump.origin <= back.origin and not (back.with_repeats or jump.with_repeats):
            return Chance.NO if chosen is Chance.NO else Chance.RARELY
        return chosen

    def _after_its_repeat(self, jump: Jump, chosen: Chance) -> Chance:
        """A D.C. or D.S. that is written for a later pass of the repeat around it waits for that pass."""
        for other, owner in zip(self.jumps, self._owners, strict=True) if jump.passes[0] > 1 else ():
            is_around = other.kind is JumpKind.REPEAT and other.target < jump.origin < other.origin
            if is_around and chosen is not Chance.NO and self._taken[owner] + 1 < jump.passes[0]:
                return {Chance.YES: Chance.NO, Chance.OPEN: Chance.OPEN}.get(self._again(owner), chosen)
        return chosen

    def _route_choices(self, score: Score, route: Route) -> dict[int, Chance]:
        repeat = {"auto": Chance.OPEN, "all": Chance.YES, "none": Chance.NO}[route.repeats]
        other = Chance.OPEN if route.repeats == "auto" else Chance.YES
        chosen = {i: repeat if self.jumps[i].kind is JumpKind.REPEAT else other for i in self._members}
        take = {self._owners[i]: name for name in route.take for i in named_jumps(score, self.jumps, name)}
        skip = {self._owners[i]: name for name in route.skip for i in named_jumps(score, self.jumps, name)}
        if both := take.keys() & skip.keys():
            name = plain(str(take[min(both)]))
            raise FollowerError(f"the route both takes and skips the repeat at '{name}'")
        return chosen | dict.fromkeys(take, Chance.YES) | dict.fromkeys(skip, Chance.NO)


def _precedence(jump: Jump, expected: Chance) -> tuple[bool, float, bool, float]:
    """The sort key of jumps from one barline: repeats first, then the less likely, and cuts last."""
    return jump.kind is not JumpKind.REPEAT, expected.value, jump.kind is JumpKind.CUT, -jump.target


def played_order(score: Score, route: Route | None = None) -> list[tuple[float, float]]:
    """The start and end, in quarters, of each stretch in playing order. "auto" takes every repeat."""
    route = route or Route()
    navigator = Navigator(score, replace(route, repeats="all") if route.repeats == "auto" else route)
    origins = sorted({jump.origin for jump in navigator.jumps})
    spans: list[tuple[float, float]] = []
    start = place = 0.0
    while (ahead := bisect_right(origins, place + EPSILON)) < len(origins):
        place = origins[ahead]
        index, chance = max(navigator.choices(place).items(), key=lambda choice: choice[1])
        if chance > Chance.OPEN.value:
            spans.append((start, place))
            Limit.ROUTE.check(len(spans))
            navigator.took(index)
            start = place = navigator.jumps[index].target
        else:
            navigator.passed(place)
    return [*spans, (start, score.length)] if start < score.length - EPSILON else spans
