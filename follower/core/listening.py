"""Joins the ear to the tracker for one score. Live following and offline alignment both start here."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from follower.core import arguments
from follower.features.frames import Frames
from follower.features.pitch import STANDARD_PITCH, cents_of
from follower.features.spectra import Floats
from follower.note_network.inference import Hearing
from follower.observation.templates import make_templates
from follower.reference.earlier import EarlierTake
from follower.reference.rendering import Progress, Rendition
from follower.reference.segments import cut_events
from follower.reference.store import heard_in
from follower.score.model import Score
from follower.score.route import Navigator, Repeats, Route
from follower.tracking.parameters import Settings
from follower.tracking.state import MOST_SHIFT
from follower.tracking.tracker import Tracker

_BLOCK_S = 2  # keeps the working arrays small, however much is fed at once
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
        settings: Settings,
    ) -> None:
        score = arguments.score(score)
        self._rate = arguments.rate(rate)
        self._pitch = pitch = arguments.pitch(pitch)
        self._transpose = transpose = arguments.transpose(transpose)
        self.parts = parts = arguments.parts(score, parts)
        reference, progress = arguments.reference(score, reference), arguments.progress(progress)
        self._frames = Frames(self._rate, None if pitch is None else cents_of(pitch))
        self._hearing = Hearing()
        self.navigator = Navigator(score, arguments.route(route))
        events, notes = cut_events(score, self.navigator.jumps, parts, transpose or 0)
        heard = heard_in(Rendition.plan(events, notes), progress)
        if reference:
            events, heard = reference.replace(events, heard, transpose or 0)
        # A given transposition is in the reference. What is left to find is the pitch, a semitone at most.
        most_shift = MOST_SHIFT if transpose is None else int(pitch is None)
        self.tracker = Tracker(
            events,
            make_templates(events, notes, heard),
            self.navigator,
            marked=bool(score.tempos or reference),
            most_shift=most_shift,
            settings=settings,
        )

    @property
    def key(self) -> tuple[float | None, int | None]:
        """The pitch of A and the transposition: as given, or as heard, or None until then."""
        shift, cents = self.tracker.shift, self._frames.tuning.cents
        if self._pitch is not None:
            return self._pitch, shift if self._transpose is None else self._transpose
        if shift is None or cents is None:
            return None, self._transpose
        cents += 100 * shift
        semitones = round(cents / 100) if self._transpose is None and abs(cents) > _OLD_PITCH_CENTS else 0
        return STANDARD_PITCH * 2 ** (cents / 1200 - semitones / 12), semitones + (self._transpose or 0)

    def reopen(self, rate: int) -> None:
        self._rate = arguments.rate(rate)
        self._frames.reopen(self._rate)
        self._hearing = Hearing()

    def hear(self, samples: ArrayLike) -> Iterator[tuple[Floats, Floats]]:
        """The odds and the levels of the frames that these samples complete, a few seconds at a time."""
        block = arguments.samples(samples)
        for first in range(0, max(len(block), 1), _BLOCK_S * self._rate):
            piece = np.require(block[first : first + _BLOCK_S * self._rate], np.float32, ["C", "W"])
            if block.dtype.kind == "i":
                piece /= np.iinfo(block.dtype).max
            frames, levels = self._frames.feed(piece[:, None] if block.ndim == 1 else piece)
            yield self._hearing.feed(frames), levels
