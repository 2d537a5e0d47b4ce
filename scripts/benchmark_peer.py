#!/usr/bin/env python3
"""Measure the CPU of whole processes beside a peer's, case by case in one run.

Each case runs with an empty reference cache (cold) and again (warm). The cost of a further second
is the difference between the whole recording and its first ten seconds.
"""

import argparse
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import bench_cases
import soundfile

OPENING_S = 10


def cpu_of(command, cache, **names):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"FOLLOWER_CACHE": str(cache)}
    subprocess.run(
        [word.format(**names) for word in command], check=True, capture_output=True, env=environment
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(case, own, peer, marginal):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        names = {"score": case.score, "audio": case.audio, "trace": folder / "trace.csv"}
        spent = {"audio": soundfile.info(case.audio).duration}
        spent |= {run: cpu_of(own, folder, **names) for run in ("cold", "warm")}
        apart = {"trace": folder / "peer.csv"}  # follower replaces only a trace of its own
        spent["peer"] = cpu_of(peer, folder, **names | apart)
        if marginal:
            rate = soundfile.info(case.audio).samplerate
            names["audio"] = folder / "opening.wav"
            soundfile.write(names["audio"], *soundfile.read(case.audio, OPENING_S * rate))
            spent["further audio"] = spent["audio"] - OPENING_S
            spent["further own"] = spent["warm"] - cpu_of(own, folder, **names)
            spent["further peer"] = spent["peer"] - cpu_of(peer, folder, **names | apart)
    return spent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    bench_cases.add_arguments(parser)
    parser.add_argument("--peer", required=True, help="its command, with {score}, {audio} and {trace}")
    parser.add_argument("--align", action="store_true", help="run `align` in place of `replay`")
    parser.add_argument(
        "--marginal", type=int, default=0, metavar="N", help="also time the opening of each N-th"
    )
    arguments = parser.parse_args()
    command = "align" if arguments.align else "replay"
    own = [sys.executable, "-m", "follower", command, "{score}", "{audio}", "--trace", "{trace}"]
    peer, cases = shlex.split(arguments.peer), bench_cases.files_of(arguments)
    measure(min(cases, key=lambda case: case.audio.stat().st_size), own, peer, False)  # both compile once
    total = Counter()
    for index, case in enumerate(cases):
        spent = measure(case, own, peer, arguments.marginal and index % arguments.marginal == 0)
        total.update(spent)
        print(f"{case.name:<28}", *(f"{key} {spent[key]:7.2f} s" for key in list(spent)[:4]), flush=True)
    for run in ("cold", "warm"):
        mine, theirs = total[run], total["peer"]
        print(f"{run}: {mine:.1f} s against {theirs:.1f} s, {theirs / mine:.1f} times less")
    if arguments.marginal:
        mine, theirs = (1000 * total[f"further {who}"] / total["further audio"] for who in ("own", "peer"))
        print(f"a further second: {mine:.2f} ms against {theirs:.1f} ms, {theirs / mine:.1f} times less")


if __name__ == "__main__":
    main()
