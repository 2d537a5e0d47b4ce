"""The search, one frame at a time. Each part of its state is written by the module that defines it."""

from typing import NamedTuple

from follower._support.arrays import Record, Records
from follower._support.jit import inner
from follower.observation.interface import onset_strength
from follower.tracking.anchor import count_quiet, move_anchor, widen_anchor
from follower.tracking.beam import Beam
from follower.tracking.forward import transition, update_weights
from follower.tracking.leader import Leader, end_toll, update_leader
from follower.tracking.model import Model
from follower.tracking.parameters import SMOOTHINGS_A_LAG
from follower.tracking.restarts import spawn_hypotheses
from follower.tracking.smoothing import Lattice, last_settled_frame, smooth
from follower.tracking.tempo import settle_tempo


class Search(NamedTuple):
    beam: Beam
    lattice: Lattice
    leader: Leader
    anchor: Records  # one record each
    spawns: Records
    tempo: Records


@inner
def search_frame(search: Search, model: Model, frame: Record) -> None:
    beam, lattice, anchor, tempo = search.beam, search.lattice, search.anchor[0], search.tempo[0]
    totals, leader, parameters = beam.totals[0], search.leader.state[0], model.parameters[0]
    transition(beam, model, tempo.mean)
    count_quiet(anchor, onset_strength(frame) >= parameters.spawn_from)
    spawn_hypotheses(search.spawns[0], beam, anchor, tempo, model, frame)
    update_weights(beam, lattice, model, frame)
    update_leader(search.leader, beam, anchor, last_settled_frame(lattice), model)
    if leader.sure:
        move_anchor(anchor, leader.segment, beam.hypotheses[leader.heaviest], totals.frame, model.segments)
        end_toll(leader, beam, model)
    else:
        widen_anchor(anchor, totals.lost, tempo.mean, model.segments, parameters.forgetting)
    lag = int(parameters.lag)
    if totals.frame % (lag // SMOOTHINGS_A_LAG + 1) == 0:
        smooth(lattice, beam, model.edges, lag, parameters.sure_ratio)
        if lag:
            settle_tempo(tempo, lattice, leader.tempo, model.segments, parameters)
