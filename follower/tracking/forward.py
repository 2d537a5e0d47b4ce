"""The forward pass: transitions, then observations, over a pruned beam whose paths are summed."""

import math

from follower._support.arrays import Record
from follower._support.jit import inner
from follower.observation.interface import log_likelihood
from follower.tracking import parameters as fixed
from follower.tracking.beam import NO_NODE, Beam, add_lost, add_stopped, entering
from follower.tracking.model import Model
from follower.tracking.smoothing import Lattice, add_node
from follower.tracking.tempo import predict_duration, survival, update_tempo
from follower.tracking.tolls import Context, onward_bar, ratio_step, toll_of


@inner
def transition(beam: Beam, model: Model, settled_tempo: float, looseness: float) -> None:
    """Go on by one frame. Each hypothesis stays in its segment, enters another, stops or gets lost."""
    totals, parameters = beam.totals[0], model.parameters[0]
    totals.frame += 1
    staying = totals.count
    for index in range(staying):
        hypothesis = beam.hypotheses[index]
        hypothesis.age += 1
        lateness = (math.log(hypothesis.age + 0.5) - hypothesis.log_duration) / hypothesis.spread
        lasting = survival(lateness, parameters.wide_tails)
        leaving = hypothesis.weight * (1 - lasting / hypothesis.survival)
        hypothesis.weight -= leaving
        hypothesis.survival = lasting
        overdue = lateness > fixed.OVERDUE and hypothesis.age > fixed.STOP_FRAMES
        stopping = hypothesis.weight * parameters.stop_rate * overdue
        straying = hypothesis.weight * (
            parameters.loose_lost_rate if hypothesis.loose else parameters.lost_rate
        )
        hypothesis.weight -= stopping + straying
        if leaving > totals.floor:
            stopping += _leave(beam, model, hypothesis, leaving, settled_tempo, looseness)
        add_stopped(totals, stopping, hypothesis.node)
        add_lost(totals, straying, hypothesis.node)
    for index in range(staying, totals.count):
        new = beam.hypotheses[index]
        beam.slots[new.slot] = -1
        new.tempo /= new.weight
        new.ratio /= new.weight
        variance = new.variance / new.weight - new.tempo**2
        new.variance = min(max(variance, fixed.LEAST_VARIANCE), parameters.first_variance)
        predict_duration(new, model.segments, parameters)


@inner
def _leave(
    beam: Beam, model: Model, source: Record, leaving: float, settled_tempo: float, looseness: float
) -> float:
    """Share weight out over the segments that may come next. Returns what goes past the end of the score."""
    parameters, edges, end = model.parameters[0], model.edges, len(model.segments.place) - 1
    drift = parameters.loose_drift if source.loose else parameters.drift
    drift = parameters.pulse_drift if source.loose and model.segments.pulse[source.segment] else drift
    tempo, variance = update_tempo(source, settled_tempo, drift, parameters)
    first, last = edges.first[source.segment + 1], edges.first[source.segment + 2]
    onward, ended = 1.0, 0.0
    switch = parameters.to_exact if source.loose else parameters.to_loose * looseness
    for edge in range(first, last + 1):
        segment, chance = (
            (edges.target[edge], edges.chance[edge]) if edge < last else (source.segment + 1, onward)
        )
        onward -= chance
        if segment == end:
            ended += leaving * chance
            continue
        may_skip = segment + 1 < end and edges.first[segment + 1] == edges.first[segment + 2]
        for skipped in range(1 + may_skip):
            weight = leaving * chance * (parameters.skip if skipped else 1 - parameters.skip)
            widened = parameters.first_variance if model.segments.section[segment + skipped] else variance
            for switched in range(1 + (source.group == 0 and not skipped)):
                share = weight * (switch if switched else 1.0)
                if share > beam.totals[0].floor:
                    _enter(beam, source, segment + skipped, source.loose != switched, share, tempo, widened)
    return ended


@inner
def _enter(
    beam: Beam, source: Record, segment: int, loose: bool, weight: float, tempo: float, variance: float
) -> None:
    """Hypotheses that enter one segment in one frame merge. Their figures are summed by weight here."""
    index = entering(beam, segment, source.shift, source.group, loose)
    if index < 0:
        return
    new = beam.hypotheses[index]
    new.weight += weight
    new.tempo += weight * tempo
    new.variance += weight * (variance + tempo**2)
    new.ratio += weight * source.ratio
    if weight > new.shares[0]:
        new.born, new.origin, new.jumped = source.born, source.origin, source.jumped
    node = source.node
    for rank in range(fixed.PARENTS):
        if weight > new.shares[rank]:
            new.shares[rank], weight = weight, new.shares[rank]
            new.parents[rank], node = node, new.parents[rank]


@inner
def update_weights(
    beam: Beam, lattice: Lattice, model: Model, frame: Record, context: Context, steady: bool
) -> None:
    """Weigh each hypothesis by the frame, normalise, prune, and give each new one its node.

    While the playing is `steady`, a narrower beam is enough.
    """
    totals, hypotheses, parameters = beam.totals[0], beam.hypotheses, model.parameters[0]
    totals.lost *= math.exp(frame.background)
    total, best, onward = totals.stopped + totals.lost, 0.0, onward_bar(beam, context, model)
    for index in range(totals.count):
        hypothesis = hypotheses[index]
        nats = log_likelihood(model.templates, frame, hypothesis)
        hypothesis.weight *= math.exp(nats - toll_of(hypothesis, context, onward, model))
        step = ratio_step(hypothesis, nats - frame.background, context, model)
        hypothesis.ratio = min(hypothesis.ratio + step, parameters.most_ratio)
        total += hypothesis.weight
        best = max(best, hypothesis.weight)
    totals.missed[totals.frame % 2] = frame.perfect - math.log(total)
    totals.stopped = max(totals.stopped / total, fixed.LEAST_WEIGHT)
    totals.lost = max(totals.lost / total, fixed.LEAST_WEIGHT)
    # The beam narrows while it is crowded. It is measured from the best hypothesis, so some always live.
    threshold = totals.threshold * (fixed.NARROWING if totals.count > parameters.crowded else fixed.WIDENING)
    totals.threshold = min(
        max(threshold, parameters.steady_beam if steady else parameters.beam), fixed.NARROWEST
    )
    totals.floor = max(best / total * totals.threshold, parameters.beam**2)
    kept = 0
    for index in range(totals.count):
        hypothesis = hypotheses[index]
        hypothesis.weight /= total
        if hypothesis.weight > totals.floor:
            if hypothesis.node == NO_NODE:
                hypothesis.node = add_node(lattice, hypothesis, totals.frame)
            if kept < index:
                hypotheses[kept] = hypothesis
            kept += 1
    totals.count = kept
