"""On a clear onset, new paths are offered wherever a player who has stopped or strayed may be."""

import math
from typing import NamedTuple

from follower._support.jit import inner
from follower.features.spectra import Floats
from follower.note_network.layers import ONSET_AGES
from follower.observation.evidence import match, rows_of
from follower.observation.templates import Templates
from follower.position import FRAMES_PER_SECOND
from follower.reference.rendering import ATTACK, CLEAR_ONSET
from follower.reference.segments import HANDS, Events
from follower.tracking.forward import STOP_FRAMES, begin
from follower.tracking.parameters import Settings
from follower.tracking.state import Beam, Record
from follower.tracking.tempo import expect

_AGE = ONSET_AGES[CLEAR_ONSET][0]
_OFFER_GAP = 4  # frames
_BACK_BARS, _AHEAD_BARS = 6.0, 2.0  # how far a restart usually lies from the last sure place
_FAVOURITE = 0.05  # the chance of the top of the score, and of where the last take began
_TOLD = 0.8  # the chance that a player starts where they said
_STARTS, _STRAYS = 0.5, 0.2  # what an onset after a stop turns out to be; otherwise it was a noise
_PATIENCE_FRAMES = 10.0 * FRAMES_PER_SECOND
_TALK_FRAMES = 100.0
_LIKELY = 0.1  # a start this likely costs a path nothing
_NEAR_EVENTS = 48
_FAINTEST = 1e-7  # of the weight on offer


class _Offer(NamedTuple):
    """The weight on offer, and how it is shared out over the score."""

    weight: float
    stopped: float  # the share of it that comes from a stop, and not from straying
    patience: float
    far: float  # for each bar
    near: float  # for the bar of the anchor
    onward: float  # for each event from the anchor to the reach
    reach: int
    favourite: float


@inner
def offer(
    beam: Beam, events: Events, templates: Templates, evidence: Floats, strength: float, settings: Settings
) -> None:
    mind = beam.mind[0]
    if strength < settings.offer_from:
        _rest(mind, settings)
        return
    mind.quiet_frames = 0
    if mind.frame - mind.last_offer < _OFFER_GAP:
        return
    mind.last_offer = mind.frame
    mind.offers += 1
    # The longer some music has gone on unexplained, the less likely it is to be this score at all.
    patience = 1 / (1 + mind.astray_frames / _PATIENCE_FRAMES)
    starting, returning = mind.stopped * _STARTS * patience, mind.astray * settings.return_rate * patience
    if starting + returning > 100 * mind.floor:
        shares = _share_out(mind, events, starting, returning, patience, settings)
        # Other hands and other keys are tried near the anchor each time, and over the whole score by turns.
        count, keys = len(events.place) - 1, 2 * mind.most_shift
        for turn in range(HANDS + keys):
            if turn < HANDS:
                shift, hands = mind.shift, (mind.hands + turn) % HANDS
                chance = (1 - mind.other_shifts) * (settings.one_hand if turn and hands else 1.0)
                everywhere = turn in (0, 1 + mind.offers % (HANDS - 1)) or hands == 0
            else:
                key = turn - HANDS
                shift, hands = (mind.shift + mind.most_shift + key + 1) % (keys + 1) - mind.most_shift, 0
                chance, everywhere = mind.other_shifts / keys, key == mind.offers % keys
            span = (0, count) if everywhere else (mind.anchor, min(mind.anchor + _NEAR_EVENTS, count))
            _scan(beam, events, templates, evidence, span, shift, hands, chance, shares, settings)
    if mind.stopped * _STRAYS > mind.astray:
        mind.astray_node = mind.stopped_node
    mind.astray += mind.stopped * _STRAYS - returning
    mind.stopped -= mind.stopped * _STRAYS + starting


@inner
def unexplained(mind: Record) -> float:
    """Frames of music that no path has explained, beyond the few that talk accounts for."""
    return float(max(mind.astray_frames - _TALK_FRAMES, 0.0))


