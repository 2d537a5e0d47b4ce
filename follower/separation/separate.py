"""The Python call: from a score and a recording to one part of it, or to all but that part."""

import os
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from follower._support.arrays import Float32s
from follower.alignment.offline import align
from follower.alignment.result import Alignment
from follower.core import arguments
from follower.errors import FollowerError
from follower.inputs.recording import Recording
from follower.reference.rendering import Progress
from follower.score.model import Score
from follower.separation.sources import aligned_notes, find_sources
from follower.separation.streaming import split_blocks

_BLOCK = 2**16
# Other pieces in the same style match for a few seconds. So one take is long, or the takes fill a share.
_LONG_TAKE_S, _LEAST_SHARE = 15.0, 1 / 3


def separate(
    score: Score,
    audio: str | os.PathLike[str] | ArrayLike,
    rate: int | None = None,
    *,
    keep: arguments.Parts = None,
    mute: arguments.Parts = None,
    alignment: Alignment | None = None,
    progress: Progress | None = None,
) -> Iterator[Float32s]:
    """Blocks shaped (n, channels) of the parts or hands to `keep`, or of all but those to `mute`.

    `audio` is a file, or samples at `rate`. It is aligned before this returns, unless its `alignment` is
    given, and separated as the blocks are taken. `progress` follows the separation.
    """
    score, report = arguments.score(score), arguments.progress(progress)
    kept, muted = find_sources(score, keep), find_sources(score, mute)
    if bool(kept) == bool(muted):
        raise FollowerError("name the parts to keep, or the parts to mute, and not both")
    if not isinstance(audio, str | os.PathLike):
        if rate is None:
            raise FollowerError("samples need their rate: separate(score, samples, rate)")
        audio, rate = arguments.samples(audio), arguments.rate(rate)
    if alignment is None:
        alignment = align(score, audio, rate)
    elif not isinstance(alignment, Alignment) or alignment.score != score:
        raise FollowerError("the alignment must come from align(score, audio), with the same score")
    _check_piece(alignment)
    notes, wanted = aligned_notes(alignment, kept or muted)
    if not wanted[notes.source].any():
        names = " and ".join(dict.fromkeys(score.parts[each.part].name for each in sorted(kept or muted)))
        raise FollowerError(f"what was chosen of {names} has no notes among those that were played")

    def chosen(blocks: Iterable[Float32s], rate: int) -> Iterator[Float32s]:
        done = 0
        for whole, part in split_blocks(blocks, rate, notes, wanted):
            done += len(whole)
            report(min(done / rate / alignment.duration, 1.0))
            yield np.ascontiguousarray(part if kept else whole - part)

    def from_file(path: str | os.PathLike[str]) -> Iterator[Float32s]:
        with Recording(path) as recording:
            yield from chosen(recording.blocks(), recording.rate)

    if isinstance(audio, str | os.PathLike):
        return from_file(audio)
    return chosen(_float_blocks(np.asarray(audio)), arguments.rate(rate))


def _check_piece(alignment: Alignment) -> None:
    lengths = [take.end - take.times[0] for take in alignment.takes]
    if not lengths:
        raise FollowerError("no passage of the score was heard in the recording: is it of another piece?")
    if max(lengths) < _LONG_TAKE_S and sum(lengths) < _LEAST_SHARE * alignment.duration:
        raise FollowerError(
            f"the score fits only {sum(lengths):.0f} of the recording's {alignment.duration:.0f} s, "
            "in passages short enough to be chance: is it of another piece?"
        )


def _float_blocks(samples: np.ndarray) -> Iterator[Float32s]:
    full_scale = -float(np.iinfo(samples.dtype).min) if samples.dtype.kind == "i" else 1.0
    for first in range(0, len(samples), _BLOCK):
        block = samples[first : first + _BLOCK].astype(np.float32) / full_scale
        yield np.nan_to_num(block.reshape(len(block), -1), posinf=0, neginf=0)
