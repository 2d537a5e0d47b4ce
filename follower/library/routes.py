"""The library's addresses. They lie behind the viewer's guards, and only a POST changes anything."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web

from follower._support.messages import reason
from follower.config.schema import as_table
from follower.errors import FollowerError
from follower.library.adding import add, incoming, new_scan
from follower.library.catalogue import KINDS
from follower.library.devices import list_inputs
from follower.library.library import Library
from follower.library.records import Record
from follower.library.takes import REPORT, write_report
from follower.pages.pdf import count_pages, render_page
from follower.web.http.access import Access
from follower.web.server import Viewer

STATIC = Path(__file__).with_name("static")
PREVIEW_PIXELS = 1200

# The report states its own policy. In a sandbox, its script cannot reach the library.
_REPORT_POLICY = "sandbox allow-scripts; frame-ancestors 'none'"

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class LibraryRoutes:
    """Whatever reads or writes files runs on another thread, since the server's one turns the pages."""

    def __init__(self, library: Library, viewer: Viewer) -> None:
        self._library, self._viewer = library, viewer
        self._scans: dict[str, Path] = {}  # the folder of each batch of photos
        self._uploading, self._reporting = asyncio.Lock(), asyncio.Lock()

    def routes(self, access: Access) -> list[web.AbstractRouteDef]:
        library, root = self._library, f"{access.prefix}/library"
        gets: dict[str, Handler] = {
            "": self._add_slash,
            "/": self._index,
            "/now": self._now,
            "/pieces": _calling(lambda _: library.listing()),
            "/pieces/{id}": _calling(lambda asked: library.details(asked["id"])),
            r"/pieces/{id}/pages/{page:[1-9]\d{0,3}}": self._page,
            "/pieces/{id}/takes/{take}": self._report,
            "/inputs": _calling(lambda _: list_inputs() | {"chosen": as_table(library.input)}),
            "/share": partial(self._sharing, access),
            "/qr.svg": self._qr_code,
        }
        posts: dict[str, Handler] = {
            "/pieces": self._upload,
            "/pieces/{id}": _calling(lambda asked: library.choose(asked["id"], asked.get("choices"))),
            "/pieces/{id}/takes/{take}": self._make_report,
            "/set-lists": _calling(self._save_setlist),
            "/set-lists/remove": _calling(lambda asked: library.setlists.remove(asked.get("id"))),
            "/play": _calling(library.play),
            "/demo": _calling(lambda _: library.play_demo()),
            "/stop": _calling(lambda _: library.stop()),
            "/input": _calling(library.set_input),
            "/level": _calling(lambda _: library.player.measure(library.input)),
            "/check": _calling(lambda _: library.player.meter.begin_check()),
        }
        if not access.prefix:  # this computer alone lets others in
            posts["/share"] = partial(self._share, access)
        return [
            *(web.get(root + path, _explaining(handler)) for path, handler in gets.items()),
            *(web.post(root + path, _explaining(handler)) for path, handler in posts.items()),
            web.static(f"{root}/static", STATIC),
        ]

    async def _index(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    async def _add_slash(self, request: web.Request) -> web.StreamResponse:
        raise web.HTTPFound("library/")

    async def _now(self, request: web.Request) -> web.StreamResponse:
        return web.json_response(self._library.now())

    def _save_setlist(self, asked: Record) -> Record:
        return {"id": self._library.setlists.save(asked.get("id"), asked.get("name"), asked.get("pieces"))}

    async def _upload(self, request: web.Request) -> web.StreamResponse:
        """The body is the file. Photos with the same `batch` become the pages of one piece."""
        if (size := request.content_length) is None or "Content-Encoding" in request.headers:
            raise FollowerError("an upload must state its length, and not be compressed")
        catalogue, batch = self._library.catalogue, request.query.get("batch", "")
        with incoming(catalogue, request.query.get("name", ""), size) as draft:
            with draft.open("wb") as file:
                async for chunk in request.content.iter_chunked(2**20):
                    await asyncio.to_thread(file.write, chunk)
            async with self._uploading:
                scan = None
                if batch and KINDS[draft.suffix] == "Scan":
                    scan = self._scans.get(batch) or await asyncio.to_thread(new_scan, catalogue, draft)
                    self._scans[batch] = scan
                entry, is_new = await asyncio.to_thread(add, catalogue, draft, scan)
        return web.json_response({"id": entry.id, "title": entry.title, "new": is_new})

    async def _page(self, request: web.Request) -> web.StreamResponse:
        """A page as it is in the file, without its edits."""

        def render() -> bytes:
            path = self._library.catalogue.find(request.match_info["id"]).path
            page = min(int(request.match_info["page"]), count_pages(path))
            return render_page(path, page, PREVIEW_PIXELS, PREVIEW_PIXELS)

        return web.Response(body=await asyncio.to_thread(render), content_type="image/jpeg")

    async def _take(self, request: web.Request) -> Path:
        return await asyncio.to_thread(
            self._library.take, request.match_info["id"], request.match_info["take"]
        )

    async def _make_report(self, request: web.Request) -> web.StreamResponse:
        take = await self._take(request)
        async with self._reporting:
            if not (take / REPORT).exists():
                await write_report(take)
        return web.json_response({})

    async def _report(self, request: web.Request) -> web.StreamResponse:
        headers = {"Content-Security-Policy": _REPORT_POLICY}
        return web.FileResponse(await self._take(request) / REPORT, headers=headers)

    async def _share(self, access: Access, request: web.Request) -> web.StreamResponse:
        await self._viewer.let_guests_in((await _asked(request)).get("on") is True)
        return await self._sharing(access, request)

    async def _sharing(self, access: Access, request: web.Request) -> web.StreamResponse:
        shared = self._viewer.shared
        links = shared.network_links() if shared else []
        return web.json_response({"on": bool(shared), "links": links, "switchable": not access.prefix})

    async def _qr_code(self, request: web.Request) -> web.StreamResponse:
        if (shared := self._viewer.shared) and (picture := shared.qr_code()):
            return web.Response(body=picture, content_type="image/svg+xml")
        raise web.HTTPNotFound


async def _asked(request: web.Request) -> Record:
    """The JSON object in the body, with the named parts of the address."""
    try:
        body = await request.json() if request.can_read_body else {}
        asked: Record = body | dict(request.match_info)
    except ValueError, TypeError, RecursionError:
        raise FollowerError("the request is not a JSON object") from None
    return asked


def _calling(action: Callable[[Record], Any]) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        return web.json_response(await asyncio.to_thread(action, await _asked(request)) or {})

    return handle


def _explaining(handler: Handler) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except FollowerError as error:
            cause = str(error)
        except OSError as error:
            cause = f"{error.filename}: {reason(error)}" if error.filename else reason(error)
        return web.json_response({"problem": cause}, status=400)

    return handle
