"""Makes seeded scores, synthesizes performances of them, and follows those."""

import random
from dataclasses import replace

import numpy as np

from follower.core.follow import Follower
from follower.demo.performance import perform
from follower.pages.page_map import PageMap
from follower.reference.synthesis import synthesize
from follower.score.model import Bar, Note, Part, Score

RATE = 16_000
BARS_A_PAGE = 4
RHYTHMS = ((1, 1, 1, 1), (0.5,) * 8, (1, 0.5, 0.5, 2), (1.5, 0.5, 1, 1), (0.5, 0.5, 1, 0.5, 0.5, 1))
MAJOR = [pitch for pitch in range(36, 88) if pitch % 12 in (0, 2, 4, 5, 7, 9, 11)]


def tune(seeds, program=0, **fields):
    """A bar of melody and bass for each seed, so equal seeds give equal bars. The hands are two parts."""
    notes = []
    for index, seed in enumerate(seeds):
        chance = random.Random(seed)
        place, step = 4.0 * index, chance.randrange(16, 26)
        for beat in (0, 1, 2):
            notes.append(Note(place + beat, 1 + (beat == 2), chance.choice(MAJOR[3:13]), part=1))
        for length in chance.choice(RHYTHMS):
            notes.append(Note(place, length, MAJOR[step]))
            place, step = place + length, min(max(step + chance.choice((-3, -2, -1, 1, 2, 3)), 14), 29)
    bars = tuple(Bar(str(index + 1), 4.0 * index, 4.0) for index in range(len(seeds)))
    parts = (Part("Right", program), Part("Left", program))
    notes.sort(key=lambda note: note.start)
    return replace(Score("Tune", parts, bars, tuple(notes), tempos=((0.0, 132.0),)), **fields)


def pages(score):
    return PageMap(tuple(range(1, len(score.bars) + 1, BARS_A_PAGE)), len(score.bars))


def hiss(seconds, level=3e-4):
    return np.random.default_rng(1).normal(0, level, int(seconds * RATE)).astype(np.float32)


def sound_of(score, cents=0.0, **how):
    performance = perform(score, 7, **{"begin": 0.3} | how)
    samples = np.concatenate(list(synthesize(performance.notes, RATE, cents)))
    return samples + hiss(len(samples) / RATE + 1)[: len(samples)], performance.truth


class FollowedRun:
    """A Follower of one score, with every position that it has given."""

    def __init__(self, score, **options):
        self.score = score
        self.follower = Follower(score, RATE, pages=pages(score), **options)
        self.positions = []

    def hear(self, samples):
        heard = self.follower.feed(samples)
        self.positions += heard
        return heard

    def play(self, score=None, after=0.0, **how):
        """The share of onsets, from `after` seconds on, at which the place shown is within a beat."""
        samples, truth = sound_of(score or self.score, **how)
        return self.accuracy(self.hear(samples), truth, after)

    @staticmethod
    def accuracy(heard, truth, after=0.0):
        onsets = [onset for onset in truth if onset.time >= truth[0].time + after]
        shown = [heard[int(onset.time * 50) + 5].quarters for onset in onsets]
        return np.mean(
            [at is not None and abs(at - o.quarters) <= 1 for at, o in zip(shown, onsets, strict=True)]
        )

    @property
    def turns(self):
        seen = [position.page for position in self.positions]
        return [page for before, page in zip([None, *seen], seen, strict=False) if page != before]
