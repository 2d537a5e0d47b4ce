"""How long a segment should last. Each hypothesis has a tempo, which leans on that of the settled path."""

import math

import numpy as np

from follower._support.arrays import Record, Records, fields
from follower._support.jit import inner
from follower.position import FRAMES_PER_SECOND
from follower.reference.segments import Segments
from follower.tracking import parameters as fixed
from follower.tracking.smoothing import Lattice

_TEMPO = fields(settled="f8", variance="f8")  # log of the frames a quarter, against the written pace


def first_tempo(segments: Segments, marked: bool, variance: float) -> Records:
    """A guess from the note values, and from the marked tempo, which is often far off."""
    gaps = (np.log(segments.length) + segments.pace)[: fixed.OPENING_SEGMENTS]
    by_values = math.log(fixed.USUAL_GAP_S) - float(np.median(gaps))
    mean = math.log(FRAMES_PER_SECOND) + by_values * (fixed.GUESS_MARKED if marked else fixed.GUESS_UNMARKED)
    return np.array([(mean, variance)], _TEMPO)


@inner
def predict_duration(hypothesis: Record, segments: Segments, parameters: Record) -> None:
    """Stretch the segment that a hypothesis has just entered to its tempo."""
    segment = hypothesis.segment
    freedom = segments.freedom[segment]
    hypothesis.log_duration = hypothesis.tempo + segments.pace[segment] + math.log(segments.length[segment])
    hypothesis.log_duration += freedom * parameters.free_stretch
    hypothesis.duration = math.exp(hypothesis.log_duration)
    jitter = parameters.jitter / max(hypothesis.duration, fixed.SHORTEST_FRAMES)
    loose = jitter**2 + freedom * parameters.free_spread**2
    spread = parameters.spread
    if segments.pulse[segment]:  # others keep time through a rest; one who plays alone does not
        spread = parameters.pulse_spread if hypothesis.loose else parameters.rest_spread
    hypothesis.spread = math.sqrt(hypothesis.variance + spread**2 + loose)
    hypothesis.survival = 1.0


@inner
def survival(lateness: float, wide_tails: float) -> float:
    """The chance of lasting this many spreads too long: a blend of Student's t with 2 and 4 degrees."""
    wide, narrow = lateness / math.sqrt(2 + lateness**2), lateness / math.sqrt(4 + lateness**2)
    narrow *= 1.5 - 0.5 * narrow**2
    return 0.5 - 0.5 * (narrow + wide_tails * (wide - narrow))


@inner
def update_tempo(hypothesis: Record, settled: float, drift: float, parameters: Record) -> tuple[float, float]:
    """The tempo and its variance if the segment ends now: a Kalman step that distrusts outliers."""
    error = math.log(hypothesis.age) - hypothesis.log_duration
    outlier = (error / hypothesis.spread) ** 2
    noise = (hypothesis.spread**2 - hypothesis.variance) * (
        fixed.STEADY_NOISE + fixed.OUTLIER_NOISE * outlier
    )
    gain = parameters.stretch * hypothesis.variance / (hypothesis.variance + noise)
    tempo = hypothesis.tempo + gain * error
    seconds = min(hypothesis.age / FRAMES_PER_SECOND, fixed.LONGEST_STEP_S)
    away = settled - tempo
    tempo += away * parameters.pull * seconds / (1 + (away / fixed.PULL_REACH) ** 4)
    tempo = min(max(tempo, settled - fixed.WIDEST_TEMPO), settled + fixed.WIDEST_TEMPO)
    variance = hypothesis.variance * (1 - gain) + drift * seconds
    variance += parameters.surprise * min(outlier, fixed.MOST_OUTLIER)
    return tempo, min(variance, parameters.first_variance)


@inner
def settle_tempo(
    tempo: Record, lattice: Lattice, leading: float, segments: Segments, parameters: Record
) -> None:
    """The time that the last settled onsets took, over their written length. Long waits are cut short."""
    total, room = lattice.totals[0].settled, len(lattice.settled)
    played, written, count = 0.0, 0.0, 0
    for back in range(1, min(fixed.TEMPO_ONSETS, total - 1) + 1):
        later, earlier = lattice.settled[(total - back) % room], lattice.settled[(total - back - 1) % room]
        if later.restart or later.ratio < parameters.sure_ratio or segments.section[later.segment]:
            break
        if later.segment == earlier.segment + 1 and segments.freedom[earlier.segment] == 0:
            length = segments.length[earlier.segment] * math.exp(segments.pace[earlier.segment])
            played += min(later.frame - earlier.frame, fixed.LONGEST_WAIT_SHARE * length * math.exp(leading))
            written += length
            count += 1
    if count >= fixed.FEWEST_TEMPO_ONSETS and played > 0 and parameters.stretch:
        tempo.settled, tempo.variance = math.log(played / written), parameters.restart_variance
