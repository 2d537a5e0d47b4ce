"""The text that a command prints, and below it a live line if standard output is a terminal."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from follower._support.messages import printable

_QUICK_SECONDS = 2
_FEW_PAGES = 8


class Console:
    """Results go to standard output and notes to standard error. Any thread may call it."""

    def __init__(self) -> None:
        self.is_live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self.prompt = ""  # while something is being typed, it takes the live line's place
        self._line = self._task = ""
        self._fraction: float | None = None
        self._lock = threading.Lock()
        if self.is_live:
            from follower.outputs.live_line import LiveLine  # only a terminal pays for importing rich

            self._live = LiveLine()

    def show(self, text: str) -> None:
        """Print the program's own text, with its line breaks and escape codes."""
        self._write(sys.stdout, text)

    def say(self, text: str) -> None:
        self._write(sys.stdout, printable(text))

    def note(self, text: str) -> None:
        self._write(sys.stderr, printable(text))

    def draw(self, line: str, fraction: float | None = None) -> None:
        """Set the live line, after a progress bar if there is a `fraction`. An empty line removes it."""
        if self.is_live:
            with self._lock:
                self._line, self._fraction = line, fraction
                self._redraw()

    def progress(self, task: str, fraction: float) -> None:
        if self.is_live:
            self.draw(task if fraction < 1 else "", fraction)
        elif task != self._task:
            self.note(f"{task}...")
        self._task = task

    def reading(self, path: Path, done: int, count: int) -> None:
        """Show how many of a file's pages have been read. Without a terminal, a short file shows nothing."""
        if self.is_live or count > _FEW_PAGES:
            self.progress(f"Reading {path.name}", done / max(count, 1))

    @contextmanager
    def task(self, name: str) -> Iterator[Callable[[float], None]]:
        """Yields a progress callback. A slow task is shown even if it never calls that, as when compiling."""
        done, started, ended = 0.0, time.monotonic(), threading.Event()

        def progress(fraction: float) -> None:
            nonlocal done
            done = min(fraction, 0.99)
            self.progress(f"{name} ({time.monotonic() - started:.0f} s)" if self.is_live else name, done)

        def tick() -> None:
            wait = _QUICK_SECONDS
            while not ended.wait(wait):
                progress(done)
                wait = 1

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield progress
        finally:
            ended.set()
            ticker.join()
            self.draw("")

    def _write(self, stream: TextIO, text: str) -> None:
        with self._lock:
            if self.is_live:
                self._live.erase()
            print(text, file=stream, flush=True)
            if self.is_live:
                self._redraw()

    def _redraw(self) -> None:
        if self.prompt:
            self._live.draw(printable(self.prompt))
        elif self._line:
            self._live.draw(printable(self._line), self._fraction)
        else:
            self._live.erase()
