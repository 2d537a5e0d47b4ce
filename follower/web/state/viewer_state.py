"""What all stands have in common: the piece, the place in it, and the daemon's page."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

from follower.engraving.pool import Engraving, EngravingPool
from follower.errors import FollowerError
from follower.events import (
    Command,
    Commanded,
    Event,
    GoTo,
    NextPage,
    PageChanged,
    Piece,
    PieceChanged,
    PreviousPage,
    StateChanged,
    Submit,
)
from follower.position import Position, State
from follower.score.names import find_bar
from follower.web.paging.pager import Pager
from follower.web.paging.sources import OwnPages, PageSource


class Watcher(Protocol):
    """What the viewer needs of each stand's view."""

    source: PageSource
    engravings: list[Engraving]
    news: asyncio.Event

    def choose_source(self) -> None: ...


class ViewerState:
    """After it is made, only the server's thread touches it."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        submit: Submit,
        say: Callable[[str], None],
        teach: bool,
    ) -> None:
        self.pieces, self.submit = pieces, submit
        self.pagers = [Pager(piece, submit, say, teach) for piece in pieces]
        self._run = secrets.token_hex(4)  # so that no browser shows an earlier run's pictures
        self.index = 0
        self.state: State | None = None  # until the daemon listens
        self.position: Position | None = None
        self.bar = self.piece.start  # the last bar that was sure, or that a person named
        self.views: set[Watcher] = set()
        self.pool = EngravingPool(self.review_sources)

    @property
    def piece(self) -> Piece:
        return self.pieces[self.index]

    @property
    def pager(self) -> Pager:
        return self.pagers[self.index]

    def pdf_folder(self) -> str:
        return f"pdf/{self._run}/{self.index}"

    def take(self, events: Sequence[Event]) -> None:
        for event in events:
            match event:
                case Position():
                    self._follow(event)
                case StateChanged(state):
                    self.state = state
                case PageChanged(page):
                    self.pager.daemon_turned(page)
                case Commanded(command):
                    self._obey(command)
                case PieceChanged(index) if index != self.index or self.position:
                    self.index, self.position, self.bar = index, None, self.pieces[index].start
                    self.review_sources()
                    self._open_at(self.bar or 1)
        self.wake()

    def review_sources(self) -> None:
        for view in self.views:
            view.choose_source()
        self.pool.keep({engraving for view in self.views for engraving in view.engravings})
        self.wake()

    def wake(self) -> None:
        for view in self.views:
            view.news.set()

    def _own_sources(self) -> list[OwnPages]:
        return [view.source for view in self.views if isinstance(view.source, OwnPages)]

    def _follow(self, position: Position) -> None:
        self.position, self.state = position, position.state
        if position.sure:
            self.bar = position.bar
        if self.pager.learner:
            self.pager.learner.follow(position, self.pager.page)
        for source in self._own_sources():
            source.follow(position)

    def _obey(self, command: Command) -> None:
        if isinstance(command, NextPage | PreviousPage):
            by = 1 if isinstance(command, NextPage) else -1
            self.pager.show(self.pager.page + by)
            for source in self._own_sources():
                source.step(by)
        elif isinstance(command, GoTo):
            with suppress(FollowerError):  # the daemon reports a bar that does not exist
                self.bar = find_bar(self.piece.score, command.bar)
                self._open_at(self.bar)

    def _open_at(self, bar: int) -> None:
        for source in self._own_sources():
            source.open_at(bar)
        self.pager.open_at(bar)
