"""At an onset, hypotheses are spawned wherever a player who has stopped or got lost may be."""

import math
from typing import NamedTuple

from follower._support.arrays import Record, fields
from follower._support.jit import inner
from follower.activations import CLEAR_AGE
from follower.observation.interface import Scoring, entry_ratio, is_struck
from follower.tracking import parameters as fixed
from follower.tracking.anchor import suspicion
from follower.tracking.beam import Beam, add_hypothesis, is_full, loose_weight, take_for_spawning
from follower.tracking.model import Model
from follower.tracking.scorings import count_scorings, nth_scoring, scoring_chance
from follower.tracking.tempo import predict_duration

SPAWNS = fields(count="i8", last_frame="i8")


class Onset(NamedTuple):
    """The moment at which hypotheses are spawned."""

    frame: Record
    soft: bool  # no attack was heard, only a new pitch
    anchor: Record
    tempo: Record


class _Prior(NamedTuple):
    """The weight for new hypotheses, and how it is shared out over the score."""

    weight: float
    stopped: float  # the share of it that comes from a stop, and not from being lost
    patience: float
    far: float  # for each bar
    near: float  # for the bar of the anchor
    onward: float  # for each segment from the anchor to the reach
    reach: int
    favourite: float


@inner
def is_due(spawns: Record, now: int) -> bool:
    """Whether the last spawning lies far enough back. If so, this one is counted."""
    if now - spawns.last_frame < fixed.SPAWN_GAP:
        return False
    spawns.last_frame = now
    spawns.count += 1
    return True


@inner
def spawn_hypotheses(beam: Beam, onset: Onset, turn: int, model: Model) -> None:
    """Every scoring is tried near the anchor. Over the whole score, the unlikely ones are tried by turns."""
    totals, anchor, parameters = beam.totals[0], onset.anchor, model.parameters[0]
    # The longer some music has gone on unexplained, the less likely it is to be this score at all.
    patience = 1 / (1 + anchor.lost_frames / fixed.PATIENCE_FRAMES)
    starting = totals.stopped * fixed.STARTS * patience
    returning = totals.lost * parameters.return_rate * patience
    # A loose match may be by chance, so the search goes on beside it.
    doubting = loose_weight(beam, parameters.most_ratio / 2)
    doubting *= parameters.return_rate * patience
    if starting + returning + doubting > fixed.WORTH_SPAWNING * totals.floor:
        prior = _prior(anchor, model, totals.frame, starting, returning + doubting, patience)
        end, groups = len(model.segments.place) - 1, model.templates.groups
        for index in range(count_scorings(anchor, groups)):
            scoring = nth_scoring(anchor, groups, index)
            chance = scoring_chance(anchor, groups, scoring, parameters)
            if scoring[2]:
                chance *= (starting + returning) / prior.weight
            if chance * prior.weight > totals.floor:
                everywhere = (turn + index) % (int(fixed.SCANNED_CHANCE / chance) + 1) == 0
                near = anchor.segment, min(anchor.segment + fixed.NEAR_SEGMENTS, end)
                _scan(beam, onset, model, (0, end) if everywhere else near, scoring, chance, prior)
    take_for_spawning(totals, starting, returning, totals.stopped * fixed.STRAYS)


@inner
def spawn(beam: Beam, onset: Onset, model: Model, segment: int, scoring: Scoring, weight: float) -> Record:
    """Add a hypothesis whose segment began at this onset, and return it. The beam must not be full."""
    totals, segments, parameters = beam.totals[0], model.segments, model.parameters[0]
    new = beam.hypotheses[add_hypothesis(beam, segment, scoring[0], scoring[1], scoring[2])]
    new.age, new.weight, new.restart, new.jumped = CLEAR_AGE, weight, True, True
    new.born, new.origin = totals.frame - CLEAR_AGE, segment
    # Far away, or with other players, the music may have another tempo.
    bars = abs(segments.bar[segment] - segments.bar[onset.anchor.segment])
    variance = onset.tempo.variance * (1 + bars / fixed.FAR_TEMPO_BARS + (new.group != onset.anchor.group))
    new.tempo, new.variance = onset.tempo.settled, min(variance, parameters.first_variance)
    new.shares[0] = 1.0
    predict_duration(new, segments, parameters)
    return new


@inner
def freedom_to_jump(anchor: Record, now: int, parameters: Record) -> float:
    """After a short hesitation a player goes on. It takes time to decide on another place."""
    return float(1 / (1 + (parameters.jump_frames / max(now - anchor.due, fixed.STOP_FRAMES)) ** 3))


