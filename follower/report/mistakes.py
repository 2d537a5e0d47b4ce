"""The notes that a report marks as wrong or missed."""

from collections import Counter, defaultdict
from typing import NamedTuple

from follower.alignment.result import SURE, Alignment, HeardNote, TimedNote
from follower.score.model import Note, Score

# With this share of a staff's notes unheard in a take, the player practised without it. Up to a third of an
# absent right hand seems to sound, in the partials of the left.
_LEFT_OUT = 0.6
_FEWEST_LEFT_OUT = 4
_MAJOR = 0, 2, 4, 5, 7, 9, 11
_SHARPS = "C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B"
_FLATS = "C", "D♭", "D", "E♭", "E", "F", "G♭", "G", "A♭", "A", "B♭", "B"
_MIXED = "C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "G♯", "A", "B♭", "B"


class Slip(NamedTuple):
    take: int
    time: float
    instead: int | None


class Mistakes(NamedTuple):
    slips: dict[Note, list[Slip]]
    passes: Counter[Note]  # how often each note came up while its staff was played
    left_out: dict[int, list[str]]  # for each take, the hands or parts that it was played without


def find_mistakes(alignment: Alignment) -> Mistakes:
    """Grace notes, ornaments and optional notes are the player's choice, and are never marked."""
    staves: dict[tuple[int, int, int], list[tuple[TimedNote, HeardNote]]] = defaultdict(list)
    for timed, heard in alignment.heard_notes():
        if not (timed.note.grace or timed.note.optional):
            staves[timed.take, timed.note.part, timed.note.staff].append((timed, heard))
    found = Mistakes(defaultdict(list), Counter(), defaultdict(list))
    for (take, part, staff), notes in sorted(staves.items()):
        silent = sum(heard.chance < SURE and heard.instead is None for _, heard in notes)
        if silent >= max(_LEFT_OUT * len(notes), _FEWEST_LEFT_OUT):
            found.left_out[take].append(_staff_name(alignment.score, part, staff))
            continue
        for timed, heard in notes:
            found.passes[timed.note] += 1
            if heard.chance < SURE and (heard.instead is not None or not timed.note.ornament):
                found.slips[timed.note].append(Slip(take, timed.start, heard.instead))
    return found


def pitch_names(score: Score) -> list[str]:
    """A name for each MIDI pitch, with sharps or flats as the score's main key has them."""
    counts = Counter(note.pitch % 12 for note in score.notes)
    fifths = max(range(-6, 7), key=lambda key: sum(counts[(7 * key + step) % 12] for step in _MAJOR))
    names = _SHARPS if fifths > 1 else _FLATS if fifths < -1 else _MIXED
    return [f"{names[pitch % 12]}{pitch // 12 - 1}" for pitch in range(128)]


def _staff_name(score: Score, part: int, staff: int) -> str:
    name = score.parts[part].name or f"part {part + 1}"
    staves = {note.staff for note in score.notes if note.part == part}
    if len(staves) == 1:
        return name
    hand = ("the right hand", "the left hand")[staff - 1] if staves == {1, 2} else f"staff {staff}"
    return hand if len(score.parts) == 1 else f"{hand} of {name}"
