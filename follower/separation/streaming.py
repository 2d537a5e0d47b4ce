"""Separates a recording a chunk at a time, so that memory does not grow with its length."""

from collections.abc import Iterable, Iterator

import numpy as np

from follower._support.arrays import Flags, Float32s
from follower.separation.harmonic_model import draw_inputs, fit_model, level
from follower.separation.network import FRAME_MULTIPLE, wanted_spectra
from follower.separation.partials import EARLY_S, LATE_S, Notes
from follower.separation.spectrogram import BINS, HOP_S, OVERLAP, Complex64s, analyse, hop_length, synthesize

CHUNK_FRAMES = 480  # long enough to learn the players' timbres from
_MARGIN_FRAMES = 32  # heard on either side of a chunk
_RING_S, _FADE_S = 1.0, 0.5  # a part's share ends this long after its last note, in a fade


def split_blocks(
    blocks: Iterable[Float32s], rate: int, notes: Notes, wanted: Flags
) -> Iterator[tuple[Float32s, Float32s]]:
    """From blocks shaped (n, channels), pairs of the same samples and of the wanted sources in them."""
    hop, shared = hop_length(rate), OVERLAP - 1
    pace = HOP_S * rate / hop  # not 1 where a hop is no whole number of samples
    notes = Notes(notes.start * pace, notes.end * pace, notes.pitch - 12 * np.log2(pace), notes.source)
    carried = None
    for index, (samples, length) in enumerate(_chunks(blocks, hop)):
        origin = (index * CHUNK_FRAMES - _MARGIN_FRAMES + OVERLAP // 2) * HOP_S
        own = notes._replace(start=notes.start - origin, end=notes.end - origin)
        spectra = _separate(analyse(samples, hop), own, wanted)[:, _MARGIN_FRAMES - shared : -_MARGIN_FRAMES]
        if carried is not None:  # the windows across a seam are the same on both sides of it
            spectra[:, :shared] = carried
        carried = spectra[:, -shared:].copy()
        yield samples[:, _MARGIN_FRAMES * hop :][:, :length].T, synthesize(spectra, hop)[:, :length].T


def _chunks(blocks: Iterable[Float32s], hop: int) -> Iterator[tuple[Float32s, int]]:
    """Each chunk with its margins, shaped (channels, n), and how many samples are its own."""
    before, after = _MARGIN_FRAMES * hop, (_MARGIN_FRAMES + OVERLAP - 1) * hop
    step, multiple = CHUNK_FRAMES * hop, FRAME_MULTIPLE * hop
    held: list[Float32s] = []
    count = 0  # of the samples held, from the start of the chunk

    def take() -> tuple[Float32s, int]:
        nonlocal held, count
        samples, length = np.concatenate(held), min(count, step)
        padded = np.zeros((samples.shape[1], before + -(-length // multiple) * multiple + after), np.float32)
        padded[:, : len(samples)] = samples[: padded.shape[1]].T
        held, count = [samples[step:].copy()], count - step
        return padded, length

    for block in blocks:
        held = [*(held or [np.zeros((before, block.shape[1]), np.float32)]), block]
        count += len(block)
        while count >= step + after:
            yield take()
    while count > 0:
        yield take()


def _separate(spectra: Complex64s, notes: Notes, wanted: Flags) -> Complex64s:
    frames, bins = spectra.shape[1:]
    inside = (notes.end + LATE_S > 0) & (notes.start - EARLY_S < (frames - 1) * HOP_S)
    notes = Notes(notes.start[inside], notes.end[inside], notes.pitch[inside], notes.source[inside])
    presence = _presence(notes, wanted, frames)
    if not presence.any():
        return np.zeros_like(spectra)
    if bins < BINS:
        spectra = np.pad(spectra, ((0, 0), (0, 0), (0, BINS - bins)))
    scale = level(spectra[..., :BINS])
    spectra /= scale
    below, above = spectra[..., :BINS], spectra[..., BINS:]
    result = wanted_spectra(draw_inputs(fit_model(notes, below), below, wanted), below, above)
    result *= scale * presence[:, None]
    return result[..., :bins]


def _presence(notes: Notes, wanted: Flags, frames: int) -> Float32s:
    """1 in the frames in which a wanted note may sound, so that talk and long rests leave nothing."""
    times, own = np.arange(frames)[:, None] * HOP_S, wanted[notes.source]
    rise, fall = (times - notes.start[own]) / EARLY_S + 2, (notes.end[own] + _RING_S - times) / _FADE_S
    presence: Float32s = np.minimum(rise, fall).max(axis=1, initial=0).clip(0, 1).astype(np.float32)
    return presence
