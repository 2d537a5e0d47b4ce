"""Finds the jumps that a route names, makes its cuts, and finds which jump decides each other one."""

from follower.errors import FollowerError
from follower.score.model import EPSILON, Jump, JumpKind, Score
from follower.score.names import bar_name, find_bar
from follower.score.text import plain

RETURNS = (JumpKind.DA_CAPO, JumpKind.DAL_SEGNO)
RETURN_NAMES = {"d.c": JumpKind.DA_CAPO, "d.s": JumpKind.DAL_SEGNO}


def named_jumps(score: Score, jumps: tuple[Jump, ...], name: str | int) -> list[int]:
    """The indices of the repeats, D.C. or D.S. that a player means by a name."""
    name = plain(str(name))
    backs = [(i, jump) for i, jump in enumerate(jumps) if jump.kind in (JumpKind.REPEAT, *RETURNS)]
    kind = RETURN_NAMES.get(name.lower().replace(" ", "").rstrip("."))
    if kind:
        found = [i for i, jump in backs if jump.kind is kind]
    else:
        bar = find_bar(score, name)
        closing = [(i, jump) for i, jump in backs if score.bar_before(jump.origin) == bar]
        named = closing or [(i, jump) for i, jump in backs if score.bar_at(jump.target) == bar]
        found = [i for i, jump in named if jump.kind is JumpKind.REPEAT] or [i for i, _ in named]
    if not found:
        bars = dict.fromkeys(bar_name(score, score.bar_before(jump.origin)) for _, jump in backs[:20])
        known = f"repeats end in bars {', '.join(bars)}" if bars else "the score has none"
        raise FollowerError(f"the route names a repeat at '{name}', but {known}")
    return found


def cut(score: Score, last: str | int, first: str | int) -> Jump:
    """The jump from the end of the bar named `last` to the start of the bar named `first`."""
    after, to = find_bar(score, last), find_bar(score, first)
    if to == after + 1:
        raise FollowerError(
            f"the cut from '{bar_name(score, after)}' to '{bar_name(score, to)}' leaves nothing out; "
            "give the last bar played before it and the first bar played after it"
        )
    return Jump(round(score.bars[after - 1].end, 9), score.bars[to - 1].start, JumpKind.CUT)


def owners(jumps: tuple[Jump, ...]) -> list[int]:
    """For each jump, the index of the jump that decides whether it is taken.

    That is the first repeat of its section for repeats and endings, and the D.C. or D.S. for a Fine or coda.
    """
    sections: dict[float, int] = {}
    owner_of = [
        sections.setdefault(jump.target, index) if jump.kind is JumpKind.REPEAT else index
        for index, jump in enumerate(jumps)
    ]
    returns = [index for index, jump in enumerate(jumps) if jump.kind in RETURNS]
    repeats = [index for index, jump in enumerate(jumps) if jump.kind is JumpKind.REPEAT]
    for index, jump in enumerate(jumps):
        if jump.kind in (JumpKind.ENDING, JumpKind.FINE, JumpKind.CODA):
            # It belongs to the last jump back that it steps over.
            over = [
                back
                for back in (repeats + returns if jump.kind is JumpKind.ENDING else returns)
                if jumps[back].target <= jump.origin < jumps[back].origin <= jump.target + EPSILON
            ]
            owner_of[index] = owner_of[max(over, key=lambda back: jumps[back].origin, default=index)]
    return owner_of
