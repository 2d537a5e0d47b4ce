"""Aligns a whole recording: the live tracker, with half a minute of hindsight."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from follower._support.arrays import Records
from follower.activations import band_of
from follower.alignment.drills import near_their_neighbours, without_overruns
from follower.alignment.heard import heard_in_sound, heard_on_keys, keys_struck
from follower.alignment.pitch_log import PitchLog
from follower.alignment.refining import refine_onsets
from follower.alignment.result import Alignment, HeardNote, Take
from follower.alignment.takes import split_before
from follower.core import arguments
from follower.core.listening import MIDI_TRACKING, Listener
from follower.errors import FollowerError
from follower.features.pitch import STANDARD_PITCH
from follower.inputs.midi_block import MIDI_RATE, MidiBlock
from follower.inputs.midi_recording import MidiRecording
from follower.inputs.performance import open_performance
from follower.observation.audio import AudioObservations
from follower.position import FRAMES_PER_SECOND
from follower.reference.earlier import EarlierTake
from follower.reference.rendering import Progress
from follower.reference.segments import Segments
from follower.score.model import Score
from follower.score.route import Repeats, Route
from follower.tracking.parameters import SETTLED_NEAR, SPAWN_GAP, Parameters

# Hindsight must choose among equal passages, and a player more often begins with the first.
HINDSIGHT = Parameters(lag=30.0 * FRAMES_PER_SECOND, beam=1e-7, steady_beam=1e-7, first_ahead=20.0)
_MIDI_HINDSIGHT = MIDI_TRACKING._replace(
    **{name: getattr(HINDSIGHT, name) for name in ("lag", "beam", "steady_beam", "first_ahead")}
)
_STOP_S = 3.0  # playing on after a longer wait than is written is a new take
_RING_S = 0.3
_HEARD_LATE_S = 0.01  # the median on synthesized playing, whose onsets are known; a key is not late


def align(
    score: Score,
    audio: str | os.PathLike[str] | ArrayLike | MidiBlock,
    rate: int | None = None,
    *,
    route: Route | Repeats | None = None,
    pitch: float | None = None,
    transpose: int | None = None,
    parts: arguments.Parts = (),
    reference: EarlierTake | None = None,
    progress: Progress | None = None,
    parameters: Parameters | None = None,
) -> Alignment:
    """Align a whole performance with its score, with hindsight.

    Parameters
    ----------
    score : Score
        From `load_score`.
    audio : path, np.ndarray [shape=(n,) or (n, channels)], or MidiBlock
        A file of sound or of MIDI, or what such a file holds.
    rate : int, optional
        Samples a second. Only an array needs it.
    route, pitch, transpose, parts, reference
        As for `Follower`.
    progress : callable, optional
        Is told from 0 to 1 how much has been aligned.
    parameters : Parameters, optional
        The constants of the tracker, for benchmarks.

    Returns
    -------
    alignment : Alignment
        Its takes, and the time of each note and bar in them.

    Raises
    ------
    FollowerError
        If the file or an argument cannot be used. The message names the cause.

    Examples
    --------
    >>> alignment = align(load_score("sonata.mxl"), "take.mid")
    >>> len(alignment.takes)
    1
    """
    report = arguments.progress(progress)

    def follow(blocks: Iterable[ArrayLike | MidiBlock], rate: int, seconds: float, midi: bool) -> Alignment:
        constants = parameters or (_MIDI_HINDSIGHT if midi else HINDSIGHT)
        listener = Listener(
            score,
            rate,
            midi=midi,
            route=route,
            pitch=pitch,
            transpose=transpose,
            parts=parts,
            reference=reference,
            progress=None,
            parameters=constants,
        )
        with closing(PitchLog()) as log:
            if isinstance(listener.observations, AudioObservations):
                listener.observations.on_frames = log.add
            tracker, onsets, keys, frames, ticks = listener.tracker, [], [], 0, 0
            for block in blocks:
                if isinstance(block, MidiBlock):
                    keys += keys_struck(block, ticks)
                    ticks += block.ticks
                for observed in listener.observe(block):
                    frames += sum(len(rows) for rows in tracker.follow(observed))
                    onsets.append(tracker.settled())
                    if seconds:
                        report(min(frames / FRAMES_PER_SECOND / seconds, 1.0))
            tracker.finish()
            duration = frames / FRAMES_PER_SECOND
            path = np.concatenate([*onsets, tracker.settled()])
            takes = cut_takes(path, tracker.segments, duration, constants, 0.0 if midi else _HEARD_LATE_S)
            a_hz, semitones = listener.key
            found = Alignment(
                score, duration, tuple(takes), a_hz or STANDARD_PITCH, semitones or 0, listener.parts
            )
            if midi:
                return _checked(found, partial(heard_on_keys, keys=np.array(keys).reshape(-1, 3)))
            shift = (tracker.shift or 0) + (arguments.transpose(transpose) or 0)
            return _checked(_refined(found, log, shift), partial(heard_in_sound, log=log, shift=shift))

    if isinstance(audio, str | os.PathLike):
        with open_performance(audio) as recording:
            midi = isinstance(recording, MidiRecording)
            return follow(recording.blocks(), recording.rate, recording.seconds, midi)
    if isinstance(audio, MidiBlock):
        block = arguments.midi_block(audio)
        return follow([block], arguments.input_rate(rate, midi=True), block.ticks / MIDI_RATE, midi=True)
    samples = arguments.samples(audio)
    if rate is None:
        raise FollowerError("samples need their rate: align(score, samples, rate)")
    return follow([samples], rate, len(samples) / arguments.rate(rate), midi=False)


def _refined(alignment: Alignment, log: PitchLog, shift: int) -> Alignment:
    parts = alignment.parts
    notes = [note for note in alignment.score.notes if not note.grace and (not parts or note.part in parts)]
    starts = np.array([note.start for note in notes])
    bands = band_of(np.array([note.pitch + shift for note in notes], np.int64))
    return replace(
        alignment, takes=tuple(refine_onsets(take, log, starts, bands) for take in alignment.takes)
    )


def _checked(alignment: Alignment, hear: Callable[[Alignment], tuple[HeardNote, ...]]) -> Alignment:
    """The alignment with its drills put right, and its notes judged."""
    alignment = near_their_neighbours(without_overruns(alignment))
    return replace(alignment, heard=hear(alignment))


def cut_takes(
    onsets: Records,
    segments: Segments,
    duration: float,
    parameters: Parameters,
    late_s: float = _HEARD_LATE_S,
) -> Iterator[Take]:
    """The takes of a smoothed path, split at restarts. One that never clearly beat other music is dropped."""
    restarts = np.cumsum(onsets["restart"])
    # A path may take one sound for its next note, and at once for the start of a new take.
    doubled = (
        onsets["restart"][1:] & (np.diff(onsets["frame"]) <= SPAWN_GAP) & (np.diff(onsets["segment"]) < 0)
    )
    struck = segments.entry[onsets["segment"]] > 0
    struck[:-1] &= ~doubled
    onsets, restarts = onsets[struck], restarts[struck]
    times = np.maximum((onsets["frame"] - 0.5) / FRAMES_PER_SECOND - late_s, 0)
    steps = np.diff(onsets["segment"])
    goes_on = (steps > 0) & (steps <= SETTLED_NEAR) & (np.diff(times) < _STOP_S)
    cuts = np.flatnonzero((np.diff(restarts) > 0) & ~goes_on) + 1
    spans = [
        span
        for span in split_before(cuts, len(onsets))
        if onsets["ratio"][span].max() > parameters.sure_ratio
    ]
    for index, span in enumerate(spans):
        own, segment = times[span], onsets["segment"][span]
        ticks = np.arange(len(own)) * 1e-3  # keeps the times rising
        own = np.maximum.accumulate(own - ticks) + ticks
        lengths, gaps = segments.length[segment[-8:]], np.diff(own[-8:])
        last_note = lengths[-1] * np.median(gaps / lengths[:-1]) if len(gaps) else 0.0
        limit = times[spans[index + 1].start] if index + 1 < len(spans) else duration
        end = max(min(own[-1] + last_note + _RING_S, limit), own[-1])
        yield Take(own, segments.place[segment], onsets["confidence"][span].copy(), float(end))
