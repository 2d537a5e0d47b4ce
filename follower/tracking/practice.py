"""Learns where this session's takes begin and end, and how often the player stumbles."""

import math
from typing import NamedTuple

import numpy as np

from follower._support.arrays import Indices, Record, Records, fields
from follower._support.jit import inner
from follower.observation.interface import attack_likeness
from follower.tracking import parameters as fixed
from follower.tracking.model import Model, is_downbeat
from follower.tracking.restarts import next_entry

_PRACTICE = fields(
    starts=("i8", fixed.LOOPS),  # segments where takes began
    ends=("i8", fixed.LOOPS),  # where the playing had broken off before
    counts=("f8", fixed.LOOPS),  # how often; older takes count less
    stumbles="f8",  # likewise
    returns=("i8", fixed.LOOPS),  # times on end that the player went back from that end to that start
    looped="i8",  # the last frame in which the player was in any loop
    latest="i8",  # the loop of the present take
    at_end="?",  # the leading place is where that has ended before
    born="i8",  # of the line that was last followed
    origin="i8",  # the segment where it began
    segment="i8",  # that it had reached
    source="i8",  # and that the playing had reached when that line began
    last_break="i8",  # its frame
    practising="?",  # that was in the last minutes
)


class Practice(NamedTuple):
    state: Records  # one
    before: Records  # the same before the last line, which may turn out to have been in an equal passage
    followed: Indices  # a ring: the segment at each recent frame


def no_practice() -> Practice:
    return Practice(np.zeros(1, _PRACTICE), np.zeros(1, _PRACTICE), np.zeros(fixed.FOLLOWED_FRAMES, np.int64))


@inner
def learn_takes(practice: Practice, hypothesis: Record, now: int, late: int, model: Model) -> None:
    """Call it with the leading hypothesis, once that has clearly beaten the background.

    `late` is the last frame of a halt. A short way back without one is the tracker's own slip.
    """
    state, bar, born = practice.state[0], model.segments.bar, hypothesis.born
    source = practice.followed[max(born - 1, now + 1 - len(practice.followed)) % len(practice.followed)]
    is_elsewhere = abs(bar[hypothesis.segment] - bar[state.segment]) >= fixed.STUMBLE_BARS
    is_rival = state.born and is_elsewhere and hypothesis.origin != state.origin
    if is_rival and born - state.born < min(now - born, model.parameters[0].twin_frames):
        # Both lines explained the same playing, so what was learned from the other one is taken back.
        source = state.source
        practice.state[0] = practice.before[0]
    if born > state.born + (fixed.STOP_FRAMES if state.born else 0):
        practice.before[0] = state
        back = bar[source] - bar[hypothesis.origin]
        is_far = back >= fixed.STUMBLE_BARS or back < -fixed.AHEAD_BARS or not state.born
        # A written repeat may be picked up afresh after a breath, and is no new take.
        if is_far and not _is_written(source, hypothesis.origin, model):
            start, end = hypothesis.origin, source
            if back > 0 and now - len(practice.followed) < late < born - fixed.STOP_FRAMES:
                start, end = _without_overrun(
                    start, end, practice.followed[late % len(practice.followed)], model
                )
            _add_take(state, start, end, model)
            state.last_break = now if back > 0 else state.last_break
        elif not is_far and back > 0 and late >= born - fixed.STOP_FRAMES:
            state.stumbles, state.last_break = state.stumbles * freshness_of(state, now) + 1, now
        state.born, state.origin, state.source = born, hypothesis.origin, source
    state.segment = hypothesis.segment


@inner
def _without_overrun(start: int, end: int, halted: int, model: Model) -> tuple[int, int]:
    """The start of a take and the end of the last, if the player had already begun again at a halt.

    When the bar after a loop begins like the loop, the tracker runs on into it and jumps back late.
    """
    segments = model.segments
    resumed = _downbeat_near(segments.place[halted] + segments.length[halted], halted, model)
    if resumed < 0 or not 0 < segments.bar[end] - segments.bar[resumed] <= fixed.OVERRUN_BARS:
        return start, end
    overrun = segments.place[end] + segments.length[end] - segments.place[resumed]
    earlier = _downbeat_near(segments.place[start] - overrun, start, model)
    if not 0 <= earlier < resumed or attack_likeness(model.templates, earlier, resumed) < fixed.ALIKE:
        return start, end
    return earlier, resumed - 1


@inner
def _downbeat_near(place: float, segment: int, model: Model) -> int:
    """The first note of a bar within a beat of a place, or -1. `segment` tells the beat."""
    segments = model.segments
    first = np.searchsorted(segments.place, place - segments.beat[segment])
    for index in range(first, np.searchsorted(segments.place, place + segments.beat[segment])):
        if is_downbeat(model, index):
            return index
    return -1


@inner
def _is_written(source: int, target: int, model: Model) -> bool:
    """Whether the score has a jump from near one segment, or from the rest after it, to near the other."""
    edges, bar = model.edges, model.segments.bar
    first = np.searchsorted(bar, bar[source] - fixed.JUMP_FROM_BARS)
    last = max(np.searchsorted(bar, bar[source] + fixed.JUMP_FROM_BARS), next_entry(source + 1, 0, model) + 1)
    for edge in range(edges.first[first], edges.first[last]):
        if abs(bar[edges.target[edge]] - bar[target]) <= 1 and edges.chance[edge] > fixed.LIKELY:
            return True
    return False


@inner
def _add_take(practice: Record, start: int, end: int, model: Model) -> None:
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
    bars = abs(segments.bar[practice.ends[chosen]] - segments.bar[end])
    again = is_known and bars <= model.parameters[0].end_bars
    is_loop = 0 < segments.bar[end] - segments.bar[start] <= fixed.LONGEST_LOOP_BARS
    practice.returns[chosen] = is_loop * (practice.returns[chosen] * again + 1)
    practice.ends[chosen], practice.latest = end, chosen


@inner
def watch_loop(session: Practice, leader: Record, now: int, model: Model) -> None:
    """Call it for each frame, to note whether the playing is at the end of its loop, or has gone on."""
    parameters, practice = model.parameters[0], session.state[0]
    loop, session.followed[now % len(session.followed)] = practice.latest, practice.segment
    practice.practising = freshness_of(practice, now) >= fixed.PERFORMING
    beyond = model.segments.bar[leader.segment] - model.segments.bar[practice.ends[loop]]
    if leader.sure and beyond > 2 * parameters.end_bars:
        practice.returns[loop] = 0
    if practice.returns[loop] > 1:
        practice.looped = now
    practice.at_end = practice.returns[loop] > 0 and -parameters.end_early <= beyond <= parameters.end_bars


@inner
def freshness_of(practice: Record, now: int) -> float:
    """1 just after the player has gone back, and 0 if they never have."""
    return math.exp((practice.last_break - now) / fixed.PRACTICE_FRAMES) if practice.last_break else 0.0
