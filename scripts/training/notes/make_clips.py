"""Synthesize the clips that the note network learns from.

usage: make_clips.py FOLDER FIRST_SEED SHARDS SOUNDFONT...
Each soundfont is used about half as often as the one before it.
"""

import sys
from pathlib import Path

import ensembles
import noises
import numpy as np
import rooms
from instruments import Studio
from music import log_uniform, pick

from follower.activations import BANDS, HELD, ONSET_AGES, band_of
from follower.features.frames import Frames
from follower.position import FRAMES_PER_SECOND
from follower.reference.synthesis import Synthesizer

SECONDS = 16
RATES = (14_700, 16_000)  # what decimation leaves of 44.1 and 48 kHz
PIECES_A_SHARD = 50
ROOMS_A_PIECE = 2  # a room costs far less than a performance


def piece(rng, studio, kind=None):
    """The ensemble, its dry sound, its notes, and the samples of a long pause, which may be none."""
    start, stop = rng.uniform(0.1, 1.2), rng.uniform(5, 9)
    gap = rng.uniform(2, 6) if rng.random() < 0.3 else 0.5
    spans = [(start, stop), (stop + gap, SECONDS)]
    if gap > 2 and rng.random() < 0.3:
        spans, stop = [(gap, SECONDS)], -1
    ensemble = ensembles.choose(rng, kind)
    dry, notes = ensembles.perform(rng, ensemble, spans, studio)
    return ensemble, dry, notes, slice(int((stop + 1) * studio.rate), int((stop + gap) * studio.rate))


def clip(rng, studio, ensemble, dry, notes, pause, speech, neighbour):
    """The frames of a piece in a random room, among sounds that get no label."""
    level, sound = dry.std(), dry.copy()
    if len(quiet := sound[pause]) and rng.random() < 0.85:
        other = pick(rng, speech) if rng.random() < 0.75 else noises.knocks(rng, studio)
        other = other[rng.integers(studio.rate * 3) :][: len(quiet)]
        quiet[: len(other)] += other * (level * 10 ** rng.uniform(-1, 0.2) / (other.std() + 1e-4))
    if rng.random() < 0.04:
        knocks = noises.knocks(rng, studio)
        sound += knocks * (level * 10 ** rng.uniform(-1.3, -0.4) / knocks.std())
    if rng.random() < (0.4 if len(quiet) else 0.25):
        beats = {note.written_start for note in notes}
        sound += noises.metronome(rng, studio, beats) * (level * log_uniform(rng, 1.5, 70))
    samples = rooms.record(
        rng, sound, studio.rate, ensemble.decay_s, neighbour if rng.random() < 0.1 else None
    )
    return Frames(studio.rate).feed(samples)[0].astype(np.float16)


def labels(notes):
    """One bit for each output. They mark what is written, so the network allows for pedal and spread."""
    bits = np.zeros((SECONDS * FRAMES_PER_SECOND + 100, BANDS), np.uint8)
    for note, band in zip(notes, band_of(np.array([note.pitch for note in notes])), strict=True):
        first = int(note.written_start * FRAMES_PER_SECOND)
        bits[first : int(note.written_end * FRAMES_PER_SECOND), band] |= 1 << HELD
        for output, ages in enumerate(ONSET_AGES):
            bits[first + ages[0] : first + ages[-1] + 1, band] |= 1 << output
    return bits[: SECONDS * FRAMES_PER_SECOND]


def shard(rng, studio, speech, pieces=PIECES_A_SHARD):
    """Frames shaped (clips, frames, BANDS, FEATURES), and labels shaped (clips, frames, BANDS)."""
    frames, bits, neighbour = [], [], None
    while len(frames) < pieces * ROOMS_A_PIECE:
        ensemble, dry, notes, pause = piece(rng, studio)
        if notes:
            for _ in range(ROOMS_A_PIECE):
                frames.append(clip(rng, studio, ensemble, dry, notes, pause, speech, neighbour))
            bits += [labels(notes)] * ROOMS_A_PIECE
            neighbour = dry
    return np.array(frames), np.array(bits)


def load_shards(folder):
    paths = sorted(folder.glob("*.labels.npy"))
    return [(np.load(p.with_name(p.name.replace("labels", "frames")), "r"), np.load(p)) for p in paths]


def main():
    folder, first, count, *soundfonts = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    studios = [Studio(r, SECONDS * r, [Synthesizer(r, Path(path)) for path in soundfonts]) for r in RATES]
    for seed in range(int(first), int(first) + int(count)):
        rng, studio = np.random.default_rng(seed), studios[seed % len(RATES)]
        frames, bits = shard(rng, studio, [noises.talk(rng, studio.rate) for _ in range(6)])
        np.save(Path(folder, f"{seed}.frames.npy"), frames)
        np.save(Path(folder, f"{seed}.labels.npy"), bits)


if __name__ == "__main__":
    main()
