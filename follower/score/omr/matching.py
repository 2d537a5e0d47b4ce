"""Match the bars that were read on pages to those of a score from MusicXML or MIDI."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from follower.errors import FollowerError
from follower.score.model import Note, Score
from follower.score.omr.layout import BarLayout, Layout
from follower.score.omr.reading import Reading

Counts = NDArray[np.float32]  # a row for each bar: how often each MIDI pitch begins in it
Pair = tuple[range, range]  # bars that were read, and the score's bars that they show; from 0

_MOST_CELLS = 150_000_000  # bars read times bars of the score
_SAMPLES = 60  # of the bars read, by which the part and its transposition are chosen
_PAR = 0.25  # the likeness from which a match gains
_BOTH_EMPTY = 0.45
_SKIP, _SKIP_EMPTY, _MERGE, _LEAP = 0.35, 0.1, 0.3, 3.0
_LEAST_LIKENESS = 0.5  # on average, of the same music
_LOOSE_END = 8  # bars that are matched by count alone, at either end
_START, _ONE, _TWO_READ, _TWO_WRITTEN, _SKIP_READ, _SKIP_WRITTEN, _MOVEMENT = range(7)


def match_bars(reading: Reading, score: Score) -> Layout:
    """The layout of `score` on the pages of `reading`. Bars that the pages do not show are None.

    The pages may hold the full score, one player's part at any transposition, or only some movements.
    Raises FollowerError if they hold other music.
    """
    if len(reading.score.bars) * len(score.bars) > _MOST_CELLS:
        raise FollowerError(
            "the pages and the score have too many bars to be matched; give one act at a time"
        )
    read = _counts(reading.score, list(reading.score.notes))
    notes, shift = _printed_notes(read, score)
    written = _features(np.roll(_counts(score, notes), shift, axis=1))
    read = _features(read)
    movements = [n for n, (a, b) in enumerate(pairwise(score.bars), 1) if a.movement != b.movement]
    pairs = _align(read, written, movements)
    sums = [(read[r].sum(axis=0), written[w].sum(axis=0)) for r, w in pairs]
    likeness = [float(_likeness(a @ b, a @ a, b @ b)) for a, b in sums if a.any() or b.any()]
    sounding = min(read.any(axis=1).sum(), written.any(axis=1).sum())
    if not likeness or np.mean(likeness) < _LEAST_LIKENESS or len(likeness) < min(0.4 * sounding, 24):
        raise FollowerError("the pages do not seem to hold the music of this score")
    bars = _lay_out(_filled(pairs, reading.score, score), reading, score, notes)
    return replace(reading.layout, bars=tuple(bars), beats_known=True)


def _counts(score: Score, notes: list[Note]) -> Counts:
    counts = np.zeros((len(score.bars), 132), np.float32)
    bars = np.searchsorted(score.bar_starts, [note.start + 1e-6 for note in notes]) - 1
    np.add.at(counts, (bars, np.array([note.pitch for note in notes], int)), 1)
    return counts


def _classes(counts: Counts) -> Counts:
    classes: Counts = counts.reshape(len(counts), -1, 12).sum(axis=1)
    return classes


def _features(counts: Counts) -> Counts:
    """Pitches tell bars apart, and pitch classes forgive an octave line that was missed."""
    return np.hstack([counts[:, 21:109], 0.6 * _classes(counts)])


def _likeness(product: Counts, one: Counts, other: Counts) -> Counts:
    """From 0 to 1, given the dot product of two bars' features and that of each with itself."""
    total = one + other
    return np.where(total > 0, np.square(2 * product / np.maximum(total, 1e-6)), np.float32(_BOTH_EMPTY))


