"""The viewer's addresses: the page, its pictures, and the socket of each stand."""

import asyncio
from pathlib import Path

from aiohttp import web

from follower.engraving.pool import EngravedPage
from follower.errors import FollowerError
from follower.pages.page_map import PageMap
from follower.pages.pdf import render_page
from follower.web.http.access import Access
from follower.web.stands.hub import Hub
from follower.web.stands.messages import guess_boxes

STATIC = Path(__file__).parents[1] / "static"
MAX_STANDS = 128
MAX_MESSAGE_BYTES = 4096
MAX_PIXELS = 4096  # along either side of a picture
PING_S = 20.0

_NUMBER = r"[1-9]\d{0,4}"
_FOR_THIS_RUN = {"Cache-Control": "private, max-age=86400"}


class Routes:
    def __init__(self, hub: Hub, access: Access) -> None:
        self._hub, self._access = hub, access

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
        if len(self._hub.stands) >= MAX_STANDS:
            raise web.HTTPServiceUnavailable(text=f"The limit is {MAX_STANDS} stands.")
        socket = web.WebSocketResponse(heartbeat=PING_S, max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await socket.prepare(request)
        await self._hub.serve(socket)
        return socket

    async def _engraved(self, request: web.Request) -> EngravedPage:
        engraving = self._hub.pool.find(f"engraved/{request.match_info['name']}")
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

    def _pdf_page(self, request: web.Request) -> tuple[PageMap, Path, int]:
        viewer, index, page = self._hub.viewer, *(int(request.match_info[key]) for key in ("piece", "page"))
        if not viewer or viewer.run != request.match_info["run"] or index >= len(viewer.pieces):
            raise web.HTTPNotFound
        piece = viewer.pieces[index]
        if not piece.pdf or page > piece.pages.last_number:
            raise web.HTTPNotFound
        return piece.pages, piece.pdf, page

    async def _pdf_bars(self, request: web.Request) -> web.StreamResponse:
        page_map, _, page = self._pdf_page(request)
        bars = page_map.bars_on(page)
        return _bars(guess_boxes(bars), bars, exact=False)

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
