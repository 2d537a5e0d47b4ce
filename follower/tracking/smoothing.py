"""The backward pass: today's weights flow back along the lattice, and hindsight settles the path."""

from follower._support.jit import inner
from follower.tracking.jumps import fork_between
from follower.tracking.parameters import Settings
from follower.tracking.state import PARENTS, SETTLED_NEAR, Beam, Forks

_NEGLIGIBLE = 1e-5


@inner
def settle(beam: Beam, forks: Forks, lag: int, settings: Settings) -> None:
    """Appends the onsets of the likeliest path that are at least `lag` frames old."""
    mind, nodes = beam.mind[0], beam.nodes
    oldest = _flow_back(beam)
    head, weight = (
        (mind.stopped_node, mind.stopped) if mind.stopped > mind.astray else (mind.astray_node, mind.astray)
    )
    for index in range(mind.paths):
        if beam.paths[index].weight > weight:
            head, weight = beam.paths[index].node, beam.paths[index].weight
    # Walk back once to count the onsets, and once more to write them down in order of time.
    count = 0
    for writing in range(2):
        at, left = head, count
        while at >= oldest and nodes[at % len(nodes)].frame > mind.settled_frame:
            node = nodes[at % len(nodes)]
            if node.frame <= mind.frame - lag:
                if writing:
                    left -= 1
                    _write_onset(beam, at, oldest, mind.settled + left)
                else:
                    count += 1
            at = node.parents[0]
    for index in range(mind.settled, mind.settled + count):
        onset = beam.settled[index % len(beam.settled)]
        if onset.confidence > 0.5 and onset.run > settings.sure_run:
            step = onset.event - mind.settled_event
            if fork_between(forks, mind.settled_event, onset.event) or not 0 <= step <= SETTLED_NEAR:
                mind.moved_from = mind.moved_from if mind.route_changed else mind.settled_event
                mind.moved_to, mind.route_changed = onset.event, True
            mind.settled_event = onset.event
    mind.settled += count
    mind.settled_frame = max(mind.frame - lag, mind.settled_frame)


@inner
def _flow_back(beam: Beam) -> int:
    """Gives each node that is not yet settled its chance in hindsight. Returns the oldest of them."""
    mind, nodes, room = beam.mind[0], beam.nodes, len(beam.nodes)
    oldest = mind.nodes
    while (
        oldest > max(mind.nodes - room, 0)
        and nodes[(oldest - 1) % room].frame > mind.settled_frame - SETTLED_NEAR
    ):
        oldest -= 1
        nodes[oldest % room].mass = 0.0
    for index in range(mind.paths):
        if beam.paths[index].node >= oldest:
            nodes[beam.paths[index].node % room].mass += beam.paths[index].weight
    for at, weight in ((mind.stopped_node, mind.stopped), (mind.astray_node, mind.astray)):
        if at >= oldest:
            nodes[at % room].mass += weight
    for at in range(mind.nodes - 1, oldest - 1, -1):
        node = nodes[at % room]
        if node.mass > _NEGLIGIBLE:
            for rank in range(PARENTS):
                if node.parents[rank] >= oldest:
                    nodes[node.parents[rank] % room].mass += node.mass * node.shares[rank]
    return int(oldest)


@inner
def _write_onset(beam: Beam, at: int, oldest: int, index: int) -> None:
    """The onset's time is the mean over all the nearby frames in which the event may have begun."""
    nodes, room = beam.nodes, len(beam.nodes)
    chosen = nodes[at % room]
    mass, frames = 1e-9, 1e-9 * chosen.frame
    for step in (-1, 1):
        near = at + min(step, 0)
        while (
            oldest <= near < beam.mind[0].nodes
            and abs(nodes[near % room].frame - chosen.frame) <= SETTLED_NEAR
        ):
            node = nodes[near % room]
            if node.event == chosen.event:
                mass += node.mass
                frames += node.mass * node.frame
            near += step
    onset = beam.settled[index % len(beam.settled)]
    onset.frame, onset.event, onset.confidence = frames / mass, chosen.event, min(mass, 1.0)
    onset.run, onset.restart = chosen.run, chosen.restart
