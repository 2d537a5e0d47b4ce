"""A MIDI keyboard as a source that never ends: when it is unplugged, it says so and connects again."""

import time
from collections.abc import Iterator
from itertools import count
from typing import Self

from follower._support.midi_ports import WATCH_SECONDS
from follower.daemon.steps import Lost, Opened, Step, Tick
from follower.errors import FollowerError
from follower.events import Notice
from follower.inputs.midi_block import MIDI_RATE
from follower.inputs.midi_keyboard import MidiKeyboard

_WAITS_A_SECOND = round(1 / WATCH_SECONDS)
_WAITS_A_RETRY = 5


class LiveMidi:
    """A `name` that fits no one port is refused at once, before the scores are read."""

    rate, seconds = MIDI_RATE, 0.0

    def __init__(self, name: str) -> None:
        self._keyboard = MidiKeyboard(name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._keyboard.close()

    def steps(self) -> Iterator[Step | None]:
        """Only a port that is there and refuses to open at the first attempt raises."""
        keyboard = self._keyboard
        if keyboard.is_there():
            keyboard.connect()
            yield from self._connection()
        while True:
            yield Lost()
            yield Notice(f"No input: {keyboard.port} is gone. Keeping the place, and trying again.")
            yield from self._reconnection()
            yield from self._connection()

    def _connection(self) -> Iterator[Step]:
        yield Opened(MIDI_RATE, 1)
        yield Notice(f"Listening to {self._keyboard.port}.")
        while self._keyboard.is_there():
            yield self._keyboard.read()

    def _reconnection(self) -> Iterator[Tick | None]:
        for waits in count(1):
            time.sleep(WATCH_SECONDS)
            yield None if waits % _WAITS_A_SECOND else Tick()
            if not waits % _WAITS_A_RETRY:
                try:
                    return self._keyboard.connect()
                except FollowerError:
                    pass  # not back yet
