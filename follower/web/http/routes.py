"""The viewer's addresses: the page, its pictures, and the socket of each stand."""

import asyncio
from pathlib import Path

from aiohttp import web

from follower.engraving.pool import EngravedPage
from follower.errors import FollowerError
from follower.pages.maps.pdf_pages import PdfPages
from follower.pages.pdf import render_page
from follower.web.http.access import Access
from follower.web.http.cues import CueRoutes
from follower.web.http.marks import MarkRoutes
from follower.web.paging.boxes import describe_bars
from follower.web.stands.hub import Hub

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
        pdf = rf"{root}/pdf/{{run}}/{{piece:\d{{1,4}}}}/{{pdf:\d{{1,4}}}}/{{page:{_NUMBER}}}"
        application.add_routes(
            [
                web.get(f"{root}/", self._index),
                web.get(f"{root}/socket", self._socket),
                web.get(f"{root}/qr.svg", self._qr_code),
                web.get(f"{engraved}/bars", self._engraved_bars),
                web.get(f"{engraved}/{{size}}", self._engraved_picture),
                web.get(f"{pdf}/bars", self._pdf_bars),
                web.get(f"{pdf}/{{width:{_NUMBER}}}x{{height:{_NUMBER}}}", self._pdf_picture),
                *CueRoutes(self._hub).routes(root),
                *MarkRoutes(self._hub).routes(root),
                web.static(f"{root}/static", STATIC),
            ]
        )
        if root:
            application.router.add_get(root, self._add_slash)
        return application

    async def _index(self, request: web.Request) -> web.StreamResponse:
        if self._hub.has_library and not self._hub.viewer:
            raise web.HTTPFound("library/")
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
        bars = {**page.places, "last": page.bars.stop - 1, "exact": True}
        return web.json_response(bars, headers=_FOR_THIS_RUN)

    async def _engraved_picture(self, request: web.Request) -> web.StreamResponse:
        page = await self._engraved(request)
        headers = {"Content-Encoding": "gzip", **_FOR_THIS_RUN}
        return web.Response(body=page.gzipped_svg, content_type="image/svg+xml", headers=headers)

    def _pdf_page(self, request: web.Request) -> tuple[Path, PdfPages, int]:
        piece, which, page = (int(request.match_info[key]) for key in ("piece", "pdf", "page"))
        viewer = self._hub.viewer
        if viewer and viewer.run == request.match_info["run"] and piece < len(viewer.pieces):
            for pdf, pages in viewer.pieces[piece].pdfs[which : which + 1]:
                if page <= pages.pdf_count:
                    return pdf, pages, page
        raise web.HTTPNotFound

    async def _pdf_bars(self, request: web.Request) -> web.StreamResponse:
        _, pages, page = self._pdf_page(request)
        return web.json_response(describe_bars(pages, page), headers=_FOR_THIS_RUN)

    async def _pdf_picture(self, request: web.Request) -> web.StreamResponse:
        pdf, pages, page = self._pdf_page(request)
        rotation = pages.layout.pages[page - 1].rotation if pages.layout else 0
        width, height = (min(int(request.match_info[side]), MAX_PIXELS) for side in ("width", "height"))
        try:
            picture = await asyncio.to_thread(render_page, pdf, page, width, height, rotation)
        except FollowerError as error:
            raise web.HTTPNotFound(text=str(error)) from None
        return web.Response(body=picture, content_type="image/jpeg", headers=_FOR_THIS_RUN)
