"""Key presses, to whichever window has the focus. A word is a key, or a chord such as `ctrl+home`."""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec

from follower._support.system import missing_extra
from follower.errors import FollowerError
from follower.outputs.message_formats import Value


class KeyPort:
    def __init__(self, examples: Iterable[Sequence[Value]]) -> None:
        if not find_spec("pynput"):
            raise FollowerError(missing_extra("keys"))
        try:
            from pynput import keyboard
        except ImportError:
            raise FollowerError("key presses need a display, and on Linux one that serves X11") from None
        self._named = keyboard.Key.__members__
        self._keyboard = keyboard.Controller()
        for example in examples:
            self._chords(example)

    def deliver(self, messages: Iterable[Sequence[Value]]) -> None:
        for words in messages:
            for *held, key in self._chords(words):
                with self._keyboard.pressed(*held):
                    self._keyboard.tap(key)

    def close(self) -> None:
        pass

    def _chords(self, words: Sequence[Value]) -> list[list[object]]:
        """A number is typed digit by digit."""
        chords: list[list[object]] = []
        for word in words:
            if isinstance(word, int):
                chords += [[digit] for digit in str(word)]
            else:
                chords.append([self._key(name) for name in str(word).split("+")])
        return chords

    def _key(self, name: str) -> object:
        if len(name) != 1 and name.lower() not in self._named:
            raise FollowerError(f"there is no key {name!r}; keys have names like right, page_down and enter")
        return self._named.get(name.lower(), name)
