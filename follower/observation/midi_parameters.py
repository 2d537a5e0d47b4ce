"""The constants of the observation model for MIDI."""

from typing import NamedTuple

from follower.observation.parameters import ObservationParameters

LOUDEST_DB, VELOCITY_DB = -10.0, 40.0  # the level at velocity 127, and its fall for a tenth of that
RING_DB, RELEASE_DB = 0.1, 3.0  # the level's fall in a frame: while a note sounds, and after it

MIDI_OBSERVATION = ObservationParameters(
    onset_weights=(0.42, 0.35, 0.084, 0.06, 0.06),  # a key is as clear in its first frame as later
    extra_weight=0.9,
    held_weight=0.06,
    other_music=0.35,
    # A key is known for certain. So its evidence is not cut short, and nothing rings on or murmurs.
    missing_onset=-10.0,
    clearest=12.0,
    ringing=0.0,
    ringing_held=0.0,
    murmur=-100.0,
)


class KeyParameters(NamedTuple):
    # The log odds of an onset.
    struck: float = 4.0
    joining: float = 0.0  # in its first frame, if it comes just after another and so hardly begins a chord
    awaited: float = -3.6  # of the other pitches in a chord's first frame, since they may yet come
    awaited_next: float = -6.2  # the same in the frame after it
    absent: float = -7.7  # and from then on, for each frame of the output
    silent: float = -9.0  # of all pitches, for each frame of an output in which no note began

    # The log odds that a note is held.
    down: float = 4.0
    up: float = -6.0
    pedalled: float = 1.5  # a released key that a pedal holds; the score may or may not ask for it
    pedal_fade: float = 0.03  # for each frame

    chord_gap: float = 30.0  # ticks; a note this soon after another may belong to the same chord
    chord_frames: float = 4.0  # the furthest that a note is dated back to the start of its chord
