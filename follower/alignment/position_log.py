"""The positions of a run, frame by frame."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float64s
from follower.position import Position, State

_STATES = {state: float(number) for number, state in enumerate(State)}
_COLUMNS = 5


class PositionLog:
    """An output that keeps the positions of a run, in 40 bytes each."""

    def __init__(self, positions: Iterable[object] = ()) -> None:
        self._values = array("d")
        self.send(positions)

    def send(self, events: Iterable[object]) -> None:
        for event in events:
            if type(event) is Position:
                place = np.nan if event.quarters is None else event.quarters
                self._values.extend((event.time, place, event.page, event.confidence, _STATES[event.state]))

    def close(self) -> None:
        pass

    @property
    def times(self) -> Float64s:
        return self._column(0)

    @property
    def places(self) -> Float64s:
        """NaN before the music starts."""
        return self._column(1)

    @property
    def pages(self) -> NDArray[np.intp]:
        return self._column(2).astype(np.intp)

    @property
    def confidences(self) -> Float64s:
        return self._column(3)

    def during(self, state: State) -> NDArray[np.bool_]:
        return np.asarray(self._column(4) == _STATES[state])

    def _column(self, index: int) -> Float64s:
        return np.frombuffer(self._values)[index::_COLUMNS].copy()
