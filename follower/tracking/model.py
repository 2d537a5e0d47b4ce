"""The hidden semi-Markov model of one score. The kernels only read it."""

from typing import NamedTuple

from follower._support.arrays import Records
from follower._support.jit import inner
from follower.observation.interface import Templates
from follower.reference.segments import Segments
from follower.tracking.jumps import Edges


class Model(NamedTuple):
    segments: Segments  # states
    edges: Edges  # transitions, besides those to the next segment
    templates: Templates  # observations
    parameters: Records  # one record of Parameters


@inner
def is_downbeat(model: Model, segment: int) -> bool:
    """Whether it has the first note of its bar, which gets most of the chance of a start there."""
    return bool(model.segments.entry[segment] > 0.5)
