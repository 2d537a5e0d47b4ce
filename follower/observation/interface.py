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
from follower.observation.parameters import CHORD_NATS, MOST_SHIFT

# A segment's templates: the notes struck, those held in each half of it, and those of trills, grace notes
# and rolled chords, which may come at any time.
ATTACK, EARLY, LATE, EXTRA = range(4)
KINDS = 4

Scoring = tuple[int, int, bool]  # the shift in semitones, the group that plays, and whether more may sound

ANY_ONSET = OUTPUTS  # a further row of evidence: each pitch's best weighted onset, at any age

FRAME = fields(
    evidence=("f4", (OUTPUTS + 1, BANDS + 2 * MOST_SHIFT)),  # a log likelihood ratio for each pitch
    loose=("f4", (OUTPUTS, BANDS + 2 * MOST_SHIFT)),  # the same against other music, and across octaves
    best=("f4", OUTPUTS),  # the match of a perfect template
    pulse=("f4", OUTPUTS),  # the log likelihood ratio of a beat, whatever is played on it
    rise="f4",  # of the held pitch that has grown most lately
    perfect="f8",  # the log likelihood of a perfect onset
    background="f8",  # the log likelihood of music that is not in the score
    level="f4",  # dB below full scale
)


class Templates(NamedTuple):
    """Sparse rows of unit length. The row of one kind is (group * segments + segment) * KINDS + kind."""

    segments: int
    groups: int  # the first is all. With optional notes one more follows: all without those
    first: NDArray[np.uint32]
    band: NDArray[np.uint8]
    weight: Float32s
    optional: Flags  # for each segment: an optional note may sound
    pulse: Flags  # for each segment: it is a beat in a long rest or a long note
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
    if hypothesis.loose:
        return float(frame.background + _loose_ratio(templates, frame, hypothesis))
    nats = _log_likelihood(templates, frame, hypothesis, hypothesis.group)
    if hypothesis.group == 0 and templates.optional[hypothesis.segment]:
        return max(nats, _log_likelihood(templates, frame, hypothesis, templates.groups))
    return nats


@inner
def is_struck(templates: Templates, segment: int, group: int) -> bool:
    row = _row(templates, segment, group, ATTACK)
    return bool(templates.first[row + 1] > templates.first[row])


@inner
def attack_likeness(templates: Templates, segment: int, other: int) -> float:
    """From 0 to 1: how alike the notes are that two segments strike."""
    row, other_row = _row(templates, segment, 0, ATTACK), _row(templates, other, 0, ATTACK)
    total = 0.0
    for i in range(templates.first[row], templates.first[row + 1]):
        for j in range(templates.first[other_row], templates.first[other_row + 1]):
            total += templates.weight[i] * templates.weight[j] * (templates.band[i] == templates.band[j])
    return total


@inner
def attack_match(
    templates: Templates, frame: Record, segment: int, group: int, shift: int, loose: bool, output: int
) -> float:
    """The unweighted evidence, in one output, that the notes of a segment were struck."""
    evidence = frame.loose[output] if loose else frame.evidence[output]
    return _match(templates, _row(templates, segment, group, ATTACK), shift, evidence)


@inner
def onset_strength(frame: Record) -> float:
    """The evidence that any note began CLEAR_AGE frames ago."""
    return float(frame.best[CLEAR_ONSET])


@inner
def struck_pitch_class(frame: Record) -> int:
    """Of the onset CLEAR_AGE frames ago, counted from any pitch; -1 if a second one is nearly as evident."""
    evidence = frame.evidence[CLEAR_ONSET]
    strongest = np.argmax(evidence)
    for band in range(len(evidence)):
        if (band - strongest) % 12 and evidence[band] > evidence[strongest] - CHORD_NATS:
            return -1
    return int(strongest % 12)


