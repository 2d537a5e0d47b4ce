"""What all stands know of one run: the piece, the place in it, and the daemon's page."""

import math
import secrets
from collections.abc import Callable, Sequence
from functools import partial

from follower.events import (
    Command,
    Commanded,
    CueReached,
    CuesAhead,
    Event,
    KeyHeard,
    NextPage,
    PageChanged,
    Piece,
    PieceChanged,
    PreviousPage,
    Refused,
    StateChanged,
    Submit,
    TurnSpread,
    TurnTo,
)
from follower.pages.maps.learner import PageMapLearner
from follower.position import Position, State
from follower.score.movements import movements_of
from follower.web.state.choices import Kind, choices_for
from follower.web.state.client_view import ClientView
from follower.web.state.cue_log import CueLog
from follower.web.state.marks import Marks
from follower.web.state.other_pdf import OtherPdf


class ViewerState:
    """Takes the run's events, and passes them to each stand's view.

    `page` repeats what the session last said. Only before the session begins and after it ends do turns by
    hand change it here. After it is made, only the server's thread touches this object.
    """

    def __init__(
        self,
        pieces: Sequence[Piece],
        submit: Submit,
        say: Callable[[str], None],
        show_part: str | None = None,
        teach: bool = False,
    ) -> None:
        self.pieces, self._submit = pieces, submit
        self.choices = choices_for(pieces, show_part)
        self.learners = [
            PageMapLearner(each, each.pdf, say) if teach and each.pdf else None for each in pieces
        ]
        self.notice = ""  # for every stand, while pages are read
        self.run = secrets.token_hex(4)  # in the address of each picture, so that none is another run's
        self.index = 0
        self.page = self.piece.pages.number(1)
        self.state: State | None = None  # until the session begins
        self.ended = False
        self.position: Position | None = None
        self.bar = self.piece.start  # the last bar that was sure, or that a person named
        self.turned_early = False  # by hand, before the session began
        self.other_pdfs = self._other_pdfs()
        self.movements = [movements_of(piece.score) for piece in pieces]
        self.marks = {
            (index, choice): Marks(piece, choice)
            for index, piece in enumerate(pieces)
            for choice in self.choices[index]
            if choice.kind is not Kind.NUMBERS
        }
        self.cue_log = CueLog()
        self.transposed = [piece.transpose or 0 for piece in pieces]  # semitones, as each is engraved
        self._command: Command | None = None  # the last that was accepted
        self.views: set[ClientView] = set()

    @property
    def piece(self) -> Piece:
        return self.pieces[self.index]

    @property
    def time(self) -> float:
        """Seconds of input; without following, a time after every automatic turn."""
        return (
            self.position.time
            if self.position and self.state is State.FOLLOWING and not self.ended
            else math.inf
        )

    @property
    def learner(self) -> PageMapLearner | None:
        return self.learners[self.index]

    def submit(self, command: Command) -> None:
        if not self.ended:
            self._submit(command)

    def turn(self, by: int, width: int) -> None:
        """Turn the daemon's page by hand, on a stand that shows `width` pages side by side."""
        if self.state and not self.ended:
            self.submit(TurnSpread(by, width))
        elif (page := self.piece.pages.turned(self.page, by, width)) != self.page:
            self._turn_early(page)

    def take_over(self, preview: ViewerState) -> None:
        """Stay on the page to which the player turned while these pages were being read."""
        if preview.notice and preview.turned_early and preview.piece.pdf == self.piece.pdf:
            self._turn_early(preview.page)

    def _turn_early(self, page: int) -> None:
        self.page, self.turned_early = page, True
        self.submit(TurnTo(page))
        self._follow_hand(0, page)

    def _other_pdfs(self) -> list[OtherPdf]:
        return [
            OtherPdf(self.piece, pages, self.submit, partial(self._follow_hand, which))
            for which, (_, pages) in enumerate(self.piece.other_pdfs, 1)
        ]

    def _follow_hand(self, which: int, page: int) -> None:
        """Stands that roll or halve a PDF go to the page that another stand has turned it to."""
        if self.piece.pdfs and (bars := self.piece.pdfs[which][1].bars_on(page)):
            for view in self.views:
                view.follow_hand(which, bars.start)

    def end(self) -> None:
        """The run is over. Its pages stay up and turn by hand."""
        self.ended = True

    def take(self, events: Sequence[Event]) -> bool:
        """Returns whether the piece or its key has changed, so that each stand needs other pages."""
        changed = False
        for event in events:
            if isinstance(event, Commanded):
                self._command = event.command
            match event:
                case Position():
                    self._follow(event)
                case StateChanged(state):
                    self.state = state
                case PageChanged(page, previous, by_hand):
                    self.page = page
                    if by_hand and isinstance(self._command, TurnSpread | TurnTo):
                        self._follow_hand(0, page)
                    for view in self.views if previous and not by_hand else ():
                        view.follow_page(0, previous or page, page)
                    if self.learner and previous:
                        self.learner.turned(previous, page)
                case Commanded(NextPage() | PreviousPage() as command):
                    by = 1 if isinstance(command, NextPage) else -1
                    for pdf in self.other_pdfs:
                        pdf.step(by, self.time)
                    for view in self.views:
                        view.step(by)
                case Commanded(bar=int(bar)):
                    self.bar = bar
                    for pdf in self.other_pdfs:
                        pdf.open_at(bar)
                    for view in self.views:
                        view.open_at(bar)
                case CueReached(cue):
                    self.cue_log.note(cue, self.piece.score)
                case CuesAhead():
                    self.cue_log.ahead = event
                case KeyHeard(semitones) if self.piece.transpose is None:
                    self.transposed[self.index], changed = semitones, True
                case Refused(command, reason):
                    for view in self.views:
                        if view.command is command:
                            view.refusal = reason
                case PieceChanged(index) if index != self.index or self.position:
                    self.index, self.position, self.bar = index, None, self.pieces[index].start
                    self.other_pdfs, changed = self._other_pdfs(), True
                    for view in self.views:
                        view.choose_source()
                        view.open_at(self.bar or 1)
        return changed

    def _follow(self, position: Position) -> None:
        self.position, self.state = position, position.state
        if position.sure:
            self.bar = position.bar
        if self.learner:
            self.learner.follow(position, self.page)
        for which, pdf in enumerate(self.other_pdfs, 1):
            if (previous := pdf.page) != pdf.update(position):
                for view in self.views:
                    view.follow_page(which, previous, pdf.page)
        for view in self.views:
            view.follow(position)
