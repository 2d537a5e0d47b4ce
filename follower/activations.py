"""Activations: for each frame and pitch, the log odds that a note began, and that one is held.

The note network gives them for audio. They are shaped (frames, OUTPUTS, BANDS).
"""

import numpy as np

from follower._support.arrays import Indices

LOWEST_PITCH = 28  # MIDI numbers: from 41 Hz
BANDS = 88  # semitones, to 6.3 kHz

ONSET_AGES = ((0,), (1,), (2, 3), (4, 5, 6, 7), tuple(range(8, 16)))  # frames since a note began, by output
OUTPUT_OF_AGE = tuple(output for output, ages in enumerate(ONSET_AGES) for _ in ages)
CLEAR_ONSET = 2  # the output in which an onset shows best
CLEAR_AGE = ONSET_AGES[CLEAR_ONSET][0]
HELD = len(ONSET_AGES)
OUTPUTS = HELD + 1


def band_of(pitch: Indices) -> Indices:
    """A pitch outside the bands is heard by its octave inside them."""
    band = pitch - LOWEST_PITCH
    return np.where(band < 0, band % 12, np.where(band >= BANDS, BANDS - 12 + (band - BANDS) % 12, band))
