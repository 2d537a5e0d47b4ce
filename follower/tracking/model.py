"""The hidden semi-Markov model of one score. The kernels only read it."""

from typing import NamedTuple

from follower._support.arrays import Records
from follower.observation.interface import Templates
from follower.reference.segments import Segments
from follower.tracking.jumps import Edges


class Model(NamedTuple):
    segments: Segments  # states
    edges: Edges  # transitions, besides those to the next segment
    templates: Templates  # observations
    parameters: Records  # one record of Parameters
