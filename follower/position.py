"""What the follower knows after one frame of audio."""

from enum import StrEnum
from typing import NamedTuple

FRAMES_PER_SECOND = 50
AS_WRITTEN = "all that is written"  # who is heard playing, as a rule


class State(StrEnum):
    WAITING = "waiting"  # nobody is playing
    FOLLOWING = "following"
    SEARCHING = "searching"  # there is music, and its place is not known
    PAUSED = "paused"
    NO_INPUT = "no-input"


class Loop(NamedTuple):
    """A passage that is being practised, in quarters."""

    start: float
    end: float  # where the playing broke off
    returns: int  # how often on end the player has gone back from there


class Position(NamedTuple):
    """The place is None until the music starts. It holds through a stop, or waits at the start of a loop."""

    time: float  # seconds of input consumed
    bar: int | None  # written bar, from 1, with repeats folded
    offset: float | None  # quarters into the bar
    page: int
    state: State
    quarters: float | None  # from the start, in written order
    tempo: float  # quarters a minute
    confidence: float  # the chance that the place is right to within a beat
    sure: bool  # hindsight agrees, and no other place is a rival: safe to turn a page or fire a cue
    level: float  # dB below full scale
    ways: tuple[tuple[float, float, float], ...]  # origin, target and chance of each jump, by origin
    heard: bool = True  # the last note that is written up to here was heard; until then no cue fires
    halted: bool = False  # the next note is so overdue that the player has broken off
    loop: Loop | None = None
