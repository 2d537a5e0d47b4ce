"""The cues of one piece, fired by ear or by a technician's GO."""

from follower.events import Piece
from follower.pages.cues import Cue, CueTracker
from follower.position import Position


class CueControl:
    """A cue that was fired by hand does not fire again when the music reaches it."""

    def __init__(self, piece: Piece) -> None:
        self._score = piece.score
        self._tracker = CueTracker(piece.score, piece.cues, piece.start or 1)
        self._by_hand: set[Cue] = set()

    def coming(self) -> list[Cue]:
        """The cues that lie ahead, in written order."""
        return [cue for cue in self._tracker.coming() if cue not in self._by_hand]

    def update(self, position: Position) -> list[Cue]:
        """The cues that this position reaches. Call it for each frame."""
        reached = self._tracker.update(position)
        if self._by_hand:
            reached = [cue for cue in reached if cue not in self._by_hand]
            self._by_hand.intersection_update(self._tracker.coming())
        return reached

    def go(self, name: str) -> Cue | None:
        """Take the next cue. Given a name, only if it is that one: the music may just have fired it."""
        cue = next(iter(self.coming()), None)
        if not cue or name not in ("", cue.name):
            return None
        self._by_hand.add(cue)
        self._tracker.spend(cue)
        return cue

    def go_to(self, bar: int) -> None:
        self._by_hand.clear()
        self._tracker.go_to(bar)

    def join_late(self) -> None:
        self._tracker.join_late()
