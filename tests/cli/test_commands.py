"""The commands, as a user runs them."""

import os
import pty
import resource
import shutil
import signal
import socket
import subprocess
import sys
import termios
import threading
import urllib.request
from contextlib import suppress

import pytest
import soundfile
from rig import (
    MINUET,
    PATIENCE,
    RATE,
    ended,
    free_port,
    packet,
    pages_of,
    played,
    rows_of,
    send,
    start_follower,
    wait_until,
    write_encore,
)

import follower
from follower.alignment import earlier
from follower.cli.options import spelled_out
from follower.daemon.awake import staying_awake
from follower.outputs.console import Console
from follower.outputs.presets import CONFIGS
from follower.outputs.terminal import Terminal
from follower.position import Position, State


def test_replay_writes_the_trace_and_sends_the_messages(command, minuet_wav, receiver, tmp_path):
    (trace := tmp_path / "t.csv").write_text("an earlier trace")
    status, out, _ = command(
        "replay", MINUET, "--pages", "1,13,B", minuet_wav, "--trace", trace, "--osc", receiver.port, "--force"
    )
    rows, messages = rows_of(trace), receiver.finish()
    assert status == 0 and "page 3 of 3" in out and "\x1b" not in out
    assert list(rows[0])[:4] == ["time", "bar", "offset", "page"]
    assert [rows[0][column] for column in ("time", "bar", "offset", "page")] == ["0.020", "", "", "1"]
    assert len(rows) == len(played()) * 50 // RATE
    assert pages_of(trace) == receiver.values("page") == [1, 2, 3]
    assert len(receiver.values("position")) == sum(row["state"] == "following" for row in rows)
    assert {(message[0], *(type(value).__name__ for value in message[1:])) for message in messages} == {
        ("/follower/position", "int", "float", "float", "float", "float"),
        ("/follower/bar", "int", "str"),
        ("/follower/page", "int"),
        ("/follower/state", "str"),
        ("/follower/cue", "str"),
        ("/follower/status", "str", "int", "int"),
        ("/follower/title", "int", "str"),
    }


def test_from_and_lead_and_a_route_reach_the_follower(command, tmp_path):
    soundfile.write(take := tmp_path / "take.wav", played(first_bar=9, last_bar=20), RATE)

    def turn(*options):
        command("replay", MINUET, take, "--from", "9", "--trace", tmp_path / "t.csv", *options)
        assert pages_of(tmp_path / "t.csv") == [2, 3]
        return next(int(row["bar"]) for row in rows_of(tmp_path / "t.csv") if row["page"] == "3")

    assert turn("--skip", "16", "--lead", "3") < turn("--repeats", "none") < 17 <= turn()


def test_the_example_config_sends_its_cues(command, minuet_wav, receiver, tmp_path):
    shutil.copy(MINUET, tmp_path)
    config = shutil.copy(CONFIGS / "example.toml", tmp_path)
    assert (
        command("replay", minuet_wav, "--config", config, "--osc", receiver.port, "--repeats", "none")[0] == 0
    )
    assert ("/lights/fade", 2.5) in receiver.finish()
    assert receiver.values("cue") == ["lights up", "A", "B", "fade"]


def test_a_set_list_stands_in_for_the_score(command, tmp_path):
    shutil.copy(MINUET, tmp_path)
    encore = write_encore(tmp_path / "encore.mid")
    soundfile.write(tmp_path / "take.wav", [*played(first_bar=25), *played(encore, last_bar=4)], RATE)
    setlist = shutil.copy(CONFIGS / "setlist.toml", tmp_path)
    status, out, _ = command("replay", setlist, tmp_path / "take.wav", "--control", free_port())
    assert status == 0 and "Encore: 12 bars" in out


