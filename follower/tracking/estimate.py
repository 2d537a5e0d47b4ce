"""Reads the position off the search, which it never changes."""

import math

from follower._support.arrays import Record, fields
from follower._support.jit import inner
from follower.position import FRAMES_PER_SECOND, State
from follower.tracking.model import Model
from follower.tracking.parameters import (
    AWAITED_FRAMES,
    FOLLOWED,
    FOLLOWED_LOOSELY,
    GRACE_FRAMES,
    STOP_FRAMES,
    SURELY_PLAYING,
)
from follower.tracking.search import Search

STATES = (State.WAITING, State.FOLLOWING, State.SEARCHING)
WAITING, FOLLOWING, SEARCHING = range(3)

ESTIMATE = fields(
    place="f8",
    tempo="f8",
    confidence="f8",
    state="i8",
    sure="?",
    heard="?",
    halted="?",
    loop_start="f8",
    loop_end="f8",
    returns="i8",
)
READING = fields(state="i8", unsure_frames="i8", awaited="i8")  # the last frame of waiting for a loop


@inner
def estimate_position(reading: Record, search: Search, model: Model, estimate: Record) -> None:
    leader = search.leader.state[0]
    stopped, quiet_frames = search.beam.totals[0].stopped, search.anchor[0].quiet_frames
    is_borne_out = leader.ratio > FOLLOWED_LOOSELY or not search.beam.hypotheses[leader.heaviest].loose
    _update_state(reading, leader.confidence > FOLLOWED and is_borne_out, stopped, quiet_frames)
    # A chance match moves the place only while it lasts.
    is_given_up = leader.confidence == 0 and reading.state != FOLLOWING and leader.place >= 0
    estimate.place, estimate.confidence = leader.proven if is_given_up else leader.place, leader.confidence
    estimate.state, estimate.sure = reading.state, leader.sure
    _expect_loop(reading, search, model, estimate)
    estimate.tempo = 60 * FRAMES_PER_SECOND * math.exp(-leader.tempo - model.segments.pace[leader.segment])


@inner
def _expect_loop(reading: Record, search: Search, model: Model, estimate: Record) -> None:
    """Once a loop has broken off, the place is its start, until the playing is found again."""
    practice, leader, now = search.practice.state[0], search.leader.state[0], search.beam.totals[0].frame
    loop = practice.latest
    estimate.halted, estimate.returns = search.halts[0].halted, practice.returns[loop]
    estimate.loop_start = model.segments.place[practice.starts[loop]]
    estimate.loop_end = model.segments.place[practice.ends[loop]]
    if estimate.halted and practice.at_end:
        reading.awaited = now
    elif leader.confidence > 0 and not practice.at_end:
        reading.awaited = 0
    if reading.awaited and now - reading.awaited < AWAITED_FRAMES:
        estimate.place, estimate.sure = estimate.loop_start, False


@inner
def _update_state(reading: Record, following: bool, stopped: float, quiet_frames: int) -> None:
    reading.unsure_frames = 0 if following else reading.unsure_frames + 1
    if following:
        reading.state = FOLLOWING
    elif reading.unsure_frames > GRACE_FRAMES:
        if stopped > 0.5 and quiet_frames > 2 * STOP_FRAMES:
            reading.state = WAITING
        elif stopped < SURELY_PLAYING and quiet_frames < STOP_FRAMES:
            reading.state = SEARCHING
