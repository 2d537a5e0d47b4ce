"""The viewer's addresses: the page, its pictures, and the socket of each stand."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from aiohttp import web

from follower.engraving.pool import EngravedPage
from follower.errors import FollowerError
from follower.pages.pdf import render_page
from follower.web.http.access import Access
from follower.web.stands.messages import guess_boxes
from follower.web.stands.stand import Stand
from follower.web.state.choices import Choice
from follower.web.state.viewer_state import ViewerState

STATIC = Path(__file__).parents[1] / "static"
MAX_STANDS = 128
MAX_MESSAGE_BYTES = 4096
MAX_PIXELS = 4096  # along either side of a picture
PING_S = 20.0

_NUMBER = r"[1-9]\d{0,4}"
_FOR_THIS_RUN = {"Cache-Control": "private, max-age=86400"}


class Routes:
    def __init__(self, viewer: ViewerState, choices: Sequence[Sequence[Choice]], access: Access) -> None:
        self._viewer, self._choices, self._access = viewer, choices, access

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._access.guard])
        application.on_response_prepare.append(self._access.add_headers)
        root = self._access.prefix
        engraved = f"{root}/engraved/{{name}}/{{page:{_NUMBER}}}"
        pdf = rf"{root}/pdf/{{run}}/{{piece:\d{{1,4}}}}/{{page:{_NUMBER}}}"
        application.add_routes(
            [
                web.get(f"{root}/", self._index),
                web.get(f"{root}/socket", self._socket),
                web.get(f"{root}/qr.svg", self._qr_code),
                web.get(f"{engraved}/bars", self._engraved_bars),
                web.get(f"{engraved}/{{size}}", self._engraved_picture),
                web.get(f"{pdf}/bars", self._pdf_bars),
                web.get(f"{pdf}/{{width:{_NUMBER}}}x{{height:{_NUMBER}}}", self._pdf_picture),
                web.static(f"{root}/static", STATIC),
            ]
        )
        if root:
            application.router.add_get(root, self._add_slash)
        return application

    async def _index(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    async def _add_slash(self, request: web.Request) -> web.StreamResponse:
        raise web.HTTPFound(f"{self._access.prefix}/")

    async def _qr_code(self, request: web.Request) -> web.StreamResponse:
        if picture := self._access.qr_code():
            return web.Response(body=picture, content_type="image/svg+xml")
        raise web.HTTPNotFound

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        if len(self._viewer.views) >= MAX_STANDS:
            raise web.HTTPServiceUnavailable(text=f"The limit is {MAX_STANDS} stands.")
        socket = web.WebSocketResponse(heartbeat=PING_S, max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await socket.prepare(request)
        stand = Stand(self._viewer, self._choices, shared=bool(self._access.prefix))
        self._viewer.views.add(stand.view)
        try:
            await stand.serve(socket)
        finally:
            self._viewer.views.remove(stand.view)
        return socket

    async def _engraved(self, request: web.Request) -> EngravedPage:
        engraving = self._viewer.pool.find(f"engraved/{request.match_info['name']}")
        if engraving and (page := await engraving.page(int(request.match_info["page"]))):
            return page
        raise web.HTTPNotFound

    async def _engraved_bars(self, request: web.Request) -> web.StreamResponse:
        page = await self._engraved(request)
        return _bars(page.boxes, page.bars, exact=True)

    async def _engraved_picture(self, request: web.Request) -> web.StreamResponse:
        page = await self._engraved(request)
        headers = {"Content-Encoding": "gzip", **_FOR_THIS_RUN}
        return web.Response(body=page.gzipped_svg, content_type="image/svg+xml", headers=headers)

    def _pdf_page(self, request: web.Request) -> tuple[int, Path, int]:
        index, page = int(request.match_info["piece"]), int(request.match_info["page"])
        pdf = self._viewer.pieces[index].pdf if index < len(self._viewer.pieces) else None
        if not pdf or page > self._viewer.pagers[index].count:
            raise web.HTTPNotFound
        return index, pdf, page

    async def _pdf_bars(self, request: web.Request) -> web.StreamResponse:
        index, _, page = self._pdf_page(request)
        leaf = self._viewer.pagers[index].leaf(page)
        return _bars(guess_boxes(leaf), leaf.bars, exact=False)

    async def _pdf_picture(self, request: web.Request) -> web.StreamResponse:
        _, pdf, page = self._pdf_page(request)
        width, height = (min(int(request.match_info[side]), MAX_PIXELS) for side in ("width", "height"))
        try:
            picture = await asyncio.to_thread(render_page, pdf, page, width, height)
        except FollowerError as error:
            raise web.HTTPNotFound(text=str(error)) from None
        return web.Response(body=picture, content_type="image/jpeg", headers=_FOR_THIS_RUN)


def _bars(boxes: list[list[float]], bars: range, exact: bool) -> web.Response:
    return web.json_response({"boxes": boxes, "last": bars.stop - 1, "exact": exact}, headers=_FOR_THIS_RUN)
