"""Ctrl-C and SIGTERM."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_AGAIN_SECONDS = 0.05


class _Stopped(KeyboardInterrupt):
    """After a plain KeyboardInterrupt has passed through an `exec`, Python ends by SIGINT, even if caught."""


class Stop:
    """While a run is being prepared, a signal interrupts it. Once it is `running`, a signal only asks."""

    def __init__(self) -> None:
        self.asked = self.running = self._interrupted = False

    def ask(self, *signal_and_frame: object) -> None:
        self.asked = True
        if not self.running and not self._interrupted:
            self._interrupted = True
            raise _Stopped

    def swallowed(self, unraisable: Any) -> None:
        """An interruption inside a destructor, or a callback from the compiler, is lost: make another."""
        if not isinstance(unraisable.exc_value, _Stopped):
            sys.__unraisablehook__(unraisable)
            return
        threading.Timer(_AGAIN_SECONDS, _thread.interrupt_main).start()
        self._interrupted = False


@contextmanager
def stop_on_signals() -> Iterator[Stop]:
    """Being stopped is a normal end."""
    stop = Stop()
    # nohup ignores SIGHUP, and means it.
    wanted = [number for number in _SIGNALS if number != signal.SIGHUP or not signal.getsignal(number)]
    earlier = {number: signal.signal(number, stop.ask) for number in wanted}
    usual_hook, sys.unraisablehook = sys.unraisablehook, stop.swallowed
    try:
        yield stop
    except BaseException:
        if not stop.asked or stop.running:  # an interrupted import or compilation may raise anything
            raise
    finally:
        sys.unraisablehook = usual_hook
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_IGN if stop.asked else handler)
