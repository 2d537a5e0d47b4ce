"""One browser that watches: what it asks for, and what it is sent."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress

from aiohttp import WSMsgType, web

from follower.errors import FollowerError
from follower.events import ChoosePiece, GoTo, Pause, Resume
from follower.score.names import find_bar
from follower.web.paging.spreads import Layout, bars_in
from follower.web.stands.messages import Json, describe_pages, describe_place, describe_teaching
from follower.web.state.choices import Choice
from follower.web.state.client_view import ENGRAVING, ClientView, Setup
from follower.web.state.viewer_state import ViewerState

HEARTBEAT_S = 1.0  # a stand that hears nothing for a few of these says that it is disconnected
SMALLEST_SCREEN, LARGEST_SCREEN = 3.0, 300.0  # staff heights


class Stand:
    def __init__(self, viewer: ViewerState, choices: Sequence[Sequence[Choice]], shared: bool) -> None:
        self._viewer, self._shared = viewer, shared
        self.view = ClientView(viewer, choices)
        self._refusal = ""
        self._pages: tuple[object, Json] = (None, {})

    async def serve(self, socket: web.WebSocketResponse) -> None:
        sender = asyncio.create_task(self._send_news(socket))
        try:
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    with suppress(ValueError, OverflowError, RecursionError):  # nonsense does nothing
                        self._obey(json.loads(message.data))
                    self._viewer.wake()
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
                        await self.view.news.wait()
                self.view.news.clear()
                state = self._describe() if self.view.setup else {}
                changes = {key: value for key, value in state.items() if value != sent.get(key)}
                if changes or now() >= heartbeat_at:
                    await socket.send_json(changes)
                    sent, heartbeat_at = state, now() + HEARTBEAT_S

    def _obey(self, message: object) -> None:
        viewer = self._viewer
        self._refusal = ""
        match message:
            case {
                "show": str(show),
                "layout": layout,
                "width": int() | float() as width,
                "height": int() | float() as height,
            }:
                self.view.setup = Setup(show, Layout(layout), _side(width), _side(height))
                viewer.review_sources()
            case {"bookmark": int(bar), "title": viewer.piece.score.title}:
                self.view.bookmark = bar
            case {"turn": 1 | -1 as by}:
                self.view.source.turn_by_hand(int(by))
            case {"goto": str(name)}:
                try:
                    viewer.submit(GoTo(f"@{find_bar(viewer.piece.score, name)}"))
                except FollowerError as error:
                    self._refusal = str(error)
            case {"begins": str(name)} if viewer.pager.learner:
                viewer.pager.learner.typed(viewer.pager.page, name)
            case {"answer": bool(yes), "question": str(text)} if viewer.pager.learner:
                viewer.pager.learner.editor.answer(text, yes)
            case {"history": "undo"} if viewer.pager.learner:
                viewer.pager.learner.editor.undo()
            case {"history": "redo"} if viewer.pager.learner:
                viewer.pager.learner.editor.redo()
            case {"pause": bool(pause)}:
                viewer.submit(Pause() if pause else Resume())
            case {"piece": int(number)} if 1 <= number <= len(viewer.pieces):
                viewer.submit(ChoosePiece(str(number)))

    def _describe(self) -> Json:
        viewer, view, source, score = self._viewer, self.view, self.view.source, self._viewer.piece.score
        spread, learner = source.spread(), viewer.pager.learner
        open_jump = view.open_jumps.update(viewer.position, bars_in(spread))
        if self._pages[0] != (source, spread, open_jump):
            self._pages = ((source, spread, open_jump), describe_pages(source, open_jump, score))
        return {
            "piece": {
                "titles": [piece.score.title for piece in viewer.pieces],
                "index": viewer.index,
                "choices": [choice.name for choice in view.choices[viewer.index]],
                "shown": view.choice(viewer.index).name,
                "shared": self._shared,
            },
            "pages": {**self._pages[1], "awaited": view.notice == ENGRAVING and not source.folder},
            "status": {
                "state": viewer.state or "preparing",
                "page": source.page_label(),
                "bookmark": source.bookmark() if source.folder else None,
                "notice": self._refusal or (learner.editor.advice if learner else view.notice),
            },
            "teaching": describe_teaching(learner.editor, viewer.pager.page) if learner else {"page": None},
            "place": describe_place(viewer.position, viewer.bar, score),
        }


def _side(staves: float) -> float:
    """Rounded, so that screens of much the same size share an engraving."""
    return round(2 * min(max(staves, SMALLEST_SCREEN), LARGEST_SCREEN)) / 2
