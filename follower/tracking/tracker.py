"""The tracker: from what is heard in each frame to a place in the score."""

from collections.abc import Iterator

import numpy as np

from follower._support.jit import kernel
from follower.features.spectra import Floats
from follower.note_network.layers import HELD, OUTPUTS
from follower.observation.evidence import EVIDENCE_SHAPE, weigh
from follower.observation.templates import Templates
from follower.reference.rendering import CLEAR_ONSET
from follower.reference.segments import Events
from follower.score.model import EPSILON
from follower.score.route import Navigator
from follower.tracking.estimate import WAITING, believe
from follower.tracking.forward import advance, listen
from follower.tracking.jumps import Junctions
from follower.tracking.onsets import was_heard
from follower.tracking.parameters import Settings
from follower.tracking.restarts import offer
from follower.tracking.smoothing import settle
from follower.tracking.state import NO_NODE, ROW, Beam, Forks, Records
from follower.tracking.tempo import first_tempo, settle_tempo

_OTHER_KEYS = 0.1  # the chance, before any music, that it is not played in the written key
_NODES_A_FRAME = 1024
_SPARE_FRAMES = 28  # nodes must outlive the lag, until the next settling
_SETTLINGS_A_LAG = 10
_DOUBTED = 1e-6  # what is left of a path's weight when the player points elsewhere


class Tracker:
    """Tries keys up to `most_shift` semitones away. `marked` says that the score has tempo marks."""

    def __init__(
        self,
        events: Events,
        templates: Templates,
        navigator: Navigator,
        *,
        marked: bool,
        most_shift: int,
        settings: Settings,
    ) -> None:
        self.events = events
        self._templates = templates
        self._settings = settings
        self._junctions = Junctions(navigator, events)
        self._beam = Beam.empty(len(events.place), (int(settings.lag) + _SPARE_FRAMES) * _NODES_A_FRAME)
        self._mind = mind = self._beam.mind[0]
        mind["most_shift"], mind["other_shifts"] = most_shift, _OTHER_KEYS if most_shift else 0.0
        mind["tempo"] = mind["shown_tempo"] = first_tempo(events, marked)
        mind["tempo_doubt"] = settings.first_doubt
        mind["top"], mind["place"] = np.argmax(events.entry > 0), np.nan
        self._wait_at(int(mind["top"]))
        self._read = 0

    @property
    def shift(self) -> int | None:
        """Semitones from the score to the playing, once some of it has been followed."""
        return int(self._mind["shift"]) if self._mind["key_heard"] else None

    def follow(self, odds: Floats) -> Iterator[Records]:
        """Rows for the frames, in batches. The navigator changes only between batches."""
        rows = np.zeros(len(odds), ROW)
        done = 0
        while True:
            arguments = self._beam, self.events, self._templates, self._junctions.forks, self._settings
            count = _track(odds[done:], rows[done:], *arguments)
            yield rows[done : done + count]
            done += count
            if self._mind["route_changed"]:
                self._mind["route_changed"] = False
                source, target = int(self._mind["moved_from"]), int(self._mind["moved_to"])
                if self._junctions.moved(source, target):
                    self._mind["take_start"] = target
            if done == len(odds):
                return

    def settled(self) -> Records:
        """The onsets settled since the last call. It must be called every few thousand onsets."""
        first, self._read = self._read, int(self._mind["settled"])
        return self._beam.settled.take(np.arange(first, self._read), mode="wrap")

    def finish(self) -> None:
        """The audio has ended, so everything settles."""
        _finish(self._beam, self._junctions.forks, self._settings)

    def go_to(self, quarters: float) -> None:
        """The player will start here."""
        event = self._event_at(quarters)
        self._wait_at(event)
        self._mind["place"] = quarters
        self._junctions.restarted(event)

    def look_at(self, start: float, end: float) -> None:
        """The player is somewhere between these places."""
        mind = self._mind
        paths = self._beam.paths[: mind["paths"]]
        first, last = self._event_at(start), self._event_at(end)
        elsewhere = (paths["event"] < first) | (paths["event"] > last)
        doubted = paths["weight"][elsewhere].sum() * (1 - _DOUBTED)
        if paths["weight"][~elsewhere].sum() > 0.5:
            return
        paths["weight"][elsewhere] *= _DOUBTED
        paths["run"][elsewhere] = -self._settings.longest_run
        mind["astray"] += doubted
        mind["anchor"], mind["reach"], mind["told"], mind["astray_frames"] = first, end, True, 0

    def interrupt(self) -> None:
        """Some of the playing was not heard."""
        self._wait_at(int(self._mind["anchor"]), told=bool(self._mind["told"]))

    def _event_at(self, quarters: float) -> int:
        """The first event with a note from here on, or else the last."""
        struck = np.flatnonzero(self.events.entry > 0)
        return int(struck.take(np.searchsorted(self.events.place[struck], quarters - EPSILON), mode="clip"))

    def _wait_at(self, event: int, told: bool = True) -> None:
        mind = self._mind
        mind["paths"], mind["stopped"], mind["astray"], mind["state"] = 0, 1.0, 0.0, WAITING
        mind["stopped_node"] = mind["astray_node"] = NO_NODE
        mind["anchor"] = mind["take_start"] = mind["settled_event"] = event
        mind["reach"], mind["told"], mind["astray_frames"] = self.events.place[event], told, 0
        mind["settled_frame"], mind["paused"] = mind["frame"], True
        mind["tested_event"], mind["heard"], mind["missed"] = event, False, False


@kernel
def _track(
    odds: Floats,
    rows: Records,
    beam: Beam,
    events: Events,
    templates: Templates,
    forks: Forks,
    settings: Settings,
) -> int:
    """Returns the frames done: all of them, unless the route changes."""
    mind = beam.mind[0]
    evidence, strengths = np.zeros(EVIDENCE_SHAPE, np.float32), np.zeros(OUTPUTS, np.float32)
    lag = int(settings.lag)
    for index in range(len(odds)):
        mind.frame += 1
        other_music = weigh(odds[index], beam.recent, evidence, strengths, settings)
        advance(beam, events, forks, settings)
        offer(beam, events, templates, evidence, strengths[CLEAR_ONSET], settings)
        listen(beam, events, templates, evidence, strengths[HELD], other_music, settings)
        believe(beam, events, forks, rows[index], settings)
        rows[index].heard = was_heard(beam, events, templates, evidence, strengths, settings)
        if mind.frame % (lag // _SETTLINGS_A_LAG + 1) == 0:
            settle(beam, forks, lag, settings)
            if lag:
                settle_tempo(beam, events, settings)
            if mind.route_changed:
                return index + 1
    return len(odds)


@kernel
def _finish(beam: Beam, forks: Forks, settings: Settings) -> None:
    settle(beam, forks, 0, settings)
