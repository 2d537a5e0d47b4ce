"""At an onset, hypotheses are spawned where a player who practises may have gone back to."""

import math

from follower._support.arrays import Record
from follower._support.jit import inner
from follower.observation.interface import Scoring, entry_shortfall, is_struck
from follower.tracking import parameters as fixed
from follower.tracking.anchor import suspicion
from follower.tracking.beam import Beam, is_full
from follower.tracking.model import Model, is_downbeat
from follower.tracking.practice import freshness_of
from follower.tracking.restarts import Onset, freedom_to_jump, next_entry, spawn
from follower.tracking.scorings import scoring_chance


@inner
def spawn_returns(
    practice: Record, beam: Beam, onset: Onset, leading: Record, halted: bool, model: Model
) -> None:
    """Spawn hypotheses at the starts of recent takes, after a rest, and just behind the leader."""
    totals, anchor, segments, parameters = beam.totals[0], onset.anchor, model.segments, model.parameters[0]
    freshness, playing = freshness_of(practice, totals.frame), max(1 - totals.stopped - totals.lost, 0.0)
    patience = 1 / (1 + anchor.lost_frames / fixed.PATIENCE_FRAMES)
    idle = (totals.stopped * parameters.stop_loop + totals.lost * parameters.lost_loop) * patience**2
    # An ensemble stops before it goes back, and a loose match cannot tell a stumble from playing on.
    playing *= (1 - anchor.looseness) ** parameters.ensemble_power
    if not onset.soft:
        _spawn_starts(practice, beam, onset, leading, halted, idle, playing, model)
    entry = next_entry(anchor.segment + 1, anchor.group, model)
    if anchor.key_heard and segments.bar[entry] - segments.bar[anchor.segment] > fixed.SKIPPED_REST_BARS:
        _spawn_groups(beam, onset, model, entry, playing * parameters.skip_rest, leading, True)
    if onset.soft:
        return
    # A stumble goes back by a beat or two, and a new loop to a downbeat close by.
    habit = parameters.first_stumble + freshness * min(practice.stumbles + parameters.loop_stumble, 2.0) / 2
    stumbling = habit * (
        idle + playing * (parameters.halt_stumble if halted else freshness * parameters.flow_stumble)
    )
    segment = anchor.segment
    while segment >= 0 and segments.bar[anchor.segment] - segments.bar[segment] <= fixed.NEW_LOOP_BARS:
        beats = (segments.place[anchor.segment] - segments.place[segment]) / segments.beat[segment]
        share = parameters.new_loop * freshness * segments.entry[segment]
        if beats <= parameters.stumble_beats:
            share += min(segments.length[segment] / segments.beat[segment], 1.0) / parameters.stumble_beats
        _spawn_groups(beam, onset, model, segment, stumbling * share * anchor.key_heard, leading, False)
        segment -= 1


@inner
def _spawn_starts(
    practice: Record, beam: Beam, onset: Onset, leading: Record, halted: bool,
    idle: float, playing: float, model: Model,
) -> None:  # fmt: skip
    """At the starts of recent takes. `idle` is the chance of that from a stop, and `playing` a weight."""
    anchor, segments, parameters = onset.anchor, model.segments, model.parameters[0]
    now, total = beam.totals[0].frame, parameters.loop_doubt
    freshness = freshness_of(practice, now)
    if not practice.last_break:
        idle *= parameters.first_loop * freedom_to_jump(anchor, now, parameters)
    for loop in range(fixed.LOOPS):
        total += practice.counts[loop]
    for loop in range(fixed.LOOPS):
        start, is_loop = practice.starts[loop], practice.returns[loop] > 0
        bars = segments.bar[anchor.segment] - segments.bar[practice.ends[loop]]
        at_end = math.exp(-((bars / parameters.end_bars) ** 2))
        breaking = is_loop * (parameters.halt_loop if halted else parameters.flow_loop)
        breaking *= (parameters.off_end + at_end) * (
            1.0 if loop == practice.latest else parameters.older_loop
        )
        breaking += parameters.halt_start * halted
        chance = practice.counts[loop] / total * (idle + playing * freshness * breaking)
        if halted and loop == practice.latest:  # this must outweigh playing on into a bar that is alike
            chance *= 1 + parameters.loop_habit * at_end * min(practice.returns[loop], fixed.MOST_HABIT)
        expected = is_loop and ((halted and at_end >= fixed.AT_END) or playing < 0.5)
        # The first notes of that take may have gone unheard, or those of this one.
        last = min(start + fixed.BESIDE_START, len(segments.place) - 2)
        for segment in range(max(start - fixed.BESIDE_START, 0), last + 1):
            if abs(segments.place[segment] - segments.place[start]) <= segments.beat[start]:
                share = 1.0 if segment == start or is_downbeat(model, segment) else parameters.beside_start
                _spawn_groups(beam, onset, model, segment, chance * share, leading, expected)


@inner
def _spawn_groups(
    beam: Beam, onset: Onset, model: Model, segment: int, chance: float, leading: Record, expected: bool
) -> None:
    """In the key last heard: all, either hand, whoever played last, and all of them loosely.

    What is `expected` pays no toll against an equal passage that plays on.
    """
    anchor, groups, parameters = onset.anchor, model.templates.groups, model.parameters[0]
    for index in range(5 if chance > beam.totals[0].floor else 0):
        group = anchor.group if index == 3 else index % 4
        if group >= groups or (index == 3 and group < 3) or is_full(beam):
            continue
        scoring: Scoring = anchor.shift, group, index == 4
        prior = chance * scoring_chance(anchor, groups, scoring, parameters)
        # Against the hypotheses that were there for the first frames, it gains only what those missed.
        nats = entry_shortfall(model.templates, onset.frame, segment, scoring)
        weight = prior * math.exp(nats + beam.totals[0].missed[0] + beam.totals[0].missed[1])
        if is_struck(model.templates, segment, group) and weight > beam.totals[0].floor:
            new = spawn(beam, onset, model, segment, scoring, weight)
            credit = parameters.surprise_cost * math.log(prior / parameters.likely_return)
            new.ratio = min(max(credit, -parameters.return_debt), parameters.return_credit) - suspicion(
                anchor, scoring[2], parameters
            )
            back = model.segments.bar[leading.segment] - model.segments.bar[segment]
            if group == anchor.group and -fixed.NEW_LOOP_BARS < back < fixed.STUMBLE_BARS:
                new.ratio = max(new.ratio, leading.ratio - parameters.stumble_debt)  # it is the same playing
            new.parents[0], new.jumped = leading.node, not expected
