"""Instruments that turn notes into sound: soundfonts, and synthetic ones with a new timbre each time.

Each is a function of (rng, notes, studio) that returns a mono track.
"""

import functools
from typing import NamedTuple

import numba
import numpy as np
from music import log_uniform, pick
from scipy import fft

from follower.reference.synthesis import Sounded

# The first three formants of a man's a, e, i, o, u and schwa, in Hz
VOWELS = ((700, 1150, 2600), (450, 1850, 2550), (290, 2150, 2900), (450, 800, 2600), (330, 700, 2450),
          (520, 1400, 2500))  # fmt: skip
SLOW_STRINGS = 48, 49  # General MIDI programs
_TABLE = 2048  # samples of one period
_RUN = 32  # samples over which loudness and pitch are held still
_LOG_HZ = np.linspace(np.log(25), np.log(8000), 120)


class Studio(NamedTuple):
    """What the players of one piece share."""

    rate: int
    length: int  # in samples
    synthesizers: list  # each is used half as often as the one before it
    cents: float = 0.0
    sinking: float = 0.0  # cents a second


def sampled(rng, notes, studio, program, players=1, vibrato=None):
    """A General MIDI program. With `vibrato`, in cents, each player's pitch and timing also wander."""
    synthesizer = studio.synthesizers[min(rng.geometric(0.55), len(studio.synthesizers)) - 1]
    if program in SLOW_STRINGS and notes and np.median([n.end - n.start for n in notes]) < 0.25:
        program = 40 if np.mean([n.pitch for n in notes]) > 62 else 42  # a violin or a cello speaks in time
    lead = _rise_s(synthesizer, program, studio.rate)  # players start a slow sound early
    sounded = [Sounded(n.start - lead, n.end - lead, n.pitch, n.velocity, program) for n in notes]
    track = np.concatenate([*synthesizer.play(sounded, studio.cents), np.zeros(studio.length, np.float32)])
    track = track[: studio.length]
    if vibrato is None:
        return track
    together = np.zeros_like(track)
    t = np.arange(studio.length // _RUN + 2) * _RUN / studio.rate
    for _ in range(players):
        speed = 2 * np.pi * (rng.uniform(4.8, 6.8) + _wander(rng, t, 1, 0.3))
        depth = vibrato * np.exp(_wander(rng, t, 0.5, 0.4)) / 1731 / speed
        late = depth * np.sin(np.cumsum(speed) * t[1]) + _wander(rng, t, 0.4, 0.0015)
        late += rng.normal(0, 0.014) * (players > 1)
        _delay(together, track, late * studio.rate)
    return together


def struck(rng, notes, studio, guitar=False):
    """Stiff strings in slightly detuned pairs, which beat and decay at two rates."""
    track, rate = np.zeros(studio.length, np.float32), studio.rate
    body, slope, ring = _body(rng, 3), rng.uniform(0.5, 2.0), rng.uniform(0.5, 3)
    thump, point = 10 ** rng.uniform(-1.7, -0.3), rng.uniform(0.1, 0.3)
    noise = _dull_noise(rng, rate // 2, 6)
    fade = np.exp(-np.arange(rate // 8) / (0.025 * rate)).astype(np.float32)
    for note in notes:
        stretch = 0 if guitar else np.sign(note.pitch - 64) * (abs(note.pitch - 64) / 9) ** 2
        hz = _hz(note.pitch, studio.cents + stretch + rng.normal(0, 5 if guitar else 2))
        order = np.arange(1, max(min(int(6500 / hz), 24), 1) + 1)
        stiffness = 3e-5 if guitar else 1.2e-4 * 2 ** (max(note.pitch - 45, 0) / 9)
        partials = hz * order * np.sqrt(1 + stiffness * (order**2 - 1))
        gains = np.exp(np.interp(np.log(partials), _LOG_HZ, body) + rng.normal(0, 0.45, len(order)))
        gains *= order**-slope * partials**2 / (partials**2 + 110**2)
        gains *= np.exp(-partials / (30 * note.velocity + 500)) * (partials < 0.47 * rate)
        if guitar:
            gains *= np.abs(np.sin(np.pi * point * order)) + 0.1
        level = (note.velocity / 80) ** 1.7
        gains *= level / np.linalg.norm(gains)
        decays = (0.6 + partials / 500) / ring * rng.uniform(0.5, 2, len(order))
        first = max(int(note.start * rate), 0)
        add_modes(
            track[first:],
            np.concatenate((partials, partials + rng.normal(0, 1.0, len(order)))) / rate,
            np.concatenate((0.65 * gains, 0.35 * gains)),
            np.concatenate((decays + 4 / ring, decays)) / rate,
            int(min(note.end - note.start, 5) * rate),
            rate,
        )
        add(track, first, noise[rng.integers(rate // 4) :][: len(fade)] * fade * (thump * level))
    return track


def sustained(rng, notes, studio, family, players=1):
    """Players in unison, of the family "bowed", "blown", "sung" or "organ"."""
    track, rate = np.zeros(studio.length, np.float32), studio.rate
    sung, organ = family == "sung", family == "organ"
    body = _body(rng, 1 if family == "bowed" else 4) * (0.4 if sung else 1)
    slope = rng.uniform(0.5, 1.5) if family == "bowed" else rng.uniform(0.6, 2.2)
    colour = np.arange(1.0, 65) ** -slope
    if family == "blown":
        colour[1::2] *= pick(rng, [1, 1, 1, 0.15])
        colour[0] *= pick(rng, [1, 1, 0.5, 0.2])
    if organ:
        colour = _registration(rng, colour)
    depths = {"bowed": [0, 8, 15, 25, 35], "blown": [0, 0, 5, 15], "sung": [8, 20, 40, 60, 90], "organ": [0]}
    vibrato = pick(rng, depths[family])
    attack = log_uniform(rng, 0.012, 0.16 if family == "bowed" else 0.05 if organ else 0.09)
    glide = pick(rng, {"sung": [0.03, 0.05, 0.08], "bowed": [0, 0, 0.02, 0.05]}.get(family, [0]))
    unsteady = 0.5 if organ else rng.uniform(5, 18) if sung else rng.uniform(2, 9)  # cents
    apart = log_uniform(rng, 0.006, 0.03) if players > 1 else 0
    taper = 0 if organ else pick(rng, [0, 0.2, 0.5, 1])  # from a level note to an accented one
    breath, tract = 10 ** rng.uniform(-2.2, -0.9), rng.uniform(0.92, 1.25)
    noise, hiss = _dull_noise(rng, 6 * rate, 3), np.diff(_dull_noise(rng, rate, pick(rng, [1, 2, 3])))
    notes, vowel = sorted(notes, key=lambda note: note.start), pick(rng, VOWELS)
    consonants = [rng.uniform(0.03, 0.13) * (sung and rng.random() < 0.55) for _ in range(len(notes) + 1)]
    for index, note in enumerate(notes):
        hz = _hz(note.pitch, studio.cents + studio.sinking * note.start + rng.normal(0, unsteady * 0.7))
        order = np.arange(1, max(min(int(0.43 * rate / hz), 64), 1) + 1)
        partials = hz * order * np.array([[1], [1], [1.02]])  # early, late, and at the top of a vibrato
        gains = np.exp(np.interp(np.log(partials), _LOG_HZ, body)) * colour[: len(order)]
        gains *= partials**2 / (partials**2 + 110**2) * np.exp(-partials / (45 * note.velocity + 700))
        gains *= np.exp(rng.normal(0, 0.15 if organ else 0.3, (2, len(order))))[[0, 1, 1]]
        if sung:
            vowel = pick(rng, VOWELS) if consonants[index] or rng.random() < 0.3 else vowel
            gains *= _formants(partials, np.array([*vowel, 3100]) * tract)
        if not organ:
            gains[0] *= order ** -rng.uniform(0, 0.7)  # upper partials speak later
        gains /= np.linalg.norm(gains, axis=1, keepdims=True)
        gains[2] -= gains[1]
        spectrum = np.zeros((3, _TABLE // 2 + 1), np.complex64)
        spectrum[:, order] = gains * np.exp(2j * order**2) * (_TABLE / 2)
        tables = np.ascontiguousarray(fft.irfft(spectrum).T)
        level = 1 if organ else (note.velocity / 80) ** 1.5
        before = notes[index - 1]
        slurred = index and abs(before.end - note.start) < 0.08 and not consonants[index]
        if slurred and before.pitch != note.pitch:
            scoop, rise = 100 * min(max(before.pitch - note.pitch, -3), 3), min(attack, 0.05)
        else:
            scoop, rise = -rng.exponential(70 if sung else 10), attack
        held = min(max(note.end - note.start - consonants[index + 1], 0.06), 5)
        rise = min(rise, held / 5)
        for _ in range(players):
            start = note.start + rng.normal(0, apart) - 0.3 * rise - 0.3 * glide
            own_hz = hz * 2 ** (rng.normal(0, unsteady + 3) * (players > 1) / 1200)
            swell = level * np.exp(rng.normal([taper / 2, 0, -taper], 0.02 if organ else 0.3))
            _add_tone(
                track[max(int(start * rate), 0) :], tables, noise[rng.integers(rate // 2) :], rate, own_hz,
                held, rise * rng.uniform(0.6, 1.6), swell, vibrato * rng.uniform(0.6, 1.3), scoop,
                glide * rng.uniform(0.5, 1.5), unsteady, breath, rng.integers(2**31),
            )  # fmt: skip
            if (count := int(consonants[index] * rate)) and index % 3:  # the others are voiced, or a stop
                burst = hiss[rng.integers(rate // 2) :][:count] * np.hanning(count)
                add(track, int(start * rate) - count, burst * (level * 10 ** rng.uniform(-1.4, -0.4)))
    return track


def add(track, first, sound):
    """Mix a sound into a track from a sample on, as far as it fits."""
    if 0 <= first < len(track):
        track[first : first + len(sound)] += sound[: len(track) - first]


@functools.cache
def _rise_s(synthesizer, program, rate):
    """How long a program's notes take to reach a fifth of their level, less what a piano takes."""
    rises = []
    for pitch in (50, 60, 70):
        sound = np.abs(np.concatenate(list(synthesizer.play([Sounded(0, 0.5, pitch, 70, program)]))))
        rises.append(np.argmax(sound > 0.2 * sound.max()) / rate)
    return max(np.median(rises) - 0.01, 0)


def _hz(pitch, cents):
    return 440 * 2 ** ((pitch - 69) / 12 + cents / 1200)


def _body(rng, smoothness):
    """The log gain of a resonating body at each of _LOG_HZ."""
    window = np.hanning(2 * smoothness + 3)
    gains = np.convolve(rng.normal(0, rng.uniform(0.25, 0.9), len(_LOG_HZ)), window, "same")
    return gains / np.linalg.norm(window)


def _registration(rng, pipe):
    """The partials of one rank of pipes, with some ranks at its octaves and fifths."""
    colour = pipe.copy()
    for rank in (2, 3, 4, 6, 8):
        if rng.random() < 1.4 / rank:
            colour[rank - 1 :: rank] += rng.uniform(0.3, 1) * pipe[: len(pipe) // rank]
    return colour


def _formants(hz, centres):
    """The gain of a vocal tract. A singer raises the first formant to a fundamental above it."""
    centres[0] = max(centres[0], 1.05 * hz[0, 0])
    ratio = hz[..., None] / centres
    return np.prod(1 / np.hypot(1 - ratio**2, ratio * (90 / centres + 0.04)), axis=-1)


def _wander(rng, t, seconds, size):
    knots = np.arange(0, t[-1] + seconds, seconds)
    return np.interp(t, knots, rng.normal(0, size, len(knots)))


def _dull_noise(rng, length, smoothness):
    white = rng.standard_normal(length, np.float32)
    return np.convolve(white, np.full(smoothness, 1 / smoothness, np.float32), "same")


@numba.njit(fastmath=True)
def _delay(total, track, late):
    """Add the track, delayed by a number of samples that is given at the start of each run."""
    for i in range(len(track)):
        run = i // _RUN
        at = i - late[run] - (late[run + 1] - late[run]) * (i % _RUN / _RUN)
        if 0 <= at < len(track) - 1:
            whole = int(at)
            total[i] += track[whole] + (at - whole) * (track[whole + 1] - track[whole])


@numba.njit(fastmath=True)
def add_modes(track, cycles, gains, decays, held, rate):
    """Add decaying sinusoids, which are damped after `held`. All times are in samples."""
    count = min(held + rate // 4, len(track)) // _RUN * _RUN
    wave = np.zeros(count, np.float32)
    real, imaginary = np.empty(_RUN, np.float32), np.empty(_RUN, np.float32)
    for k in range(len(cycles)):
        step, turn = np.exp(2j * np.pi * cycles[k] - decays[k]), 1 + 0j
        for i in range(_RUN):
            real[i], imaginary[i], turn = turn.real, turn.imag, turn * step
        phasor = gains[k] * np.exp(2.3j * k * k)
        for run in range(0, count, _RUN):
            a, b = np.float32(phasor.real), np.float32(phasor.imag)
            if abs(a) + abs(b) < 2e-4:
                break
            for i in range(_RUN):
                wave[np.uint64(run + i)] += a * imaginary[i] + b * real[i]
            phasor *= turn
    gain, rise, damping = 0.0, 1 / (0.003 * rate), 1 - 1 / (0.05 * rate)
    for i in range(count):
        gain = gain + rise * (1 - gain) if i < held else gain * damping
        track[i] += gain * wave[i]


@numba.njit(fastmath=True)
def _add_tone(
    track, tables, noise, rate, hz, held, rise, swell, vibrato, scoop, glide, unsteady, breath, seed
):
    """Add one player's note, read from wavetables. Times are in seconds, and changes of pitch in cents."""
    phase, sway, speed = float(seed % _TABLE), seed % 7.0, 30 + seed % 1201 / 100
    wobble = shimmer = gain = 0.0
    for run in range(0, min(int((held + 0.2) * rate), len(track) - _RUN), _RUN):
        t, chance = run / rate, noise[-1 - (seed % 9973 + run // 8)]
        wobble += 0.03 * (14 * unsteady * chance - wobble)
        shimmer += 0.05 * (0.12 * unsteady * noise[seed % 9973 + run // 8] - shimmer)
        bend = vibrato * min(t / 0.25, 1) * np.sin(speed * t + sway) + wobble
        slide = scoop * np.exp(-2 * t / glide) if glide else 0.0
        step = hz / rate * _TABLE * 2 ** ((bend + slide) / 1200)
        along = min(2 * t / held, 1.999)
        level = swell[int(along)] + along % 1 * (swell[int(along) + 1] - swell[int(along)])
        level *= (1 + shimmer) * -np.expm1(-t / rise) * np.exp(-max(t - held, 0) / 0.045)
        late, high, slope = min(t / (0.05 + 2 * rise), 1), min(max(bend / 34, -1), 1), (level - gain) / _RUN
        rough = breath * (1 + 4 * np.exp(-t / 0.04))
        for i in range(run, run + _RUN):
            phase, gain, at = phase + step, gain + slope, int(phase) & _TABLE - 1
            sample = (1 - late) * tables[at, 0] + late * tables[at, 1] + high * tables[at, 2]
            track[np.uint64(i)] += gain * (sample + rough * noise[np.uint64(i)])
