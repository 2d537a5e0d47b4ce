"""Pair repeat signs, endings, segnos and codas into the jumps that a player may take."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from follower.score.limits import Limit
from follower.score.model import Jump, JumpKind
from follower.score.sign_map import Signs
from follower.score.signs import Kind


@dataclass(frozen=True)
class Ending:
    start: float
    end: float
    passes: tuple[int, ...]


def find_jumps(signs: Signs) -> tuple[Jump, ...]:
    groups = _ending_groups(signs)
    repeats = list(_repeats(signs, groups))
    returns = list(_returns(signs, repeats, groups))
    leaps_back = [jump.origin for jump in repeats + returns if jump.target < jump.origin]
    skips = [jump for group in groups for jump in _ending_skips(group, leaps_back)]
    jumps = dict.fromkeys(jump for jump in repeats + skips + returns if jump.origin != jump.target)
    return tuple(sorted(jumps, key=lambda jump: jump.origin))


def _ending_groups(signs: Signs) -> list[list[Ending]]:
    """Endings that are alternatives to each other."""
    groups: list[list[Ending]] = []
    for ending in _endings(signs):
        group = groups[-1] if groups and groups[-1][-1].end == ending.start else []
        taken = {count for earlier in group for count in earlier.passes}
        if group and ending.passes == group[-1].passes and not _leaps_back(signs, group[-1]):
            group[-1] = replace(group[-1], end=ending.end)  # one bracket, drawn again on a new line
        elif not group or (1 in ending.passes and not _leaps_back(signs, group[-1])):
            groups.append([replace(ending, passes=ending.passes or (1,))])
        elif not ending.passes or taken.intersection(ending.passes):
            Limit.PASSES.check(max(taken) + 1)
            group.append(replace(ending, passes=(max(taken) + 1,)))
        else:
            group.append(ending)
    return groups


def _endings(signs: Signs) -> Iterator[Ending]:
    """Brackets are often left open, drawn too short or half lost, so the signs around them decide."""
    brackets = {at: tuple(map(int, sign.numbers)) for at, sign in signs.of[Kind.ENDING_START].items()}
    reached = 0.0
    for start, following in pairwise([*brackets, signs.length]):
        passes = brackets[start]
        if passes == (2,) and reached < start and start in signs.of[Kind.REPEAT_END]:
            yield Ending(signs.barline(start, -1), start, (1,))
        reached = min(signs.between(Kind.ENDING_END, start, following), default=following)
        section_end = min(signs.between(Kind.REPEAT_START, start, following), default=following)
        leaps = _leaps_back(signs, Ending(start, section_end, passes))
        is_first = 1 in passes or not passes
        continued = 1 not in brackets.get(following, (1,))
        if continued and (is_first or following in leaps):
            reached = following
        elif leaps and (is_first or min(leaps) <= reached):
            reached = min(leaps)
        yield Ending(start, reached, passes)


def _leaps_back(signs: Signs, ending: Ending) -> list[float]:
    kinds = (Kind.REPEAT_END, Kind.DA_CAPO, Kind.DAL_SEGNO)
    return [at for kind in kinds for at in signs.between(kind, ending.start, ending.end)]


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
        # A start that was never closed is forgotten with its movement, or at a D.C.
        after_return = max(signs.before(Kind.DA_CAPO, 0, origin), default=0.0)
        earliest = max(signs.piece_start(origin), after_return)
        forgotten = earliest if opened and opened[-1] < closed else signs.movement_start(origin)
        opened = [at for at in opened if at >= max(forgotten, after_return)]
        passes = tuple(range(1, round(sign.numbers[0])))
        ending, group = None, -1
        if (found := bisect_right(ending_starts, origin - 1e-9)) and origin <= endings[found - 1][0].end:
            ending, group = endings[found - 1]
        if ending and opened and opened[-1] >= ending.start and group in targets:
            ending, group = None, -1  # a new repeat that begins under the bracket of the last ending
        if ending and group in targets:
            target = targets[group]
        else:
            target = opened.pop() if opened else max(closed, earliest)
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
            named = [at for at in segnos if signs.name(Kind.SEGNO, at) == sign.text]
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
    ends = [at for kind in (Kind.FINE, Kind.TRIO) for at in signs.of[kind] if start <= at < origin and at > 0]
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
        named = [at for at in codas if leap and signs.name(Kind.CODA, at) == leap.text]
        return Jump(leaps[-1], min(named or codas, default=end), JumpKind.CODA)
    for kind in (Kind.FINE, Kind.TRIO, Kind.BARLINE_FERMATA, Kind.FINAL_BAR):
        if stops := signs.before(kind, start, end):
            return Jump(stops[0], end, JumpKind.FINE)
    return None
