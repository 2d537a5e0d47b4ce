"""Audio files, read a block at a time: by libsndfile, or through ffmpeg for what that cannot read."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import numpy as np
import soundfile
from numpy.typing import NDArray

from follower.audio.headers import promised_size
from follower.errors import FollowerError
from follower.messages import reason
from follower.system import missing

Samples = NDArray[np.float32]

_BLOCK_SAMPLES = 2**18  # over all channels: large enough to hide the cost of a call, small enough for a cache
_UNKNOWN_LENGTH = 2**62
_SLACK_BYTES = 4096  # writers disagree about padding and about what the size in a header counts
_SIGNS_OF_A_CUT_OGG = ("Junk after the last page", "lacks an end-of-stream")  # in libsndfile's log
SCORE_SUFFIXES = {".musicxml", ".xml", ".mxl", ".mid", ".midi"}


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Otherwise soundfile seeks after each read, which is slow, and restarts an MP3 or Opus decoder."""
        return False


class Recording:
    """An open audio file with its `rate`, `channels` and length in `seconds`. Use it in a `with` block."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._decoder: subprocess.Popen[bytes] | None = None
        with ExitStack() as self._resources:
            self._sound = self._open()
            self._resources = self._resources.pop_all()
        self.rate: int = self._sound.samplerate
        self.channels: int = self._sound.channels

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def blocks(self, length: int | None = None) -> Iterator[Samples]:
        """Finite float32 samples of shape (length, channels); the last block may be shorter."""
        length = length or max(_BLOCK_SAMPLES // self.channels, 1)
        count = 0
        try:
            while len(block := self._read(length)):
                count += len(block)
                yield block
            damaged = self._decoder is not None and self._decoder.wait() != 0
        except soundfile.LibsndfileError:
            damaged = True
        if damaged:
            raise FollowerError(f"{self.path} is cut short or damaged after {count / self.rate:.1f} s")
        if not count:
            raise FollowerError(f"{self.path} holds no audio")

    def _read(self, length: int) -> Samples:
        if self._sound.subtype == "PCM_16":  # numpy converts five times as fast as libsndfile
            whole: NDArray[np.int16] = self._sound.read(length, dtype="int16", always_2d=True)
            return np.multiply(whole, 2.0**-15, dtype=np.float32)
        block: Samples = self._sound.read(length, dtype="float32", always_2d=True)
        if not np.isfinite(block).all():
            np.nan_to_num(block, copy=False, posinf=0, neginf=0)
        return block

    def _open(self) -> _Stream:
        try:
            with self.path.open("rb") as file:
                head, size, promised = file.read(4), os.fstat(file.fileno()).st_size, promised_size(file)
        except OSError as error:
            raise FollowerError(f"cannot read {self.path}: {reason(error)}") from None
        if not head:
            raise FollowerError(f"{self.path} is empty")
        if self.path.suffix.lower() in SCORE_SUFFIXES or head == b"MThd":
            raise FollowerError(f"{self.path} is a score, not a recording: the score comes first")
        if promised and size + _SLACK_BYTES < promised:
            raise FollowerError(f"{self.path} is cut short: it has {size} of its {promised} bytes")
        try:
            sound = _Stream(os.fsencode(self.path))
        except (soundfile.LibsndfileError, TypeError):  # a name that ends in .raw gives the TypeError
            return self._decode("-xerror")
        self._resources.enter_context(sound)
        if sound.format == "OGG" and all(sign in sound.extra_info for sign in _SIGNS_OF_A_CUT_OGG):
            raise FollowerError(f"{self.path} is cut short: it ends in the middle of its data")
        # libsndfile stops where it believes the end to be, even if that is a guess or a stale header.
        if sound.format == "MP3" and not promised:
            return self._decode()
        if head == b"RIFF" and (not sound.frames or (promised or size) + _SLACK_BYTES < size):
            return self._decode("-ignore_length", "1")
        self.seconds: float = sound.frames / sound.samplerate if sound.frames < _UNKNOWN_LENGTH else 0.0
        return sound

    def _decode(self, *options: str) -> _Stream:
        source = ["-v", "quiet", "-protocol_whitelist", "file", "-i", f"file:{self.path}"]
        # AU is the format whose header may leave the length open, as a pipe needs.
        to_pipe = ["-nostdin", "-map", "0:a:0", "-c:a", "pcm_f32be", "-f", "au", "-"]
        ask_length = ["-show_entries", "format=duration", "-of", "csv=p=0"]
        try:
            self._decoder = subprocess.Popen(
                ["ffmpeg", *options, *source, *to_pipe], stdout=subprocess.PIPE, start_new_session=True
            )
            self._resources.enter_context(self._decoder)
            self._resources.callback(self._decoder.kill)
            length = subprocess.run(["ffprobe", *source, *ask_length], capture_output=True).stdout
        except FileNotFoundError:
            raise FollowerError(f"cannot read {self.path}: if it is audio, {missing('ffmpeg')}") from None
        self.seconds = float(length) if length[:1].isdigit() else 0.0
        assert self._decoder.stdout
        try:
            pipe = os.dup(self._decoder.stdout.fileno())  # libsndfile closes it even when it fails to open
            sound: _Stream = self._resources.enter_context(_Stream(pipe))
        except soundfile.LibsndfileError:
            raise FollowerError(
                f"{self.path} is cut short, or is not audio (WAV, AIFF, FLAC, Ogg, Opus, MP3 or M4A)"
            ) from None
        return sound
