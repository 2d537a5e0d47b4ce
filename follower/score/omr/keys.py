"""Clefs and key signatures. One misread signature spoils a line, so staves and systems vote."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower.score.omr.bars import PrintedBar
from follower.score.omr.network import Symbol
from follower.score.omr.parts import KEYBOARD, Staffing
from follower.score.omr.vocabulary import SPACE

TREBLE = 34  # a clef is the pitch of its middle line, in scale steps from C0
SHARPS = (3, 0, 4, 1, 5, 2, 6)  # the letters that signatures alter, in order, with 0 for C
KEYS = range(-7, 8)  # flats are negative

# The costs of a reading, in about the evidence of one accidental.
_MISSING, _EXTRA, _OTHER_KIND = 0.9, 1.1, 0.6
_UNANNOUNCED_CHANGE, _ANNOUNCED_CHANGE = 2.6, 0.3
_OTHER_STAVES = 0.7  # the weight of their signatures against a staff's own
_ORCHESTRA = 8  # staves
_TRANSPOSITIONS = {2: -2, -3: -3, 1: -7, 3: -9}  # sharps beyond the concert key: in B flat, A, F and E flat


class Signature(NamedTuple):
    bar: int  # the first that it governs
    costs: NDArray[np.float64]  # of taking it for each of KEYS
    change: float  # the cost of a key other than the one before


def clef_of(symbol: Symbol) -> int | None:
    """None for one that stands where no clef does."""
    if symbol.name == "C":
        return 28 - 2 * round(symbol.step / 2)
    if symbol.name == "F":
        return 22 if -1 <= symbol.step <= 3 else None
    return (TREBLE - 7 if symbol.name == "G8" else TREBLE) if abs(symbol.step) <= 2 else None


def settle_octave_clefs(bars: list[PrintedBar], staffing: Staffing) -> None:
    """The 8 under a treble clef is easily missed or imagined, so a line's clefs vote on it."""
    trebles: list[list[Symbol]] = [[] for _ in staffing.places]
    for bar in bars:
        if bar.begins_system:
            for line, staff in zip(staffing.lines[id(bar.system)], bar.system.staves, strict=True):
                trebles[line] += [clef for clef in staff.of("clef") if clef.name in ("G", "G8")]
    for (part, _), clefs in zip(staffing.places, trebles, strict=True):
        is_lower = sum(clef.certainty for clef in clefs if clef.name == "G8") > 0.7 * len(clefs)
        for clef in clefs:
            clef.name = "G8" if is_lower and staffing.parts[part].name != KEYBOARD else "G"


def alteration(key: int, pitch: int) -> int:
    """Semitones that a key signature adds to a pitch in scale steps."""
    place = SHARPS.index(pitch % 7)
    return int(place < key) - int(6 - place < -key)


def signature_in(symbols: list[Symbol]) -> list[Symbol]:
    """The accidentals at the head of a bar that belong to no note."""
    heads = [each for each in symbols if each.group == "head"]
    start = min(
        (each.x for each in symbols if each.group in ("head", "rest") and each.strength > 0.5), default=1e9
    )
    signature = []
    for sign in symbols:
        if sign.group == "accidental" and sign.x < start and abs(sign.step) < 8:
            gap = min((h.x - sign.x for h in heads if h.x > sign.x and abs(h.y - sign.y) < 2.5), default=1e9)
            if sign.chance("in key") > (0.85 if gap < 1.9 * SPACE else 0.5 if gap < 4 * SPACE else 0.1):
                signature.append(sign)
    return signature


