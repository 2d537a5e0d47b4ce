"""The constants of the observation models. Evidence is in nats."""

from typing import NamedTuple

MOST_SHIFT = 25  # semitones: two octaves, at a pitch a semitone away

ONSETS_A_FRAME, HELD_AT_ONCE = 0.18, 3.5  # in usual music, over all pitches
UNHEARD = -3.5  # log odds below which a pitch adds nothing to the best match
NORM_FLOOR = 0.1  # keeps the best match small where no pitch is likely
CHORD_NATS = 2.3  # a note that is less evident than the strongest by more makes no chord with it
RINGING_SLOPE = 0.25  # of a held note's log odds: from -3 to 1 it counts as ringing more and more

DENSITY_BANDS = 10  # floors that are added to a frame's total activation
LEAST_LEARNED = 0.25  # the first seconds say little about what is usual

WRITTEN_SHARE = 0.6  # of a pitch's weight in a template; the rest is earned in the reference
CLEARLY_HEARD = 96  # in 255ths: a pitch that is not written, yet belongs to the sound
HELD_EARLY, HELD_LATE = 0.05, 0.6  # how far into a segment a note must last to count in each half
LONGEST_HOLD = 64  # segments; a note held for longer says nothing about the place


class ObservationParameters(NamedTuple):
    # The log likelihood ratios are weighted down, since frames are far from independent.
    onset_weights: tuple[float, ...] = (0.35, 0.35, 0.24, 0.06, 0.015)  # by age of the onset
    held_weight: float = 0.065
    held_fade: float = 30.0  # frames into a segment at which that weight has halved
    extra_weight: float = 1.2  # the most that an ornament earns, against the background
    missing_onset: float = -1.1  # the most that one absent note can count against a hypothesis
    missing_held: float = -2.0
    clearest: float = 7.0  # the most that one note can count for it
    recent_frames: float = 50.0  # over which a band's usual evidence is learned
    ringing: float = 1.5  # taken off the onsets of a pitch that has been sounding
    ringing_held: float = 0.5
    murmur: float = 0.45  # by which an onset must stand out from the band's usual evidence
    other_music: float = 0.53  # the share of a perfect match that any music is expected to reach
    other_held: float = 0.55

    soft_held: float = 0.3  # the weight of the held notes, for a hypothesis that starts at a soft onset

    # Loose matching, for when more sounds than is written, or in other octaves.
    loose_onset: float = 1.1  # times the onset weights
    loose_cap: float = 0.5  # of a perfect match, so that the notes as written win over their octaves,
    cap_from: float = 5.0  # at an onset as clear as this
    loose_held: float = 0.08
    loose_fade: float = 45.0
    loose_clearest: float = 4.0
    onset_shows: float = 0.8  # the chance that a written note shows in the activations
    held_shows: float = 0.7
    octave: float = 0.5  # the weight of a pitch one octave away
    two_octaves: float = 0.25
    long_frames: float = 800.0  # over which a pitch's usual activation is learned
    short_frames: float = 20.0  # and its recent activation
    onset_recent: float = 0.1  # the share of the recent one in what is expected
    held_recent: float = 0.3
    onset_floor: float = 0.002  # added to what is expected, for each frame that an output covers
    held_floor: float = 0.02
    onset_density: float = 0.15  # how far the frame's own density takes the place of the usual one
    held_density: float = 0.5
    pulse_shows: float = 0.5  # the chance that somebody plays on a beat of a long rest
    pulse_weight: float = 0.7
    pulse_toll: float = 0.1  # any music has some pulse
