"""Reads one place off the beam, and says how far it can be trusted."""

import math

from follower.jit import inner
from follower.position import FRAMES_PER_SECOND, State
from follower.reference.events import Events
from follower.tracking.settings import Settings
from follower.tracking.state import Beam, Record
from follower.tracking.warping import STOP_FRAMES

STATES = (State.WAITING, State.FOLLOWING, State.SEARCHING)
WAITING, FOLLOWING, SEARCHING = range(3)

_SHORT_OF = 0.01  # quarters by which the position waits before the next event
_FAINT = 1e-4
_LOYALTY = 2.0  # a rival must be this many times as likely as the place shown
_SHOWN, _FOLLOWED = 0.2, 0.4  # confidence
_GRACE_FRAMES = 10  # of doubt before the state changes
_KEY_KNOWN = 0.002  # the chance of another key once one has been followed
_HURRY = 1.3


@inner
def believe(beam: Beam, events: Events, row: Record, settings: Settings) -> None:
    mind, paths, masses = beam.mind[0], beam.paths, beam.masses
    heaviest = paths[_heaviest(beam, events, settings)]
    centre, beat = _place(heaviest, events, settings), events.beat[heaviest.event]
    first, last = len(masses), -1
    confidence, tempo, run = 1e-12, 0.0, 0.0
    for index in range(mind.paths):
        path = paths[index]
        if path.weight > _FAINT and abs(_place(path, events, settings) - centre) <= beat:
            masses[path.event] += path.weight
            first, last = min(first, path.event), max(last, path.event)
            confidence += path.weight
            tempo += path.weight * path.tempo
            run += path.weight * path.run
    run /= confidence
    event, later = first, 0.0
    for each in range(last, first - 1, -1):
        if later < settings.quantile * confidence:
            event = each
        later += masses[each]
        masses[each] = 0.0
    moved = False
    shown = confidence > _SHOWN and run >= settings.show_run
    if shown:
        place = _place_in(beam, event, events, settings)
        moved = not abs(place - mind.place) <= 2 * beat
        mind.place, mind.shown_tempo = place, tempo / confidence
        mind.shown_pace = events.pace[event]
    trusted = shown and confidence > settings.sure_confidence and run > settings.sure_run
    mind.steady_frames = 0 if moved or not shown else mind.steady_frames + (1 if trusted else -1)
    mind.steady_frames = min(max(mind.steady_frames, 0), 2 * settings.sure_frames)
    row.sure = trusted and mind.steady_frames >= settings.sure_frames
    if row.sure:
        _anchor(mind, event, heaviest, events)
    elif mind.quiet_frames < STOP_FRAMES:
        mind.astray_frames += 1
        mind.reach += _HURRY * math.exp(-mind.tempo - events.pace[mind.anchor])
    else:
        mind.astray_frames *= 0.99
    mind.unsure_frames = 0 if shown and confidence > _FOLLOWED else mind.unsure_frames + 1
    if mind.unsure_frames == 0:
        mind.state = FOLLOWING
    elif mind.unsure_frames > _GRACE_FRAMES:
        if mind.stopped > 0.5 and mind.quiet_frames > 2 * STOP_FRAMES:
            mind.state = WAITING
        elif mind.stopped < 0.01 and mind.unsure_frames > _GRACE_FRAMES and mind.quiet_frames < STOP_FRAMES:
            mind.state = SEARCHING
    row.place, row.state, row.confidence = mind.place, mind.state, min(confidence, 1.0) if shown else 0.0
    row.tempo = 60 * FRAMES_PER_SECOND * math.exp(-mind.shown_tempo - mind.shown_pace)


@inner
def _place(path: Record, events: Events, settings: Settings) -> float:
    """It runs ahead at the path's tempo, a little early, and waits just short of the next event."""
    progress = (path.age + 1) / path.frames * (1 + settings.haste * path.spread)
    length = events.length[path.event]
    return float(events.place[path.event] + min(progress * length, length - min(_SHORT_OF, length / 2)))


@inner
def _place_in(beam: Beam, event: int, events: Events, settings: Settings) -> float:
    weight, place = 0.0, 0.0
    for index in range(beam.mind[0].paths):
        path = beam.paths[index]
        if path.event == event:
            weight += path.weight
            place += path.weight * _place(path, events, settings)
    return place / weight


@inner
def _heaviest(beam: Beam, events: Events, settings: Settings) -> int:
    """The index of the heaviest path, with a lean towards the place shown."""
    mind = beam.mind[0]
    best, heaviest = 0.0, 0
    for index in range(mind.paths):
        path = beam.paths[index]
        if path.weight * _LOYALTY > best:
            shown = abs(_place(path, events, settings) - mind.place) <= events.beat[path.event]
            weight = path.weight * (_LOYALTY if shown else 1.0)
            if weight > best:
                best, heaviest = weight, index
    return heaviest


@inner
def _anchor(mind: Record, event: int, path: Record, events: Events) -> None:
    if event != mind.anchor:
        mind.anchor_frame = mind.frame
    mind.anchor, mind.reach, mind.told, mind.astray_frames = event, events.place[event], False, 0.0
    mind.shift, mind.hands, mind.other_shifts = path.shift, path.hands, min(mind.other_shifts, _KEY_KNOWN)
    mind.key_heard = True
