"""Group staves into systems, and agree on their barlines and octave lines."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from follower.score.omr.network import Symbol
from follower.score.omr.normalise import Pixels
from follower.score.omr.staves import OctaveLine, Staff
from follower.score.omr.vocabulary import MAP_STRIDE, SPACE

_SAME_BARLINE = 1.3 * SPACE
_SHORTEST_DASHES = 1.5 * SPACE


class Barline(NamedTuple):
    x: float
    name: str
    certainty: float


@dataclass(eq=False)
class System:
    """The x of its symbols, barlines and octave lines is measured along the top staff."""

    staves: list[Staff]
    barlines: list[Barline]
    lean: float  # pixels by which its verticals move right for each pixel down

    @property
    def left(self) -> float:
        return self.staves[0].left

    @property
    def right(self) -> float:
        return self.staves[0].right

    def upright(self, x: float, y: float) -> float:
        return x - self.lean * (y - self.staves[0].y_at(x))


def find_systems(staves: list[Staff], ink: Pixels, dashes_map: Pixels) -> list[System]:
    staves = [staff for staff in staves if any(symbol.group != "sign" for symbol in staff.symbols)]
    if not staves:
        return []
    groups = [staves[:1]]
    for upper, lower in pairwise(staves):
        upper.joined = _share_barlines(upper, lower, ink)
        if upper.joined or _share_start(upper, lower, ink):
            groups[-1].append(lower)
        else:
            groups.append([lower])
    for group in groups:
        _hand_over_accidentals(group)
    _find_octave_lines(groups, ink, dashes_map)
    systems = [_system(kept) for group in groups if (kept := _without_ossias(group))]
    return [system for system in systems if _holds_music(system)]


def _inked(upper: Staff, lower: Staff, xs: tuple[float, float], reach: range, ink: Pixels) -> float:
    """The share of the gap between two staves in which there is ink near a line down it."""
    ys = upper.y_at(xs[0]), lower.y_at(xs[1])
    rows = np.arange(ys[0] + 2.3 * upper.space, ys[1] - 2.3 * lower.space).astype(int).clip(0, len(ink) - 1)
    columns = (np.interp(rows, ys, xs).round().astype(int)[:, None] + reach).clip(0, ink.shape[1] - 1)
    return float((ink[rows[:, None], columns].max(axis=1) > 0.22).mean()) if len(rows) else 0.0


def _pairs(upper: Staff, lower: Staff, reach: float) -> list[tuple[Symbol, Symbol]]:
    above, below = ([s for s in staff.of("barline") if s.strength > 0.3] for staff in (upper, lower))
    return [(a, b) for a in above for b in below if abs(a.x - b.x) < reach]


def _share_barlines(upper: Staff, lower: Staff, ink: Pixels) -> bool:
    pairs = _pairs(upper, lower, 2 * SPACE)
    through = sum(_inked(upper, lower, (a.x, b.x), range(-3, 4), ink) > 0.9 for a, b in pairs)
    return through > len(pairs) / 2


def _share_start(upper: Staff, lower: Staff, ink: Pixels) -> bool:
    if abs(upper.left - lower.left) > 5 * SPACE:
        return False
    inked = _inked(upper, lower, (upper.left, lower.left), range(-3 * SPACE, SPACE), ink)
    barlines = max(sum(s.strength > 0.3 for s in staff.of("barline")) for staff in (upper, lower))
    if len(_pairs(upper, lower, SPACE)) < max(barlines, 3):
        return inked > 0.93
    # With all barlines in line, a broken or cropped line at the left is forgiven.
    clefs = [[clef.name for clef in staff.of("clef")[:1]] for staff in (upper, lower)]
    return inked > 0.7 or clefs == [["G"], ["F"]]


def _hand_over_accidentals(staves: list[Staff]) -> None:
    """An accidental between two staves goes with its note, which need not be the nearer staff's."""
    for one, other in (pair for a, b in pairwise(staves) for pair in ((a, b), (b, a))):
        for sign in [each for each in one.of("accidental") if abs(each.step) > 6]:
            own, theirs = (
                any(0 < head.x - sign.x < 4 * SPACE and abs(head.y - sign.y) < 3 for head in staff.of("head"))
                for staff in (one, other)
            )
            if theirs and not own:
                one.symbols.remove(sign)
                other.symbols = sorted([*other.symbols, sign], key=lambda symbol: symbol.x)


def _without_ossias(staves: list[Staff]) -> list[Staff]:
    longest = max(staff.right - staff.left for staff in staves)
    return [staff for staff in staves if staff.right - staff.left > 0.6 * longest]


def _holds_music(system: System) -> bool:
    symbols = [symbol for staff in system.staves for symbol in staff.symbols if symbol.strength > 0.5]
    counts = Counter(symbol.group for symbol in symbols)
    return counts["head"] + counts["rest"] >= (1 if counts["clef"] else 4) and bool(
        counts["clef"] or system.barlines
    )


