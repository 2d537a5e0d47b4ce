"""One connection to an input device. No call here waits for long, whatever the sound server does."""

import subprocess
import time
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any, Self

import numpy as np

from follower._support import children
from follower.errors import FollowerError
from follower.inputs.devices import Device
from follower.inputs.recording import Samples

SILENCE_ADVICE = (
    "The input is pure digital silence. Check that the microphone is not muted, and that this terminal has "
    "permission to use it (on a Mac: System Settings, Privacy & Security, Microphone)."
)

_FINDING_SECONDS = 10.0
_STARTING_SECONDS = 5.0
_STALL_SECONDS = 1.5


class InputStopped(FollowerError):
    """The device or its sound server died or froze, as opposed to refusing."""


class Microphone:
    """Call `find` until it gives the device, then `start`, then `read`. Each raises FollowerError once the
    input has failed; `close` it then, and make another.
    """

    def __init__(self, name: str | None = None, channels: int | None = None) -> None:
        self.overflows = 0
        self._channels = 0
        self._connection, theirs = Pipe()
        command, environment = children.own_program("follower.inputs.capture")
        with theirs:
            handle = theirs.fileno()
            self._process = children.start(
                [*command, str(handle)], handle, env=environment, stdin=subprocess.PIPE
            )
        self._send((name, channels), _FINDING_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def find(self, wait: float) -> Device | None:
        device: Device | None = self._receive(wait)
        if device:
            self._channels = device.channels
        return device

    def wait_for_device(self) -> Device:
        while not (device := self.find(_FINDING_SECONDS)):
            pass
        return device

    def start(self) -> None:
        self._send("start", _STARTING_SECONDS)

    def read(self, wait: float) -> Samples | None:
        """The next samples, of shape (n, channels), or None if none came within `wait` seconds."""
        if not (message := self._receive(wait)):
            return None
        data, self.overflows = message
        self._deadline = time.monotonic() + _STALL_SECONDS
        samples = np.frombuffer(data, np.float32).reshape(-1, self._channels)
        return np.nan_to_num(samples, posinf=0, neginf=0)

    def close(self) -> None:
        children.kill(self._process)
        self._connection.close()

    def _send(self, message: object, patience: float) -> None:
        self._deadline = time.monotonic() + patience
        with suppress(OSError):  # the next receive raises
            self._connection.send(message)

    def _receive(self, wait: float) -> Any:
        try:
            message = self._connection.recv() if self._connection.poll(wait) else None
        except EOFError, OSError:
            raise InputStopped("the audio input has stopped") from None
        if isinstance(message, FollowerError):
            raise message
        if message is None and time.monotonic() > self._deadline:
            raise InputStopped("the audio input does not answer")
        return message
