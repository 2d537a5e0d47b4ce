"""What a run is made of. The same steps always give the same events, so a journal of them can be replayed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from follower.events import Command, Notice
from follower.inputs.performance import Block


@dataclass(frozen=True, slots=True)
class Opened:
    """The blocks that follow have this form. At MIDI_RATE they are MIDI, and otherwise samples."""

    rate: int
    channels: int


@dataclass(frozen=True, slots=True)
class Lost:
    """The input is gone, until the next Opened."""


@dataclass(frozen=True, slots=True)
class Tick:
    """A second has passed without input."""


Step = Block | Opened | Lost | Tick | Command | Notice


class Source(Protocol):
    @property
    def rate(self) -> int:
        """Of the first samples."""

    @property
    def seconds(self) -> float:
        """How long it lasts, or 0 if that is not known."""

    def steps(self) -> Iterator[Step | None]:
        """Opened comes before any samples. While it waits it yields None, so that commands get in."""
