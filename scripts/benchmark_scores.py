"""CPU time and peak memory of reading a score, each in a fresh process and with its imports.

python scripts/benchmark_scores.py           scores of rising size, made from the demo piece
python scripts/benchmark_scores.py FILE...   your own
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pretty_midi

from follower.demo import SCORE_PATH
from follower.score.load import load_score

# How often the demo piece follows itself, and in how many parts.
SIZES = {"short piece": (1, 1), "sonata": (10, 2), "ten sonatas": (100, 2), "opera": (185, 8)}
READ = """
import re, resource, sys, time
start = time.process_time()
from follower.score.load import load_score
score = load_score(sys.argv[1])
seconds = time.process_time() - start
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
if sys.platform == "linux":  # where ru_maxrss is inherited from the parent
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
print(f"{len(score.bars):6} bars {len(score.notes):7} notes {seconds:6.2f} s {peak:5.0f} MB")
"""


def generated(folder: Path) -> Iterator[Path]:
    head, bars, tail = re.split(r'<part id="P1">|</part>', SCORE_PATH.read_text())
    demo = load_score(SCORE_PATH)
    for name, (times, parts) in SIZES.items():
        path = folder / f"{name}.musicxml"
        path.write_text(
            head + "".join(f'<part id="P{i + 1}">{bars * times}</part>' for i in range(parts)) + tail
        )
        yield path
        player = pretty_midi.Instrument(0)
        player.notes = [
            pretty_midi.Note(
                80, note.pitch, (turn * demo.length + note.start) / 2, (turn * demo.length + note.end) / 2
            )
            for turn in range(times)
            for note in demo.notes
        ]
        midi = pretty_midi.PrettyMIDI()
        midi.time_signature_changes = [pretty_midi.TimeSignature(3, 4, 0)]
        midi.instruments = [player] * parts
        midi.write(str(path.with_suffix(".mid")))
        yield path.with_suffix(".mid")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="*")
    files = parser.parse_args().files
    with tempfile.TemporaryDirectory() as folder:
        for path in files or generated(Path(folder)):
            print(f"{path.name:24}{path.stat().st_size / 1e6:7.2f} MB ", end="", flush=True)
            subprocess.run([sys.executable, "-c", READ, path], check=True)


if __name__ == "__main__":
    main()
