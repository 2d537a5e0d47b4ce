"""A file for checking by ear: the recording on the left, and the aligned score on the right."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import soundfile

from follower._support.overwriting import writing_output
from follower.alignment.result import Alignment
from follower.errors import FollowerError
from follower.exports.midi import sounded_parts
from follower.exports.mixdown import LOUDNESS, Progress, Sound, mixdown
from follower.features.pitch import cents_of
from follower.inputs.recording import Samples
from follower.reference.synthesis import Sounded, synthesize

FORMATS = {".wav": "WAV", ".flac": "FLAC", ".aif": "AIFF", ".aiff": "AIFF", ".ogg": "OGG", ".mp3": "MP3"}
_RATE = 32_000  # keeps a WAV of nine hours inside the format's 4 GB
_VELOCITY = 80  # also for the notes that were not heard, which is how the ear finds them
_BLOCK = 2**14
_SAMPLE_S = 10.0  # of the score, from which its level is set


def stereo_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise FollowerError(f"cannot write audio to {path}: end its name with {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def write_stereo(path: Path, alignment: Alignment, sound: Sound, progress: Progress | None = None) -> None:
    semitones, cents = divmod(cents_of(alignment.pitch) + 50, 100)
    notes = [
        note._replace(pitch=min(max(note.pitch + int(semitones), 0), 127), velocity=_VELOCITY)
        for part in sounded_parts(alignment).values()
        for note in part
    ]
    gain = _gain(notes)
    score = _even(chain(synthesize(notes, _RATE, cents - 50), repeat(np.zeros(_BLOCK, np.float32))))
    with writing_output(path, "stereo") as draft:
        try:
            with soundfile.SoundFile(draft, "w", _RATE, 2, format=stereo_format(path)) as file:
                for left, right in zip(_even(mixdown(sound, _RATE, progress)), score, strict=False):
                    file.write(np.column_stack([left, np.tanh(gain * right[: len(left)])]))
        except soundfile.LibsndfileError as error:
            raise FollowerError(f"cannot write {path}: {error.error_string}") from None


def _gain(notes: list[Sounded]) -> float:
    """The factor that brings the synthesized notes to LOUDNESS, measured on a sample from their middle."""
    if not notes:
        return 1.0
    start = sorted(note.start_s for note in notes)[len(notes) // 2]
    sample = [
        note._replace(start_s=note.start_s - start, end_s=min(note.end_s - start, _SAMPLE_S))
        for note in notes
        if 0 <= note.start_s - start < _SAMPLE_S
    ]
    return LOUDNESS / max(float(np.concatenate(list(synthesize(sample, _RATE))).std()), 1e-3)


def _even(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """The same samples in blocks of _BLOCK; the last may be shorter."""
    rest = np.zeros(0, np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block])
        while len(rest) >= _BLOCK:
            yield rest[:_BLOCK]
            rest = rest[_BLOCK:]
    yield rest