@inner
def _prior(
    anchor: Record, model: Model, now: int, starting: float, returning: float, patience: float
) -> _Prior:
    segments, parameters = model.segments, model.parameters[0]
    stopped = starting / (starting + returning)
    free = freedom_to_jump(anchor, now, parameters)
    lost_far = parameters.lost_far + fixed.IMPATIENT_FAR * (1 - patience)
    far = free * (stopped * parameters.stop_far + (1 - stopped) * lost_far)
    near = stopped * parameters.stop_near + (1 - stopped) * parameters.lost_near
    near *= fixed.LEAST_NEAR + (1 - fixed.LEAST_NEAR) * free
    if anchor.by_user:
        elsewhere = 1 - fixed.USER_ANCHORED * patience
        far = elsewhere * (fixed.ANCHORED_FAR + fixed.ANCHORED_STOP_FAR * stopped)
        near = elsewhere * fixed.ANCHORED_NEAR
    reach, last = anchor.segment + (0 if anchor.by_user else fixed.ONWARD_SEGMENTS), len(segments.place) - 1
    while reach < last and segments.place[reach + 1] <= anchor.reach:
        reach += 1
    return _Prior(
        starting + returning,
        stopped,
        patience,
        far / max(segments.bar[-1], 1.0),
        near / (math.pi / 2 * (fixed.BACK_BARS + fixed.AHEAD_BARS)),
        max(1 - far - near, fixed.LEAST_ONWARD) / (reach - anchor.segment + 1),
        reach,
        fixed.FAVOURITE * stopped * free,
    )


@inner
def _scan(
    beam: Beam,
    onset: Onset,
    model: Model,
    span: tuple[int, int],
    scoring: Scoring,
    chance: float,
    prior: _Prior,
) -> None:
    """Spawn a hypothesis wherever the onset matches: in the span, and at the group's next entry."""
    totals, anchor, segments, parameters = beam.totals[0], onset.anchor, model.segments, model.parameters[0]
    entry = next_entry(anchor.segment + (not anchor.by_user), scoring[1], model)
    if scoring[1] != anchor.group and not anchor.by_user:
        entry = anchor.segment
    least = max(totals.floor / prior.weight, fixed.FAINTEST_SPAWN) / chance
    ahead = parameters.first_ahead if anchor.by_user else fixed.AHEAD_BARS
    debt = suspicion(anchor, scoring[2], parameters)
    for index in range(span[0], span[1] + (span[1] <= entry < len(segments.place) - 1)):
        segment = index if index < span[1] else entry
        is_onward = anchor.segment <= segment <= prior.reach or segment == entry
        if segments.pulse[segment] and not is_onward:
            continue
        nats = entry_ratio(model.templates, onset.frame, segment, scoring, 1 - prior.stopped, onset.soft)
        if nats <= 0 or is_full(beam):
            continue
        bars = segments.bar[segment] - segments.bar[anchor.segment]
        near = prior.near / (1 + (bars / (ahead if bars > 0 else fixed.BACK_BARS)) ** 2)
        here = (
            segments.entry[segment] * segments.favour[segment] * (prior.far + near) + prior.onward * is_onward
        )
        here += prior.favourite * ((segment == anchor.top) + (segment == anchor.take_start))
        if anchor.by_user and prior.reach < segment <= prior.reach + fixed.UNHEARD_SEGMENTS:
            here += prior.onward * parameters.unheard_start
        weight = here * math.exp(nats)
        if weight > least:
            new = spawn(beam, onset, model, segment, scoring, prior.weight * chance * weight)
            surprise = min(math.log(here * chance * prior.patience / fixed.LIKELY), 0.0)
            new.jumped, new.ratio = not is_onward, parameters.surprise_cost * surprise - debt
            if (
                segment == entry
                and chance > 0.5
                and totals.frame - anchor.frame < fixed.STOP_FRAMES < anchor.frame
            ):
                new.ratio = parameters.onward_credit
            new.parents[0] = totals.stopped_node if prior.stopped > 0.5 else totals.lost_node


@inner
def next_entry(segment: int, group: int, model: Model) -> int:
    """Where a group next has a note of its own to play. A player who is alone leaves out the rests."""
    while segment < len(model.segments.place) - 1:
        if model.segments.struck[segment] and is_struck(model.templates, segment, group):
            break
        segment += 1
    return segment
