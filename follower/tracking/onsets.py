"""Tests whether the leading segment's onset was really heard. Hypotheses also move on by the clock alone."""

from follower._support.arrays import Record, fields
from follower._support.jit import inner
from follower.activations import CLEAR_AGE, OUTPUT_OF_AGE
from follower.observation.interface import attack_match
from follower.tracking.beam import Beam
from follower.tracking.model import Model

ONSET_TEST = fields(segment="i8", heard="?", missed="?")  # its onset, and the one before it


@inner
def was_heard(test: Record, segment: int, beam: Beam, model: Model, frame: Record) -> bool:
    """After an onset that was not heard, one that is does not count yet: it may match by chance."""
    if segment != test.segment:
        test.missed = not test.heard
        test.segment, test.heard = segment, test.heard and not model.segments.struck[segment]
    best, heaviest = 0.0, -1
    for index in range(0 if test.heard else beam.totals[0].count):
        if beam.hypotheses[index].segment == segment and beam.hypotheses[index].weight > best:
            best, heaviest = beam.hypotheses[index].weight, index
    if heaviest >= 0:
        test.heard = _matches(beam.hypotheses[heaviest], model, frame)
    return bool(test.heard and not test.missed)


@inner
def _matches(hypothesis: Record, model: Model, frame: Record) -> bool:
    """It must match clearly, and no worse than a downbeat that the player may have gone back to."""
    segment, group, shift, age = hypothesis.segment, hypothesis.group, hypothesis.shift, hypothesis.age
    if not CLEAR_AGE <= age < len(OUTPUT_OF_AGE):
        return False
    segments, parameters, output = model.segments, model.parameters[0], OUTPUT_OF_AGE[age]
    own = attack_match(model.templates, frame, segment, group, shift, output)
    share = parameters.heard_at_once if age == CLEAR_AGE else parameters.heard_share
    if own < max(parameters.heard_nats, share * frame.best[output]):
        return False
    earlier = segment - 1
    while earlier >= 0 and segments.bar[segment] - segments.bar[earlier] <= parameters.vamp_bars:
        if segments.entry[earlier] > 0.5:  # a bar's first onset
            rival = attack_match(model.templates, frame, earlier, group, shift, output)
            if own < parameters.rival_share * rival:
                return False
        earlier -= 1
    return True
