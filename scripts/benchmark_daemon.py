#!/usr/bin/env python3
"""Time what surrounds the tracker: each command, the start of listening, OSC control, and memory.

Needs what `scripts/setup --dev` installs, since the microphone is a PulseAudio server of its own.
"""

import argparse
import os
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import rig
import soundfile

from follower import Follower, Recording
from follower.cli import main as cli


def show(name, figure):
    print(f"{name:<28}{figure}")


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_commands(score, take):
    for name, arguments in {
        "--help": ["--help"],
        "apps": ["apps"],
        "inspect": ["inspect", score],
        "check": ["check", take],
        "replay, first": ["replay", score, take],
        "replay": ["replay", score, take],
        "demo": ["demo"],
    }.items():
        before = children_cpu()
        subprocess.run([*rig.FOLLOWER, *arguments], check=True, capture_output=True)
        show(name, f"{children_cpu() - before:8.2f} s of CPU")


def time_share(score, take, folder):
    """A replay with a trace, less the time inside the Follower and the time before the first block."""
    feed, calls = Follower.feed, []

    def timed(follower, samples):
        start = time.process_time()
        positions = feed(follower, samples)
        calls.append((start, time.process_time() - start, len(positions)))
        return positions

    Follower.feed = timed
    with open(os.devnull, "w") as sys.stdout:  # noqa: PTH123
        cli.run(["replay", score, take, "--trace", str(folder / "trace.csv")])
    end, sys.stdout, Follower.feed = time.process_time(), sys.__stdout__, feed
    starts, inside, frames = zip(*(call for call in calls if call[2]), strict=True)
    show(
        "reading, events and trace", f"{(end - starts[0] - sum(inside)) / sum(frames) * 1e6:8.1f} us a frame"
    )


def time_listening(score):
    server, control = rig.SoundServer(), rig.free_port()
    server.start()
    try:
        with rig.Receiver() as receiver:
            start = time.perf_counter()
            daemon = server.follower("listen", score, "--osc", receiver.port, "--control", control)
            receiver.wait_for("state", "waiting")
            show("until listening", f"{time.perf_counter() - start:8.2f} s")
            delays = []
            for name, state in [("pause", "paused"), ("resume", "waiting")] * 50:
                time.sleep(0.033)
                start = time.perf_counter()
                rig.send(control, rig.packet(f"/follower/{name}"))
                while receiver.values("state")[-1] != state:
                    time.sleep(0.0005)
                delays.append(1000 * (time.perf_counter() - start))
            show(
                "OSC command to OSC event", f"{statistics.median(delays):8.0f} ms, at most {max(delays):.0f}"
            )
            start = time.perf_counter()
            rig.ended(daemon, by=signal.SIGTERM)
            show("SIGTERM to exit", f"{time.perf_counter() - start:8.2f} s")
    finally:
        server.close()


def watch_memory(score, take, folder, hours):
    with Recording(take) as audio:
        repeats = max(round(hours * 3600 / audio.seconds), 1)
    samples = soundfile.read(take, dtype="int16")[0]
    with soundfile.SoundFile(folder / "long.wav", "w", rig.RATE, 1) as long:
        for _ in range(repeats):
            long.write(samples)
    command = [*rig.FOLLOWER, "replay", score, long.name, "--trace", folder / "long.csv"]
    sizes = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as daemon:
        while daemon.poll() is None:
            size = subprocess.run(["ps", "-o", "rss=", "-p", str(daemon.pid)], capture_output=True).stdout
            if (folder / "long.csv").exists() and (folder / "long.csv").stat().st_size and int(size or 0):
                sizes.append(int(size) / 1024)
            time.sleep(0.5)
    marks = ", ".join(f"{sizes[round(share * (len(sizes) - 1))]:.0f}" for share in (0.1, 0.5, 0.9))
    show(f"memory over {hours:g} h", f"{max(sizes):8.0f} MB at most; early, half way and late: {marks}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("score", nargs="?", default=rig.MINUET)
    parser.add_argument("--hours", type=float, default=3, help="of audio for the memory run; 0 leaves it out")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["FOLLOWER_CACHE"] = str(folder / "cache")
        soundfile.write(take := str(folder / "take.wav"), rig.played(arguments.score), rig.RATE)
        time_commands(arguments.score, take)
        time_share(arguments.score, take, folder)
        time_listening(arguments.score)
        if arguments.hours:
            watch_memory(arguments.score, take, folder, arguments.hours)


if __name__ == "__main__":
    main()
