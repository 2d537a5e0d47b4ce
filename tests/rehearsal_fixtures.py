"""A short rehearsal of the bundled piece, whose every onset is known."""

from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from follower.alignment.result import Alignment, Take
from follower.demo import SCORE_PATH
from follower.demo.performance import perform
from follower.reference.synthesis import synthesize
from follower.score.load import load_score
from follower.score.route import Route

RATE = 16_000


@pytest.fixture(scope="session")
def minuet():
    return load_score(SCORE_PATH)


@pytest.fixture(scope="session")
def aligned():
    """Makes the alignment that is exactly right for some performances."""

    def make(score, *performances):
        takes = []
        for performance in performances:
            times, places = np.array([onset[:2] for onset in performance.truth]).T
            takes.append(Take(times, places, np.ones(len(times)), times[-1] + 0.5))
        return Alignment(score, takes[-1].end + 1, tuple(takes))

    return make


@pytest.fixture(scope="session")
def rehearsal(minuet, aligned, tmp_path_factory):
    """Bars 1 to 10, a pause, and bars 7 to 20 without the repeat, laid out as a case."""
    how = {"route": Route("none"), "tempo": 150, "slips": 0}
    first = perform(minuet, 1, last_bar=10, **how)
    second = perform(minuet, 2, first_bar=7, last_bar=20, begin=first.truth[-1].time + 5, **how)
    folder = tmp_path_factory.mktemp("rehearsal")
    score, audio, truth = folder / "piece.musicxml", folder / "take.wav", folder / "truth.csv"
    score.write_bytes(SCORE_PATH.read_bytes())
    soundfile.write(audio, np.concatenate(list(synthesize(first.notes + second.notes, RATE))), RATE)
    rows = [f"{onset.time:.3f},{onset.bar},{onset.offset:g}\n" for onset in first.truth + second.truth]
    truth.write_text("time,bar,offset\n" + "".join(rows))
    rehearsal = SimpleNamespace(folder=folder, score=score, audio=audio, truth=truth)
    rehearsal.alignment = aligned(minuet, first, second)
    rehearsal.sound = lambda: [(RATE, soundfile.read(audio, dtype="float32", always_2d=True)[0])]
    return rehearsal


@pytest.fixture
def manual_commands(rehearsal, tmp_path, monkeypatch, request):
    """Gives the command lines in a page of the manual, in a folder that holds the files they name."""
    for folder in tmp_path, tmp_path / "cases/one":
        folder.mkdir(parents=True, exist_ok=True)
        for file in rehearsal.folder.iterdir():
            (folder / file.name).write_bytes(file.read_bytes())
    monkeypatch.chdir(tmp_path)

    def read(page):
        lines = (request.config.rootpath / "docs" / page).read_text().splitlines()
        return [line.split()[1:] for line in lines if line.startswith("follower ")]

    return read
