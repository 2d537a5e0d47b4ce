"""A folder of cases: each folder below it that holds a truth file, with a score and a recording."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path

from follower._support.children import end_with_parent
from follower._support.system import core_count
from follower.errors import FollowerError
from follower.evaluation.metrics import Evaluation
from follower.inputs.midi_recording import MIDI_SUFFIXES
from follower.inputs.recording import SCORE_SUFFIXES

TRUTH, CONFIG = "truth.csv", "case.toml"
_RECORDINGS = {".wav", ".aif", ".aiff", ".flac", ".ogg", ".opus", ".mp3", ".m4a"}


@dataclass(frozen=True)
class Case:
    name: str
    files: tuple[Path, ...]

    @property
    def truth(self) -> Path:
        return next(file for file in self.files if file.name.lower() == TRUTH)

    @property
    def config(self) -> Path | None:
        return next((file for file in self.files if file.name.lower() == CONFIG), None)

    @property
    def score(self) -> Path:
        return self._only(
            "score", [file for file in self._with(SCORE_SUFFIXES) if file not in self._midi_takes()]
        )

    @property
    def recording(self) -> Path:
        return self._only("recording", self._with(_RECORDINGS) or self._midi_takes())

    def _with(self, suffixes: set[str]) -> list[Path]:
        return [file for file in self.files if file.suffix.lower() in suffixes]

    def _midi_takes(self) -> list[Path]:
        """Without audio, MIDI is the playing: if it is named so, or if another file is plainly the score."""
        if self._with(_RECORDINGS):
            return []
        takes = [file for file in self._with(MIDI_SUFFIXES) if file.stem.lower() != "score"]
        has_score = len(takes) < len(self._with(SCORE_SUFFIXES))
        return [file for file in takes if has_score or file.stem.lower() == "recording"]

    def _only(self, stem: str, found: list[Path]) -> Path:
        found = [file for file in found if file.stem.lower() == stem] or found
        if not found:
            raise FollowerError(f"there is no {stem} beside {self.truth}")
        if len(found) > 1:
            names = ", ".join(file.name for file in found)
            raise FollowerError(f"{names} could each be the {stem}: give just one of them the name {stem}")
        return found[0]


def find_cases(folder: Path) -> list[Case]:
    cases = []
    for parent, _, names in os.walk(folder):
        if TRUTH in map(str.lower, names):
            name = Path(parent).relative_to(folder).as_posix()
            files = tuple(Path(parent, each) for each in sorted(names) if not each.startswith("."))
            cases.append(Case(folder.resolve().name if name == "." else name, files))
    return sorted(cases, key=lambda case: case.name)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends its workers
    parent = multiprocessing.parent_process()
    assert parent
    end_with_parent(parent.join)


def run_cases(
    cases: Sequence[Case], measure: Callable[[Case], Evaluation], jobs: int | None
) -> Iterator[tuple[Case, Evaluation | FollowerError]]:
    """Each result as it comes, from a process for each core. One bad case does not stop the others."""
    context = multiprocessing.get_context("spawn")
    others = set(context.active_children())
    with ProcessPoolExecutor(min(jobs or core_count(), len(cases)), context, _start_worker) as pool:
        try:
            futures = {pool.submit(measure, case): case for case in cases}
            for future in as_completed(futures):
                try:
                    yield futures[future], future.result()
                except FollowerError as error:
                    yield futures[future], error
                except BrokenProcessPool:
                    yield (
                        futures[future],
                        FollowerError("a process died; if memory ran out, use fewer --jobs"),
                    )
        except BaseException:
            for worker in set(context.active_children()) - others:
                worker.terminate()
            raise
