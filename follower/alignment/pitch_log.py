"""What each pitch did during a recording, kept in a temporary file for a second look after the pass."""

from collections.abc import Iterator
from tempfile import TemporaryFile

import numpy as np

from follower._support.arrays import Float32s, Indices
from follower._support.messages import reason
from follower.activations import BANDS, CLEAR_ONSET, HELD, ONSET_AGES
from follower.errors import FollowerError
from follower.features.frames import log_powers

# The rows of a frame: log odds of an onset at three ranges of age, log odds of a held note, and log power.
AGES = ONSET_AGES[CLEAR_ONSET:]
HELD_ROW, POWER_ROW = len(AGES), len(AGES) + 1
PARTIALS = np.array([0, 12, 19])  # semitones above a note

_ROWS = POWER_ROW + 1
_STEPS = np.array([8] * POWER_ROW + [4], np.float32)  # to a nat, in a byte
_NOTES_AT_A_TIME = 500


class PitchLog:
    """Takes 80 MB of disk an hour, and no memory that grows."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self.frames = 0

    def add(self, features: Float32s, levels: Float32s, activations: Float32s) -> None:
        """Append frames, as `Frames` and `NoteNetwork` give them."""
        rows = np.concatenate(
            [activations[:, CLEAR_ONSET : HELD + 1], log_powers(features, levels)[:, None]], axis=1
        )
        try:
            self._file.write((rows * _STEPS[:, None]).round().clip(-127, 127).astype(np.int8).tobytes())
            self._file.flush()
        except OSError as error:
            raise FollowerError(f"cannot write in the temporary folder: {reason(error)}") from None
        self.frames += len(rows)

    def read(self, frames: Indices, bands: Indices) -> Float32s:
        """For `frames` shaped (notes, n) and `bands` shaped (notes, k), values shaped (notes, n, k, rows).

        Frames and bands beyond the ends repeat the last ones.
        """
        whole = np.memmap(self._file, np.int8, "r", shape=(self.frames, _ROWS, BANDS))
        values = whole[frames.clip(0, self.frames - 1)[:, :, None], :, bands.clip(0, BANDS - 1)[:, None]]
        return np.asarray(values / _STEPS)

    def close(self) -> None:
        self._file.close()


def batches(count: int) -> Iterator[slice]:
    """Slices of `count` notes, each few enough to read at once."""
    return (slice(first, first + _NOTES_AT_A_TIME) for first in range(0, count, _NOTES_AT_A_TIME))
