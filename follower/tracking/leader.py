"""The leader: the place where most of the beam's weight lies, and whether the search is sure of it."""

import math
from typing import NamedTuple

import numpy as np

from follower._support.arrays import Float64s, Record, Records, fields
from follower._support.jit import inner
from follower.tracking import parameters as fixed
from follower.tracking.anchor import lingering_doubt, unexplained
from follower.tracking.beam import Beam
from follower.tracking.jumps import jump_between
from follower.tracking.model import Model
from follower.tracking.tolls import Context, exercise_share

_LEADER = fields(
    place="f8",  # NaN before the music. With the segment and the tempo, it holds while no place leads
    proven="f8",  # the last place that clearly beat the background or that the player named; at first, 0
    segment="i8",
    tempo="f8",
    heaviest="i8",  # its heaviest hypothesis, until the beam next changes
    node="i8",  # of that
    confidence="f8",  # the weight within a beat of it; 0 while no place leads
    ratio="f8",
    radius="f8",  # bars within which a rival is no rival
    steady_frames="i8",
    sure="?",
)


class Leader(NamedTuple):
    state: Records  # one
    masses: Float64s  # for each segment; all zero between frames


def no_leader(segments: int, tempo: float) -> Leader:
    state = np.zeros(1, _LEADER)
    state["place"], state["tempo"] = np.nan, tempo
    return Leader(state, np.zeros(segments))


def put_at(leader: Leader, place: float) -> None:
    leader.state["place"] = leader.state["proven"] = place


@inner
def update_leader(
    leader: Leader, beam: Beam, context: Context, settled_frame: float, late: int, model: Model
) -> None:
    """`settled_frame` is the time of the last settled onset, and `late` that of the last halt."""
    state, totals, parameters = leader.state[0], beam.totals[0], model.parameters[0]
    anchor = context.anchor
    state.heaviest = _heaviest(beam, state.place, model)
    heaviest = beam.hypotheses[state.heaviest]
    state.node = heaviest.node
    segment, confidence, tempo, ratio = _gather(beam, heaviest, leader.masses, model)
    # In an ensemble's quick bars, a doubt of a second or two is usual, and changes no page either.
    bar_frames = math.exp(tempo + model.segments.pace[segment]) * model.segments.bar_length[segment]
    state.radius = max(parameters.sure_bars, anchor.looseness * parameters.loose_sure_frames / bar_frames)
    nearby = 0.0
    for index in range(totals.count):
        hypothesis = beam.hypotheses[index]
        if hypothesis.weight > fixed.FAINT and _are_near(hypothesis.segment, segment, state.radius, model):
            nearby += hypothesis.weight
    # Other music can match loosely for a while, or in one voice, so such a line needs more at first.
    extra = parameters.loose_ratio * heaviest.loose + parameters.group_ratio * (
        heaviest.group != anchor.group
    )
    least = parameters.sure_ratio + extra * (heaviest.born > anchor.born or not anchor.sounds_more)
    least += lingering_doubt(anchor, parameters) * heaviest.loose
    least += parameters.exercise_ratio * exercise_share(heaviest, context, model)
    bars = abs(model.segments.bar[segment] - model.segments.bar[anchor.segment])
    share = parameters.far_share if heaviest.jumped and bars > fixed.FAR_BARS else parameters.sure_share
    leads = confidence > fixed.SHOWN and ratio >= (0.0 if unexplained(anchor) else parameters.shown_ratio)
    trusted = leads and ratio > least and nearby > share * (1 - totals.stopped)
    if leads:
        if not _are_near(segment, state.segment, state.radius, model):
            state.steady_frames = 0
        state.place, state.segment, state.tempo = _mean_place(beam, segment, model), segment, tempo
    state.ratio = ratio
    state.confidence = min(confidence, 1.0) if leads else 0.0
    steadiness = state.steady_frames + (1 if trusted else -1) if leads else 0
    state.steady_frames = min(max(steadiness, 0), 2 * parameters.sure_frames)
    state.sure = trusted and state.steady_frames >= parameters.sure_frames
    state.sure = state.sure and not _is_vetoed(heaviest, anchor, totals.frame, settled_frame, late, model)
    proof = parameters.proven_ratio if heaviest.jumped else least
    if state.sure or (leads and ratio > proof):
        state.proven = state.place


