"""Lines that stay, above one line that is drawn again and again where there is a terminal to draw it."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from follower._support.messages import printable

_CLEAR = "\r\x1b[K"
_BAR_WIDTH = 20
_QUICK_SECONDS = 2


def progress_bar(fraction: float) -> str:
    fraction = min(max(fraction, 0), 1)
    return f"[{'#' * round(fraction * _BAR_WIDTH):-<{_BAR_WIDTH}}] {fraction:4.0%}"


class Console:
    """Results go to standard output and notes to standard error. Any thread may call it."""

    def __init__(self) -> None:
        self.is_live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self.prompt = ""  # while something is being typed, it takes the live line's place
        self._line = self._task = ""
        self._lock = threading.Lock()

    def show(self, text: str) -> None:
        """Text of the program's own, as it is."""
        self._write(sys.stdout, text)

    def say(self, text: str) -> None:
        self._write(sys.stdout, printable(text))

    def note(self, text: str) -> None:
        self._write(sys.stderr, printable(text))

    def draw(self, line: str) -> None:
        if self.is_live:
            with self._lock:
                self._line = line
                self._redraw()

    def progress(self, task: str, fraction: float) -> None:
        if self.is_live:
            self.draw(f"{progress_bar(fraction)}  {task}" if fraction < 1 else "")
        elif task != self._task:
            self.note(f"{task}...")
        self._task = task

    @contextmanager
    def task(self, name: str) -> Iterator[Callable[[float], None]]:
        """Yields a progress callback. A task that is slow without calling it, as compiling is, shows too."""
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
                print(_CLEAR, end="", flush=True)
            print(text, file=stream, flush=True)
            if self.is_live:
                self._redraw()

    def _redraw(self) -> None:
        # A line that wrapped could not be drawn over.
        width = (os.get_terminal_size(sys.stdout.fileno()).columns or 80) - 1
        print(_CLEAR + printable(self.prompt or self._line)[:width], end="", flush=True)
