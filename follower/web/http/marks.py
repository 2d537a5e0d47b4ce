"""The addresses at which stands fetch and save pencil marks."""

import asyncio

from aiohttp import web

from follower.errors import FollowerError
from follower.web.stands.hub import Hub
from follower.web.state.marks import Marks, checked


class MarkRoutes:
    """Files are read and written on another thread, since the server's one turns the pages."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    def routes(self, root: str) -> list[web.RouteDef]:
        address = f"{root}/marks/{{name}}"
        return [web.get(address, self._strokes), web.post(address, self._save)]

    def _marks(self, request: web.Request) -> Marks:
        every = self._hub.viewer.marks.values() if self._hub.viewer else ()
        for marks in every:
            if marks.name == request.match_info["name"]:
                return marks
        raise web.HTTPNotFound(text="their piece is not open")

    async def _strokes(self, request: web.Request) -> web.StreamResponse:
        try:
            return web.json_response(await asyncio.to_thread(self._marks(request).strokes))
        except FollowerError as error:
            raise web.HTTPConflict(text=str(error)) from None

    async def _save(self, request: web.Request) -> web.StreamResponse:
        marks = self._marks(request)
        try:
            changes = list(map(checked, await request.json()))
        except ValueError, TypeError, RecursionError, FollowerError:
            raise web.HTTPBadRequest(text="these are not pencil marks") from None
        try:
            async with self._hub.saving_marks:
                await asyncio.to_thread(marks.add, changes)
        except FollowerError as error:
            raise web.HTTPConflict(text=str(error)) from None
        self._hub.wake()
        return web.Response(status=204)
