"""Chord symbols, from a MusicXML <harmony> to pitch classes."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from follower.score.model import Harmony
from follower.score.musicxml.spelling import SEMITONES, STEPS
from follower.score.text import number, plain

# The degrees above the root, with their alterations against the major scale.
KINDS = {
    "major": "1 3 5",
    "minor": "1 b3 5",
    "augmented": "1 3 #5",
    "diminished": "1 b3 b5",
    "dominant": "1 3 5 b7",
    "major-seventh": "1 3 5 7",
    "minor-seventh": "1 b3 5 b7",
    "diminished-seventh": "1 b3 b5 bb7",
    "augmented-seventh": "1 3 #5 b7",
    "half-diminished": "1 b3 b5 b7",
    "major-minor": "1 b3 5 7",
    "major-sixth": "1 3 5 6",
    "minor-sixth": "1 b3 5 6",
    "dominant-ninth": "1 3 5 b7 9",
    "major-ninth": "1 3 5 7 9",
    "minor-ninth": "1 b3 5 b7 9",
    "dominant-11th": "1 3 5 b7 9 11",
    "major-11th": "1 3 5 7 9 11",
    "minor-11th": "1 b3 5 b7 9 11",
    "dominant-13th": "1 3 5 b7 9 11 13",
    "major-13th": "1 3 5 7 9 11 13",
    "minor-13th": "1 b3 5 b7 9 11 13",
    "suspended-second": "1 2 5",
    "suspended-fourth": "1 4 5",
    "Neapolitan": "1 3 5",
    "Italian": "1 3 #6",
    "French": "1 3 #4 #6",
    "German": "1 3 5 #6",
    "Tristan": "1 #4 #6 #9",
    "power": "1 5",
    "pedal": "1",
    "other": "1",
}


class Chord(NamedTuple):
    pitch_classes: tuple[int, ...]
    bass: int


def chord_of(harmony: Element, transposition: int) -> Chord | None:
    """The chord of a <harmony> at sounding pitch; None for "N.C." or a symbol with no root."""
    root, kind = _pitch(harmony, "root"), plain(harmony.findtext("kind"))
    if root is None or kind not in KINDS:
        return None
    alters = {int(name.lstrip("b#")): name.count("#") - name.count("b") for name in KINDS[kind].split()}
    added = []
    for change in harmony.findall("degree"):
        degree = round(number(change.findtext("degree-value"), "a chord's degree", 1))
        alter = round(number(change.findtext("degree-alter"), "a chord's alteration"))
        action = plain(change.findtext("degree-type"))
        if action == "subtract":
            alters.pop(degree, None)
        elif action == "alter" and degree in alters:
            alters[degree] += alter
        else:
            added.append((degree, alter - (degree == 7)))  # an added seventh is minor
    tones = [root + SEMITONES[(degree - 1) % 7] + alter for degree, alter in (*alters.items(), *added)]
    inversion = round(number(harmony.findtext("inversion"), "a chord's inversion"))
    bass = _pitch(harmony, "bass")
    if bass is None:
        bass = tones[inversion] if 0 < inversion < len(tones) else root
    pitch_classes = sorted({(tone + transposition) % 12 for tone in (*tones, bass)})
    return Chord(tuple(pitch_classes), (bass + transposition) % 12)


def _pitch(harmony: Element, tag: str) -> int | None:
    step = STEPS.get(plain(harmony.findtext(f"{tag}/{tag}-step")).upper())
    alter = round(number(harmony.findtext(f"{tag}/{tag}-alter"), "a chord's alteration"))
    return None if step is None else SEMITONES[step] + alter


def harmonies(symbols: Iterable[tuple[float, Chord | None]], ends: Sequence[float]) -> tuple[Harmony, ...]:
    """Give each chord its length: until the next symbol or movement end. At one place, the top part wins."""
    chords: dict[float, Chord | None] = {}
    for at, chord in symbols:
        if at < ends[-1]:
            chords[at] = chords.get(at) or chord
    return tuple(
        Harmony(at, min(until, ends[bisect_right(ends, at)]) - at, *chord)
        for at, until in pairwise([*sorted(chords), ends[-1]])
        if (chord := chords[at])
    )
