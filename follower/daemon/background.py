"""Wrappers for an output or a journal, so that its delays and errors do not stop the following."""

import threading
import time
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Protocol

from follower._support.messages import reason
from follower.errors import FollowerError

_MAX_WAITING = 6000  # batches: about two minutes
_LEAST_WAIT_SECONDS = 0.5


class Sink[Item](Protocol):
    def send(self, items: Sequence[Item], /) -> None: ...

    def close(self) -> None: ...


class Guarded[Item]:
    """Calls a sink at once, and reports its first failure in place of raising it."""

    def __init__(self, name: str, sink: Sink[Item], report: Callable[[str], None]) -> None:
        self.failed = False
        self._name, self._sink, self._report = name, sink, report

    def send(self, items: Sequence[Item]) -> None:
        self._attempt(lambda: self._sink.send(items))

    def close(self, deadline: float) -> bool:
        """Returns whether the sink has finished."""
        self._attempt(self._sink.close)
        return True

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
        except Exception as error:  # whatever goes wrong in one output, the pages must go on turning
            self._fail(str(error) if isinstance(error, FollowerError) else f"{self._name}: {reason(error)}")

    def _fail(self, cause: str) -> None:
        if not self.failed:
            self.failed = True
            self._report(f"{cause}. Following goes on.")


class Background[Item](Guarded[Item]):
    """Calls a sink from a thread of its own. If it falls too far behind, it is sent no more."""

    def __init__(self, name: str, sink: Sink[Item], report: Callable[[str], None]) -> None:
        super().__init__(name, sink, report)
        self._waiting: SimpleQueue[Sequence[Item] | None] = SimpleQueue()
        self._given_up = False
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def send(self, items: Sequence[Item]) -> None:
        if self._waiting.qsize() >= _MAX_WAITING:
            self._given_up = True
            self._fail(f"{self._name} is stuck, and gets nothing more")
        if not self._given_up:
            self._waiting.put(items)

    def close(self, deadline: float) -> bool:
        """Wait for the rest to be sent, but not past a time on the monotonic clock."""
        self._waiting.put(None)
        self._thread.join(max(deadline - time.monotonic(), _LEAST_WAIT_SECONDS))
        return not self._thread.is_alive()

    def _work(self) -> None:
        while (items := self._waiting.get()) is not None:
            super().send(items)
        self._attempt(self._sink.close)
