"""Sounds that are not notes: talk, knocks, metronomes, cymbals and a piano's action."""

import io
import subprocess

import numpy as np
import soundfile
from instruments import add
from music import log_uniform, pick
from scipy import signal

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


def knocks(rng, studio):
    """Anything from a dropped pencil to applause."""
    track = np.zeros(studio.length, np.float32)
    knock = _burst(rng, studio.rate, rng.uniform(0.002, 0.015), log_uniform(rng, 500, 7000))
    count = int(studio.length / studio.rate * log_uniform(rng, 0.5, 100)) + 1
    for first in rng.integers(studio.length, size=count):
        add(track, first, knock * rng.lognormal(0, 0.7))
    return track


def metronome(rng, studio, beats):
    """Clicks, beeps, wood or a bell, on some of the given seconds or in a time of its own. Its peak is 1."""
    kind, hz = pick(rng, ["click", "beep", "beep", "wood", "wood", "bell"]), log_uniform(rng, 600, 3200)
    seconds = log_uniform(rng, 0.015, 0.09)
    plain = _tick(rng, studio.rate, kind, hz, seconds)
    accent = _tick(rng, studio.rate, kind, hz * pick(rng, [1, 1.26, 1.5, 2]), seconds)
    period, bar = rng.uniform(0.28, 1.2), pick(rng, [2, 3, 4, 4, 1000])
    track, at, index = np.zeros(studio.length, np.float32), rng.uniform(0, period), 1
    beats = np.array([*beats, -1.0]) if rng.random() < 0.8 else np.array([-1.0])
    while at < studio.length / studio.rate:
        nearest = beats[np.abs(beats - at).argmin()]
        at = nearest + rng.normal(0, 0.015) if abs(nearest - at) < period / 3 else at
        add(track, int(at * studio.rate), 0.7 * plain if index % bar else accent)
        at, index = at + period, index + 1
    return track


def percussion(rng, beats, studio):
    """Cymbals, a snare drum and a bass drum, each on a share of the given seconds."""
    track = np.zeros(studio.length, np.float32)
    for decay, hz, share in ((rng.uniform(0.2, 0.8), 7000, 0.04), (0.05, 3000, 0.3), (0.15, 90, 0.1)):
        stroke, share = _burst(rng, studio.rate, decay, hz), share * pick(rng, [0, 1, 2])
        for beat in beats:
            if rng.random() < share:
                add(track, int((beat + rng.normal(0, 0.01)) * studio.rate), stroke * rng.lognormal(-0.5, 0.5))
    return track


def action(rng, notes, studio):
    """The finger on the key before a note sounds, and the key and damper as it ends."""
    track = np.zeros(studio.length, np.float32)
    thuds = [
        _burst(rng, studio.rate, rng.uniform(0.004, 0.03), log_uniform(rng, 120, 2500)) for _ in range(4)
    ]
    for note in notes:
        early = (0.02 + 0.1 * (1 - note.velocity / 127) ** 2) * rng.uniform(0.7, 1.4)
        add(track, int((note.start - early) * studio.rate), pick(rng, thuds) * rng.lognormal(0, 0.5))
        add(track, int(note.end * studio.rate), pick(rng, thuds) * rng.lognormal(-1.5, 0.5))
    return track


def _burst(rng, rate, decay_s, cutoff_hz):
    """Decaying noise that starts at a level of 1."""
    t = np.arange(int(5 * decay_s * rate)) / rate
    noise = signal.lfilter([1], [1, -np.exp(-2 * np.pi * cutoff_hz / rate)], rng.normal(0, 1, len(t)))
    return (noise / noise.std() * np.exp(-t / decay_s)).astype(np.float32)


def _tick(rng, rate, kind, hz, seconds):
    t = np.arange(rate // 2) / rate
    if kind == "beep":
        ratios, envelope = (1, 3), (t < seconds) * np.exp(-t / seconds * pick(rng, [0, 1, 4]))
    else:
        ratios = 1, rng.uniform(1.4, 2.9), rng.uniform(3, 4.5)
        envelope = np.exp(-t / seconds * {"click": 10, "wood": 3, "bell": 1}[kind])
    gains = 1, *rng.uniform(0, 0.6, len(ratios) - 1) ** (2 if kind == "beep" else 1)
    modes = [(gain, hz * ratio) for gain, ratio in zip(gains, ratios, strict=True) if hz * ratio < rate / 2]
    tick = sum(gain * np.sin(2 * np.pi * mode * t) for gain, mode in modes) * envelope
    noisiness = {"click": 1.5, "beep": 0.02}.get(kind, 0.3)
    add(tick, 0, noisiness * _burst(rng, rate, rng.uniform(0.001, 0.006), 6000))
    return tick / np.abs(tick).max()
