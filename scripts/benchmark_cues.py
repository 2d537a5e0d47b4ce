#!/usr/bin/env python3
"""How late cues fire, and how often they fire for a bar that is not played.

Each recording is followed with a cue on every barline that has a note. Then it is cut just before some of
those bars: once to silence, and once to a vamp, which plays the two bars before ten times.
"""

import argparse
import csv

import bench_cases
import numpy as np

from follower import Follower, Recording, load_score
from follower.pages.cues import Cue, CueTracker

CUTS, RUN_UP_BARS, VAMPS = 4, 6, 10
EARLY_S, FADE_S = 0.05, 0.03  # a chord's first note may come before its stated time


def fired(score, rate, samples, bars, start=1):
    """The time and the bar of each cue that fires."""
    cues = CueTracker(score, [Cue(str(bar), score.bars[bar - 1].start) for bar in bars], start)
    positions = Follower(score, rate, start=start).feed(samples)
    return [(position.time, int(cue.name)) for position in positions for cue in cues.update(position)]


def chord(score, bar):
    return {note.pitch for note in score.notes if abs(note.start - score.bars[bar - 1].start) < 1e-6}


def excerpt(samples, rate, start, end):
    part = samples[int((start - EARLY_S) * rate) : int((end - EARLY_S) * rate)].copy()
    fade = np.linspace(0, 1, int(FADE_S * rate))
    part[: len(fade)] *= fade
    part[-len(fade) :] *= fade[::-1]
    return part


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    bench_cases.add_arguments(parser)
    rng = np.random.default_rng(0)
    delays, broken_off, vamped, alike = [], [], [], []
    for case in bench_cases.files_of(parser.parse_args()):
        score = load_score(case.score)
        with Recording(case.audio) as recording:
            rate, samples = recording.rate, np.concatenate(list(recording.blocks())).mean(axis=1)
        rows = csv.DictReader(case.truth.read_text().splitlines())
        times, bars = np.array(
            [(row["time"], row["bar"]) for row in rows if not float(row["offset"])], float
        ).T
        bars = bars.astype(int)
        cues = fired(score, rate, samples, set(bars.tolist()))
        for time, bar in zip(times, bars, strict=True):
            delays.append(min((at - time for at, cue in cues if cue == bar), key=abs, default=np.inf))
        straight = np.flatnonzero(bars[RUN_UP_BARS:] - bars[:-RUN_UP_BARS] == RUN_UP_BARS)
        for first in rng.permutation(straight)[:CUTS]:
            last = first + RUN_UP_BARS
            room = np.tile(samples[: rate // 2], 4)
            run_up = np.r_[room, excerpt(samples, rate, times[first], times[last])]
            vamp = np.tile(excerpt(samples, rate, times[last - 2], times[last]), VAMPS - 1)
            for results, ending in ((broken_off, room), (vamped, np.r_[vamp, room])):
                results.append(len(fired(score, rate, np.r_[run_up, ending], [bars[last]], int(bars[first]))))
            alike.append(chord(score, bars[last]) == chord(score, bars[last - 2]))
    delays, vamped, alike = np.array(delays), np.array(vamped), np.array(alike)
    timely = delays[np.abs(delays) < 4]
    low, median, high = 1000 * np.percentile(timely, [5, 50, 95])
    print(f"{len(timely)} of {len(delays)} cues fired")
    print(f"delay: median {median:.0f} ms, 90% from {low:.0f} to {high:.0f} ms")
    print(f"false cues: {sum(broken_off)} in {len(broken_off)} breaks")
    for counts, how in ((vamped[~alike], "unlike"), (vamped[alike], "with the same notes as")):
        print(f"false cues: {counts.sum()} in {VAMPS * len(counts)} vamps that begin {how} the cue's bar")


if __name__ == "__main__":
    main()
