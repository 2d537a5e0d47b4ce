"""Finds the source that a stand asks for, and keeps the player's place when it changes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from follower.engraving.edition import Order
from follower.engraving.pool import Engraving
from follower.position import State
from follower.web.paging.open_jumps import OpenJumpFinder
from follower.web.paging.sources import OwnPages, PageSource, SharedPages
from follower.web.paging.spreads import Layout, Page, bars_in, halved, pages_of
from follower.web.state.choices import Choice, Kind
from follower.web.state.viewer_state import ViewerState

ENGRAVING = "Engraving\N{HORIZONTAL ELLIPSIS}"
PREVIEW_BARS = 48
LONG_SCORE_NOTES = 6000  # from here on, the opening is engraved apart, to be seen sooner


@dataclass(frozen=True)
class Setup:
    show: str  # the name of a choice; the piece's default if it has none of that name
    layout: Layout
    width: float  # of the screen, in staff heights
    height: float


class ClientView:
    def __init__(self, viewer: ViewerState, choices: Sequence[Sequence[Choice]]) -> None:
        self._viewer, self._index = viewer, viewer.index
        self.choices = choices  # for each piece
        self.setup: Setup | None = None
        self.bookmark: int | None = None  # the bar that this browser showed before it reconnected
        self.source: PageSource = self._numbers()
        self.engravings: list[Engraving] = []  # those that it shows or waits for
        self.open_jumps = OpenJumpFinder(viewer.piece.score)
        self.notice = ""
        self.news = asyncio.Event()

    def choice(self, index: int) -> Choice:
        choices = self.choices[index]
        wanted = self.setup.show if self.setup and not self._viewer.pagers[index].learner else None
        return next((choice for choice in choices if choice.name == wanted), choices[0])

    def choose_source(self) -> None:
        """Open what the setup asks for. Until that is engraved, what is open stays open."""
        viewer = self._viewer
        if self._index != viewer.index:
            self._index, self.bookmark, self.open_jumps = (
                viewer.index,
                None,
                OpenJumpFinder(viewer.piece.score),
            )
            self.source = self._numbers()
        if not self.setup:
            return
        self.engravings = [each for each in self.engravings if each.folder == self.source.folder][:1]
        self.notice = ""
        match self.choice(viewer.index).kind:
            case Kind.NUMBERS:
                self.source = self._numbers()
            case Kind.PDF:
                self._open_pdf(self.setup.layout)
            case Kind.ENGRAVED:
                self._open_engraving(self.setup)
        # The rest of the set list is engraved ahead, one piece at a time.
        for index in (*range(viewer.index + 1, len(viewer.pieces)), *range(viewer.index)):
            if self.choice(index).kind is Kind.ENGRAVED:
                order = self._order(index, self.setup)
                if viewer.pool.has(order) or all(each.task.done() for each in self.engravings):
                    self._get(order)

    def _numbers(self) -> PageSource:
        return SharedPages("", Layout.ONE, self._viewer.pager)

    def _open_pdf(self, layout: Layout) -> None:
        pager, folder = self._viewer.pager, self._viewer.pdf_folder()
        self.notice = pager.warning
        if layout is Layout.HALF and pager.complete and all(len(leaf.bars) > 1 for leaf in pager.leaves):
            self._open_own(folder, halved(pager.leaves), layout, pager.count)
        else:
            side_by_side = layout is Layout.TWO and not pager.learner
            self.source = SharedPages(folder, Layout.TWO if side_by_side else Layout.ONE, pager)

    def _open_engraving(self, setup: Setup) -> None:
        viewer, score = self._viewer, self._viewer.piece.score
        engraving = self._get(self._order(viewer.index, setup))
        if engraving.error:
            self.source, self.notice = self._numbers(), f"The score cannot be engraved: {engraving.error}."
            return
        if not engraving.pages:
            self.notice = ENGRAVING
            is_long = len(score.notes) >= LONG_SCORE_NOTES and len(score.bars) > 2 * PREVIEW_BARS
            if is_long and not self.source.folder and self._place() <= PREVIEW_BARS // 2:
                engraving = self._get(self._order(viewer.index, setup, PREVIEW_BARS))
        if pages := engraving.pages:
            per_page = 2 if setup.layout is Layout.HALF else 1
            leaves = pages_of(pages, range(1, pages.count + 1))
            count = None if self.notice else -(-pages.count // per_page)
            self._open_own(engraving.folder, leaves, setup.layout, count, per_page)

    def _order(self, index: int, setup: Setup, bars: int | None = None) -> Order:
        piece, part_id = self._viewer.pieces[index], self.choice(index).part_id
        has_pages = any(bar.starts_page for bar in piece.score.bars)
        return Order(
            str(piece.path),
            part_id,
            numbers=tuple(bar.number for bar in piece.score.bars),
            bars=bars or len(piece.score.bars),
            width=setup.width / (2 if setup.layout is Layout.TWO else 1),
            height=setup.height / (2 if setup.layout is Layout.HALF else 1),
            keep_breaks=piece.keep_breaks and has_pages and not part_id and setup.layout is not Layout.HALF,
        )

    def _get(self, order: Order) -> Engraving:
        self.engravings.append(self._viewer.pool.order(order))
        return self.engravings[-1]

    def _open_own(
        self, folder: str, leaves: Sequence[Page], layout: Layout, count: int | None, per_page: int = 1
    ) -> None:
        if (folder, layout) != (self.source.folder, self.source.layout):
            viewer, place = self._viewer, self._place()
            source = OwnPages(folder, leaves, layout, viewer.piece, viewer.submit, count, per_page)
            source.open_at(place)
            if viewer.position and viewer.state is State.FOLLOWING:
                source.follow(viewer.position)
            self.source = source

    def _place(self) -> int:
        """The bar at which to open a source: the one being played, or else what was on the screen."""
        viewer = self._viewer
        visible = bars_in(self.source.spread()) if self.source.folder else range(0)
        playing = viewer.bar if viewer.state is State.FOLLOWING or viewer.bar in visible else None
        return playing or (self.source.bookmark() if self.source.folder else self.bookmark) or viewer.bar or 1
