#!/usr/bin/env python3
"""Follow a folder of cases with each mechanism switched off in turn, and check confidence against the truth.

With --other-music, each score also hears ten minutes of the other cases, or of the recordings that are
named, after the opening of its own.
With --warm-up, it hears scales, arpeggios, tuning and noodling there, in three keys.
With --earlier, each case also runs with another recording of its piece as the reference.
"""

import argparse
import functools
from itertools import pairwise
from pathlib import Path

import bench_cases
import numpy as np

from follower import Follower, Recording, learn_take, load_score
from follower.activations import BANDS, OUTPUTS
from follower.alignment.position_log import PositionLog
from follower.evaluation.metrics import evaluate, metrics_of
from follower.evaluation.truth import read_truth
from follower.features.frames import Frames
from follower.note_network.inference import NoteNetwork
from follower.observation.parameters import ObservationParameters
from follower.pages.page_map import PageMap
from follower.position import FRAMES_PER_SECOND
from follower.reference.synthesis import Sounded, synthesize
from follower.tracking.parameters import Parameters

BARS_A_PAGE = 12
VARIANTS = {
    "all": {},
    "no smoothing": {"parameters": Parameters(lag=0.0)},
    "no tempo stretch": {"parameters": Parameters(stretch=0.0)},
    # Held sound carries the cost alone. Onsets keep just enough weight to offer a start.
    "no onset emphasis": {"observation": ObservationParameters(onset_weights=(1e-6,) * 5, held_weight=0.3)},
}
METRICS = ("within_0.3_beat", "within_1_beat", "within_100_ms", "turns_on_time", "turns_due", "wrong_turns")
CONFIDENCES = (0, 0.2, 0.5, 0.8, 0.95, 0.99, 1.01)
OPENING_S, OTHER_S, EXCERPT_S = 20, 600, 60
RATE = 48_000


@functools.cache
def heard(audio):
    """Rows of activations and a level. They do not depend on the score, so they are computed once."""
    with Recording(audio) as recording:
        return activations_of(recording.blocks(), recording.rate)


def activations_of(blocks, rate):
    frames, network = Frames(rate), NoteNetwork()
    blocks = [frames.feed(block) for block in blocks]
    rows = [np.c_[network.feed(features).reshape(-1, OUTPUTS * BANDS), levels] for features, levels in blocks]
    return np.concatenate(rows)


