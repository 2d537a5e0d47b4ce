"""The short-time Fourier transform. Its frames and bins have the same size in seconds and Hz at any rate."""

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float32s

Complex64s = NDArray[np.complex64]

HOP_S = 0.05
OVERLAP = 4  # hops in a window. It is long, to resolve partials that lie 10 Hz apart.
BIN_HZ = 1 / (OVERLAP * HOP_S)
BINS = 768  # those that the network sees: up to 3840 Hz


def hop_length(rate: int) -> int:
    return round(HOP_S * rate)


def analyse(samples: Float32s, hop: int) -> Complex64s:
    """From (channels, samples), spectra shaped (channels, frames, bins) of the windows that fit in them.

    Phases are those at the middle of the window, so a steady partial has one phase in all its bins.
    """
    windows = np.lib.stride_tricks.sliding_window_view(samples, OVERLAP * hop, axis=-1)[:, ::hop]
    spectra = np.fft.rfft(windows * _window(hop), norm="forward").astype(np.complex64, copy=False)
    spectra[..., 1::2] *= -1
    return spectra


def synthesize(spectra: Complex64s, hop: int) -> Float32s:
    """The inverse of `analyse`, without the three hops at either end, which lack some of their windows."""
    signs = np.resize(np.array([1, -1], np.float32), spectra.shape[-1])
    window = _window(hop)
    windows = np.fft.irfft(spectra * signs, norm="forward") * (window * (hop / np.square(window).sum()))
    hops = windows.reshape(*spectra.shape[:2], OVERLAP, hop)
    count = spectra.shape[1] - OVERLAP + 1
    total = np.sum([hops[:, OVERLAP - 1 - i :][:, :count, i] for i in range(OVERLAP)], axis=0)
    samples: Float32s = total.reshape(len(spectra), -1)
    return samples


def magnitudes(spectra: Complex64s) -> Float32s:
    """The root mean square over the channels, which no difference in phase between them can cancel."""
    result: Float32s = np.sqrt(np.mean(spectra.real**2 + spectra.imag**2, axis=0))
    return result


def _window(hop: int) -> Float32s:
    return np.hanning(OVERLAP * hop + 1)[:-1].astype(np.float32)