@inner
def _rest(mind: Record, settings: Settings) -> None:
    """In silence, other music turns into a stop."""
    mind.quiet_frames += 1
    if mind.quiet_frames > STOP_FRAMES:
        resting = mind.astray * settings.stop_rate
        if resting > 0.01 * mind.stopped:
            mind.stopped_node = mind.astray_node
        mind.stopped += resting
        mind.astray -= resting


@inner
def _share_out(
    mind: Record, events: Events, starting: float, returning: float, patience: float, settings: Settings
) -> _Offer:
    stopped = starting / (starting + returning)
    # After a short hesitation a player goes on. It takes time to decide on another place.
    free = 1 / (1 + (settings.leap_frames / max(mind.frame - mind.anchor_due, STOP_FRAMES)) ** 3)
    far = free * (stopped * settings.stop_far + (1 - stopped) * (settings.stray_far + 0.3 * (1 - patience)))
    near = (0.1 + 0.9 * free) * (stopped * settings.stop_near + (1 - stopped) * settings.stray_near)
    if mind.told:
        far, near = (1 - _TOLD * patience) * (0.1 + 0.6 * stopped), (1 - _TOLD * patience) * 0.3
    reach = mind.anchor + (0 if mind.told else 2)
    while reach + 1 < len(events.place) and events.place[reach + 1] <= mind.reach:
        reach += 1
    while reach + 1 < len(events.place) and events.optional[reach] and not events.struck[reach]:
        reach += 1  # past cue notes, to the player's own entry
    return _Offer(
        starting + returning,
        stopped,
        patience,
        far / max(events.bar[-1], 1.0),
        near / (math.pi / 2 * (_BACK_BARS + _AHEAD_BARS)),
        max(1 - far - near, 0.05) / (reach - mind.anchor + 1),
        reach,
        _FAVOURITE * stopped * free,
    )


@inner
def _scan(
    beam: Beam,
    events: Events,
    templates: Templates,
    evidence: Floats,
    span: tuple[int, int],
    shift: int,
    hands: int,
    chance: float,
    shares: _Offer,
    settings: Settings,
) -> None:
    mind, paths = beam.mind[0], beam.paths
    # The first frames of this onset are past, and other music has had its credit for them.
    past = settings.onset_weights[0] + settings.onset_weights[1]
    past *= 1 - settings.other_music * (1 - shares.stopped)
    least = max(mind.floor / shares.weight, _FAINTEST) / chance
    for event in range(span[0], span[1]):
        nats = past * match(
            templates, rows_of(templates, event, hands) + ATTACK, shift, evidence, CLEAR_ONSET
        )
        if nats <= 0 or mind.paths == len(paths):
            continue
        bars = events.bar[event] - events.bar[mind.anchor]
        near = shares.near / (1 + (bars / (_AHEAD_BARS if bars > 0 else _BACK_BARS)) ** 2)
        prior = events.entry[event] * (shares.far + near) + shares.onward * (
            mind.anchor <= event <= shares.reach
        )
        prior += shares.favourite * ((event == mind.top) + (event == mind.take_start))
        weight = prior * math.exp(nats)
        if weight > least:
            path = paths[mind.paths]
            mind.paths += 1
            begin(path, event, shift, hands)
            path.age, path.restart, path.weight = _AGE, True, shares.weight * chance * weight
            # Far away, the music may have another tempo.
            path.doubt = min(mind.tempo_doubt * (1 + abs(bars) / (4 * _BACK_BARS)), settings.first_doubt)
            path.leapt = not mind.anchor <= event <= shares.reach
            path.tempo, path.born = mind.tempo, mind.frame - _AGE
            path.run = settings.surprise_cost * min(math.log(prior * chance * shares.patience / _LIKELY), 0.0)
            # Among many bars of other music, a few will match by chance.
            path.run -= min(settings.suspicion * unexplained(mind), settings.most_suspicion)
            path.parents[0] = mind.stopped_node if shares.stopped > 0.5 else mind.astray_node
            path.shares[0] = 1.0
            expect(path, events, settings)
