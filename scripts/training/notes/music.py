"""Invents short passages, as written and as played. No real piece is used."""

from typing import NamedTuple

import numpy as np

SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11), (0, 2, 3, 5, 7, 8, 10))
RHYTHMS = ((1,), (1,), (1, 1, 2), (2,), (3, 1), (2, 1, 1, 4), (4,), (2, 2, 4), (4, 8), (1, 1, 1, 1, 4), (8,))


class Played(NamedTuple):
    written_start: float
    written_end: float
    start: float
    end: float
    pitch: int
    velocity: int
    voice: int


def passage(rng, start, end, ranges, keyboard):
    """One voice for each range of pitches, over shared harmony and a wavering pulse."""
    tick = np.exp(rng.uniform(np.log(0.06), np.log(0.55)))
    count = int((end - start) / tick) + 24
    drift = np.convolve(rng.normal(0, 0.05, count), np.ones(6), "same")
    times = start + np.r_[0, np.cumsum(tick * np.exp(drift + rng.normal(0, 0.06, count)))]
    scale = (np.array(SCALES[rng.integers(3)]) + rng.integers(12)) % 12
    span = rng.choice([4, 6, 8, 12, 16])
    chords = [
        scale[(root + np.arange(0, rng.choice([5, 5, 7]), 2)) % 7] for root in rng.integers(7, size=count)
    ]
    loudness = rng.uniform(28, 90) + np.cumsum(rng.normal(0, 2.0, count + 1))
    spread = rng.uniform(0.003, 0.014) if keyboard else rng.uniform(0.005, 0.022)
    pedal = span * rng.choice([0, 0, 1, 1, 2]) if keyboard else 0
    shared = RHYTHMS[rng.integers(len(RHYTHMS))] if rng.random() < 0.25 else None
    notes = []
    for voice, (low, high) in enumerate(ranges):
        rhythm = shared or RHYTHMS[rng.integers(len(RHYTHMS))]
        touch = rng.choice([0.4, 0.7, 0.95, 1.0, 1.05] if keyboard else [0.5, 0.85, 0.97, 1.0, 1.0])
        balance = rng.normal(0, 8)
        for at, length, pitches in _line(rng, count - 8, rhythm, (low, high), scale, chords, span, keyboard):
            begin, finish = times[at], times[at + length]
            if begin >= end:
                break
            release = begin + (finish - begin) * touch * rng.uniform(0.9, 1.08)
            if pedal:
                release = max(release, times[min((at // pedal + 1) * pedal, count)] + 0.04)
            for pitch in pitches:
                struck = begin + spread * np.clip(rng.standard_t(4), -5, 5)
                velocity = int(np.clip(loudness[at] + balance + rng.normal(0, 7), 18, 120))
                released = max(min(release, end + 0.5), struck + 0.04)
                notes.append(Played(begin, min(finish, end + 0.5), struck, released, pitch, velocity, voice))
    return notes


def _line(rng, ticks, rhythm, compass, scale, chords, span, keyboard):
    """Ticks, lengths and pitches of a melody, a broken chord, repeated notes or block chords."""
    style = rng.choice(["steps", "steps", "steps", "broken", "broken", "repeated", "chromatic"])
    thickness = rng.choice([1, 1, 1, 2, 3, 4]) if keyboard else rng.choice([1] * 7 + [2])
    octaves = keyboard and rng.random() < 0.15
    rests = rng.choice([0, 0.03, 0.15])
    everything = np.arange(compass[0], compass[1] + 1)
    pitch, direction, at, index = rng.choice(everything), 1, 0, 0
    while at < ticks:
        length = rhythm[index % len(rhythm)] if rng.random() < 0.85 else rng.choice([1, 2, 4])
        harmony = everything[np.isin(everything % 12, chords[at // span])]
        allowed = everything if style == "chromatic" else everything[np.isin(everything % 12, scale)]
        if style in ("broken", "repeated") or length >= 4:
            allowed = harmony
        if rng.random() < 0.3 or pitch <= allowed[0] or pitch >= allowed[-1]:
            direction = 1 if pitch <= allowed[0] else -1 if pitch >= allowed[-1] else -direction
        step = rng.choice([0, 0, 0, 1] if style == "repeated" else [0, 1, 1, 1, 1, 1, 1, 2, 2, 4])
        pitch = allowed[np.clip(np.abs(allowed - pitch).argmin() + direction * step, 0, len(allowed) - 1)]
        pitches = {pitch, *harmony[harmony > pitch + 2][: thickness - 1]}
        if octaves:
            pitches.add(pitch + 12)
        if rng.random() >= rests:
            yield at, length, [int(p) for p in pitches if p <= 108]
        at, index = at + length, index + 1
