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
    reach="f8",  # the place that playing on from there may have come to
    by_user="?",  # it is the top of the score, or the player named it
    paused="?",  # there has been a silence since
    quiet_frames="i8",  # since the last clear onset
    lost_frames="f8",  # of music that no hypothesis has explained
    top="i8",  # the first segment with a note
    take_start="i8",
    shift="i8",
    group="i8",
    most_shift="i8",
    other_shifts="f8",  # the chance that the shift is another
    key_heard="?",
)


def first_anchor(segments: Segments, most_shift: int) -> Records:
    anchor = np.zeros(1, _ANCHOR)
    anchor["top"] = np.argmax(segments.entry > 0)
    anchor["most_shift"], anchor["other_shifts"] = most_shift, fixed.OTHER_KEYS if most_shift else 0.0
    return anchor


def point_at(anchor: Record, segment: int, reach: float, by_user: bool) -> None:
    """The player is between this segment and the place `reach`."""
    anchor.segment, anchor.reach, anchor.by_user, anchor.lost_frames = segment, reach, by_user, 0


def begin_take(anchor: Record, segment: int, paused: bool = False) -> None:
    anchor.take_start = segment
    anchor.paused |= paused


@inner
def count_quiet(anchor: Record, has_onset: bool) -> None:
    anchor.quiet_frames = 0 if has_onset else anchor.quiet_frames + 1


@inner
def unexplained(anchor: Record) -> float:
    """Frames of music that no hypothesis has explained, beyond the few that talk accounts for."""
    return float(max(anchor.lost_frames - fixed.TALK_FRAMES, 0.0))


@inner
def move_anchor(anchor: Record, segment: int, hypothesis: Record, frame: int, segments: Segments) -> None:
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
    anchor.shift, anchor.group, anchor.key_heard = hypothesis.shift, hypothesis.group, True
    anchor.other_shifts = min(anchor.other_shifts, fixed.OTHER_KEYS_KNOWN)


@inner
def widen_anchor(anchor: Record, lost: float, tempo: float, segments: Segments, forgetting: float) -> None:
    """The place is in doubt, and the player may be playing on from the anchor."""
    if anchor.quiet_frames < fixed.STOP_FRAMES:
        anchor.lost_frames += lost
        anchor.reach += fixed.HURRY * math.exp(-tempo - segments.pace[anchor.segment])
    else:
        anchor.lost_frames *= 1 - forgetting
        anchor.paused = True
