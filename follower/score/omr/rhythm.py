"""When each symbol of a bar begins. The staves' alignment gives the order, and note values the distances."""

from collections import Counter
from dataclasses import dataclass
from statistics import median_high
from typing import NamedTuple

from follower.score.model import quarters_in
from follower.score.omr.bars import Metre, PrintedBar
from follower.score.omr.network import Symbol
from follower.score.omr.vocabulary import SPACE, VALUES

_CLOSE = 1e-3  # quarters
_SAME_COLUMN = 0.6 * SPACE
_MOST_GRACES = 4  # in a row; more small notes take time of their own
_READINGS = ((False, False), (True, False), (False, True))  # with triplets, and with a vote on values
_NEARBY = 4  # bars on each side that tell how long a bar is


class Column(NamedTuple):
    """What begins together: symbols, each with the index of its staff."""

    x: float
    members: list[tuple[int, Symbol]]
    graces: list[tuple[int, Symbol]]  # those that lead up to it, in order


@dataclass(slots=True)
class Timing:
    columns: list[Column]
    onsets: list[float]  # of the columns, and then the bar's length
    triplets: bool  # whether notes that look like triplets were taken as such
    metre: Metre = (4, 4)
    stretch: float = 1.0  # by which the values read were scaled to fill the bar
    adds_up: bool = False

    @property
    def length(self) -> float:
        return self.onsets[-1]


def quarters_of(symbol: Symbol, triplets: bool) -> float:
    plain: float = 4 / 2 ** VALUES.index(symbol.name)
    return plain * (1.5 if symbol.has("dotted") else 1) * (2 / 3 if triplets and symbol.has("triplet") else 1)


def time_bars(bars: list[PrintedBar]) -> list[Timing]:
    readings = []
    for bar in bars:
        columns = _columns(bar)
        readings.append(
            [
                Timing(columns, _onsets(columns, triplets, by_vote), triplets)
                for triplets, by_vote in _READINGS
            ]
        )
    starts = [index for index, bar in enumerate(bars) if bar.metre or bar.begins_movement]
    timings = []
    for start, end in zip(starts, [*starts[1:], len(bars)], strict=True):
        totals = [round(plain.length, 3) for plain, *_ in readings[start:end]]
        metre = _metre(bars[start].metre, totals)
        for index in range(start, end):
            nearby = totals[max(index - start - _NEARBY, 0) : index - start + _NEARBY + 1]
            timings.append(_fit(readings[index], metre, nearby, _may_be_short(bars, index)))
    return timings


def _columns(bar: PrintedBar) -> list[Column]:
    members, graces = [], []
    for staff, symbols in enumerate(bar.staves):
        timed = [s for s in symbols if s.group in ("head", "rest") and s.name in VALUES and s.x > bar.left]
        small = [s for s in timed if s.group == "head" and s.has("small")]
        full = [s.x for s in timed if s.group == "head" and not s.has("small")]
        if (
            len(timed) == 1
            and timed[0].group == "rest"
            and timed[0].name == "half"
            and not bar.begins_movement
        ):
            continue  # a bar's rest, moved off its line
        has_full = any(not head.has("small") for head in bar.of("head"))
        for symbol in timed:
            trailing = [s for s in small if s.x > max(full, default=0) + SPACE]
            if symbol in trailing and len(trailing) <= 2 and has_full and VALUES.index(symbol.name) >= 4:
                graces.append((staff, symbol))  # printed before the barline
                continue
            if symbol in small and (main := min((x for x in full if x > symbol.x + SPACE), default=0)):
                run = [
                    s for s in small if max((x for x in full if x < symbol.x + SPACE), default=0) < s.x < main
                ]
                is_near = main - symbol.x < (2 * len(run) + 2.5) * SPACE
                if len(run) <= _MOST_GRACES and is_near and VALUES.index(symbol.name) >= 3:
                    graces.append((staff, symbol))
                    continue
            if (symbol.group, symbol.name) != ("rest", "whole"):  # it fills any bar, and stands in the middle
                members.append((staff, symbol))
    columns: list[Column] = []
    for staff, symbol in sorted(members, key=lambda member: member[1].x):
        if not columns or not _belongs(staff, symbol, columns[-1]):
            columns.append(Column(symbol.x, [], []))
        columns[-1].members.append((staff, symbol))
    for staff in range(len(bar.staves)):
        _join_tremolos(columns, staff)
    columns = [column for column in columns if column.members]
    for staff, grace in graces:
        later = (c for c in columns if c.x > grace.x and any(own == staff for own, _ in c.members))
        if columns:
            next(later, columns[-1]).graces.append((staff, grace))
    return columns


