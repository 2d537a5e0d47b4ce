"""Trace the staves of a sheet, and give each its symbols."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower.score.omr.network import Detections, Symbol
from follower.score.omr.normalise import Pixels
from follower.score.omr.vocabulary import MAP_STRIDE, MOST_STEPS, SPACE

Reals = NDArray[np.float64]

_CHUNK = 12  # cells of the staff map that are averaged into one point of a staff
_LONGEST_GAP = 3  # chunks
_SHORTEST = 4  # chunks
_LEAST_CLARITY = 0.03  # by which lines are darker than spaces
_REACH = {"clef": 3.2, "barline": 2.0, "rest": 13.0, "digit": 12.0, "accidental": 22.0, "sign": 30.0}  # steps


class OctaveLine(NamedTuple):
    left: float
    right: float
    octaves: int  # by which the notes sound higher
    signed: bool  # False for mere dashes, which count only where they continue a line


@dataclass(eq=False)
class Staff:
    xs: Reals  # points of the middle line, which may slope and bend
    ys: Reals
    left: float
    right: float
    space: float = SPACE
    joined: bool = False  # barlines run on to the staff below
    symbols: list[Symbol] = field(default_factory=list)  # from left to right
    octave_lines: list[OctaveLine] = field(default_factory=list)

    def y_at(self, x: float) -> float:
        return float(np.interp(x, self.xs, self.ys))

    def of(self, group: str) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.group == group]


def find_staves(ink: Pixels, found: Detections) -> list[list[Staff]]:
    """The staves from top to bottom: one list for a page, and two for the picture of an open book."""
    pieces = [_staff(track, found.staff_map) for track in _tracks(found.staff_map)]
    sides = [[s for s in _merge(side) if _fit_lines(s, ink)] for side in _sides(pieces, ink.shape)]
    if staves := [staff for side in sides for staff in side]:
        _share_out(found, staves)
    return [side for side in sides if side]


def _tracks(staff_map: Pixels) -> list[list[tuple[int, float]]]:
    """Ridges of the map, each as chunks with the ridge's row there."""
    chunks = staff_map[:, : staff_map.shape[1] // _CHUNK * _CHUNK].reshape(len(staff_map), -1, _CHUNK)
    tracks: list[list[tuple[int, float]]] = []
    for chunk, profile in enumerate(chunks.mean(axis=2).T):
        above, at, below = profile[:-2], profile[1:-1], profile[2:]
        alive = [track for track in tracks if chunk - track[-1][0] <= _LONGEST_GAP]
        for row in np.flatnonzero((at > 0.3) & (at > above) & (at >= below)):
            y = float(row + 1 + (below[row] - above[row]) / (4 * at[row] - 2 * (above[row] + below[row])))
            near = [track for track in alive if abs(track[-1][1] - y) < 2.2 and track[-1][0] < chunk]
            if near:
                max(near, key=len).append((chunk, y))
            else:
                tracks.append([(chunk, y)])
    return [track for track in tracks if len(track) >= _SHORTEST]


def _staff(track: list[tuple[int, float]], staff_map: Pixels) -> Staff:
    chunks, rows = np.array(track).T
    columns = np.arange(max(chunks[0] - 1, 0) * _CHUNK, min((chunks[-1] + 2) * _CHUNK, staff_map.shape[1]))
    centres = (chunks + 0.5) * _CHUNK - 0.5
    along = staff_map[np.interp(columns, centres, rows).round().astype(int), columns.astype(int)]
    ends = columns[along > 0.5 * np.median(along)][[0, -1]] * MAP_STRIDE + 0.5
    return Staff(centres * MAP_STRIDE + 0.5, rows * MAP_STRIDE + 0.5, float(ends[0]), float(ends[1]))


def _sides(staves: list[Staff], shape: tuple[int, ...]) -> list[list[Staff]]:
    if shape[1] > shape[0]:
        for gutter in np.linspace(0.4, 0.6, 21) * shape[1]:
            sides = [[s for s in staves if s.right < gutter], [s for s in staves if s.left > gutter]]
            if min(map(len, sides)) >= 2 and sum(map(len, sides)) == len(staves):
                return sides
    return [staves]


def _merge(pieces: list[Staff]) -> list[Staff]:
    """Joins the pieces of a staff that a stain or the gap before a coda has parted, and drops echoes."""
    staves: list[Staff] = []
    for piece in sorted(pieces, key=lambda each: each.left - each.right):
        for staff in staves:
            x = min(max((staff.left + staff.right) / 2, piece.left), piece.right)
            apart = abs(staff.y_at(x) - piece.y_at(x))
            beyond = (piece.xs < staff.xs[0]) | (piece.xs > staff.xs[-1])
            if apart < 1.5 * SPACE and beyond.all():
                xs, ys = np.r_[staff.xs, piece.xs], np.r_[staff.ys, piece.ys]
                staff.xs, staff.ys = np.sort(xs), ys[np.argsort(xs)]
                staff.left, staff.right = min(staff.left, piece.left), max(staff.right, piece.right)
            if apart < 4.5 * SPACE:
                break
        else:
            staves.append(piece)
    centre = float(np.median([(staff.left + staff.right) / 2 for staff in staves] or 0))
    return sorted(staves, key=lambda staff: staff.y_at(centre))


def _fit_lines(staff: Staff, ink: Pixels) -> bool:
    """Smooths the middle line and measures the staff's own size. False if there are no five lines."""
    weights = np.exp(-0.5 * ((staff.xs[:, None] - staff.xs) / (6 * SPACE)) ** 2)
    straight = np.polyval(np.polyfit(staff.xs, staff.ys, 1), staff.xs)
    staff.ys = straight + weights @ (staff.ys - straight) / weights.sum(axis=1)
    x = np.arange(max(staff.left, 0), min(staff.right, ink.shape[1] - 1), 3).astype(int)
    offsets = np.arange(-4 * SPACE, 4 * SPACE, 0.5)
    y = (np.interp(x, staff.xs, staff.ys) + offsets[:, None]).clip(0, len(ink) - 1.001)
    row, part = y.astype(int), y % 1
    columns = ink[row, x] * (1 - part) + ink[row + 1, x] * part
    clearest = np.argsort(columns.sum(axis=0))[: len(x) // 10 + 1]  # beams can cover most of a staff
    clarity, space, shift = _five_lines(offsets, np.quantile(columns, 0.35, axis=1))
    if clarity < _LEAST_CLARITY or abs(space - SPACE) > 0.5:
        other = _five_lines(offsets, columns[:, clearest].mean(axis=1))
        clarity, space, shift = max((clarity, space, shift), other)
    staff.space, staff.ys = space, staff.ys + shift
    return clarity >= _LEAST_CLARITY


def _five_lines(offsets: Reals, profile: Reals) -> tuple[float, float, float]:
    """How clearly a profile of ink shows five lines, their spacing, and the offset of the middle one."""
    spaces, shifts = np.arange(0.55, 1.4, 0.01) * SPACE, np.arange(-1.5, 1.6, 0.25)
    comb = np.interp(spaces[:, None, None] * np.arange(-2, 2.1, 0.5) + shifts[:, None], offsets, profile)
    contrast = comb[..., ::2].mean(axis=2) - comb[..., 1::2].mean(axis=2)
    size, shift = np.unravel_index(contrast.argmax(), contrast.shape)
    clarity = np.sort(comb[size, shift, ::2])[1] - comb[size, shift, 1::2].mean()
    return float(clarity), float(spaces[size]), float(shifts[shift])


def _share_out(found: Detections, staves: list[Staff]) -> None:
    x, y = np.array([(symbol.x, symbol.y) for symbol in found.symbols]).reshape(-1, 2).T
    heights = np.array([(np.interp(x, staff.xs, staff.ys) - y) * 2 / staff.space for staff in staves])
    outside = np.array([(x < staff.left - SPACE) | (x > staff.right + 1.5 * SPACE) for staff in staves])
    heights[outside] = 1000
    steps = np.arange(-MOST_STEPS, MOST_STEPS + 1)
    for symbol, height, by_network in zip(found.symbols, heights.T, found.steps, strict=True):
        nearest = np.argsort(np.abs(height))[:2]
        if symbol.group == "head":
            # Ledger lines tell whose a note between two staves is, and old plates space them unevenly.
            misfit = (height[nearest, None] - steps) / (0.25 + 0.025 * np.abs(steps))
            fit = np.maximum(by_network, -6) * 0.7 - misfit**2 / 2 - 0.25 * np.abs(steps)
            which, step = np.unravel_index(fit.argmax(), fit.shape)
            if abs(misfit[which, step]) < 4:
                symbol.step = int(steps[step])
                staves[nearest[which]].symbols.append(symbol)
        elif abs(height[nearest[0]]) < _REACH[symbol.group] * (1.6 if symbol.name == "C" else 1):
            symbol.step = round(height[nearest[0]])
            staves[nearest[0]].symbols.append(symbol)
    for staff in staves:
        heads, signatures = staff.of("head") + staff.of("rest"), staff.of("digit") + staff.of("clef")
        # The blobs of a heavily inked digit or clef can pass for a note head, and a whole note for either.
        doubles = [
            (a, b)
            for a in signatures
            for b in heads
            if abs(a.x - b.x) < 0.9 * SPACE and abs(a.y - b.y) < 1.1 * SPACE
        ]
        false = {b if a.strength > max(b.strength - 0.1, 0.45) else a for a, b in doubles}
        staff.symbols = sorted((each for each in staff.symbols if each not in false), key=lambda each: each.x)
