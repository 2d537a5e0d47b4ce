"""String harmonics, which are written where the fingers go and sound elsewhere."""

from collections import defaultdict
from typing import NamedTuple
from xml.etree.ElementTree import Element

from follower.score.musicxml.notes import WrittenNote

# Semitones above the string's pitch: where it is touched, and what sounds. The commonest come first.
NODES = {5: 24, 7: 19, 4: 28, 3: 31, 12: 12, 9: 28, 19: 19, 24: 24, 16: 28}
# By General MIDI program, from the first string.
OPEN_STRINGS = {40: (76, 69, 62, 55), 41: (69, 62, 55, 48), 42: (57, 50, 43, 36), 43: (43, 38, 33, 28)}
BASE, TOUCHING, SOUNDING = "base-pitch", "touching-pitch", "sounding-pitch"


class Fingering(NamedTuple):
    role: str
    string: int | None  # from 1


def fingering_of(note: Element, notehead: str) -> Fingering | None:
    """The role of a note in a harmonic, from its technical mark or else its diamond head."""
    marks = [mark for notations in note.findall("notations") for mark in notations.iter("harmonic")]
    if not marks and notehead != "diamond":
        return None
    roles = (child.tag for mark in marks for child in mark if child.tag in (BASE, TOUCHING, SOUNDING))
    role = next(roles, TOUCHING if notehead == "diamond" else None)
    string = note.findtext("notations/technical/string", "").strip()
    return Fingering(role, int(string) if string in tuple("1234") else None) if role else None


def sound_harmonics(notes: list[WrittenNote], fingerings: dict[WrittenNote, Fingering], program: int) -> None:
    """Replace the written notes of each harmonic in one bar by one note at the sounding pitch."""
    chords: defaultdict[tuple[int, float, int], list[WrittenNote]] = defaultdict(list)
    for note in notes:
        chords[note.staff, note.offset, note.chord if note.grace else -1].append(note)
    for chord in chords.values():
        roles = {note: fingerings[note].role for note in chord if note in fingerings}
        if SOUNDING in roles.values():
            is_cue = all(note.optional for note in chord)
            for note, role in roles.items():
                note.silent, note.optional = role != SOUNDING, is_cue
        bases = {note.pitch: note for note in chord if roles.get(note, BASE) == BASE}
        unmarked = {note.pitch: note for note in chord if note not in roles}
        for touched in sorted((n for n in roles if roles[n] == TOUCHING), key=lambda note: note.pitch):
            node = next((node for node in NODES if touched.pitch - node in bases), None)
            if node is None:
                _move(touched, _on_open_string(touched.pitch, fingerings[touched].string, program))
                continue
            base = bases.pop(touched.pitch - node)
            base.silent, touched.silent = touched.silent, True
            _move(base, base.pitch + NODES[node])
            if (small_note := unmarked.get(base.pitch)) is not None:  # which shows the result
                small_note.silent = True


def _on_open_string(touched: int, string: int | None, program: int) -> int:
    strings: tuple[int, ...] = OPEN_STRINGS.get(program, ())
    strings = strings[string - 1 : string] if string else strings
    return next((touched - node + up for node, up in NODES.items() if touched - node in strings), touched)


def _move(note: WrittenNote, pitch: int) -> None:
    note.neighbours = tuple(min(other + pitch - note.pitch, 127) for other in note.neighbours)
    note.silent |= pitch > 127
    note.pitch = pitch