def test_an_earlier_take_is_used_and_is_kept_with_a_recorded_run(command, minuet_wav, tmp_path):
    reference = shutil.copy(minuet_wav, tmp_path / "earlier.wav")
    soundfile.write(take := tmp_path / "take.wav", played(last_bar=10, tempo=100), RATE)
    plain, live, again = (tmp_path / name for name in ("plain.csv", "live.csv", "again.csv"))
    command("replay", MINUET, take, "--trace", plain)
    command("replay", MINUET, take, "--trace", live, "--reference", reference, "--record", tmp_path / "takes")
    reference.unlink()
    command("replay", tmp_path / "takes", "--trace", again)
    assert pages_of(live) == [1, 2]
    assert rows_of(again) == rows_of(live) != rows_of(plain)


def test_demo_says_that_it_is_synthesized_and_follows_the_repeat(command, tmp_path):
    status, out, _ = command("demo", "--trace", tmp_path / "t.csv")
    assert status == 0 and "synthesized" in out
    assert pages_of(tmp_path / "t.csv") == [1, 2, 1, 2, 3, 4]


def test_the_wrong_recording_is_pointed_out(command, tmp_path):
    soundfile.write(tmp_path / "take.wav", [0.0] * RATE, RATE)
    assert "not heard" in command("replay", MINUET, tmp_path / "take.wav")[2]


def test_every_name_of_the_package_loads():
    assert [getattr(follower, name).__name__ for name in follower.__all__] == follower.__all__


def test_inspect_and_help_load_neither_numba_nor_portaudio():
    lines = [["--help"], ["listen", "--help"], ["check", "--help"], ["inspect", MINUET, "--pages", "1,A"]]
    code = (
        f"import sys; from follower.cli.main import run; assert not any(map(run, {lines}))\n"
        "assert not {'numba', 'sounddevice', 'aiohttp', 'rich'} & set(sys.modules)"
    )
    out = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert "Minuet in G" in out and "2: bars 17-32" in out


def test_the_viewer_and_control_work_until_sigterm_which_leaves_a_whole_trace(minuet_wav, receiver, tmp_path):
    control, view, trace = free_port(), free_port(socket.SOCK_STREAM), tmp_path / "t.csv"
    options = ["--control", control, "--view", view, "--osc", receiver.port, "--trace", trace]
    with start_follower("replay", MINUET, minuet_wav, "--realtime", *options) as daemon:
        try:
            receiver.wait_for("bar", 2)
            send(control, packet("/follower/pause"))
            receiver.wait_for("state", "paused")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<html" in direct.open(f"http://127.0.0.1:{view}/").read()
        finally:
            status, out, _ = ended(daemon, by=signal.SIGTERM)
    assert status == 0 and f"http://127.0.0.1:{view}/" in out
    assert trace.read_text().endswith(",1\n") and len(rows_of(trace)) > 50
    assert list(tmp_path.iterdir()) == [trace]


def test_a_terminal_gets_a_live_line_takes_keys_and_is_left_as_it_was(minuet_wav, receiver):
    ours, theirs = pty.openpty()
    mode, screen = termios.tcgetattr(theirs), bytearray()

    def watch():
        with suppress(OSError):
            while data := os.read(ours, 4096):
                screen.extend(data)

    threading.Thread(target=watch, daemon=True).start()
    terminal = {"stdin": theirs, "stdout": theirs, "env": os.environ | {"TERM": "xterm"}}
    with start_follower(
        "replay", MINUET, minuet_wav, "--realtime", "--osc", receiver.port, **terminal
    ) as daemon:
        try:
            receiver.wait_for("page", 1)
            os.write(ours, b"\x1b[C")
            receiver.wait_for("page", 2)
            os.write(ours, b"gB\n")
            wait_until(lambda: b"page 4/4" in screen)
        finally:
            os.write(ours, b"q")
        assert ended(daemon)[0] == 0
    assert b"%  " in screen and termios.tcgetattr(theirs) == mode
    os.close(theirs)


