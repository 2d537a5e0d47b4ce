"""Makes a reference from an earlier recording of the piece."""

import os

import numpy as np

from follower.alignment.offline import align
from follower.core import arguments
from follower.errors import FollowerError
from follower.features.frames import Frames
from follower.features.pitch import cents_of
from follower.inputs.recording import Recording
from follower.position import FRAMES_PER_SECOND
from follower.reference.earlier import EarlierTake
from follower.reference.rendering import Progress, measure_profiles
from follower.score.model import Score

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
    time counts.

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
    steps = [
        np.c_[take.times[:-1], take.times[1:], take.places[:-1], np.diff(take.places)]
        for take in alignment.takes
    ]
    starts, ends, places, lengths = np.concatenate([np.empty((0, 4)), *steps]).T
    onward = np.flatnonzero((lengths > 0) & (lengths <= _LONGEST_STEP))
    if len(onward) < 2:
        raise FollowerError(f"{audio} cannot be the reference: this score was not heard in it")
    first, last = ((times[onward] * FRAMES_PER_SECOND).astype(np.int64) for times in (starts, ends))
    with Recording(audio) as recording:
        frames = Frames(recording.rate, cents_of(alignment.pitch))
        profiles = measure_profiles(
            recording.blocks(), frames, first, last, lambda done: report(0.5 + done / 2)
        )
    _, from_end = np.unique(places[onward][::-1], return_index=True)
    latest = len(onward) - 1 - from_end
    paces = np.log((ends - starts)[onward] / lengths[onward])
    return EarlierTake(
        places[onward][latest], paces[latest], np.roll(profiles[latest], -alignment.transpose, axis=2)
    )
