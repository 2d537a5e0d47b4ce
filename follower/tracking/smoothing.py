"""The backward pass: the weights flow back through the lattice, and older onsets settle."""

from typing import NamedTuple

import numpy as np

from follower._support.arrays import Record, Records, fields
from follower._support.jit import inner
from follower.tracking import parameters as fixed
from follower.tracking.beam import Beam
from follower.tracking.jumps import Edges, jump_between
from follower.tracking.parameters import PARENTS, SETTLED_NEAR

# An entry into a segment at a frame, with the entries that most likely led to it.
_NODE = fields(
    parents=("i8", PARENTS),
    shares=("f4", PARENTS),
    segment="i4",
    frame="i4",
    ratio="f4",
    mass="f4",  # its chance in hindsight
    restart="?",
)

# An onset on the settled path.
_SETTLED = fields(frame="f8", segment="i8", confidence="f8", ratio="f8", restart="?")

_TOTALS = fields(
    nodes="i8",  # ever made; they live in a ring
    settled="i8",  # likewise
    settled_frame="i8",
    settled_segment="i8",  # the last that was sure
    moved="?",  # the settled path has passed a jump, or made one
    moved_from="i8",
    moved_to="i8",
)


class Lattice(NamedTuple):
    totals: Records  # one
    nodes: Records
    settled: Records


def empty_lattice(lag: int) -> Lattice:
    nodes = np.zeros((lag + fixed.SPARE_FRAMES) * fixed.NODES_A_FRAME, _NODE)
    return Lattice(np.zeros(1, _TOTALS), nodes, np.zeros(fixed.MOST_SETTLED, _SETTLED))


def cut_off(lattice: Lattice, segment: int, frame: int) -> None:
    """The settled path goes on from this segment, and nothing before this frame is added to it."""
    lattice.totals[0].settled_segment, lattice.totals[0].settled_frame = segment, frame


def take_move(lattice: Lattice) -> tuple[int, int] | None:
    """The segments from and to which the settled path has moved since the last call, if it met a jump."""
    totals = lattice.totals[0]
    moved, totals.moved = totals.moved, False
    return (int(totals.moved_from), int(totals.moved_to)) if moved else None


@inner
def add_node(lattice: Lattice, hypothesis: Record, frame: int) -> int:
    totals = lattice.totals[0]
    node = lattice.nodes[totals.nodes % len(lattice.nodes)]
    node.segment, node.frame = hypothesis.segment, frame - hypothesis.age
    node.ratio, node.restart, node.mass = hypothesis.ratio, hypothesis.restart, 0.0
    total = 0.0
    for rank in range(PARENTS):
        total += hypothesis.shares[rank]
    for rank in range(PARENTS):
        node.parents[rank], node.shares[rank] = hypothesis.parents[rank], hypothesis.shares[rank] / total
    totals.nodes += 1
    return int(totals.nodes - 1)


@inner
def last_settled_frame(lattice: Lattice) -> float:
    return float(lattice.settled[(lattice.totals[0].settled - 1) % len(lattice.settled)].frame)


@inner
def smooth(lattice: Lattice, beam: Beam, edges: Edges, lag: int, sure_ratio: float) -> None:
    """Append the onsets of the likeliest path that are at least `lag` frames old."""
    totals, nodes, now = lattice.totals[0], lattice.nodes, beam.totals[0].frame
    oldest, head = _flow_back(lattice, beam), _heaviest_node(beam)
    # Walk back once to count the onsets, and once more to write them down in order of time.
    count = 0
    for writing in range(2):
        at, left = head, count
        while at >= oldest and nodes[at % len(nodes)].frame > totals.settled_frame:
            node = nodes[at % len(nodes)]
            if node.frame <= now - lag:
                if writing:
                    left -= 1
                    _write_onset(lattice, at, oldest, totals.settled + left)
                else:
                    count += 1
            at = node.parents[0]
    for index in range(totals.settled, totals.settled + count):
        onset = lattice.settled[index % len(lattice.settled)]
        if onset.confidence > 0.5 and onset.ratio > sure_ratio:
            step = onset.segment - totals.settled_segment
            if jump_between(edges, totals.settled_segment, onset.segment) or not 0 <= step <= SETTLED_NEAR:
                totals.moved_from = totals.moved_from if totals.moved else totals.settled_segment
                totals.moved_to, totals.moved = onset.segment, True
            totals.settled_segment = onset.segment
    totals.settled += count
    totals.settled_frame = max(now - lag, totals.settled_frame)


@inner
def _heaviest_node(beam: Beam) -> int:
    totals = beam.totals[0]
    node, weight = totals.lost_node, totals.lost
    if totals.stopped > weight:
        node, weight = totals.stopped_node, totals.stopped
    for index in range(totals.count):
        if beam.hypotheses[index].weight > weight:
            node, weight = beam.hypotheses[index].node, beam.hypotheses[index].weight
    return int(node)


@inner
def _flow_back(lattice: Lattice, beam: Beam) -> int:
    """Give each node that is not yet settled its chance in hindsight. Returns the oldest of them."""
    totals, nodes, room, present = lattice.totals[0], lattice.nodes, len(lattice.nodes), beam.totals[0]
    oldest, horizon = totals.nodes, totals.settled_frame - SETTLED_NEAR
    while oldest > max(totals.nodes - room, 0) and nodes[(oldest - 1) % room].frame > horizon:
        oldest -= 1
        nodes[oldest % room].mass = 0.0
    for index in range(present.count):
        if beam.hypotheses[index].node >= oldest:
            nodes[beam.hypotheses[index].node % room].mass += beam.hypotheses[index].weight
    for at, weight in ((present.stopped_node, present.stopped), (present.lost_node, present.lost)):
        if at >= oldest:
            nodes[at % room].mass += weight
    for at in range(totals.nodes - 1, oldest - 1, -1):
        node = nodes[at % room]
        if node.mass > fixed.NEGLIGIBLE:
            for rank in range(PARENTS):
                if node.parents[rank] >= oldest:
                    nodes[node.parents[rank] % room].mass += node.mass * node.shares[rank]
    return int(oldest)


@inner
def _write_onset(lattice: Lattice, at: int, oldest: int, index: int) -> None:
    """The onset's time is the mean over all the nearby frames in which the segment may have begun."""
    nodes, room, newest = lattice.nodes, len(lattice.nodes), lattice.totals[0].nodes
    chosen = nodes[at % room]
    mass, frames = 1e-9, 1e-9 * chosen.frame
    for step in (-1, 1):
        near = at + min(step, 0)
        while oldest <= near < newest and abs(nodes[near % room].frame - chosen.frame) <= SETTLED_NEAR:
            node = nodes[near % room]
            if node.segment == chosen.segment:
                mass += node.mass
                frames += node.mass * node.frame
            near += step
    onset = lattice.settled[index % len(lattice.settled)]
    onset.frame, onset.segment, onset.confidence = frames / mass, chosen.segment, min(mass, 1.0)
    onset.ratio, onset.restart = chosen.ratio, chosen.restart
