"""One connected browser: the messages that it sends, and those that it is sent."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress

from aiohttp import WSMsgType, web

from follower.engraving.pool import EngravingPool
from follower.events import ChoosePiece, GoTo, Pause, Resume
from follower.web.paging.rolling import RollingPages
from follower.web.paging.spreads import Layout, bars_in
from follower.web.stands.messages import (
    Json,
    describe_pages,
    describe_place,
    describe_rows,
    describe_teaching,
    find_tail,
)
from follower.web.state.client_view import ENGRAVING, ClientView, Setup
from follower.web.state.viewer_state import ViewerState

HEARTBEAT_S = 1.0  # a stand that hears nothing for a few of these says that it is disconnected
SMALLEST_SCREEN, LARGEST_SCREEN = 3.0, 300.0  # staff heights

_STOPPED = "stopped"


class Stand:
    """Calls `set_up` when it asks for other pages, and `acted` after each message from its browser."""

    def __init__(
        self, pool: EngravingPool, shared: bool, set_up: Callable[[], None], acted: Callable[[], None]
    ) -> None:
        self.news = asyncio.Event()  # set it when there may be something to send
        self.has_library = False  # whether its menu leads to one
        self._pool, self._shared, self._set_up, self._acted = pool, shared, set_up, acted
        self._setup: Setup | None = None
        self._view: ClientView | None = None
        self._pages: tuple[object, Json] = (None, {})

    def show(self, viewer: ViewerState | None) -> None:
        """Leave the present run, and show this one with the same setup."""
        if self._view:
            self._view.viewer.views.remove(self._view)
        self._view = ClientView(viewer, self._pool, self._setup) if viewer else None
        if self._view:
            self._view.viewer.views.add(self._view)

    async def serve(self, socket: web.WebSocketResponse) -> None:
        sender = asyncio.create_task(self._send_news(socket))
        try:
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    with suppress(ValueError, OverflowError, RecursionError):  # nonsense does nothing
                        self._receive(json.loads(message.data))
                    self._acted()
        finally:
            sender.cancel()

    async def _send_news(self, socket: web.WebSocketResponse) -> None:
        """Only the newest state is ever sent, so a stand that stalls holds up nothing but this task."""
        sent: Json = {}
        now = asyncio.get_running_loop().time
        heartbeat_at = now() + HEARTBEAT_S
        with suppress(ConnectionError):
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(heartbeat_at):
                        await self.news.wait()
                self.news.clear()
                state = self._describe() if self._setup else {}
                changes = {key: value for key, value in state.items() if value != sent.get(key)}
                if changes or now() >= heartbeat_at:
                    await socket.send_json(changes)
                    sent, heartbeat_at = state, now() + HEARTBEAT_S

    def _receive(self, message: object) -> None:
        if self._view:
            self._view.refusal = ""
        match message:
            case {
                "show": str(show),
                "layout": layout,
                "width": int() | float() as width,
                "height": int() | float() as height,
            }:
                self._setup = Setup(show, Layout(layout), screen_side(width), screen_side(height))
                if self._view:
                    self._view.setup = self._setup
                self._set_up()
            case _ if self._view:
                _obey(self._view, message)

    def _describe(self) -> Json:
        if not (view := self._view):
            return {"status": {"state": _STOPPED, "page": "", "bookmark": None, "notice": ""}}
        viewer, source = view.viewer, view.source
        learner, score = viewer.learner, viewer.piece.score
        marks = viewer.marks.get((viewer.index, view.shown)) if source.folder and view.shown else None
        return {
            "piece": {
                "titles": [piece.score.title for piece in viewer.pieces],
                "index": viewer.index,
                "run": viewer.run,
                "choices": [choice.name for choice in viewer.choices[viewer.index]],
                "shown": view.choice(viewer.index).name,
                "shared": self._shared,
                "library": self.has_library,
                "cues": any(piece.cues for piece in viewer.pieces),
                "movements": [[each.title, each.bars.start] for each in viewer.movements[viewer.index]],
                "movement": score.bars[(viewer.bar or 1) - 1].movement - 1,
            },
            "pages": {
                **self._describe_pages(view),
                "awaited": view.notice == ENGRAVING and not source.folder,
            },
            "lines": source.lines if isinstance(source, RollingPages) else [],
            "status": {
                "state": _STOPPED if viewer.ended else viewer.state or "preparing",
                "page": source.page_label(),
                "bookmark": source.bookmark() if source.folder else None,
                "notice": view.refusal
                or viewer.notice
                or (learner.editor.advice if learner else view.notice),
            },
            "marks": {"name": marks.name, "revision": marks.revision} if marks else {"name": ""},
            "teaching": describe_teaching(learner.editor, viewer.page) if learner else {"page": None},
            "place": describe_place(viewer.position, viewer.bar, score),
        }

    def _describe_pages(self, view: ClientView) -> Json:
        """The last description is used again while it holds."""
        source, position, score = view.source, view.viewer.position, view.viewer.piece.score
        shown: object
        if isinstance(source, RollingPages):
            if self._pages[0] != (shown := (source, tuple(source.rows), source.top)):
                self._pages = shown, describe_rows(source, score)
        else:
            spread, tail = source.spread(), find_tail(source, position, score)
            open_jump = view.open_jumps.update(position, bars_in(spread))
            if self._pages[0] != (shown := (source, spread, open_jump, tail)):
                self._pages = shown, describe_pages(source, open_jump, score, tail)
        return self._pages[1]


def _obey(view: ClientView, message: object) -> None:
    viewer, learner = view.viewer, view.viewer.learner
    match message:
        case {"bookmark": int(bar), "title": viewer.piece.score.title, **rest}:
            if rest.get("run", viewer.run) == viewer.run:  # after a reload, a new run begins afresh
                view.bookmark = bar
        case {"turn": 1 | -1 as by}:
            view.turn_by_hand(int(by))
        case {"goto": str(name)}:
            view.submit(GoTo(name))
        case {"begins": str(name)} if learner:
            learner.typed(viewer.page, name)
        case {"answer": bool(yes), "question": str(text)} if learner:
            learner.editor.answer(text, yes)
        case {"history": "undo"} if learner:
            learner.editor.undo()
        case {"history": "redo"} if learner:
            learner.editor.redo()
        case {"pause": bool(pause)}:
            view.submit(Pause() if pause else Resume())
        case {"piece": int(number)} if 1 <= number <= len(viewer.pieces):
            view.submit(ChoosePiece(str(number)))


def screen_side(staves: float) -> float:
    """Rounded, so that screens of much the same size share an engraving."""
    return round(2 * min(max(staves, SMALLEST_SCREEN), LARGEST_SCREEN)) / 2
