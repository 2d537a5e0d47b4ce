"""Pair repeat signs, endings, segnos and codas into the jumps that a player may take."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from follower.score.limits import Limit
from follower.score.model import Jump, JumpKind
from follower.score.signs import Kind, Sign

NOT_OF_THE_ROUTE = (Kind.TEMPO, Kind.NEW_TEMPO, Kind.MARK, Kind.DOUBLE_BAR)


@dataclass(frozen=True)
class Ending:
    start: float
    end: float
    passes: tuple[int, ...]


class Signs:
    """The signs of a score by kind and place."""

    def __init__(self, placed: list[tuple[float, Sign]], movements: list[float], length: float) -> None:
        self.of: defaultdict[Kind, dict[float, Sign]] = defaultdict(dict)
        for at, sign in placed:
            if sign.kind not in NOT_OF_THE_ROUTE:
                self.of[sign.kind].setdefault(at, sign)
        Limit.SIGNS.check(sum(map(len, self.of.values())))
        self.movements = [0.0, *movements]
        self.length = length

    def between(self, kind: Kind, after: float, until: float) -> list[float]:
        return [at for at in self.of[kind] if after < at <= until]

    def before(self, kind: Kind, after: float, end: float) -> list[float]:
        return [at for at in self.of[kind] if after < at < end]

    def movement_start(self, end: float) -> float:
        """Where the movement that runs up to a place began."""
        return max((start for start in self.movements if start < end), default=0.0)

    def piece_start(self, end: float) -> float:
        """The same, where a final barline also parts movements."""
        return max(self.before(Kind.FINAL_BAR, start := self.movement_start(end), end), default=start)


def find_jumps(placed: list[tuple[float, Sign]], movements: list[float], length: float) -> tuple[Jump, ...]:
    """`placed` is in order of place; `movements` holds the starts of all movements but the first."""
    signs = Signs(placed, movements, length)
    groups = _ending_groups(signs)
    repeats = list(_repeats(signs, groups))
    returns = list(_returns(signs, repeats, groups))
    leaps_back = [jump.origin for jump in repeats + returns if jump.target < jump.origin]
    skips = [jump for group in groups for jump in _ending_skips(group, leaps_back)]
    jumps = dict.fromkeys(jump for jump in repeats + skips + returns if jump.origin != jump.target)
    return tuple(sorted(jumps, key=lambda jump: jump.origin))


def _ending_groups(signs: Signs) -> list[list[Ending]]:
    """Endings that are alternatives to each other. Brackets are often left open or drawn too short."""
    starts = list(signs.of[Kind.ENDING_START])
    groups: list[list[Ending]] = []
    for start, following in zip(starts, [*starts[1:], signs.length], strict=False):
        passes = tuple(int(count) for count in signs.of[Kind.ENDING_START][start].numbers)
        drawn = min(signs.between(Kind.ENDING_END, start, following), default=following)
        last = groups[-1][-1] if groups else None
        adjoins = last is not None and last.end == start
        taken = {count for ending in groups[-1] for count in ending.passes} if groups else set()
        if last and passes == last.passes and adjoins and start not in signs.of[Kind.REPEAT_END]:
            start, passes = groups[-1].pop().start, last.passes  # one bracket, drawn again on a new line
        elif not adjoins or (1 in passes and start in signs.of[Kind.REPEAT_START]):
            groups.append([])
            passes = passes or (1,)
        elif not passes or taken.intersection(passes):
            passes = (max(taken) + 1,)
        # Only an ending that leads back reaches beyond its bracket, to the sign that sends it back.
        new_section = min(signs.between(Kind.REPEAT_START, start, following), default=following)
        leaps = [
            at
            for kind in (Kind.REPEAT_END, Kind.DA_CAPO, Kind.DAL_SEGNO)
            for at in signs.between(kind, start, new_section)
        ]
        continued = following < signs.length and 1 not in signs.of[Kind.ENDING_START][following].numbers
        leads_back = not groups[-1] or (continued and following in leaps)
        end = min(leaps) if leaps and (leads_back or min(leaps) <= drawn) else drawn
        groups[-1].append(Ending(start, following if continued and not groups[-1] else end, passes))
    return groups


def _repeats(signs: Signs, groups: list[list[Ending]]) -> Iterator[Jump]:
    """An end with no start goes back to the end of the repeat before it, or to the start of the movement."""
    endings = [(ending, index) for index, group in enumerate(groups) for ending in group]
    ending_starts = [ending.start for ending, _ in endings]
    waiting = list(reversed(signs.of[Kind.REPEAT_START]))
    opened: list[float] = []
    targets: dict[int, float] = {}  # by group of endings
    closed = 0.0
    for origin, sign in signs.of[Kind.REPEAT_END].items():
        while waiting and waiting[-1] < origin:
            opened.append(waiting.pop())
        opened = [at for at in opened if at >= signs.movement_start(origin)]
        passes = tuple(range(1, round(sign.numbers[0])))
        ending, group = None, -1
        if (found := bisect_right(ending_starts, origin - 1e-9)) and origin <= endings[found - 1][0].end:
            ending, group = endings[found - 1]
        if ending and opened and opened[-1] >= ending.start and group in targets:
            ending, group = None, -1  # a new repeat that begins under the bracket of the last ending
        if ending and group in targets:
            target = targets[group]
        else:
            target = opened.pop() if opened else max(closed, signs.piece_start(origin))
        closed = origin
        if ending:
            targets[group] = target
            passes = tuple(range(1, len(ending.passes) + 1))
        if target < origin:
            yield Jump(origin, target, JumpKind.REPEAT, passes)


def _ending_skips(group: list[Ending], leaps_back: list[float]) -> Iterator[Jump]:
    first, last = group[0], group[-1]
    if not any(first.start < origin <= last.end for origin in leaps_back):
        return
    for ending in group[1:]:
        yield Jump(first.start, ending.start, JumpKind.ENDING, ending.passes)
    if len(group) == 1:  # the second ending has no bracket
        yield Jump(first.start, first.end, JumpKind.ENDING, (max(first.passes) + 1,))


def _returns(signs: Signs, repeats: list[Jump], groups: list[list[Ending]]) -> Iterator[Jump]:
    """Each D.C. and D.S., with the Fine or the leap to the coda that it brings into force."""

    def arrivals(at: float) -> int:
        if any(ending.start < at <= ending.end for group in groups for ending in group):
            return 1
        return 1 + sum(len(repeat.passes) for repeat in repeats if repeat.target < at <= repeat.origin)

    for origin, sign in sorted({**signs.of[Kind.DA_CAPO], **signs.of[Kind.DAL_SEGNO]}.items()):
        segnos = [at for at in signs.of[Kind.SEGNO] if at < origin]
        if sign.kind is Kind.DAL_SEGNO and segnos:
            named = [at for at in segnos if signs.of[Kind.SEGNO][at].text == sign.text]
            back = Jump(origin, max(named or segnos), JumpKind.DAL_SEGNO)
        else:
            back = Jump(origin, _capo(signs, origin), JumpKind.DA_CAPO)
        if back.target < origin:
            yield replace(back, passes=(arrivals(origin),))
            if leap := _way_out(signs, back, sign.text):
                yield replace(leap, passes=(arrivals(leap.origin) + 1,))


def _capo(signs: Signs, origin: float) -> float:
    """A trio may count its bars anew, and its da capo still leads to the minuet before it."""
    start = signs.movement_start(origin)
    ends = [at for kind in (Kind.FINE, Kind.TRIO) for at in signs.of[kind] if 0 < at and start <= at < origin]
    return signs.piece_start(min(ends)) if ends else start


def _way_out(signs: Signs, back: Jump, words: str) -> Jump | None:
    start, end = back.target, back.origin
    fines = signs.before(Kind.FINE, start, end)
    leaps = signs.before(Kind.TO_CODA, start, end) or signs.before(Kind.CODA, start, end)
    if leaps and not (fines and "fine" in words):
        next_movement = min((at for at in signs.movements if at > end), default=signs.length)
        codas = [at for kind in (Kind.CODA, Kind.CODA_HEADING) for at in signs.of[kind]]
        codas = [at for at in codas if end <= at < next_movement]
        leap = signs.of[Kind.TO_CODA].get(leaps[-1])
        named = [at for at in codas if leap and signs.of[Kind.CODA].get(at) == Sign(Kind.CODA, leap.text)]
        return Jump(leaps[-1], min(named or codas, default=end), JumpKind.CODA)
    for kind in (Kind.FINE, Kind.TRIO, Kind.BARLINE_FERMATA, Kind.FINAL_BAR):
        if stops := signs.before(kind, start, end):
            return Jump(stops[0], end, JumpKind.FINE)
    return None
