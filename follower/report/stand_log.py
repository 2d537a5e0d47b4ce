"""What the stand showed during a run, for each piece."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from follower.alignment.position_log import PositionLog
from follower.events import PageChanged, PieceChanged
from follower.position import Position


class Turn(NamedTuple):
    time: float
    page: int
    bar: int  # that the stand showed; 0 before the music starts
    by_hand: bool


@dataclass
class Shown:
    positions: PositionLog = field(default_factory=PositionLog)
    turns: list[Turn] = field(default_factory=list)


class StandLog:
    """An output. `pieces` has an entry for each index of the set list that came up."""

    def __init__(self) -> None:
        self.pieces = {0: Shown()}
        self.time = 0.0
        self._shown, self._bar = self.pieces[0], 0

    def send(self, events: Iterable[object]) -> None:
        for event in events:
            match event:
                case Position():
                    self._shown.positions.send([event])
                    self.time, self._bar = event.time, event.bar or 0
                case PieceChanged(index):
                    self._shown, self._bar = self.pieces.setdefault(index, Shown()), 0
                case PageChanged(page, previous, by_hand) if previous is not None:
                    self._shown.turns.append(Turn(round(self.time, 2), page, self._bar, by_hand))

    def close(self) -> None:
        pass
