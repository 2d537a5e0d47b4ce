"""The groups of staves that may be playing: all, each alone, the accompaniment, and pairs of a few."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from follower._support.arrays import Indices
from follower.score.model import Note, Part

MOST_STAVES = 32  # the busiest are tried alone
MOST_PAIRED = 6  # with more staves than this, pairs are not tried
_MIDDLE_C = 60
_HANDS = ("right hand", "left hand")


class Group(NamedTuple):
    name: str  # empty for all
    staves: tuple[int, ...]


def find_groups(notes: Sequence[Note], parts: Sequence[Part]) -> tuple[Indices, tuple[Group, ...]]:
    """The staff of each note, counted through the score, and the groups: first all, then the top staff.

    Chords on a single staff, as a MIDI file has them, are parted at middle C.
    """
    pairs, staff = np.unique([(note.part, note.staff) for note in notes], axis=0, return_inverse=True)
    owners = pairs[:, 0].tolist()
    low = np.array([note.pitch < _MIDDLE_C for note in notes])
    has_chords = len(notes) > 1.1 * len({note.start for note in notes})
    if len(owners) == 1 and has_chords and 0 < low.sum() < len(low):
        owners, staff = owners * 2, low.astype(np.int64)
    count = len(owners)
    everyone = tuple(range(count))
    busiest = sorted(np.argsort(-np.bincount(staff), kind="stable")[:MOST_STAVES].tolist())
    chosen = [everyone, (0,), everyone[1:], *((index,) for index in busiest)]
    chosen += [tuple(index for index in everyone if owners[index] == part) for part in dict.fromkeys(owners)][
        :MOST_STAVES
    ]
    chosen += combinations(everyone, 2) if count <= MOST_PAIRED else ()
    groups = (Group(_name(staves, owners, parts), staves) for staves in dict.fromkeys(chosen) if staves)
    return staff, tuple(groups)


def _name(staves: tuple[int, ...], owners: list[int], parts: Sequence[Part]) -> str:
    if len(staves) == len(owners):
        return ""
    if len(staves) == len(owners) - 1 > 2:
        return f"all but {_name((0,), owners, parts)}"
    names = []
    for part in dict.fromkeys(owners[staff] for staff in staves):
        name = parts[part].name
        if not name or sum(other.name == name for other in parts) > 1:
            name = f"{name} (part {part + 1})" if name else f"part {part + 1}"
        own = [staff - owners.index(part) for staff in staves if owners[staff] == part]
        if len(own) < owners.count(part):
            hands = owners.count(part) == len(_HANDS)
            name += ", " + " and ".join(_HANDS[index] if hands else f"staff {index + 1}" for index in own)
        names.append(name)
    return " and ".join(names)