def test_a_full_disk_a_dead_receiver_and_a_closed_pipe_are_each_reported_once(minuet_wav, receiver, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    assert ended(start_follower("replay", MINUET, minuet_wav))[0] == 0  # fills the caches
    (trace := tmp_path / "t.csv").write_text("an earlier trace")
    options = [
        "--force",
        "--trace",
        trace,
        "--record",
        tmp_path / "takes",
        "--osc",
        free_port(),
        "--osc",
        receiver.port,
    ]
    read, write = os.pipe()
    os.close(read)
    status, _, err = ended(
        start_follower("replay", MINUET, minuet_wav, *options, preexec_fn=small_disk, stdout=write)
    )
    os.close(write)
    receiver.finish()
    assert receiver.values("page") == [1, 2, 3, 4]
    for cause in ("cannot write", "cannot record", "nothing is listening", "broken pipe"):
        assert err.count(cause) == 1, err
    assert status == 1 and trace.read_text() == "an earlier trace"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["t.csv", "takes"]


@pytest.mark.parametrize("refused", [False, True])
def test_sleep_is_held_off_for_as_long_as_it_listens(tmp_path, monkeypatch, refused):
    """The system's own program needs a desktop session, so a script of the same name takes its place."""
    held = tmp_path / "held"
    for name in ("systemd-inhibit", "caffeinate"):
        script = "exit 1" if refused else f'touch {held}; for last; do :; done; "$last"; rm {held}'
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    said = []
    with staying_awake(said.append):
        wait_until(lambda: said if refused else held.exists())
    wait_until(lambda: not held.exists())
    assert len(said) == refused


@pytest.mark.parametrize("pages", ["1,9,17", "1 9 17", "1; 9; A", "-,1,9,17"])
def test_inspect_shows_the_pages_and_the_route_that_were_asked_for(command, pages):
    out = command("inspect", MINUET, "--pages", pages, "--skip", "16", "--cut", "4,9")[1]
    assert "Route      1-4, 9-32, 17-32\n" in out and "1: bars 1-8, 2: bars 9-16, 3: bars 17-32\n" in out


def test_a_score_after_view_is_not_taken_for_its_port():
    assert spelled_out(["--view", "a.mxl", "--view", "80.5"]) == ["--view=8765", "a.mxl", "--view", "80.5"]


@pytest.mark.parametrize("busy", ["exec('signalled()')", "ctypes.CFUNCTYPE(None)(signalled)()"])
def test_a_signal_inside_an_import_or_the_compiler_ends_the_preparing_quietly(busy):
    code = f"""if True:
        import ctypes, signal, time
        from follower.daemon.stopping import stop_on_signals
        def signalled():
            signal.raise_signal(signal.SIGTERM)
        with stop_on_signals():
            {busy}
            for _ in range({PATIENCE * 100}):
                time.sleep(0.01)
            print("it went on")
    """
    result = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def test_an_earlier_take_is_learned_once_and_again_when_it_changes(command, tmp_path, monkeypatch):
    learned = []
    learn = earlier.learn_take
    monkeypatch.setattr(earlier, "learn_take", lambda *of, **how: learned.append(1) or learn(*of, **how))

    def rows(tempo):
        soundfile.write(take := tmp_path / "take.wav", played(last_bar=4, tempo=tempo), RATE)
        assert command("replay", MINUET, take, "--reference", take, "--trace", tmp_path / "t.csv")[0] == 0
        return rows_of(tmp_path / "t.csv")

    assert rows(101) == rows(101) and len(learned) == 1
    assert rows(131) and len(learned) == 2


def test_nothing_is_said_of_a_recording_that_was_broken_off(capsys):
    terminal = Terminal(Console(), seconds=60)
    terminal.send([Position(2.0, None, None, 1, State.WAITING, None, 0.0, 0.0, False, -90.0, ())])
    terminal.close()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "twice", ["--trace a.csv --trace b.csv", "--lead 1 --lead=2", "--view --view 80", "--config a --config b"]
)
def test_an_option_of_one_value_is_refused_with_two(command, twice):
    status, _, err = command("replay", MINUET, "take.wav", *twice.split())
    assert (status, err.count("\n")) == (2, 1) and f"{twice.split()[0]} is given twice" in err


def test_the_same_value_twice_and_lists_in_parts_are_taken(command):
    twice = "--repeats", "none", "--repeats", "none", "--pages", "1,9", "--pages", "17"
    assert "3: bars 17-32" in command("inspect", MINUET, *twice)[1]
