"""A real performance as the reference: how each segment sounded in it, and how long it took."""

from dataclasses import dataclass, field, replace

import numpy as np

from follower._support.arrays import Float64s
from follower.reference.rendering import Profiles
from follower.reference.segments import Segments
from follower.score.model import EPSILON, Note, Part, Score

_OTHERS = Part("the others", 48)  # strings
_LOCAL_EVENTS = 15  # the span whose median tempo tells a hesitation from rubato
_UNPLAYED = 0.05  # the favour of a bar that the take left out
_RUBATO = 0.7  # of log duration; what lies further from that median is not expected to happen again


@dataclass(frozen=True, eq=False)
class EarlierTake:
    """An entry for each place that was played, in written order."""

    places: Float64s
    paces: Float64s  # log of the seconds a quarter, until the next place
    profiles: Profiles  # at written pitch
    # What else was played: rows of place, quarters and written pitch.
    others: Float64s = field(default_factory=lambda: np.empty((0, 3)))

    def complete(self, score: Score, parts: tuple[int, ...]) -> tuple[Score, tuple[int, ...]]:
        """The score and the parts that play, with one more part for the other players, if any were heard."""
        if not len(self.others):
            return score, parts
        part = len(score.parts)
        added = [Note(start, length, int(pitch), part) for start, length, pitch in self.others.tolist()]
        notes = tuple(sorted([*score.notes, *added], key=lambda note: note.start))
        return replace(score, parts=(*score.parts, _OTHERS), notes=notes), parts and (*parts, part)

    def replace(self, segments: Segments, profiles: Profiles, transpose: int) -> tuple[Segments, Profiles]:
        """The synthesized reference stays only where this take did not play."""
        index = np.searchsorted(self.places, segments.place - EPSILON).clip(max=len(self.places) - 1)
        played = np.abs(self.places[index] - segments.place) <= EPSILON
        profiles = profiles.copy()
        profiles[played] = np.roll(self.profiles[index[played]], transpose, axis=2)
        padded = np.pad(self.paces, _LOCAL_EVENTS // 2, "reflect")
        local = np.median(np.lib.stride_tricks.sliding_window_view(padded, _LOCAL_EVENTS), axis=1)
        paces = np.where(np.abs(self.paces - local) < _RUBATO, (self.paces + local) / 2, local)
        against_marks = np.interp(
            segments.place, self.places, local - np.interp(self.places, segments.place, segments.pace)
        )
        pace = np.where(played, paces[index], segments.pace + against_marks)
        # Among equal passages, the one that was practised before is the likelier.
        bars = segments.bar.astype(int)
        favour = np.where(np.isin(bars, bars[played]), 1.0, _UNPLAYED)
        return segments._replace(pace=pace, favour=favour), profiles
