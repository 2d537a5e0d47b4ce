"""The viewer as an output of the daemon: a web server on a thread of its own."""

import asyncio
import logging
import threading
from collections.abc import Callable, Sequence

from aiohttp import web

from follower._support.messages import printable
from follower.events import Commanded, Event, PageChanged, Piece, PieceChanged, StateChanged, Submit
from follower.position import Position
from follower.web.http.access import Access
from follower.web.http.routes import Routes
from follower.web.state.choices import choices_for
from follower.web.state.viewer_state import ViewerState

GOODBYE_S = 0.05  # for the last page to reach the stands

_OF_USE = (Position, PieceChanged, PageChanged, StateChanged, Commanded)

# A malformed request is no reason to print a traceback across the live line.
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class Viewer:
    """Shows the pieces on any number of stands, and hands what is done there to `submit`.

    `submit`, and `say` with a line for the terminal, are called from the server's thread.
    """

    def __init__(
        self,
        pieces: Sequence[Piece],
        submit: Submit,
        port: int,
        *,
        say: Callable[[str], None],
        share: bool = False,
        show_part: str | None = None,
        teach: bool = False,
    ) -> None:
        choices = choices_for(pieces, show_part)
        self._viewer = ViewerState(pieces, submit, say, teach=teach)
        self._access = Access(port, share)
        self._application = Routes(self._viewer, choices, self._access).application()
        self._waiting: list[Event] = []
        self._lock = threading.Lock()
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="viewer", daemon=True)
        self._thread.start()

    @property
    def url(self) -> str:
        return self._access.link()

    def invitation(self) -> str:
        """The links, and a QR code if the viewer is shared, for the terminal."""
        learners = (pager.learner for pager in self._viewer.pagers if pager.learner)
        notes = (f"Teaching: the pages are saved in {printable(str(learner.file))}" for learner in learners)
        return "\n".join([self._access.invitation(), *notes])

    def send(self, events: Sequence[Event]) -> None:
        """Returns at once. A position that the server has not yet seen gives way to the next."""
        with self._lock:
            was_idle = not self._waiting
            for event in events:
                if isinstance(event, Position) and self._waiting and isinstance(self._waiting[-1], Position):
                    self._waiting[-1] = event
                elif isinstance(event, _OF_USE):
                    self._waiting.append(event)
            if was_idle and self._waiting:
                self._loop.call_soon_threadsafe(self._deliver)

    def close(self) -> None:
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()

    def _deliver(self) -> None:
        with self._lock:
            events, self._waiting = self._waiting, []
        self._viewer.take(events)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        runner = web.AppRunner(self._application, logger=_log, access_log=None, shutdown_timeout=GOODBYE_S)
        await runner.setup()
        try:
            await web.SockSite(runner, self._access.socket).start()
            await self._closing.wait()
            await asyncio.sleep(GOODBYE_S)
        finally:
            await runner.cleanup()
            await self._viewer.pool.close()
