"""Decides which page to show."""

import math
from bisect import bisect_right

from follower.errors import FollowerError
from follower.pages.page_map import PageMap
from follower.position import Position
from follower.score.model import EPSILON, Score

LEAD_BARS = 1.0
MIN_LEAD_S = 1.25  # a second, with room for a player who hurries
MAX_LEAD_S = 3.0  # by default a slow bar stays in view for most of its length
STAY_S = 1.5  # a page is not turned back to for less
SETTLED = 0.9  # the chance at which one way through a jump is taken for granted
HAND_HOLD_S = 8.0  # of sure playing elsewhere, before a turn by hand gives way


class Turner:
    """Turns ahead of a sure position, and holds the page in any doubt. `lead` is in bars."""

    def __init__(self, score: Score, pages: PageMap, lead: float | None = None, page: int = 1) -> None:
        if lead is not None and not 0 <= lead < math.inf:
            raise FollowerError(f"the lead must be a number of bars from 0, not {lead}")
        self.page = page
        self._score = score
        self._pages = pages
        self._lead = lead
        starts = [score.bars[bar - 1].start for bar in pages.first_bars]
        # Nobody needs to see a last page on which no note begins.
        self._starts = starts[: max(bisect_right(starts, score.notes[-1].start + EPSILON), 1)]
        self._early = 0.0  # quarters by which the page shown came up before its music
        self._left_by_hand: int | None = None  # until the music reaches the chosen one
        self._patience_s = 0.0
        self._time = 0.0
        self._calm = (0.0, 0.0)  # places deep inside the page shown, where nothing needs deciding

    def turn_to(self, page: int) -> None:
        """A turn by hand."""
        page = min(max(page, 1), self._pages.count)
        if page != self.page:
            self._left_by_hand, self._patience_s = self.page, HAND_HOLD_S
            self._show(page)

    def open_at(self, page: int) -> None:
        """A fresh start on this page."""
        self._left_by_hand = None
        self._show(page)

    def update(self, position: Position) -> int:
        """The page to show at this position."""
        elapsed, self._time = position.time - self._time, position.time
        place = position.quarters
        if not position.sure or place is None or self._calm[0] <= place < self._calm[1]:
            return self.page
        playing = self._page_at(place)
        lead = self._lead_quarters(place, position.tempo)
        coming, distance = self._next_page(place, position.ways)
        if self._left_by_hand is not None and self._hand_holds(playing, coming, elapsed):
            return self.page
        if playing == self.page:
            self._early = 0.0
        elif coming == self.page and distance <= max(lead, self._early) + STAY_S * position.tempo / 60:
            return self.page  # through a waver or a ritardando, and when the turn would soon be due again
        wanted = coming if distance <= lead else playing
        if wanted != self.page:
            self._show(wanted)
            self._early = lead
        if wanted == playing:
            self._calm = (place, place + min((distance - lead) / 2, 1.0))
        return self.page

    def _show(self, page: int) -> None:
        self.page, self._early, self._calm = page, 0.0, (0.0, 0.0)

    def _hand_holds(self, playing: int, coming: int, elapsed: float) -> bool:
        """A hand turn stands until the music bears it out, or has plainly gone on somewhere else."""
        if playing == self.page:
            holds = coming == self._left_by_hand  # turned back, to read this page to its end
            self._patience_s = min(self._patience_s, HAND_HOLD_S / 2) - elapsed
        elif coming == self.page:
            holds = True  # turned early
        else:
            self._patience_s -= elapsed
            holds = self._patience_s > 0
        if not holds:
            self._left_by_hand = None
        return holds

    def _page_at(self, place: float) -> int:
        return max(bisect_right(self._starts, place + EPSILON), 1)

    def _lead_quarters(self, place: float, tempo: float) -> float:
        bar = self._score.bars[self._score.bar_at(place) - 1]
        full_bar = max(bar.length, bar.full_length)
        per_second = tempo / 60
        if self._lead is not None:
            return max(self._lead * full_bar, per_second if self._lead else 0.0)
        return min(max(LEAD_BARS * full_bar, MIN_LEAD_S * per_second), MAX_LEAD_S * per_second)

    def _next_page(self, place: float, ways: tuple[tuple[float, float, float], ...]) -> tuple[int, float]:
        """The page that the music leads to and the quarters until then; this page if the way is open."""
        page = self._page_at(place)
        end = self._starts[page] if page < len(self._starts) else self._score.length
        onward = min(page + 1, len(self._starts))
        for origin, target, chance in ways:
            if not place + EPSILON < origin <= end + EPSILON or chance <= 1 - SETTLED:
                continue
            beyond = self._page_at(target)
            if target >= self._score.length - EPSILON or (chance < SETTLED and beyond != onward):
                return page, origin - place
            if beyond != page:
                return beyond, (origin if chance >= SETTLED else end) - place
            if target < origin:
                return page, origin - place
            if chance >= SETTLED:
                coming, distance = self._next_page(target, ways)
                return coming, origin - place + distance
        return onward, end - place
