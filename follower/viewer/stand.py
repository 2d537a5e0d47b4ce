"""One browser that watches: what it asks for, and what it is sent."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from follower.errors import FollowerError
from follower.events import ChoosePiece, GoTo, Pause, Resume
from follower.position import State
from follower.score.names import find_bar
from follower.viewer.books import Book, OwnBook, SharedBook
from follower.viewer.choices import Choice, Kind
from follower.viewer.engraving import Engraving, Order
from follower.viewer.forks import ForkWatch
from follower.viewer.layouts import Layout, Leaf, bars_in, halved, leaves_of
from follower.viewer.scene import Json, describe_pages, describe_place
from follower.viewer.stage import Stage

HEARTBEAT_S = 1.0  # a stand that hears nothing for a few of these says that it is disconnected
ENGRAVING = "Engraving\N{HORIZONTAL ELLIPSIS}"
SMALLEST_PAGE, LARGEST_PAGE = 3.0, 300.0  # staff heights


@dataclass(frozen=True)
class Setup:
    show: str  # the name of a choice; the piece's default if it has none of that name
    layout: Layout
    width: float  # of the screen, in staff heights
    height: float


class Stand:
    def __init__(self, stage: Stage, choices: Sequence[Sequence[Choice]], shared: bool) -> None:
        self._stage, self._choices, self._shared = stage, choices, shared
        self._setup: Setup | None = None
        self._index = stage.index
        self._bookmark: int | None = None  # the bar that this browser showed before it reconnected
        self._forks = ForkWatch(stage.piece.score)
        self._notice = ""
        self._refusal = ""
        self._news = asyncio.Event()
        self._pages: tuple[object, Json] = (None, {})
        self.book: Book = SharedBook("", Layout.ONE, stage.pager)
        self.engravings: list[Engraving] = []

    async def serve(self, socket: web.WebSocketResponse) -> None:
        sender = asyncio.create_task(self._send_news(socket))
        try:
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    with suppress(ValueError, OverflowError, RecursionError):  # nonsense does nothing
                        self._obey(json.loads(message.data))
                    self._stage.wake()
        finally:
            sender.cancel()

    def wake(self) -> None:
        self._news.set()

    async def _send_news(self, socket: web.WebSocketResponse) -> None:
        """Only the newest state is ever sent, so a stand that stalls holds up nothing but this task."""
        sent: Json = {}
        now = asyncio.get_running_loop().time
        heartbeat_at = now() + HEARTBEAT_S
        with suppress(ConnectionError):
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(heartbeat_at):
                        await self._news.wait()
                self._news.clear()
                state = self._describe() if self._setup else {}
                changes = {key: value for key, value in state.items() if value != sent.get(key)}
                if changes or now() >= heartbeat_at:
                    await socket.send_json(changes)
                    sent, heartbeat_at = state, now() + HEARTBEAT_S

    def _obey(self, message: object) -> None:
        stage = self._stage
        self._refusal = ""
        match message:
            case {
                "show": str(show),
                "layout": layout,
                "width": int() | float() as width,
                "height": int() | float() as height,
            }:
                self._setup = Setup(show, Layout(layout), _page_side(width), _page_side(height))
                self.choose_book()
                stage.drop_unused_engravings()
            case {"bookmark": int(bar), "title": stage.piece.score.title}:
                self._bookmark = bar
            case {"turn": 1 | -1 as by}:
                self.book.turn_by_hand(int(by))
            case {"goto": str(name)}:
                try:
                    stage.submit(GoTo(f"@{find_bar(stage.piece.score, name)}"))
                except FollowerError as error:
                    self._refusal = str(error)
            case {"begins": str(name)} if stage.pager.lesson:
                stage.pager.lesson.typed(stage.pager.page, name)
            case {"pause": bool(pause)}:
                stage.submit(Pause() if pause else Resume())
            case {"piece": int(number)} if 1 <= number <= len(stage.pieces):
                stage.submit(ChoosePiece(str(number)))

    def choose_book(self) -> None:
        """Open what the setup asks for. Until that is engraved, what is open stays open."""
        stage, pager = self._stage, self._stage.pager
        if self._index != stage.index:
            self._index, self._bookmark, self._forks = stage.index, None, ForkWatch(stage.piece.score)
            self.book = SharedBook("", Layout.ONE, pager)
        if not self._setup:
            return
        layout, kind = self._setup.layout, self._choice(stage.index).kind
        shown = [each for each in self.engravings if self.book.folder == f"engraved/{each.name}"]
        self.engravings = [*self._order_engravings(self._setup), *shown]
        self._notice = pager.warning if kind is Kind.PDF else ""
        if kind is Kind.NUMBERS:
            self.book = SharedBook("", Layout.ONE, pager)
        elif kind is Kind.PDF:
            self._open_pdf(layout)
        elif (engraving := self.engravings[0]).error:
            self._notice = f"The score cannot be engraved: {engraving.error}."
            self.book = SharedBook("", Layout.ONE, pager)
        elif pages := engraving.pages:
            leaves = leaves_of(pages, range(1, pages.count + 1))
            self._open_own(
                f"engraved/{engraving.name}", leaves, layout, 2 if layout is Layout.HALF else 1, pages.count
            )
        else:
            self._notice = ENGRAVING

    def _choice(self, index: int) -> Choice:
        choices = self._choices[index]
        wanted = self._setup.show if self._setup and not self._stage.pagers[index].lesson else None
        return next((choice for choice in choices if choice.name == wanted), choices[0])

    def _order_engravings(self, setup: Setup) -> list[Engraving]:
        """This piece first; then the rest of the set list, one at a time."""
        stage, engravings = self._stage, []
        width = setup.width / (2 if setup.layout is Layout.TWO else 1)
        height = setup.height / (2 if setup.layout is Layout.HALF else 1)
        for index in (*range(stage.index, len(stage.pieces)), *range(stage.index)):
            piece, choice = stage.pieces[index], self._choice(index)
            if choice.kind is Kind.ENGRAVED:
                numbers = tuple(bar.number for bar in piece.score.bars)
                order = Order(str(piece.path), choice.part_id, numbers, width, height)
                engravings.append(stage.workshop.order(order))
                if not engravings[-1].task.done():
                    break
        return engravings

    def _open_pdf(self, layout: Layout) -> None:
        pager, folder = self._stage.pager, self._stage.pdf_folder()
        if layout is Layout.HALF and pager.complete and all(len(leaf.bars) > 1 for leaf in pager.leaves):
            self._open_own(folder, halved(pager.leaves), layout, 1, pager.count)
        else:
            side_by_side = layout is Layout.TWO and not pager.lesson
            self.book = SharedBook(folder, Layout.TWO if side_by_side else Layout.ONE, pager)

    def _open_own(
        self, folder: str, leaves: Sequence[Leaf], layout: Layout, per_page: int, count: int
    ) -> None:
        if (folder, layout) == (self.book.folder, self.book.layout):
            return
        stage = self._stage
        visible = bars_in(self.book.opening()) if self.book.folder else range(0)
        playing = stage.bar if stage.state is State.FOLLOWING or stage.bar in visible else None
        bookmark = self.book.bookmark() if self.book.folder else self._bookmark
        self.book = OwnBook(
            folder,
            leaves,
            layout,
            score=stage.piece.score,
            lead=stage.lead,
            submit=stage.submit,
            pictures_per_page=per_page,
            picture_count=count,
        )
        self.book.open_at(playing or bookmark or stage.bar or 1)
        if stage.position and playing:
            self.book.follow(stage.position)

    def _describe(self) -> Json:
        stage, book, score = self._stage, self.book, self._stage.piece.score
        opening, lesson = book.opening(), stage.pager.lesson
        fork = self._forks.update(stage.position, bars_in(opening))
        if self._pages[0] != (book, opening, fork):
            self._pages = ((book, opening, fork), describe_pages(book, fork, score))
        return {
            "piece": {
                "titles": [piece.score.title for piece in stage.pieces],
                "index": stage.index,
                "choices": [choice.name for choice in self._choices[stage.index]],
                "shown": self._choice(stage.index).name,
                "shared": self._shared,
            },
            "pages": {**self._pages[1], "awaited": self._notice == ENGRAVING and not book.folder},
            "status": {
                "state": stage.state,
                "page": book.page_label(),
                "bookmark": book.bookmark() if book.folder else None,
                "notice": self._refusal or (lesson.advice if lesson else self._notice),
                "begins": lesson.first_bar(stage.pager.page) if lesson else None,
            },
            "place": describe_place(stage.position, stage.bar, score),
        }


def _page_side(staves: float) -> float:
    """Rounded, so that screens of much the same size share an engraving."""
    return round(2 * min(max(staves, SMALLEST_PAGE), LARGEST_PAGE)) / 2
