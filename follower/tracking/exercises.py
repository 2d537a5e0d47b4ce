"""Tells when the playing sounds like scales or arpeggios. Most scores have some, so they prove no place."""

from follower._support.arrays import Record, fields
from follower._support.jit import inner
from follower.observation.interface import struck_pitch_class

EXERCISE = fields(
    pitch_classes=("i8", 2),  # of the last two onsets, the newest first; -1 for a chord
    share="f8",  # of the recent onsets that an exercise would have gone on to
)

# For each interval upwards: the same note, a step up, a skip up, a tritone, a skip down, a step down.
_MOTIONS = (0, 1, 1, 2, 2, 2, 3, 4, 4, 4, 5, 5)


@inner
def watch_exercise(exercise: Record, frame: Record, parameters: Record) -> None:
    """Call it for each onset. An exercise keeps its kind of motion, or turns round."""
    new, last, before = struck_pitch_class(frame), exercise.pitch_classes[0], exercise.pitch_classes[1]
    goes_on = _MOTIONS[(new - last) % 12] == _MOTIONS[(last - before) % 12] or new == before
    exercise.share += parameters.exercise_step * ((min(new, last, before) >= 0 and goes_on) - exercise.share)
    exercise.pitch_classes[0], exercise.pitch_classes[1] = new, last
