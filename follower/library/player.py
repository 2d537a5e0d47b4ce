"""Follows what the library is asked to play, one run after another, on a thread of its own."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from follower._support.messages import counted, reason
from follower.config.settings import InputSettings, Settings
from follower.daemon.awake import staying_awake
from follower.daemon.live_input import LiveInput
from follower.daemon.live_midi import LiveMidi
from follower.daemon.pieces import Plan, plan_run
from follower.daemon.run import Run
from follower.daemon.steps import Source
from follower.daemon.stopping import Stop
from follower.daemon.viewing import Viewing
from follower.errors import FollowerError
from follower.events import BarChanged, Event, Notice, PieceChanged, StateChanged
from follower.library.catalogue import PRINTED, Catalogue, Entry
from follower.library.meter import Meter, Metered
from follower.library.records import Record
from follower.library.scans import edited
from follower.outputs.console import Console
from follower.score.movements import movements_of

_METER_SECONDS = 2.0  # the input stays open so long after the level was last asked for
_CLOSING_SECONDS = 5.0


class _Cancelled(Exception):
    pass


@dataclass
class Job:
    """A run that was asked for, and how far it is. It is also an output of that run."""

    title: str
    settings: Settings  # without the pieces of `entries`
    entries: Sequence[Entry] = ()
    source: Callable[[Callable[[str], None]], Source] | None = (
        None  # in place of the input; it may say things
    )
    stop: Stop = field(default_factory=Stop)
    state: str = "preparing"  # then the follower's state, and at last "stopped"
    shown: bool = False  # the stands have its pages
    present: str = ""  # the title of the piece
    bar: str = ""
    notice: str = ""
    problem: str = ""

    def send(self, events: Sequence[Event]) -> None:
        for event in events:
            match event:
                case PieceChanged(_, piece):
                    self.present, self.bar, self.shown, self.notice = piece.score.title, "", True, ""
                case BarChanged(_, number):
                    self.bar = number
                case StateChanged(state):
                    self.state = state
                case Notice(text):
                    self.notice = text

    def close(self) -> None:
        pass


class Player:
    """Only its thread opens the input: for a run, or between runs for the meter. Any thread may call it."""

    def __init__(self, catalogue: Catalogue, viewing: Viewing) -> None:
        self.meter = Meter()
        self.job: Job | None = None  # the latest
        self.running: Job | None = None
        self._catalogue, self._viewing = catalogue, viewing
        self._metered, self._meter_until, self._input_problem = InputSettings(), 0.0, ""
        self._closing = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="player", daemon=True)
        self._thread.start()

    def play(self, job: Job | None) -> None:
        """End the present run, and begin this one."""
        with self._changed:
            if self.job:
                self.job.stop.asked = True
            self.job = job
            self._changed.notify_all()

    def wait_for(self, job: Job) -> None:
        """Return once a run that was stopped has closed its files."""
        with self._changed:
            self._changed.wait_for(lambda: self.running is not job, _CLOSING_SECONDS)

    def measure(self, source: InputSettings) -> Record:
        """The level and the sound check. Without a run, the input is open while this is called."""
        with self._changed:
            if source != self._metered:
                self._input_problem = ""
            self._metered, self._meter_until = source, time.monotonic() + _METER_SECONDS
            if self.job and self.job.source:  # the demo does not listen
                self.job.stop.asked = True
            self._changed.notify_all()
        problem = "" if self.running else self._input_problem
        return {"level": self.meter.level(), "problem": problem, **self.meter.check()}

    def close(self) -> None:
        self._closing = True
        self.play(None)
        self._thread.join(_CLOSING_SECONDS)

    def _due(self) -> Job | None:
        return self.job if self.job and self.job.state != "stopped" else None

    def _is_metering(self) -> bool:
        return time.monotonic() < self._meter_until and not (self._due() or self._closing)

    def _work(self) -> None:
        while not self._closing:
            with self._changed:
                self._changed.wait_for(lambda: self._closing or self._due() or self._is_metering())
                self.running = job = self._due()
            if not job:
                self._meter()
                continue
            try:
                self._run(job)
            except _Cancelled:
                pass
            except Exception as error:  # whatever one piece does, the library must stay open
                job.problem = str(error) if isinstance(error, FollowerError) else reason(error)
                Console().note(f"{job.title}: {job.problem}")
            with self._changed:
                job.state, self.running = "stopped", None
                self._changed.notify_all()

    def _meter(self) -> None:
        settings = self._metered
        if not self._is_metering():
            return
        try:
            with _open_input(settings) as source:
                for step in Metered(source, self.meter).steps():
                    if isinstance(step, Notice):
                        self._input_problem = "" if step.text.startswith("Listening") else step.text
                    if not self._is_metering() or settings != self._metered:
                        return
        except (FollowerError, OSError) as error:
            self._input_problem = str(error)
            with self._changed:
                self._changed.wait_for(
                    lambda: self._closing or self._due() or settings != self._metered, _METER_SECONDS
                )

    def _run(self, job: Job) -> None:
        settings, plans = self._plan(job)
        if job.stop.asked:
            return
        following = Run(settings, plans, job.stop, realtime=True, live=not job.source, viewing=self._viewing)
        if job.source:
            following.follow(job.source(following.say), job)
            return
        try:
            with _open_input(settings.input) as source, staying_awake(following.say):
                following.follow(Metered(source, self.meter), job)
        except FollowerError:  # without an input, the pages can still be read and turned by hand
            pieces = [plan.piece for plan in plans]
            self._viewing.viewer().show(pieces, lambda command: None, lambda line: None).close()
            job.shown = True
            raise

    def _plan(self, job: Job) -> tuple[Settings, list[Plan]]:
        """Read the scores. Meanwhile the stands show the first piece, if it is printed."""
        announce: Callable[[str], None] | None = None
        folder = job.entries[0].folder if job.entries else None

        def progress(path: Path, done: int, count: int) -> None:
            nonlocal announce
            if job.stop.asked:
                raise _Cancelled
            if not announce and path == settings.pieces[0].score:
                announce, job.shown = (
                    self._viewing.viewer().preview(path, settings.pieces[0].title, folder),
                    True,
                )
            job.notice = f"Reading the music: {done} of {counted(count, 'page')}."
            if announce:
                announce(f"{job.notice} They turn by hand meanwhile.")

        pieces = [entry.choices.settings(edited(entry), entry.title) for entry in job.entries]
        settings = replace(job.settings, pieces=tuple(pieces)) if pieces else job.settings
        try:
            plans = plan_run(settings, progress=progress)
        except FollowerError as error:
            if len(pieces) == 1 and job.entries[0].kind in PRINTED:
                announce = announce or self._viewing.viewer().preview(
                    pieces[0].score, pieces[0].title, folder
                )
                job.shown = True
            if announce:
                announce(f"These pages turn only by hand: {error}.")
            raise
        for index, entry in enumerate(job.entries):
            plan, part = plans[index], entry.choices.part
            piece = replace(plan.piece, part=str(part) if part else None, folder=entry.folder)
            plans[index] = replace(plan, piece=piece)
            with suppress(OSError, FollowerError):  # a library that cannot be written still plays
                self._catalogue.note_played(entry, [each.title for each in movements_of(piece.score)])
        job.notice = ""
        return settings, plans


def _open_input(settings: InputSettings) -> LiveInput | LiveMidi:
    return LiveInput(settings) if settings.midi_in is None else LiveMidi(settings.midi_in)
