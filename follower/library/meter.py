"""The level of the input, and a sound check on it."""

import threading
import time
from collections.abc import Iterator

import numpy as np

from follower.config.values import CHECK_SECONDS, QUIET_SHARE
from follower.daemon.steps import Opened, Source, Step
from follower.inputs.midi_block import NOTE_ON, MidiBlock
from follower.inputs.recording import Samples
from follower.inputs.soundcheck import assess
from follower.library.records import Record

FLOOR_DB = -70.0
_FALL_DB_A_SECOND = 40


class Meter:
    """One thread passes the input through it, and any other reads it."""

    def __init__(self) -> None:
        self._peak = FLOOR_DB, 0.0  # and when it came
        self._rate = 0
        self._kept: list[Samples] | None = None  # during a sound check
        self._checks = 0
        self._findings: list[Record] = []  # of the last one
        self._lock = threading.Lock()

    def level(self) -> float:
        """The recent peak, in dB below full scale."""
        peak, when = self._peak
        return max(peak - _FALL_DB_A_SECOND * (time.monotonic() - when), FLOOR_DB)

    def begin_check(self) -> Record:
        """Returns the number of this `check`."""
        with self._lock:
            self._kept, self._findings, self._checks = [], [], self._checks + 1
            return {"check": self._checks}

    def check(self) -> Record:
        """The latest sound `check`: a `prompt` and the share `done`, or at its end the `findings`."""
        with self._lock:
            kept, rate, check = self._kept, self._rate, {"check": self._checks}
            if kept is not None and (done := self._done(kept)) < 1:
                prompt = "Stay quiet" if done < QUIET_SHARE else "Now play your loudest passage"
                return check | {"prompt": prompt, "done": done}
            self._kept = None
        if kept:  # outside the lock, for which the input must not wait
            self._findings = [finding._asdict() for finding in assess(np.concatenate(kept), rate)]
        return check | {"findings": self._findings or None}

    def take(self, step: Step | None) -> None:
        if isinstance(step, MidiBlock):
            strikes = [velocity for _, status, _, velocity in step.messages if status & 0xF0 == NOTE_ON]
            self._show((max(strikes, default=0) / 127) ** 2)
        with self._lock:
            if isinstance(step, Opened):
                self._rate, self._kept = step.rate, None if self._kept is None else []
            elif isinstance(step, np.ndarray) and step.size:
                self._show(float(np.abs(step).max()))
                if self._kept is not None and self._done(self._kept) < 1:
                    self._kept.append(step)

    def _done(self, kept: list[Samples]) -> float:
        return sum(map(len, kept)) / (CHECK_SECONDS * self._rate or 1)

    def _show(self, amplitude: float) -> None:
        if (peak := min(20 * float(np.log10(amplitude + 1e-9)), 0.0)) > self.level():
            self._peak = peak, time.monotonic()


class Metered:
    """A source whose steps also reach a meter."""

    def __init__(self, source: Source, meter: Meter) -> None:
        self.rate, self.seconds = source.rate, source.seconds
        self._source, self._meter = source, meter

    def steps(self) -> Iterator[Step | None]:
        for step in self._source.steps():
            self._meter.take(step)
            yield step
