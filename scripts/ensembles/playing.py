"""Play notes as an ensemble does, and record them in a noisy room."""

from typing import NamedTuple

import fluidsynth
import numpy as np
from scipy import signal

RATE = 22_050
CONTROL_S = 0.02  # between changes of pitch bend and expression
STRUCK = range(32)  # General MIDI keyboards and guitars: no vibrato and no soft attack
BEND_CENTS = 400
EXPRESSION = 11


class Player(NamedTuple):
    program: int  # General MIDI, from 0
    notes: list
    velocity: int = 80


def rubato(rng, score, tempo):
    """Places in quarters and their times in seconds, with drift, phrasing and fermatas."""
    places = np.arange(0, score.length + 0.25, 0.25)
    kept = np.exp(-15 / tempo / 5)  # the drift lasts about 5 s
    drift = signal.lfilter([np.sqrt(1 - kept**2)], [1, -kept], rng.normal(size=len(places)))
    phrase = 4 * score.bars[1].length
    slowing = ((places - score.bars[1].start) % phrase / phrase) ** 4
    seconds = 15 / tempo * np.exp(rng.uniform(0.05, 0.12) * drift + rng.uniform(0.05, 0.3) * (slowing - 0.2))
    for start, end in score.fermatas:
        seconds[(places >= start) & (places < end)] *= rng.uniform(1.4, 2.2)
    return places, np.cumsum(seconds) - seconds[0]


class Studio:
    def __init__(self, soundfont):
        effects = {"synth.reverb.active": 0, "synth.chorus.active": 0, "synth.lock-memory": 0}
        self._synth = fluidsynth.Synth(gain=0.3, samplerate=float(RATE), **effects)
        self._font = self._synth.sfload(str(soundfont))
        if self._font < 0:
            raise SystemExit(f"the soundfont {soundfont} cannot be read")

    def record(self, rng, players, clock, seconds, sinks=0.0):
        """Mono samples at RATE. `clock` maps quarters to seconds; the pitch falls by `sinks` cents in all."""
        self._synth.system_reset()
        times = np.arange(0, seconds, CONTROL_S)
        tuning = rng.uniform(-20, 25) - sinks * times / seconds
        events = []
        for index, player in enumerate(players):
            channel = index + (index >= 9)  # 9 is for drums
            self._synth.program_select(channel, self._font, 0, player.program)
            for controller, value in ((101, 0), (100, 0), (6, BEND_CENTS // 100)):
                self._synth.cc(channel, controller, value)
            events += self._events(rng, player, channel, clock, times, tuning)
        blocks, now = [], 0
        for time, send, *arguments in sorted(events, key=lambda event: event[0]):
            if (sample := round(time * RATE)) > now:
                blocks.append(self._synth.get_samples(sample - now))
                now = sample
            send(*arguments)
        return in_a_room(rng, np.concatenate(blocks).reshape(-1, 2).mean(axis=1))

    def _events(self, rng, player, channel, clock, times, tuning):
        synth, struck = self._synth, player.program in STRUCK
        lag = signal.lfilter([0.1], [1, -0.995], rng.normal(size=len(times))) * rng.uniform(0.01, 0.03)
        cents, level = tuning + rng.normal(0, 2 if struck else 6), np.ones(len(times))
        depth, hz = rng.uniform(10, 40), rng.uniform(5, 6.5)
        events, next_start = [], {}
        for note in sorted(player.notes, key=lambda note: -note.start):
            written = clock(note.start)
            start = written + np.interp(written, times, lag) + rng.normal(0, 0.012)
            end = start + (clock(note.end - 1e-3) - written) * rng.uniform(0.85, 1.0)
            end = min(end, next_start.get(note.pitch, np.inf) - 0.005)
            if end <= start:
                continue
            next_start[note.pitch] = start
            velocity = int(np.clip(player.velocity + 14 * np.sin(written / 3) + rng.normal(0, 5), 30, 120))
            events.append((start, synth.noteon, channel, note.pitch, velocity))
            events.append((end, synth.noteoff, channel, note.pitch))
            if not struck:
                held = slice(*np.searchsorted(times, (start, end)))
                age = times[held] - start
                vibrato = depth * np.minimum(age / 0.35, 1) * np.sin(2 * np.pi * hz * age)
                cents[held] = tuning[held] + rng.normal(0, 8) + vibrato
                attack = min(rng.uniform(0.04, 0.2), (end - start) / 3)
                level[held] = np.minimum(0.55 + 0.45 * age / attack, 1)
        for time, cent, share in zip(times, cents, level, strict=True):
            events.append((time, synth.pitch_bend, channel, int(cent / BEND_CENTS * 8192)))
            events.append((time, synth.cc, channel, EXPRESSION, int(127 * share)))
        return events


def in_a_room(rng, dry):
    """Add 0.6 to 2 s of reverberation, and noise 18 to 35 dB below the music."""
    decay = rng.uniform(0.6, 2.0)
    age = np.arange(int(decay * RATE)) / RATE
    tail = (
        signal.lfilter([1], [1, -0.6], rng.normal(size=len(age))) * 10 ** (-3 * age / decay) * (age > 0.015)
    )
    response = tail / np.linalg.norm(tail) * 10 ** (rng.uniform(-6, 3) / 20)
    response[0] = 1
    wet = signal.oaconvolve(dry, response)[: len(dry)]
    noise = signal.lfilter([1], [1, -0.9], rng.normal(size=len(wet)))
    wet += noise * wet.std() / noise.std() * 10 ** (-rng.uniform(18, 35) / 20)
    return 0.5 * wet / np.abs(wet).max()
