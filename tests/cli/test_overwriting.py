"""An output replaces only follower's own file of the same kind, and only with a whole one."""

import shutil
import signal
from contextlib import closing
from pathlib import Path

import pytest
import soundfile
from rig import MINUET, RATE, ended, played, rows_of, start_follower, wait_until

from follower.outputs.trace import Trace, is_trace
from follower.position import Position, State

OUTPUTS = {
    "trace": "t.csv",
    "report": "r.html",
    "notes": "n.csv",
    "labels": "l.txt",
    "midi": "m.mid",
    "stereo": "s.flac",
}
ALIGN = "align", MINUET, "take.wav"
# As the first release wrote it.
TRACE = (
    "time,bar,offset,page,state,tempo,confidence,sure,piece\n"
    "0.020,,,1,waiting,,,0,1\n"
    "0.040,1,0.0312,1,following,120.0,0.912,1,1\n"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("take.wav", played(last_bar=4), RATE)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def assert_refused(command, *line):
    before = files()
    status, out, err = command(*line)
    assert (status, err.count("\n")) == (1, 1) and "--force" in err and "take 1" not in out
    assert files() == before


def test_each_output_replaces_its_own_kind_unchanged_and_nothing_else(command):
    everything = [word for kind, name in OUTPUTS.items() for word in (f"--{kind}", name)]
    assert command(*ALIGN, *everything)[0] == command(*ALIGN, *everything, "--pages", "1,3")[0] == 0
    assert set(files()) == {"take.wav", *OUTPUTS.values()}
    for kind, name in OUTPUTS.items():
        for other in set(OUTPUTS.values()) - {name}:
            assert_refused(command, *ALIGN, f"--{kind}", shutil.copy(other, f"copy-{name}"))
        Path(f"copy-{name}").write_bytes(Path(name).read_bytes() + b"# checked\n")
        assert_refused(command, *ALIGN, f"--{kind}", f"copy-{name}")


@pytest.mark.parametrize("kind", ["notes", "labels"])
def test_one_corrected_digit_makes_a_file_the_users_own(command, kind):
    line = *ALIGN, f"--{kind}", "times.csv"
    command(*line)
    written = (path := Path("times.csv")).read_bytes()
    path.write_bytes(written.replace(b"1", b"2", 1))
    assert_refused(command, *line)
    assert command(*line, "--force")[0] == 0 and path.read_bytes() == written


@pytest.mark.parametrize("start", [("replay", MINUET, "take.wav"), ("demo", "--fast"), ALIGN])
def test_a_truth_file_is_no_trace(command, start):
    Path("t.csv").write_text("time,bar,offset\n1.000,1,0\n")
    assert_refused(command, *start, "--trace", "t.csv")
    assert command(*start, "--trace", "t.csv", "--force")[0] == 0 and is_trace(Path("t.csv"))


@pytest.mark.parametrize("earlier", ["", TRACE, TRACE[:-9]], ids=["empty", "released", "killed"])
def test_a_trace_is_known_by_its_form(command, earlier):
    Path("t.csv").write_text(earlier)
    assert command("replay", MINUET, "take.wav", "--trace", "t.csv")[0] == 0
    assert len(rows_of("t.csv")) > 100 and set(files()) == {"take.wav", "t.csv"}


@pytest.mark.parametrize("edit", [("\n", "\r\n"), ("0.040", "0.04"), (",1,1\n", ",1,1,late\n"), (",", ";")])
def test_a_trace_that_was_worked_on_is_kept(command, edit):
    Path("t.csv").write_text(TRACE.replace(*edit))
    assert_refused(command, "replay", MINUET, "take.wav", "--trace", "t.csv")


def test_force_spares_the_inputs_and_is_no_config_key(command):
    assert "overwrite the input" in command(*ALIGN, "--stereo", "take.wav", "--force")[2]
    Path("c.toml").write_text("force = true")
    assert_refused(command, *ALIGN, "--config", "c.toml")


@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGKILL])
def test_a_replay_that_is_ended_leaves_the_earlier_files_and_its_own_in_sight(minuet_wav, by):
    earlier = {"t.csv": TRACE, "t.partial.csv": TRACE, "r.html": "a whole report"}
    for name, text in earlier.items():
        Path(name).write_text(text)
    options = "--realtime", "--trace", "t.csv", "--report", "r.html", "--force"
    with start_follower("replay", MINUET, minuet_wav, *options) as process:
        try:
            wait_until(lambda: files().get("t.partial-2.csv", b"").count(b"\n") > 10, "rows")
        finally:
            err = ended(process, by=by)[2]
    assert {name: Path(name).read_text() for name in earlier} == earlier
    assert is_trace(Path("t.partial-2.csv")) and not [name for name in files() if name.startswith(".")]
    if by == signal.SIGINT:
        assert "t.partial-2.csv" in err and b"Rehearsal report" in files()["r.partial.html"]


def test_a_live_trace_is_kept_when_its_run_fails():
    Path("t.csv").write_text(TRACE)
    with closing(Trace(Path("t.csv"), live=True)) as trace:
        trace.send([Position(2.0, None, None, 1, State.WAITING, None, 0.0, 0.0, False, -90.0, ())])
        trace.break_off()
    assert Path("t.csv").read_text() == TRACE and rows_of("t.partial.csv")[0]["time"] == "2.000"
