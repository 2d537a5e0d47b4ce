"""The sources of a score: a part, or one staff of it. Finds them by name, and lists their aligned notes."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from follower._support.arrays import Flags
from follower.alignment.result import Alignment
from follower.core import arguments
from follower.errors import FollowerError
from follower.features.pitch import cents_of
from follower.score.model import Part, Score
from follower.score.names import find_part
from follower.score.text import plain
from follower.separation.partials import Notes

_STAVES = {"right": 1, "rh": 1, "left": 2, "lh": 2, "pedal": 3}
_HAND = re.compile(rf"(?:(.*?)[\s:,-]+)?({'|'.join(_STAVES)})(?:[\s-]*hand)?", re.IGNORECASE)


class Source(NamedTuple):
    part: int  # index into Score.parts
    staff: int


def sources_of(score: Score) -> list[Source]:
    return sorted({Source(note.part, note.staff) for note in score.notes})


def find_sources(score: Score, names: arguments.Parts) -> set[Source]:
    """The sources that parts or hands mean: `viola`, `2`, `piano:left`, `right hand`."""
    given = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    return {source for name in given if name is not None for source in _named(score, name)}


def _named(score: Score, name: int | str | Part) -> list[Source]:
    known = sources_of(score)
    with_hands = [source.part for source in known if source.staff == 2 and Source(source.part, 1) in known]
    hand = _HAND.fullmatch(plain(name)) if isinstance(name, str) else None
    if not (hand and with_hands):  # in a MIDI file, a hand may be a part of that name
        try:
            parts = arguments.parts(score, name)
        except FollowerError as error:
            if hand:
                raise FollowerError(
                    f"no part is written on two staves to tell the hands by, and {error}"
                ) from None
            hands = "".join(f"; one hand is {part + 1}:left or {part + 1}:right" for part in with_hands[:1])
            raise FollowerError(f"{error}{hands}") from None
        if not (sources := [source for source in known if source.part in parts]):
            raise FollowerError(f"the part {score.parts[parts[0]].name} has no pitched notes")
        return sources
    if not hand[1] and len(with_hands) > 1:
        choices = ", ".join(f"{part + 1}:{hand[2]} ({score.parts[part].name})" for part in with_hands)
        raise FollowerError(f"'{hand[0]}' is ambiguous; say which: {choices}")
    source = Source(find_part(score, hand[1]) if hand[1] else with_hands[0], _STAVES[hand[2].lower()])
    if source.part not in with_hands or source not in known:
        raise FollowerError(f"the part {score.parts[source.part].name} has no staff for '{hand[2]}'")
    return [source]


def aligned_notes(alignment: Alignment, wanted: set[Source]) -> tuple[Notes, Flags]:
    """The notes at the pitch that was played, and for each source whether it is wanted.

    Players who double each other on one side count as one. A cue of another player's note is left out.
    """
    known = {source: index for index, source in enumerate(sources_of(alignment.score))}
    shift = alignment.transpose + cents_of(alignment.pitch) / 100
    timed = alignment.notes()
    certain = {(each.start, each.note.pitch) for each in timed if not each.note.optional}
    rows: dict[tuple[float, float, float, bool], int] = {}
    for each in timed:
        note, source = each.note, Source(each.note.part, each.note.staff)
        if not (note.optional and (each.start, note.pitch) in certain):
            for pitch in (note.pitch, *note.neighbours):
                rows.setdefault((each.start, each.end, pitch + shift, source in wanted), known[source])
    start, end, pitches, _ = np.array(list(rows), np.float64).reshape(-1, 4).T
    notes = Notes(start, end, pitches, np.array(list(rows.values()), np.int64))
    return notes, np.array([source in wanted for source in known])
