"""Invents legato part writing with a chord on each beat, where most partials of the voices coincide."""

from itertools import pairwise

import numpy as np
from music import SCALES, Note, log_uniform, pick


def hymn(rng, start, end, voices, spread):
    """The notes of all voices. `spread` is the scale of the players' timing errors."""
    scale = (rng.integers(12) + np.array(pick(rng, SCALES))) % 12
    beat, moving = log_uniform(rng, 0.35, 1.1), rng.uniform(0.05, 0.45)
    centres = np.linspace(rng.uniform(64, 78), rng.uniform(43, 55), len(voices))
    ranks = np.argsort(np.argsort([-voice.low - voice.high for voice in voices]))
    centres = [np.clip(centres[r], v.low + 3, v.high - 3) for r, v in zip(ranks, voices, strict=True)]
    last, velocity, notes, time = list(centres), rng.uniform(55, 100), [], start
    while time < end:
        held = rng.random() < 0.1
        length = beat * rng.lognormal(0, 0.05) * (2.2 if held else 1)
        root = rng.integers(7)
        chord = [scale[(root + step) % 7] for step in range(0, pick(rng, [5, 5, 5, 7]), 2)]
        unused = set(chord)
        for index in np.argsort(centres).tolist():
            compass = np.arange(voices[index].low, voices[index].high + 1)
            wanted = [pick(rng, [chord[0], chord[0], chord[1]])] if unused == set(chord) else chord
            options = compass[np.isin(compass % 12, wanted)]
            cost = np.abs(options - last[index]) + 0.5 * np.abs(options - centres[index])
            cost += 3 * ~np.isin(options % 12, list(unused)) + rng.normal(0, 1.5, len(options))
            pitches = [int(options[cost.argmin()])]
            unused.discard(pitches[0] % 12)
            if not held and rng.random() < moving:
                steps = compass[np.isin(compass % 12, scale) & np.isin(abs(compass - pitches[0]), [1, 2, 3])]
                pitches.append(int(pick(rng, steps)))
            last[index] = pitches[-1]
            edges = np.linspace(time, time + length, len(pitches) + 1)
            for pitch, begin, finish in zip(pitches, edges, edges[1:], strict=False):
                struck = begin + spread * np.clip(rng.standard_t(4), -4, 4)
                released = max(finish - (rng.uniform(0.1, 0.35) if held else 0), struck + 0.08)
                loudness = int(np.clip(rng.normal(velocity, 6), 20, 120))
                notes.append(Note(begin, finish, struck, released, pitch, loudness, index))
        time += length
    return [note for voice in range(len(voices)) for note in _slurred(rng, notes, voice)]


def _slurred(rng, notes, voice):
    """A voice's notes, each released as the next begins, and a little earlier if that repeats it."""
    own, gap = [note for note in notes if note.voice == voice], pick(rng, [0, 0, 0.02, 0.05])
    for note, following in pairwise(own):
        end = following.start - (0.07 if following.pitch == note.pitch else gap)
        yield note._replace(end=max(end, note.start + 0.06)) if note.end == note.written_end else note
