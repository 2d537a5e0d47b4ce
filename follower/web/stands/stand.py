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
from follower.web.stands.messages import Json, describe_lesson, describe_pages, describe_place
from follower.web.state.choices import Choice
from follower.web.state.client_view import ENGRAVING, Desk, Setup
from follower.web.state.viewer_state import Stage

HEARTBEAT_S = 1.0  # a stand that hears nothing for a few of these says that it is disconnected
SMALLEST_SCREEN, LARGEST_SCREEN = 3.0, 300.0  # staff heights


class Stand:
    def __init__(self, stage: Stage, choices: Sequence[Sequence[Choice]], shared: bool) -> None:
        self._stage, self._shared = stage, shared
        self.desk = Desk(stage, choices)
        self._refusal = ""
        self._pages: tuple[object, Json] = (None, {})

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

    async def _send_news(self, socket: web.WebSocketResponse) -> None:
        """Only the newest state is ever sent, so a stand that stalls holds up nothing but this task."""
        sent: Json = {}
        now = asyncio.get_running_loop().time
        heartbeat_at = now() + HEARTBEAT_S
        with suppress(ConnectionError):
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(heartbeat_at):
                        await self.desk.news.wait()
                self.desk.news.clear()
                state = self._describe() if self.desk.setup else {}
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
                self.desk.setup = Setup(show, Layout(layout), _side(width), _side(height))
                stage.review_books()
            case {"bookmark": int(bar), "title": stage.piece.score.title}:
                self.desk.bookmark = bar
            case {"turn": 1 | -1 as by}:
                self.desk.book.turn_by_hand(int(by))
            case {"goto": str(name)}:
                try:
                    stage.submit(GoTo(f"@{find_bar(stage.piece.score, name)}"))
                except FollowerError as error:
                    self._refusal = str(error)
            case {"begins": str(name)} if stage.pager.lesson:
                stage.pager.lesson.typed(stage.pager.page, name)
            case {"answer": bool(yes), "question": str(text)} if stage.pager.lesson:
                stage.pager.lesson.editor.answer(text, yes)
            case {"history": "undo"} if stage.pager.lesson:
                stage.pager.lesson.editor.undo()
            case {"history": "redo"} if stage.pager.lesson:
                stage.pager.lesson.editor.redo()
            case {"pause": bool(pause)}:
                stage.submit(Pause() if pause else Resume())
            case {"piece": int(number)} if 1 <= number <= len(stage.pieces):
                stage.submit(ChoosePiece(str(number)))

    def _describe(self) -> Json:
        stage, desk, book, score = self._stage, self.desk, self.desk.book, self._stage.piece.score
        opening, lesson = book.opening(), stage.pager.lesson
        fork = desk.forks.update(stage.position, bars_in(opening))
        if self._pages[0] != (book, opening, fork):
            self._pages = ((book, opening, fork), describe_pages(book, fork, score))
        return {
            "piece": {
                "titles": [piece.score.title for piece in stage.pieces],
                "index": stage.index,
                "choices": [choice.name for choice in desk.choices[stage.index]],
                "shown": desk.choice(stage.index).name,
                "shared": self._shared,
            },
            "pages": {**self._pages[1], "awaited": desk.notice == ENGRAVING and not book.folder},
            "status": {
                "state": stage.state or "preparing",
                "page": book.page_label(),
                "bookmark": book.bookmark() if book.folder else None,
                "notice": self._refusal or (lesson.editor.advice if lesson else desk.notice),
            },
            "lesson": describe_lesson(lesson.editor, stage.pager.page) if lesson else {"page": None},
            "place": describe_place(stage.position, stage.bar, score),
        }


def _side(staves: float) -> float:
    """Rounded, so that screens of much the same size share an engraving."""
    return round(2 * min(max(staves, SMALLEST_SCREEN), LARGEST_SCREEN)) / 2
