"""The pieces of a set list: one is followed, and the others are listened for while it is not heard."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from follower.errors import FollowerError
from follower.events import Piece
from follower.inputs.performance import Block
from follower.position import FRAMES_PER_SECOND, Position, State
from follower.score.model import EPSILON, JumpKind, Score

if TYPE_CHECKING:
    from follower.core.follow import Follower

# For how long a piece must be followed surely:
_AFTER_THE_END = FRAMES_PER_SECOND  # the next one, to take over from one that has been played to its end
_FROM_THE_MIDDLE = 3 * FRAMES_PER_SECOND  # the next one, to take over from one that was broken off
_OUT_OF_ORDER = 4 * FRAMES_PER_SECOND  # any other one
_SETTLED = 2 * FRAMES_PER_SECOND  # the present one, before listening for the others stops

# How long nothing is followed after the last note, before the next piece is shown:
_ENDED = 3 * FRAMES_PER_SECOND
_ENDED_UNHEARD = 6 * FRAMES_PER_SECOND  # a faint last note is often missed
_ENDED_AT_AN_OPEN_REPEAT = 8 * FRAMES_PER_SECOND  # it may be the breath between two verses

_TRIAL = 6 * FRAMES_PER_SECOND  # of music, after which a candidate that is not sure makes room for another
_MOST_CANDIDATES = 24  # each costs as much time as the piece that is followed
_LIKELY, _UNLIKELY = 0.8, 0.1  # the chance of a jump
_NEARLY = 2.0  # quarters before the last note, where the position may stop if that is not heard
_LAST_BARS = 2  # in these, a player's turn past the last page is meant for the next piece


@dataclass
class _Candidate:
    sure: int = 0  # frames in a row
    tried: int = 0  # frames of music


class SetList:
    """Takes the input, and returns positions in the present piece.

    Every Follower is ready from the start, so that a change of piece loads nothing.
    """

    def __init__(self, pieces: Sequence[Piece], followers: Sequence[Follower]) -> None:
        self.pieces = pieces
        self.followers = followers
        self.index = self._frames = 0
        self.confirmed = True  # False while the piece is shown only because the one before has ended
        self._candidates: dict[int, _Candidate] = {}  # by index: the pieces that are listened for
        self._queue: deque[int] = deque()  # those that wait for room among them
        self._sure = 0  # frames in a row
        self._ends_in: int | None = None  # frames, once the last note is played
        self._last_notes = [_last_notes(piece.score) for piece in pieces]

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
        for position in positions:
            self._watch_for_the_end(position)
        for index, candidate in self._candidates.items():
            heard = self.followers[index].feed(samples)
            candidate.sure = _sure_for(candidate.sure, heard)
            candidate.tried += sum(position.state is not State.WAITING for position in heard)
        # Each Follower counts only the time that it has heard.
        first, self._frames = self._frames + 1, self._frames + len(positions)
        return [row._replace(time=frame / FRAMES_PER_SECOND) for frame, row in enumerate(positions, first)]

    def decide(self) -> None:
        """Change the piece if it has ended, or if another is being played.

        Call it several times a second, at fixed counts of samples.
        """
        position, following = self.follower.position, self.index + 1
        bars_left = len(self.piece.score.bars) - (position.bar or 0)
        ending = bars_left <= 1
        self.confirmed = self.confirmed or self._sure >= _AFTER_THE_END
        if position.state is State.PAUSED or (self._sure >= _SETTLED and not ending):
            self._stop_listening()
            return
        if not self._sure or bars_left == 0:
            for index, candidate in self._candidates.items():
                in_order = _AFTER_THE_END if ending else _FROM_THE_MIDDLE
                if candidate.sure >= (in_order if index == following else _OUT_OF_ORDER):
                    self._enter(index)
                    return
        if self._ends_in == 0 and following < len(self.pieces):
            if following not in self._candidates:
                self._rewind(following)
            self._enter(following, confirmed=False)
            return
        self._choose_candidates()

    def choose(self, index: int) -> None:
        self._rewind(index)
        self._enter(index)

    def neighbour(self, by: int) -> int | None:
        """The piece to which a turn past the last page (1) or the first (-1) leads.

        There is none in the middle of the playing, where such a turn is a slip.
        """
        position, index = self.follower.position, self.index + by
        ending = by > 0 and len(self.piece.score.bars) - (position.bar or 0) < _LAST_BARS
        is_a_slip = position.state is State.FOLLOWING and not ending
        return index if 0 <= index < len(self.pieces) and not is_a_slip else None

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

    def _watch_for_the_end(self, position: Position) -> None:
        if position.state is State.PAUSED:
            self._ends_in = None
        elif position.state is not State.FOLLOWING:
            self._ends_in = self._ends_in and self._ends_in - 1
        elif position.sure:
            self._ends_in = self._silence_to_end(position)

    def _silence_to_end(self, position: Position) -> int | None:
        """The frames without music that end the piece here. None before its last note, or a verse to come."""
        place, length = (position.quarters or 0) + EPSILON, self.piece.score.length - EPSILON
        for end, last_note in self._last_notes[self.index].items():
            if last_note - _NEARLY <= place <= end + 2 * EPSILON:
                ways = [(to, odds) for at, to, odds in position.ways if last_note < at <= end + EPSILON]
                again = sum(odds for to, odds in ways if to < length)
                stops = end >= length or sum(odds for to, odds in ways if to >= length) > _LIKELY
                if stops and again <= _LIKELY:
                    wait = _ENDED if position.heard and place >= last_note else _ENDED_UNHEARD
                    return wait if again < _UNLIKELY else _ENDED_AT_AN_OPEN_REPEAT
        return None

    def _choose_candidates(self) -> None:
        """The next piece is always listened for. In a long list the others take turns, the nearest first."""
        if not self._candidates:
            others = (index for index in range(len(self.pieces)) if index != self.index)
            self._queue = deque(sorted(others, key=lambda index: abs(index - self.index - 0.25)))
        for index, candidate in list(self._candidates.items()):
            if self._queue and candidate.tried >= _TRIAL and not candidate.sure and index != self.index + 1:
                del self._candidates[index]
                self._queue.append(index)
        while self._queue and len(self._candidates) < _MOST_CANDIDATES:
            self._rewind(index := self._queue.popleft())
            self._candidates[index] = _Candidate()

    def _rewind(self, index: int) -> None:
        self.followers[index].resume()
        self.followers[index].go_to(self.pieces[index].start or 1)

    def _enter(self, index: int, confirmed: bool = True) -> None:
        self.index, self.confirmed = index, confirmed
        self._sure, self._ends_in = 0, None
        self._stop_listening()

    def _stop_listening(self) -> None:
        self._candidates.clear()


def _last_notes(score: Score) -> dict[float, float]:
    """For each Fine and for the end of the score, the start of the last note before it."""
    ends = [jump.origin for jump in score.jumps if jump.kind is JumpKind.FINE] + [score.length]
    starts = [note.start for note in score.notes if not note.optional]
    return {end: max((at for at in starts if at < end - EPSILON), default=end) for end in ends}


def _sure_for(frames: int, positions: list[Position]) -> int:
    for position in positions:
        frames = frames + 1 if position.sure and position.state is State.FOLLOWING else 0
    return frames
