"""Chooses who plays an invented piece, and mixes their sound."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import noises
import numpy as np
from instruments import sampled, struck, sustained
from music import Voice, log_uniform, passage, pick

HANDS = ((24, 55), (40, 67), (55, 84), (60, 100), (48, 76), (33, 62))
PLUCKED = (2, 4, 6, 6, 11, 12, 24, 25, 45, 46)  # General MIDI programs, from 0
ORGANS = (19, 19, 19, 20, 16, 21)
# Program, lowest and highest pitch
STRINGS = ((40, 55, 96), (40, 55, 88), (40, 60, 90), (41, 48, 80), (42, 36, 72), (42, 36, 64), (43, 28, 55))
WINDS = (
    (56, 55, 82), (57, 40, 67), (60, 41, 74), (65, 49, 80), (66, 44, 75), (68, 58, 88), (69, 52, 80),
    (70, 34, 67), (71, 50, 88), (73, 60, 96), (74, 60, 90), (58, 28, 55),
)  # fmt: skip
SINGERS = ((60, 82), (53, 74), (47, 69), (40, 62))
SECTIONS = ((62, 93), (55, 81), (48, 74), (36, 62))  # violins to cellos
TIMPANI = 47


class Player(NamedTuple):
    """A soloist or a section."""

    instrument: Callable
    voices: tuple[int, ...]
    octave: int = 0  # from the voices as written for others
    db: float = 0.0
    rests: bool = False  # whether it sits out a part of the piece


class Ensemble:
    def __init__(self, rng):
        self.rng, self.voices, self.players = rng, [], []
        self.spread, self.homophonic = rng.uniform(0.005, 0.022), 0.25
        self.sinking, self.decay_s = 0.0, (0.3, 3.0)
        self.percussion = False

    def add(self, instrument, voices, db=0.0, rests=False):
        indices = tuple(range(len(self.voices), len(self.voices) + len(voices)))
        self.voices += voices
        self.players.append(Player(instrument, indices, 0, db + self.rng.normal(0, 3), rests))

    def hands(self):
        chosen = self.rng.choice(HANDS, pick(self.rng, [1, 2, 2, 2, 3, 3]), replace=False).tolist()
        return [Voice(*compass, "keys") for compass in chosen]

    def add_piano(self, db=0.0):
        self.add(partial(_piano, program=pick(self.rng, [0, 0, 0, 0, 1])), self.hands(), db)

    def add_guitar(self, db=0.0):
        program = pick(self.rng, [24, 24, 25, 25, 26, 27, None, None, None])
        instrument = partial(sampled, program=program) if program else partial(struck, guitar=True)
        self.add(instrument, [Voice(40, 76, pick(self.rng, ["strummed", "picked"]))], db)

    def add_soloist(self, db=0.0, among=STRINGS + STRINGS + WINDS):
        program, *compass = pick(self.rng, among)
        self.add(self.melodic(program), [Voice(*compass, "line")], db)

    def add_singers(self, compass, players, db=0.0):
        if self.rng.random() < (0.35 if players > 1 else 0.15):
            vibrato = pick(self.rng, [0, 20, 45])
            instrument = partial(sampled, program=pick(self.rng, [52, 52, 53]), vibrato=vibrato)
        else:
            instrument = partial(sustained, family="sung", players=players)
        self.add(instrument, [Voice(*compass, "sung")], db)

    def melodic(self, program, players=1):
        bowed = program < 52
        if self.rng.random() < 0.45 and program not in (44, 45):
            return partial(sustained, family="bowed" if bowed else "blown", players=players)
        vibrato = pick(self.rng, [0, 0, 12, 25] if bowed else [0, 0, 8])
        return partial(sampled, program=program, players=min(players, 2), vibrato=vibrato)


def piano(ensemble):
    ensemble.add_piano()
    ensemble.spread = ensemble.rng.uniform(0.003, 0.014)


def plucked(ensemble):
    if ensemble.rng.random() < 0.5:
        ensemble.add_guitar()
    else:
        ensemble.add(partial(sampled, program=pick(ensemble.rng, PLUCKED)), ensemble.hands())


def organ(ensemble):
    rng = ensemble.rng
    pipes = partial(sustained, family="organ")
    instrument = pipes if rng.random() < 0.5 else partial(sampled, program=pick(rng, ORGANS))
    ensemble.add(instrument, [Voice(*compass, "line") for compass in SECTIONS[: rng.integers(2, 5)]])
    ensemble.decay_s = 0.8, 4.5


def solo(ensemble):
    if ensemble.rng.random() < 0.25:
        ensemble.add_singers(pick(ensemble.rng, SINGERS), 1)
    else:
        ensemble.add_soloist()


def duo(ensemble):
    ensemble.add_piano()
    ensemble.add_soloist()


def chamber(ensemble):
    rng = ensemble.rng
    among = pick(rng, [STRINGS, WINDS, STRINGS + WINDS])
    for index in range(rng.integers(2, 6)):
        ensemble.add_soloist(-rng.uniform(4, 11) if index == 2 else 0, among)  # a quiet inner line
    ensemble.homophonic = 0.45


def song(ensemble):
    rng = ensemble.rng
    ensemble.add_singers(pick(rng, SINGERS), 1)
    pick(rng, [ensemble.add_piano, ensemble.add_guitar])(-rng.uniform(0, 9))


def choir(ensemble):
    rng = ensemble.rng
    for compass in SINGERS[rng.integers(2) :]:
        ensemble.add_singers(compass, pick(rng, [1, 3, 4, 5]))
    if rng.random() < 0.3:
        ensemble.add_piano(-3)
    else:
        ensemble.sinking = -rng.uniform(0, 1.5)
    ensemble.spread, ensemble.homophonic, ensemble.decay_s = rng.uniform(0.01, 0.03), 0.6, (0.6, 4.0)


def orchestra(ensemble):
    """Strings or a wind band in four lines, which others double at the unison or the octave."""
    rng = ensemble.rng
    band = rng.random() < 0.15
    for index, compass in enumerate(SECTIONS):
        programs = [71, 61, 60, 57] if band else [48] * 6 + [49, 44, 45] + [(40, 40, 41, 42)[index]] * 3
        inner = -rng.uniform(0, 7) if index in (1, 2) else 0
        section = ensemble.melodic(pick(rng, programs), pick(rng, [3, 4, 5]))
        ensemble.add(section, [Voice(*compass, "line")], inner, rests=rng.random() < 0.25)
    if rng.random() < 0.7:
        ensemble.players.append(Player(ensemble.melodic(43, 3), (3,), -1, rng.normal(-3, 3)))
    for _ in range(pick(rng, [0, 1, 2, 3, 4, 6])):
        (program, low, high), voice = pick(rng, WINDS), pick(rng, [0, 0, 1, 2, 3])
        instrument, db = ensemble.melodic(program, pick(rng, [1, 2])), rng.normal(-3, 4)
        octave = round((low + high - sum(SECTIONS[voice])) / 24)
        if rng.random() < 0.3:
            ensemble.add(instrument, [Voice(low, high, "sung")], db, rests=True)
        else:
            ensemble.players.append(Player(instrument, (voice,), octave, db, rests=True))
    if rng.random() < 0.3:
        ensemble.add(partial(sampled, program=TIMPANI), [Voice(40, 52, "line")], -3, rests=True)
    if rng.random() < 0.1:
        ensemble.add_piano(3)
    ensemble.percussion = rng.random() < 0.3
    ensemble.spread, ensemble.homophonic, ensemble.decay_s = rng.uniform(0.006, 0.02), 0.45, (0.7, 2.5)


SHARES = {
    piano: 0.40, plucked: 0.04, organ: 0.03, solo: 0.08, duo: 0.05, chamber: 0.12, song: 0.07, choir: 0.05,
    orchestra: 0.16,
}  # fmt: skip


def choose(rng, kind=None):
    ensemble = Ensemble(rng)
    (kind or rng.choice(list(SHARES), p=list(SHARES.values())))(ensemble)
    return ensemble


def perform(rng, ensemble, spans, studio):
    """Dry sound with music in each span of seconds, and the notes in it."""
    voices, seconds = ensemble.voices, studio.length / studio.rate
    written = [n for span in spans for n in passage(rng, *span, voices, ensemble.spread, ensemble.homophonic)]
    cents = rng.uniform(-30 - ensemble.sinking * seconds, 30)
    sound, played = np.zeros(studio.length, np.float32), []
    for player in ensemble.players:
        rest = rng.uniform(-4, seconds), rng.uniform(2, 9) * player.rests
        lag = rng.normal(0, ensemble.spread / 2) * (len(ensemble.players) > 2)
        notes = [
            note._replace(start=note.start + lag, end=note.end + lag, pitch=note.pitch + 12 * player.octave)
            for note in written
            if note.voice in player.voices
            and not 0 <= note.start - rest[0] < rest[1]
            and 24 <= note.pitch + 12 * player.octave <= 108
        ]
        tuning = cents + rng.normal(0, 5) * (len(ensemble.players) > 1)
        track = player.instrument(rng, notes, studio._replace(cents=tuning, sinking=ensemble.sinking))
        if (level := track.std()) > 5e-5:  # else the soundfont has no sound for these notes
            sound += track * np.float32(10 ** (player.db / 20) / level)
            played += notes
    if ensemble.percussion:
        beats = sorted({note.written_start for note in played})
        sound += noises.percussion(rng, beats, studio) * (sound.std() * log_uniform(rng, 0.2, 1.5))
    return sound, played


def _piano(rng, notes, studio, program):
    track = struck(rng, notes, studio) if rng.random() < 0.25 else sampled(rng, notes, studio, program)
    if rng.random() < 0.4:
        track += noises.action(rng, notes, studio) * (track.std() * log_uniform(rng, 0.03, 0.4))
    return track
