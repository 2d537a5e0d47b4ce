"""The signs that shape a route, by kind and place."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from follower.score.limits import Limit
from follower.score.musicxml.signs import Kind, Sign

NOT_OF_THE_ROUTE = (Kind.TEMPO, Kind.NEW_TEMPO, Kind.MARK, Kind.DOUBLE_BAR)
CLOSING = (Kind.DOUBLE_BAR, Kind.FINAL_BAR, Kind.REPEAT_END, Kind.ENDING_END, Kind.CODA, Kind.CODA_HEADING)
WORDS_REACH = 2  # bars by which the long words of a D.C. or D.S. may begin before their barline
SHORTEST_MOVEMENT = 150  # quarters; a new metre and tempo after less only ends an introduction


class Signs:
    def __init__(
        self, placed: list[tuple[float, Sign]], barlines: list[float], movements: list[float]
    ) -> None:
        """All three are in order of place. `movements` holds the starts of all movements but the first."""
        self._barlines = barlines
        self.length = barlines[-1]
        self.movements = [0.0, *movements]
        closes = sorted({self.length, *(at for at, sign in placed if sign.kind in CLOSING)})
        self.of: defaultdict[Kind, dict[float, Sign]] = defaultdict(dict)
        for at, sign in placed:
            if sign.only_words and sign.kind in (Kind.DA_CAPO, Kind.DAL_SEGNO):
                close = closes[bisect_left(closes, at, hi=len(closes) - 1)]
                at = close if close <= self.barline(at, WORDS_REACH) else at
            if sign.kind not in NOT_OF_THE_ROUTE:
                self.of[sign.kind].setdefault(at, sign)
        Limit.SIGNS.check(sum(map(len, self.of.values())))
        Limit.RETURNS.check(len(self.of[Kind.DA_CAPO]) + len(self.of[Kind.DAL_SEGNO]))

    def name(self, kind: Kind, at: float) -> str | None:
        return self.of[kind][at].text if at in self.of[kind] else None

    def between(self, kind: Kind, after: float, until: float) -> list[float]:
        return [at for at in self.of[kind] if after < at <= until]

    def before(self, kind: Kind, after: float, end: float) -> list[float]:
        return [at for at in self.of[kind] if after < at < end]

    def barline(self, at: float, bars: int) -> float:
        """The barline that many bars after a place, or before it."""
        index = (bisect_left(self._barlines, at) if bars < 0 else bisect_right(self._barlines, at) - 1) + bars
        return self._barlines[min(max(index, 0), len(self._barlines) - 1)]

    def movement_start(self, end: float) -> float:
        """Where the movement that runs up to a place began, going by bar numbers."""
        return max((start for start in self.movements if start < end), default=0.0)

    def movement_end(self, start: float) -> float:
        return min((at for at in self.movements if at > start), default=self.length)

    def piece_start(self, end: float) -> float:
        """Like `movement_start`, but also finds movements whose bar numbers run on, by their barlines."""
        start = self.movement_start(end)
        start = max(self.before(Kind.FINAL_BAR, start, end), default=start)
        return max(self.before(Kind.OPENING, start + SHORTEST_MOVEMENT, end), default=start)
