"""The stretches of a recording in which music was played, so that a report holds no talk."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from follower._support.arrays import Float64s
from follower.alignment.result import Alignment
from follower.alignment.takes import expected_seconds, overlong_steps, split_before
from follower.alignment.unfolded_path import UnfoldedPath
from follower.exports.mixdown import Sound
from follower.inputs.recording import Samples
from follower.score.model import EPSILON

Clip = tuple[float, float]  # start and end, in seconds of the recording

MARGIN_S = 0.5
_NEIGHBOURS = 4  # steps on each side that set the pace at an onset
_FADE_S = 0.01


def playing_clips(alignments: Sequence[Alignment]) -> list[Clip]:
    """The stretches with music, in order and without overlap. Stops inside a take are left out."""
    clips: list[Clip] = []
    duration = max(alignment.duration for alignment in alignments)
    for start, end in sorted(clip for alignment in alignments for clip in _sounding(alignment)):
        start, end = max(start - MARGIN_S, 0), min(end + MARGIN_S, duration)
        if clips and start <= clips[-1][1]:
            start, end = clips[-1][0], max(end, clips.pop()[1])
        clips.append((round(start, 2), round(end, 2)))
    return clips


def _sounding(alignment: Alignment) -> Iterator[Clip]:
    for take, unfolded in zip(alignment.takes, alignment.unfolded_paths, strict=True):
        expected = expected_seconds(alignment.score, unfolded, _steady_paces(unfolded))
        for span in split_before(np.flatnonzero(overlong_steps(unfolded, expected)) + 1, len(take.times)):
            times = take.times[span]
            yield float(times[0]), float(min(times[-1] + expected[span][-1], take.end))


def _steady_paces(unfolded: UnfoldedPath) -> Float64s:
    """Seconds a quarter at each onset, as a median: a mean would take the stops for slow playing."""
    if len(unfolded.times) < 2:
        return unfolded.paces
    steps = np.diff(unfolded.times) / np.maximum(np.diff(unfolded.distances), EPSILON)
    padded = np.pad(steps, (_NEIGHBOURS, _NEIGHBOURS + 1), "reflect")
    return np.asarray(np.median(sliding_window_view(padded, 2 * _NEIGHBOURS + 1), axis=1))


def clipped(sound: Sound, clips: Sequence[Clip]) -> Iterator[tuple[int, Samples]]:
    """The blocks of the clips alone, one after the other, with their edges faded."""
    index, time = 0, 0.0
    for rate, block in sound():
        block_start, time = time, time + len(block) / rate
        while index < len(clips) and clips[index][0] < time:
            start, end = clips[index]
            first, after = (max(round((edge - block_start) * rate), 0) for edge in (start, end))
            part = block[first:after]
            times = block_start + (first + np.arange(len(part))) / rate
            fade = np.clip(np.minimum(times - start, end - times) / _FADE_S, 0, 1)
            yield rate, part * fade.astype(np.float32)[:, None]
            if end > time:
                break
            index += 1
        if index == len(clips):
            return
