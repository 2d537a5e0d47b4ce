"""The movements of a score: their bars and titles, and singing one of them in several verses."""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from follower._support.messages import counted
from follower.errors import FollowerError
from follower.score.model import EPSILON, Jump, JumpKind, Score
from follower.score.route import Route


class Movement(NamedTuple):
    number: int  # from 1
    bars: range  # written bars
    title: str  # such as "2. Andante", or "Movement 2" if it has no heading


def movements_of(score: Score) -> list[Movement]:
    movements = []
    for number, numbered in groupby(enumerate(score.bars, 1), key=lambda each: each[1].movement):
        bars = [bar for bar, _ in numbered]
        heading = score.bars[bars[0] - 1].heading
        title = f"{number}. {heading}" if heading else f"Movement {number}"
        movements.append(Movement(number, range(bars[0], bars[-1] + 1), title))
    return movements


def find_movement(score: Score, number: int) -> Movement:
    movements = movements_of(score)
    if not 1 <= number <= len(movements):
        raise FollowerError(
            f"there is no movement {number}: the score has {counted(len(movements), 'movement')}"
        )
    return movements[number - 1]


def with_verses(score: Score, route: Route, movement: Movement, verses: int) -> tuple[Score, Route]:
    """The score and route in which a movement is sung so many times.

    If its only repeat holds most of it, that repeat is the verse. Otherwise a D.C. is added at its end.
    """
    start, end = score.bars[movement.bars[0] - 1].start, round(score.bars[movement.bars[-1] - 1].end, 9)
    inside = [jump for jump in score.jumps if start + EPSILON < jump.origin < end + EPSILON]
    backs = [jump for jump in inside if jump.target < jump.origin]
    again = tuple(range(1, verses))
    if len(backs) == 1 and 2 * (backs[0].origin - backs[0].target) > end - start:
        verse, name = backs[0], f"@{score.bar_before(backs[0].origin)}"
        if not again:
            return score, replace(route, skip=(*route.skip, name))
        passes = {jump: (verses,) for jump in inside if jump.kind is JumpKind.ENDING} | {verse: again}
        jumps = [replace(jump, passes=passes.get(jump, jump.passes)) for jump in score.jumps]
    elif again:
        added, name = Jump(end, start, JumpKind.DA_CAPO, again, with_repeats=True), "D.C."
        jumps = sorted([*score.jumps, added], key=lambda jump: jump.origin)
    else:
        return score, route
    return replace(score, jumps=tuple(jumps)), replace(route, take=(*route.take, name))
