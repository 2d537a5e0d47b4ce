"""The constants of the observation model for MIDI."""

from typing import NamedTuple

from follower.observation.parameters import ObservationParameters

LOUDEST_DB, VELOCITY_DB = -10.0, 40.0  # the level at velocity 127, and its fall for a tenth of that
RING_DB, RELEASE_DB = 0.1, 3.0  # the level's fall in a frame: while a note sounds, and after it

# A key is known for certain, so nothing rings on or murmurs that would have to be discounted.
MIDI_OBSERVATION = ObservationParameters(ringing=0.0, ringing_held=0.0, murmur=-100.0)


class KeyParameters(NamedTuple):
    """Activations are log odds."""

    struck: float = 4.0
    absent: float = -12.0
    awaited: float = -7.0  # a pitch in the first frame of a chord, whose other notes may yet come
    down: float = 4.0
    pedalled: float = 0.0  # a released key that a pedal holds; the score may or may not ask for it
    pedal_fade: float = 0.03  # for each frame
    chord_gap: float = 35.0  # ticks; a note this soon after another may belong to the same chord
    chord_frames: float = 4.0  # the furthest that a note is dated back to the start of its chord
