"""Plays invented passages on soundfonts, and on additive instruments with a new timbre each time."""

import numba
import numpy as np
from music import passage

from follower.reference.synthesis import Sounded

PIANO = (0, 0, 0, 0, 1)
PLUCKED = (2, 4, 6, 6, 11, 12, 24, 25, 45, 46, 19, 16, 21)
SUSTAINED = (  # program, lowest and highest pitch
    (40, 55, 96), (40, 55, 88), (40, 60, 90), (41, 48, 80), (42, 36, 72), (42, 36, 64), (43, 28, 55),
    (48, 40, 84), (49, 40, 84), (52, 45, 79), (53, 45, 79), (56, 55, 82), (57, 40, 67), (60, 41, 74),
    (65, 49, 80), (66, 44, 75), (68, 58, 88), (70, 34, 67), (71, 50, 88), (73, 60, 96), (74, 60, 90),
)  # fmt: skip


def perform(rng, spans, synthesizers, rate, length):
    """Dry sound of `length` samples with music in each span of seconds, and the notes in it."""
    kind = rng.choice(["piano", "plucked", "ensemble", "solo", "duo"], p=[0.5, 0.06, 0.2, 0.12, 0.12])
    cents = rng.uniform(-30, 30)
    groups = []
    if kind in ("piano", "plucked", "duo"):
        groups.append((rng.choice(PLUCKED if kind == "plucked" else PIANO), None))
    players = {"ensemble": rng.integers(2, 6), "solo": 1, "duo": 1}.get(kind, 0)
    groups += [(program, compass) for program, *compass in rng.choice(SUSTAINED, players)]
    ranges, owners = [], []
    for index, (_, compass) in enumerate(groups):
        hands = [(24, 55), (40, 67), (55, 84), (60, 100), (48, 76), (33, 62)]
        chosen = [compass] if compass else rng.choice(hands, rng.choice([1, 2, 2, 2, 3, 3]), replace=False)
        ranges += list(chosen)
        owners += [index] * len(chosen)
    notes = [note for span in spans for note in passage(rng, *span, ranges, kind in ("piano", "plucked"))]
    sound = np.zeros(length, np.float32)
    for index, (program, compass) in enumerate(groups):
        own = [note for note in notes if owners[note.voice] == index]
        tuning = cents + (rng.normal(0, 6) if compass else 0)
        if rng.random() < (0.45 if compass else 0.25):
            track = _additive(rng, own, rate, length, tuning, sustained=bool(compass))
        else:
            synthesizer = synthesizers[min(rng.geometric(0.5) - 1, len(synthesizers) - 1)]
            sounded = [Sounded(n.start, n.end, n.pitch, n.velocity, program) for n in own]
            track = np.concatenate(list(synthesizer.play(sounded, tuning)))[:length]
        sound[: len(track)] += track * (10 ** rng.normal(0, 0.15) / (track.std() + 1e-4))
    return sound, notes


def _additive(rng, notes, rate, length, cents, sustained):
    track = np.zeros(length, np.float32)
    grid = np.log(np.geomspace(25, 8000, 40))
    body = np.convolve(rng.normal(0, rng.uniform(0.2, 0.8), 40), [0.5, 1, 0.5], "same")
    slope, hollow = rng.uniform(0.5, 2.0), rng.choice([1, 1, 1, 0.2])
    attack = np.exp(rng.uniform(np.log(0.015), np.log(0.13))) if sustained else 0.003
    vibrato = rng.choice([0, 8, 20, 35, 60]) if sustained else 0
    glide, ring, thump = rng.choice([0, 0.02, 0.05]), rng.uniform(0.5, 3), 10 ** rng.uniform(-1.7, -0.3)
    previous = None
    for note in sorted(notes, key=lambda note: note.start):
        first, held = max(int(note.start * rate), 0), note.end - note.start
        t = np.arange(min(int((min(held, 5) + 0.25) * rate), length - first)) / rate
        if len(t) < rate // 50:
            continue
        bend = vibrato * np.minimum(t / 0.25, 1) * np.sin(rng.uniform(30, 42) * t + rng.uniform(0, 6))
        if sustained and glide and previous is not None:
            bend += 100 * np.clip(previous - note.pitch, -2, 2) * np.exp(-t / glide * 2)
        previous = note.pitch
        stretch = 0 if sustained else np.sign(note.pitch - 64) * (abs(note.pitch - 64) / 9) ** 2
        hz = 440 * 2 ** (
            (note.pitch - 69) / 12 + (cents + stretch + rng.normal(0, 9 if sustained else 2)) / 1200
        )
        order = np.arange(1, max(min(int(6500 / hz), 24), 1) + 1)
        stiffness = 0 if sustained else 1.2e-4 * 2 ** (max(note.pitch - 45, 0) / 9)
        partials = hz * order * np.sqrt(1 + stiffness * (order**2 - 1))
        gains = np.exp(np.interp(np.log(partials), grid, body) + rng.normal(0, 0.45, len(order)))
        gains *= order**-slope * np.where(order % 2, 1, hollow) * partials**2 / (partials**2 + 110**2)
        gains *= np.exp(-partials / (30 * note.velocity + 500)) * (partials < 0.47 * rate)
        gains *= (note.velocity / 80) ** 1.7 / np.linalg.norm(gains)
        decays = (
            0 * partials if sustained else (0.6 + partials / 500) / ring * rng.uniform(0.5, 2, len(order))
        )
        envelope = -np.expm1(-t / attack) * np.exp(-np.maximum(t - held, 0) / 0.05)
        if sustained:
            envelope *= np.exp(np.interp(t, [0, held / 2, held], rng.normal(0, 0.35, 3)))
        else:
            envelope *= 0.35 + 0.65 * np.exp(-t * 6 / ring)
        clock = np.cumsum(2 ** (bend / 1200)) / rate
        ripple = rng.normal(0, 0.004, len(order))
        beats = rng.uniform(0.2, 2.5, len(order))
        wave = _partials(clock, bend, partials, gains, decays, ripple, beats, 0.08 if sustained else 0.3)
        noise = np.convolve(rng.normal(0, 1, len(t)), np.ones(6) / 6, "same") * np.linalg.norm(gains)
        wave += noise * thump * (np.exp(-t / 0.025) + (0.15 if sustained else 0))
        track[first : first + len(t)] += wave * envelope
    return track


_SINE = np.sin(2 * np.pi * np.arange(4096) / 4096)


@numba.njit(fastmath=True)
def _partials(clock, bend, partials, gains, decays, ripple, beats, beating):
    """Loudness changes slowly, so it is worked out once for each short run of samples."""
    wave = np.zeros(len(clock))
    for k in range(len(partials)):
        for run in range(0, len(clock), 32):
            swell = 1 + beating * np.sin(6.28 * beats[k] * clock[run] + k)
            gain = gains[k] * swell * np.exp(ripple[k] * bend[run] * 3 - decays[k] * clock[run])
            for i in range(run, min(run + 32, len(clock))):
                wave[i] += gain * _SINE[int((clock[i] * partials[k] + 0.37 * k * k) * 4096) & 4095]
    return wave