@inner
def entry_ratio(
    templates: Templates, frame: Record, segment: int, scoring: Scoring, lost_share: float, soft: bool
) -> float:
    """The nats of the frames that a hypothesis has missed, if it starts CLEAR_AGE frames into a segment.

    Those frames have already counted for the background, in the share of the weight that was lost. At a
    soft onset only the held notes tell.
    """
    parameters, (shift, group, loose) = templates.parameters[0], scoring
    weight = parameters.onset_weights[0] + parameters.onset_weights[1]
    if loose and templates.pulse[segment]:
        return float(weight * parameters.pulse_weight * max(frame.pulse[CLEAR_ONSET], 0.1))
    if soft:
        evidence = frame.loose[HELD] if loose else frame.evidence[HELD]
        held = _match(templates, _row(templates, segment, group, EARLY), shift, evidence)
        return float(parameters.soft_held * (held - (not loose) * parameters.other_held * frame.best[HELD]))
    weight *= parameters.loose_onset if loose else 1 - parameters.other_music * lost_share
    return float(weight * attack_match(templates, frame, segment, group, shift, loose, CLEAR_ONSET))


@inner
def entry_shortfall(templates: Templates, frame: Record, segment: int, scoring: Scoring) -> float:
    """The nats, 0 or less, by which those missed frames would have fallen short of a perfect onset."""
    best = onset_strength(frame)
    own = entry_ratio(templates, frame, segment, scoring, 0.0, False)
    parameters = templates.parameters[0]
    perfect = (parameters.onset_weights[0] + parameters.onset_weights[1]) * best
    return float(min(own + scoring[2] * parameters.other_music * perfect - perfect, 0.0))


@inner
def _log_likelihood(templates: Templates, frame: Record, hypothesis: Record, group: int) -> float:
    """The attack keeps its own time; the held sound is stretched to the hypothesis's tempo."""
    parameters = templates.parameters[0]
    segment, shift, age = hypothesis.segment, hypothesis.shift, hypothesis.age
    nats = 0.0
    if age < len(OUTPUT_OF_AGE):
        output = OUTPUT_OF_AGE[age]
        nats = parameters.onset_weights[output] * attack_match(
            templates, frame, segment, group, shift, False, output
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
    held = _match(templates, row, shift, frame.evidence[HELD]) - parameters.other_held * frame.best[HELD]
    weight = current * parameters.held_weight / (1 + age / parameters.held_fade)
    return float(nats + weight * max(held, parameters.missing_held))


@inner
def _loose_ratio(templates: Templates, frame: Record, hypothesis: Record) -> float:
    """Against the background. Only the written notes count, whatever else sounds; cue notes are heard too."""
    parameters, group = templates.parameters[0], hypothesis.group
    segment, shift, age = hypothesis.segment, hypothesis.shift, hypothesis.age
    nats = 0.0
    if age < len(OUTPUT_OF_AGE):
        output = OUTPUT_OF_AGE[age]
        weight = parameters.loose_onset * parameters.onset_weights[output]
        match = attack_match(templates, frame, segment, group, shift, True, output)
        if frame.best[output] > parameters.cap_from:
            match = min(match, parameters.loose_cap * frame.best[output])
        nats = weight * match
        if templates.pulse[segment]:
            nats = weight * (parameters.pulse_weight * frame.pulse[output] - parameters.pulse_toll)
    row = _row(templates, segment, group, EARLY if 2 * age < hypothesis.duration else LATE)
    held = _match(templates, row, shift, frame.loose[HELD])
    current = min(max(2 - age / hypothesis.duration, 0.0), 1.0)
    return float(nats + parameters.loose_held / (1 + age / parameters.loose_fade) * min(held, current * held))


@inner
def _row(templates: Templates, segment: int, group: int, kind: int) -> int:
    return (group * templates.segments + segment) * KINDS + kind


@inner
def _match(templates: Templates, row: int, shift: int, evidence: Float32s) -> float:
    total = 0.0
    for i in range(templates.first[row], templates.first[row + 1]):
        total += templates.weight[i] * evidence[np.uint64(templates.band[i] + shift + MOST_SHIFT)]
    return total
