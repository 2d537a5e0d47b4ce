"""A simulated performance of any score, with rubato, dynamics and slips, and the true time of each onset."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, groupby
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower.demo import SCORE_PATH
from follower.errors import FollowerError
from follower.reference.synthesis import Sounded, synthesize
from follower.score.load import load_score
from follower.score.model import EPSILON, Note, Ornament, Score
from follower.score.route import Route, played_order

DEMO_SEED = 1725
UNMARKED_TEMPO = 100.0
QUICK_NOTE = 0.07  # seconds for a grace note, or one note of an ornament
ROLL = 0.03  # seconds between the notes of a rolled chord
UNEVENNESS = 0.006  # seconds between fingers
PHRASE_QUARTERS = 12
FERMATA_STRETCH = 1.8
STEP = 0.25  # quarters between changes of tempo


class Onset(NamedTuple):
    time: float  # seconds
    quarters: float  # in written order
    bar: int  # written, from 1
    offset: float


@dataclass(frozen=True)
class Performance:
    notes: tuple[Sounded, ...]  # by start
    truth: tuple[Onset, ...]  # one for each place where notes begin, as often as it is played


def perform(
    score: Score,
    seed: int,
    *,
    route: Route | None = None,
    tempo: float | None = None,
    rubato: float = 0.08,
    slips: float = 0.02,
    first_bar: int = 1,
    last_bar: int | None = None,
    transpose: int = 0,
    begin: float = 1.0,
) -> Performance:
    """Play along a route, from the first pass through `first_bar` to the next end of `last_bar`.

    `tempo` is in quarters a minute, by default the score's first. `rubato` is the share by which it sways,
    and `slips` the share of notes that are wrong or left out. `begin` is the silence before, in seconds.
    """
    random = Random(seed)
    spans = _trimmed(played_order(score, route), score, first_bar, last_bar)
    tempo = tempo or (score.tempos[0][1] if score.tempos else UNMARKED_TEMPO)
    starts = [note.start for note in score.notes]
    notes: list[Sounded] = []
    truth = []
    for (start, end), places, times in _tempo_maps(score, spans, 60 / tempo, rubato, begin, random):
        written = score.notes[bisect_left(starts, start - EPSILON) : bisect_left(starts, end - EPSILON)]
        for place, group in groupby(written, key=lambda note: note.start):
            time, bar = float(np.interp(place, places, times)), score.bar_at(place)
            truth.append(Onset(time, place, bar, place - score.bars[bar - 1].start))
            loudness = 70 + 12 * math.sin(math.pi * place / PHRASE_QUARTERS)
            rolled = 0
            for note in sorted(group, key=lambda note: note.pitch):
                slip = random.choice((-2, -1, 1, 2, None)) if random.random() < slips else 0
                if slip is None:
                    continue
                struck = time + rolled * ROLL + random.gauss(0, UNEVENNESS) - note.grace * QUICK_NOTE
                rolled += note.rolled
                held = (float(np.interp(note.end, places, times)) - time) * random.uniform(0.85, 0.98)
                velocity = round(loudness + random.gauss(0, 4)) + (6 if note.staff == 1 else -4)
                program = score.parts[note.part].program
                notes += [
                    Sounded(on, off, pitch + slip + transpose, velocity, program)
                    for on, off, pitch in _strokes(note, max(struck, 0.0), max(held, QUICK_NOTE))
                    if 0 <= pitch + slip + transpose <= 127
                ]
    return Performance(tuple(sorted(notes, key=lambda note: note.start_s)), tuple(truth))


def demo_performance() -> Performance:
    """The bundled piece, with its first repeat taken and its second left out."""
    return perform(load_score(SCORE_PATH), DEMO_SEED, route=Route(skip=("32",)))


def demo_recording(rate: int) -> Iterator[NDArray[np.float32]]:
    """The demo performance as blocks of mono samples."""
    return synthesize(demo_performance().notes, rate)


def _trimmed(
    spans: list[tuple[float, float]], score: Score, first_bar: int, last_bar: int | None
) -> list[tuple[float, float]]:
    """The spans from the first pass through `first_bar` to the next end of `last_bar`."""
    first = score.bars[first_bar - 1].start
    last = math.inf if last_bar is None else score.bars[last_bar - 1].end
    kept: list[tuple[float, float]] = []
    for start, end in spans:
        if not kept:
            if not start - EPSILON <= first < end - EPSILON:
                continue
            start = first
        if start + EPSILON < last <= end + EPSILON:
            return [*kept, (start, last)]
        kept.append((start, end))
    if not kept:
        raise FollowerError(f"the route does not pass through bar @{first_bar}")
    return kept


def _tempo_maps(
    score: Score, spans: list[tuple[float, float]], beat: float, rubato: float, time: float, random: Random
) -> Iterator[tuple[tuple[float, float], NDArray[np.float64], NDArray[np.float64]]]:
    """Each span with a grid of places and their times. The tempo sways by phrase, drifts, and slows last."""
    drift = 0.0
    for index, (start, end) in enumerate(spans):
        places = np.append(np.arange(start, end - EPSILON, STEP), end)
        sway = np.cos(2 * np.pi * places[:-1] / PHRASE_QUARTERS)
        for step in range(len(sway)):
            drift = 0.95 * drift + random.gauss(0, 0.2)
            sway[step] += drift
        if index == len(spans) - 1:
            sway += np.clip(4 - (end - places[:-1]) / 1.5, 0, None)
        seconds = np.diff(places) * beat * np.exp(rubato * sway)
        for held, released in score.fermatas:
            seconds[(places[:-1] >= held) & (places[:-1] < released)] *= FERMATA_STRETCH
        times = time + np.append(0.0, np.cumsum(seconds))
        yield (start, end), places, times
        time = float(times[-1])


def _strokes(note: Note, start: float, length: float) -> Iterator[tuple[float, float, int]]:
    """The start, end and pitch of each sound that a note and its ornament make."""
    quick = int(length / QUICK_NOTE) - 1
    if note.ornament in (Ornament.TRILL, Ornament.TREMOLO):
        pitches = cycle((note.pitch, *note.neighbours))
        figure = [next(pitches) for _ in range(quick)]
    else:
        figure = [pitch for neighbour in note.neighbours for pitch in (note.pitch, neighbour)][
            : max(quick, 0)
        ]
    for order, pitch in enumerate(figure):
        yield start + order * QUICK_NOTE, start + (order + 0.95) * QUICK_NOTE, pitch
    yield start + len(figure) * QUICK_NOTE, start + length, note.pitch
