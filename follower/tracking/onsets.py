"""Tests whether the onset of the event shown was really heard. Paths also move on by the clock alone."""

from follower._support.jit import inner
from follower.features.spectra import Floats
from follower.observation.evidence import OUTPUT_OF_AGE, match, rows_of
from follower.observation.templates import Templates
from follower.reference.rendering import ATTACK, CLEAR_ONSET
from follower.reference.segments import Events
from follower.tracking.parameters import Settings
from follower.tracking.state import Beam, Record

_FIRST_AGE = OUTPUT_OF_AGE.index(CLEAR_ONSET)


@inner
def was_heard(
    beam: Beam, events: Events, templates: Templates, evidence: Floats, strengths: Floats, settings: Settings
) -> bool:
    """After an onset that was not heard, one that is does not count yet: it may match by chance."""
    mind = beam.mind[0]
    event = mind.shown_event
    if event != mind.tested_event:
        mind.missed = not mind.heard
        mind.tested_event, mind.heard = event, mind.heard and not events.struck[event]
    best, heaviest = 0.0, -1
    for index in range(0 if mind.heard else mind.paths):
        if beam.paths[index].event == event and beam.paths[index].weight > best:
            best, heaviest = beam.paths[index].weight, index
    if heaviest >= 0:
        mind.heard = _matches(beam.paths[heaviest], events, templates, evidence, strengths, settings)
    return bool(mind.heard and not mind.missed)


@inner
def _matches(
    path: Record,
    events: Events,
    templates: Templates,
    evidence: Floats,
    strengths: Floats,
    settings: Settings,
) -> bool:
    """It must match clearly, and no worse than a downbeat that the player may have gone back to."""
    if not _FIRST_AGE <= path.age < len(OUTPUT_OF_AGE):
        return False
    output = OUTPUT_OF_AGE[path.age]
    own = match(templates, rows_of(templates, path.event, path.hands) + ATTACK, path.shift, evidence, output)
    if path.age == _FIRST_AGE and own < settings.heard_at_once * strengths[output]:
        return False
    if own < max(settings.heard_nats, settings.heard_share * strengths[output]):
        return False
    earlier = path.event - 1
    while earlier >= 0 and events.bar[path.event] - events.bar[earlier] <= settings.vamp_bars:
        row = rows_of(templates, earlier, path.hands) + ATTACK
        is_downbeat = events.entry[earlier] > 0.5
        if is_downbeat and own < settings.rival_share * match(templates, row, path.shift, evidence, output):
            return False
        earlier -= 1
    return True
