"""The tracker: from the evidence of each frame to a place in the score."""

from collections.abc import Iterator

import numpy as np

from follower._support.arrays import Record, Records, as_records
from follower._support.jit import kernel
from follower.observation.interface import Templates
from follower.reference.segments import Segments
from follower.score.model import EPSILON
from follower.score.route import Navigator
from follower.tracking.anchor import begin_take, first_anchor, point_at
from follower.tracking.beam import Beam, clear, confine, empty_beam
from follower.tracking.estimate import ESTIMATE, READING, estimate_position
from follower.tracking.exercises import EXERCISE
from follower.tracking.halts import HALTS
from follower.tracking.jumps import Edges, Jumps
from follower.tracking.leader import no_leader, put_at
from follower.tracking.model import Model
from follower.tracking.onsets import ONSET_TEST, was_heard
from follower.tracking.parameters import Parameters
from follower.tracking.practice import no_practice
from follower.tracking.restarts import SPAWNS
from follower.tracking.search import Search, search_frame
from follower.tracking.smoothing import Lattice, cut_off, empty_lattice, smooth, take_move
from follower.tracking.tempo import first_tempo


class Tracker:
    """Tries keys up to `most_shift` semitones away. `marked` says that the score has tempo marks."""

    def __init__(
        self,
        segments: Segments,
        templates: Templates,
        navigator: Navigator,
        *,
        marked: bool,
        most_shift: int,
        parameters: Parameters,
    ) -> None:
        self.segments, self._parameters = segments, parameters
        self._jumps = Jumps(navigator, segments)
        self.model = Model(segments, self._jumps.edges, templates, as_records(parameters))
        count, tempo = len(segments.place), first_tempo(segments, marked, parameters.first_variance)
        self.search = Search(
            empty_beam(),
            empty_lattice(int(parameters.lag)),
            no_leader(count, tempo["settled"][0]),
            no_practice(),
            first_anchor(segments, most_shift, parameters),
            np.zeros(1, SPAWNS),
            np.zeros(1, HALTS),
            np.zeros(1, EXERCISE),
            tempo,
        )
        self._anchor: Record = self.search.anchor[0]
        self._wait_at(int(self._anchor.top))
        self._read = 0

    @property
    def shift(self) -> int | None:
        """Semitones from the score to the playing, once some of it has been followed."""
        return int(self._anchor.shift) if self._anchor.key_heard else None

    @property
    def scoring(self) -> tuple[int, bool]:
        """The group that was last followed, and whether more sounded than it has written."""
        return int(self._anchor.group), bool(self._anchor.sounds_more)

    def follow(self, frames: Records) -> Iterator[Records]:
        """An ESTIMATE for each FRAME, in batches. The navigator changes only between batches."""
        estimates = np.zeros(len(frames), ESTIMATE)
        done, practice = 0, self.search.practice.state["practising"]
        while True:
            was_practising = practice[0]
            count = _track(
                frames[done:], estimates[done:], self.search, self.model, self._reading, self._test
            )
            yield estimates[done : done + count]
            done += count
            if (move := take_move(self.search.lattice)) and self._jumps.moved(*move):
                begin_take(self._anchor, move[1])
            if practice[0] != was_practising:
                self._jumps.practising(bool(practice[0]))
            if done == len(frames):
                return

    def settled(self) -> Records:
        """The onsets settled since the last call. It must be called every few thousand onsets."""
        lattice = self.search.lattice
        first, self._read = self._read, int(lattice.totals[0].settled)
        return lattice.settled.take(np.arange(first, self._read), mode="wrap")

    def finish(self) -> None:
        """The input has ended, so everything settles."""
        _finish(self.search.lattice, self.search.beam, self._jumps.edges, self._parameters.sure_ratio)

    def go_to(self, quarters: float) -> None:
        """The player will start here."""
        segment = self._segment_at(quarters)
        self._wait_at(segment)
        put_at(self.search.leader, quarters)
        self._jumps.restarted(segment)

    def look_at(self, start: float, end: float) -> None:
        """The player is somewhere between these places."""
        first, last = self._segment_at(start), self._segment_at(end)
        if confine(self.search.beam, first, last, -self._parameters.most_ratio):
            point_at(self._anchor, first, end, by_user=True)

    def interrupt(self) -> None:
        """Some of the playing was not heard."""
        self._wait_at(int(self._anchor.segment), bool(self._anchor.by_user))

    def _segment_at(self, quarters: float) -> int:
        """The first segment with a note or a beat from here on, or else the last."""
        struck = np.flatnonzero((self.segments.entry > 0) | self.segments.pulse)
        return int(struck.take(np.searchsorted(self.segments.place[struck], quarters - EPSILON), mode="clip"))

    def _wait_at(self, segment: int, by_user: bool = True) -> None:
        clear(self.search.beam)
        point_at(self._anchor, segment, self.segments.place[segment], by_user)
        begin_take(self._anchor, segment, paused=True)
        cut_off(self.search.lattice, segment, self.search.beam.totals[0].frame)
        self._reading, self._test = np.zeros(1, READING), np.array([(segment, False, 0)], ONSET_TEST)


@kernel
def _track(
    frames: Records, estimates: Records, search: Search, model: Model, reading: Records, test: Records
) -> int:
    """Returns the frames done: all of them, unless the navigator must be told of a change."""
    was_practising = search.practice.state[0].practising
    for index in range(len(frames)):
        search_frame(search, model, frames[index])
        estimate_position(reading[0], search, model, estimates[index])
        segment = search.leader.state[0].segment
        estimates[index].heard = was_heard(
            test[0], segment, search.anchor[0].group, search.beam, model, frames[index]
        )
        if search.lattice.totals[0].moved or search.practice.state[0].practising != was_practising:
            return index + 1
    return len(frames)


@kernel
def _finish(lattice: Lattice, beam: Beam, edges: Edges, sure_ratio: float) -> None:
    smooth(lattice, beam, edges, 0, sure_ratio)
