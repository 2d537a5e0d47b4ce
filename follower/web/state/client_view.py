"""One stand's view of a run: the pages that it asked for, and its place in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from follower.engraving.edition import Order
from follower.engraving.pool import Engraving, EngravingPool
from follower.events import Command
from follower.pages.pedal import Pedal
from follower.position import Position, State
from follower.web.paging.open_jumps import OpenJumpFinder
from follower.web.paging.rolling import RollingPages, least_rows, rolling_pdf
from follower.web.paging.sources import OwnPages, PageOwner, PageSource, PrivatePages, SharedPages
from follower.web.paging.spreads import Layout, Page, halved, pages_of
from follower.web.state.choices import Choice, Kind

if TYPE_CHECKING:
    from follower.web.state.viewer_state import ViewerState

ENGRAVING = "Engraving\N{HORIZONTAL ELLIPSIS}"
PREVIEW_BARS = 48
LONG_SCORE_NOTES = 6000  # from here on, the first bars are engraved apart, to be seen sooner


@dataclass(frozen=True)
class Setup:
    """What a stand asks to see."""

    show: str  # the name of a choice; the piece's default if it has none of that name
    layout: Layout
    width: float  # of the screen, in staff heights
    height: float


class ClientView:
    def __init__(self, viewer: ViewerState, pool: EngravingPool, setup: Setup | None = None) -> None:
        self.viewer, self._pool, self._index = viewer, pool, viewer.index
        self.setup = setup
        self.bookmark: int | None = None  # the bar that this browser showed before it reconnected
        self.source: PageSource = self._numbers()
        self.engravings: list[Engraving] = []  # those that it shows or waits for
        self.open_jumps = OpenJumpFinder(viewer.piece.score)
        self._rolled_for: Setup | None = None  # what the rows of a PDF were fitted to
        self.shown: Choice | None = None  # of `source`, which stays up while another is engraved
        self._pedal = Pedal()
        self.notice = ""
        self.command: Command | None = None  # the last that this stand gave
        self.refusal = ""  # why the session refused it

    def submit(self, command: Command) -> None:
        self.command = command
        self.viewer.submit(command)

    def follow(self, position: Position) -> None:
        if isinstance(self.source, PrivatePages):
            before = self.source.bookmark()
            self.source.follow(position)
            self._note_turn(self.source.bookmark() - before)

    def follow_page(self, which: int, previous: int, page: int) -> None:
        """The shared page of one of the piece's PDFs, or the default page, has turned by itself."""
        if isinstance(self.source, SharedPages) and self.choice(self.viewer.index).pdf == which:
            self._note_turn(
                0 if any(each.picture == previous for each in self.source.spread()) else page - previous
            )

    def follow_hand(self, which: int, bar: int) -> None:
        """Another stand turned one of the piece's PDFs by hand, to a written bar."""
        choice = self.choice(self.viewer.index)
        if isinstance(self.source, PrivatePages) and (choice.kind, choice.pdf) == (Kind.PDF, which):
            self.source.turn_to(bar)

    def turn_by_hand(self, by: int) -> None:
        if self._pedal.is_same_turn(by, self.viewer.time):
            return
        source, before, choice = self.source, self.source.bookmark(), self.choice(self.viewer.index)
        source.turn_by_hand(by)
        if isinstance(source, PrivatePages) and choice.kind is Kind.PDF and source.bookmark() != before:
            for view in self.viewer.views - {self}:
                view.follow_hand(choice.pdf, source.spread()[0].bars.start)

    def step(self, by: int) -> None:
        """A turn by hand for every stand."""
        if isinstance(self.source, PrivatePages) and not self._pedal.is_same_turn(by, self.viewer.time):
            self.source.step(by)

    def _note_turn(self, by: int) -> None:
        if by:
            self._pedal.note_turn(by, self.viewer.time)

    def open_at(self, bar: int) -> None:
        if isinstance(self.source, PrivatePages):
            self.source.open_at(bar)

    def choice(self, index: int) -> Choice:
        """What this stand shows of the piece with that index."""
        choices = self.viewer.choices[index]
        wanted = self.setup.show if self.setup and not self.viewer.learners[index] else None
        return next((choice for choice in choices if choice.name == wanted), choices[0])

    def choose_source(self) -> None:
        """Show what the setup asks for. Until that is engraved, the present pages stay."""
        viewer = self.viewer
        if self._index != viewer.index:
            self._index, self.bookmark, self._pedal = viewer.index, None, Pedal()
            self.source, self.open_jumps = self._numbers(), OpenJumpFinder(viewer.piece.score)
        if not self.setup:
            return
        self.engravings = [each for each in self.engravings if each.folder == self.source.folder][:1]
        self.notice, before = "", self.source
        match self.choice(viewer.index).kind:
            case Kind.NUMBERS:
                self.source = self._numbers()
            case Kind.PDF:
                self._show_pdf(self.setup)
            case Kind.ENGRAVED:
                self._show_engraving(self.setup)
        if self.source is not before:
            self.shown = self.choice(viewer.index)
        # The rest of the set list is engraved ahead, one piece at a time.
        for index in (*range(viewer.index + 1, len(viewer.pieces)), *range(viewer.index)):
            if self.choice(index).kind is Kind.ENGRAVED:
                order = self._order(index, self.setup)
                if self._pool.has(order) or all(each.task.done() for each in self.engravings):
                    self._get(order)

    def _numbers(self) -> PageSource:
        return SharedPages("", Layout.ONE, self.viewer.piece.pages, self.viewer)

    def _show_pdf(self, setup: Setup) -> None:
        viewer, which, layout = self.viewer, self.choice(self.viewer.index).pdf, setup.layout
        folder, (_, pages) = f"pdf/{viewer.run}/{viewer.index}/{which}", viewer.piece.pdfs[which]
        self.notice = pages.warning
        if layout is Layout.ROLLING and not viewer.learner:
            if (folder, layout, setup) == (self.source.folder, self.source.layout, self._rolled_for):
                return
            if source := rolling_pdf(folder, viewer.piece, which, self.submit, setup.width, setup.height):
                self._rolled_for = setup
                self._open(source)
                return
        if layout is Layout.HALF and (halves := halved(pages)):
            self._show_own(folder, halves, layout, pages.pdf_count)
            return
        if layout is Layout.HALF and not pages.unknown:
            self.notice = self.notice or "Some of these pages cannot be halved, so they turn whole."
        side_by_side = layout is Layout.TWO and not viewer.learner
        owner: PageOwner = viewer.other_pdfs[which - 1] if which else viewer
        self.source = SharedPages(folder, Layout.TWO if side_by_side else Layout.ONE, pages, owner)

    def _show_engraving(self, setup: Setup) -> None:
        index, score = self.viewer.index, self.viewer.piece.score
        engraving = self._get(self._order(index, setup))
        if engraving.error:
            self.source, self.notice = self._numbers(), f"The score cannot be engraved: {engraving.error}."
            return
        if not engraving.pages:
            self.notice = ENGRAVING
            is_long = len(score.notes) >= LONG_SCORE_NOTES and len(score.bars) > 2 * PREVIEW_BARS
            if is_long and not self.source.folder and self._place() <= PREVIEW_BARS // 2:
                engraving = self._get(self._order(index, setup, PREVIEW_BARS))
        if (page_map := engraving.pages) and engraving.rows:
            if engraving.folder != self.source.folder:
                count = None if self.notice else -(-page_map.count // engraving.rows)
                lines, piece = pages_of(page_map), self.viewer.piece
                self._open(RollingPages(engraving.folder, lines, engraving.rows, piece, self.submit, count))
        elif page_map:
            per_page = 2 if setup.layout is Layout.HALF else 1
            count = None if self.notice else -(-page_map.count // per_page)
            self._show_own(engraving.folder, pages_of(page_map), setup.layout, count, per_page)

    def _order(self, index: int, setup: Setup, bars: int | None = None) -> Order:
        piece, part_id = self.viewer.pieces[index], self.choice(index).part_id
        has_pages = any(bar.starts_page for bar in piece.score.bars)
        return Order(
            str(piece.path),
            part_id,
            numbers=tuple(bar.number for bar in piece.score.bars),
            bars=bars or len(piece.score.bars),
            width=setup.width / (2 if setup.layout is Layout.TWO else 1),
            height=setup.height / (2 if setup.layout is Layout.HALF else 1),
            keep_breaks=piece.keep_breaks
            and has_pages
            and not part_id
            and setup.layout in (Layout.ONE, Layout.TWO),
            least_rows=least_rows(piece.score) if setup.layout is Layout.ROLLING else 0,
            movements=tuple(movement.bars.start for movement in self.viewer.movements[index]),
            transpose=(self.viewer.transposed[index] + 6) % 12 - 6,  # an octave lower reads the same
        )

    def _get(self, order: Order) -> Engraving:
        self.engravings.append(self._pool.order(order))
        return self.engravings[-1]

    def _show_own(
        self, folder: str, pages: Sequence[Page], layout: Layout, count: int | None, per_page: int = 1
    ) -> None:
        if (folder, layout) != (self.source.folder, self.source.layout):
            self._open(OwnPages(folder, pages, layout, self.viewer.piece, self.submit, count, per_page))

    def _open(self, source: PrivatePages) -> None:
        source.open_at(self._place())
        self.source = source
        if self.viewer.position and self.viewer.state is State.FOLLOWING:
            source.follow(self.viewer.position)

    def _place(self) -> int:
        """The bar at which to open other pages: the one being played, or else what was on the screen."""
        viewer, source = self.viewer, self.source
        is_visible = source.folder and any(viewer.bar in page.bars for page in source.spread())
        playing = viewer.bar if viewer.state is State.FOLLOWING or is_visible else None
        return playing or (source.bookmark() if source.folder else self.bookmark) or viewer.bar or 1