def _join_tremolos(columns: list[Column], staff: int) -> None:
    """Two chords that alternate are printed one after the other, but sound through the same time."""
    first: Column | None = None
    for column in columns:
        chord = [(own, each) for own, each in column.members if own == staff and each.name in VALUES[:2]]
        if sum(each.chance("alternates") for _, each in chord) <= 0.4 * len(chord):
            first = None if chord else first
        elif first:
            first.members.extend(chord)
            column.members[:] = [member for member in column.members if member not in chord]
            first = None
        else:
            first = column


def _belongs(staff: int, symbol: Symbol, column: Column) -> bool:
    """Seconds, and voices that would collide, are set side by side though they sound together."""
    if symbol.x - column.members[-1][1].x < _SAME_COLUMN and symbol.x - column.x < 2.5 * _SAME_COLUMN:
        return True
    return symbol.group == "head" and any(
        own == staff
        and other.group == "head"
        and abs(other.step - symbol.step) <= 1
        and symbol.x - other.x
        < SPACE * (1.9 if "whole" in (symbol.name, other.name) else 1.36 - 0.4 * other.has("small"))
        for own, other in column.members
    )


def _onsets(columns: list[Column], triplets: bool, by_vote: bool) -> list[float]:
    """A column begins when the first note or rest ends that sounds on one of its staves."""
    onsets = [0.0]
    ends: list[tuple[int, float]] = []
    for column, following in zip(columns, [*columns[1:], None], strict=False):
        now = onsets[-1]
        begun = [(staff, now + quarters_of(symbol, triplets)) for staff, symbol in column.members]
        if by_vote:  # one short value among longer ones may be misread
            usual = median_high(end for _, end in begun)
            begun = [(staff, max(end, usual)) for staff, end in begun]
        ends = [(staff, end) for staff, end in ends if end > now + _CLOSE] + begun
        soonest = min(end for _, end in begun)
        if following:
            staves = {staff for staff, _ in following.members}
            onsets.append(min((end for staff, end in ends if staff in staves), default=soonest))
            onsets[-1] = min(onsets[-1], soonest)
        else:
            onsets.append(soonest)
    return onsets


def _metre(printed: Metre | None, totals: list[float]) -> Metre:
    """The time signature, unless the bars plainly have another length."""
    counts = Counter(total for total in totals if total > 0)
    usual, count = counts.most_common(1)[0] if counts else (4.0, 0)
    if printed:
        ratio = usual / quarters_in(printed)
        is_credible = (
            counts[quarters_in(printed)] > count / 4 or 1 < ratio <= 1.5
        )  # unmarked triplets add up long
        if is_credible or count < 4:
            return printed
    return (round(usual), 4) if usual % 1 == 0 else (max(round(2 * usual), 1), 8)


def _may_be_short(bars: list[PrintedBar], index: int) -> bool:
    """Pickups and their complements stand at the ends of sections; a bar can be split over two systems."""
    bar = bars[index]
    edges = [
        bar.closing,
        *([bars[index - 1].closing] if index else []),
        *([bar.opening] if bar.opening else []),
    ]
    return bar.begins_movement or any(edge is None or edge.name != "single" for edge in edges)


def _fit(readings: list[Timing], metre: Metre, nearby: list[float], may_be_short: bool) -> Timing:
    full = quarters_in(metre)
    timing = next((reading for reading in readings if abs(reading.length - full) < _CLOSE), readings[0])
    total, timing.metre = timing.length, metre
    if not timing.columns:
        timing.onsets, timing.adds_up = [full], True
        return timing
    timing.adds_up = min(abs(total - full), abs(total - 1.5 * full)) < _CLOSE
    is_new_metre = nearby.count(round(total, 3)) > _NEARBY and not 1 < total / full <= 1.5
    if not (total > 1.8 * full or (may_be_short and total < 0.8 * full) or is_new_metre):
        timing.stretch = full / total
        timing.onsets = [onset * timing.stretch for onset in timing.onsets[:-1]] + [full]
    return timing
