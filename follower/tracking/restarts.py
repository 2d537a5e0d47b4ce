"""On a clear onset, hypotheses are spawned wherever a player who has stopped or got lost may be."""

import math
from typing import NamedTuple

from follower._support.arrays import Record, fields
from follower._support.jit import inner
from follower.activations import CLEAR_AGE, CLEAR_ONSET
from follower.observation.interface import GROUPS, attack_match, missed_weight
from follower.tracking import parameters as fixed
from follower.tracking.anchor import unexplained
from follower.tracking.beam import Beam, add_hypothesis, fall_silent, is_full, take_for_spawning
from follower.tracking.model import Model
from follower.tracking.tempo import predict_duration

SPAWNS = fields(count="i8", last_frame="i8")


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
def spawn_hypotheses(
    spawns: Record, beam: Beam, anchor: Record, tempo: Record, model: Model, frame: Record
) -> None:
    totals, parameters = beam.totals[0], model.parameters[0]
    if anchor.quiet_frames > fixed.STOP_FRAMES:
        fall_silent(totals, parameters.stop_rate)
    if anchor.quiet_frames or totals.frame - spawns.last_frame < fixed.SPAWN_GAP:
        return
    spawns.last_frame = totals.frame
    spawns.count += 1
    # The longer some music has gone on unexplained, the less likely it is to be this score at all.
    patience = 1 / (1 + anchor.lost_frames / fixed.PATIENCE_FRAMES)
    starting = totals.stopped * fixed.STARTS * patience
    returning = totals.lost * parameters.return_rate * patience
    if starting + returning > fixed.WORTH_SPAWNING * totals.floor:
        prior = _prior(anchor, model, totals.frame, starting, returning, patience)
        # Other groups and other keys are tried near the anchor each time, and over the whole score by turns.
        count, keys = len(model.segments.place) - 1, 2 * anchor.most_shift
        for turn in range(GROUPS + keys):
            if turn < GROUPS:
                shift, group = anchor.shift, (anchor.group + turn) % GROUPS
                chance = (1 - anchor.other_shifts) * (parameters.one_hand if turn and group else 1.0)
                everywhere = turn in (0, 1 + spawns.count % (GROUPS - 1)) or group == 0
            else:
                key = turn - GROUPS
                shift, group = (
                    (anchor.shift + anchor.most_shift + key + 1) % (keys + 1) - anchor.most_shift,
                    0,
                )
                chance, everywhere = anchor.other_shifts / keys, key == spawns.count % keys
            near = anchor.segment, min(anchor.segment + fixed.NEAR_SEGMENTS, count)
            _scan(
                beam,
                anchor,
                tempo,
                model,
                frame,
                (0, count) if everywhere else near,
                shift,
                group,
                chance,
                prior,
            )
    take_for_spawning(totals, starting, returning, totals.stopped * fixed.STRAYS)


@inner
def _prior(
    anchor: Record, model: Model, now: int, starting: float, returning: float, patience: float
) -> _Prior:
    segments, parameters = model.segments, model.parameters[0]
    stopped = starting / (starting + returning)
    # After a short hesitation a player goes on. It takes time to decide on another place.
    free = 1 / (1 + (parameters.jump_frames / max(now - anchor.due, fixed.STOP_FRAMES)) ** 3)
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
    while reach < last and segments.optional[reach] and not segments.struck[reach]:
        reach += 1  # past cue notes, to the player's own entry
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
    anchor: Record,
    tempo: Record,
    model: Model,
    frame: Record,
    span: tuple[int, int],
    shift: int,
    group: int,
    chance: float,
    prior: _Prior,
) -> None:
    """Spawn a hypothesis at each segment of the span whose attack matches the frame."""
    totals, segments, parameters = beam.totals[0], model.segments, model.parameters[0]
    missed = missed_weight(model.templates, 1 - prior.stopped)
    least = max(totals.floor / prior.weight, fixed.FAINTEST_SPAWN) / chance
    for segment in range(span[0], span[1]):
        nats = missed * attack_match(model.templates, frame, segment, group, shift, CLEAR_ONSET)
        if nats <= 0 or is_full(beam):
            continue
        bars = segments.bar[segment] - segments.bar[anchor.segment]
        near = prior.near / (1 + (bars / (fixed.AHEAD_BARS if bars > 0 else fixed.BACK_BARS)) ** 2)
        is_onward = anchor.segment <= segment <= prior.reach
        here = segments.entry[segment] * (prior.far + near) + prior.onward * is_onward
        here += prior.favourite * ((segment == anchor.top) + (segment == anchor.take_start))
        weight = here * math.exp(nats)
        if weight > least:
            new = beam.hypotheses[add_hypothesis(beam, segment, shift, group)]
            new.age, new.restart, new.weight = CLEAR_AGE, True, prior.weight * chance * weight
            new.jumped, new.born = not is_onward, totals.frame - CLEAR_AGE
            # Far away, the music may have another tempo.
            new.tempo = tempo.mean
            new.variance = min(
                tempo.variance * (1 + abs(bars) / fixed.FAR_TEMPO_BARS), parameters.first_variance
            )
            new.ratio = parameters.surprise_cost * min(
                math.log(here * chance * prior.patience / fixed.LIKELY), 0.0
            )
            # Among many bars of other music, a few will match by chance.
            new.ratio -= min(parameters.suspicion * unexplained(anchor), parameters.most_suspicion)
            new.parents[0] = totals.stopped_node if prior.stopped > 0.5 else totals.lost_node
            new.shares[0] = 1.0
            predict_duration(new, segments, parameters)
