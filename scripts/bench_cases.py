"""The cases that the tracker's benchmarks run on: folders with a score, a truth.csv and a recording."""

from pathlib import Path
from typing import NamedTuple

from follower.evaluation.cases import find_cases


class Files(NamedTuple):
    name: str
    score: Path
    audio: Path
    truth: Path


def add_arguments(parser):
    parser.add_argument("cases", type=Path, help="a folder of cases")
    parser.add_argument("--audio", type=Path, help="a folder of CASE.wav, for cases that hold no recording")


def files_of(arguments):
    return [
        Files(
            case.name,
            case.score,
            arguments.audio / f"{case.name}.wav" if arguments.audio else case.recording,
            case.truth,
        )
        for case in find_cases(arguments.cases)
    ]
