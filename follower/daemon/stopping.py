"""Ctrl-C and SIGTERM."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Stopped(KeyboardInterrupt):
    """After a plain KeyboardInterrupt has passed through an `exec`, Python ends by SIGINT, even if caught."""


@dataclass
class Stop:
    """While a run is being prepared, a signal interrupts it. Once it is `running`, a signal only asks."""

    asked: bool = False
    running: bool = False

    def ask(self, *signal_and_frame: object) -> None:
        first, self.asked = not self.asked, True
        if first and not self.running:
            raise _Stopped


@contextmanager
def stop_on_signals() -> Iterator[Stop]:
    """Being stopped is a normal end."""
    stop = Stop()
    # nohup ignores SIGHUP, and means it.
    wanted = [number for number in _SIGNALS if number != signal.SIGHUP or not signal.getsignal(number)]
    earlier = {number: signal.signal(number, stop.ask) for number in wanted}
    try:
        yield stop
    except BaseException:
        if not stop.asked or stop.running:  # an interrupted import or compilation may raise anything
            raise
    finally:
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_IGN if stop.asked else handler)
