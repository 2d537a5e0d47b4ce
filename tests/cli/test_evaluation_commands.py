"""`replay` with a truth, a report and a folder of cases, and what `align` refuses."""

import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from rig import start_follower, wait_until

from follower.cli.main import run

PAGES = "--pages", "1,5,13"


def test_the_manuals_commands(manual_commands, capsys):
    plain, for_a_script, folder = manual_commands("evaluation.md")
    assert run(plain) == 0
    text = capsys.readouterr().out
    assert run(for_a_script) == 0
    summary = json.loads(capsys.readouterr().out)["summary"]
    assert f"{summary['within_1_beat']:.1%} within 1;" in text
    assert summary["restarts"] == 1

    shutil.copytree("cases/one", "cases/deeper/two")
    Path("cases/deeper/two/case.toml").write_text("pages = [1, 5, 9, 13]")
    shutil.copytree("cases/one", "cases/silent", ignore=shutil.ignore_patterns("*.wav"))
    assert run(folder) == 1
    out, err = capsys.readouterr()
    assert re.findall(r"^(\S+) .*%.* \d/(\d) ", out, re.M) == [("deeper/two", "3"), ("one", "2")]
    assert f"Onsets    {2 * summary['onsets']}\nBeats     {summary['within_0.3_beat']:.1%}" in out
    assert "silent: there is no recording beside" in err


def test_a_threshold_sets_the_exit_status(rehearsal, capsys):
    files = rehearsal.score, rehearsal.audio, "--truth", rehearsal.truth
    assert run(["replay", *map(str, files), "--json", "--at-most", "median_ms=-1"]) == 3
    out, err = capsys.readouterr()
    assert f"follower: {json.loads(out)['unmet'][0]}" in err


def test_a_report_of_a_recorded_run(rehearsal, tmp_path):
    assert (
        run(["replay", str(rehearsal.score), str(rehearsal.audio), "--record", str(tmp_path / "runs")]) == 0
    )
    assert run(["replay", str(tmp_path / "runs"), *PAGES, "--report", str(tmp_path / "report.html")]) == 0
    page = (tmp_path / "report.html").read_text()
    data = json.loads(re.search('application/json">(.*?)</script>', page)[1])
    assert [take["bars"][-1][0] for take in data["pieces"][0]["takes"]] == [10, 20]
    assert [turn[1] for turn in data["pieces"][0]["turns"]] == [2, 3]
    assert not data["live"]  # these are not the pages with which it was recorded
    assert (
        len(page) > 6000 * sum(end - start for start, end in data["clips"]) > 100_000
    )  # the sound is inside


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("replay piece.musicxml take.wav --json", "need --truth"),
        ("replay piece.musicxml take.wav --truth gone.csv", "cannot read gone.csv"),
        ("replay piece.musicxml take.wav --truth truth.csv --at-least luck=1", "no metric 'luck'"),
        (
            "replay piece.musicxml take.wav --truth truth.csv --trace truth.csv",
            "overwrite the input truth.csv",
        ),
        ("replay piece.musicxml take.wav --report take.wav", "overwrite the input take.wav"),
        ("replay piece.musicxml take.wav --report gone/report.html", "no folder gone"),
        ("replay cases --trace trace.csv", "--trace is for one recording"),
        ("replay cases --jobs 0", "--jobs must be"),
        ("replay cases --pitch 9", "--pitch"),
        ("align cases --midi played.mid", "--midi is for one recording"),
        ("align take.wav", "needs a score and a recording"),
        ("align piece.musicxml cases", "holds no run"),
        ("align piece.musicxml gone.wav", "cannot read gone.wav"),
        ("align piece.musicxml take.wav --midi piece.musicxml", "overwrite the input piece.musicxml"),
        ("align piece.musicxml take.wav --notes a.csv --labels a.csv", "another output"),
        ("align piece.musicxml take.wav --stereo check.m4a", "end its name with"),
    ],
)
@pytest.mark.usefixtures("manual_commands")
def test_bad_input_is_refused_before_the_run(line, message, tmp_path, capsys):
    before = {file: file.read_bytes() for file in tmp_path.glob("*.*")}
    assert run(line.split()) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert {file: file.read_bytes() for file in tmp_path.glob("*.*")} == before


@pytest.mark.parametrize("by", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_command(rehearsal, tmp_path, by):
    def alive():
        table = subprocess.check_output(["ps", "-Aww", "-o", "pgid=,stat=,args="], text=True)
        rows = (line.split(None, 2) for line in table.splitlines())
        return [words for group, state, words in rows if int(group) == process.pid and state[0] != "Z"]

    for number in range(8):
        shutil.copytree(rehearsal.folder, tmp_path / str(number))
    with start_follower("replay", tmp_path, "--jobs", 2, start_new_session=True) as process:
        wait_until(lambda: sum("spawn_main" in words for words in alive()) == 2, "two workers")
        process.send_signal(by)
        wait_until(lambda: not alive(), "the workers to end")
        assert process.wait() == (130 if by == signal.SIGTERM else -by)