def follow(score, activations, **options):
    pages = PageMap(tuple(range(1, len(score.bars) + 1, BARS_A_PAGE)), len(score.bars))
    follower = Follower(score, RATE, pages=pages, **options)
    evidence, positions = follower._listener.observations._evidence, []
    for rows in np.array_split(activations, len(activations) // 500 + 1):
        odds = np.ascontiguousarray(rows[:, :-1]).reshape(-1, OUTPUTS, BANDS)
        positions += follower._follow(evidence.feed(odds, rows[:, -1]))
    return pages, positions


def measure(name, cases, options_of):
    runs, beliefs = [], []
    for case, score in cases:
        pages, positions = follow(score, heard(case.audio), **options_of(case, score))
        log = PositionLog(positions)
        runs.append(evaluate(score, pages, read_truth(case.truth, score), log))
        for take in runs[-1].takes:
            shown = np.maximum(np.searchsorted(log.times, take.times, side="right") - 1, 0)
            beliefs.append(np.c_[log.confidences[shown], take.beats <= 1])
    metrics = metrics_of(runs)
    print(f"{name:<20}", *(f"{key} {metrics[key]:.3g}" for key in METRICS), flush=True)
    return np.concatenate(beliefs)


def calibration(beliefs):
    group = np.digitize(beliefs[:, 0], CONFIDENCES) - 1
    for index in np.unique(group):
        said, right = beliefs[group == index].mean(axis=0)
        count = np.count_nonzero(group == index)
        print(
            f"confidence from {CONFIDENCES[index]:<4}: {count:6} onsets, {said:.3f} said, {right:.3f} right"
        )


def turns_in(positions):
    """The turns while something plays, and those in a halt, where a page that was turned ahead comes back."""
    halted = [after.halted for before, after in pairwise(positions) if before.page != after.page]
    return np.bincount(np.array(halted, int), minlength=2)


def summary(turns, frames):
    return f"{turns[0]} turns, and {turns[1]} in halts, in {frames / FRAMES_PER_SECOND / 60:.0f} minutes"


def other_music(cases, recordings=(), **options):
    turns, following, frames = 0, 0, 0
    opening, excerpt, other = (seconds * FRAMES_PER_SECOND for seconds in (OPENING_S, EXCERPT_S, OTHER_S))
    for index, (case, score) in enumerate(cases):
        audios = recordings or [each.audio for each, _ in cases]
        audios = [*audios[index % len(audios) :], *audios[: index % len(audios)]]
        others = [heard(audio)[:excerpt] for audio in audios if audio != case.audio]
        activations = np.concatenate([heard(case.audio)[:opening], *others])[: opening + other]
        positions = follow(score, activations, **options)[1][opening + FRAMES_PER_SECOND :]
        turns += turns_in(positions)
        following += sum(position.state == "following" for position in positions)
        frames += len(positions)
    print(f"other music: {summary(turns, frames)}, `following` for {following / frames:.1%}")


@functools.cache
def warming_up(tonic):
    """Each exercise follows a pause of 3 s."""
    rng, notes, now = np.random.default_rng(tonic), [], 0.0
    scale = (48 + tonic + np.add.outer([0, 12, 24], [0, 2, 4, 5, 7, 9, 11])).ravel()
    arpeggio = scale.reshape(3, 7)[:, [0, 2, 4]].ravel()
    noodling = scale[np.abs(np.cumsum(rng.integers(-3, 4, 50)) % 40 - 20)]
    exercises = (
        (np.r_[scale, scale[::-1]], [0.16], (0, -12)),
        ([69, 69, 62, 69, 76, 69], [0.6, 1.2], (0,)),
        (np.tile(np.r_[arpeggio, arpeggio[::-1]], 2), [0.2], (0,)),
        (noodling, [0.15, 0.15, 0.3, 0.6], (0,)),
    )
    for pitches, steps, hands in exercises:
        now += 3
        for pitch, step in zip(pitches, rng.choice(steps, len(pitches)), strict=True):
            notes += [Sounded(now, now + 0.95 * step, pitch + hand, 75, 0) for hand in hands]
            now += step
    sound = np.concatenate(list(synthesize(notes, RATE)))
    sound += rng.normal(0, sound.std() / 50, len(sound)).astype(np.float32)
    return activations_of([sound[:, None]], RATE)


def warm_up(cases, **options):
    turns, moved, opening = 0, [], OPENING_S * FRAMES_PER_SECOND
    for index, (case, score) in enumerate(cases):
        for tonic in range(index % 4, 12, 4):
            activations = np.concatenate([heard(case.audio)[:opening], warming_up(tonic)])
            positions = follow(score, activations, **options)[1][opening + 2 * FRAMES_PER_SECOND :]
            turns += turns_in(positions)
            moved += [abs(position.bar - positions[0].bar) > 1 for position in positions]
    print(f"warming up: {summary(turns, len(moved))}, over a bar away for {np.mean(moved):.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    bench_cases.add_arguments(parser)
    parser.add_argument("--other-music", type=Path, nargs="*", metavar="RECORDING")
    parser.add_argument("--warm-up", action="store_true")
    parser.add_argument("--earlier", type=Path, help="a folder of CASE.wav")
    arguments = parser.parse_args()
    cases = [(case, load_score(case.score)) for case in bench_cases.files_of(arguments)]
    beliefs = {
        name: measure(name, cases, lambda *_, options=options: options) for name, options in VARIANTS.items()
    }
    if folder := arguments.earlier:
        measure(
            "an earlier take",
            cases,
            lambda case, score: {"reference": learn_take(score, folder / f"{case.name}.wav")},
        )
    calibration(beliefs["all"])
    if arguments.other_music is not None:
        other_music(cases, arguments.other_music)
    if arguments.warm_up:
        warm_up(cases)


if __name__ == "__main__":
    main()
