"""Reads the position off the search, which it never changes."""

import math

from follower._support.arrays import Record, fields
from follower._support.jit import inner
from follower.position import FRAMES_PER_SECOND, State
from follower.tracking.model import Model
from follower.tracking.parameters import FOLLOWED, GRACE_FRAMES, STOP_FRAMES, SURELY_PLAYING
from follower.tracking.search import Search

STATES = (State.WAITING, State.FOLLOWING, State.SEARCHING)
WAITING, FOLLOWING, SEARCHING = range(3)

ESTIMATE = fields(place="f8", tempo="f8", confidence="f8", state="i8", sure="?", heard="?")
READING = fields(state="i8", unsure_frames="i8")


@inner
def estimate_position(reading: Record, search: Search, model: Model, estimate: Record) -> None:
    leader = search.leader.state[0]
    stopped, quiet_frames = search.beam.totals[0].stopped, search.anchor[0].quiet_frames
    _update_state(reading, leader.confidence > FOLLOWED, stopped, quiet_frames)
    estimate.place, estimate.confidence = leader.place, leader.confidence
    estimate.state, estimate.sure = reading.state, leader.sure
    estimate.tempo = 60 * FRAMES_PER_SECOND * math.exp(-leader.tempo - model.segments.pace[leader.segment])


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
