"""Time `follower.dtw` beside librosa, dtw-python and dtaidistance, on the same jobs in one run.

Needs: pip install librosa dtw-python dtaidistance

A job is the distance and the path between two seeded random walks. Each figure is the least CPU time of a
call over several rounds, after a first call. A peer's time counts only if its distance is the same.
"""

import argparse
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import dtw as dtw_python
import librosa
import numpy as np
from dtaidistance import dtw as dtaidistance

from follower.warping.dtw import dtw

ROUNDS = 5
ROUND_S = 0.02
MOST_CELLS = 30_000_000  # for the peers that hold the whole matrix even with a window


class Job(NamedTuple):
    length: int
    dimensions: int = 1
    window: int | None = None
    steps: str = "I"
    metric: str = "sqeuclidean"  # the only one for which dtaidistance gives a path from C


JOBS = (
    Job(7), Job(30), Job(100), Job(1000), Job(4000),
    Job(20, 12), Job(100, 12), Job(1000, 3), Job(2000, 12), Job(1000, 84),
    Job(1000, window=10), Job(100_000, window=10), Job(100_000, window=100), Job(20_000, 12, window=100),
    Job(1000, steps="III"), Job(100, steps="V"), Job(1000, steps="V"),
    Job(1000, 3, metric="euclidean"), Job(1000, 84, metric="euclidean"),
)  # fmt: skip


def calls(job: Job) -> dict[str, Callable[[], float]]:
    """Each library that can do the job, called in its fastest way that gives the path."""
    shape = (job.length,) if job.dimensions == 1 else (job.length, job.dimensions)
    x, y = np.random.default_rng(job.length).normal(size=(2, *shape)).cumsum(axis=1)
    found = {"follower": lambda: dtw(x, y, window=job.window, steps=job.steps, metric=job.metric).distance}

    if job.steps == "I" and job.metric == "sqeuclidean":
        reach = None if job.window is None else job.window + 1  # its window counts the diagonal
        found["dtaidistance"] = lambda: dtaidistance.warping_path_fast(x, y, True, window=reach)[1] ** 2
    if job.length**2 > MOST_CELLS:
        return found

    settings: dict[str, Any] = {
        "step_pattern": dtw_python.rabinerJuangStepPattern({"I": 1, "III": 3, "V": 5}[job.steps], "b")
    }
    options: dict[str, Any] = {}
    if job.window:
        settings |= {"window_type": "sakoechiba", "window_args": {"window_size": job.window}}
        options = {"global_constraints": True, "band_rad": (job.window + 1) / job.length}
    if job.steps == "III":
        options = {"step_sizes_sigma": np.array([[1, 1], [2, 1], [1, 2]]), "weights_mul": np.array([1, 2, 2])}
    found["dtw-python"] = lambda: dtw_python.dtw(x, y, job.metric, **settings).distance
    if job.steps != "V":
        found["librosa"] = lambda: librosa.sequence.dtw(x.T, y.T, metric=job.metric, **options)[0][-1, -1]
    return found


def seconds(call: Callable[[], float], repeats: int) -> float:
    start = time.process_time()
    for _ in range(repeats):
        call()
    return (time.process_time() - start) / repeats


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    names = ("follower", "dtaidistance", "librosa", "dtw-python")
    print(
        "| Length | Values | Window | Steps | Metric |", *(f"{name} |" for name in names), "Times as fast |"
    )
    print("| --- " * 10 + "|")
    for job in JOBS:
        able = calls(job)
        expected = able["follower"]()
        same = {name: call for name, call in able.items() if math.isclose(call(), expected)}
        repeats = {name: math.ceil(ROUND_S / max(seconds(call, 1), 1e-6)) for name, call in same.items()}
        rounds = [{name: seconds(call, repeats[name]) for name, call in same.items()} for _ in range(ROUNDS)]
        least = {name: min(each[name] for each in rounds) for name in same}
        cells = [f"{least[n] * 1000:.3g}" if n in least else "differs" if n in able else "" for n in names]
        fastest_peer = min((least[name] for name in names[1:] if name in least), default=math.nan)
        row = job.length, job.dimensions, job.window or "", job.steps, job.metric, *cells
        print("|", *(f"{cell} |" for cell in row), f"{fastest_peer / least['follower']:.1f} |", flush=True)


if __name__ == "__main__":
    main()
