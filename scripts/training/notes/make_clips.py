"""Synthesize the clips that the note network learns from.

usage: make_clips.py FOLDER FIRST_SEED COUNT SOUNDFONT...
Each soundfont is used half as often as the one before it.
"""

import sys
from pathlib import Path

import numpy as np
import rooms
from instruments import perform

from follower.activations import BANDS, HELD, LOWEST_PITCH, ONSET_AGES
from follower.features.frames import Frames
from follower.position import FRAMES_PER_SECOND
from follower.reference.synthesis import Synthesizer

SECONDS = 16
RATES = (14_700, 16_000)  # what decimation leaves of 44.1 and 48 kHz


def clip(rng, rate, synthesizers, speech):
    length = SECONDS * rate
    cuts = [rng.uniform(0.1, 1.2), rng.uniform(5, 9), SECONDS]
    gap = rng.uniform(2, 6) if rng.random() < 0.3 else 0.5
    spans = [(cuts[0], cuts[1]), (cuts[1] + gap, cuts[2])]
    if gap > 2 and rng.random() < 0.3:
        spans = [(gap, SECONDS)]
        cuts[1] = -1
    dry, notes = perform(rng, spans, synthesizers, rate, length)
    level = dry.std()
    if gap > 2:
        pause = dry[int((cuts[1] + 1) * rate) : int((cuts[1] + gap) * rate)]
        talking = rng.random() < 0.7
        other = (
            speech[rng.integers(len(speech))] if talking else rooms.knocks(rng, length, rate, regular=False)
        )
        other = other[rng.integers(rate * 3) :][: len(pause)]
        pause[: len(other)] += other * (level * 10 ** rng.uniform(-1, 0.2) / (other.std() + 1e-4))
    if rng.random() < 0.12:
        clicks = rooms.knocks(rng, length, rate, regular=rng.random() < 0.7)
        dry += clicks * (level * 10 ** rng.uniform(-1.3, -0.4) / clicks.std())
    frames, _ = Frames(rate).feed(rooms.hear(rng, dry, rate)[:, None])
    return frames.astype(np.float16), labels(notes)


def labels(notes):
    """One bit for each output. They mark what is written, so the network allows for pedal and spread."""
    bits = np.zeros((SECONDS * FRAMES_PER_SECOND + 100, BANDS), np.uint8)
    for note in notes:
        band = note.pitch - LOWEST_PITCH + 12 * (note.pitch < LOWEST_PITCH)
        first = int(note.written_start * FRAMES_PER_SECOND)
        bits[first : int(note.written_end * FRAMES_PER_SECOND), band] |= 1 << HELD
        for output, ages in enumerate(ONSET_AGES):
            bits[first + np.array(ages), band] |= 1 << output
    return bits[: SECONDS * FRAMES_PER_SECOND]


def main():
    folder, first, count, *soundfonts = sys.argv[1:]
    rate = RATES[int(first) // int(count) % len(RATES)]
    synthesizers = [Synthesizer(rate, Path(path)) for path in soundfonts]
    rng = np.random.default_rng(int(first))
    speech = [rooms.talk(rng, rate) for _ in range(20)]
    frames, bits = zip(*(clip(rng, rate, synthesizers, speech) for _ in range(int(count))), strict=True)
    Path(folder).mkdir(parents=True, exist_ok=True)
    np.save(Path(folder, f"{first}.frames.npy"), frames)
    np.save(Path(folder, f"{first}.labels.npy"), bits)


if __name__ == "__main__":
    main()
