"""Sources that are not live, and playing them at the pace of the clock."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from follower.daemon.steps import Opened, Source, Step, Tick
from follower.events import Notice
from follower.inputs.midi_block import MidiBlock
from follower.inputs.performance import Block
from follower.position import FRAMES_PER_SECOND

_OLD_NOTICE = "When this was recorded: "


@dataclass(frozen=True)
class Blocks:
    rate: int
    channels: int
    seconds: float
    blocks: Iterable[Block]

    def steps(self) -> Iterator[Step]:
        yield Opened(self.rate, self.channels)
        yield from self.blocks


class Replayed:
    """A recorded run, whose notices say that they are old."""

    def __init__(self, run: Source) -> None:
        self.rate, self.seconds = run.rate, run.seconds
        self._run = run

    def steps(self) -> Iterator[Step | None]:
        for step in self._run.steps():
            yield (
                Notice(_OLD_NOTICE + step.text.removeprefix(_OLD_NOTICE))
                if isinstance(step, Notice)
                else step
            )


class Paced:
    """Hands out each 20 ms of another source when a microphone would."""

    def __init__(self, source: Source) -> None:
        self.rate, self.seconds = source.rate, source.seconds
        self._source = source

    def steps(self) -> Iterator[Step | None]:
        due = time.monotonic()
        for seconds, step in self._timed():
            due += seconds
            time.sleep(max(due - time.monotonic(), 0))
            yield step

    def _timed(self) -> Iterator[tuple[float, Step | None]]:
        rate = self.rate
        for step in self._source.steps():
            if isinstance(step, np.ndarray | MidiBlock):
                hop = rate // FRAMES_PER_SECOND
                for start in range(0, len(step), hop):
                    yield min(hop, len(step) - start) / rate, step[start : start + hop]
                continue
            if isinstance(step, Opened):
                rate = step.rate
            elif isinstance(step, Tick):
                yield from [(1 / FRAMES_PER_SECOND, None)] * FRAMES_PER_SECOND
            yield 0, step
