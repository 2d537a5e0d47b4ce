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
LOOP_RETURNS = 2  # after going back this often, the player is expected to do so again
FERMATA_S = 1.0
JUMP_BARS = 3.0
PROOF_QUARTERS, PROOF_S = 0.5, 1.5  # past a jump: how far a note must be heard, and how long to wait for it
EARLY_PRESS_S = 6.0  # a turn by hand that comes earlier than this gives way after half the hold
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
        self._fermatas = sorted(start for start, _ in score.fermatas)
        self._early = 0.0  # quarters by which the page shown came up before its music
        self._left_by_hand: int | None = None  # until the music reaches the chosen one
        self._is_slip = False  # the last turn by hand left the page being played for the next
        self._patience_s = 0.0
        self._time = 0.0
        self._sure = self._heard = 0.0  # the last sure place, and the last whose note was heard
        self._held_to: float | None = None  # no page turns early until a note beyond this place is heard
        self._calm = (0.0, 0.0)  # places deep inside the page shown, where nothing needs deciding

    def turn_to(self, page: int) -> None:
        """A turn by hand."""
        page = min(max(page, 1), self._pages.count)
        if page == self._left_by_hand and self._is_slip:
            self._left_by_hand = self._held_to = None  # taken back, as if nothing had happened
            self._show(page)
        elif page != self.page:
            self._is_slip = page == self._page_at(self._sure) + 1 == self.page + 1
            self._left_by_hand, self._patience_s = self.page, HAND_HOLD_S
            is_back = (
                page == self.page - 1 and page < len(self._starts) and page == self._page_at(self._heard)
            )
            self._held_to = self._starts[page] if is_back else None
            self._show(page)

    def open_at(self, page: int) -> None:
        """A fresh start on this page."""
        self._left_by_hand = self._held_to = None
        self._sure = self._heard = self._starts[min(page, len(self._starts)) - 1]
        self._show(page)

    def update(self, position: Position) -> int:
        """The page to show at this position."""
        elapsed, self._time = position.time - self._time, position.time
        place = position.quarters
        if position.halted:
            self._break_off(position)
            return self.page
        if not position.sure or place is None:
            return self.page
        if position.heard:
            self._heard = place
        elif abs(place - self._sure) > JUMP_BARS * self._bar_length(place):
            return self.page  # a new place counts once a note of it is heard
        self._sure = place
        if self._calm[0] <= place < self._calm[1]:
            return self.page
        playing = self._page_at(place)
        lead = self._lead_quarters(place, position.tempo)
        coming, distance = self._next_page(place, position.ways)
        is_near = distance <= max(lead, EARLY_PRESS_S * position.tempo / 60)
        if self._left_by_hand is not None and self._hand_holds(playing, coming, is_near, elapsed):
            return self.page
        if self._is_held(place, position):
            if self._page_at(self._heard) < self.page and self._left_by_hand is None:
                self._show(self._page_at(self._heard))
            return self.page
        if playing == self.page:
            self._early = 0.0
        elif coming == self.page and distance <= max(lead, self._early) + STAY_S * position.tempo / 60:
            return self.page  # through a waver or a ritardando, and when the turn would soon be due again
        elif (
            coming == self.page
            and position.loop
            and position.loop.end > place + distance
            and distance <= self._bar_length(place)
        ):
            return self.page  # a loop from this last bar across the turn
        is_due = distance + self._fermata_quarters(place, distance, position.tempo) <= lead
        wanted = coming if is_due and not self._is_unproven(place, position) else playing
        if wanted != self.page:
            self._show(wanted)
            self._early = lead
        if wanted == playing:
            self._calm = (place, place + min((distance - lead) / 2, 1.0))
        return self.page

    def _break_off(self, position: Position) -> None:
        """Show the page that will be needed: that of the loop's start, or the one that was left early."""
        if self._left_by_hand is not None:
            return
        loop = position.loop
        if (
            loop
            and loop.returns >= LOOP_RETURNS
            and abs(self._heard - loop.end) <= self._bar_length(loop.end)
        ):
            # A loop from a page's last bar would have it turned twice in every pass.
            next_bar = loop.start + self._bar_length(loop.start)
            self._show(self._page_at(next_bar if next_bar <= self._heard else loop.start))
        elif self._page_at(self._heard) == self.page - 1:
            # Players take their time at a repeat sign.
            edge = self._starts[self.page - 1]
            bar = self._bar_length(edge)
            if loop and loop.returns >= LOOP_RETURNS and edge - bar <= loop.start < edge + bar / 2 < loop.end:
                return  # a long wait within a loop from the last bar, which is never turned back
            if loop or not any(abs(place - edge) <= bar for way in position.ways for place in way[:2]):
                self._show(self.page - 1)

    def _is_held(self, place: float, position: Position) -> bool:
        """A page whose end is looped, or that was turned back to by hand, stays until they play on."""
        page, loop = self._page_at(min(place, self._heard)), position.loop
        if self._held_to is not None and self._heard >= self._held_to - EPSILON:
            self._held_to = None
        if self._held_to is not None:
            return page == self.page
        if (
            not loop
            or loop.returns < LOOP_RETURNS
            or page != self._page_at(loop.start)
            or page >= len(self._starts)
        ):
            return False
        return (
            loop.end <= self._starts[page] + self._bar_length(loop.end) / 2 and place >= loop.start - EPSILON
        )

    def _is_unproven(self, place: float, position: Position) -> bool:
        """Just past a jump that may be taken, the playing must be heard to go on."""
        start = place - PROOF_S * position.tempo / 60
        return any(
            start < origin <= place + EPSILON
            and chance > 1 - SETTLED
            and self._heard < origin + PROOF_QUARTERS
            for origin, _, chance in position.ways
        )

    def _fermata_quarters(self, place: float, distance: float, tempo: float) -> float:
        """What a fermata that is still to come on this page adds to the way."""
        index = bisect_right(self._fermatas, place + EPSILON)
        is_ahead = index < len(self._fermatas) and self._fermatas[index] < place + distance - EPSILON
        return FERMATA_S * tempo / 60 if is_ahead and self._lead is None else 0.0

    def _bar_length(self, place: float) -> float:
        bar = self._score.bars[self._score.bar_at(place) - 1]
        return max(bar.length, bar.full_length)

    def _show(self, page: int) -> None:
        self.page, self._early, self._calm = page, 0.0, (0.0, 0.0)

    def _hand_holds(self, playing: int, coming: int, is_near: bool, elapsed: float) -> bool:
        """A hand turn stands until the music bears it out, or has plainly gone on somewhere else."""
        if playing == self.page:
            holds = coming == self._left_by_hand  # turned back, to read this page to its end
            self._patience_s = min(self._patience_s, HAND_HOLD_S / 2) - elapsed
        elif coming == self.page:
            self._patience_s -= 0.0 if is_near else 2 * elapsed  # turned early, or far too early
            holds = self._patience_s > 0
        else:
            self._patience_s -= elapsed
            holds = self._patience_s > 0
        if not holds:
            self._left_by_hand = None
        return holds

    def _page_at(self, place: float) -> int:
        return max(bisect_right(self._starts, place + EPSILON), 1)

    def _lead_quarters(self, place: float, tempo: float) -> float:
        full_bar, per_second = self._bar_length(place), tempo / 60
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
