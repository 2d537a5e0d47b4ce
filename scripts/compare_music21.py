"""Compare the onsets and pitches that follower reads with those that music21 reads.

python scripts/compare_music21.py FOLDER        every MusicXML file in a folder
python scripts/compare_music21.py --corpus 60   a seeded sample of music21's own corpus
"""

import argparse
import random
import warnings
from collections import Counter
from pathlib import Path

import music21

from follower.errors import FollowerError
from follower.score.load import load_score

SUFFIXES = (".xml", ".musicxml", ".mxl")
Onsets = Counter[tuple[int, float, int]]  # written bar, quarters into it, and sounding pitch


def ours(path: Path) -> Onsets:
    score = load_score(path)
    bars = ((score.bar_at(note.start), note) for note in score.notes if not note.grace)
    return Counter((bar, round(note.start - score.bars[bar - 1].start, 2), note.pitch) for bar, note in bars)


def theirs(path: Path) -> Onsets:
    score = music21.converter.parse(path, forceSource=True, storePickle=False)
    score.toSoundingPitch(inPlace=True)
    onsets: Onsets = Counter()
    for part in score.parts:
        for bar, measure in enumerate(part.getElementsByClass("Measure"), 1):
            flat = measure.flatten()
            for chord in flat.notes.getElementsNotOfClass("Harmony"):
                offset = round(float(flat.elementOffset(chord)), 2)
                for note in getattr(chord, "notes", [chord]):
                    held = note.tie is not None and note.tie.type in ("stop", "continue")
                    if note.isNote and not held and not chord.duration.isGrace:
                        onsets[bar, offset, note.pitch.midi] += 1
    return onsets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("folder", type=Path, nargs="?")
    source.add_argument("--corpus", type=int, metavar="COUNT")
    options = parser.parse_args()
    found = map(Path, music21.corpus.getCorePaths()) if options.corpus else options.folder.rglob("*")
    paths = sorted(path for path in found if path.suffix in SUFFIXES)
    if options.corpus:
        paths = random.Random(0).sample(paths, options.corpus)
    warnings.simplefilter("ignore")
    totals: Counter[str] = Counter(files=len(paths))
    for path in paths:
        name = f"{path.parent.name}/{path.name}"
        try:
            read = ours(path)
        except FollowerError as error:
            print(f"{name}: refused:{str(error).removeprefix(f'{path}:')}")
            totals["refused"] += 1
            continue
        try:
            expected = theirs(path)
        except Exception as error:  # music21 fails in many ways
            print(f"{name}: music21 fails: {error!r}")
            totals["failed in music21"] += 1
            continue
        extra, missing = read - expected, expected - read
        totals["identical"] += read == expected
        totals["notes in both"] += (read & expected).total()
        totals["only in follower"] += extra.total()
        totals["only in music21"] += missing.total()
        if extra or missing:
            print(f"{name}: {extra.total()} only in follower {sorted(extra)[:3]}", end="; ")
            print(f"{missing.total()} only in music21 {sorted(missing)[:3]}", flush=True)
    print(", ".join(f"{label}: {count}" for label, count in totals.items()))


if __name__ == "__main__":
    main()
