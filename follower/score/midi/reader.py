"""Make a Score of a MIDI file: bars from its metres, marks from its markers, and chords made simultaneous."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from follower.score.limits import Limit
from follower.score.midi.file import read_content, text_of
from follower.score.midi.messages import MARKER, METRE, TEMPO
from follower.score.model import EPSILON, Bar, Note, Score, quarters_in

DEFAULT_TEMPO = 120.0  # quarters a minute, as the MIDI standard has it
CHORD_SECONDS = 0.04  # how far the notes of a played chord spread
GRIDS = (16, 24)  # steps to a quarter that only quantised notes fall on
QUANTISED_SHARE = 0.8
SUDDEN = 1.25  # a change of tempo by this factor begins a section
STEADY_QUARTERS = 4  # if it holds this long; shorter ones draw rubato


def read_midi(data: bytes) -> Score:
    content = read_content(data)
    resolution = content.ticks_per_quarter
    tempos: dict[float, float] = {}
    metres = {0.0: (4, 4)}
    markers = []
    for meta in content.metas:
        at, stated = meta.tick / resolution, meta.data
        if meta.kind == TEMPO and len(stated) >= 3 and any(stated[:3]):
            tempos[at] = 60e6 / int.from_bytes(stated[:3])
        elif meta.kind == METRE and len(stated) >= 2 and stated[0] and stated[1] <= 7:
            metres[at] = (stated[0], 2 ** stated[1])
        elif meta.kind == MARKER and text_of(meta):
            markers.append((at, text_of(meta)))
    played = [
        Note(start / resolution, (end - start) / resolution, pitch, part)
        for start, end, pitch, part in content.notes
    ]
    notes = [note for chord in _chords(played, {0.0: DEFAULT_TEMPO} | tempos) for note in _together(chord)]
    # A release that is a moment late opens no new bar.
    end = max((max(note.start + 2 * EPSILON, note.end - 0.1) for note in notes), default=0.0)
    Limit.QUARTERS.check(end)
    bars = _marked(list(_bars(metres, end)), markers)
    notes = [
        note if note.end <= end else replace(note, length=min(note.length, bars[-1].end - note.start))
        for note in notes
    ]
    changes = [(at, tempo) for at, tempo in tempos.items() if at < end]
    return Score(
        content.title,
        tuple(content.parts),
        tuple(bars),
        tuple(notes),
        tempos=tuple(changes),
        sections=tuple(_sections(changes, end)),
        notated=False,
    )


def _chords(notes: list[Note], tempos: dict[float, float]) -> Iterator[list[Note]]:
    places = list(tempos)
    chord: list[Note] = []
    reach, written = 0.0, None
    on_grid = [_is_quantised(note) for note in notes]
    if sum(on_grid) < QUANTISED_SHARE * len(notes):  # then the others are there by chance
        on_grid = [False] * len(notes)
    for note, quantised in zip(notes, on_grid, strict=True):
        if chord and (note.start > reach or (quantised and written not in (None, note.start))):
            yield chord
            chord, written = [], None
        if not chord:
            reach = note.start + CHORD_SECONDS * tempos[places[bisect_right(places, note.start) - 1]] / 60
        written = note.start if quantised else written
        chord.append(note)
    if chord:
        yield chord


def _is_quantised(note: Note) -> bool:
    return any(abs(note.start * steps - round(note.start * steps)) < EPSILON for steps in GRIDS)


def _together(chord: list[Note]) -> Iterator[Note]:
    start = next(filter(_is_quantised, chord), chord[0]).start
    for note in chord:
        moved = note.start != start
        yield replace(note, start=start, length=max(note.end - start, note.length)) if moved else note


def _bars(metres: dict[float, tuple[int, int]], end: float) -> Iterator[Bar]:
    """Each stated metre begins a new bar, even in mid-bar: that is how some programs save a pickup."""
    count = 0
    for (start, metre), until in zip(metres.items(), [*list(metres)[1:], float("inf")], strict=True):
        full = quarters_in(metre)
        while start < min(until - EPSILON, end):
            count += 1
            Limit.BARS.check(count)
            yield Bar(str(count), start, min(full, until - start), metre)
            start += full


def _marked(bars: list[Bar], markers: list[tuple[float, str]]) -> list[Bar]:
    starts = [bar.start for bar in bars]
    marks: dict[int, dict[str, None]] = {}
    for at, text in markers:
        if bars and at < bars[-1].end:
            marks.setdefault(bisect_right(starts, at + EPSILON) - 1, {})[text] = None
    return [replace(bar, marks=tuple(marks[i])) if i in marks else bar for i, bar in enumerate(bars)]


def _sections(tempos: list[tuple[float, float]], end: float) -> Iterator[float]:
    steady = [
        (at, tempo)
        for (at, tempo), (until, _) in pairwise([*tempos, (end, 0.0)])
        if until - at >= STEADY_QUARTERS
    ]
    for (_, before), (at, tempo) in pairwise(steady):
        if max(tempo / before, before / tempo) >= SUDDEN:
            yield at
