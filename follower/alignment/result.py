"""The result of aligning a performance, and the note times, bar times and positions that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from follower._support.arrays import Float64s
from follower.alignment.unfolded_path import UnfoldedPath, onset_places
from follower.features.pitch import STANDARD_PITCH
from follower.pages.page_map import PageMap, default_pages
from follower.pages.page_state import PageState
from follower.position import FRAMES_PER_SECOND, Position, State
from follower.score.model import EPSILON, Note, Score

SURE = 0.5  # the confidence from which a place is more likely right than wrong
_GRACE_S = 0.06  # grace notes have no place of their own: each gets this long, before its main note
_TIMED_SHARE = 0.5  # of a bar; a tempo is measured over no less
_RUN_UP_S = 0.25
_SHORTEST_NOTE_S = 0.02
_UNKNOWN_LEVEL = float("nan")


@dataclass(frozen=True, eq=False)
class Take:
    """Continuous playing between stops or restarts. It may pass through repeats and cuts.

    The arrays have an entry for each onset that was heard, at least one. Onsets may be left out.
    """

    times: Float64s  # seconds, rising
    places: Float64s  # quarters in written order; they fall back at a repeat
    confidences: Float64s  # 0 to 1
    end: float  # seconds; when the playing stops


class TimedNote(NamedTuple):
    note: Note
    take: int  # from 1
    start: float  # seconds
    end: float
    confidence: float


class HeardNote(NamedTuple):
    chance: float  # that the written note was played
    instead: int | None  # the pitch played in its place, in the key of the score, where that is clear
    velocity: int  # as in MIDI; 1 if the note was not heard


_AS_WRITTEN = HeardNote(1.0, None, 80)


class TimedBar(NamedTuple):
    bar: int  # written, from 1
    take: int
    start: float
    end: float
    tempo: float | None  # quarters a minute; None if too little was played, or if beats are not known


@dataclass(frozen=True, eq=False)
class Alignment:
    """When each place in a score was played, as `align` returns it.

    Attributes
    ----------
    score : Score
    duration : float
        The length of the recording, in seconds.
    takes : tuple of Take
        The stretches of continuous playing, in order of time; none if the score was not heard. Each has the
        arrays `times` (seconds), `places` (quarters in written order) and `confidences` (0 to 1), all of
        shape (onsets,), and an `end` in seconds.
    pitch : float
        The frequency of the A that was played, in Hz.
    transpose : int
        Semitones from the score to the playing.
    parts : tuple of int
        The indexes of the parts that play; empty if all do.
    heard : tuple of HeardNote
        An entry for each of `notes()`: the `chance` that it was played, the pitch played `instead` or None,
        and its MIDI `velocity`.

    Examples
    --------
    >>> alignment = align(score, "take.wav")  # doctest: +SKIP
    >>> [(bar.bar, bar.tempo) for bar in alignment.bars()]  # doctest: +SKIP
    """

    score: Score
    duration: float
    takes: tuple[Take, ...]
    pitch: float = STANDARD_PITCH
    transpose: int = 0
    parts: tuple[int, ...] = ()
    heard: tuple[HeardNote, ...] = ()

    @cached_property
    def unfolded_paths(self) -> tuple[UnfoldedPath, ...]:
        onsets = onset_places(self.score)
        return tuple(UnfoldedPath(self.score, onsets, take.times, take.places) for take in self.takes)

    def notes(self) -> list[TimedNote]:
        """Each note, once for each time that it was played.

        Returns
        -------
        list of TimedNote
            In order of time: the `note`, its `take` from 1, `start` and `end` in seconds, and `confidence`.
        """
        notes = [note for note in self.score.notes if not self.parts or note.part in self.parts]
        starts = np.array([note.start for note in notes])
        lengths = np.array([note.length for note in notes])
        graces = np.array([note.grace for note in notes])
        timed: list[TimedNote] = []
        for number, (take, unfolded) in enumerate(zip(self.takes, self.unfolded_paths, strict=True), 1):
            for start, end, offset in zip(unfolded.starts, unfolded.ends, unfolded.offsets, strict=True):
                leg = slice(*np.searchsorted(starts, [start - EPSILON, end - EPSILON]))
                distances = starts[leg] - start + offset
                on = np.maximum(unfolded.time_at(distances) - graces[leg] * _GRACE_S, 0)
                off = np.minimum(unfolded.time_at(distances + lengths[leg]), take.end)
                off = np.where(graces[leg], on + _GRACE_S, np.maximum(off, on + _SHORTEST_NOTE_S))
                confidences = np.interp(distances, unfolded.distances, take.confidences)
                rows = zip(notes[leg], on.tolist(), off.tolist(), confidences.tolist(), strict=True)
                timed += [TimedNote(note, number, *figures) for note, *figures in rows]
        return sorted(timed, key=lambda each: each.start)

    def heard_notes(self) -> list[tuple[TimedNote, HeardNote]]:
        """Each of `notes()` with its entry of `heard`. Without any entries, all count as played."""
        timed = self.notes()
        return list(zip(timed, self.heard or [_AS_WRITTEN] * len(timed), strict=True))

    def bars(self) -> list[TimedBar]:
        """Each bar, once for each time that any of it was played.

        Returns
        -------
        list of TimedBar
            In order of time: the written `bar` and its `take`, both from 1, `start` and `end` in seconds, and
            `tempo` in quarters a minute, which is None if too little was played to tell.
        """
        timed: list[TimedBar] = []
        for number, (take, unfolded) in enumerate(zip(self.takes, self.unfolded_paths, strict=True), 1):
            heard = unfolded.distances[-1] + EPSILON
            for start, end, offset in zip(unfolded.starts, unfolded.ends, unfolded.offsets, strict=True):
                first, last = self.score.bar_at(start), self.score.bar_before(end)
                edges = np.array([start, *self.score.bar_starts[first:last], end]) - start + offset
                times = np.minimum(unfolded.time_at(edges), max(take.end, take.times[-1])).tolist()
                for index in np.flatnonzero(edges[:-1] <= heard).tolist():
                    bar, tempo = self.score.bars[first + index - 1], None
                    misread = not self.score.notated and bar.length > bar.full_length + EPSILON
                    if self.score.beats_known and not misread:
                        tempo = unfolded.tempo(edges[index], edges[index + 1], _TIMED_SHARE * bar.full_length)
                    timed.append(TimedBar(first + index, number, times[index], times[index + 1], tempo))
        return timed

    def positions(self, pages: PageMap | None = None, lead: float | None = None) -> Iterator[Position]:
        """A position for each 20 ms, as a follower with hindsight would have shown it.

        Parameters
        ----------
        pages : PageMap, optional
            Default: the score's own page breaks, else 16 bars a page.
        lead : float, optional
            Bars by which a page turns early, as for `Follower`.

        Yields
        ------
        Position
            Its state is `waiting` between takes, and its `level` is NaN.
        """
        shown = PageState(self.score, pages or default_pages(self.score), lead)
        times = np.arange(1, int(self.duration * FRAMES_PER_SECOND + EPSILON) + 1) / FRAMES_PER_SECOND
        held = Position(0.0, None, None, shown.page, State.WAITING, None, 0.0, 0.0, False, _UNKNOWN_LEVEL, ())
        firsts = np.searchsorted(times, [*(take.times[0] for take in self.takes), np.inf])
        done = 0
        for index, (take, unfolded) in enumerate(zip(self.takes, self.unfolded_paths, strict=True)):
            yield from self._waiting(held, times[done : firsts[index]], unfolded)
            done = int(min(times.searchsorted(max(take.end, take.times[-1])) + 1, firsts[index + 1]))
            for held in self._following(take, unfolded, times[firsts[index] : done], shown):
                yield held
        yield from self._waiting(held, times[done:], None)

    def _waiting(self, last: Position, times: Float64s, coming: UnfoldedPath | None) -> Iterator[Position]:
        """Positions between takes: `last` is held, then moves up to the first onset of the `coming` take."""
        held = last._replace(state=State.WAITING, sure=False)
        for time in times.tolist():
            if coming and (early := coming.times[0] - time) <= _RUN_UP_S:
                place = float(coming.places[0] - early / coming.paces[0])
                if place >= 0 or early <= 1 / FRAMES_PER_SECOND:
                    bar = self.score.bar_at(place := max(place, 0.0))
                    offset = max(place - self.score.bar_starts[bar - 1], 0.0)
                    held = held._replace(bar=bar, offset=offset, quarters=place)
            yield Position(time, *held[1:])

    def _following(
        self, take: Take, unfolded: UnfoldedPath, times: Float64s, shown: PageState
    ) -> Iterator[Position]:
        # A row stands until the next one, so it shows the middle of that time.
        places, legs = unfolded.place_at(times + 0.5 / FRAMES_PER_SECOND)
        bar_starts = np.array(self.score.bar_starts)
        bars = np.searchsorted(bar_starts, places + EPSILON)
        latest = np.searchsorted(take.times, times, side="right") - 1
        jumps = [self._jump_chances(unfolded, leg) for leg in range(len(unfolded.starts))]
        offsets = np.maximum(places - bar_starts[bars - 1], 0)
        columns = times, bars, offsets, places, 60 / unfolded.paces[latest], take.confidences[latest], legs
        for time, bar, offset, place, tempo, chance, leg in zip(*(c.tolist() for c in columns), strict=True):
            position = Position(
                time, bar, offset, shown.page, State.FOLLOWING, place, tempo, chance, chance >= SURE,
                _UNKNOWN_LEVEL, jumps[leg],
            )  # fmt: skip
            page = shown.update(position)
            yield position if page == position.page else position._replace(page=page)

    def _jump_chances(self, unfolded: UnfoldedPath, leg: int) -> tuple[tuple[float, float, float], ...]:
        """The jump chances during a leg: 1 for the jump that ends it, and 0 for all others."""
        chances = {(jump.origin, jump.target): 0.0 for jump in self.score.jumps}
        if leg + 1 < len(unfolded.starts):
            chances[float(unfolded.ends[leg]), float(unfolded.starts[leg + 1])] = 1.0
        else:  # the take ends, and needs no further page
            chances[self.score.bars[self.score.bar_at(unfolded.places[-1]) - 1].end, self.score.length] = 1.0
        return tuple((origin, target, chance) for (origin, target), chance in sorted(chances.items()))
