"""All that the tracker knows of an input: how well a frame fits a segment of the score.

An observation model turns its input into FRAME records. The functions here score such a frame against the
model's templates, in nats against silence.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from follower._support.arrays import Flags, Float32s, Record, Records, fields
from follower._support.jit import inner
from follower.activations import BANDS, CLEAR_ONSET, HELD, OUTPUT_OF_AGE, OUTPUTS
from follower.observation.parameters import MOST_SHIFT

# A segment's templates: the notes struck, those held in each half of it, and those of trills, grace notes
# and rolled chords, which may come at any time.
ATTACK, EARLY, LATE, EXTRA = range(4)
KINDS = 4

GROUPS = 3  # who plays. 0: all; 1: the top staff alone, be it a right hand or a soloist; 2: all but that
REQUIRED = GROUPS  # one more set of templates: all, without the optional notes

ANY_ONSET = OUTPUTS  # a further row of evidence: each pitch's best weighted onset, at any age

FRAME = fields(
    evidence=("f4", (OUTPUTS + 1, BANDS + 2 * MOST_SHIFT)),  # a log likelihood ratio for each pitch
    best=("f4", OUTPUTS),  # the match of a perfect template
    background="f8",  # the log likelihood of music that is not in the score
    level="f4",  # dB below full scale
)


class Templates(NamedTuple):
    """Sparse rows of unit length. The row of one kind is (group * segments + segment) * KINDS + kind."""

    segments: int
    first: NDArray[np.uint32]
    band: NDArray[np.uint8]
    weight: Float32s
    optional: Flags  # for each segment: an optional note may sound
    parameters: Records  # one record of ObservationParameters


class ObservationModel(Protocol):
    templates: Templates

    @property
    def cents(self) -> float | None:
        """How far the input lies from the semitones of A = 440 Hz, once that is known."""

    def observe(self, block: Any) -> Iterator[Records]:
        """The FRAME records that a block of input completes, a few seconds at a time."""

    def reopen(self, rate: int) -> None:
        """The input is back after a gap."""


@inner
def log_likelihood(templates: Templates, frame: Record, hypothesis: Record) -> float:
    """Of a frame, given the hypothesis's segment, group, shift, age and expected duration."""
    nats = _log_likelihood(templates, frame, hypothesis, hypothesis.group)
    if hypothesis.group == 0 and templates.optional[hypothesis.segment]:
        return max(nats, _log_likelihood(templates, frame, hypothesis, REQUIRED))
    return nats


@inner
def attack_match(
    templates: Templates, frame: Record, segment: int, group: int, shift: int, output: int
) -> float:
    """The unweighted evidence, in one output, that the notes of a segment were struck."""
    return _match(templates, _row(templates, segment, group, ATTACK), shift, frame, output)


@inner
def onset_strength(frame: Record) -> float:
    """The evidence that any note began CLEAR_AGE frames ago."""
    return float(frame.best[CLEAR_ONSET])


@inner
def missed_weight(templates: Templates, lost_share: float) -> float:
    """Turns a clear onset's match into the nats of the frames before it, for a hypothesis that starts late.

    Those frames have already counted for the background, in the share of the weight that was lost.
    """
    parameters = templates.parameters[0]
    weight = parameters.onset_weights[0] + parameters.onset_weights[1]
    return float(weight * (1 - parameters.other_music * lost_share))


@inner
def _log_likelihood(templates: Templates, frame: Record, hypothesis: Record, group: int) -> float:
    """The attack keeps its own time; the held sound is stretched to the hypothesis's tempo."""
    parameters = templates.parameters[0]
    segment, shift, age = hypothesis.segment, hypothesis.shift, hypothesis.age
    nats = 0.0
    if age < len(OUTPUT_OF_AGE):
        output = OUTPUT_OF_AGE[age]
        nats = parameters.onset_weights[output] * attack_match(
            templates, frame, segment, group, shift, output
        )
    # Once its time is up, a segment explains nothing more. Otherwise a hypothesis could stay there for good.
    current = min(2 - age / hypothesis.duration, 1.0)
    if current <= 0:
        return nats
    row, extra = _row(templates, segment, group, EXTRA), 0.0
    for i in range(templates.first[row], templates.first[row + 1]):
        extra = max(extra, frame.evidence[ANY_ONSET, templates.band[i] + shift + MOST_SHIFT])
    extra = current * min(extra, parameters.extra_weight * frame.background)
    nats = max(nats, min(nats, 0.0) + extra)
    row = _row(templates, segment, group, EARLY if 2 * age < hypothesis.duration else LATE)
    held = _match(templates, row, shift, frame, HELD) - parameters.other_held * frame.best[HELD]
    weight = current * parameters.held_weight / (1 + age / parameters.held_fade)
    return float(nats + weight * max(held, parameters.missing_held))


@inner
def _row(templates: Templates, segment: int, group: int, kind: int) -> int:
    return (group * templates.segments + segment) * KINDS + kind


@inner
def _match(templates: Templates, row: int, shift: int, frame: Record, output: int) -> float:
    total = 0.0
    for i in range(templates.first[row], templates.first[row + 1]):
        total += (
            templates.weight[i] * frame.evidence[output, np.uint64(templates.band[i] + shift + MOST_SHIFT)]
        )
    return total
