"""Joins an observation model to the tracker for one score. Following and aligning both start here."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from follower._support.arrays import Records
from follower.activations import BANDS
from follower.core import arguments
from follower.features.pitch import STANDARD_PITCH, cents_of
from follower.inputs.midi_block import MIDI_RATE, MidiBlock
from follower.observation.audio import AudioObservations
from follower.observation.interface import ObservationModel
from follower.observation.midi import MidiObservations
from follower.observation.midi_parameters import MIDI_OBSERVATION
from follower.observation.parameters import MOST_SHIFT, ObservationParameters
from follower.observation.templates import make_templates
from follower.position import AS_WRITTEN
from follower.reference.earlier import EarlierTake
from follower.reference.rendering import PHASES, Progress, SynthesizedReference
from follower.reference.segments import cut_segments
from follower.reference.store import profiles_of
from follower.score.model import Score
from follower.score.route import Navigator, Repeats, Route
from follower.tracking.parameters import Parameters
from follower.tracking.tracker import Tracker

# Keys tell when a segment begins, so its timing may be looser. Their evidence grows faster than that of
# sound, so more of it is needed to be sure.
MIDI_TRACKING = Parameters(
    spread=0.17,
    wide_tails=0.67,
    skip=0.0044,
    lost_rate=2e-5,
    quantile=0.5,
    sure_ratio=20.0,
    sure_frames=14.0,
    steady_beam=3e-7,
)

_OLD_PITCH_CENTS = 115  # up to here a shift is reported as a tuning, from A = 415 to 466 Hz and a little


class Listener:
    """Listens to sound at `rate`, or with `midi` to a keyboard. The options are those of `Follower`."""

    def __init__(
        self,
        score: Score,
        rate: int | None,
        *,
        midi: bool = False,
        route: Route | Repeats | None,
        pitch: float | None,
        transpose: int | None,
        parts: arguments.Parts,
        reference: EarlierTake | None,
        progress: Progress | None,
        parameters: Parameters,
        observation: ObservationParameters | None = None,
    ) -> None:
        score, rate = arguments.score(score), arguments.input_rate(rate, midi)
        self.midi, pitch = midi, arguments.pitch(pitch)
        self._pitch = pitch = STANDARD_PITCH if midi else pitch  # a key has no tuning
        self._transpose = transpose = arguments.transpose(transpose)
        self.parts = parts = arguments.parts(score, parts)
        reference, progress = arguments.reference(score, reference), arguments.progress(progress)
        if reference and not midi:
            score, parts = reference.complete(score, parts)
        self.navigator = Navigator(score, arguments.route(route))
        segments, notes = cut_segments(score, self.navigator.jumps, parts, transpose or 0)
        self._groups = notes.groups
        self.observations: ObservationModel
        if midi:
            # Keys have no overtones, so the templates hold the written pitches alone.
            profiles = np.zeros((len(segments.place), PHASES, BANDS), np.uint8)
            if reference:
                segments, _ = reference.replace(segments, profiles, transpose or 0)
            templates = make_templates(segments, notes, profiles, observation or MIDI_OBSERVATION)
            self.observations = MidiObservations(templates)
        else:
            profiles = profiles_of(SynthesizedReference.plan(segments, notes), progress)
            if reference:
                segments, profiles = reference.replace(segments, profiles, transpose or 0)
            templates = make_templates(segments, notes, profiles, observation or ObservationParameters())
            self.observations = AudioObservations(templates, rate, None if pitch is None else cents_of(pitch))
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

    @property
    def hearing(self) -> str | None:
        """Who is playing, in words, or None until some of the score has been followed."""
        if self.tracker.shift is None:
            return None
        group, loose = self.tracker.scoring
        return "more than is written" if loose else self._groups[group].name or AS_WRITTEN

    def reopen(self, rate: int | None) -> None:
        self.observations.reopen(MIDI_RATE if self.midi else arguments.rate(rate))

    def observe(self, block: ArrayLike | MidiBlock) -> Iterator[Records]:
        """The frames that this block completes, a few seconds at a time."""
        checked = arguments.midi_block(block) if self.midi else arguments.samples(block)
        return self.observations.observe(checked)
