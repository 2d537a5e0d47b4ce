"""How long an event should last. Each path has its own tempo, which leans on that of the settled path."""

import math

import numpy as np

from follower._support.jit import inner
from follower.position import FRAMES_PER_SECOND
from follower.reference.segments import Events
from follower.tracking.parameters import Settings
from follower.tracking.state import Beam, Record

SETTLED_ONSETS = 20
_FEWEST_ONSETS = 4
_USUAL_GAP_S = 0.22  # between the onsets of most music
_OPENING_EVENTS = 40
_PULL_REACH = 0.45  # of log tempo; further off, the tempo has really changed
_WIDEST_TEMPO = 3.0


def first_tempo(events: Events, marked: bool) -> float:
    """A guess from the note values, and from the marked tempo, which is often far off."""
    gaps = (np.log(events.length) + events.pace)[:_OPENING_EVENTS]
    by_values = math.log(_USUAL_GAP_S) - float(np.median(gaps))
    return math.log(FRAMES_PER_SECOND) + by_values * (0.25 if marked else 0.6)


@inner
def expect(path: Record, events: Events, settings: Settings) -> None:
    """Stretches the event that a path has just entered to that path's tempo."""
    freedom = events.freedom[path.event]
    path.expected = path.tempo + events.pace[path.event] + math.log(events.length[path.event])
    path.expected += freedom * settings.free_stretch
    path.frames = math.exp(path.expected)
    loose = (settings.jitter / max(path.frames, 1.5)) ** 2 + freedom * settings.free_spread**2
    path.spread = math.sqrt(path.doubt + settings.spread**2 + loose)
    path.survival = 1.0


@inner
def survival(lateness: float, settings: Settings) -> float:
    """The chance of lasting this many spreads too long: a blend of Student's t with 2 and 4 degrees."""
    wide, narrow = lateness / math.sqrt(2 + lateness**2), lateness / math.sqrt(4 + lateness**2)
    narrow *= 1.5 - 0.5 * narrow**2
    return 0.5 - 0.5 * (narrow + settings.wide_tails * (wide - narrow))


@inner
def learn(path: Record, frames: int, mind: Record, settings: Settings) -> tuple[float, float]:
    """The tempo and its variance once the event has lasted so long: a Kalman step that distrusts outliers."""
    error = math.log(frames) - path.expected
    outlier = (error / path.spread) ** 2
    noise = (path.spread**2 - path.doubt) * (0.8 + outlier / 5)
    gain = settings.stretch * path.doubt / (path.doubt + noise)
    tempo = path.tempo + gain * error
    seconds = min(frames / FRAMES_PER_SECOND, 2.0)
    away = mind.tempo - tempo
    tempo += away * settings.pull * seconds / (1 + (away / _PULL_REACH) ** 4)
    doubt = path.doubt * (1 - gain) + settings.drift * seconds + settings.surprise * min(outlier, 9.0)
    return min(max(tempo, mind.tempo - _WIDEST_TEMPO), mind.tempo + _WIDEST_TEMPO), min(
        doubt, settings.first_doubt
    )


@inner
def settle_tempo(beam: Beam, events: Events, settings: Settings) -> None:
    """The time that the last settled onsets took, over their written length. Long waits are cut short."""
    mind, room = beam.mind[0], len(beam.settled)
    played, written, count = 0.0, 0.0, 0
    for back in range(1, min(SETTLED_ONSETS, mind.settled - 1) + 1):
        later, earlier = (
            beam.settled[(mind.settled - back) % room],
            beam.settled[(mind.settled - back - 1) % room],
        )
        if later.restart or later.run < settings.sure_run or events.section[later.event]:
            break
        if later.event == earlier.event + 1 and events.freedom[earlier.event] == 0:
            length = events.length[earlier.event] * math.exp(events.pace[earlier.event])
            played += min(later.frame - earlier.frame, 3 * length * math.exp(mind.shown_tempo))
            written += length
            count += 1
    if count >= _FEWEST_ONSETS and played > 0 and settings.stretch:
        mind.tempo, mind.tempo_doubt = math.log(played / written), settings.restart_doubt
