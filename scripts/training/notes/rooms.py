"""What lies between the players and the samples: a room, its noise and a microphone."""

import numpy as np
from music import log_uniform, pick
from scipy import fft, signal

_PADDING_S = 4  # for the reverberation, which would wrap around
_STEP = 16  # bins of the spectrum that share one gain


def record(rng, dry, rate, decay_s, neighbour=None):
    """Samples shaped (n, 1 or 2) from a random room, whose reverberation time lies in the range `decay_s`.

    `neighbour` is the sound of another room, which is heard well below it.
    """
    size = fft.next_fast_len(len(dry) + _PADDING_S * rate, real=True)
    bins = size // 2 + 1
    hz = np.arange(0, bins, _STEP) * (rate / size) + 1

    def fine(gains):
        return np.repeat(gains.astype(np.float32), _STEP)[:bins]

    channels = pick(rng, [1, 1, 2])  # two add by power, which evens out the reverberation
    wet = fft.rfft(dry, size) * fft.rfft(_responses(rng, rate, log_uniform(rng, *decay_s), channels), size)
    level = np.linalg.norm(wet)
    if neighbour is not None:
        wall = fine(1 / np.hypot(1, hz / pick(rng, [300, 800, 2000, 20000])))
        other = fft.rfft(_responses(rng, rate, rng.uniform(0.5, 2), channels), size)
        other *= fft.rfft(neighbour, size) * wall
        wet += other * (level / np.linalg.norm(other) * 10 ** (-rng.uniform(9, 22) / 20))
    noise = rng.standard_normal((channels, 2 * bins), np.float32).view(np.complex64)
    noise *= fine((hz + rng.uniform(30, 400)) ** -rng.uniform(0, 1.4) * _colour(rng, hz))
    if rng.random() < 0.2:
        mains = np.array([1, 2, 3, 5]) * pick(rng, [50, 60]) * size // rate
        noise[:, mains] += np.linalg.norm(noise) * rng.exponential(0.3, len(mains))
    wet += noise * (level / np.linalg.norm(noise) * 10 ** (-rng.triangular(-10, 12, 60) / 20))
    top = pick(rng, [3600, 5000, 9000, 9000, 20000, 20000])
    wet *= fine(
        _colour(rng, hz) / np.hypot(1, (rng.uniform(30, 220) / hz) ** 2) / np.hypot(1, (hz / top) ** 8)
    )
    samples = fft.irfft(wet, size)[:, : len(dry)].T
    samples /= np.abs(samples).max()
    if rng.random() < 0.05:
        samples = np.clip(samples * rng.uniform(2, 8), -1, 1)
    return np.ascontiguousarray(samples * 10 ** rng.uniform(-2, 0), np.float32)


def _responses(rng, rate, decay_s, channels):
    t = np.arange(int(min(decay_s, _PADDING_S) * rate), dtype=np.float32) / rate
    bright, fade = rng.standard_normal((channels, len(t)), np.float32), np.exp(-6.9 / decay_s * t)
    tail = signal.lfilter([0.5], [1, -0.7], bright) * fade + 0.4 * bright * fade**2
    tail *= t > rng.uniform(0.003, 0.03)
    tail[:, rng.integers(40, rate // 16, 6)] += rng.normal(0, 6, (channels, 6))
    response = tail / np.linalg.norm(tail[0]) * 10 ** (rng.uniform(-14, 9) / 20)
    response[:, 0] = 1
    return response.astype(np.float32)


def _colour(rng, hz):
    return np.exp(np.interp(np.log(hz), np.log(np.geomspace(40, 8000, 14)), rng.normal(0, 0.35, 14)))
