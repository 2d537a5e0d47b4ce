"""What happened in a rehearsal, as plain data for the page and as lines for a terminal."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import Any

import numpy as np

from follower.alignment.position_log import Track
from follower.alignment.result import SURE, Alignment, TimedBar
from follower.pages.page_map import PageMap
from follower.position import State
from follower.score.model import EPSILON, JumpKind
from follower.score.names import bar_name

_SHORTEST_DOUBT_S = 0.5
_LONGEST_RESPITE_S = 1.0  # doubts this close together are one


def summarize(alignment: Alignment, track: Track, pages: PageMap) -> dict[str, Any]:
    """Bars are written bars from 1, and times are seconds."""
    score = alignment.score
    endings = [score.length, *(jump.origin for jump in score.jumps if jump.kind is JumpKind.FINE)]
    endings += [bar.end for bar, after in pairwise(score.bars) if after.movement != bar.movement]
    return {
        "duration": alignment.duration,
        "bars": [[bar_name(score, number), " ".join(bar.marks)] for number, bar in enumerate(score.bars, 1)],
        "pages": pages.first_bars,
        "takes": [
            {
                "start": round(take.times[0], 2),
                "end": round(take.end, 2),
                "tempo": _tempo(bars),
                "finished": any(course.places[-1] < end <= course.ends[-1] + EPSILON for end in endings),
                "bars": [
                    [b.bar, round(b.start, 2), round(b.end, 2), b.tempo and round(b.tempo, 1)] for b in bars
                ],
            }
            for take, course, bars in zip(
                alignment.takes, alignment.courses, _by_take(alignment), strict=True
            )
        ],
        "turns": _turns(alignment, track),
        "doubts": _doubts(track),
    }


def outline(alignment: Alignment) -> Iterator[str]:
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


def _turns(alignment: Alignment, track: Track) -> list[tuple[float, int, int]]:
    """The time, the new page and the bar being played; 0 before the music starts."""
    times, places, pages = track.times, track.places, track.pages
    return [
        (times[i], int(pages[i]), 0 if np.isnan(places[i]) else alignment.score.bar_at(places[i]))
        for i in np.flatnonzero(np.diff(pages)) + 1
    ]


def _doubts(track: Track) -> list[list[float]]:
    unsure = track.during(State.SEARCHING) | (track.during(State.FOLLOWING) & (track.confidences < SURE))
    edges = np.flatnonzero(np.diff(unsure, prepend=False, append=False)).reshape(-1, 2)
    edges[:, 1] -= 1
    doubts: list[list[float]] = []
    for start, end in track.times[edges].tolist():
        if doubts and start - doubts[-1][1] <= _LONGEST_RESPITE_S:
            doubts[-1][1] = end
        else:
            doubts.append([start, end])
    return [[start, end] for start, end in doubts if end - start >= _SHORTEST_DOUBT_S]
