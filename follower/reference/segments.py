"""Cuts a score into segments: one for each place where notes begin, or where a jump begins or ends."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from follower._support.arrays import Flags, Float64s, Indices
from follower.errors import FollowerError
from follower.reference.groups import Group, find_groups
from follower.score.model import EPSILON, Jump, Note, Ornament, Score

DOWNBEAT_FAVOUR = 3.0  # players start again on a downbeat this many times as often as elsewhere in the bar
_BASS_FROM, _CHORD_FROM = 40, 53  # MIDI numbers
_PULSE_BARS = 3  # a gap this long is counted in beats
_MANY_GRACES = 4
_SUDDEN = 0.15  # a written change of log tempo that counts as a new section


class Segments(NamedTuple):
    """Arrays with an entry for each segment, in written order. The last segment is the end of the score."""

    place: Float64s
    length: Float64s  # quarters until the next segment
    bar: Float64s  # written bars from the start, with their fraction
    beat: Float64s  # quarters in a beat
    bar_length: Float64s  # quarters in a full bar
    entry: Float64s  # the chance of starting here, given the bar
    favour: Float64s  # of a start in this bar against other bars, from 0 to 1
    freedom: Float64s  # 0 in time, 1 under a fermata or a cadenza
    section: Flags  # the tempo may change at once
    struck: Flags  # a note begins that is not optional
    optional: Flags  # an optional note may sound
    pulse: Flags  # it only counts a beat of a long rest or a long note
    pace: Float64s  # log of the written seconds a quarter; only its changes are believed


@dataclass(frozen=True)
class Notes:
    """The notes to listen for, as arrays."""

    start: Float64s
    end: Float64s
    pitch: Indices
    program: Indices
    segment: Indices
    staff: Indices  # counted through the score
    groups: tuple[Group, ...]
    optional: Flags
    extras: Indices  # rows of segment and pitch: may be struck at any time in that segment


def cut_segments(
    score: Score, jumps: tuple[Jump, ...], parts: tuple[int, ...] = (), transpose: int = 0
) -> tuple[Segments, Notes]:
    chosen = [note for note in (*score.notes, *_accompaniment(score)) if not parts or note.part in parts]
    main = [note for note in chosen if not note.grace] or chosen
    if not main:
        raise FollowerError("the chosen parts have no pitched notes")
    start, length = np.array([(note.start, note.length) for note in main]).T
    ends = [place for jump in jumps for place in (jump.origin, jump.target)]
    place = np.unique(np.r_[start, ends, score.length])
    place = place[np.r_[True, np.diff(place) > EPSILON]]
    pulses = _pulses(score, place)
    place = np.sort(np.r_[place, pulses])
    extras, graces = [], np.zeros(len(place))
    for note in chosen:
        if note.grace or note.ornament or note.rolled:
            first, last = np.searchsorted(place, [note.start - EPSILON, note.end - EPSILON])
            span = range(first, max(last, first + 1) if note.ornament != Ornament.MORDENT else first + 1)
            if note.grace:
                span = range(max(first - 1, 0), first + 1)
                graces[span.start] = max(graces[span.start], note.grace)
            elif not note.ornament:
                span = range(max(first - 1, 0), first + 1)
            extras += [
                (segment, pitch + transpose) for segment in span for pitch in (note.pitch, *note.neighbours)
            ]
    staff, groups = find_groups(main, score.parts)
    notes = Notes(
        start=start,
        end=start + length,
        pitch=np.array([note.pitch + transpose for note in main]).clip(0, 127),
        program=np.array([part.program for part in score.parts])[[note.part for note in main]],
        segment=np.searchsorted(place, start - EPSILON),
        staff=staff,
        groups=groups,
        optional=np.array([note.optional for note in main]),
        extras=np.array(extras, np.int64).reshape(-1, 2),
    )
    return _describe(score, place, notes, graces, np.isin(place, pulses)), notes


def _pulses(score: Score, place: Float64s) -> Float64s:
    """The beats between places that lie far apart, and before the first. Others may be playing on them."""
    starts, ends = np.r_[-EPSILON * 3, place[:-1]], place
    bar_lengths = np.array([bar.full_length for bar in score.bars])[
        np.searchsorted(score.bar_starts, starts, "right") - 1
    ]
    beats = []
    for start, end in np.c_[starts, ends][ends - starts >= _PULSE_BARS * bar_lengths].tolist():
        for bar in score.bars[score.bar_at(start) - 1 : score.bar_at(end)]:
            count, unit = bar.metre
            step = 4 / unit * (3 if unit >= 8 and count % 3 == 0 else 1)
            beats += [
                at
                for at in np.arange(bar.start, bar.end - EPSILON, step)
                if start + 2 * EPSILON < at < end - 2 * EPSILON
            ]
    pulses = np.array(beats)
    for start, end in score.fermatas:
        pulses = pulses[(pulses <= start + EPSILON) | (pulses >= end - EPSILON)]
    return pulses


def _accompaniment(score: Score) -> list[Note]:
    """A lead sheet's chord symbols as optional notes, in the register where chords are mostly played."""
    if len({(note.part, note.staff) for note in score.notes}) > 1:
        return []
    part, staff = score.notes[0].part, score.notes[0].staff
    return [
        Note(chord.start, chord.length, lowest + (pitch - lowest) % 12, part, staff + 1, optional=True)
        for chord in score.harmonies
        for lowest, pitches in ((_CHORD_FROM, chord.pitch_classes), (_BASS_FROM, (chord.bass,)))
        for pitch in pitches
    ]