def find_keys(bars: list[PrintedBar], staffing: Staffing) -> list[list[int]]:
    """The key of each staff in each bar."""
    seen: list[list[Signature]] = [[] for _ in staffing.places]
    clefs = [TREBLE] * len(seen)
    for index, bar in enumerate(bars):
        lines = staffing.lines[id(bar.system)]
        for staves, governed in ((bar.staves, index), (bar.after, index + 1)):
            signatures = [signature_in(symbols) for symbols in staves]
            costs = []
            for line, symbols, signature in zip(lines, staves, signatures, strict=False):
                changes = [(s.x, clef) for s in symbols if s.group == "clef" and (clef := clef_of(s))]
                in_force = [clef for x, clef in changes if signature and x < signature[-1].x]
                costs.append(_costs(signature, [clefs[line], *in_force][-1]))
                clefs[line] = changes[-1][1] if changes else clefs[line]
            if governed == index and bar.begins_system:
                is_headed = bool(bar.of("clef"))  # some lead sheets print clef and key only once
                is_double = index and (before := bars[index - 1].closing) and before.name != "single"
                change = 0 if bar.begins_movement else _UNANNOUNCED_CHANGE / (2 if is_double else 1)
            else:
                is_headed = _is_change(signatures, bar.opening.name if bar.opening else "")
                change = _ANNOUNCED_CHANGE
            if is_headed:
                shared = np.mean(costs, axis=0) * (_OTHER_STAVES if len(costs) < 4 else _OTHER_STAVES / 2)
                for line, own in zip(lines, costs, strict=True):
                    seen[line].append(
                        Signature(governed, own + shared * (2 if len(costs) == 2 else 1), change)
                    )
    keys = [_likeliest(signatures, len(bars)) for signatures in seen]
    return [[keys[line][index] for line in staffing.lines[id(bar.system)]] for index, bar in enumerate(bars)]


def _is_change(signatures: list[list[Symbol]], barline: str) -> bool:
    signs = [sign for signature in signatures for sign in signature]
    is_plain = sum(sign.chance("in key") for sign in signs) > (0.9 if barline == "single" else 0.5) * len(
        signatures
    )
    return is_plain and sum(map(bool, signatures)) > len(signatures) / 2


def _costs(signature: list[Symbol], clef: int) -> NDArray[np.float64]:
    costs = []
    for key in KEYS:
        kind, letters = ("sharp", SHARPS[:key]) if key >= 0 else ("flat", SHARPS[key:])
        wanted, cost = set(letters), 0.0
        for sign in sorted(signature, key=lambda sign: sign.name != kind):
            letter = (clef + sign.step) % 7
            if letter in wanted:
                wanted.remove(letter)
                cost += 0 if sign.name == kind else _OTHER_KIND + sign.certainty * (sign.name == "natural")
            elif sign.name != "natural":  # naturals cancel the key before
                cost += _EXTRA * sign.strength
        count = sum(sign.name == kind for sign in signature)
        by_count = 0.8 + _EXTRA * (abs(count - abs(key)) + len(signature) - count)  # should the clef be wrong
        costs.append(min(cost + _MISSING * len(wanted), by_count))
    return np.array(costs)


def _likeliest(signatures: list[Signature], bar_count: int) -> list[int]:
    """The key in each bar, by the Viterbi algorithm."""
    total, totals = np.zeros(len(KEYS)), []
    for signature in signatures:
        total = np.minimum(total, total.min() + signature.change) + signature.costs
        totals.append(total)
    keys, end, key, change = [0] * bar_count, bar_count, 0, -1.0
    for signature, total in zip(reversed(signatures), reversed(totals), strict=True):
        if total[key] > total.min() + change:
            key = int(total.argmin())
        keys[signature.bar : end] = [KEYS[key]] * (end - signature.bar)
        end, change = signature.bar, signature.change
    return keys


def transpositions(keys: list[int], line_count: int) -> list[int | None]:
    """Semitones from each staff's written notes to their sound, going by their keys. None if unknown."""
    if line_count < 3:
        return [0] * len(keys)
    concert = Counter([*reversed(keys), keys[-1]]).most_common(1)[0][0]
    if line_count < _ORCHESTRA:
        return [_TRANSPOSITIONS.get(key - concert, 0) for key in keys]
    # Horns and trumpets are written without a key, whatever their crook.
    return [0 if key == concert else _TRANSPOSITIONS.get(key - concert) if key else None for key in keys]
