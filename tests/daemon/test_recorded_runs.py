"""Which recorded run is replayed, and what its replay leaves out."""

import json
import os
from contextlib import closing
from pathlib import Path

import numpy as np
from rig import MINUET, RATE

from follower.config.settings import PieceSettings
from follower.daemon.journal import JOURNAL, RecordedRun, Recorder
from follower.daemon.pieces import plan_piece
from follower.daemon.steps import Opened
from follower.events import Notice


def record(parent, *steps):
    with closing(Recorder(parent, [plan_piece(PieceSettings(Path(MINUET)))])) as recorder:
        recorder.send([Opened(RATE, 1), *steps, np.zeros((RATE, 1), np.float32)])
    return recorder.folder


def test_the_latest_run_is_the_last_made_whatever_its_name_and_file_times(command, tmp_path):
    first, second = record(tmp_path), record(tmp_path)
    first.rename(tmp_path / "good take")
    for file in second.iterdir():
        os.utime(file, (0, 0))
    for name in "replay", "align":
        assert f"The latest run is {second}\n" in command(name, tmp_path)[2]
    assert "latest" not in command("replay", second)[2]


def test_runs_whose_journals_have_no_date_go_by_their_names_or_else_their_files(tmp_path):
    def undated(name, changed):
        folder = record(tmp_path).rename(tmp_path / name)
        head, rest = (folder / JOURNAL).read_text().split("\n", 1)
        head = {key: value for key, value in json.loads(head).items() if key != "made"}
        (folder / JOURNAL).write_text(f"{json.dumps(head)}\n{rest}")
        for file in folder.iterdir():
            os.utime(file, (changed, changed))
        return folder

    undated("good take", 1e9)  # in 2001
    undated("2005-01-01-120000", 1.5e9)  # copied in 2017
    assert undated("2006-01-01-120000", 1.2e9) == RecordedRun(tmp_path).folder
    assert undated("2006-01-01-120000-02", 1.2e9) == RecordedRun(tmp_path).folder
    assert undated("0 best", 1.3e9) == RecordedRun(tmp_path).folder
    assert record(tmp_path) == RecordedRun(tmp_path).folder


def test_a_replay_is_recorded_only_on_request_and_old_notices_say_that_they_are(command, tmp_path):
    run = record(takes := tmp_path / "takes", Notice("No input."))
    (config := tmp_path / "c.toml").write_text('record = "takes"')
    status, _, err = command("replay", takes, "--config", config)
    assert status == 0 and list(takes.iterdir()) == [run]
    assert "\nWhen this was recorded: No input.\n" in err
    assert command("replay", takes, "--record", tmp_path / "again")[0] == 0
    assert "\nWhen this was recorded: No input.\n" in command("replay", tmp_path / "again")[2]


def test_a_run_recorded_by_the_first_release_gives_the_pages_and_cues_that_it_gave(command, receiver):
    """Commit 1afd513 wrote the folder: two audio files around a lost input, with a goto and a turn back."""
    assert command("replay", Path(__file__).with_name("released_run"), "--osc", receiver.address)[0] == 0
    told = [message[1] for message in receiver.finish() if message[0].endswith(("/page", "/cue"))]
    assert told == [1, 2, "lights", 3, "A", 4, "fade", 3]
    assert receiver.values("bar")[:10] == [1, 2, 3, 4, 5, 17, 18, 19, 20, 21]