def _describe(score: Score, place: Float64s, notes: Notes, graces: Float64s, pulse: Flags) -> Segments:
    starts = np.array(score.bar_starts)
    bar = np.maximum(np.searchsorted(starts, place + EPSILON) - 1, 0)
    within = (place - starts[bar]) / np.array([max(each.length, EPSILON) for each in score.bars])[bar]
    metres = np.array([each.metre for each in score.bars])[bar]
    struck = np.bincount(notes.segment, minlength=len(place)) > 0
    _, first = np.unique(bar[struck], return_index=True)
    entry = struck / np.maximum(np.bincount(bar, struck), 1)[bar]
    entry[np.flatnonzero(struck)[first]] += DOWNBEAT_FAVOUR
    freedom = np.minimum(graces / _MANY_GRACES, 1)
    for start, end in score.fermatas:
        first_held = max(int(np.searchsorted(place, min(start + EPSILON, end - EPSILON))) - 1, 0)
        freedom[first_held : max(np.searchsorted(place, end - EPSILON), first_held + 1)] = 1
    marks = np.array(score.tempos or [(0.0, 100.0)])
    pace = np.log(60 / marks[np.maximum(np.searchsorted(marks[:, 0], place + EPSILON) - 1, 0), 1])
    section = np.r_[False, (np.abs(np.diff(pace)) > _SUDDEN) | np.diff(metres, axis=0).any(axis=1)]
    section[np.searchsorted(place, np.array(score.sections) - EPSILON).clip(max=len(place) - 1)] = True
    begun = np.bincount(notes.segment[notes.optional], minlength=len(place))
    ended = np.bincount(
        np.searchsorted(place[:-1], notes.end[notes.optional] - EPSILON), minlength=len(place)
    )
    return Segments(
        place=place,
        length=np.r_[np.diff(place), 1.0],
        bar=bar + within,
        beat=4 / metres[:, 1],
        bar_length=4 * metres[:, 0] / metres[:, 1],
        entry=entry / (1 + DOWNBEAT_FAVOUR),
        favour=np.ones(len(place)),
        freedom=freedom,
        section=section,
        struck=np.bincount(notes.segment[~notes.optional], minlength=len(place)) > 0,
        optional=np.cumsum(begun - ended) > 0,
        pulse=pulse,
        pace=pace,
    )
