"""The printed test pages, and ways to spoil them."""

from collections import Counter
from functools import cache
from pathlib import Path

from follower.score.omr.reader import read_pages
from follower.score.omr.sources import PageImages

PRINTED = Path(__file__).with_name("printed")


@cache
def reading_of(name):
    return read_pages(PRINTED / f"{name}.pdf")


def picture_of(name, page=1, longest=1900):
    return PageImages(PRINTED / f"{name}.pdf").picture(page, longest)


def pitches_in(score, bar, part=None):
    notes = [note for note in score.notes if score.bar_at(note.start) == bar and part in (None, note.part)]
    return [note.pitch for note in notes]


def agreement(one, other, bars):
    """The share of notes that two scores have in common in their first bars, by bar and pitch."""
    a, b = (Counter((bar, p) for bar in range(1, bars + 1) for p in pitches_in(s, bar)) for s in (one, other))
    return (a & b).total() / (a | b).total()


def jumps_of(score):
    return [
        (jump.kind.value, score.bar_before(jump.origin), score.bar_at(jump.target)) for jump in score.jumps
    ]
