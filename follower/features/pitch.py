"""Concert pitch, and how far from it a player may be."""

import math

STANDARD_PITCH = 440.0  # of A, in Hz
PITCHES = (380.0, 500.0)
MOST_TRANSPOSITION = 24  # semitones


def cents_of(pitch: float) -> float:
    """Cents from A = 440 Hz to an A of `pitch` Hz."""
    return 1200 * math.log2(pitch / STANDARD_PITCH)
