"""Ending a run on Ctrl-C, SIGTERM or SIGHUP."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from follower._support.system import stop_signals

_AGAIN_SECONDS = 0.05


class _Stopped(KeyboardInterrupt):
    """After a plain KeyboardInterrupt has passed through an `exec`, Python ends by SIGINT, even if caught."""


class Stop:
    """A signal sets `asked`. Until `running` is set, it also raises KeyboardInterrupt, once."""

    def __init__(self) -> None:
        self.asked = self.running = self._interrupted = False

    def ask(self, *signal_and_frame: object) -> None:
        self.asked = True
        if not self.running and not self._interrupted:
            self._interrupted = True
            raise _Stopped

    def swallowed(self, unraisable: Any) -> None:
        """Interrupt again if Python dropped the exception, as it does in a destructor or a C callback."""
        if not isinstance(unraisable.exc_value, _Stopped):
            sys.__unraisablehook__(unraisable)
            return
        threading.Timer(_AGAIN_SECONDS, _thread.interrupt_main).start()
        self._interrupted = False


@contextmanager
def stop_on_signals() -> Iterator[Stop]:
    """Handle the stop signals during the block. If one interrupts the block, it ends without an error."""
    stop = Stop()
    earlier = {number: signal.signal(number, stop.ask) for number in stop_signals()}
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
