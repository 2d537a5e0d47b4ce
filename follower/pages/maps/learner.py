"""Learning where a PDF's pages begin, from a player who plays it through and turns by hand."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from follower.pages.maps.editor import MapEditor
from follower.pages.maps.files import MapFiles
from follower.pages.maps.pdf_pages import Entries, PdfPages, movement_start
from follower.position import Position, State

if TYPE_CHECKING:
    from follower.events import Piece

OPENING_BARS = 4  # of a movement: if playing begins in one of these, the page on the stand begins it
CLOSING_BARS = 2
TAKE_BACK_BARS = 4  # for so long after a turn, a turn the other way corrects it
LONGEST_STEP = 2  # bars, in unbroken playing: the tracker may be unsure for one
UNSURE = "The place was not known at that turn. Type the first bar of this page."


@dataclass(frozen=True)
class _Turn:
    """The net turn by hand during one bar."""

    left: int
    reached: int
    bar: int  # the one that came next
    before: Entries  # the map until then


class PageMapLearner:
    """Takes positions and turns by hand, and enters the first bar of each page in `editor`.

    A page begins at the bar that is played next after the turn to it.
    """

    def __init__(self, piece: Piece, pdf: Path, say: Callable[[str], None]) -> None:
        self._score = piece.score
        files = MapFiles(piece.path, pdf)
        files.identify()  # now, and not at the first turn
        self.file = files.target()
        self.editor = MapEditor(piece.score, files, say)
        if isinstance(piece.pages, PdfPages) and piece.pages.entries:
            self.editor.typed_all(piece.pages.entries)
        else:
            self.editor.advice = "Play from the beginning, and turn each page by hand during its last bar."
        self._bar: int | None = None  # None while the place is not known
        self._sure_bar: int | None = None
        self._since = 0  # the bar from which the playing has been unbroken
        self._turning: tuple[int, int] | None = None  # the page that was left, and the bar being played then
        self._last: _Turn | None = None

    def turned(self, old: int, new: int) -> None:
        """Note a turn by hand. It is learned from when the next bar begins."""
        left = self._turning[0] if self._turning else old
        self._turning = (left, self._bar) if new != left and self._bar else None
        if new > old and self._sure_bar and not self._bar:
            self.editor.advice = UNSURE

    def typed(self, page: int, name: str) -> None:
        self._turning = None
        self.editor.typed(page, name)

    def follow(self, position: Position, page: int) -> None:
        """Take a position, and the page that is on the stand."""
        if position.state is State.SEARCHING:
            self._bar = None
        if position.state is not State.FOLLOWING or position.bar is None:
            return
        bar = self._bar = position.bar
        if not position.sure:
            return
        previous, self._sure_bar = self._sure_bar, bar
        if previous is None:
            self._began(page, bar)
        if self._turning and bar != self._turning[1]:
            (left, old), self._turning = self._turning, None
            self._arrived(_Turn(left, page, bar, self.editor.entries), old)
        if previous is None or not 0 <= bar - previous <= LONGEST_STEP:
            self._since = bar
        if bar != previous and bar > len(self._score.bars) - CLOSING_BARS:
            self.editor.piece_ended()

    def _began(self, page: int, bar: int) -> None:
        """Learn from where playing began, unless the page is known: a postlude may sound like an opening."""
        start, entries = movement_start(self._score, bar), self.editor.entries
        if entries.get(page):
            return
        # After a known page, a later movement may well begin in mid-page.
        if bar < start + OPENING_BARS and (start == 1 or not entries.get(page - 1)):
            self.editor.heard(page, start, from_turn=False)
        else:
            self.editor.advice = f"Playing began within page {page}. Type its first bar."

    def _arrived(self, turn: _Turn, old: int) -> None:
        """Learn from a turn that was made during the bar `old`."""
        last, self._last = self._last, None
        page, editor = turn.reached, self.editor
        goes_on = old < turn.bar <= old + LONGEST_STEP
        if last and last.reached == turn.left and last.bar <= old < last.bar + TAKE_BACK_BARS:
            if last.left < page < last.reached and last.bar - 1 <= turn.bar <= old + LONGEST_STEP:
                editor.withdraw(last.reached, last.before)  # the pedal was pressed once too often
                self._learn(_Turn(last.left, page, last.bar, editor.entries))
                return
            if page == last.left and goes_on:
                if last.reached > last.left:
                    editor.withdraw(last.reached, last.before)
                return
        if page < turn.left:
            self._last = turn if goes_on else None
        elif self._is_jump(old, turn.bar):
            if not editor.entries.get(page):  # a coda may begin in mid-page, so it overrules nothing
                self._learn(turn)
        elif goes_on:
            self._learn(_Turn(turn.left, page, old + 1, turn.before))
        elif page not in editor.entries:
            editor.advice = UNSURE

    def _learn(self, turn: _Turn) -> None:
        known = self.editor.entries.get(turn.reached)
        if known and known <= self._since:  # playing began on that page, and the stand only caught up
            return
        self._last = turn
        self.editor.heard(turn.reached, turn.bar)

    def _is_jump(self, old: int, new: int) -> bool:
        score = self._score
        return any(
            score.bar_before(jump.origin) == old < new == score.bar_at(jump.target) for jump in score.jumps
        )
