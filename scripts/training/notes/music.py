"""Invents short passages, as written and as played. No real piece is used."""

import bisect
import itertools
import math
from typing import NamedTuple

import numpy as np

SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11), (0, 2, 3, 5, 7, 8, 10))
RHYTHMS = ((1,), (1,), (1, 1, 2), (2,), (3, 1), (2, 1, 1, 4), (4,), (2, 2, 4), (4, 8), (1, 1, 1, 1, 4), (8,))
GUITAR_STRINGS = (40, 45, 50, 55, 59, 64)
SHORTEST_SUNG_S = 0.15


class Voice(NamedTuple):
    """A line of the score."""

    low: int
    high: int
    style: str  # "keys", "line", "sung", "strummed" or "picked"


class Note(NamedTuple):
    """Times are in seconds. The written ones are where the shared pulse puts the note."""

    written_start: float
    written_end: float
    start: float
    end: float
    pitch: int
    velocity: int
    voice: int


def pick(rng, options):
    """Several times as fast as `rng.choice`, and keeps the options' types."""
    return options[int(rng.random() * len(options))]


def log_uniform(rng, low, high):
    return low * (high / low) ** rng.random()


def passage(rng, start, end, voices, spread, homophonic):
    """The notes of all voices, over shared harmony and a wavering pulse.

    `spread` is the scale of the players' timing errors, and `homophonic` the chance of a shared rhythm.
    """
    tick = log_uniform(rng, 0.06, 0.55)
    count = int((end - start) / tick * 1.3) + 48
    drift = np.convolve(rng.normal(0, 0.05, count), np.ones(6), "same")
    times = (start + np.r_[0, np.cumsum(tick * np.exp(drift + rng.normal(0, 0.06, count)))]).tolist()
    key = int(rng.integers(12))
    scale = [(key + step) % 12 for step in pick(rng, SCALES)]
    span = pick(rng, [4, 6, 8, 12, 16])
    chords = [
        [scale[(root + step) % 7] for step in range(0, pick(rng, [5, 5, 7]), 2)]
        for root in rng.integers(7, size=count // span + 1)
    ]
    loudness = rng.uniform(28, 90) + np.cumsum(rng.normal(0, 2.0, count + 1))
    if rng.random() < 0.2:
        loudness[rng.integers(count) :] += rng.normal(0, 25)
    pedal = span * pick(rng, [0, 0, 1, 1, 2])
    shared = pick(rng, RHYTHMS) if rng.random() < homophonic else None
    notes, leader = [], pick(rng, [0, rng.integers(len(voices))])
    for index, voice in enumerate(voices):
        keys, guitar = voice.style == "keys", voice.style in ("strummed", "picked")
        accompanies = voice.style == "line" and len(voices) > 2 and index != leader and rng.random() < 0.7
        shortest = SHORTEST_SUNG_S if voice.style in ("sung", "strummed") else 0.25 * accompanies
        stretch = 2 ** max(math.ceil(math.log2(shortest / tick)), 0) if shortest else 1
        rhythm = [min(stretch * length, 16) for length in shared or pick(rng, RHYTHMS)]
        touch = pick(rng, [0.4, 0.7, 0.95, 1.0, 1.05] if keys else [0.4, 0.6, 0.85, 0.97, 1.0, 1.0])
        balance = rng.normal(0, 8)
        sweep = log_uniform(rng, 0.003, 0.018) if voice.style == "strummed" else 0
        invent = _guitar if guitar else _line
        line = invent(rng, count - 16, rhythm, voice, scale, chords, span)
        for (at, length, pitches), (_, _, following) in itertools.pairwise(line):
            begin, finish = times[at], times[at + length]
            if begin >= end:
                break
            release = begin + (finish - begin) * touch * rng.uniform(0.9, 1.08)
            if not (keys or guitar) and set(pitches) & set(following):  # a repeated note is articulated
                release = min(release, finish - min(rng.uniform(0.05, 0.14), (finish - begin) / 2))
            if ringing := (pedal if keys else span if voice.style == "picked" else 0):
                release = max(release, times[min((at // ringing + 1) * ringing, count)] + 0.04)
            for string, pitch in enumerate(pitches):
                error = min(max(rng.standard_t(4), -5), 5) * (0.003 if sweep else spread)
                struck = begin + error + sweep * (string - len(pitches) / 3)
                velocity = int(min(max(loudness[at] + balance + rng.normal(0, 7), 18), 120))
                released = max(min(release, end + 0.5), struck + 0.04)
                notes.append(Note(begin, min(finish, end + 0.5), struck, released, pitch, velocity, index))
    return notes


def _line(rng, ticks, rhythm, voice, scale, chords, span):
    """Ticks, lengths and pitches of a melody, a broken chord, repeated notes or block chords."""
    keys = voice.style == "keys"
    figure = pick(rng, ["steps", "steps", "steps", "broken", "broken", "repeated", "chromatic"])
    thickness = pick(rng, [1, 1, 1, 2, 3, 4] if keys else [1] * 7 + [1 if voice.style == "sung" else 2])
    octaves = keys and rng.random() < 0.15
    rests = pick(rng, [0, 0.03, 0.15])
    everything = list(range(voice.low, voice.high + 1))
    passing = everything if figure == "chromatic" else [p for p in everything if p % 12 in scale]
    pitch, direction, at, index = pick(rng, everything), 1, 0, 0
    while at < ticks:
        length = rhythm[index % len(rhythm)] if rng.random() < 0.85 else pick(rng, [1, 2, 4])
        if voice.style == "sung":
            length = max(length, min(rhythm))
        harmony = [p for p in everything if p % 12 in chords[at // span]]
        allowed = harmony if figure in ("broken", "repeated") or length >= 4 else passing
        if rng.random() < 0.3 or pitch <= allowed[0] or pitch >= allowed[-1]:
            direction = 1 if pitch <= allowed[0] else -1 if pitch >= allowed[-1] else -direction
        step = pick(rng, [0, 0, 0, 1] if figure == "repeated" else [0, 1, 1, 1, 1, 1, 1, 2, 2, 4])
        if not (step or keys) and rng.random() < 0.5:
            step = 1
        pitch = allowed[min(max(bisect.bisect_left(allowed, pitch) + direction * step, 0), len(allowed) - 1)]
        pitches = {pitch, *[p for p in harmony if p > pitch + 2][: thickness - 1]}
        if octaves:
            pitches.add(pitch + 12)
        if rng.random() >= rests:
            yield at, length, [p for p in sorted(pitches) if p <= 108]
        at, index = at + length, index + 1


def _guitar(rng, ticks, rhythm, voice, _scale, chords, span):
    """Ticks, lengths and pitches, in the order struck, of chords that lie under a guitarist's hand."""
    fret, pattern = pick(rng, [0, 0, 0, 2, 3, 5, 7]), rng.integers(6, size=pick(rng, [3, 4, 6, 8]))
    at = index = 0
    while at < ticks:
        length, chord = rhythm[index % len(rhythm)], chords[at // span]
        shape = [next(p for p in range(s + fret, 99) if p % 12 in chord) for s in GUITAR_STRINGS]
        if voice.style == "picked":
            pitches = [shape[0]] * (at % span == 0) + [shape[pattern[index % len(pattern)]]]
        else:
            pitches = shape[:1:-1] if index % 2 and length < 4 else shape[pick(rng, [0, 0, 1, 2]) :]
        yield at, length, list(dict.fromkeys(pitches))
        at, index = at + length, index + 1
