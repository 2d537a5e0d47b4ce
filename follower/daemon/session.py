"""Turns the steps of a run into events. Time is counted in samples, with no clock, thread or socket."""

import numpy as np

from follower._support.messages import counted
from follower.daemon.cue_control import CueControl
from follower.daemon.setlist import SetList
from follower.daemon.steps import Lost, Opened, Step, Tick
from follower.errors import FollowerError
from follower.events import (
    BarChanged,
    ChoosePiece,
    Command,
    Commanded,
    CueReached,
    CuesAhead,
    Event,
    FireCue,
    GoTo,
    KeyHeard,
    LookAt,
    MuteCues,
    NextPage,
    Notice,
    PageChanged,
    Pause,
    PieceChanged,
    PreviousPage,
    Refused,
    Resume,
    StateChanged,
    Status,
    TurnPiece,
    TurnSpread,
    TurnTo,
)
from follower.inputs.midi_block import MIDI_RATE, MidiBlock
from follower.inputs.performance import Block
from follower.pages.pedal import Pedal
from follower.position import AS_WRITTEN, FRAMES_PER_SECOND, Position, State
from follower.score.names import find_bar

# Followers are asked about the tuning, and about the next piece, after each stretch of so many seconds.
# Stretches end at fixed counts of samples, so the answers do not depend on the size of the blocks.
_STRETCH = 4.0
_STRETCH_IN_A_SET_LIST = 0.2
_RETUNED = 1.5  # Hz; a smaller change is not worth a line
_CUES_AHEAD = 5
_AHEAD_FRAMES = 5  # between looks at them


