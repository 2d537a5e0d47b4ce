"""Reads one place off the beam, and says how far it can be trusted."""

import math

from follower._support.jit import inner
from follower.position import FRAMES_PER_SECOND, State
from follower.reference.segments import Events
from follower.tracking.forward import STOP_FRAMES
from follower.tracking.jumps import fork_between
from follower.tracking.parameters import Settings
from follower.tracking.restarts import unexplained
from follower.tracking.state import Beam, Forks, Record

STATES = (State.WAITING, State.FOLLOWING, State.SEARCHING)
WAITING, FOLLOWING, SEARCHING = range(3)

_SHORT_OF = 0.01  # quarters by which the position waits before the next event
_FAINT = 1e-4
_LOYALTY = 2.0  # a rival must be this many times as likely as the place shown
_SHOWN, _FOLLOWED = 0.2, 0.4  # confidence
_GRACE_FRAMES = 10  # of doubt before the state changes
_KEY_KNOWN = 0.002  # the chance of another key once one has been followed
_LEAP_BARS = 12.0
_LONGEST_WAIT = 3.0 * FRAMES_PER_SECOND
_TRIAL_SHARE, _LONGEST_TRIAL = 0.6, 5.0 * FRAMES_PER_SECOND  # of the time that music went unexplained
_FORGIVING = 0.98  # what each sure frame leaves of that time
_HURRY = 1.3


@inner
def believe(beam: Beam, events: Events, forks: Forks, row: Record, settings: Settings) -> None:
    mind = beam.mind[0]
    heaviest = beam.paths[_heaviest(beam, events, settings)]
    event, confidence, tempo, run = _gather(beam, heaviest, events, settings)
    nearby = 0.0
    for index in range(mind.paths):
        path = beam.paths[index]
        if path.weight > _FAINT and _are_near(path.event, event, events, forks, settings):
            nearby += path.weight
    shown = confidence > _SHOWN and run >= 0
    trusted = shown and run > settings.sure_run and nearby > settings.sure_share * (1 - mind.stopped)
    if shown:
        place = _place_in(beam, event, events, settings)
        if not _are_near(event, mind.shown_event, events, forks, settings):
            mind.steady_frames = 0
        mind.place, mind.shown_event, mind.shown_tempo = place, event, tempo
    steadiness = mind.steady_frames + (1 if trusted else -1) if shown else 0
    mind.steady_frames = min(max(steadiness, 0), 2 * settings.sure_frames)
    row.sure = trusted and mind.steady_frames >= settings.sure_frames and not _vetoed(beam, heaviest, events)
    if row.sure:
        _anchor(mind, event, heaviest, events)
        for index in range(mind.paths if heaviest.leapt else 0):
            beam.paths[index].leapt &= not _are_near(beam.paths[index].event, event, events, forks, settings)
    else:
        _drift(mind, events, settings)
    _name_state(mind, shown and confidence > _FOLLOWED)
    row.place, row.state, row.confidence = mind.place, mind.state, min(confidence, 1.0) if shown else 0.0
    row.tempo = 60 * FRAMES_PER_SECOND * math.exp(-mind.shown_tempo - events.pace[mind.shown_event])


@inner
def _are_near(event: int, other: int, events: Events, forks: Forks, settings: Settings) -> bool:
    """A doubt between places this near does not change the page, unless the route forks between them."""
    close = abs(event - other) <= 1 or abs(events.bar[event] - events.bar[other]) <= settings.sure_bars
    return bool(close and not fork_between(forks, event, other))


@inner
def _gather(
    beam: Beam, heaviest: Record, events: Events, settings: Settings
) -> tuple[int, float, float, float]:
    """Of the paths within a beat of the heaviest: their median event, weight, tempo and run."""
    centre, beat = _place(heaviest, events, settings), events.beat[heaviest.event]
    first, last = len(beam.masses), -1
    weight, tempo, run = 1e-12, 0.0, 0.0
    for index in range(beam.mind[0].paths):
        path = beam.paths[index]
        if path.weight > _FAINT and abs(_place(path, events, settings) - centre) <= beat:
            beam.masses[path.event] += path.weight
            first, last = min(first, path.event), max(last, path.event)
            weight += path.weight
            tempo += path.weight * path.tempo
            run += path.weight * path.run
    median, later = heaviest.event, 0.0
    for event in range(last, first - 1, -1):
        if later < settings.quantile * weight:
            median = event
        later += beam.masses[event]
        beam.masses[event] = 0.0
    return median, weight, tempo / weight, run / weight


@inner
def _vetoed(beam: Beam, path: Record, events: Events) -> bool:
    """A new path must outlast a chance match. If it leaps while the music goes on, it must have settled."""
    mind = beam.mind[0]
    if mind.frame - path.born < min(_TRIAL_SHARE * unexplained(mind), _LONGEST_TRIAL):
        return True
    if mind.paused or abs(events.bar[path.event] - events.bar[mind.anchor]) <= _LEAP_BARS:
        return False
    return bool(beam.settled[(mind.settled - 1) % len(beam.settled)].frame < path.born)


@inner
def _drift(mind: Record, events: Events, settings: Settings) -> None:
    """While the place is in doubt, the player may be playing on from the anchor."""
    if mind.quiet_frames < STOP_FRAMES:
        mind.astray_frames += mind.astray
        mind.reach += _HURRY * math.exp(-mind.tempo - events.pace[mind.anchor])
    else:
        mind.astray_frames *= 1 - settings.forgetting
        mind.paused = True


@inner
def _name_state(mind: Record, following: bool) -> None:
    mind.unsure_frames = 0 if following else mind.unsure_frames + 1
    if following:
        mind.state = FOLLOWING
    elif mind.unsure_frames > _GRACE_FRAMES:
        if mind.stopped > 0.5 and mind.quiet_frames > 2 * STOP_FRAMES:
            mind.state = WAITING
        elif mind.stopped < 0.01 and mind.quiet_frames < STOP_FRAMES:
            mind.state = SEARCHING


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
        mind.anchor_due = mind.frame + int(min(path.frames, _LONGEST_WAIT))
    mind.anchor, mind.reach, mind.told = event, events.place[event], False
    mind.astray_frames = math.floor(mind.astray_frames * _FORGIVING)
    mind.shift, mind.hands, mind.other_shifts = path.shift, path.hands, min(mind.other_shifts, _KEY_KNOWN)
    mind.key_heard, mind.paused = True, False
