"""Tells when the player has broken off: the next onset is overdue, and the sound is dying away."""

import math

from follower._support.arrays import Record, fields
from follower._support.jit import inner
from follower.activations import HELD
from follower.observation.interface import is_struck, onset_strength
from follower.tracking import parameters as fixed
from follower.tracking.model import Model

HALTS = fields(
    last_onset="i8",  # its frame; a faint one counts too
    peak="f8",  # the level since, in dB
    expected="f8",  # frames from it to the next
    late="i8",  # the last frame in which an onset was late enough for a stumble
    halted="?",
)


@inner
def watch_halts(
    halts: Record, leader: Record, anchor: Record, practice: Record, frame: Record, now: int, model: Model
) -> None:
    """Call it for each frame. A player in a loop is sooner taken to have broken off."""
    parameters = model.parameters[0]
    is_new = frame.rise > parameters.faint_rise and now - halts.last_onset > parameters.soft_gap
    if is_new or onset_strength(frame) > parameters.faint_onset:
        halts.last_onset, halts.peak = now, frame.level
    halts.peak, still = max(halts.peak, frame.level), now - halts.last_onset
    if still <= fixed.SPAWN_GAP:
        halts.expected = _frames_to_onset(leader, anchor.group, model)
    overdue = still - (1 + parameters.halt_share) * halts.expected
    if overdue > parameters.halt_frames:
        halts.late = now
    is_dying = still > parameters.least_halt and frame.level < halts.peak - parameters.halt_db
    has_looped = practice.looped and now - practice.looped < fixed.PRACTICE_FRAMES
    if (practice.returns[practice.latest] or has_looped) and anchor.looseness < fixed.ALONE:
        has_let_go = practice.at_end and frame.best[HELD] < parameters.halt_held
        is_over = overdue > (parameters.loop_halt if has_let_go else parameters.practice_halt)
    else:
        is_over = overdue > parameters.concert_halt + halts.expected and anchor.pitched < fixed.SILENT
    halts.halted = anchor.key_heard and ((is_over and is_dying) or (halts.halted and anchor.quiet_frames > 0))


@inner
def was_late(halts: Record, now: int) -> bool:
    """Whether the present onset comes after a halt, however short."""
    return bool(now - halts.late <= 2 * fixed.SPAWN_GAP)


@inner
def _frames_to_onset(leader: Record, group: int, model: Model) -> float:
    """From the start of the leading segment until the group strikes again. A fermata counts for more."""
    segments, segment, frames = model.segments, leader.segment, 0.0
    while True:
        length = segments.length[segment] * math.exp(leader.tempo + segments.pace[segment])
        frames += length + segments.freedom[segment] * (fixed.FERMATA_LENGTHS * length + fixed.FERMATA_FRAMES)
        segment += 1
        if segment >= len(segments.place) - 1 or is_struck(model.templates, segment, group):
            return float(frames)