@inner
def end_toll(leader: Record, beam: Beam, model: Model) -> None:
    """The hypotheses around a sure place no longer count as having jumped."""
    for index in range(beam.totals[0].count if beam.hypotheses[leader.heaviest].jumped else 0):
        hypothesis = beam.hypotheses[index]
        hypothesis.jumped &= not _are_near(hypothesis.segment, leader.segment, leader.radius, model)


@inner
def _are_near(segment: int, other: int, radius: float, model: Model) -> bool:
    """A doubt between places this near does not change the page, unless a jump lies between them."""
    bars = abs(model.segments.bar[segment] - model.segments.bar[other])
    close = abs(segment - other) <= 1 or bars <= radius
    return bool(close and not jump_between(model.edges, segment, other))


@inner
def _gather(beam: Beam, heaviest: Record, masses: Float64s, model: Model) -> tuple[int, float, float, float]:
    """Of the hypotheses within a beat of the heaviest: their median segment, weight, tempo and ratio."""
    centre, beat = _place(heaviest, model), model.segments.beat[heaviest.segment]
    first, last = len(masses), -1
    weight, tempo, ratio = 1e-12, 0.0, 0.0
    for index in range(beam.totals[0].count):
        hypothesis = beam.hypotheses[index]
        if hypothesis.weight > fixed.FAINT and abs(_place(hypothesis, model) - centre) <= beat:
            masses[hypothesis.segment] += hypothesis.weight
            first, last = min(first, hypothesis.segment), max(last, hypothesis.segment)
            weight += hypothesis.weight
            tempo += hypothesis.weight * hypothesis.tempo
            ratio += hypothesis.weight * hypothesis.ratio
    median, later = heaviest.segment, 0.0
    for segment in range(last, first - 1, -1):
        if later < model.parameters[0].quantile * weight:
            median = segment
        later += masses[segment]
        masses[segment] = 0.0
    return median, weight, tempo / weight, ratio / weight


@inner
def _is_vetoed(
    hypothesis: Record, anchor: Record, now: int, settled_frame: float, late: int, model: Model
) -> bool:
    """A new line must outlast a chance match. A jump in mid-flow must last, and a far one settle."""
    age, parameters = now - hypothesis.born, model.parameters[0]
    if age < min(fixed.TRIAL_SHARE * unexplained(anchor), fixed.LONGEST_TRIAL):
        return True
    bars = abs(model.segments.bar[hypothesis.segment] - model.segments.bar[anchor.segment])
    if anchor.paused or bars <= parameters.sure_bars:
        return False
    if bars > fixed.FAR_BARS:
        return bool(settled_frame < hypothesis.born or age < parameters.far_trial)
    return bool(
        hypothesis.jumped and age < parameters.flow_trial and late < hypothesis.born - fixed.STOP_FRAMES
    )


@inner
def _place(hypothesis: Record, model: Model) -> float:
    """It runs ahead at the hypothesis's tempo, a little early, and waits just short of the next segment."""
    progress = (
        (hypothesis.age + 1) / hypothesis.duration * (1 + model.parameters[0].haste * hypothesis.spread)
    )
    start, length = model.segments.place[hypothesis.segment], model.segments.length[hypothesis.segment]
    return float(start + min(progress * length, length - min(fixed.SHORT_OF, length / 2)))


@inner
def _mean_place(beam: Beam, segment: int, model: Model) -> float:
    weight, place = 0.0, 0.0
    for index in range(beam.totals[0].count):
        hypothesis = beam.hypotheses[index]
        if hypothesis.segment == segment:
            weight += hypothesis.weight
            place += hypothesis.weight * _place(hypothesis, model)
    return place / weight


@inner
def _heaviest(beam: Beam, leading: float, model: Model) -> int:
    """The index of the heaviest hypothesis, with a lean towards the place that was leading."""
    best, heaviest = 0.0, 0
    for index in range(beam.totals[0].count):
        hypothesis = beam.hypotheses[index]
        if hypothesis.weight * fixed.LOYALTY > best:
            leads = abs(_place(hypothesis, model) - leading) <= model.segments.beat[hypothesis.segment]
            weight = hypothesis.weight * (fixed.LOYALTY if leads else 1.0)
            if weight > best:
                best, heaviest = weight, index
    return heaviest
