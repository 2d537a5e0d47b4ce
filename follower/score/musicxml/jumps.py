"""Pair repeat signs, endings, segnos and codas into the jumps that a player may take."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from follower.score.limits import Limit
from follower.score.model import Jump, JumpKind
from follower.score.musicxml.returns import coda_of, find_returns
from follower.score.musicxml.sign_map import Signs
from follower.score.musicxml.signs import AFTER_JUMP, Kind


@dataclass(frozen=True)
class Ending:
    start: float
    end: float
    passes: tuple[int, ...]


def find_jumps(signs: Signs) -> tuple[Jump, ...]:
    groups = _ending_groups(signs)
    repeats = list(_repeats(signs, groups))

    def arrivals(at: float) -> int:
        if any(ending.start < at <= ending.end for group in groups for ending in group):
            return 1
        return 1 + sum(len(repeat.passes) for repeat in repeats if repeat.target < at <= repeat.origin)

    returns = list(find_returns(signs, repeats, arrivals))
    backs = [jump for jump in returns if jump.target < jump.origin]
    skips = list(_jumps_out_of_repeats(signs, repeats, backs))
    for group in groups:
        rounds = _rounds(group, repeats, backs)
        skips += _ending_skips(group, repeats + backs, rounds)
        first, last = group[0].start, group[-1].end
        repeats = [replace(j, rounds=rounds) if rounds and first < j.origin <= last else j for j in repeats]
    jumps = dict.fromkeys(jump for jump in repeats + skips + returns if jump.origin != jump.target)
    return tuple(sorted(jumps, key=lambda jump: jump.origin))


def _ending_groups(signs: Signs) -> list[list[Ending]]:
    """Endings that are alternatives to each other."""
    groups: list[list[Ending]] = []
    for ending in _endings(signs):
        group = groups[-1] if groups and groups[-1][-1].end == ending.start else []
        taken = {count for earlier in group for count in earlier.passes}
        if group and ending.passes == group[-1].passes and not _jumps_back(signs, group[-1]):
            group[-1] = replace(group[-1], end=ending.end)  # one bracket, drawn again on a new line
        elif not group or (1 in ending.passes and not _jumps_back(signs, group[-1])):
            groups.append([replace(ending, passes=ending.passes or (1,))])
        elif not ending.passes or taken.intersection(ending.passes):
            Limit.PASSES.check(max(taken) + 1)
            group.append(replace(ending, passes=(max(taken) + 1,)))
        else:
            group.append(ending)
    return groups


def _endings(signs: Signs) -> Iterator[Ending]:
    """Each ending. Brackets are often open, too short or missing, so nearby repeat signs set their ends."""
    brackets = {at: tuple(map(int, sign.numbers)) for at, sign in signs.of[Kind.ENDING_START].items()}
    reached = 0.0
    for start, following in pairwise([*brackets, signs.length]):
        passes = brackets[start]
        if passes == (2,) and reached < start and start in signs.of[Kind.REPEAT_END]:
            yield Ending(signs.barline(start, -1), start, (1,))
        reached = min(signs.between(Kind.ENDING_END, start, following), default=following)
        section_end = min(signs.between(Kind.REPEAT_START, start, following), default=following)
        origins = _jumps_back(signs, Ending(start, section_end, passes))
        is_first = 1 in passes or not passes
        continued = 1 not in brackets.get(following, (1,))
        if continued and (is_first or following in origins):
            reached = following
        elif origins and (is_first or min(origins) <= reached):
            reached = min(origins)
        yield Ending(start, reached, passes)


def _jumps_back(signs: Signs, ending: Ending) -> list[float]:
    """The origins of the repeats, D.C. and D.S. inside an ending."""
    kinds = (Kind.REPEAT_END, Kind.DA_CAPO, Kind.DAL_SEGNO)
    return [at for kind in kinds for at in signs.between(kind, ending.start, ending.end)]


def _repeats(signs: Signs, groups: list[list[Ending]]) -> Iterator[Jump]:
    """Each repeat. One with no start sign goes back to the repeat before it, or to the movement's start."""
    endings = [(ending, index) for index, group in enumerate(groups) for ending in group]
    ending_starts = [ending.start for ending, _ in endings]
    waiting = list(reversed(signs.of[Kind.REPEAT_START]))
    opened: list[float] = []
    targets: dict[int, float] = {}  # by group of endings
    # One that names its time through may stand inside a repeat.
    da_capos = [at for at, sign in signs.of[Kind.DA_CAPO].items() if not sign.numbers]
    closed = 0.0
    for origin, sign in signs.of[Kind.REPEAT_END].items():
        while waiting and waiting[-1] < origin:
            opened.append(waiting.pop())
        # A start that was never closed is forgotten with its movement, or at a D.C.
        after_return = max((at for at in da_capos if at < origin), default=0.0)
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
            # Nobody goes back after the last pass, as in the second of the endings 1, 3 and 2, 4.
            is_last = len(groups[group]) > 1 and max(ending.passes) == _last_pass(groups[group])
            passes = tuple(range(1, len(ending.passes) + 1 - is_last))
        if target < origin:
            yield Jump(origin, target, JumpKind.REPEAT, passes, sign.text == AFTER_JUMP)


def _last_pass(group: list[Ending]) -> int:
    return max(max(ending.passes) for ending in group)


def _leads_back(ending: Ending, backs: list[Jump]) -> bool:
    return any(back.target < ending.start < back.origin <= ending.end for back in backs)


def _rounds(group: list[Ending], repeats: list[Jump], backs: list[Jump]) -> tuple[int, ...]:
    """The last pass of each visit, if a D.C. or D.S. after the endings brings their later passes."""
    if len(group) == 1 or not any(b.target < group[0].start and group[-1].end <= b.origin for b in backs):
        return ()
    onward = {count for ending in group if not _leads_back(ending, repeats) for count in ending.passes}
    rounds = tuple(sorted({*onward, _last_pass(group)}))
    return rounds if len(rounds) > 1 else ()


def _ending_skips(group: list[Ending], backs: list[Jump], rounds: tuple[int, ...]) -> Iterator[Jump]:
    first, last = group[0], group[-1]
    if not rounds and not any(first.start < back.origin <= last.end for back in backs):
        return
    for ending in group[1:]:
        yield Jump(first.start, ending.start, JumpKind.ENDING, ending.passes, rounds=rounds)
    if len(group) == 1:  # the second ending has no bracket
        yield Jump(first.start, first.end, JumpKind.ENDING, (max(first.passes) + 1,))
    for ending in group[:-1]:
        if set(ending.passes) & {*rounds, _last_pass(group)}:
            yield Jump(ending.end, last.end, JumpKind.PAST_ENDINGS)


def _jumps_out_of_repeats(signs: Signs, repeats: list[Jump], backs: list[Jump]) -> Iterator[Jump]:
    """With no D.C. or D.S., a To Coda, or a Fine that names its time, leaves a repeat on the last pass."""
    for kind in (Kind.TO_CODA, Kind.FINE):
        for at, sign in signs.of[kind].items():
            around = next((repeat for repeat in repeats if repeat.target < at < repeat.origin), None)
            if around is None or any(back.target < at <= back.origin for back in backs):
                continue
            if sign.numbers or (kind is Kind.TO_CODA and not sign.only_words):
                target = signs.movement_end(at) if kind is Kind.FINE else coda_of(signs, at, around.origin)
                count = max(int(min(sign.numbers, default=2)), 2)
                repeats[repeats.index(around)] = replace(around, passes=tuple(range(1, count)))
                yield Jump(at, target, JumpKind.ENDING, (count,))
