"""The states of the model that have weight: a beam of hypotheses, and the states `stopped` and `lost`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Record, Records, fields
from follower._support.jit import inner
from follower.tracking.parameters import DOUBTED, LOST_HEIR, MOST_HYPOTHESES, PARENTS, STOPPED_HEIR

NO_NODE = -1

# One cell of the lattice: a segment, and the frames since it began.
HYPOTHESIS = fields(
    segment="i4",
    age="i4",
    shift="i4",  # semitones from the score to the playing
    group="i4",  # who is playing
    loose="?",  # more may sound than is written, and in other octaves
    slot="i4",
    restart="?",  # it was spawned, and did not follow from the segment before
    jumped="?",  # its line began away from the playing, and has not yet been sure
    born="i4",  # the frame in which its line was spawned
    origin="i4",  # and the segment
    node="i8",  # where it entered this segment
    weight="f8",
    tempo="f8",  # log of its frames a quarter, against the written pace
    variance="f8",  # of that
    log_duration="f8",  # of the frames that this segment should last
    spread="f8",  # of that
    duration="f8",  # the same, as a plain number
    survival="f8",  # the chance of lasting as long as it has
    ratio="f8",  # its recent log likelihood ratio against the background
    parents=("i8", PARENTS),
    shares=("f8", PARENTS),
)

_TOTALS = fields(
    frame="i8",
    count="i8",  # of hypotheses
    threshold="f8",  # of pruning, against the best hypothesis
    floor="f8",  # the same as a weight
    stopped="f8",  # the weight of "nobody is playing"
    lost="f8",  # the weight of "this music is in no hypothesis"
    missed=("f8", 2),  # nats by which all states fell short of a perfect onset, in the last two frames
    stopped_node="i8",
    lost_node="i8",
)


class Beam(NamedTuple):
    totals: Records  # one
    hypotheses: Records
    slots: NDArray[np.int16]  # a hash table of the hypotheses that enter a segment in this frame


def empty_beam() -> Beam:
    slots = np.full(2 * MOST_HYPOTHESES, -1, np.int16)
    return Beam(np.zeros(1, _TOTALS), np.zeros(MOST_HYPOTHESES, HYPOTHESIS), slots)


def clear(beam: Beam) -> None:
    """Nobody is playing."""
    totals = beam.totals[0]
    totals.count, totals.stopped, totals.lost = 0, 1.0, 0.0
    totals.stopped_node = totals.lost_node = NO_NODE


def confine(beam: Beam, first: int, last: int, least_ratio: float) -> bool:
    """Take the weight from hypotheses outside these segments. Returns False if most of it lay inside."""
    hypotheses = beam.hypotheses[: beam.totals[0].count]
    elsewhere = (hypotheses["segment"] < first) | (hypotheses["segment"] > last)
    if hypotheses["weight"][~elsewhere].sum() > 0.5:
        return False
    beam.totals[0].lost += hypotheses["weight"][elsewhere].sum() * (1 - DOUBTED)
    hypotheses["weight"][elsewhere] *= DOUBTED
    hypotheses["ratio"][elsewhere] = least_ratio
    return True


@inner
def is_full(beam: Beam) -> bool:
    return bool(beam.totals[0].count == len(beam.hypotheses))


@inner
def add_hypothesis(beam: Beam, segment: int, shift: int, group: int, loose: bool) -> int:
    """Append one without weight or parents, and return its index. The beam must not be full."""
    totals = beam.totals[0]
    new = beam.hypotheses[totals.count]
    new.segment, new.shift, new.group, new.loose = segment, shift, group, loose
    new.age, new.node, new.restart = 0, NO_NODE, False
    new.weight = new.tempo = new.variance = new.ratio = 0.0
    for rank in range(PARENTS):
        new.parents[rank], new.shares[rank] = NO_NODE, 0.0
    totals.count += 1
    return int(totals.count - 1)


@inner
def entering(beam: Beam, segment: int, shift: int, group: int, loose: bool) -> int:
    """The index of the hypothesis that enters this state in this frame, added if need be; -1 without room."""
    slot = (7 * segment + 1009 * shift + 257 * group + 3 * loose) % len(beam.slots)
    while beam.slots[slot] >= 0:
        old = beam.hypotheses[beam.slots[slot]]
        if old.segment == segment and old.shift == shift and old.group == group and old.loose == loose:
            return int(beam.slots[slot])
        slot = (slot + 1) % len(beam.slots)
    if is_full(beam):
        return -1
    index = add_hypothesis(beam, segment, shift, group, loose)
    beam.slots[slot], beam.hypotheses[index].slot = index, slot
    return index


@inner
def loose_weight(beam: Beam, ratio: float) -> float:
    """Of the loose hypotheses that have yet to beat the background by this much."""
    weight = 0.0
    for index in range(beam.totals[0].count):
        hypothesis = beam.hypotheses[index]
        weight += hypothesis.weight * (hypothesis.loose and hypothesis.ratio < ratio)
    return weight


@inner
def add_stopped(totals: Record, weight: float, node: int) -> None:
    if weight > STOPPED_HEIR * totals.stopped:
        totals.stopped_node = node
    totals.stopped += weight


@inner
def add_lost(totals: Record, weight: float, node: int) -> None:
    if weight > LOST_HEIR * totals.lost:
        totals.lost_node = node
    totals.lost += weight


@inner
def fall_silent(totals: Record, share: float) -> None:
    """Move a share of `lost` to `stopped`."""
    weight = totals.lost * share
    add_stopped(totals, weight, totals.lost_node)
    totals.lost -= weight


@inner
def take_for_spawning(totals: Record, starting: float, returning: float, straying: float) -> None:
    """At an onset, weight leaves `stopped` and `lost` for new hypotheses, and `stopped` for `lost`."""
    if straying > totals.lost:
        totals.lost_node = totals.stopped_node
    totals.lost += straying - returning
    totals.stopped -= straying + starting
