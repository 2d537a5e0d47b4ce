"""Audio files, read a block at a time: by libsndfile, or through ffmpeg for what that cannot read."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self

import numpy as np
import soundfile
from numpy.typing import NDArray

from follower._support import children
from follower._support.messages import reason
from follower._support.system import missing
from follower.errors import FollowerError
from follower.inputs.headers import LEAST_PLACEHOLDER, MOST_32_BIT_BYTES, bytes_per_second, promised_size

Samples = NDArray[np.float32]

_BLOCK_SAMPLES = 2**18  # over all channels: large enough to hide the cost of a call, small enough for a cache
_UNKNOWN_LENGTH = 2**62
_SLACK_BYTES = 4096  # writers disagree about padding and about what the size in a header counts
_SIGNS_OF_A_CUT_OGG = ("Junk after the last page", "lacks an end-of-stream")  # in libsndfile's log
# In ffmpeg's log: a packet, its header, an MP4, a Matroska or a WMA file that ends too soon.
_SIGNS_OF_A_CUT = (
    b"Packet corrupt",
    b"Input/output error",
    b"partial file",
    b"ended prematurely",
    b"packet size too small",
)
# A packet that cannot be decoded becomes silence, so that what follows keeps its time. A tenth is too many.
_MENDING = "-af", "aresample=async=1:min_hard_comp=0.02", "-max_error_rate", "0.1"
_MOST_LEVEL = 2.0  # a damaged packet may decode to any level
SCORE_SUFFIXES = {".musicxml", ".xml", ".mxl", ".mid", ".midi"}


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Otherwise soundfile seeks after each read, which is slow, and restarts an MP3 or Opus decoder."""
        return False


class Recording:
    """An audio file, read a block at a time. Use it in a `with` block, which closes it.

    Parameters
    ----------
    path : str or path
        Any format that libsndfile or ffmpeg reads.

    Attributes
    ----------
    rate : int
        Samples a second.
    channels : int
    seconds : float
        The length.

    Raises
    ------
    FollowerError
        If the file cannot be read, is empty or cut short, or is not audio. Damage further into the file
        raises it from `blocks`.

    Examples
    --------
    >>> with Recording("take.m4a") as recording:  # doctest: +SKIP
    ...     follower = Follower(score, recording.rate)
    ...     for block in recording.blocks():
    ...         positions = follower.feed(block)
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._decoder: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes] | None = None  # of a decoder that mends damage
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
            damaged = self._decoder is not None and (self._decoder.wait() != 0 or self._logged_a_cut())
        except soundfile.LibsndfileError:
            damaged = True
        if damaged:
            raise FollowerError(f"{self.path} is cut short or damaged after {count / self.rate:.1f} s")
        if not count:
            raise FollowerError(f"{self.path} holds no audio")

    def _logged_a_cut(self) -> bool:
        if not self._log:
            return False
        self._log.seek(0)
        return any(sign in line for line in self._log for sign in _SIGNS_OF_A_CUT)

    def _read(self, length: int) -> Samples:
        if self._sound.subtype == "PCM_16":  # numpy converts five times as fast as libsndfile
            whole: NDArray[np.int16] = self._sound.read(length, dtype="int16", always_2d=True)
            return np.multiply(whole, 2.0**-15, dtype=np.float32)
        block: Samples = self._sound.read(length, dtype="float32", always_2d=True)
        if not np.isfinite(block).all():
            np.nan_to_num(block, copy=False, posinf=0, neginf=0)
        if self._log:
            np.clip(block, -_MOST_LEVEL, _MOST_LEVEL, out=block)
        return block

    def _open(self) -> _Stream:
        try:
            with self.path.open("rb") as file:
                head, is_wav = file.read(4), file.read(8).endswith(b"WAVE")
                size, promised = os.fstat(file.fileno()).st_size, promised_size(file)
        except OSError as error:
            raise FollowerError(f"cannot read {self.path}: {reason(error)}") from None
        if not head:
            raise FollowerError(f"{self.path} is empty")
        if head == b"MThd":
            raise FollowerError(f"{self.path} is MIDI, and this needs a recording of sound")
        if self.path.suffix.lower() in SCORE_SUFFIXES:
            raise FollowerError(f"{self.path} is a score, not a recording: the score comes first")
        if promised and size + _SLACK_BYTES < promised:
            raise FollowerError(f"{self.path} is cut short: it has {size} of its {promised} bytes")
        if head in (b"FORM", b"RIFX") and size > MOST_32_BIT_BYTES:
            raise FollowerError(f"{self.path} is over 4 GiB, more than its format can hold: use FLAC or RF64")
        # libsndfile stops where the header says, even if that is stale, a placeholder, or has overflowed.
        if is_wav and size > (promised or LEAST_PLACEHOLDER) + _SLACK_BYTES:
            return self._decode_whole_wav(size)
        try:
            sound = _Stream(os.fsencode(self.path))
        except soundfile.LibsndfileError, TypeError:  # a name that ends in .raw gives the TypeError
            return self._decode(mend=True)
        self._resources.enter_context(sound)
        if sound.format == "OGG" and all(sign in sound.extra_info for sign in _SIGNS_OF_A_CUT_OGG):
            raise FollowerError(f"{self.path} is cut short: it ends in the middle of its data")
        if sound.format == "MP3" and not promised:  # libsndfile would stop at a guess
            return self._decode()
        if is_wav and not sound.frames:
            return self._decode_whole_wav(size)
        self.seconds: float = sound.frames / sound.samplerate if sound.frames < _UNKNOWN_LENGTH else 0.0
        return sound

    def _decode_whole_wav(self, size: int) -> _Stream:
        # If it could seek, ffmpeg would first search the audio beyond the stated end for more chunks.
        sound = self._decode("-seekable", "0", "-ignore_length", "1")
        with self.path.open("rb") as file:
            per_second = bytes_per_second(file)
        self.seconds = size / per_second if per_second else 0.0
        return sound

    def _decode(self, *options: str, mend: bool = False) -> _Stream:
        source = ["-v", "warning", *options, "-protocol_whitelist", "file", "-i", f"file:{self.path}"]
        # AU is the format whose header may leave the length open, as a pipe needs.
        to_pipe = ["-nostdin", "-map", "0:a:0", "-c:a", "pcm_f32be", "-f", "au", "-"]
        ask_length = ["-show_entries", "format=duration", "-of", "csv=p=0"]
        if mend:
            self._log = self._resources.enter_context(TemporaryFile())  # noqa: SIM115
        try:
            self._decoder = children.start(
                ["ffmpeg", *source, *(_MENDING if mend else ()), *to_pipe],
                stdin=None,  # the path may be /dev/stdin
                stdout=subprocess.PIPE,
                stderr=self._log or subprocess.DEVNULL,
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
