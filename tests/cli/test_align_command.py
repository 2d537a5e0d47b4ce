"""`follower align`, from a recording to every file."""

import csv
import json
import re
from contextlib import closing

import numpy as np
import pytest
import soundfile
import soxr
from printed_kit import MINUET_PDF

from follower.cli.main import run
from follower.config.settings import PieceSettings
from follower.daemon.journal import Recorder
from follower.daemon.pieces import plan_piece
from follower.daemon.steps import Lost, Opened
from follower.events import ChoosePiece, NextPage


def test_the_manuals_commands(manual_commands, rehearsal, tmp_path, capsys):
    for command in manual_commands("aligning.md"):
        assert run(command) == 0
        takes = [line for line in capsys.readouterr().out.splitlines() if line.startswith("take")]
        assert [line.split("bars ")[1].split(";")[0] for line in takes] == ["1-10", "7-20"]
    seconds = soundfile.info(rehearsal.audio).duration
    trace = list(csv.DictReader((tmp_path / "trace.csv").read_text().splitlines()))
    assert len(trace) == pytest.approx(50 * seconds, abs=1)
    assert (trace[0]["bar"], trace[-1]["bar"]) == ("", "20")
    notes = list(csv.DictReader((tmp_path / "notes.csv").read_text("utf-8-sig").splitlines()))
    expected = [timed.start for timed in rehearsal.alignment.notes()]
    assert [float(row["time"]) for row in notes] == pytest.approx(expected, abs=0.1)
    assert soundfile.info(tmp_path / "check.flac").duration == pytest.approx(seconds, abs=0.01)
    assert len((tmp_path / "bars.txt").read_text().splitlines()) == 24
    assert (tmp_path / "played.mid").read_bytes().startswith(b"MThd")
    assert "Rehearsal report" in (tmp_path / "rehearsal.html").read_text()


def test_a_case_measures_the_same_alone_and_in_a_folder(rehearsal, capsys):
    options = "--json", "--pages", "1,5,13", "--at-least", "within_50_ms=0.95", "--at-most", "turns_missed=0"
    assert (
        run(["align", str(rehearsal.score), str(rehearsal.audio), "--truth", str(rehearsal.truth), *options])
        == 0
    )
    alone = json.loads(capsys.readouterr().out)["summary"]
    assert run(["align", str(rehearsal.folder), *options]) == 0
    assert json.loads(capsys.readouterr().out)["summary"] == alone


@pytest.mark.parametrize("second_rate", [None, 24_000], ids=["whole", "its input came back at another rate"])
def test_a_recorded_run_is_aligned(rehearsal, command, tmp_path, second_rate):
    ((rate, samples),) = rehearsal.sound()
    pause = round(rehearsal.alignment.takes[1].times[0] - 1) * rate
    steps = [Opened(rate, 1), samples]
    if second_rate:
        later = soxr.resample(samples[pause:], rate, second_rate)
        steps[1:] = samples[:pause], Lost(), Opened(second_rate, 1), later
    with closing(Recorder(tmp_path / "takes", [plan_piece(PieceSettings(rehearsal.score))])) as recorder:
        recorder.send(steps)
    limits = "--truth", rehearsal.truth, "--at-least", "within_100_ms=0.95"
    status, out, _ = command("align", tmp_path / "takes", *limits)
    assert status == 0 and "bars 1-10;" in out and "bars 7-20;" in out


def report_in(path):
    return json.loads(re.search('application/json">(.*?)</script>', path.read_text())[1])


@pytest.mark.parametrize("verb", ["align", "replay"])
def test_a_recorded_set_list_gets_a_report_with_the_turns_that_were_made(rehearsal, command, tmp_path, verb):
    ((rate, samples),) = rehearsal.sound()
    pause, silence = round(rehearsal.alignment.takes[1].times[0] - 1) * rate, np.zeros((70 * rate, 1), "f4")
    plans = [plan_piece(PieceSettings(score)) for score in (rehearsal.score, MINUET_PDF)]
    with closing(Recorder(tmp_path / "takes", plans)) as recorder:
        recorder.send(
            [Opened(rate, 1), samples[:pause], NextPage(), silence, ChoosePiece("2"), samples[pause:]]
        )
    assert command(verb, tmp_path / "takes", "--report", tmp_path / "r.html")[0] == 0
    data = report_in(tmp_path / "r.html")
    first, second = data["pieces"]
    assert data["live"] and first["turns"][-1] == [pause / rate, 3, 10, True]
    assert [[take["bars"][-1][0] for take in piece["takes"]] for piece in data["pieces"]] == [[10], [20]]
    assert second["takes"][0]["start"] == pytest.approx(rehearsal.alignment.takes[1].times[0] + 70, abs=0.1)
    assert second["music"][0]["type"] == "image/jpeg"

    # What a set list cannot have, the command in the message gives.
    option = ("--notes", tmp_path / "n.csv") if verb == "align" else ("--truth", rehearsal.truth)
    status, _, err = command(verb, tmp_path / "takes", *option)
    assert status == 1 and command(*err.split("as in follower ")[1].split(), *option)[0] == 0


def test_a_report_needs_ffmpeg_and_says_so_before_the_work(rehearsal, command, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    status, out, err = command("align", rehearsal.score, rehearsal.audio, "--report", tmp_path / "r.html")
    assert (status, out) == (1, "") and "install ffmpeg" in err
