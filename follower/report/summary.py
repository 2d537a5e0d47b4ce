"""What happened in a rehearsal, as plain data for the page and as lines for a terminal."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from follower._support.arrays import Flags, Float64s
from follower.alignment.result import SURE, Alignment, Take, TimedBar
from follower.alignment.unfolded_path import onset_places
from follower.events import Piece
from follower.position import FRAMES_PER_SECOND, State
from follower.report.mistakes import find_mistakes, pitch_names
from follower.report.music import Music, show_music
from follower.report.stand_log import Shown
from follower.score.model import EPSILON, JumpKind, Score
from follower.score.names import bar_name
from follower.score.printed import is_printed

_SHORTEST_UNSURE_S = 0.5
_LONGEST_GAP_S = 1.0  # unsure spans this close together are one
_LEAST_OTHER_MUSIC_S = 3.0  # of searching between two takes
_PATH_STEP = 10  # frames between the points of the stand's path


class Rehearsed(NamedTuple):
    piece: Piece
    alignment: Alignment  # with hindsight
    shown: Shown  # live


def summarize(rehearsed: Rehearsed) -> dict[str, Any]:
    """The data of one piece on the report page. Bars are written bars from 1, and times are seconds."""
    piece, alignment, shown = rehearsed
    score, pages, by_take = alignment.score, piece.pages, _by_take(alignment)
    endings = [score.length, *(jump.origin for jump in score.jumps if jump.kind is JumpKind.FINE)]
    endings += [bar.end for bar, after in pairwise(score.bars) if after.movement != bar.movement]
    mistakes, names = find_mistakes(alignment), pitch_names(score)
    played = {bar.bar for bars in by_take for bar in bars}
    slips = {note: own for note, own in mistakes.slips.items() if score.bar_at(note.start) in played}
    music = show_music(piece, played, slips) if played else Music([], {})
    return {
        "title": score.title or "Rehearsal",
        "bars": [[bar_name(score, number), " ".join(bar.marks)] for number, bar in enumerate(score.bars, 1)],
        "beats_known": score.beats_known,
        "read_from_print": is_printed(piece.path),
        "has_pdf": bool(piece.pdf),
        "pages": pages.first_bars,
        "page_numbers": [pages.number(index) for index in range(1, pages.count + 1)],
        "takes": [
            {
                "start": round(take.times[0], 2),
                "end": round(take.end, 2),
                "tempo": _tempo(bars),
                "finished": any(unfolded.places[-1] < end <= unfolded.ends[-1] + EPSILON for end in endings),
                "between": _in_bars(score, np.r_[take.places[0], unfolded.ends[-1]])
                .clip(max=[np.inf, bars[-1].bar + 1])
                .tolist(),
                "without": mistakes.left_out.get(bars[0].take, []),
                "bars": [
                    [b.bar, round(b.start, 2), round(b.end, 2), b.tempo and round(b.tempo, 1)] for b in bars
                ],
            }
            for take, unfolded, bars in zip(alignment.takes, alignment.unfolded_paths, by_take, strict=True)
        ],
        "notes": [
            {
                "bar": score.bar_at(note.start),
                "name": names[note.pitch % 128],
                "point": music.points.get(note),
                "passes": mistakes.passes[note],
                "slips": [[take, round(time, 2), pitch and names[pitch % 128]] for take, time, pitch in own],
            }
            for note, own in sorted(slips.items(), key=lambda entry: (entry[0].start, entry[0].pitch))
        ],
        "music": music.pages,
        "no_music": music.remark,
        **_stand(alignment, shown),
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
    """The bars of each take. One that the take only lands on, with its first note, is not among them."""
    onsets, bars = onset_places(alignment.score), alignment.score.bars

    def only_lands(take: Take, last: TimedBar) -> bool:
        first, after = onsets.searchsorted(
            [bars[last.bar - 1].start - EPSILON, bars[last.bar - 1].end - EPSILON]
        )
        return bool(after - first > 1 and take.places[-1] < onsets[first] + EPSILON)

    by_take = (list(own) for _, own in groupby(alignment.bars(), key=lambda played: played.take))
    return [
        own[:-1] if len(own) > 1 and only_lands(take, own[-1]) else own
        for take, own in zip(alignment.takes, by_take, strict=True)
    ]


def _tempo(bars: list[TimedBar]) -> float | None:
    tempos = [played.tempo for played in bars if played.tempo]
    return round(median(tempos), 1) if tempos else None


def _clock(seconds: float) -> str:
    return "{}:{:02d}".format(*divmod(int(seconds), 60))


def _stand(alignment: Alignment, shown: Shown) -> dict[str, Any]:
    """What the stand showed: every turn and every search, however short."""
    log, score = shown.positions, alignment.score
    times, places, following = log.times, log.places, log.during(State.FOLLOWING)
    searching, unsure = log.during(State.SEARCHING), list[list[float]]()
    for start, end in _spans(times, following & (log.confidences < SURE)):
        if unsure and start - unsure[-1][1] <= _LONGEST_GAP_S:
            unsure[-1][1] = end
        else:
            unsure.append([start, end])
    on_path = np.flatnonzero(following & ~np.isnan(places))[::_PATH_STEP]
    return {
        "turns": shown.turns,
        "searching": _spans(times, searching),
        "unsure": [[start, end] for start, end in unsure if end - start >= _SHORTEST_UNSURE_S],
        "other_music": _other_music(alignment, times[searching]),
        "path": np.c_[times, _in_bars(score, places)][on_path].tolist(),
    }


def _in_bars(score: Score, places: Float64s) -> Float64s:
    """Each place as its written bar, with the fraction of that bar."""
    return np.interp(places, [*score.bar_starts, score.length], np.arange(1, len(score.bars) + 2)).round(2)


def _spans(times: Float64s, during: Flags) -> list[list[float]]:
    """The start and end, in seconds, of each run of frames."""
    edges = np.flatnonzero(np.diff(during, prepend=False, append=False)).reshape(-1, 2)
    return [[round(times[first] - 1 / FRAMES_PER_SECOND, 2), times[after - 1]] for first, after in edges]


def _other_music(alignment: Alignment, searching: Float64s) -> list[list[float]]:
    """The stretches outside the takes in which the stand heard music. `searching` has those frames' times."""
    starts = [0.0, *(take.end for take in alignment.takes)]
    ends = [*(take.times[0] for take in alignment.takes), alignment.duration]
    gaps = searching.searchsorted(np.c_[starts, ends])
    return [
        searching[[first, after - 1]].tolist()
        for first, after in np.asarray(gaps).tolist()
        if after - first >= _LEAST_OTHER_MUSIC_S * FRAMES_PER_SECOND
    ]
