"""Learns where this session's takes begin and end, and expects the player to go back there, or to stumble."""

import math

import numpy as np

from follower._support.arrays import Record, fields
from follower._support.jit import inner
from follower.observation.interface import Scoring, entry_shortfall, is_struck
from follower.tracking import parameters as fixed
from follower.tracking.anchor import suspicion
from follower.tracking.beam import Beam, is_full
from follower.tracking.model import Model
from follower.tracking.restarts import Onset, next_entry, spawn
from follower.tracking.scorings import scoring_chance

PRACTICE = fields(
    starts=("i8", fixed.LOOPS),  # segments where takes began
    ends=("i8", fixed.LOOPS),  # where the playing had broken off before
    counts=("f8", fixed.LOOPS),  # how often; older takes count less
    stumbles="f8",  # likewise
    returns=("i8", fixed.LOOPS),  # times on end that the player went back from that end to that start
    looped="i8",  # the last frame in which the player was in any loop
    latest="i8",  # the loop of the present take
    at_end="?",  # the leading place is where that has ended before
    born="i8",  # of the line that was last followed
    segment="i8",  # that it had reached
    last_break="i8",  # its frame
)


@inner
def learn_takes(practice: Record, hypothesis: Record, now: int, late: int, model: Model) -> None:
    """Call it with the leading hypothesis, once that has clearly beaten the background.

    `late` is the last frame of a halt. A short way back without one is the tracker's own slip.
    """
    segments, origin = model.segments, hypothesis.origin
    back = segments.bar[practice.segment] - segments.bar[origin]
    if practice.born and abs(hypothesis.born - practice.born) <= fixed.STOP_FRAMES:
        if abs(segments.bar[hypothesis.segment] - segments.bar[practice.segment]) > fixed.AHEAD_BARS:
            practice.starts[practice.latest] = origin  # the take was in an equal passage all along
    elif hypothesis.born > practice.born:
        is_far = back >= fixed.STUMBLE_BARS or back < -fixed.AHEAD_BARS or not practice.born
        # A written repeat may be picked up afresh after a breath, and is no new take.
        if is_far and not _is_written(practice.segment, origin, model):
            _add_take(practice, origin, back > 0, model)
            practice.last_break = now if back > 0 else practice.last_break
        elif not is_far and back > 0 and late >= hypothesis.born - fixed.STOP_FRAMES:
            practice.stumbles, practice.last_break = practice.stumbles * _freshness(practice, now) + 1, now
        practice.born = hypothesis.born
    practice.segment = hypothesis.segment


@inner
def _is_written(source: int, target: int, model: Model) -> bool:
    """Whether the score has a jump from near one segment to near the other."""
    edges, bar = model.edges, model.segments.bar
    first = np.searchsorted(bar, bar[source] - fixed.JUMP_FROM_BARS)
    last = np.searchsorted(bar, bar[source] + fixed.JUMP_FROM_BARS)
    for edge in range(edges.first[first], edges.first[last]):
        if abs(bar[edges.target[edge]] - bar[target]) <= 1 and edges.chance[edge] > fixed.LIKELY:
            return True
    return False


@inner
def _add_take(practice: Record, start: int, went_back: bool, model: Model) -> None:
    """Two takes that begin within a beat or so are one loop: the first notes may have gone unheard."""
    segments, chosen, is_known = model.segments, 0, False
    for loop in range(fixed.LOOPS):
        practice.counts[loop] *= model.parameters[0].loop_memory
        apart = abs(segments.place[practice.starts[loop]] - segments.place[start])
        if practice.counts[loop] > 0 and apart <= fixed.SAME_START_BEATS * segments.beat[start]:
            chosen, is_known = loop, True
        elif not is_known and practice.counts[loop] < practice.counts[chosen]:
            chosen = loop
    if not is_known or segments.entry[start] >= segments.entry[practice.starts[chosen]]:
        practice.starts[chosen] = start
    practice.counts[chosen] = practice.counts[chosen] * is_known + 1
    bars = abs(segments.bar[practice.ends[chosen]] - segments.bar[practice.segment])
    again = is_known and bars <= model.parameters[0].end_bars
    is_loop = went_back and segments.bar[practice.segment] - segments.bar[start] <= fixed.LONGEST_LOOP_BARS
    practice.returns[chosen] = is_loop * (practice.returns[chosen] * again + 1)
    practice.ends[chosen], practice.latest = practice.segment, chosen


@inner
def watch_loop(practice: Record, leader: Record, now: int, model: Model) -> None:
    """Call it for each frame, to note whether the playing is at the end of its loop, or has gone on."""
    parameters, loop = model.parameters[0], practice.latest
    beyond = model.segments.bar[leader.segment] - model.segments.bar[practice.ends[loop]]
    if leader.sure and beyond > 2 * parameters.end_bars:
        practice.returns[loop] = 0
    if practice.returns[loop] > 1:
        practice.looped = now
    practice.at_end = practice.returns[loop] > 0 and -parameters.end_early <= beyond <= parameters.end_bars


@inner
def _freshness(practice: Record, now: int) -> float:
    """1 just after the player has gone back, and 0 if they never have."""
    return math.exp((practice.last_break - now) / fixed.PRACTICE_FRAMES) if practice.last_break else 0.0


@inner
def is_performing(practice: Record, now: int) -> bool:
    """Whether the player has not gone back for minutes."""
    return _freshness(practice, now) < fixed.PERFORMING


@inner
def spawn_returns(
    practice: Record, beam: Beam, onset: Onset, leading: Record, halted: bool, model: Model
) -> None:
    """Spawn hypotheses at the starts of recent takes, after a rest, and just behind the leader."""
    totals, anchor, segments, parameters = beam.totals[0], onset.anchor, model.segments, model.parameters[0]
    freshness, playing = _freshness(practice, totals.frame), max(1 - totals.stopped - totals.lost, 0.0)
    patience = 1 / (1 + anchor.lost_frames / fixed.PATIENCE_FRAMES)
    idle = (totals.stopped * parameters.stop_loop + totals.lost * parameters.lost_loop) * patience**2
    # An ensemble stops before it goes back, and a loose match cannot tell a stumble from playing on.
    playing *= (1 - anchor.looseness) ** parameters.ensemble_power
    total = parameters.loop_doubt
    for loop in range(fixed.LOOPS):
        total += practice.counts[loop]
    for loop in range(fixed.LOOPS if practice.last_break and not onset.soft else 0):
        bars = segments.bar[anchor.segment] - segments.bar[practice.ends[loop]]
        at_end = math.exp(-((bars / parameters.end_bars) ** 2))
        breaking = parameters.halt_loop if halted else parameters.flow_loop
        breaking *= freshness * (parameters.off_end + at_end) * (practice.returns[loop] > 0)
        chance = practice.counts[loop] / total * (idle + playing * breaking)
        _spawn_groups(
            beam,
            onset,
            model,
            practice.starts[loop],
            chance,
            leading,
            practice.returns[loop] > 0 and (halted or playing < 0.5),
        )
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
