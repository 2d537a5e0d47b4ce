"""The technician's view: the last and next cues of the run, with GO and mute."""

from pathlib import Path

from aiohttp import web

from follower.events import FireCue, MuteCues
from follower.web.stands.hub import Hub
from follower.web.state.cue_log import describe_cue

_PAGE = Path(__file__).parents[1] / "static" / "cues.html"


class CueRoutes:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    def routes(self, root: str) -> list[web.RouteDef]:
        return [
            web.get(f"{root}/cues", self._redirect),
            web.get(f"{root}/cues.html", self._page),
            web.get(f"{root}/cues.json", self._describe),
            web.post(f"{root}/cues.json", self._obey),
        ]

    async def _redirect(self, request: web.Request) -> web.StreamResponse:
        raise web.HTTPFound("cues.html")

    async def _page(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(_PAGE)

    async def _describe(self, request: web.Request) -> web.StreamResponse:
        if not (viewer := self._hub.viewer):
            return web.json_response({"state": "stopped"})
        log, score = viewer.cue_log, viewer.piece.score
        return web.json_response(
            {
                "state": "stopped" if viewer.ended else viewer.state or "preparing",
                "title": score.title,
                "bar": score.bars[viewer.bar - 1].number if viewer.bar else "",
                "last": list(log.fired),
                "next": [describe_cue(cue, score) for cue in log.ahead.cues],
                "then": [piece.score.title for piece in viewer.pieces[viewer.index + 1 : viewer.index + 2]],
                "muted": log.ahead.muted,
            }
        )

    async def _obey(self, request: web.Request) -> web.StreamResponse:
        try:
            message = await request.json()
        except ValueError, RecursionError:
            raise web.HTTPBadRequest from None
        match message, self._hub.viewer:
            case {"go": str(name)}, viewer if viewer:
                viewer.submit(FireCue(name))
            case {"mute": bool(muted)}, viewer if viewer:
                viewer.submit(MuteCues(muted))
            case _:
                raise web.HTTPBadRequest
        return web.json_response({})
