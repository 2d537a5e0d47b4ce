"""Turns the pieces of make_pieces.py into the network's inputs and targets."""

import pickle
from typing import NamedTuple

import numba
import numpy as np
import torch

from follower.separation import spectrogram
from follower.separation.harmonic_model import draw_inputs, fit_model, level
from follower.separation.partials import Notes

HOP = 512  # at the rate of the pieces


class Example(NamedTuple):
    """Tensors whose axis of frames is the last but one, or the last for `rolls`."""

    planes: torch.Tensor
    rolls: torch.Tensor
    logit: torch.Tensor
    mixture: torch.Tensor
    sinusoids: torch.Tensor
    target: torch.Tensor

    def cut(self, first, frames):
        span = slice(first, first + frames)
        return Example(*(x[:, span] if x is self.rolls else x[..., span, :] for x in self))


class Piece:
    """Its harmonic model is fitted once, and kept beside its file."""

    def __init__(self, path):
        with np.load(path) as file:
            self.kind, self.stems = str(file["kind"]), file["stems"].astype(np.float32)
            mixture, (start, end, pitch, source) = self.stems.sum(axis=0) + file["noise"], file["notes"].T
        self.spectra = _spectra(mixture)
        self.level = level(self.spectra)
        self.spectra /= self.level
        kept = path.with_suffix(".model")
        if not kept.exists():
            model = fit_model(Notes(start, end, pitch, source.astype(np.int64)), self.spectra)
            kept.write_bytes(pickle.dumps(model))
        self.model = pickle.loads(kept.read_bytes())

    def example(self, wanted):
        inputs = draw_inputs(self.model, self.spectra, wanted)
        target = _spectra(self.stems[wanted].sum(axis=0)) / self.level
        spectra = (_pairs(each) for each in (self.spectra[0], inputs.sinusoids[:, 0], target[0]))
        planes = torch.from_numpy(_interleaved_halves(inputs.planes.view(np.uint32))).view(torch.bfloat16)
        return Example(planes.permute(2, 0, 1), *map(torch.from_numpy, inputs[1:3]), *spectra)


def batch(examples):
    planes, *rest = zip(*examples, strict=True)
    planes = torch.stack([each.permute(1, 2, 0) for each in planes]).permute(0, 3, 1, 2)  # channels last
    return Example(planes, *map(torch.stack, rest))


def sound(pairs):
    """The samples of a spectrum that is shaped (2, frames, BINS)."""
    spectrum = np.pad((pairs[0] + 1j * pairs[1]).numpy(), ((0, 0), (0, 2 * HOP + 1 - spectrogram.BINS)))
    return spectrogram.synthesize(spectrum[None], HOP)[0]


def _spectra(samples):
    spectra = spectrogram.analyse(np.pad(samples, 2 * HOP)[None], HOP)
    return np.ascontiguousarray(spectra[:, : spectra.shape[1] // 8 * 8, : spectrogram.BINS])


@numba.njit
def _interleaved_halves(planes):
    """The bits of bfloat16 with the channels last, which PyTorch is slow to make."""
    channels, frames, bins = planes.shape
    halves = np.empty((frames, bins, channels), np.uint16)
    for frame in range(frames):
        for channel in range(channels):
            for index in range(bins):
                halves[frame, index, channel] = (planes[channel, frame, index] + 0x8000) >> 16
    return halves


def _pairs(spectra):
    return torch.from_numpy(np.stack([spectra.real, spectra.imag], -3))
