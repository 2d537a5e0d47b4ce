"""The microphone as a source that never ends: when the input fails, it says so and connects again."""

import time
from collections.abc import Iterator
from typing import Self

from follower.config.settings import InputSettings
from follower.daemon.steps import Lost, Opened, Step, Tick
from follower.errors import FollowerError
from follower.events import Notice
from follower.inputs.devices import Device
from follower.inputs.microphone import SILENCE_ADVICE, InputStopped, Microphone
from follower.inputs.recording import Samples

_POLL_SECONDS = 0.02
_RETRY_SECONDS = 0.5
_SILENT_SECONDS = 3
_SECONDS_BETWEEN_OVERFLOW_NOTICES = 10


class LiveInput:
    """The search for the device begins at once, and goes on while the scores are read."""

    seconds = 0.0

    def __init__(self, settings: InputSettings) -> None:
        self._settings = settings
        self._microphone = Microphone(settings.device, settings.channels)
        self._device: Device | None = None
        self._has_worked = False
        self._silent_seconds: float | None = 0.0  # None once the hint is given
        self._earlier_overflows = self._reported_overflows = 0
        self._next_overflow_notice = self._next_tick = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._microphone.close()

    @property
    def rate(self) -> int:
        self._device = self._device or self._microphone.wait_for_device()
        return self._device.rate

    def steps(self) -> Iterator[Step | None]:
        """Only a device that refuses to open at the first attempt raises."""
        lost = False
        while True:
            try:
                for step in self._connection():
                    lost = lost and not isinstance(step, Opened)
                    yield self._tick() if lost and step is None else step
            except FollowerError as error:
                if not (self._has_worked or lost or isinstance(error, InputStopped)):
                    raise
                if not lost:
                    lost, self._next_tick = True, time.monotonic() + 1
                    yield Lost()
                    yield Notice(f"No input: {error}. Keeping the place, and trying again.")
            self._microphone.close()
            for _ in range(round(_RETRY_SECONDS / _POLL_SECONDS)):
                time.sleep(_POLL_SECONDS)
                yield self._tick()
            self._earlier_overflows += self._microphone.overflows
            self._microphone, self._device = Microphone(self._settings.device, self._settings.channels), None

    def _connection(self) -> Iterator[Step | None]:
        while not self._device:
            yield None
            self._device = self._microphone.find(_POLL_SECONDS)
        device = self._device
        self._microphone.start()
        while (samples := self._microphone.read(_POLL_SECONDS)) is None:
            yield None
        self._has_worked = True
        yield Opened(device.rate, device.channels)
        yield Notice(f"Listening to {device.name} at {device.rate} Hz.")
        while True:
            yield samples
            if samples is not None:
                yield from self._notices(samples, device)
            samples = self._microphone.read(_POLL_SECONDS)

    def _notices(self, samples: Samples, device: Device) -> Iterator[Notice]:
        if self._silent_seconds is not None:
            self._silent_seconds = 0 if samples.any() else self._silent_seconds + len(samples) / device.rate
            if self._silent_seconds >= _SILENT_SECONDS:
                self._silent_seconds = None
                yield Notice(SILENCE_ADVICE)
        overflows = self._earlier_overflows + self._microphone.overflows
        if overflows > self._reported_overflows and time.monotonic() >= self._next_overflow_notice:
            self._reported_overflows = overflows
            self._next_overflow_notice = time.monotonic() + _SECONDS_BETWEEN_OVERFLOW_NOTICES
            yield Notice(f"Overflow {overflows}: the computer was too busy, and some audio was lost.")

    def _tick(self) -> Tick | None:
        if time.monotonic() < self._next_tick:
            return None
        self._next_tick = time.monotonic() + 1
        return Tick()
