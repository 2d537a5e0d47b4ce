"""Checks the arguments of the Python API. Each function returns a usable value or raises FollowerError."""

import math
import os
from collections.abc import Iterable, Mapping
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from follower.errors import FollowerError
from follower.features.pitch import MOST_TRANSPOSITION, PITCHES
from follower.inputs.midi_block import MIDI_RATE, MidiBlock
from follower.pages.page_map import PageMap, default_pages, named_pages
from follower.reference.earlier import EarlierTake
from follower.reference.rendering import Progress
from follower.score.model import Part, Score
from follower.score.names import find_bar, find_part
from follower.score.route import Repeats, Route

RATES = range(4_000, 768_001)
MOST_CHANNELS = 1024

Parts = Iterable[int | str | Part] | int | str | Part | None
Pages = PageMap | Iterable[str | int] | None


def _refusal(rule: str, value: object) -> FollowerError:
    return FollowerError(f"{rule}, not {' '.join(f'{value!r:.60}'.split())}")


def _number(value: object, rule: str, least: float = -math.inf, most: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise _refusal(rule, value)
    if not (abs(cast(float, value)) < 1e18 and least <= float(value) <= most):
        raise _refusal(rule, value)
    return float(value)


def whole(value: object, rule: str, least: float = -math.inf, most: float = math.inf) -> int:
    """`rule` says what is wanted, and begins the message."""
    number = _number(value, rule, least, most)
    if not number.is_integer():
        raise _refusal(rule, value)
    return int(number)


def _is_list(value: object) -> bool:
    is_single = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_single


def score(value: object) -> Score:
    if not isinstance(value, Score):
        raise _refusal("the score must come from load_score(path)", value)
    return value


def rate(value: object) -> int:
    rule = f"the sample rate must be a whole number from {RATES[0]} to {RATES[-1]} Hz"
    return whole(value, rule, RATES[0], RATES[-1])


def input_rate(value: object, midi: bool) -> int:
    """The samples, or the ticks of MIDI, in a second."""
    if midi and value not in (None, MIDI_RATE):
        raise _refusal("MIDI is timed in milliseconds, and needs no rate", value)
    return MIDI_RATE if midi else rate(value)


def pitch(value: object) -> float | None:
    rule = f"the pitch of A must be from {PITCHES[0]:g} to {PITCHES[1]:g} Hz"
    return None if value is None else _number(value, rule, *PITCHES)


def transpose(value: object) -> int | None:
    rule = f"a transposition must be a whole number of semitones, at most {MOST_TRANSPOSITION}"
    return None if value is None else whole(value, rule, -MOST_TRANSPOSITION, MOST_TRANSPOSITION)


def lead(value: object) -> float | None:
    return None if value is None else _number(value, "the lead must be a number of bars from 0", 0)


def route(value: object) -> Route:
    if isinstance(value, str):
        return Route(cast(Repeats, value))
    if not isinstance(value, Route | None):
        raise _refusal("the route must be a Route, or auto, all or none", value)
    return value or Route()


def parts(score: Score, value: Parts) -> tuple[int, ...]:
    """Indexes into `score.parts`, from indexes, names or the parts themselves."""
    last = len(score.parts) - 1

    def index(part: object) -> int:
        if isinstance(part, str):
            return find_part(score, part)
        if isinstance(part, Part):  # two parts may be equal, and still not the same
            part = next((index for index, known in enumerate(score.parts) if known is part), part)
        return whole(part, f"parts must be names, or indexes into score.parts from 0 to {last}", 0, last)

    given = cast(Iterable[object], value) if _is_list(value) else () if value is None else (value,)
    return tuple(sorted(set(map(index, given))))


def bar(score: Score, value: object, movement: int = 1) -> int:
    """The written bar, from its count or its name. A name is looked for first in `movement`."""
    if isinstance(value, str):
        return find_bar(score, value, movement)
    count = whole(value, "a bar must be a whole number, or a name as text")
    if not 1 <= count <= len(score.bars):
        raise FollowerError(f"there is no written bar {count}: the score has {len(score.bars)}")
    return count


def bars(value: object) -> range:
    if not isinstance(value, range) or value.step < 0:
        raise _refusal("the bars must be a rising range, such as range(17, 25)", value)
    return value


def pages(score: Score, value: Pages) -> PageMap:
    if isinstance(value, PageMap):
        firsts, count = value.first_bars, len(score.bars)
        is_whole = _is_list(firsts) and all(isinstance(first, Integral) for first in firsts)
        if not (is_whole and len(firsts) and firsts[0] == 1 and all(a <= b for a, b in pairwise(firsts))):
            raise _refusal("the first bars of a PageMap must rise from 1", firsts)
        if firsts[-1] > count:
            raise FollowerError(f"the PageMap has a page at bar {firsts[-1]}, but the score has {count} bars")
        return value
    if value is not None and not _is_list(value):
        raise _refusal("pages must be a list of their first bars, such as [1, 17, 'B'], or a PageMap", value)
    names = [] if value is None else list(value)
    return named_pages(score, names) if names else default_pages(score)


def reference(score: Score, value: object) -> EarlierTake | None:
    if not isinstance(value, EarlierTake | None):
        raise _refusal("the reference must come from learn_take(score, path)", value)
    if value is not None and value.places[-1] > score.length:
        raise FollowerError("the reference was learned from another score, which is longer than this one")
    return value


def progress(value: Progress | None) -> Progress:
    if value is not None and not callable(value):
        raise _refusal("progress must be a function that takes a number from 0 to 1", value)
    return (lambda _: None) if value is None else value


def path(value: object, what: str) -> str | os.PathLike[str]:
    if not isinstance(value, str | os.PathLike):
        raise _refusal(f"{what} must be the path of a file", value)
    return value


def midi_block(value: object) -> MidiBlock:
    if not isinstance(value, MidiBlock):
        raise _refusal("a follower made with midi=True takes a MidiBlock", value)
    ticks = whole(value.ticks, "a MidiBlock must last a whole number of milliseconds", 0)
    rule = "a MIDI message must be four whole numbers: its millisecond, a status byte and two data bytes"
    if not _is_list(value.messages):
        raise _refusal("the messages of a MidiBlock must be a list", value.messages)
    messages, last = list(value.messages), 0
    for message in messages:
        if not (isinstance(message, tuple | list | np.ndarray) and len(message) == 4):
            raise _refusal(rule, message)
        tick, status, first, second = message
        is_whole = all(isinstance(number, int | np.integer) for number in message)
        if not (is_whole and 0x80 <= status <= 0xFF and 0 <= first < 0x80 and 0 <= second < 0x80):
            raise _refusal(rule, message)
        if not last <= tick < ticks:
            raise _refusal(f"MIDI messages must be in order, and timed within their {ticks} ms", message)
        last = tick
    return MidiBlock(ticks, messages)


def samples(value: ArrayLike | MidiBlock) -> NDArray[Any]:
    if isinstance(value, MidiBlock):
        raise FollowerError("a MidiBlock needs a follower made with midi=True")
    rule = "samples must be floats or signed integers shaped (n,) or (n, channels)"
    try:
        block = np.asarray(value)
    except ValueError:
        raise FollowerError(f"{rule}, not rows of unequal length") from None
    if block.ndim == 0:
        raise _refusal(rule, value)
    if block.ndim > 2 or block.dtype.kind not in "fi" or not 0 < math.prod(block.shape[1:]) <= MOST_CHANNELS:
        raise FollowerError(f"{rule}, not {block.dtype} {block.shape}")
    return block