class Session:
    _bar: int | None
    _page: int  # as last reported; the follower's PageState decides it
    _cues: CueControl | None
    _hearing: str  # as last reported
    _was_hearing: str  # after the last stretch
    _tuning: tuple[float, int] | None  # as last reported
    _was_sure: bool  # during this stretch

    def __init__(self, setlist: SetList, rate: int) -> None:
        self._setlist = setlist
        self._rate = rate
        self._events: list[Event] = []
        self._state: State | None = None
        self._begun = self._lost = self._muted = False
        self._ahead = CuesAhead((), False)  # as last reported
        self._frames = self._into_stretch = 0
        self._begin_piece()
        self._catch_up()
        self._events.append(self._status())

    def take(self, step: Step) -> list[Event]:
        """The events of one step. None are returned before the first Opened or Lost: they come with it."""
        self._begun = self._begun or isinstance(step, Opened | Lost)
        match step:
            case np.ndarray() | MidiBlock():
                self._hear(step)
            case Opened(rate) if self._lost:
                self._rate, self._lost, self._into_stretch = rate, False, 0
                for follower in self._setlist.followers:
                    follower.reopen(rate)
                self._catch_up()
            case Opened():
                pass
            case Lost():
                self._lost = True
                self._catch_up()
            case Tick():
                self._events.append(self._status())
            case Notice():
                self._events.append(step)
            case _:
                self._obey(step)
        if not self._begun:
            return []
        events, self._events = self._events, []
        return events

    def _hear(self, samples: Block) -> None:
        setlist = self._setlist
        stretch = round(self._rate * (_STRETCH if len(setlist.pieces) == 1 else _STRETCH_IN_A_SET_LIST))
        while len(samples):
            room = stretch - self._into_stretch
            self._publish(setlist.feed(samples[:room]))
            self._into_stretch = (self._into_stretch + min(room, len(samples))) % stretch
            samples = samples[room:]
            if not self._into_stretch:
                self._report_hearing()
                self._report_tuning()
                if len(setlist.pieces) > 1:
                    self._move_on_by_ear()

    def _publish(self, positions: list[Position]) -> None:
        events, cues = self._events, self._cues
        for position in positions:
            events.append(position)
            if position.bar != self._bar or position.page != self._page or position.state is not self._state:
                self._show(position.bar, position.page, position.state)
            self._frames += 1
            if cues and self._setlist.confirmed:
                reached = cues.update(position)
                if not self._muted:
                    events += map(CueReached, reached)
                if reached or not self._frames % _AHEAD_FRAMES:
                    self._show_cues_ahead()
            if not self._frames % FRAMES_PER_SECOND:
                events.append(self._status())
                self._was_sure = self._was_sure or position.sure

    def _show(self, bar: int | None, page: int, state: State, by_hand: bool = False) -> None:
        if state is not self._state:
            self._events.append(StateChanged(state))
        if bar is not None and bar != self._bar:
            self._events.append(BarChanged(bar, self._setlist.piece.score.bars[bar - 1].number))
        if page != self._page:
            self._events.append(PageChanged(page, self._page, by_hand))
            self._pedal.note_turn(0 if by_hand else page - self._page, self._frames / FRAMES_PER_SECOND)
        self._bar, self._page, self._state = bar, page, state

    def _show_cues_ahead(self) -> None:
        ahead = CuesAhead(tuple(self._cues.coming()[:_CUES_AHEAD]) if self._cues else (), self._muted)
        if ahead != self._ahead:
            self._ahead = ahead
            self._events.append(ahead)

    def _status(self) -> Status:
        return Status(self._state or State.WAITING, self._page, self._bar or 0)

    def _begin_piece(self) -> None:
        piece, page = self._setlist.piece, self._setlist.follower.page
        self._events += [PieceChanged(self._setlist.index, piece), PageChanged(page)]
        self._page, self._bar, self._pedal = page, None, Pedal()
        self._cues = CueControl(piece) if piece.cues else None
        self._tuning, self._hearing, self._was_hearing = None, AS_WRITTEN, AS_WRITTEN
        self._was_sure = False

    def _move_on_by_ear(self) -> None:
        setlist = self._setlist
        index, confirmed = setlist.index, setlist.confirmed
        setlist.decide()
        if setlist.index != index:
            self._begin_piece()
            self._show_cues_ahead()
        if self._cues and setlist.confirmed and (setlist.index != index or not confirmed):
            self._cues.join_late()

    def _report_hearing(self) -> None:
        """Say who is playing, once that has been the same for two stretches on end."""
        hearing = self._setlist.follower.hearing
        if not (self._was_sure and hearing):
            return
        if hearing == self._was_hearing != self._hearing:
            self._hearing = hearing
            self._events.append(Notice(f"Hearing: {hearing}."))
        self._was_hearing = hearing

    def _report_tuning(self) -> None:
        if not self._was_sure:
            return
        self._was_sure = False
        pitch, semitones = self._setlist.follower.pitch, self._setlist.follower.transpose
        if pitch is None or semitones is None:
            return
        if self._tuning and abs(pitch - self._tuning[0]) < _RETUNED and semitones == self._tuning[1]:
            return
        if not self._tuning or semitones != self._tuning[1]:
            self._events.append(KeyHeard(semitones))
        self._tuning = pitch, semitones
        steps = counted(abs(semitones), "semitone")
        key = f"{steps} {'above' if semitones > 0 else 'below'} the score" if semitones else "as written"
        tuning = "Key:" if self._rate == MIDI_RATE else f"Tuning: A = {pitch:.0f} Hz,"
        self._events.append(Notice(f"{tuning} {key}."))

    def _obey(self, command: Command) -> None:
        setlist, follower, score = self._setlist, self._setlist.follower, self._setlist.piece.score
        try:
            bar = find_bar(score, command.bar, follower.movement) if isinstance(command, GoTo) else 0
            index = setlist.find(command.name) if isinstance(command, ChoosePiece) else 0
        except FollowerError as error:
            self._events += [Refused(command, str(error)), Notice(f"Not done: {error}")]
            return
        self._events.append(Commanded(command, bar or None))
        match command:
            case GoTo():
                follower.go_to(bar)
                if self._cues:
                    self._cues.go_to(bar)
            case NextPage() | PreviousPage():
                by = 1 if isinstance(command, NextPage) else -1
                if not self._pedal.is_same_turn(by, self._frames / FRAMES_PER_SECOND):
                    self._turn(by, 1)
            case TurnTo(page):
                follower.turn_to(page)
            case TurnSpread(by, width):
                self._turn(by, width)
            case TurnPiece(by):
                self._turn_piece(by)
            case FireCue(name):
                if self._cues and (cue := self._cues.go(name)):
                    self._events.append(CueReached(cue))
            case MuteCues(muted):
                self._muted = muted
            case LookAt(bars):
                follower.look_at(bars)
            case Pause():
                follower.pause()
            case Resume():
                follower.resume()
            case ChoosePiece():
                setlist.choose(index)
                self._begin_piece()
        self._catch_up()

    def _turn(self, by: int, width: int) -> None:
        follower = self._setlist.follower
        page = follower.pages.turned(follower.page, by, width)
        if page == follower.page:
            self._turn_piece(by)
        else:
            follower.turn_to(page)

    def _turn_piece(self, by: int) -> None:
        if (index := self._setlist.neighbour(by)) is not None:
            self._setlist.choose(index)
            self._begin_piece()

    def _catch_up(self) -> None:
        """Report a bar, page or state that a command or the loss of the input has changed."""
        position = self._setlist.follower.position
        self._show(
            position.bar, position.page, State.NO_INPUT if self._lost else position.state, by_hand=True
        )
        self._show_cues_ahead()
