"""The prior of a scoring: a key, the group that plays, and whether more sounds than is written."""

from follower._support.arrays import Record
from follower._support.jit import inner
from follower.observation.interface import Scoring
from follower.tracking import parameters as fixed

_OCTAVE = 12


@inner
def count_scorings(anchor: Record, groups: int) -> int:
    return int((2 * anchor.most_shift + 1) * (groups + 1))


@inner
def nth_scoring(anchor: Record, groups: int, index: int) -> Scoring:
    """In each key, every group exactly, and then all of them loosely."""
    key, group = divmod(index, groups + 1)
    return int(key - anchor.most_shift), group % groups, group == groups


@inner
def scoring_chance(anchor: Record, groups: int, scoring: Scoring, parameters: Record) -> float:
    """Against that of the last sure scoring. Some far combinations have none."""
    shift, group, loose = scoring
    looseness = min(max(anchor.looseness, parameters.least_loose), parameters.most_loose)
    chance = looseness if loose else 1 - looseness
    if group != anchor.group and group != 0:
        chance *= (parameters.other_group if anchor.key_heard else parameters.first_group) / (groups - 1)
    step = abs(shift - anchor.shift)
    if step == 0:
        return float(chance * (1 - anchor.other_shifts))
    if step == _OCTAVE:  # loose matching takes in octaves already
        return 0.0 if loose else chance * max(anchor.other_shifts, parameters.other_octave) * fixed.OCTAVE_KEY
    if (group > 1 and group != anchor.group) or (loose and abs(shift) > fixed.LOOSE_KEYS):
        return 0.0
    is_near = abs(shift) <= fixed.NEAR_KEYS or step == 1 or step == 2 * _OCTAVE
    return float(chance * anchor.other_shifts * (fixed.NEAR_KEY if is_near else fixed.FAR_KEY))
