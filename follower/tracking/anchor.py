"""The anchor: the last sure place, and what has happened since. Restarts are looked for around it."""

import math

import numpy as np

from follower._support.arrays import Record, Records, fields
from follower._support.jit import inner
from follower.reference.segments import Segments
from follower.tracking import parameters as fixed

_ANCHOR = fields(
    segment="i8",
    due="i8",  # the frame in which the next one was expected
    frame="i8",  # the last in which it was sure
    born="i8",  # of the line that was sure
    reach="f8",  # the place that playing on from there may have come to
    by_user="?",  # it is the top of the score, or the player named it
    paused="?",  # there has been a silence since
    quiet_frames="i8",  # since the last onset
    longest_quiet="i8",  # since it was sure
    soft_frames="i8",  # since the last clear onset
    pitched="f8",  # the recent evidence that any notes are held
    own_level="f8",  # dB at the onsets of sure playing
    lost_level="f8",  # and at those of unexplained music
    lost_frames="f8",  # of music that no hypothesis has explained
    foreign_frames="f8",  # the same, but only silence and sure playing wear it off
    top="i8",  # the first segment with a note or a beat
    take_start="i8",
    shift="i8",
    group="i8",
    looseness="f8",  # the chance that more sounds than is written
    sounds_more="?",  # what is said of that. It is slow to be taken back, so that it does not flicker
    most_shift="i8",
    other_shifts="f8",  # the chance that the shift is another
    key_heard="?",
)


def first_anchor(segments: Segments, most_shift: int, parameters: fixed.Parameters) -> Records:
    anchor = np.zeros(1, _ANCHOR)
    anchor["top"] = np.argmax((segments.entry > 0) | segments.pulse)
    anchor["most_shift"], anchor["other_shifts"] = most_shift, fixed.OTHER_KEYS if most_shift else 0.0
    anchor["looseness"] = parameters.first_loose
    anchor["soft_frames"] = parameters.soft_after
    return anchor


def point_at(anchor: Record, segment: int, reach: float, by_user: bool) -> None:
    """The player is between this segment and the place `reach`."""
    anchor.segment, anchor.reach, anchor.by_user, anchor.lost_frames = segment, reach, by_user, 0
    anchor.foreign_frames = 0


def begin_take(anchor: Record, segment: int, paused: bool = False) -> None:
    anchor.take_start = segment
    anchor.paused |= paused


@inner
def count_quiet(anchor: Record, is_clear: bool, is_soft: bool, held: float) -> None:
    anchor.pitched += fixed.PITCHED_STEP * (held - anchor.pitched)
    anchor.soft_frames = 0 if is_clear else anchor.soft_frames + 1
    anchor.quiet_frames = 0 if is_clear or is_soft else anchor.quiet_frames + 1
    anchor.longest_quiet = max(anchor.longest_quiet, anchor.quiet_frames)


@inner
def compare_level(anchor: Record, level: float, sure: bool, lost: float, parameters: Record) -> bool:
    """Learn an onset's level. Returns whether the player comes in over fainter music from next door."""
    if sure:
        anchor.own_level += (level - anchor.own_level) * (fixed.OWN_LEVEL_STEP if anchor.own_level else 1.0)
    elif lost > 0.5:
        anchor.lost_level += (level - anchor.lost_level) * (
            fixed.LOST_LEVEL_STEP if anchor.lost_level else 1.0
        )
        is_faint = anchor.lost_level < anchor.own_level - parameters.faint_db and anchor.own_level < 0
        if is_faint and level > anchor.lost_level + parameters.louder_db:
            anchor.lost_frames *= 1 - fixed.NEIGHBOUR_SHARE
            anchor.paused = True
            return True
    return False


@inner
def unexplained(anchor: Record) -> float:
    """Frames of music that no hypothesis has explained, beyond the few that talk accounts for.

    Pauses wear them off, but a share of a long stretch lasts.
    """
    return float(
        max(
            anchor.lost_frames - fixed.TALK_FRAMES,
            fixed.LASTING * (anchor.foreign_frames - fixed.LONG_STRETCH),
            0.0,
        )
    )


@inner
def suspicion(anchor: Record, loose: bool, parameters: Record) -> float:
    """The nats that a new hypothesis must make up. Among many bars of other music, a few match by chance."""
    if loose:
        frames = max(anchor.foreign_frames - fixed.TALK_FRAMES, 0.0)
        return float(min(parameters.loose_suspicion * frames, parameters.most_loose_suspicion))
    return float(min(parameters.suspicion * unexplained(anchor), parameters.most_suspicion))


@inner
def lingering_doubt(anchor: Record, parameters: Record) -> float:
    """The nats more that a loose line needs to be sure. One that began early may creep up on other music."""
    frames = max(anchor.foreign_frames - fixed.LONG_STRETCH, 0.0)
    return float(min(parameters.lingering * frames, parameters.most_lingering))


@inner
def move_anchor(
    anchor: Record, segment: int, hypothesis: Record, frame: int, segments: Segments, parameters: Record
) -> None:
    """The place is sure."""
    if segment != anchor.segment:
        anchor.due = frame + int(min(hypothesis.duration, fixed.LONGEST_WAIT))
    anchor.segment, anchor.reach, anchor.by_user, anchor.paused = (
        segment,
        segments.place[segment],
        False,
        False,
    )
    anchor.lost_frames = math.floor(anchor.lost_frames * fixed.FORGIVING)
    anchor.frame, anchor.born, anchor.longest_quiet = frame, hypothesis.born, 0
    anchor.foreign_frames *= fixed.FOREIGN_FORGIVING
    anchor.shift, anchor.group, anchor.key_heard = hypothesis.shift, hypothesis.group, True
    step = parameters.loosening if hypothesis.loose else parameters.tightening
    anchor.looseness += step * (hypothesis.loose - anchor.looseness)
    anchor.sounds_more = anchor.looseness > (fixed.NO_LONGER_LOOSE if anchor.sounds_more else 0.5)
    anchor.other_shifts = min(anchor.other_shifts, fixed.OTHER_KEYS_KNOWN)


@inner
def count_unexplained(anchor: Record, lost: float, unproven: float, forgetting: float) -> None:
    """The place is in doubt. `lost` and `unproven` are the weights of no hypothesis, and of loose ones."""
    if anchor.pitched > fixed.SILENT:
        anchor.foreign_frames += lost + unproven
    elif anchor.quiet_frames > fixed.STOP_FRAMES:
        anchor.foreign_frames *= 1 - fixed.FOREIGN_FORGETTING
    if anchor.quiet_frames < fixed.STOP_FRAMES:
        anchor.lost_frames += lost * min(anchor.pitched / fixed.PITCHED, 1.0)  # a metronome is not music
    else:
        anchor.lost_frames *= 1 - forgetting
        anchor.paused |= anchor.pitched < fixed.SILENT or anchor.looseness < 0.5


@inner
def extend_reach(anchor: Record, tempo: float, segments: Segments) -> None:
    """The place is in doubt, and the player may be playing on from the anchor."""
    if anchor.quiet_frames < fixed.STOP_FRAMES:
        anchor.reach += fixed.HURRY * math.exp(-tempo - segments.pace[anchor.segment])
