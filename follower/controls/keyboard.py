"""Commands from keys pressed in the terminal. A page-turning pedal sends keys too."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from follower._support.system import ReadKeys, terminal_keys
from follower.events import ChoosePiece, Command, GoTo, NextPage, Pause, PreviousPage, Resume, Submit
from follower.outputs.console import Console

HELP = "Keys: arrows turn, g go to a bar, p pause, r resume, n next piece, q quit"

_KEY = re.compile(r"\x1b[\[O][0-9;]*[@-~]|.", re.DOTALL)
_ENTER = ("\n", "\r")
_FORWARD = (" ", *_ENTER, "\x1b[B", "\x1b[C", "\x1b[6~")  # down, right, page down
_BACK = ("\x1b[A", "\x1b[D", "\x1b[5~")
_COMMANDS: dict[str, Command] = {
    **dict.fromkeys(_FORWARD, NextPage()),
    **dict.fromkeys(_BACK, PreviousPage()),
    "p": Pause(),
    "r": Resume(),
    "n": ChoosePiece(),
}
_REPEAT_SECONDS = 0.1  # no foot is this quick: the pedal is being held down
_FORGET_SECONDS = 8  # or a stray digit would swallow the pedal's space or Enter
_POLL_SECONDS = 0.1


class Keys:
    """Turns what is typed into commands."""

    def __init__(self, submit: Submit, quit_: Callable[[], None]) -> None:
        self.bar: str | None = None  # as typed so far
        self._submit, self._quit = submit, quit_
        self._last = ("", 0.0)

    def type(self, text: str, now: float) -> None:
        """Take the text typed by `now`. Call it with no text too, so that a half-typed bar expires."""
        if now - self._last[1] > _FORGET_SECONDS:
            self.bar = None
        held = self._last[0] if now - self._last[1] < _REPEAT_SECONDS else ""
        for key in _KEY.findall(text.replace("\x1bO", "\x1b[")):
            self._last = key, now
            if self.bar is not None and len(key) == 1:
                self.bar = self._edit(self.bar, key)
            elif key in ("g", "G"):
                self.bar = ""
            elif key.isdigit() or key == "@":
                self.bar = key
            elif key in ("q", "Q"):
                self._quit()
            elif key != held and (command := _COMMANDS.get(key) or _COMMANDS.get(key.lower())):
                self.bar = None
                self._submit(command)

    def _edit(self, bar: str, key: str) -> str | None:
        if key in ("\x7f", "\b"):
            return bar[:-1]
        if key in _ENTER and bar.strip():
            self._submit(GoTo(bar.strip()))
        return bar + key if key.isprintable() else None


@contextmanager
def reading_keys(submit: Submit, quit_: Callable[[], None], console: Console) -> Iterator[None]:
    """Submit commands for keys during the block, if there is a terminal to read them from."""
    keys, done = Keys(submit, quit_), threading.Event()

    def watch(read: ReadKeys) -> None:
        with suppress(EOFError):
            while not done.is_set():
                keys.type(read(_POLL_SECONDS), time.monotonic())
                console.prompt = "" if keys.bar is None else f"go to bar: {keys.bar}"

    with terminal_keys() as read:
        if not read:
            yield
            return
        reader = threading.Thread(target=watch, args=[read], name="keys", daemon=True)
        reader.start()
        try:
            console.note(HELP)
            yield
        finally:
            done.set()
            reader.join(2 * _POLL_SECONDS)
