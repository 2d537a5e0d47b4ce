"""Metrics as text for a person, and as JSON for a script."""

import json
from collections.abc import Mapping, Sequence

from follower._support.messages import printable
from follower.evaluation.metrics import Evaluation, Metrics, metrics_of

VERSION = 1
_MOST_TIMES = 6

_SUMMARY = """\
Onsets    {onsets}
Beats     {within_03_beat} within 0.3, {within_1_beat} within 1; \
median {median_beats}, 95th percentile {p95_beats}
Timing    {within_50_ms} within 50 ms, {within_100_ms} within 100 ms; \
median {median_ms} ms, 95th percentile {p95_ms} ms
Lost      {lost_s} s of {played_s} s
Restarts  {restarts}; median recovery {recovery_s} s
Turns     {turns_on_time} of {turns_due} on time, {wrong_turns} wrong; right page at {right_page} of onsets
Jumps     {jumps_followed} of {jumps_due} to another page followed"""
_HEADINGS = "0.3 beat  1 beat  100 ms  lost, s  on time  wrong"
_ROW = (
    "{within_03_beat:>8}  {within_1_beat:>6}  {within_100_ms:>6}  {lost_s:>7}  "
    "{turns_on_time:>4}/{turns_due:<2}  {wrong_turns:>5}"
)


def as_text(runs: Mapping[str, Evaluation], with_table: bool) -> str:
    metrics = metrics_of(list(runs.values()))
    absent = ("Restarts",) * (not metrics["restarts"]) + ("Jumps",) * (not metrics["jumps_due"])
    lines = [line for line in _filled(_SUMMARY, metrics).split("\n") if not line.startswith(absent)]
    if not with_table:
        (run,) = runs.values()
        return "\n".join([*lines, *_when("Missed", run.turns.missed), *_when("Wrong", run.turns.wrong)])
    width = max(map(len, [*runs, "case"]))
    rows = [f"{printable(name):{width}}  {_filled(_ROW, metrics_of([run]))}" for name, run in runs.items()]
    return "\n".join([f"{'case':{width}}  {_HEADINGS}", *rows, "", f"Cases     {len(runs)}", *lines])


def as_json(runs: Mapping[str, Evaluation], failures: Mapping[str, str], complaints: Sequence[str]) -> str:
    cases = {
        name: {**metrics_of([run]), "missed_at": run.turns.missed, "wrong_at": run.turns.wrong}
        for name, run in runs.items()
    }
    summary = metrics_of(list(runs.values())) if runs else None
    result = {"version": VERSION, "summary": summary, "cases": cases, "failed": failures, "unmet": complaints}
    return json.dumps(result, indent=1)


def _filled(template: str, metrics: Metrics) -> str:
    return template.format_map(
        {name.replace(".", ""): _shown(name, value) for name, value in metrics.items()}
    )


def _shown(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    if name.startswith(("within", "right")):
        return f"{value:.1%}"
    return f"{value:.{2 if name.endswith('_beats') else 1 if name.endswith('_s') else 0}f}"


def _when(heading: str, times: Sequence[float]) -> list[str]:
    listed = ", ".join(f"{time:.1f} s" for time in times[:_MOST_TIMES])
    more = f" and {len(times) - _MOST_TIMES} more" if len(times) > _MOST_TIMES else ""
    return [f"{heading:<10}at {listed}{more}"] if times else []
