"""A recording as one channel at a comfortable level, a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile
import soxr

from follower.errors import FollowerError
from follower.inputs.recording import Samples

# Each call reads a recording from its start: blocks of shape (length, channels), with their rate.
Sound = Callable[[], Iterable[tuple[int, Samples]]]

Progress = Callable[[float], None]

LOUDNESS = 0.08  # root mean square
_PEAK = 0.95
_FILE_RATE = 16_000  # holds all that the follower listens to


def write_mixdown(path: Path, sound: Sound) -> None:
    try:
        with soundfile.SoundFile(path, "w", _FILE_RATE, 1) as file:
            for block in mixdown(sound, _FILE_RATE):
                file.write(block)
    except soundfile.LibsndfileError as error:
        raise FollowerError(f"cannot write {path}: {error.error_string}") from None


def mixdown(sound: Sound, rate: int, progress: Progress | None = None) -> Iterator[Samples]:
    """Mono blocks at `rate`. The sound is read twice: first for its level and any inverted channels."""
    weights, length = _weights(sound)
    done = 0
    for own_rate, blocks in groupby(sound(), key=lambda entry: entry[0]):
        resampler = soxr.ResampleStream(own_rate, rate, 1)
        for _, block in blocks:
            yield np.clip(resampler.resample_chunk(block @ weights[block.shape[1]]), -1, 1)
            done += len(block)
            if progress:
                progress(done / length)
        yield np.clip(resampler.resample_chunk(np.zeros(0, np.float32), last=True), -1, 1)


def _weights(sound: Sound) -> tuple[dict[int, Samples], int]:
    """The mixing weights for each channel count that occurs, and the length in samples."""
    products: dict[int, np.ndarray] = {}
    peak, length = 1e-6, 0
    for _, block in sound():
        if len(block):
            centred = (block - block.mean(axis=0)).astype(np.float64)
            products[block.shape[1]] = products.get(block.shape[1], 0) + centred.T @ centred
            peak, length = max(peak, float(abs(block).max())), length + len(block)
    mixes, energy = {}, 1e-12
    for channels, product in products.items():
        # Each channel counts by its level, with the sign that agrees with the loudest.
        agreement = product[product.diagonal().argmax()]
        shares = np.where(agreement < 0, -1, 1) * np.sqrt(product.diagonal())
        mixes[channels] = mix = shares / (abs(shares).sum() or 1)
        energy += mix @ product @ mix
    gain = min(_PEAK / peak, LOUDNESS / np.sqrt(energy / max(length, 1)))
    return {channels: (mix * gain).astype(np.float32) for channels, mix in mixes.items()}, length
