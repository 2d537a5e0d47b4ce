"""The pieces of a set list: one is followed, and the next is listened for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from follower.errors import FollowerError
from follower.events import Piece
from follower.inputs.performance import Block
from follower.position import FRAMES_PER_SECOND, Position, State

if TYPE_CHECKING:
    from follower.core.follow import Follower

# For how long a piece must be followed surely:
_AFTER_THE_END = FRAMES_PER_SECOND  # the next one, to take over from one that has been played to its end
_FROM_THE_MIDDLE = 3 * FRAMES_PER_SECOND  # the next one, to take over from one that was broken off
_SETTLED = 2 * FRAMES_PER_SECOND  # the present one, before listening for the next stops


class SetList:
    """Takes the input, and returns positions in the present piece.

    Every Follower is ready from the start, so that a change of piece loads nothing.
    """

    def __init__(self, pieces: Sequence[Piece], followers: Sequence[Follower]) -> None:
        self.pieces = pieces
        self.followers = followers
        self.index = self._frames = 0
        self._listening = False  # for the next piece
        self._sure = self._next_sure = 0  # frames in a row

    @property
    def piece(self) -> Piece:
        return self.pieces[self.index]

    @property
    def follower(self) -> Follower:
        return self.followers[self.index]

    def feed(self, samples: Block) -> list[Position]:
        positions = self.follower.feed(samples)
        if len(self.pieces) == 1:
            return positions
        self._sure = _sure_for(self._sure, positions)
        if self._listening:
            self._next_sure = _sure_for(self._next_sure, self.followers[self.index + 1].feed(samples))
        # Each Follower counts only the time that it has heard.
        first, self._frames = self._frames + 1, self._frames + len(positions)
        return [row._replace(time=frame / FRAMES_PER_SECOND) for frame, row in enumerate(positions, first)]

    def decide(self) -> None:
        """Move on if the next piece has begun. Call it several times a second, at fixed counts of samples."""
        if self.index + 1 == len(self.pieces):
            return
        position = self.follower.position
        bars_left = len(self.piece.score.bars) - (position.bar or 0)
        ending = bars_left <= 1
        may_leave = not self._sure or bars_left == 0
        if position.state is State.PAUSED or (self._sure >= _SETTLED and not ending):
            self._listening, self._next_sure = False, 0
        elif not self._listening:
            self._rewind(self.index + 1)
            self._listening = True
        elif may_leave and self._next_sure >= (_AFTER_THE_END if ending else _FROM_THE_MIDDLE):
            self._enter(self.index + 1)

    def choose(self, index: int) -> None:
        self._rewind(index)
        self._enter(index)

    def find(self, name: str) -> int:
        """A piece by its number from 1 or by part of its title or file name; with no name, the next one."""
        count = len(self.pieces)
        if not name and self.index + 1 == count:
            raise FollowerError("this is the last piece")
        if not name:
            return self.index + 1
        if name in (numbers := [str(index + 1) for index in range(count)]):
            return numbers.index(name)
        wanted = name.casefold()
        names = [(piece.score.title.casefold(), piece.path.stem.casefold()) for piece in self.pieces]
        found = [index for index in range(count) if wanted in names[index]]
        found = found or [index for index in range(count) if any(wanted in text for text in names[index])]
        if len(found) != 1 or name.isdigit():
            titles = "; ".join(f"{index + 1} {self.pieces[index].score.title}" for index in range(count))
            raise FollowerError(f"{name!r} does not name one piece of these: {titles}")
        return found[0]

    def _rewind(self, index: int) -> None:
        self.followers[index].resume()
        self.followers[index].go_to(self.pieces[index].start or 1)

    def _enter(self, index: int) -> None:
        self.index = index
        self._listening = False
        self._sure = self._next_sure = 0


def _sure_for(frames: int, positions: list[Position]) -> int:
    for position in positions:
        frames = frames + 1 if position.sure and position.state is State.FOLLOWING else 0
    return frames
