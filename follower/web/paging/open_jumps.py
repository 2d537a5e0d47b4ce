"""Finds a jump just ahead that the player may or may not take, so that the stand can show its targets."""

from dataclasses import dataclass

from follower.pages.turner import SETTLED
from follower.position import Position, State
from follower.score.model import EPSILON, JumpKind, Score

WARNING_BARS = 4

_WORDS = {
    JumpKind.PAST_ENDINGS: "Past the endings",
    JumpKind.REPEAT: "Repeat",
    JumpKind.ENDING: "Next ending",
    JumpKind.DA_CAPO: "D.C.",
    JumpKind.DAL_SEGNO: "D.S.",
    JumpKind.CODA: "Coda",
    JumpKind.FINE: "Next movement",
}


def jump_words(score: Score) -> dict[tuple[float, float], str]:
    """What each jump is called, by its origin and target."""
    return {(jump.origin, jump.target): _WORDS.get(jump.kind, "Cut") for jump in score.jumps}


@dataclass(frozen=True)
class OpenJump:
    approach: range  # the bars that lead up to it
    targets: tuple[tuple[str, int], ...]  # where the playing may go on: a label and a written bar


class OpenJumpFinder:
    """Takes each position with the bars on the screen, and returns the open jump among them, if any.

    While the position is unsure, the last answer stands until other bars are on the screen.
    """

    def __init__(self, score: Score) -> None:
        self._score = score
        self._words = jump_words(score)
        self._open_jump: OpenJump | None = None
        self._visible = range(0)

    def update(self, position: Position | None, visible: range) -> OpenJump | None:
        if visible != self._visible:
            self._visible, self._open_jump = visible, None
        if position and position.state in (State.WAITING, State.PAUSED):
            self._open_jump = None  # a strip would hide bars from which the player may start again
        elif position and position.sure and position.bar in visible:
            self._open_jump = self._ahead(position)
        return self._open_jump

    def _ahead(self, position: Position) -> OpenJump | None:
        assert position.bar is not None and position.quarters is not None
        score, targets, jump_at = self._score, [], None
        for origin, target, chance in position.ways:
            if origin <= position.quarters + EPSILON or chance <= 1 - SETTLED:
                continue
            if jump_at not in (None, origin):
                break
            if chance >= SETTLED and jump_at is None:
                return None
            jump_at = origin
            targets.append((self._words.get((origin, target), "Cut"), target))
        if jump_at is None:
            return None
        last = score.bar_before(jump_at)
        approach = range(max(last - WARNING_BARS + 1, 1), last + 1)
        if position.bar not in approach or last not in self._visible:
            return None
        inside = [each for each in (*targets, ("Go on", jump_at)) if each[1] < score.length - EPSILON]
        return OpenJump(approach, tuple((word, score.bar_at(place)) for word, place in inside))
