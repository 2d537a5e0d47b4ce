"""What else a microphone hears: the room, noise, talk, clapping and a metronome."""

import io
import subprocess

import numpy as np
import soundfile
from scipy import fft, signal

VOICES = ("en", "en-us+f2", "de", "fr+f4", "it+m3", "es+f1", "nl+m7", "pl+f5", "sv+m2")


def talk(rng, rate):
    """Made-up words, in one of many voices."""
    syllables = [c + v for c in "bdfgklmnprstvw" for v in ("a", "e", "i", "o", "u", "an", "el", "or", "ai")]
    words = [
        "".join(rng.choice(syllables, rng.integers(1, 4))) + rng.choice([*"     ,.?"]) for _ in range(40)
    ]
    options = ["-v", rng.choice(VOICES), "-p", str(rng.integers(20, 85)), "-s", str(rng.integers(120, 200))]
    spoken = subprocess.run(
        ["espeak-ng", "--stdout", *options, " ".join(words)], capture_output=True, check=True
    )
    samples, own_rate = soundfile.read(io.BytesIO(spoken.stdout), dtype="float32")
    return signal.resample_poly(samples, rate // 50, own_rate // 50)


def knocks(rng, length, rate, regular):
    """A metronome if regular, else anything from a dropped pencil to applause."""
    t = np.arange(rate // 12) / rate
    knock = rng.normal(0, 1, len(t)) * np.exp(-t / rng.uniform(0.002, 0.015))
    strikes = np.zeros(length)
    if regular:
        knock += rng.uniform(0, 4) * np.sin(2 * np.pi * rng.uniform(700, 3000) * t) * np.exp(-t / 0.008)
        strikes[:: int(rate * rng.uniform(0.3, 1.2))] = 1
    else:
        places = rng.integers(length, size=int(length / rate * 10 ** rng.uniform(-0.3, 2)) + 1)
        strikes[places] = rng.lognormal(0, 0.7, len(places))
    return signal.oaconvolve(strikes, knock)[:length]


def hear(rng, dry, rate):
    """The sound in a random room, through a random microphone."""
    decay = np.exp(rng.uniform(np.log(0.3), np.log(3.0)))
    t = np.arange(int(decay * rate)) / rate
    bright = rng.normal(0, 1, len(t))
    dull = signal.lfilter([0.5], [1, -0.7], bright)
    tail = dull * 10 ** (-3 * t / decay) + 0.4 * bright * 10 ** (-6 * t / decay)
    tail *= t > rng.uniform(0.003, 0.03)
    tail[rng.integers(40, rate // 16, 6)] += rng.normal(0, 6, 6)
    response = tail / np.linalg.norm(tail) * 10 ** (rng.uniform(-14, 9) / 20)
    response[0] = 1
    wet = signal.oaconvolve(dry, response.astype(np.float32))[: len(dry)]
    hz = fft.rfftfreq(len(dry), 1 / rate) + 1
    noise = fft.irfft(
        fft.rfft(rng.normal(0, 1, len(dry)))
        * (hz + rng.uniform(30, 400)) ** -rng.uniform(0, 1.4)
        * _colour(rng, hz)
    )
    if rng.random() < 0.2:
        mains = 2 * np.pi * rng.choice([50, 60]) * np.arange(len(dry)) / rate
        noise += noise.std() * sum(rng.exponential(0.4) * np.sin(k * mains) for k in (1, 2, 3, 5))
    wet += noise * (wet.std() / noise.std() * 10 ** (-rng.triangular(-10, 8, 55) / 20))
    top = rng.choice([3600, 5000, 9000, 9000, 20000, 20000])
    shape = _colour(rng, hz) / np.hypot(1, (rng.uniform(30, 220) / hz) ** 2) / np.hypot(1, (hz / top) ** 8)
    heard = fft.irfft(fft.rfft(wet) * shape)
    heard /= np.abs(heard).max()
    if rng.random() < 0.05:
        heard = np.clip(heard * rng.uniform(2, 8), -1, 1)
    return (heard * 10 ** rng.uniform(-2, 0)).astype(np.float32)


def _colour(rng, hz):
    return np.exp(np.interp(np.log(hz), np.log(np.geomspace(40, 8000, 14)), rng.normal(0, 0.35, 14)))
