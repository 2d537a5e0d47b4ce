#!/usr/bin/env python3
"""Time each 20 ms block, fed as a microphone would, on a score of 1,500 bars.

The playing starts in the middle, restarts far away twice, and includes a minute of other music,
since a search of the whole score is the most work that a frame can be.
"""

import sys
import time
from pathlib import Path

import numpy as np
import soxr

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from following import RATE as TUNE_RATE
from following import sound_of, tune

from follower import Follower

BARS, RATE = 1500, 48_000


def main():
    score = tune(range(BARS))
    takes = [sound_of(score, first_bar=bar, last_bar=bar + 60, begin=3)[0] for bar in (700, 40, 1300)]
    takes.insert(2, sound_of(tune(range(5000, 5033)))[0])
    samples = soxr.resample(np.concatenate(takes), TUNE_RATE, RATE)
    follower, hop = Follower(score, RATE), RATE // 50
    seconds, following = [], 0
    for first in range(0, len(samples) - hop, hop):
        start = time.perf_counter()
        [position] = follower.feed(samples[first : first + hop])
        seconds.append(time.perf_counter() - start)
        following += position.state == "following"
    print(f"{len(score.notes)} notes, {len(seconds)} frames, {following / len(seconds):.0%} of them followed")
    for name, share in (("median", 50), ("99%", 99), ("99.9%", 99.9), ("worst", 100)):
        print(f"{name:<8}{np.percentile(seconds, share) * 1000:7.3f} ms")
    print(f"{'mean':<8}{np.mean(seconds) * 1000:7.3f} ms")


if __name__ == "__main__":
    main()
