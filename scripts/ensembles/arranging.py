"""Ways in which what is played differs from what is written. Each turns a piece into an Arrangement."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ensembles.playing import STRUCK, Player
from ensembles.writing import CHORD_KINDS
from follower.score.model import Note, Part, Score

PIANO, GUITAR, BASS, STRINGS, VOICE, HORN, BASSOON, OBOE, FLUTE = 0, 25, 32, 48, 53, 60, 70, 68, 73


class Arrangement(NamedTuple):
    written: Score
    players: list
    chords: tuple = ()
    sinks: float = 0.0  # cents over the whole performance
    skips_rests: bool = False


def own_part(piece, _bars, part, tacet=None):
    """All play; the score holds one part. That player also rests through the range of bars `tacet`."""
    if tacet:
        kept = (note for note in piece.notes if note.part != part or piece.bar_at(note.start) not in tacet)
        piece = replace(piece, notes=tuple(kept))
    return Arrangement(_only(piece, part), _players(piece))


def few(piece, bars, *stages, skips_rests=False):
    """The full score. The performance is cut into equal stages, each a tuple of the parts that play."""

    def plays(note):
        stage = min((piece.bar_at(note.start) - 1) * len(stages) // bars, len(stages) - 1)
        return note.part in stages[stage]

    played = replace(piece, notes=tuple(filter(plays, piece.notes)))
    return Arrangement(piece, _players(played), skips_rests=skips_rests)


def moved(piece, _bars, part, shifts, program=None, alone=True):
    """One part is played `shifts` semitones away, the next shift every four bars; alone, or with the rest."""
    notes = [
        replace(note, pitch=note.pitch + shifts[(piece.bar_at(note.start) - 1) // 4 % len(shifts)])
        for note in piece.notes
        if note.part == part
    ]
    line = Player(piece.parts[part].program if program is None else program, notes, 92)
    if alone:
        return Arrangement(_only(piece, part), [line])
    return Arrangement(piece, [line, *_players(piece, but=part)])


def reduction(piece, _bars):
    """An orchestra doubles the parts at the octave; the score is for piano."""
    lines = [player.notes for player in _players(piece)]
    players = [Player(STRINGS, notes) for notes in lines]
    doublings = ((FLUTE, 0, 12), (OBOE, 1, 12), (HORN, -2, 0), (BASSOON, -1, 0), (STRINGS, -1, -12))
    for order, (program, line, shift) in enumerate(doublings):
        notes = [
            replace(note, pitch=note.pitch + shift)
            for note in lines[line]
            if (piece.bar_at(note.start) // 4 + order) % 3 and 28 <= note.pitch + shift <= 96
        ]
        players.append(Player(program, notes, 76))
    keys = {(note.start, note.pitch): replace(note, part=0) for note in piece.notes}
    return Arrangement(replace(piece, parts=(Part("Piano", PIANO),), notes=tuple(keys.values())), players)


def lead_sheet(piece, _bars, strummed=False):
    """The score is the top part with chord symbols. All parts play, or a guitar and a bass accompany."""
    chords = tuple(_chords(piece))
    written = _only(piece, 0)
    if not strummed:
        return Arrangement(written, _players(piece), chords)
    guitar, bass = [], []
    for (start, root, kind), end in zip(
        chords, [*(chord[0] for chord in chords[1:]), piece.length], strict=True
    ):
        bass.append(Note(start, end - start, 36 + root))
        pitches = [52 + (root + step - 52) % 12 for step in CHORD_KINDS[kind]]
        for beat in np.arange(start, end - 0.01):
            guitar += [Note(beat, min(1, end - beat), pitch) for pitch in (*pitches, min(pitches) + 12)]
    players = [Player(VOICE, list(written.notes), 95), Player(GUITAR, guitar, 66), Player(BASS, bass)]
    return Arrangement(written, players, chords)


def sinking(piece, _bars, cents):
    """All sing what is written, and go flat."""
    return Arrangement(piece, _players(piece), sinks=cents)


def _only(piece, part):
    notes = tuple(replace(note, part=0) for note in piece.notes if note.part == part)
    return replace(piece, parts=(piece.parts[part],), notes=notes)


def _players(piece, but=None):
    return [
        Player(part.program, notes, 70 if part.program in STRUCK else 80)
        for index, part in enumerate(piece.parts)
        if index != but and (notes := [note for note in piece.notes if note.part == index])
    ]


def _chords(piece):
    """The start, root and kind of the chord that best covers each bar, or each half of a duple bar."""
    symbols = [(root, kind) for root in range(12) for kind in CHORD_KINDS]
    templates = np.array([np.isin((np.arange(12) - root) % 12, CHORD_KINDS[kind]) for root, kind in symbols])
    templates = templates / np.linalg.norm(templates, axis=1, keepdims=True)
    starts, ends, pitches = np.array([(note.start, note.end, note.pitch) for note in piece.notes]).T
    for bar in piece.bars:
        edges = np.linspace(bar.start, bar.end, 3 if bar.metre[0] % 2 == 0 and bar.length >= 3 else 2)
        for first, last in pairwise(edges):
            held = (np.minimum(ends, last) - np.maximum(starts, first)).clip(0)
            if held.any():
                yield first, *symbols[np.argmax(templates @ np.bincount(pitches.astype(int) % 12, held, 12))]
