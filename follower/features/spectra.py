"""Cuts a stream of samples into 20 ms steps, and takes a long and a short power spectrum at each."""

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Float32s, Float64s
from follower._support.jit import kernel
from follower.position import FRAMES_PER_SECOND

WORKING_RATE = 14_000  # the lowest rate that decimation may leave
# Seconds of rise and of fall. The peak lies near the newest sample, so that a new note shows at once.
LONG_WINDOW = (0.104, 0.024)
SHORT_WINDOW = (0.024, 0.008)
_TAPS_PER_FACTOR = 16
_LOUDEST_SAMPLE = 1e6  # beyond any scale in use; keeps powers finite
_DC_CUTOFF_HZ = 15.0


class Spectra:
    """Turns a stream of samples into power spectra. The result does not depend on the block sizes."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._factor = max(rate // WORKING_RATE, 1)
        working_rate = rate / self._factor
        self._lowpass = _lowpass(self._factor)
        self._dc_step = 2 * np.pi * _DC_CUTOFF_HZ / working_rate
        self._windows = [_window(*shape, working_rate) for shape in (LONG_WINDOW, SHORT_WINDOW)]
        self.bin_hz = np.array([working_rate / len(window) for window in self._windows])
        self._consumed = 0
        self._frames = 0
        self._open(1)

    def _open(self, channels: int) -> None:
        self._raw = np.zeros((channels, len(self._lowpass) - 1 + self._consumed % self._factor), np.float32)
        self._past = np.zeros((channels, len(self._windows[0])), np.float32)
        self._dc = np.zeros(channels)

    def feed(self, samples: Float32s) -> tuple[Float32s, Float32s]:
        """From samples shaped (n, channels), the long and short spectra shaped (frames, bins)."""
        if samples.shape[1] != len(self._raw):
            self._open(samples.shape[1])
        first = self._consumed // self._factor - self._past.shape[1]
        self._consumed += len(samples)
        signal, self._raw = _decimate(
            self._past, self._raw, samples, self._lowpass, self._factor, self._dc, self._dc_step
        )
        self._past = signal[:, -self._past.shape[1] :].copy()
        done, self._frames = self._frames, self._consumed * FRAMES_PER_SECOND // self._rate
        ends = np.arange(done + 1, self._frames + 1) * self._rate // FRAMES_PER_SECOND // self._factor - first
        # With a norm, numpy keeps the transform in single precision, which is three times as fast.
        long, short = (
            _mean_power(np.fft.rfft(_windowed(signal, ends, window), norm="forward"))
            for window in self._windows
        )
        return long, short


def _lowpass(factor: int) -> Float32s:
    """The anti-aliasing filter for decimation by `factor`."""
    if factor == 1:
        return np.ones(1, np.float32)
    count = _TAPS_PER_FACTOR * factor
    taps = np.sinc((np.arange(count) - (count - 1) / 2) / factor) * np.kaiser(count, 5.0)
    return (taps / taps.sum()).astype(np.float32)


def _window(rise_s: float, fall_s: float, rate: float) -> Float32s:
    """An asymmetric Hann window, padded in front to a fast FFT size. Its spectrum sums to the mean square."""
    rise, fall = round(rise_s * rate), round(fall_s * rate)
    size = min(s for power in range(5, 14) for odd in (1, 3, 5) if (s := odd << power) >= rise + fall)
    window = np.r_[np.zeros(size - rise - fall), np.hanning(2 * rise)[:rise], np.hanning(2 * fall)[fall:]]
    return (window * np.sqrt(2 / np.mean(window**2))).astype(np.float32)  # type: ignore[no-any-return]


@kernel
def _decimate(
    past: Float32s,
    held: Float32s,
    samples: Float32s,
    lowpass: Float32s,
    factor: int,
    dc: Float64s,
    dc_step: float,
) -> tuple[Float32s, Float32s]:
    """Filter and decimate `samples` (n, channels), removing DC and NaN. Updates the offsets `dc`.

    Returns `past` with the result appended, and the raw samples to pass as `held` in the next call.
    """
    channels, kept = past.shape
    waiting, taps = held.shape[1], len(lowpass)
    count = (waiting + len(samples) - taps + 1) // factor
    signal = np.empty((channels, kept + count), np.float32)
    left = np.empty((channels, waiting + len(samples) - count * factor), np.float32)
    raw = np.empty(waiting + len(samples), np.float32)
    for channel in range(channels):
        raw[:waiting] = held[channel]
        fresh = raw[waiting:]
        for i in range(len(samples)):
            sample = samples[i, channel]
            fresh[i] = sample if abs(sample) < _LOUDEST_SAMPLE else np.float32(0)
        out = signal[channel]
        for i in range(kept):
            out[i] = past[channel, i]
        offset = dc[channel]
        for i in range(count):
            start = np.uint64(i * factor + factor - 1)  # unsigned, so that the loop vectorises
            total = np.float32(0)
            for tap in range(taps):
                total += lowpass[tap] * raw[start + np.uint64(tap)]
            # The tiny constant keeps digital silence out of slow denormal numbers.
            offset += dc_step * (total - offset + 1e-12)
            out[kept + i] = total - offset
        dc[channel] = offset
        left[channel] = raw[count * factor :]
    return signal, left


@kernel
def _windowed(signal: Float32s, ends: NDArray[np.int64], window: Float32s) -> Float32s:
    """The windowed samples just before each of `ends`, shaped (frames, channels, len(window))."""
    cuts = np.empty((len(ends), len(signal), len(window)), np.float32)
    for frame, end in enumerate(ends):
        for channel in range(len(signal)):
            source, cut = signal[channel, end - len(window) : end], cuts[frame, channel]
            for i in range(len(window)):
                cut[i] = source[i] * window[i]
    return cuts


@kernel
def _mean_power(spectra: NDArray[np.complexfloating]) -> Float32s:
    """The power (frames, bins), averaged over channels, so that an inverted channel cancels nothing."""
    frames, channels, bins = spectra.shape
    power = np.zeros((frames, bins), np.float32)
    share = np.float32(1 / channels)
    for frame in range(frames):
        for channel in range(channels):
            source, total = spectra[frame, channel], power[frame]
            for i in range(bins):
                total[i] += share * (source[i].real * source[i].real + source[i].imag * source[i].imag)
    return power
