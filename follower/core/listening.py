"""Joins an observation model to the tracker for one score. Following and aligning both start here."""

from collections.abc import Iterator

from numpy.typing import ArrayLike

from follower._support.arrays import Records
from follower.core import arguments
from follower.features.pitch import STANDARD_PITCH, cents_of
from follower.observation.audio import AudioObservations
from follower.observation.interface import ObservationModel
from follower.observation.parameters import MOST_SHIFT, ObservationParameters
from follower.observation.templates import make_templates
from follower.reference.earlier import EarlierTake
from follower.reference.rendering import Progress, SynthesizedReference
from follower.reference.segments import cut_segments
from follower.reference.store import profiles_of
from follower.score.model import Score
from follower.score.route import Navigator, Repeats, Route
from follower.tracking.parameters import Parameters
from follower.tracking.tracker import Tracker

_OLD_PITCH_CENTS = 115  # up to here a shift is reported as a tuning, from A = 415 to 466 Hz and a little


class Listener:
    def __init__(
        self,
        score: Score,
        rate: int,
        *,
        route: Route | Repeats | None,
        pitch: float | None,
        transpose: int | None,
        parts: arguments.Parts,
        reference: EarlierTake | None,
        progress: Progress | None,
        parameters: Parameters,
        observation: ObservationParameters | None = None,
    ) -> None:
        score, rate = arguments.score(score), arguments.rate(rate)
        self._pitch = pitch = arguments.pitch(pitch)
        self._transpose = transpose = arguments.transpose(transpose)
        self.parts = parts = arguments.parts(score, parts)
        reference, progress = arguments.reference(score, reference), arguments.progress(progress)
        self.navigator = Navigator(score, arguments.route(route))
        segments, notes = cut_segments(score, self.navigator.jumps, parts, transpose or 0)
        profiles = profiles_of(SynthesizedReference.plan(segments, notes), progress)
        if reference:
            segments, profiles = reference.replace(segments, profiles, transpose or 0)
        templates = make_templates(segments, notes, profiles, observation or ObservationParameters())
        cents = None if pitch is None else cents_of(pitch)
        self.observations: ObservationModel = AudioObservations(templates, rate, cents)
        # A given transposition is in the reference. What is left to find is the pitch, a semitone at most.
        self.tracker = Tracker(
            segments,
            self.observations.templates,
            self.navigator,
            marked=bool(score.tempos or reference),
            most_shift=MOST_SHIFT if transpose is None else int(pitch is None),
            parameters=parameters,
        )

    @property
    def key(self) -> tuple[float | None, int | None]:
        """The pitch of A and the transposition: as given, or as heard, or None until then."""
        shift, cents = self.tracker.shift, self.observations.cents
        if self._pitch is not None:
            return self._pitch, shift if self._transpose is None else self._transpose
        if shift is None or cents is None:
            return None, self._transpose
        cents += 100 * shift
        semitones = round(cents / 100) if self._transpose is None and abs(cents) > _OLD_PITCH_CENTS else 0
        return STANDARD_PITCH * 2 ** (cents / 1200 - semitones / 12), semitones + (self._transpose or 0)

    def reopen(self, rate: int) -> None:
        self.observations.reopen(arguments.rate(rate))

    def observe(self, samples: ArrayLike) -> Iterator[Records]:
        """The frames that these samples complete, a few seconds at a time."""
        return self.observations.observe(arguments.samples(samples))
