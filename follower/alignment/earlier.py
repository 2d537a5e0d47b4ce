"""Makes a reference from an earlier recording of the piece."""

import os

import numpy as np

from follower._support.arrays import Float64s, Indices
from follower.alignment.offline import align
from follower.alignment.other_players import has_other_players, other_notes
from follower.alignment.result import Alignment
from follower.core import arguments
from follower.errors import FollowerError
from follower.features.frames import Frames
from follower.features.pitch import cents_of
from follower.inputs.recording import Recording
from follower.position import FRAMES_PER_SECOND
from follower.reference.earlier import EarlierTake
from follower.reference.rendering import Profiles, Progress, measure_profiles
from follower.score.model import EPSILON, Score

_LONGEST_STEP = 16.0  # quarters; a longer one is a jump


def learn_take(
    score: Score,
    audio: str | os.PathLike[str],
    *,
    parts: arguments.Parts = (),
    progress: Progress | None = None,
) -> EarlierTake:
    """Learn the sound and tempo of an earlier recording, for use as the `reference` of a `Follower`.

    The recording is aligned, then measured at each aligned onset. Where a place was played twice, the later
    time counts. If much of what sounds is not in the score, the other players' notes are learned too.

    Parameters
    ----------
    score : Score
        From `load_score`.
    audio : str or path
        A recording of the piece, or of some of it, in any key.
    parts : sequence of int or str
        The parts that play, as indexes from 0 or names. Default: all.
    progress : callable, optional
        Called with the share done, from 0 to 1.

    Returns
    -------
    EarlierTake
        To be passed as `reference` to `Follower` or `align`.

    Raises
    ------
    FollowerError
        If the file cannot be read, or the score is not heard in it.

    Examples
    --------
    >>> take = learn_take(score, "monday.wav")  # doctest: +SKIP
    >>> follower = Follower(score, 44100, reference=take)  # doctest: +SKIP
    """
    audio, report = arguments.path(audio, "an earlier take"), arguments.progress(progress)
    alignment = align(score, audio, parts=parts, progress=lambda done: report(done / 2))
    steps = _steps(alignment)
    if len(steps) < 2:
        raise FollowerError(f"{audio} cannot be the reference: this score was not heard in it")
    profiles = _measure(alignment, audio, steps, lambda done: report(0.5 + done / 4))
    others = np.empty((0, 3))
    if has_other_players(alignment, steps[:, 2], profiles):
        steps = _divided(steps)
        profiles = _measure(alignment, audio, steps, lambda done: report(0.75 + done / 4))
        latest = _latest(steps)
        others = other_notes(alignment, steps[latest, 2], steps[latest, 3], profiles[latest])
    starts, ends, places, lengths = steps[_latest(steps)].T
    report(1.0)
    return EarlierTake(places, np.log((ends - starts) / lengths), profiles[_latest(steps)], others)


def _steps(alignment: Alignment) -> Float64s:
    """For each step from an onset to the next: its start and end in seconds, its place and its quarters."""
    rows = [np.c_[t.times[:-1], t.times[1:], t.places[:-1], np.diff(t.places)] for t in alignment.takes]
    steps = np.concatenate([np.empty((0, 4)), *rows])
    return steps[(steps[:, 3] > 0) & (steps[:, 3] <= _LONGEST_STEP)]


def _divided(steps: Float64s) -> Float64s:
    """The steps, with each long one cut at the beats, on which others may play."""
    rows = []
    for start, end, place, length in steps.tolist():
        beats = np.arange(np.floor(place + EPSILON) + 1, place + length - EPSILON)
        edges = np.r_[place, beats, place + length]
        times = np.interp(edges, [place, place + length], [start, end])
        rows.append(np.c_[times[:-1], times[1:], edges[:-1], np.diff(edges)])
    return np.concatenate(rows)


def _latest(steps: Float64s) -> Indices:
    """The index of the last step from each place, in written order."""
    _, from_end = np.unique(steps[::-1, 2].round(6), return_index=True)
    return len(steps) - 1 - from_end


def _measure(
    alignment: Alignment, audio: str | os.PathLike[str], steps: Float64s, progress: Progress
) -> Profiles:
    """The profile of each step, at written pitch."""
    first, last = (steps[:, :2].T * FRAMES_PER_SECOND).astype(np.int64)
    with Recording(audio) as recording:
        frames = Frames(recording.rate, cents_of(alignment.pitch))
        profiles = measure_profiles(recording.blocks(), frames, first, last, progress)
    return np.roll(profiles, -alignment.transpose, axis=2)
