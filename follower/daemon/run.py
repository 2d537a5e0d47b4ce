"""A run from start to end: open the outputs, prepare the followers, and pass each step on."""

import gc
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from follower._support.overwriting import check_replaceable
from follower.config.settings import Settings
from follower.daemon.background import Background, Guarded
from follower.daemon.inbox import Inbox
from follower.daemon.pieces import Plan
from follower.daemon.resuming import ResumeNote
from follower.daemon.session import Session
from follower.daemon.setlist import SetList
from follower.daemon.steps import Source, Step
from follower.daemon.stopping import Stop
from follower.daemon.viewing import Viewing
from follower.events import ChoosePiece, Event, MuteCues, Notice, Output
from follower.outputs.console import Console
from follower.outputs.terminal import Terminal
from follower.outputs.trace import Trace, is_trace

_CLOSING_SECONDS = 2.0  # for all outputs together


class Run:
    """Follows one source through a set list, and sends the events to the outputs that the settings name.

    `realtime` gives each output a thread. At full speed they are called in turn, so nothing piles up.
    A `live` run has no end of its own, so its files are complete when it is stopped; those of any other
    are then partial. With `viewing`, the run is shown on that server and leaves it up for the next run.
    On another thread than the main one, a run reads no keys and never ends the process.
    """

    def __init__(
        self,
        settings: Settings,
        plans: Sequence[Plan],
        stop: Stop,
        realtime: bool,
        live: bool = False,
        viewing: Viewing | None = None,
    ) -> None:
        self._live, self._viewing = live, viewing
        self._settings, self._plans, self._stop, self._realtime = settings.output, plans, stop, realtime
        self._console = Console()
        self._inbox = Inbox()
        self._outputs: list[Guarded[Event]] = []
        self._journals: list[Guarded[Step]] = []
        self._trace: Trace | None = None
        self._reads_keys = realtime

    def follow(self, source: Source, track: Output | None = None) -> bool:
        """Follow until the source ends or a signal comes. Returns whether every file was written whole."""
        terminal = Terminal(self._console, source.seconds)
        rate = source.rate  # first, since a microphone may turn out not to be there
        with ExitStack() as stack:
            note = stack.enter_context(self._resuming())
            viewing = self._viewing or stack.enter_context(closing(Viewing(self._settings)))
            stack.callback(self._close, viewing)
            self._add("the terminal", terminal)
            self._open_outputs(stack, viewing)
            if track:
                self._add("the review", track)
            if note:
                self._add("the note for resuming", note)
            self._open_journal()
            session = Session(self._prepare(rate), rate)
            if self._reads_keys and _owns_process():
                from follower.controls.keyboard import reading_keys

                stack.enter_context(reading_keys(self._inbox.submit, self._stop.ask, self._console))
            if _owns_process():
                gc.freeze()  # all that is loaded stays, so no collection need pause to look through it
            self._stop.running = True
            try:
                self._pass_on(source, session)
            except BaseException:
                if self._trace:
                    self._trace.break_off()
                raise
            if self._trace and self._stop.asked and not self._live:
                self._trace.break_off(keep=True)
        return not (self._trace and self._trace.failed) and not any(one.failed for one in self._journals)

    def stop(self) -> None:
        """Make `follow` return after the present step. Any thread may call this."""
        self._stop.asked = True

    def say(self, text: str) -> None:
        """Put a notice among the events. Any thread may call this."""
        self._inbox.say(text)

    @contextmanager
    def _resuming(self) -> Iterator[ResumeNote | None]:
        """A live set list goes on at the piece in which it crashed. The journal keeps that as a command."""
        if not self._live or len(self._plans) == 1:
            yield None
            return
        note = ResumeNote([plan.piece for plan in self._plans])
        index, muted = note.left_behind()
        if muted:
            self._inbox.submit(MuteCues(True))
            self.say("Cues are muted, as they were when the last run broke off.")
        if index:
            self._inbox.submit(ChoosePiece(str(index + 1)))
            self.say(f"Resuming at piece {index + 1}, where the last run broke off.")
        yield note
        note.discard()

    def _pass_on(self, source: Source, session: Session) -> None:
        for step in source.steps():
            for item in (*self._inbox.drain(), step):
                if item is None:
                    continue
                for journal in self._journals:
                    journal.send([item])
                if events := session.take(item):
                    for output in self._outputs:
                        output.send(events)
            if self._stop.asked:
                return

    def _prepare(self, rate: int) -> SetList:
        followers = []
        for plan in self._plans:
            with self._console.task(f"Preparing {plan.piece.score.title}") as progress:
                followers.append(plan.follower(rate, progress))
        return SetList([plan.piece for plan in self._plans], followers)

    def _add(self, name: str, output: Output) -> None:
        self._outputs.append((Background if self._realtime else Guarded)(name, output, self._inbox.say))

    def _open_outputs(self, stack: ExitStack, viewing: Viewing) -> None:
        """Each is imported only if it is asked for."""
        settings = self._settings
        if settings.trace:
            if not settings.force:
                check_replaceable(settings.trace, "trace", is_trace)
            self._trace = Trace(settings.trace, [plan.piece for plan in self._plans], self._live)
            self._add(f"cannot write {settings.trace}", self._trace)
        for address in settings.osc:
            from follower.outputs.osc import Osc

            self._add(f"OSC to {address}", Osc(address))
        for app in settings.apps:
            from follower.outputs.apps import open_app

            self._add(str(app.preset), output := open_app(app))
            if output.preset.kind == "keys":  # with the focus on this terminal, each turn would cause another
                self._reads_keys = False
        if settings.control:
            from follower.controls.remote import Remote

            stack.enter_context(Remote(settings.control, self._inbox.submit))
        if settings.wants_viewer or (self._realtime and any(plan.piece.pdf for plan in self._plans)):
            self._open_viewer(viewing)
        for pdf, pages in (each for plan in self._plans for each in plan.piece.pdfs):
            if pages.warning:
                self.say(f"{pdf}: {pages.warning}")

    def _open_viewer(self, viewing: Viewing) -> None:
        settings, inbox, pieces = self._settings, self._inbox, [plan.piece for plan in self._plans]
        output = viewing.viewer().show(
            pieces, inbox.submit, inbox.say, show_part=settings.show_part, teach=settings.teach
        )
        self._add("the viewer", output)
        viewing.invite(self._console)
        for line in output.notes():
            self._console.show(line)

    def _open_journal(self) -> None:
        if folder := self._settings.record:
            from follower.daemon.journal import Recorder

            recorder = Recorder(folder, self._plans)
            sink = Background if self._realtime else Guarded
            self._journals.append(sink(f"cannot record in {folder}", recorder, self._inbox.say))
            self._console.note(f"Recording to {recorder.folder}")

    def _close(self, viewing: Viewing) -> None:
        deadline = time.monotonic() + _CLOSING_SECONDS
        screen, *others = self._outputs
        for output in others:
            output.close(deadline)
        for journal in self._journals:
            journal.close(deadline)
        if self._trace and (draft := self._trace.draft):
            self.say(f"{self._settings.trace} is left as it was. The trace so far is in {draft}.")
        screen.send([item for item in self._inbox.drain() if isinstance(item, Notice)])
        if not screen.close(deadline) and self._stop.asked and _owns_process():
            viewing.close()
            os._exit(0)  # all else is closed, and Python's own exit would wait for the blocked terminal


def _owns_process() -> bool:
    return threading.current_thread() is threading.main_thread()