def _system(staves: list[Staff]) -> System:
    leans = [(b.x - a.x) / (b.y - a.y) for pair in pairwise(staves) for a, b in _pairs(*pair, 2 * SPACE)]
    slope = float(np.polyfit(staves[0].xs, staves[0].ys, 1)[0])
    system = System(staves, [], float(np.median(leans)) if len(leans) > 1 else -slope)
    for staff in staves:
        for symbol in staff.symbols:
            symbol.x = system.upright(symbol.x, symbol.y)
        staff.symbols.sort(key=lambda symbol: symbol.x)
        y = staff.y_at(staff.left)
        shift = system.upright(staff.left, y) - staff.left
        staff.octave_lines = [
            o._replace(left=o.left + shift, right=o.right + shift) for o in staff.octave_lines
        ]
    system.barlines = _vote(staves)
    return system


def _vote(staves: list[Staff]) -> list[Barline]:
    """A stem can pass for a barline, but seldom on every staff at once."""
    candidates = [staff.of("barline") for staff in staves]
    barlines: list[Barline] = []
    for seed in sorted((each for own in candidates for each in own), key=lambda each: -each.strength):
        if seed.x < staves[0].left + 2 * SPACE or any(abs(seed.x - b.x) < 2 * SPACE for b in barlines):
            continue
        near = [[each for each in own if abs(each.x - seed.x) < _SAME_BARLINE] for own in candidates]
        votes = [max(own, key=lambda each: each.strength) for own in near if own]
        if sum(vote.strength for vote in votes) > 0.42 * len(staves) and len(votes) > len(staves) / 2:
            names = Counter[str]()
            for vote in votes:
                names[vote.name] += round(100 * vote.certainty * (0.8 if vote.name == "single" else 1))
            name, weight = names.most_common(1)[0]
            barlines.append(
                Barline(float(np.median([vote.x for vote in votes])), name, weight / 100 / len(votes))
            )
    return sorted(barlines)


def _find_octave_lines(groups: list[list[Staff]], ink: Pixels, dashes_map: Pixels) -> None:
    signs = [s for group in groups for staff in group for s in staff.of("sign") if s.name in ("8", "15")]
    lines = _dashes(dashes_map)
    for sign in signs:
        if sign.strength > 0.6 and not any(_leads(sign, left, y) for left, _, y in lines):
            left = sign.x + 1.5 * SPACE
            right, y = max(
                (_thin_line_end(ink, left, sign.y + dy), sign.y + dy) for dy in range(-SPACE, SPACE, 2)
            )
            lines += [(left, right, y)] * (right > left + 5 * SPACE)
    for left, right, y in lines:
        before = [sign for sign in signs if _leads(sign, left, y)]
        if before or left < groups[0][0].left + 20 * SPACE:
            right = max(right, _thin_line_end(ink, left, y))
        owners = []
        for group in groups:
            for staff in group:
                above = y < staff.y_at(left)
                heads = [head.y for head in staff.of("head") if left - 3 * SPACE < head.x < right]
                clear = abs(y - staff.y_at(left)) > 2.2 * staff.space
                if heads and clear and (above or staff is group[-1]):  # others hardly ever go an octave down
                    gap = min(heads) - y if above else 1.5 * (y - max(heads))
                    owners.append((abs(gap), above, staff))
        if owners and (owner := min(owners, key=lambda each: each[0]))[0] < 12 * SPACE:
            octaves = (2 if before and before[0].name == "15" and before[0].certainty > 0.9 else 1) * (
                1 if owner[1] else -1
            )
            start = before[0].x - 1.3 * SPACE if before else left
            owner[2].octave_lines.append(OctaveLine(start, right + 0.6 * SPACE, octaves, bool(before)))


def _leads(sign: Symbol, left: float, y: float) -> bool:
    return -SPACE < left - sign.x < 6 * SPACE and abs(sign.y - y) < 1.8 * SPACE


def _thin_line_end(ink: Pixels, left: float, y: float) -> float:
    """Fine dashes blur into a faint line, which the network loses but the ink still shows."""
    row, end = round(y), left
    for x in range(round(left), ink.shape[1] - SPACE, SPACE):
        if x > end + 2 * SPACE or not 5 <= row < len(ink) - 5:
            break
        profile = ink[row - 4 : row + 5, x : x + SPACE].mean(axis=1)
        thinness = profile[3:6] - np.maximum(profile[:3], profile[6:])
        if thinness.max() > 0.06:
            row, end = row + int(thinness.argmax()) - 1, x + SPACE
    return end


def _dashes(dashes_map: Pixels) -> list[tuple[float, float, float]]:
    """The left and right of each dashed line, and its y at the left."""
    inner = dashes_map[1:-1]
    column, row = np.nonzero(((inner > 0.3) & (inner > dashes_map[:-2]) & (inner >= dashes_map[2:])).T)
    lines: list[list[float]] = []  # left, right, first y, last y
    alive: list[list[float]] = []
    for x, y in zip((column * MAP_STRIDE).tolist(), ((row + 1) * MAP_STRIDE).tolist(), strict=True):
        alive = [line for line in alive if x - line[1] < 5 * SPACE]
        if line := next((line for line in alive if abs(line[3] - y) <= SPACE / 2), None):
            line[1], line[3] = x, y
        else:
            lines.append([x, x, y, y])
            alive.append(lines[-1])
    return [(left, right, y) for left, right, y, _ in lines if right - left >= _SHORTEST_DASHES]
