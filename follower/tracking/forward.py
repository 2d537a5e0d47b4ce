"""The forward pass: online time warping over a beam of (event, age) cells, whose paths are summed."""

import math

from follower._support.jit import inner
from follower.features.spectra import Floats
from follower.observation.evidence import fit
from follower.observation.templates import REQUIRED, Templates
from follower.reference.segments import Events
from follower.tracking.parameters import Settings
from follower.tracking.state import MOST_SHIFT, NO_NODE, PARENTS, Beam, Forks, Record
from follower.tracking.tempo import expect, learn, survival

STOP_FRAMES = 25  # a shorter silence is not a stop
_OVERDUE = 2.0  # spreads
_LEAST = 1e-250  # keeps weights away from underflow


@inner
def advance(beam: Beam, events: Events, forks: Forks, settings: Settings) -> None:
    """Each path stays in its event, enters the next, stops or strays."""
    mind, paths = beam.mind[0], beam.paths
    staying, end = mind.paths, len(events.place) - 1
    for index in range(staying):
        path = paths[index]
        path.age += 1
        lateness = (math.log(path.age + 0.5) - path.expected) / path.spread
        lasting = survival(lateness, settings)
        leaving = path.weight * (1 - lasting / path.survival)
        path.weight -= leaving
        path.survival = lasting
        stopping = path.weight * settings.stop_rate if lateness > _OVERDUE and path.age > STOP_FRAMES else 0.0
        straying = path.weight * settings.stray_rate
        path.weight -= stopping + straying
        if leaving > mind.floor:
            tempo, doubt = learn(path, path.age, mind, settings)
            onward, first, last = 1.0, forks.first[path.event + 1], forks.first[path.event + 2]
            for way in range(first, last + 1):
                event, chance = (
                    (forks.target[way], forks.chance[way]) if way < last else (path.event + 1, onward)
                )
                onward -= chance
                weight = leaving * chance
                if event == end:
                    stopping += weight
                    continue
                for skipped in range(
                    1 + (event + 1 < end and forks.first[event + 1] == forks.first[event + 2])
                ):
                    share = weight * (settings.skip if skipped else 1 - settings.skip)
                    widened = settings.first_doubt if events.section[event + skipped] else doubt
                    if share > mind.floor:
                        _enter(mind, paths, beam.slots, path, event + skipped, share, tempo, widened)
        if stopping > 0.01 * mind.stopped:
            mind.stopped_node = path.node
        if straying > 0.1 * mind.astray:
            mind.astray_node = path.node
        mind.stopped += stopping
        mind.astray += straying
    for index in range(staying, mind.paths):
        path = paths[index]
        beam.slots[path.event, path.hands, path.shift + MOST_SHIFT] = -1
        path.tempo /= path.weight
        path.run /= path.weight
        path.doubt = min(max(path.doubt / path.weight - path.tempo**2, 1e-4), settings.first_doubt)
        expect(path, events, settings)


@inner
def _enter(
    mind: Record,
    paths: Record,
    slots: Record,
    source: Record,
    event: int,
    weight: float,
    tempo: float,
    doubt: float,
) -> None:
    """Paths that enter one event in one frame merge. Their figures are summed by weight here."""
    slot = slots[event, source.hands, source.shift + MOST_SHIFT]
    if slot < 0:
        if mind.paths == len(paths):
            return
        slot = slots[event, source.hands, source.shift + MOST_SHIFT] = mind.paths
        mind.paths += 1
        begin(paths[slot], event, source.shift, source.hands)
    path = paths[slot]
    path.weight += weight
    path.tempo += weight * tempo
    path.doubt += weight * (doubt + tempo**2)
    path.run += weight * source.run
    if weight > path.shares[0]:
        path.born, path.leapt = source.born, source.leapt
    node = source.node
    for rank in range(PARENTS):
        if weight > path.shares[rank]:
            path.shares[rank], weight = weight, path.shares[rank]
            path.parents[rank], node = node, path.parents[rank]


@inner
def begin(path: Record, event: int, shift: int, hands: int) -> None:
    path.event, path.shift, path.hands = event, shift, hands
    path.age, path.node, path.restart = 0, NO_NODE, False
    path.weight = path.tempo = path.doubt = path.run = 0.0
    for rank in range(PARENTS):
        path.parents[rank], path.shares[rank] = NO_NODE, 0.0


@inner
def listen(
    beam: Beam,
    events: Events,
    templates: Templates,
    evidence: Floats,
    best_held: float,
    other_music: float,
    settings: Settings,
) -> None:
    """Weighs each path by the frame, drops the faintest, and gives each new entry its node."""
    mind, paths = beam.mind[0], beam.paths
    mind.astray *= math.exp(other_music)
    total, best = mind.stopped + mind.astray, 0.0
    for index in range(mind.paths):
        path = paths[index]
        nats = fit(path, path.hands, templates, evidence, best_held, other_music, settings)
        if events.optional[path.event] and path.hands == 0:
            nats = max(nats, fit(path, REQUIRED, templates, evidence, best_held, other_music, settings))
        path.weight *= math.exp(nats - settings.leap_toll * path.leapt)
        path.run = min(path.run + nats - other_music, settings.longest_run)
        total += path.weight
        best = max(best, path.weight)
    mind.stopped = max(mind.stopped / total, _LEAST)
    mind.astray = max(mind.astray / total, _LEAST)
    # The beam narrows while it is crowded. It is measured from the best path, so some always live.
    width = mind.width * (3.0 if mind.paths > settings.most_paths else 0.7)
    mind.width = min(max(width, settings.beam), 0.01)
    mind.floor = max(best / total * mind.width, settings.beam**2)
    kept = 0
    for index in range(mind.paths):
        path = paths[index]
        path.weight /= total
        if path.weight > mind.floor:
            if path.node == NO_NODE:
                _remember(path, beam.nodes[mind.nodes % len(beam.nodes)], mind)
            if kept < index:
                paths[kept] = path
            kept += 1
    mind.paths = kept


@inner
def _remember(path: Record, node: Record, mind: Record) -> None:
    node.event, node.frame, node.run, node.restart = path.event, mind.frame - path.age, path.run, path.restart
    node.mass = 0.0
    total = 0.0
    for rank in range(PARENTS):
        total += path.shares[rank]
    for rank in range(PARENTS):
        node.parents[rank], node.shares[rank] = path.parents[rank], path.shares[rank] / total
    path.node = mind.nodes
    mind.nodes += 1
