"""Writes separated sound at the recording's rate and level, in the format that the file's name asks for."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import soundfile

from follower._support.arrays import Float32s
from follower._support.overwriting import writing_output
from follower.errors import FollowerError
from follower.exports.stereo import stereo_format
from follower.inputs.headers import MOST_32_BIT_BYTES
from follower.inputs.recording import Recording

_SUBTYPES = {"WAV": "FLOAT", "RF64": "FLOAT", "FLAC": "PCM_24", "AIFF": "PCM_24"}
_BLOCK = 2**14  # libsndfile's Ogg encoder overflows its stack on a long block
_CLIPPED = 1.001


class AudioOutput:
    """Refuses at once a format that cannot hold the recording."""

    def __init__(self, path: Path, rate: int, channels: int, seconds: float) -> None:
        self._path, name = path, stereo_format(path)
        if name == "WAV" and 4 * channels * rate * (seconds + 1) > MOST_32_BIT_BYTES:
            name = "RF64"
        self._form = {
            "samplerate": rate,
            "channels": channels,
            "format": name,
            "subtype": _SUBTYPES.get(name),
        }
        if name == "AIFF" and 3 * channels * rate * (seconds + 1) > MOST_32_BIT_BYTES:
            raise FollowerError(f"cannot write {path}: AIFF holds at most 4 GiB; use .wav or .flac")
        try:
            with soundfile.SoundFile(io.BytesIO(), "w", **self._form) as file:
                file.write(np.zeros((1, channels), np.float32))
        except soundfile.LibsndfileError:
            held = f"{rate} Hz with {channels} channel{'s' * (channels > 1)}"
            raise FollowerError(f"cannot write {path}: {name} does not hold {held}; use .wav") from None

    def write(self, blocks: Iterable[Float32s]) -> int:
        """Returns how many samples were clipped. A part can peak above the sound that it was taken from."""
        clipped, is_float = 0, self._form["subtype"] == "FLOAT"
        with writing_output(self._path, "out") as draft:
            try:
                with soundfile.SoundFile(draft, "w", **self._form) as file:
                    for block in blocks:
                        if not is_float:
                            clipped += int(np.count_nonzero(np.abs(block) > _CLIPPED))
                            block = np.clip(block, -1, 1)
                        for first in range(0, len(block), _BLOCK):
                            file.write(block[first : first + _BLOCK])
            except soundfile.LibsndfileError as error:
                raise FollowerError(f"cannot write {self._path}: {error.error_string}") from None
        return clipped


def join_files(files: Sequence[Path], path: Path) -> None:
    """Write the files one after another, unchanged. They must agree in rate and channels."""
    with Recording(files[0]) as first:
        form = first.rate, first.channels
    try:
        with soundfile.SoundFile(path, "w", *form, "FLOAT") as whole:
            for file in files:
                with Recording(file) as recording:
                    if (recording.rate, recording.channels) != form:
                        raise FollowerError(
                            f"{file} differs from {files[0].name} in rate or channels: separate each alone"
                        )
                    for block in recording.blocks():
                        whole.write(block)
    except soundfile.LibsndfileError as error:
        raise FollowerError(f"cannot write {path}: {error.error_string}") from None
