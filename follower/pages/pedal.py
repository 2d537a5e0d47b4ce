"""Tells a press that asks for a turn from one that only joins the turn just made."""

import math

SAME_TURN_S = 4.0  # a page turns up to 3 s early, and a player presses as late as the next page's first note


class Pedal:
    """Times are seconds of input. No press joins a turn at an infinite time."""

    def __init__(self) -> None:
        self._by, self._turned_at = 0, -math.inf

    def note_turn(self, by: int, time: float) -> None:
        """An automatic turn, forward if `by` is positive."""
        self._by, self._turned_at = by, time

    def is_same_turn(self, by: int, time: float) -> bool:
        """Whether a press repeats the last automatic turn. Only the first press can."""
        is_same = by * self._by > 0 and 0 <= time - self._turned_at <= SAME_TURN_S
        self._by = 0
        return is_same
