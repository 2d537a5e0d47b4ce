"""What happened in a rehearsal, as plain data for the page and as lines for a terminal."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import Any

import numpy as np

from follower.alignment.position_log import PositionLog
from follower.alignment.result import SURE, Alignment, TimedBar
from follower.pages.page_map import PageMap
from follower.position import State
from follower.score.model import EPSILON, JumpKind
from follower.score.names import bar_name

_SHORTEST_UNSURE_S = 0.5
_LONGEST_GAP_S = 1.0  # spans this close together are one


def summarize(alignment: Alignment, log: PositionLog, pages: PageMap) -> dict[str, Any]:
    """The data of the report page. Bars are written bars from 1, and times are seconds."""
    score = alignment.score
    endings = [score.length, *(jump.origin for jump in score.jumps if jump.kind is JumpKind.FINE)]
    endings += [bar.end for bar, after in pairwise(score.bars) if after.movement != bar.movement]
    return {
        "duration": alignment.duration,
        "bars": [[bar_name(score, number), " ".join(bar.marks)] for number, bar in enumerate(score.bars, 1)],
        "beats_known": score.beats_known,
        "pages": pages.first_bars,
        "page_numbers": [pages.number(index) for index in range(1, pages.count + 1)],
        "takes": [
            {
                "start": round(take.times[0], 2),
                "end": round(take.end, 2),
                "tempo": _tempo(bars),
                "finished": any(unfolded.places[-1] < end <= unfolded.ends[-1] + EPSILON for end in endings),
                "bars": [
                    [b.bar, round(b.start, 2), round(b.end, 2), b.tempo and round(b.tempo, 1)] for b in bars
                ],
            }
            for take, unfolded, bars in zip(
                alignment.takes, alignment.unfolded_paths, _by_take(alignment), strict=True
            )
        ],
        "turns": _turns(alignment, log),
        "unsure": _unsure_spans(log),
    }


def outline(alignment: Alignment) -> Iterator[str]:
    """A line for each take, with its times, bars and tempo."""
    if not alignment.takes:
        yield "The music of this score was not heard."
    for number, (take, bars) in enumerate(zip(alignment.takes, _by_take(alignment), strict=True), 1):
        names = [bar_name(alignment.score, played.bar) for played in bars]
        cuts = [index for index in range(1, len(bars)) if bars[index].bar != bars[index - 1].bar + 1]
        spans = zip([0, *cuts], [*cuts, len(bars)], strict=True)
        route = ", ".join(names[a] if b - a == 1 else f"{names[a]}-{names[b - 1]}" for a, b in spans)
        pace = f"; {tempo:.0f} quarters a minute" if (tempo := _tempo(bars)) else ""
        yield f"take {number}  {_clock(take.times[0])}-{_clock(take.end)}  bars {route}{pace}"


def _by_take(alignment: Alignment) -> list[list[TimedBar]]:
    return [list(bars) for _, bars in groupby(alignment.bars(), key=lambda played: played.take)]


def _tempo(bars: list[TimedBar]) -> float | None:
    tempos = [played.tempo for played in bars if played.tempo]
    return round(median(tempos), 1) if tempos else None


def _clock(seconds: float) -> str:
    return "{}:{:02d}".format(*divmod(int(seconds), 60))


def _turns(alignment: Alignment, log: PositionLog) -> list[tuple[float, int, int]]:
    """For each page turn: the time, the new page, and the bar being played (0 before the music starts)."""
    times, places, pages = log.times, log.places, log.pages
    return [
        (times[i], int(pages[i]), 0 if np.isnan(places[i]) else alignment.score.bar_at(places[i]))
        for i in np.flatnonzero(np.diff(pages)) + 1
    ]


def _unsure_spans(log: PositionLog) -> list[list[float]]:
    """The start and end, in seconds, of each stretch in which the follower was searching or unsure."""
    unsure = log.during(State.SEARCHING) | (log.during(State.FOLLOWING) & (log.confidences < SURE))
    edges = np.flatnonzero(np.diff(unsure, prepend=False, append=False)).reshape(-1, 2)
    edges[:, 1] -= 1
    spans: list[list[float]] = []
    for start, end in log.times[edges].tolist():
        if spans and start - spans[-1][1] <= _LONGEST_GAP_S:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    return [[start, end] for start, end in spans if end - start >= _SHORTEST_UNSURE_S]
