"""A queue of commands and notices: any thread adds to it, and the thread that follows drains it."""

import threading
import time
from collections import deque

from follower.events import Command, Notice

MAX_COMMANDS_PER_SECOND = 100


class Inbox:
    def __init__(self) -> None:
        self._waiting: deque[Command | Notice] = deque()
        self._recent: deque[float] = deque(maxlen=MAX_COMMANDS_PER_SECOND)
        self._flooded = False
        self._lock = threading.Lock()

    def submit(self, command: Command) -> None:
        with self._lock:
            now = time.monotonic()
            too_fast = len(self._recent) == MAX_COMMANDS_PER_SECOND and now - self._recent[0] < 1
            if not too_fast:
                self._recent.append(now)
                self._waiting.append(command)
            elif not self._flooded:
                self._flooded = True
                self.say(f"Commands beyond {MAX_COMMANDS_PER_SECOND} a second are dropped.")

    def say(self, text: str) -> None:
        self._waiting.append(Notice(text))

    def drain(self) -> list[Command | Notice]:
        return [self._waiting.popleft() for _ in range(len(self._waiting))]
