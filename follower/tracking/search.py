"""The search, one frame at a time. Each part of its state is written by the module that defines it."""

from typing import NamedTuple

from follower._support.arrays import Record, Records
from follower._support.jit import inner
from follower.activations import HELD
from follower.observation.interface import onset_strength
from follower.tracking.anchor import compare_level, count_quiet, count_unexplained, extend_reach, move_anchor
from follower.tracking.beam import Beam, fall_silent, loose_weight
from follower.tracking.exercises import watch_exercise
from follower.tracking.forward import transition, update_weights
from follower.tracking.halts import was_late, watch_halts
from follower.tracking.leader import Leader, end_toll, update_leader
from follower.tracking.model import Model
from follower.tracking.parameters import NEIGHBOUR_SHARE, SMOOTHINGS_A_LAG, STOP_FRAMES
from follower.tracking.practice import Practice, learn_takes, watch_loop
from follower.tracking.restarts import Onset, is_due, spawn_hypotheses
from follower.tracking.returns import spawn_returns
from follower.tracking.smoothing import Lattice, last_settled_frame, smooth
from follower.tracking.tempo import settle_tempo
from follower.tracking.tolls import Context


class Search(NamedTuple):
    beam: Beam
    lattice: Lattice
    leader: Leader
    practice: Practice
    anchor: Records  # one record each
    spawns: Records
    halts: Records
    exercise: Records
    tempo: Records


@inner
def _spawn(search: Search, model: Model, frame: Record) -> None:
    beam, anchor, spawns, parameters = search.beam, search.anchor[0], search.spawns[0], model.parameters[0]
    totals, is_clear = beam.totals[0], onset_strength(frame) >= parameters.spawn_from
    is_soft = not is_clear and anchor.quiet_frames >= parameters.soft_gap
    is_soft &= anchor.soft_frames >= parameters.soft_after or anchor.looseness > 0.5
    is_soft &= frame.rise > parameters.soft_rise and anchor.pitched > parameters.soft_pitched
    count_quiet(anchor, is_clear, is_soft, frame.best[HELD])
    if anchor.quiet_frames > STOP_FRAMES:
        fall_silent(totals, parameters.stop_rate)
    if anchor.quiet_frames:
        return
    leader, onset = search.leader.state[0], Onset(frame, is_soft, anchor, search.tempo[0])
    spawn_returns(
        search.practice.state[0], beam, onset, leader, was_late(search.halts[0], totals.frame), model
    )
    if is_due(spawns, totals.frame):
        watch_exercise(search.exercise[0], frame, parameters)
        if compare_level(anchor, frame.level, leader.sure, totals.lost, parameters):
            fall_silent(totals, NEIGHBOUR_SHARE)
        spawn_hypotheses(beam, onset, spawns.count, model)


@inner
def search_frame(search: Search, model: Model, frame: Record) -> None:
    beam, lattice, anchor, tempo = search.beam, search.lattice, search.anchor[0], search.tempo[0]
    totals, leader, parameters = beam.totals[0], search.leader.state[0], model.parameters[0]
    transition(beam, model, tempo.settled, anchor.looseness)
    _spawn(search, model, frame)
    context = Context(anchor, not search.practice.state[0].practising, search.exercise[0].share)
    steady = leader.sure and context.performing and totals.frame - search.halts[0].late > STOP_FRAMES
    update_weights(beam, lattice, model, frame, context, steady)
    update_leader(search.leader, beam, context, last_settled_frame(lattice), search.halts[0].late, model)
    heaviest = beam.hypotheses[leader.heaviest]
    if leader.sure or (leader.confidence > 0 and heaviest.ratio > parameters.proven_ratio):
        learn_takes(search.practice, heaviest, totals.frame, search.halts[0].late, model)
    if leader.sure:
        move_anchor(anchor, leader.segment, heaviest, totals.frame, model.segments, parameters)
        end_toll(leader, beam, model)
    else:
        count_unexplained(anchor, totals.lost, loose_weight(beam, parameters.unproven), parameters.forgetting)
        if leader.confidence == 0 or leader.segment >= anchor.segment:
            extend_reach(anchor, tempo.settled, model.segments)
    watch_loop(search.practice, leader, totals.frame, model)
    watch_halts(search.halts[0], leader, anchor, search.practice.state[0], frame, totals.frame, model)
    lag = int(parameters.lag)
    if totals.frame % (lag // SMOOTHINGS_A_LAG + 1) == 0:
        smooth(lattice, beam, model.edges, lag, parameters.sure_ratio)
        if lag:
            settle_tempo(tempo, lattice, leader.tempo, model.segments, parameters)
