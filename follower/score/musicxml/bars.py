"""Line up the bars of the MusicXML parts, which may skip bars or keep barlines of their own."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from follower.score.limits import Limit
from follower.score.model import EPSILON, quarters_in
from follower.score.musicxml.signs import JUMP_SIGNS, Sign

BAR_END = math.inf  # an offset; how long a bar is, is known only when all its parts are read
WHOLE_NOTE = 4.0
SLACK = 0.02  # quarters; rounded tuplets do not fill a bar exactly


@dataclass(slots=True, eq=False)
class WrittenBar:
    """One bar, of one part or of all together. Offsets and lengths are in quarters."""

    number: str  # by which the parts are matched
    printed: str
    length: float = 0.0  # not counting whole-bar rests
    rest: float = 0.0  # the stated length of a whole-bar rest
    metre: tuple[int, int] | None = None  # if it changes here
    implicit: bool = False  # a pickup, or a half of a bar that is split
    controlling: bool = True  # its left barline is that of the other parts
    has_notes: bool = False
    multiple_rest: int = 0  # the count of bars in a rest that begins here
    starts_page: bool = False
    inner_barlines: list[float] = field(default_factory=list)
    signs: list[tuple[float, Sign]] = field(default_factory=list)  # with offsets
    fermatas: list[tuple[float, float]] = field(default_factory=list)  # offset and length

    def quarters(self, metre: tuple[int, int] | None) -> float:
        """Its length. A whole-bar rest fills the metre, even if it is saved as long as a whole note."""
        full = quarters_in(metre or (4, 4))
        if self.length > 1e-3 and (self.implicit or self.number == "0"):
            return self.length
        rest = self.rest
        if metre and (rest > full or (rest == WHOLE_NOTE and not self.length and not self.implicit)):
            rest = full
        length = max(self.length, rest)
        return length if length > 1e-3 else full


def line_up(parts: Sequence[list[WrittenBar]]) -> tuple[list[WrittenBar], list[float], list[list[float]]]:
    """The bars of the score, their lengths, and for each part the place at which each of its bars starts."""
    if not parts:
        return [], [], []
    filled = _with_left_out_bars(parts)
    leader = min(filled, key=lambda part: (sum(not bar.controlling for bar in part), -len(part)))
    free = [part for part in filled if _has_own_barlines(part, leader)]
    bound = [part for part in filled if not _has_own_barlines(part, leader)]
    numbers = _shared_numbers(bound)
    merged: dict[int, WrittenBar] = {}
    indices: dict[WrittenBar, int] = {}
    for part in bound:
        for bar, index in zip(part, _matched(part, numbers), strict=True):
            if index not in merged:
                merged[index] = WrittenBar(bar.number, bar.printed, implicit=bar.implicit)
            _merge(merged[index], bar)
            indices[bar] = index
    bars = [merged[index] for index in range(len(merged))]
    lengths = _lengths(bars)
    edges = [round(edge, 9) for edge in accumulate(lengths, initial=0.0)]
    starts = {bar: edges[index] for bar, index in indices.items()}
    for part in free:
        starts.update(zip(part, _run_freely(part, bars, lengths, edges), strict=True))
    Limit.BARS.check(len(bars))
    for bar in bars:
        bar.signs = list(dict.fromkeys(bar.signs))
    return bars, lengths, [[starts[bar] for bar in part] for part in parts]


def _lengths(bars: list[WrittenBar]) -> list[float]:
    lengths, metre = [], None
    for bar in bars:
        metre = bar.metre or metre
        lengths.append(bar.quarters(metre))
    return lengths


def _merge(shared: WrittenBar, bar: WrittenBar) -> None:
    shared.length, shared.rest = max(shared.length, bar.length), max(shared.rest, bar.rest)
    shared.metre = shared.metre or bar.metre
    shared.starts_page |= bar.starts_page
    shared.inner_barlines += bar.inner_barlines
    shared.signs += bar.signs
    shared.fermatas += bar.fermatas


def _with_left_out_bars(parts: Sequence[list[WrittenBar]]) -> list[list[WrittenBar]]:
    """The parts with bars put back where a program saved a rest of many bars as one bar.

    They are put back at a gap in the bar numbers; or, if the next bar has notes, where that makes the parts
    equally long.
    """
    proven = [[_gap_after(*pair) for pair in pairwise([*part, None])] for part in parts]
    likely = [
        [
            gap or (bar.multiple_rest - 1 if bar.multiple_rest and (not after or after.has_notes) else 0)
            for gap, (bar, after) in zip(gaps, pairwise([*part, None]), strict=True)
            if bar
        ]
        for part, gaps in zip(parts, proven, strict=True)
    ]
    is_even = len({len(gaps) + sum(gaps) for gaps in likely}) == 1
    chosen = likely if is_even else proven
    Limit.BARS.check(max(len(gaps) + sum(gaps) for gaps in chosen))
    Limit.PART_BARS.check(sum(len(gaps) + sum(gaps) for gaps in chosen))
    return [_filled(part, gaps) for part, gaps in zip(parts, chosen, strict=True)]


def _gap_after(bar: WrittenBar | None, after: WrittenBar | None) -> int:
    if not (bar and after and bar.multiple_rest):
        return 0
    pairs = ((bar.number, after.number), (bar.printed, after.printed))
    gaps = [int(later) - int(first) - 1 for first, later in pairs if first.isdecimal() and later.isdecimal()]
    return max(min(max(gaps, default=0), bar.multiple_rest - 1), 0)


def _filled(part: list[WrittenBar], gaps: list[int]) -> list[WrittenBar]:
    bars = []
    for index, (bar, gap) in enumerate(zip(part, gaps, strict=True)):
        bars.append(bar)
        if gap:
            after = part[min(index + 1, len(part) - 1)]
            numbers = _between(bar.number, after.number, gap), _between(bar.printed, after.printed, gap)
            bars += map(WrittenBar, *numbers, strict=True)
            # The closing barline, and a jump, belong to the end of the whole rest.
            bars[-1].signs = [(BAR_END, s) for offset, s in bar.signs if offset > 0 or s.kind in JUMP_SIGNS]
            bar.signs = [(offset, s) for offset, s in bar.signs if offset == 0 and s.kind not in JUMP_SIGNS]
            bar.length = bar.rest = 0.0
    return bars


def _between(first: str, later: str, count: int) -> list[str]:
    """Numbers for bars that were left out: 3 and 4 after bar 2, or 2.2 and 2.3 if those are taken."""
    if first.isdecimal() and not (later.isdecimal() and 0 < int(later) - int(first) <= count):
        return [str(int(first) + step) for step in range(1, count + 1)]
    return [f"{first}.{step}" for step in range(2, count + 2)]


def _shared_numbers(parts: list[list[WrittenBar]]) -> list[str]:
    """The bar numbers of the score: those of the longest part, with any that only other parts have."""
    lists = [[bar.number for bar in part] for part in parts]
    longest = max(lists, key=len)
    if not all(number.isdecimal() for numbers in lists for number in numbers):
        return longest
    is_rising = all(int(a) < int(b) for numbers in lists for a, b in pairwise(numbers))
    ends_together = len({numbers[-1] for numbers in lists}) == 1
    if is_rising and ends_together:
        return sorted(dict.fromkeys(number for numbers in lists for number in numbers), key=int)
    return longest


def _matched(part: list[WrittenBar], numbers: list[str]) -> Sequence[int]:
    """The index among `numbers` of each bar. A part that numbers its bars otherwise is matched in order."""
    ahead = enumerate(numbers)
    indices = [next((index for index, number in ahead if number == bar.number), -1) for bar in part]
    return range(len(part)) if -1 in indices else indices


def _has_own_barlines(part: list[WrittenBar], leader: list[WrittenBar]) -> bool:
    own = [index for index, bar in enumerate(part) if not bar.controlling]
    return bool(own) and own != [index for index, bar in enumerate(leader) if not bar.controlling]


def _run_freely(
    part: list[WrittenBar], bars: list[WrittenBar], lengths: list[float], edges: list[float]
) -> list[float]:
    """The bar starts of a part in a metre of its own. Adds its signs, and any extra length, to the score."""
    named = {bar.number: edge for bar, edge in zip(bars, edges, strict=False)}
    starts, start = [], 0.0
    for bar, length in zip(part, _lengths(part), strict=True):
        barline = edges[bisect_right(edges, start + SLACK) - 1]
        if start - barline < SLACK:
            start = barline
        elif bar.controlling and abs(named.get(bar.number, math.inf) - start) < length:
            start = named[bar.number]
        starts.append(start)
        if start + length > edges[-1] + SLACK:
            bars.append(WrittenBar(bar.number, bar.printed))
            lengths.append(start + length - edges[-1])
            edges.append(round(start + length, 9))
        for offset, sign in bar.signs:
            at = start + min(offset, length)
            index = min(bisect_right(edges, at + (-EPSILON if offset else EPSILON)), len(bars)) - 1
            bars[index].signs.append((at - edges[index], sign))
        for offset, held in bar.fermatas:
            index = min(bisect_right(edges, start + offset + EPSILON), len(bars)) - 1
            bars[index].fermatas.append((start + offset - edges[index], held))
        start += length
    return starts
