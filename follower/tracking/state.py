"""The flat arrays that the tracker's kernels share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower.features.frames import BANDS
from follower.reference.segments import HANDS

Record = Any  # one element of a structured array, whose fields numba reads as attributes
Records = NDArray[Any]

MOST_SHIFT = 7  # semitones: a transposition of six, at a pitch a semitone away
SHIFTS = 2 * MOST_SHIFT + 1
PARENTS = 3
NO_NODE = -1
SETTLED_NEAR = 6  # frames, or events, within which two onsets count as neighbours
_PATH_ROOM = 8192
_SETTLED_ROOM = 4096


def _fields(**kinds: Any) -> np.dtype[Any]:
    return np.dtype(list(kinds.items()), align=True)


# One cell of the warping lattice: an event, and the frames since it began.
PATH = _fields(
    event="i4",
    age="i4",
    shift="i4",  # semitones from the score to the playing
    hands="i4",  # who is playing
    restart="?",  # it was offered, and did not follow from the event before
    leapt="?",  # its line began away from the playing, and has not yet been sure
    born="i4",  # the frame in which its line was offered
    node="i8",  # where it entered this event
    weight="f8",
    tempo="f8",  # log of its frames a quarter, against the written pace
    doubt="f8",  # variance of that
    expected="f8",  # log of the frames that this event should last
    spread="f8",  # of that
    frames="f8",  # the same, as a plain number
    survival="f8",  # the chance of lasting as long as it has
    run="f8",  # nats by which it has lately beaten other music
    parents=("i8", PARENTS),
    shares=("f8", PARENTS),
)

# An entry into an event at a frame, with the entries that most likely led to it.
NODE = _fields(
    parents=("i8", PARENTS),
    shares=("f4", PARENTS),
    event="i4",
    frame="i4",
    run="f4",
    mass="f4",  # its chance in hindsight
    restart="?",
)

# An onset on the settled path.
SETTLED = _fields(frame="f8", event="i8", confidence="f8", run="f8", restart="?")

# What is believed after a frame.
ROW = _fields(place="f8", tempo="f8", confidence="f8", state="i8", sure="?", heard="?")

MIND = _fields(
    frame="i8",
    paths="i8",
    nodes="i8",  # ever made; they live in a ring
    width="f8",  # of the beam, against its best path
    floor="f8",  # weight below which a path is dropped
    stopped="f8",  # the weight of "nobody is playing"
    astray="f8",  # the weight of "this music is not on any path"
    stopped_node="i8",
    astray_node="i8",
    astray_frames="f8",  # of music since the last sure place
    quiet_frames="i8",
    last_offer="i8",
    offers="i8",
    anchor="i8",  # the last sure event
    anchor_due="i8",  # the frame in which the next one was expected
    reach="f8",  # the place that playing on from there may have come to
    told="?",  # the anchor is the top of the score, or was named by the player
    paused="?",  # there has been a silence since then
    top="i8",  # the first event with a note
    take_start="i8",
    shift="i8",
    hands="i8",
    most_shift="i8",
    other_shifts="f8",  # the chance that the shift is another
    key_heard="?",
    tempo="f8",  # of the settled path
    tempo_doubt="f8",
    settled_frame="i8",
    settled="i8",  # onsets ever settled; they live in a ring
    settled_event="i8",  # the last that was sure
    route_changed="?",
    moved_from="i8",
    moved_to="i8",
    place="f8",  # as shown; NaN before the music
    shown_tempo="f8",
    shown_event="i8",
    state="i8",
    unsure_frames="i8",
    steady_frames="i8",
    tested_event="i8",
    heard="?",  # its onset
    missed="?",  # the onset before it
)


class Forks(NamedTuple):
    """Jumps as edges, grouped by the event at their origin."""

    first: NDArray[np.int64]  # for each event, and one more
    target: NDArray[np.int64]
    chance: NDArray[np.float64]


class Beam(NamedTuple):
    mind: Records  # one MIND
    paths: Records
    nodes: Records
    settled: Records
    slots: NDArray[np.int16]  # (events, HANDS, SHIFTS): the path that enters there in this frame, or -1
    recent: NDArray[np.float32]  # (2, BANDS): what each band has lately shown
    masses: NDArray[np.float64]  # for each event; all zero between frames

    @classmethod
    def empty(cls, events: int, nodes: int) -> "Beam":
        return cls(
            np.zeros(1, MIND),
            np.zeros(_PATH_ROOM, PATH),
            np.zeros(nodes, NODE),
            np.zeros(_SETTLED_ROOM, SETTLED),
            np.full((events, HANDS, SHIFTS), -1, np.int16),
            np.zeros((2, BANDS), np.float32),
            np.zeros(events),
        )
