"""The metrics of one run or of many, by name, and the limits that can be set on them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from follower._support.arrays import Float64s
from follower.alignment.position_log import PositionLog
from follower.alignment.unfolded_path import UnfoldedPath
from follower.errors import FollowerError
from follower.evaluation.position_errors import REACH_S, PositionErrors, errors_of
from follower.evaluation.turns import Turns, judge_turns
from follower.pages.page_map import PageMap
from follower.score.model import Score

Metrics = dict[str, float | None]  # None: there was nothing to measure, or the follower never got there


@dataclass(frozen=True)
class Evaluation:
    takes: list[PositionErrors]
    turns: Turns

    @property
    def beats(self) -> Float64s:
        return np.concatenate([take.beats for take in self.takes])

    @property
    def milliseconds(self) -> Float64s:
        return 1000 * np.concatenate([take.seconds for take in self.takes])


Runs = Sequence[Evaluation]


def evaluate(score: Score, pages: PageMap, truth: tuple[UnfoldedPath, ...], log: PositionLog) -> Evaluation:
    """Compare the positions and pages in `log` with `truth`, which has an unfolded path for each take."""
    times = log.times
    length, last = times[-1] if len(times) else 0.0, truth[-1].times[-1]
    if last > length + REACH_S:
        raise FollowerError(
            f"the truth goes on until {last:.1f} s, and the recording ends at {length:.1f} s; "
            "its times must be seconds into this recording"
        )
    errors = errors_of(score, truth, times, log.places)
    return Evaluation(errors, judge_turns(score, pages, truth, times, log.pages))


def _sum(value: Callable[[Evaluation], float]) -> Callable[[Runs], float]:
    return lambda runs: sum(map(value, runs))


def _mean(value: Callable[[Evaluation], float]) -> Callable[[Runs], float]:
    return lambda runs: sum(map(value, runs)) / len(runs)


def _quantile(
    values: Callable[[Evaluation], Sequence[float] | Float64s], share: float
) -> Callable[[Runs], float]:
    def metric(runs: Runs) -> float:
        pooled = np.concatenate([values(run) for run in runs])
        return float(np.quantile(pooled, share, method="inverted_cdf")) if len(pooled) else math.nan

    return metric


def _share_on_time(runs: Runs) -> float:
    due = sum(run.turns.due for run in runs)
    return 1 - sum(len(run.turns.missed) for run in runs) / due if due else math.nan


METRICS: dict[str, Callable[[Runs], float]] = {
    "onsets": _sum(lambda run: len(run.beats)),
    "within_0.3_beat": _mean(lambda run: float(np.mean(run.beats <= 0.3))),
    "within_1_beat": _mean(lambda run: float(np.mean(run.beats <= 1))),
    "median_beats": _quantile(lambda run: run.beats, 0.5),
    "p95_beats": _quantile(lambda run: run.beats, 0.95),
    "within_50_ms": _mean(lambda run: float(np.mean(abs(run.milliseconds) <= 50))),
    "within_100_ms": _mean(lambda run: float(np.mean(abs(run.milliseconds) <= 100))),
    "median_ms": _quantile(lambda run: abs(run.milliseconds), 0.5),
    "p95_ms": _quantile(lambda run: abs(run.milliseconds), 0.95),
    "delay_ms": _quantile(lambda run: run.milliseconds[np.isfinite(run.milliseconds)], 0.5),
    "played_s": _sum(lambda run: sum(float(take.times[-1] - take.times[0]) for take in run.takes)),
    "lost_s": _sum(lambda run: sum(take.lost_seconds for take in run.takes)),
    "restarts": _sum(lambda run: len(run.takes) - 1),
    "recovery_s": _quantile(lambda run: [take.recovery_seconds for take in run.takes[1:]], 0.5),
    "right_page": _mean(lambda run: run.turns.right_page),
    "turns_due": _sum(lambda run: run.turns.due),
    "turns_on_time": _sum(lambda run: run.turns.due - len(run.turns.missed)),
    "turns_missed": _sum(lambda run: len(run.turns.missed)),
    "share_on_time": _share_on_time,
    "wrong_turns": _sum(lambda run: len(run.turns.wrong)),
    "jumps_due": _sum(lambda run: run.turns.jumps),
    "jumps_followed": _sum(lambda run: run.turns.jumps_followed),
}


def metrics_of(runs: Runs) -> Metrics:
    """Counts and times add up, shares of onsets are means over the runs, and medians pool all onsets."""
    values = {name: metric(runs) for name, metric in METRICS.items()}
    return {name: value if math.isfinite(value) else None for name, value in values.items()}


@dataclass(frozen=True)
class Threshold:
    """A limit on one metric, from `--at-least` or `--at-most`."""

    name: str
    limit: float
    is_least: bool

    @classmethod
    def parse(cls, text: str, is_least: bool) -> Threshold:
        name, _, value = (part.strip().lower() for part in text.partition("="))
        if (name := name.replace("-", "_")) not in METRICS:
            raise FollowerError(f"there is no metric {name!r}; the metrics are {', '.join(METRICS)}")
        try:
            limit = float(value.removesuffix("%")) / (100 if value.endswith("%") else 1)
        except ValueError:
            limit = math.nan
        if not math.isfinite(limit):
            raise FollowerError(f"a threshold is a metric and a number, such as {name}=0.9, not {text!r}")
        return cls(name, limit, is_least)

    def complaint(self, metrics: Metrics) -> str | None:
        """A message if the metric is past the limit or has no value; None if the limit is met."""
        value = metrics[self.name]
        if value is not None and (value >= self.limit if self.is_least else value <= self.limit):
            return None
        found = "has no value" if value is None else f"is {value:.6g}"
        return f"{self.name} {found}, and must be at {'least' if self.is_least else 'most'} {self.limit:g}"
