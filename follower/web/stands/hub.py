"""The connected stands, and the run that they show. The stands stay when the run is replaced."""

import asyncio
from collections.abc import Sequence

from aiohttp import web

from follower.engraving.pool import EngravingPool
from follower.events import Event
from follower.web.stands.stand import Stand
from follower.web.state.viewer_state import ViewerState


class Hub:
    """Only the server's thread touches it. `shared` says whether tablets may join."""

    def __init__(self, shared: bool) -> None:
        self.viewer: ViewerState | None = None  # of the latest run
        self.stands: set[Stand] = set()
        self.pool = EngravingPool(self.review_sources)
        self.has_library = False
        self.saving_marks = asyncio.Lock()
        self._shared = shared

    async def serve(self, socket: web.WebSocketResponse) -> None:
        """Returns when the browser has gone."""
        stand = Stand(self.pool, self._shared, self.review_sources, self.wake)
        stand.has_library = self.has_library
        self.stands.add(stand)
        stand.show(self.viewer)
        try:
            await stand.serve(socket)
        finally:
            self.stands.remove(stand)
            stand.show(None)

    def show(self, viewer: ViewerState) -> None:
        """Move every stand to a new run."""
        if self.viewer:
            self.viewer.end()
            viewer.take_over(self.viewer)
        self.viewer = viewer
        for stand in self.stands:
            stand.show(viewer)
        self.review_sources()

    def take(self, viewer: ViewerState, events: Sequence[Event]) -> None:
        if viewer.take(events):
            self.review_sources()
        self.wake()

    def announce(self, viewer: ViewerState, notice: str) -> None:
        viewer.notice = notice
        self.wake()

    def end(self, viewer: ViewerState) -> None:
        viewer.end()
        self.wake()

    def review_sources(self) -> None:
        """Give each stand the pages that it asks for, and stop engraving those that none needs."""
        views = self.viewer.views if self.viewer else set()
        for view in views:
            view.choose_source()
        self.pool.keep({engraving for view in views for engraving in view.engravings})
        self.wake()

    def wake(self) -> None:
        for stand in self.stands:
            stand.news.set()
