"""Tests whether the leading segment's onset was really heard. Hypotheses also move on by the clock alone."""

from follower._support.arrays import Record, fields
from follower._support.jit import inner
from follower.activations import CLEAR_AGE, CLEAR_ONSET, HELD, OUTPUT_OF_AGE
from follower.observation.interface import attack_match, is_struck
from follower.tracking.beam import Beam
from follower.tracking.model import Model, is_downbeat

ONSET_TEST = fields(segment="i8", heard="?", owed="i8")  # its onset, and how many more must be heard


@inner
def was_heard(test: Record, segment: int, group: int, beam: Beam, model: Model, frame: Record) -> bool:
    """After an onset that was not heard, the next may match by chance, and two if the place slips back."""
    if segment != test.segment:
        test.owed = max(test.owed - 1, 0) if test.heard else max(test.owed, 1 + (segment < test.segment))
        test.segment, test.heard = (
            segment,
            test.heard
            and not (model.segments.struck[segment] and is_struck(model.templates, segment, group)),
        )
    best, heaviest = 0.0, -1
    for index in range(0 if test.heard else beam.totals[0].count):
        if beam.hypotheses[index].segment == segment and beam.hypotheses[index].weight > best:
            best, heaviest = beam.hypotheses[index].weight, index
    if heaviest >= 0:
        test.heard = _matches(beam.hypotheses[heaviest], model, frame)
    return bool(test.heard and not test.owed)


@inner
def _matches(hypothesis: Record, model: Model, frame: Record) -> bool:
    """It must match clearly, and no worse than a downbeat that the player may have gone back to."""
    segment, age = hypothesis.segment, hypothesis.age
    if not CLEAR_AGE <= age < len(OUTPUT_OF_AGE):
        return False
    segments, parameters, output = model.segments, model.parameters[0], OUTPUT_OF_AGE[age]
    own = _match(hypothesis, segment, output, model, frame)
    share = parameters.heard_at_once if age == CLEAR_AGE else parameters.heard_share
    least = (
        parameters.heard_loosely
        if hypothesis.loose
        else max(parameters.heard_nats, share * frame.best[output])
    )
    if own < least:
        return False
    rival_share = parameters.rival_share if output == CLEAR_ONSET else parameters.late_rival_share
    earlier = segment - 1
    while earlier >= 0 and segments.bar[segment] - segments.bar[earlier] <= parameters.vamp_bars:
        rival = _match(hypothesis, earlier, output, model, frame) if is_downbeat(model, earlier) else own
        if rival != own and own < rival_share * rival:  # nothing could tell an equal chord apart
            return False
        earlier -= 1
    return True


@inner
def _match(hypothesis: Record, segment: int, output: int, model: Model, frame: Record) -> float:
    """A soft entry in an ensemble shows only as a new held pitch."""
    group, shift, loose = hypothesis.group, hypothesis.shift, hypothesis.loose
    match = attack_match(model.templates, frame, segment, group, shift, loose, output)
    if loose and output == HELD - 1:
        return max(match, attack_match(model.templates, frame, segment, group, shift, loose, HELD))
    return match
