"""The viewer's web server, on a thread of its own, and the output through which a run reaches it."""

import asyncio
import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from aiohttp import web

from follower._support.messages import printable
from follower.events import (
    Commanded,
    CueReached,
    CuesAhead,
    Event,
    KeyHeard,
    PageChanged,
    Piece,
    PieceChanged,
    Refused,
    StateChanged,
    Submit,
)
from follower.pages.maps.pdf_pages import pages_by_hand
from follower.position import Position
from follower.score.model import Bar, Score
from follower.score.text import plain
from follower.web.http.access import Access
from follower.web.http.routes import Routes
from follower.web.stands.hub import Hub
from follower.web.state.viewer_state import ViewerState

GOODBYE_S = 0.05  # for the last page to reach the stands

_OF_USE = (
    Position,
    PieceChanged,
    PageChanged,
    StateChanged,
    Commanded,
    Refused,
    CueReached,
    CuesAhead,
    KeyHeard,
)

# A malformed request is no reason to print a traceback across the live line.
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())

Later = Callable[[Callable[[], None]], None]  # runs a function on the server's thread
MoreRoutes = Callable[[Access], Sequence[web.AbstractRouteDef]]


class ViewerOutput:
    """Takes the events of one run. Closing it leaves the server up, with the last page on the stands."""

    def __init__(self, hub: Hub, state: ViewerState, later: Later) -> None:
        self._hub, self._state, self._later = hub, state, later
        self._waiting: list[Event] = []
        self._lock = threading.Lock()

    def notes(self) -> list[str]:
        """Lines for the terminal: where taught pages are saved."""
        files = (printable(str(learner.file)) for learner in self._state.learners if learner)
        return [f"Teaching: the pages are saved in {file}" for file in files]

    def send(self, events: Sequence[Event]) -> None:
        """Returns at once. A position that the server has not yet seen is replaced by the next."""
        with self._lock:
            was_idle = not self._waiting
            for event in events:
                if isinstance(event, Position) and self._waiting and isinstance(self._waiting[-1], Position):
                    self._waiting[-1] = event
                elif isinstance(event, _OF_USE):
                    self._waiting.append(event)
            if was_idle and self._waiting:
                self._later(self._deliver)

    def close(self) -> None:
        self._later(partial(self._hub.end, self._state))

    def _deliver(self) -> None:
        with self._lock:
            events, self._waiting = self._waiting, []
        self._hub.take(self._state, events)


class Viewer:
    """Serves any number of stands until it is closed, and shows them one run after another.

    Port 0 takes any free port. `share` lets the local network in. Any thread may call its methods.
    With `start=False` it takes the port, and serves once `start` is called.
    """

    def __init__(self, port: int, *, share: bool = False, start: bool = True) -> None:
        self._access = Access(port, share)
        self._hub = Hub(share)
        self._library: MoreRoutes | None = None
        self._guests: tuple[Access, web.AppRunner] | None = None
        self._admitting = asyncio.Lock()
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="viewer", daemon=True)
        if start:
            self.start()

    def start(self, library: MoreRoutes | None = None) -> None:
        """Begin to serve, with a library's addresses beside the stand's."""
        self._library, self._hub.has_library = library, bool(library)
        self._thread.start()

    @property
    def shared(self) -> Access | None:
        """The way in for tablets, if there is one."""
        return self._access if self._access.prefix else self._guests and self._guests[0]

    async def let_guests_in(self, on: bool) -> None:
        """Open or close a second port, for the local network, with a new token. Await it on the server."""
        async with self._admitting:
            if on and not self.shared:
                access = Access(0, share=True)
                self._guests = access, await self._open(access)
            elif not on and self._guests:
                (_, runner), self._guests = self._guests, None
                await runner.cleanup()

    @property
    def url(self) -> str:
        return self._access.link()

    def invitation(self) -> str:
        """The links, and a QR code if the viewer is shared, for the terminal."""
        return self._access.invitation()

    def show(
        self,
        pieces: Sequence[Piece],
        submit: Submit,
        say: Callable[[str], None],
        *,
        show_part: str | None = None,
        teach: bool = False,
    ) -> ViewerOutput:
        """Put a run's pieces on every stand in place of the last run's. Returns the output for its events.

        The server's thread calls `submit` with what is done on a stand, and `say` with lines for the
        terminal. If this raises FollowerError, the last run stays.
        """
        state = ViewerState(pieces, submit, say, show_part, teach)
        self._later(partial(self._hub.show, state))
        return ViewerOutput(self._hub, state, self._later)

    def preview(
        self, pdf: Path, title: str = "", folder: Path | None = None, score: Path | None = None
    ) -> Callable[[str], None]:
        """Show pages whose music is not known yet, to be turned by hand. Returns a setter for the notice.

        The piece's `folder` in a library, or else its `score` if that is another file, says where marks go.
        """
        from follower.pages.pdf import count_pages

        blank = Score(title or plain(pdf.stem), (), (Bar("", 0.0, 4.0),), (), notated=False)
        piece = Piece(blank, score or pdf, pages_by_hand(blank, count_pages(pdf)), pdf, folder=folder)
        state = ViewerState([piece], lambda command: None, lambda line: None)
        self._later(partial(self._hub.show, state))
        return lambda notice: self._later(partial(self._hub.announce, state, notice))

    def close(self) -> None:
        if self._thread.ident is None:
            self._access.socket.close()
            self._loop.close()
            return
        self._later(self._closing.set)
        self._thread.join()

    def _later(self, action: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # the server is closed
            self._loop.call_soon_threadsafe(action)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _open(self, access: Access) -> web.AppRunner:
        application = Routes(self._hub, access).application()
        application.add_routes(self._library(access) if self._library else ())
        runner = web.AppRunner(application, logger=_log, access_log=None, shutdown_timeout=GOODBYE_S)
        await runner.setup()
        await web.SockSite(runner, access.socket).start()
        return runner

    async def _serve(self) -> None:
        runner = await self._open(self._access)
        try:
            await self._closing.wait()
            await asyncio.sleep(GOODBYE_S)
        finally:
            await self.let_guests_in(False)
            await runner.cleanup()
            await self._hub.pool.close()
