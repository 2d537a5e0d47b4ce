"""Moves the partials of each note to the pitch that was played, frame by frame."""

import numpy as np

from follower._support.arrays import Float32s, Indices
from follower._support.jit import kernel
from follower.separation.partials import Comb, Notes, Partials, expected_amplitudes
from follower.separation.spectrogram import BINS

_CENTS = np.arange(-72, 73, 4, dtype=np.float32)
_STIFFNESSES = (0.0, 0.5, 1.0, 2.0)  # of a source's strings, as multiples of a usual piano's
_MOST_ORDER = 16  # higher partials lie too close to those of other notes
_GLIDE_COST = 0.012  # for each step of _CENTS between two frames, squared; a row's salience is at most 1
_DETUNING_COST = 0.12  # at 50 cents, for each frame


def track_pitches(partials: Partials, notes: Notes, magnitudes: Float32s) -> Partials:
    """The partials, stretched as stiff strings do and moved along each note's best path of pitches."""
    comb, expected = Comb(partials, len(magnitudes), 0.012), expected_amplitudes(partials)
    # A partial tells of its note's pitch as far as no other is expected near it.
    share = expected**2 * comb.shape.sum(axis=1) / (comb.read(comb.draw(expected)) + 1e-9)
    weight = np.where(partials.order <= _MOST_ORDER, share, 0).astype(np.float32)
    roots, ratios = np.sqrt(magnitudes), np.exp2(_CENTS / 1200, dtype=np.float32)
    usual = (1.2e-4 * 2 ** (np.maximum(notes.pitch - 45, 0) / 9))[partials.note] * (partials.order**2 - 1)
    places = np.array([partials.place * np.sqrt(1 + each * usual) for each in _STIFFNESSES], np.float32)

    def salience(place: Float32s, group: Indices, groups: int) -> Float32s:
        sums = np.zeros((groups, len(ratios)), np.float32)
        _add_salience(roots, partials.frame, place, weight, group, ratios, sums)
        return sums

    peaks = [salience(place, partials.note, len(notes.pitch)).max(axis=1) for place in places]
    stiffness = np.argmax([np.bincount(notes.source, peak) for peak in peaks], axis=0)
    place = places[stiffness[partials.source], np.arange(len(weight))]

    rows = salience(place, partials.row, len(partials.envelope))
    rows -= rows.min(axis=1, keepdims=True)
    loudest = np.maximum.reduceat(rows.max(axis=1), partials.first_row[:-1])
    rows /= np.repeat(loudest, np.diff(partials.first_row))[:, None] + 1e-12
    rows -= _DETUNING_COST * (_CENTS / 50) ** 2
    rows *= partials.envelope[:, None] ** 2  # else the notes before and after would draw the path away
    return partials._replace(place=place * ratios[_best_paths(rows, partials.first_row)][partials.row])


@kernel
def _add_salience(
    roots: Float32s, frame: Indices, place: Float32s, weight: Float32s, group: Indices, ratios: Float32s,
    sums: Float32s,
) -> None:  # fmt: skip
    for point in range(len(place)):
        if weight[point] > 0 and place[point] * ratios[-1] < BINS - 2:
            spectrum, total = roots[frame[point]], sums[group[point]]
            for step in range(len(ratios)):
                # A parabola through three bins, since straight lines would draw the peak to a bin.
                at = place[point] * ratios[step]
                near = max(int(at + 0.5), 1)
                below, middle, above, off = spectrum[near - 1], spectrum[near], spectrum[near + 1], at - near
                value = middle + 0.5 * off * (above - below + off * (above + below - 2 * middle))
                total[step] += weight[point] * value


@kernel
def _best_paths(rows: Float32s, first_row: Indices) -> Indices:
    """Viterbi's algorithm for each note: the step of _CENTS for each row. `rows` is overwritten."""
    steps = rows.shape[1]
    path, before = np.zeros(len(rows), np.int64), np.zeros(rows.shape, np.int64)
    for note in range(len(first_row) - 1):
        first, last = first_row[note], first_row[note + 1] - 1
        for row in range(first + 1, last + 1):
            for step in range(steps):
                best = -np.inf
                for origin in range(max(step - 6, 0), min(step + 7, steps)):
                    score = rows[row - 1, origin] - _GLIDE_COST * (step - origin) ** 2
                    if score > best:
                        best, before[row, step] = score, origin
                rows[row, step] += best
        for step in range(steps):
            if rows[last, step] > rows[last, path[last]]:
                path[last] = step
        for row in range(last, first, -1):
            path[row - 1] = before[row, path[row]]
    return path