def _printed_notes(read: Counts, score: Score) -> tuple[list[Note], int]:
    """The notes of the parts that the pages show, and the semitones by which they are printed higher."""
    parts: list[list[Note]] = [[] for _ in score.parts]
    for note in score.notes:
        parts[note.part].append(note)
    counts = [_classes(_counts(score, notes)) for notes in parts]
    choices = [range(len(parts))] + [
        range(n, n + size) for size in (1, 2) for n in range(len(parts) - size + 1)
    ]

    def in_threes(classes: Counts) -> Counts:
        return np.hstack([np.roll(classes, -n, axis=0) for n in range(3)])

    sounding = np.flatnonzero(read.any(axis=1))
    samples = sounding[:: len(sounding) // _SAMPLES + 1]
    turned = np.vstack([in_threes(np.roll(_classes(read), -shift, axis=1))[samples] for shift in range(12)])
    fits = []
    for choice in choices:
        written = in_threes(np.sum([counts[part] for part in choice], axis=0))
        alike = _likeness(
            turned @ written.T, np.square(turned).sum(axis=1)[:, None], np.square(written).sum(axis=1)
        )
        fits.append(alike.max(axis=1).reshape(12, -1).mean(axis=1))
    best, shift = divmod(int(np.argmax(fits)), 12)
    notes = [note for part in choices[best] for note in parts[part]]
    used = _counts(score, notes).sum(axis=0)
    return notes, max(
        range(shift - 36, 37, 12), key=lambda each: float(np.roll(used, each) @ read.sum(axis=0))
    )


def _align(read: Counts, written: Counts, movements: list[int]) -> list[Pair]:
    """A local alignment, in which a barline may be missing or false, and movements may be left out."""
    count = len(written)
    sizes, twos = np.square(written).sum(axis=1), np.square(written[1:] + written[:-1]).sum(axis=1)
    skipped = np.r_[0, np.cumsum(np.where(sizes > 0, _SKIP, _SKIP_EMPTY))]
    moves = np.zeros((len(read) + 1, count + 1), np.int8)
    leaps: dict[tuple[int, int], int] = {}
    above = before = np.zeros(count + 1)
    earlier, best = np.zeros(count, np.float32), (0.0, 0, 0)
    for row, bar in enumerate(read, 1):
        product, size = written @ bar, bar @ bar
        options = np.full((_SKIP_WRITTEN, count + 1), -np.inf)
        options[_START] = 0
        options[_ONE, 1:] = above[:-1] + _likeness(product, size, sizes) - _PAR
        if row > 1:
            both = bar + read[row - 2]
            options[_TWO_READ, 1:] = (
                before[:-1] + _likeness(product + earlier, both @ both, sizes) - _PAR - _MERGE
            )
        options[_TWO_WRITTEN, 2:] = (
            above[:-2] + _likeness(product[1:] + product[:-1], size, twos) - _PAR - _MERGE
        )
        options[_SKIP_READ] = above - (_SKIP if size else _SKIP_EMPTY)
        direct = options.max(axis=0)
        scores = np.maximum.accumulate(direct + skipped) - skipped
        moves[row] = np.where(scores > direct + 1e-6, _SKIP_WRITTEN, options.argmax(axis=0))
        highest = np.maximum.accumulate(scores)
        for start in movements:
            if highest[start] - _LEAP > scores[start]:
                leaps[row, start] = int(scores[:start].argmax())
                scores[start], moves[row, start] = highest[start] - _LEAP, _MOVEMENT
        before, above, earlier = above, scores, product
        if scores.max() > best[0]:
            best = float(scores.max()), row, int(scores.argmax())
    _, row, column = best
    pairs = []
    steps = {_ONE: (1, 1), _TWO_READ: (2, 1), _TWO_WRITTEN: (1, 2), _SKIP_READ: (1, 0), _SKIP_WRITTEN: (0, 1)}
    while (move := int(moves[row, column])) != _START:
        down, across = (0, column - leaps[row, column]) if move == _MOVEMENT else steps[move]
        if down and across:
            pairs.append((range(row - down, row), range(column - across, column)))
        row, column = row - down, column - across
    return pairs[::-1]


def _filled(pairs: list[Pair], read: Score, score: Score) -> list[Pair]:
    """Gives a place to the bars between and around the matched ones, within their movements."""

    def in_movement(of: Score, bars: range, anchor: int) -> list[int]:
        return [n for n in bars if 0 <= n < len(of.bars) and of.bars[n].movement == of.bars[anchor].movement]

    def loose_end(pair: Pair, side: int) -> list[Pair]:
        ends = [(of, bars[0 if side < 0 else -1]) for of, bars in zip((read, score), pair, strict=True)]
        beyond = [
            in_movement(of, range(end + side, end + side * (_LOOSE_END + 1), side), end) for of, end in ends
        ]
        return [(range(r, r + 1), range(w, w + 1)) for r, w in zip(*beyond, strict=False)][::side]

    filled = [*loose_end(pairs[0], -1), pairs[0]]
    for following in pairs[1:]:
        last_read, last_written = filled[-1]
        unmatched = range(last_read.stop, following[0].start)
        missing = in_movement(score, range(last_written.stop, following[1].start), last_written[-1])
        if missing and unmatched:
            shares = zip(unmatched, np.array_split(missing, len(unmatched)), strict=True)
            filled += [(range(r, r + 1), range(own[0], own[-1] + 1)) for r, own in shares if len(own)]
        elif missing:
            filled[-1] = last_read, range(last_written.start, missing[-1] + 1)
        filled.append(following)
    return filled + loose_end(pairs[-1], 1)


def _lay_out(pairs: list[Pair], reading: Reading, score: Score, notes: list[Note]) -> list[BarLayout | None]:
    onsets = np.unique([note.start for note in notes if not note.grace])
    read_onsets = np.unique([note.start for note in reading.score.notes if not note.grace])
    layouts: list[BarLayout | None] = [None] * len(score.bars)
    for read, written in pairs:
        shown = [(reading.score.bars[n].start, each) for n in read if (each := reading.layout.bars[n])]
        shown = [(start, bar) for start, bar in shown if bar[:2] == shown[0][1][:2]]  # a box is in one system
        places, xs = np.array([(start + offset, x) for start, bar in shown for offset, x in bar.anchors]).T
        spans = [
            (of.bars[bars[0]].start, of.bars[bars[-1]].end, all_onsets)
            for of, bars, all_onsets in ((score, written, onsets), (reading.score, read, read_onsets))
        ]
        marks = [np.r_[a, at[slice(*np.searchsorted(at, (a + 1e-6, b - 1e-6)))], b] for a, b, at in spans]
        # Onsets go one to one if they are as many; otherwise the values that were read are trusted.
        known = marks if len(marks[0]) == len(marks[1]) else [each[[0, -1]] for each in marks]
        first, last = shown[0][1], shown[-1][1]
        for n in written:
            bar = score.bars[n]
            own = np.r_[
                bar.start, marks[0][(marks[0] > bar.start + 1e-6) & (marks[0] < bar.end - 1e-6)], bar.end
            ]
            across = np.interp(np.interp(own, known[0], known[1]), places, xs).round(4).tolist()
            left = first.box.left if n == written[0] else across[0]
            box = first.box._replace(left=left, right=last.box.right if n == written[-1] else across[-1])
            anchors = tuple(zip((own - bar.start).tolist(), across, strict=True))
            layouts[n] = BarLayout(first.page, first.system, box, anchors)
    return layouts
