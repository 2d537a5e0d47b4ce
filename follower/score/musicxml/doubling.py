"""Removes tablature that duplicates the notes of a neighbouring staff."""

from collections import defaultdict
from collections.abc import Sequence

from follower.score.instruments import PIANO
from follower.score.model import Note, Part

SAME_SHARE = 0.9  # of the notes of two parts; a tablature may leave out an ornament


def without_doubling(
    notes: list[Note], tablatures: set[tuple[int, int]], parts: Sequence[Part]
) -> list[Note]:
    """The notes without such duplicates, in any octave. `tablatures` holds the part and staff of each."""
    if not tablatures:
        return notes
    on_staves: defaultdict[int, set[tuple[float, int]]] = defaultdict(set)  # by part
    in_tablature: defaultdict[int, set[tuple[float, int]]] = defaultdict(set)
    for note in notes:
        (in_tablature if (note.part, note.staff) in tablatures else on_staves)[note.part].add(_onset(note))
    doubled = {}
    for part, own in in_tablature.items():
        twins = [
            on_staves[other]
            for other in (part - 1, part + 1)
            if len(own & on_staves[other]) >= SAME_SHARE * len(own | on_staves[other])
            and parts[part].program in (parts[other].program, PIANO)
        ]
        doubled[part] = on_staves[part].union(*twins)
    return [n for n in notes if (n.part, n.staff) not in tablatures or _onset(n) not in doubled[n.part]]


def _onset(note: Note) -> tuple[float, int]:
    return note.start, note.pitch % 12
