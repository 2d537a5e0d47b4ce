"""Synthesize ensembles whose players are recorded apart, with their notes as an aligner would time them.

usage: make_pieces.py FOLDER FIRST_SEED COUNT SOUNDFONT...
The folder of the note network's training must be on PYTHONPATH: its music and instruments are used.
"""

import sys
from pathlib import Path

import ensembles
import numpy as np
import soxr
from hymns import hymn
from instruments import Studio
from music import log_uniform, passage, pick
from scipy import fft, signal

from follower.reference.synthesis import Synthesizer

SECONDS = 16
RATE = 10_240  # holds all that the network sees
UNWRITTEN = 0.08  # the share of pieces with players whom the score lacks
STUDIO_RATE = 2 * RATE  # fluidsynth aliases at low rates


def quartet(ensemble):
    """Three to five melody instruments, from high to low."""
    rng = ensemble.rng
    among = pick(rng, [ensembles.STRINGS, ensembles.WINDS, *[ensembles.STRINGS + ensembles.WINDS] * 2])
    for centre in np.linspace(76, 48, pick(rng, [3, 4, 4, 4, 4, 5])):
        ensemble.add_soloist(among=[each for each in among if each[1] + 4 <= centre <= each[2] - 8])
    ensemble.homophonic, ensemble.spread = 0.45, rng.uniform(0.008, 0.04)


SHARES = {
    quartet: 0.58, ensembles.piano: 0.14, ensembles.duo: 0.08, ensembles.chamber: 0.08, ensembles.song: 0.05,
    ensembles.choir: 0.07,
}  # fmt: skip


def piece(rng, studio):
    """The kind of ensemble, the sound of each source, all other sound, and rows of aligned notes.

    A source is a player, or one hand of a pianist. A row is start, end, pitch and source.
    """
    kind = rng.choice(list(SHARES), p=list(SHARES.values()))
    ensemble = ensembles.choose(rng, kind)
    if kind in (quartet, ensembles.choir) and ensemble.voices[-1].style != "keys" and rng.random() < 0.6:
        written = hymn(rng, 0.3, SECONDS, ensemble.voices, ensemble.spread)
    else:
        written = passage(rng, 0.3, SECONDS, ensemble.voices, ensemble.spread, ensemble.homophonic)
    cents, decay_s = rng.uniform(-30, 30), log_uniform(rng, 0.2, 1.8)
    wet_db, tuning = rng.uniform(-30, 3), cents + rng.normal(0, 4)
    aligned_time, stems, rows = _aligner(rng, written), [], []
    for index in rng.permutation(len(ensemble.players)):
        player = ensemble.players[index]
        seed, own_cents = rng.integers(2**31), cents + rng.normal(0, 6)
        response = _response(rng, decay_s, wet_db + rng.normal(0, 2))
        for voice in player.voices:
            notes = [note for note in written if note.voice == voice]
            # The same seed gives both hands the same piano.
            dry = player.instrument(
                np.random.default_rng(seed), _with_slips(rng, notes), studio._replace(cents=own_cents)
            )
            if dry.std() < 5e-5:  # the soundfont has no sound for these notes
                continue
            wet = signal.fftconvolve(soxr.resample(dry, STUDIO_RATE, RATE), response)[: SECONDS * RATE]
            for note in notes:
                times = aligned_time(note.written_start), aligned_time(note.written_end)
                rows.append((*times, note.pitch + tuning / 100, len(stems)))
            stems.append(wet / wet.std() * 10 ** ((player.db + rng.normal(0, 1)) / 20))
    noise = signal.lfilter([1], [1, -rng.uniform(0.5, 0.99)], rng.standard_normal(SECONDS * RATE))
    noise *= 10 ** (-rng.uniform(18, 55) / 20) / noise.std()
    if len(stems) > 2 and rng.random() < UNWRITTEN:
        written_sources = rng.integers(1, len(stems))
        noise += np.sum(stems[written_sources:], axis=0)
        stems, rows = stems[:written_sources], [row for row in rows if row[3] < written_sources]
    return kind.__name__, np.array(stems, np.float16), noise.astype(np.float16), np.array(rows)


def _aligner(rng, notes):
    """Gives each written time the error that alignment would, which the notes of a chord share."""
    times = np.unique([note.written_start for note in notes])
    errors = rng.normal(0, 0.012) + log_uniform(rng, 0.008, 0.04) * rng.standard_t(3, len(times))
    heard = np.maximum.accumulate(times + np.clip(errors, -0.3, 0.3))
    return lambda time: time + np.interp(time, times, heard - times)


def _with_slips(rng, notes):
    return [
        n._replace(pitch=n.pitch + pick(rng, [-2, -1, 1, 2])) if rng.random() < 0.005 else n for n in notes
    ]


def _response(rng, decay_s, wet_db):
    """From one player to the microphone: direct sound, early reflections, a tail, and a colouring."""
    t = np.arange(int(decay_s * RATE)) / RATE
    tail = rng.standard_normal(len(t)) * np.exp(-6.9 / decay_s * t) * (t > rng.uniform(0.003, 0.02))
    response = tail / np.linalg.norm(tail) * 10 ** (wet_db / 20)
    response[rng.integers(10, RATE // 40, 5)] += rng.normal(0, rng.uniform(0.05, 0.3), 5)
    response[0] = 1
    hz = fft.rfftfreq(2**15, 1 / RATE) + 1
    gains = np.exp(np.interp(np.log(hz), np.log(np.geomspace(50, 5000, 12)), rng.normal(0, 0.4, 12)))
    gains /= np.hypot(1, (rng.uniform(30, 200) / hz) ** 2)
    return fft.irfft(fft.rfft(response, 2**15) * gains)[: len(t)].astype(np.float32)


def main():
    folder, first, count, *soundfonts = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    synthesizers = [Synthesizer(STUDIO_RATE, Path(path)) for path in soundfonts]
    studio = Studio(STUDIO_RATE, SECONDS * STUDIO_RATE, synthesizers)
    for seed in range(int(first), int(first) + int(count)):
        kind, stems, noise, notes = piece(np.random.default_rng(seed), studio)
        if len(notes):
            np.savez(Path(folder, f"{seed}.npz"), kind=kind, stems=stems, noise=noise, notes=notes)


if __name__ == "__main__":
    main()
