"""What a hypothesis pays for how its line began, and what a frame adds to its ratio."""

import math
from typing import NamedTuple

from follower._support.arrays import Record
from follower._support.jit import inner
from follower.tracking import parameters as fixed
from follower.tracking.beam import Beam
from follower.tracking.model import Model


class Context(NamedTuple):
    """What the search knew before the present frame."""

    anchor: Record
    performing: bool  # the player has not gone back for minutes
    exercise: float  # the share of the recent onsets that sounded like scales or arpeggios


@inner
def onward_bar(beam: Beam, context: Context, model: Model) -> float:
    """In a performance, the bar of the heaviest line that plays on in time and explains the music, or NaN."""
    parameters = model.parameters[0]
    bar, best = math.nan, parameters.onward_weight
    for index in range(beam.totals[0].count if context.performing else 0):
        line = beam.hypotheses[index]
        plays_on = not line.jumped and line.age < line.duration
        if plays_on and line.weight > best and line.ratio > parameters.sure_ratio:
            bar, best = model.segments.bar[line.segment], line.weight
    return bar


@inner
def toll_of(hypothesis: Record, context: Context, onward: float, model: Model) -> float:
    """In nats for this frame. Of equal passages, the one that needs the least of a jump comes to win."""
    anchor, bar, parameters = context.anchor, model.segments.bar, model.parameters[0]
    # What has not been borne out does not outlast a silence.
    is_silent = anchor.quiet_frames > fixed.STOP_FRAMES and anchor.pitched < fixed.SILENT
    toll = parameters.silence_toll * (is_silent and hypothesis.ratio < 0)
    if hypothesis.jumped:
        is_stumble = abs(bar[hypothesis.origin] - bar[anchor.segment]) <= parameters.sure_bars
        toll += parameters.stumble_toll if is_stumble else parameters.jump_toll
        toll += parameters.far_toll * (abs(bar[hypothesis.segment] - onward) > fixed.LEAP_BARS)
    return float(toll)


@inner
def exercise_share(hypothesis: Record, context: Context, model: Model) -> float:
    """The context's, for a new line that began far away or after a pause. Others are not doubted for it."""
    anchor, bar = context.anchor, model.segments.bar
    has_leapt = hypothesis.jumped and abs(bar[hypothesis.segment] - bar[anchor.segment]) > fixed.LEAP_BARS
    has_paused = not anchor.by_user and anchor.longest_quiet > model.parameters[0].exercise_pause
    return context.exercise if has_leapt or (has_paused and hypothesis.born > anchor.frame) else 0.0


@inner
def ratio_step(hypothesis: Record, nats: float, context: Context, model: Model) -> float:
    """From the nats by which it beat the background in this frame."""
    segment, segments, parameters = hypothesis.segment, model.segments, model.parameters[0]
    if hypothesis.loose:  # other music matches loosely too, so this must keep on beating it clearly
        is_new = hypothesis.age == 0 and segments.struck[segment]
        nats = 0.0 if segments.pulse[segment] else nats - parameters.loose_toll * is_new
    if nats > 0:
        doubt = parameters.exercise_doubt * exercise_share(hypothesis, context, model)
        nats *= max(1 - doubt, parameters.exercise_proof)
    return nats
