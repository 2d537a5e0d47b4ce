"""The rolling page: one line of music in each row of the screen, replaced once the player has left it."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from follower.errors import FollowerError
from follower.events import LookAt, Piece, Submit, TurnPiece
from follower.pages.pdf import page_aspect
from follower.pages.turner import HAND_HOLD_S, LOOP_RETURNS, SETTLED
from follower.position import Position
from follower.score.model import EPSILON, Score
from follower.web.paging.boxes import printed_lines
from follower.web.paging.open_jumps import jump_words
from follower.web.paging.sources import PrivatePages, page_label
from follower.web.paging.spreads import Layout, Page, Spread, lines_of

LEAVE_S = 0.2  # in the next line, before the one that was left is replaced
ROOMY_LEAVE_S = 0.7  # with more rows there is time to be surer, as at the end of a long note
ROWS_AT_A_JUMP = 3  # the line that is played, and one for each way
LARGE_SYSTEM = 0.3  # of a page's height; smaller ones always get three rows, as a line may hold one fast bar
PRINTED_MARGINS = 0.07  # of a page's width, beside its systems: braces and bar numbers

Ways = Sequence[tuple[float, float, float]]


class Row(NamedTuple):
    line: int  # index into the lines
    label: str = ""  # of the jump that leads here, if it does not follow the row before
    bar: int = 0  # the written bar at which that jump arrives


def least_rows(score: Score) -> int:
    return ROWS_AT_A_JUMP if score.jumps else 2


class RollingPages(PrivatePages):
    """`lines` are the systems in order, each with its picture. `rows` is the screen from the top.

    Reading begins at row `top`, and goes on from the first row after the last. `zoom` is the width of a PDF's
    page as a share of the screen's. `page_count` is None while only the first lines are engraved.
    """

    def __init__(
        self,
        folder: str,
        lines: Sequence[Page],
        row_count: int,
        piece: Piece,
        submit: Submit,
        page_count: int | None,
        zoom: float | None = None,
    ) -> None:
        super().__init__(folder, lines, Layout.ROLLING)
        self.zoom = zoom
        self.rows: list[Row | None] = [None] * row_count
        self.top = 0
        self.lines = [[line.picture, line.bars.start] for line in lines]
        self._score, self._submit, self._page_count = piece.score, submit, page_count
        self._words = jump_words(piece.score)
        self._first_bars = [line.bars.start for line in lines]
        self._starts = [piece.score.bars[bar - 1].start for bar in self._first_bars]
        self._line = 0  # the one in row `top`
        self._playing = 0  # the line of the last note that was heard
        self._time = self._left = 0.0  # now, and when the player left the line in row `top`
        self._patience_s = 0.0  # of sure playing, before a turn by hand gives way
        self._shown: object = None  # what the rows were filled for
        self.open_at(1)

    def open_at(self, bar: int) -> None:
        self._patience_s, self._playing = 0.0, self._line_of(bar)
        self._show_from(self._playing, 0)

    def bookmark(self) -> int:
        return self._first_bars[self._line]

    def follow(self, position: Position) -> None:
        elapsed, self._time = position.time - self._time, position.time
        place, loop = position.quarters, position.loop
        is_looping = loop is not None and loop.returns >= LOOP_RETURNS
        if position.halted and self._patience_s <= 0:
            self._break_off(self._line_at(loop.start) if loop and is_looping else None)
        if position.halted or not position.sure or place is None:
            return
        line = self._line_at(place)
        if position.heard and line != self._playing:
            self._left = position.time if self._playing == self._line else self._left
            self._playing = line
            if self._row_of(line) is not None:
                self._patience_s = 0.0
        self._patience_s -= elapsed
        if line != self._playing or self._patience_s > 0:
            return
        if self._row_of(line) is not None and line != self._line:
            leave_s = LEAVE_S if len(self.rows) <= ROWS_AT_A_JUMP else ROOMY_LEAVE_S
            if position.time - self._left < leave_s:
                return
            if loop and is_looping and self._line_at(loop.start) == self._line < line:
                is_inside = line <= self._line_at(loop.end)
                if is_inside and self._row_of(line + 1) is not None:
                    return  # the start of the loop stays in view
        self._roll_to(line, place, position.ways)

    def step(self, by: int) -> None:
        """The last line in view stays where it is, and becomes the first; or the other way round."""
        line = min(max(self._line + by * (len(self.rows) - 1), 0), len(self.pages) - 1)
        if self.spread(by):
            self._show_from(line, self.top + line - self._line)
            self._patience_s = 0.0 if line == self._playing else HAND_HOLD_S / 2

    def turn_by_hand(self, by: int) -> None:
        if self.spread(by):
            self.step(by)
            spread = self._spread_from(self._line)
            self._submit(LookAt(range(spread[0].bars.start, spread[-1].bars.stop)))
        elif self._page_count:
            self._submit(TurnPiece(by))

    def turn_to(self, bar: int) -> None:
        self._show_from(self._line_of(bar), 0)
        self._patience_s = HAND_HOLD_S / 2

    def spread(self, ahead: int = 0) -> Spread:
        if not ahead:
            rows = self.rows[self.top :] + self.rows[: self.top]
            return tuple(self.pages[row.line] for row in rows if row)
        is_end = self._line + len(self.rows) >= len(self.pages) if ahead > 0 else self._line == 0
        return () if is_end else self._spread_from(max(self._line + ahead * (len(self.rows) - 1), 0))

    def spread_for(self, bar: int) -> Spread:
        return self._spread_from(self._line_of(bar))

    def page_label(self) -> str:
        """Engraved lines are counted in screenfuls."""
        number = self.pages[self._line].picture if self.zoom else self._line // len(self.rows) + 1
        return page_label([number], self._page_count)

    def _spread_from(self, line: int) -> Spread:
        return tuple(self.pages[line : line + len(self.rows)])

    def _line_of(self, bar: int) -> int:
        return max(bisect_right(self._first_bars, bar) - 1, 0)

    def _line_at(self, place: float) -> int:
        return max(bisect_right(self._starts, place + EPSILON) - 1, 0)

    def _row_of(self, line: int) -> int | None:
        """The first row in reading order that shows a line."""
        order = (*range(self.top, len(self.rows)), *range(self.top))
        return next((at for at in order if (row := self.rows[at]) and row.line == line), None)

    def _break_off(self, loop_line: int | None) -> None:
        """Bring back the start of the loop, or else the line before, in place of the farthest lines."""
        line = max(self._playing - (len(self.rows) > 2), 0) if loop_line is None else loop_line
        if self._row_of(line) is None:
            self._show_from(line, self._row_for(line))

    def _row_for(self, line: int) -> int:
        """Where a line is or was, if that leaves the present one in its row; otherwise the first row."""
        row, back = self._row_of(line), self._line - line
        return row if row is not None else self.top - back if 0 < back < len(self.rows) else 0

    def _show_from(self, line: int, top: int) -> None:
        """Lines in written order. Past the last, the rows keep the lines before."""
        count = len(self.rows)
        first = max(min(line, len(self.pages) - count), 0)
        self._line, self._shown = line, None
        self.top = line if len(self.pages) <= count else top % count if line else 0
        for each in range(first, first + count):
            self.rows[(self.top + each - line) % count] = Row(each) if each < len(self.pages) else None

    def _roll_to(self, line: int, place: float, ways: Ways) -> None:
        ahead = [way for way in ways if way[0] > place + EPSILON and way[2] > 1 - SETTLED]
        wanted = line, [(origin, target, chance >= SETTLED) for origin, target, chance in ahead]
        if wanted == self._shown:
            return
        count, top = len(self.rows), self._row_for(line) % len(self.rows)
        if len(self.pages) <= count or self._row_of(line) is None:
            self._show_from(line, top)
        self._line, self._shown = line, wanted
        if len(self.pages) <= count:
            return
        self.top = self._row_of(line) or 0
        for offset, row in enumerate(self._reading_order(line, place, ways)[:count]):
            self.rows[(self.top + offset) % count] = row

    def _reading_order(self, line: int, place: float, ways: Ways) -> list[Row]:
        """The lines from a place on, as they will be played.

        After an open jump come some lines for going on, and then those of its target. They keep their order
        while the player draws near, so none of them moves.
        """
        order, targets = [Row(line)], list[Row]()
        left = [way for way in ways if way[2] > 1 - SETTLED and way[1] < self._score.length - EPSILON]
        going_on = 0  # lines that are still due before the targets
        while len(order) < len(self.rows) or (targets and not going_on):
            end = self._starts[line + 1] if line + 1 < len(self._starts) else self._score.length
            way = next((way for way in left if place + EPSILON < way[0] <= end + EPSILON), None)
            if way:
                left.remove(way)
                origin, target, chance = way
                row = Row(self._line_at(target), self._words.get((origin, target), "Cut"))
                row = row._replace(bar=self._score.bar_at(target))
                if chance >= SETTLED and not targets:
                    order += [row] if row.line != line else []
                    line, place = row.line, target
                elif row.line not in (line, line + 1, *(each.line for each in targets)):
                    if not targets:
                        # The rest of this line counts, if it is the greater part.
                        is_early = origin < (self._starts[line] + end) / 2
                        going_on = max((len(self.rows) - 1) // 2, 1) - is_early
                    targets.append(row)
            elif line + 1 < len(self._starts) and (going_on or not targets):
                line, place, going_on = line + 1, end, max(going_on - 1, 0)
                order.append(Row(line))
            elif targets:
                order += targets
                line, place, targets = targets[-1].line, self._score.bars[targets[-1].bar - 1].start, []
            else:
                break
        return order


def rolling_pdf(
    folder: str, piece: Piece, which: int, submit: Submit, width: float, height: float
) -> RollingPages | None:
    """One of a piece's PDFs on a screen of so many staff heights. None unless all its pages were read."""
    path, pages = piece.pdfs[which]
    if not (pages.layout and (printed := printed_lines(pages))):
        return None
    first = printed.starts[0][0]
    try:
        aspect = page_aspect(path, first, pages.layout.pages[first - 1].rotation)
    except FollowerError:
        return None  # the file has gone; the stand says so when it asks for a page
    page_width = min(width / (printed.width + PRINTED_MARGINS), 1 / (printed.staff * aspect))
    line_height = printed.height * aspect  # as a share of the page's width
    least = ROWS_AT_A_JUMP if printed.height < LARGE_SYSTEM else least_rows(piece.score)
    rows = max(int(height / (line_height * page_width) + 0.2), least)  # a row may be a little too low
    zoom = round(min(page_width, height / rows / line_height) / width, 3)
    lines = lines_of(printed.starts, pages.bar_count)
    return RollingPages(folder, lines, rows, piece, submit, pages.pdf_count, zoom)
