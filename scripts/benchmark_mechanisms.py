#!/usr/bin/env python3
"""Follow a folder of cases with each mechanism switched off in turn, and check confidence against the truth.

With --other-music, each score also hears ten minutes of the other cases, after the opening of its own.
With --earlier, each case also runs with another recording of its piece as the reference.
"""

import argparse
import functools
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


@functools.cache
def heard(audio):
    """Rows of activations and a level. They do not depend on the score, so they are computed once."""
    with Recording(audio) as recording:
        frames, network = Frames(recording.rate), NoteNetwork()
        blocks = [frames.feed(block) for block in recording.blocks()]
    rows = [np.c_[network.feed(features).reshape(-1, OUTPUTS * BANDS), levels] for features, levels in blocks]
    return np.concatenate(rows)


def follow(score, activations, **options):
    pages = PageMap(tuple(range(1, len(score.bars) + 1, BARS_A_PAGE)), len(score.bars))
    follower = Follower(score, 48_000, pages=pages, **options)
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


def other_music(cases):
    turns, following, frames = 0, 0, 0
    opening, excerpt, other = (seconds * FRAMES_PER_SECOND for seconds in (OPENING_S, EXCERPT_S, OTHER_S))
    for index, (case, score) in enumerate(cases):
        others = [heard(each.audio)[:excerpt] for each, _ in cases[index + 1 :] + cases[:index]]
        activations = np.concatenate([heard(case.audio)[:opening], *others])[: opening + other]
        positions = follow(score, activations)[1][opening + FRAMES_PER_SECOND :]
        turns += np.count_nonzero(np.diff([position.page for position in positions]))
        following += sum(position.state == "following" for position in positions)
        frames += len(positions)
    minutes = frames / FRAMES_PER_SECOND / 60
    print(f"other music: {turns} turns in {minutes:.0f} minutes, `following` for {following / frames:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    bench_cases.add_arguments(parser)
    parser.add_argument("--other-music", action="store_true")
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
    if arguments.other_music:
        other_music(cases)


if __name__ == "__main__":
    main()
