"""Each gets one line that names the cause and a non-zero exit, and loses nothing."""

import shutil
import socket

import mido
import pytest
from rig import MINUET


@pytest.fixture
def folder(tmp_path, minuet_wav, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(MINUET, "score.musicxml")
    shutil.copy(minuet_wav, "take.wav")
    mido.MidiFile(tracks=[mido.MidiTrack()]).save("silent.mid")
    for name, content in {
        "empty.wav": b"",
        "empty.mxl": b"",
        "cut.wav": minuet_wav.read_bytes()[:50000],
        "cut.musicxml": (tmp_path / "score.musicxml").read_bytes()[:3000],
        "notes.txt": b"Rehearsal at ten",
        "score.pdf": b"%PDF-1.4\n",
        "odd.toml": b"colour = 1",
        "huge.toml": b"lead = " + b"9" * 5000,
        "fine.toml": b"lead = 1",
        "earlier.csv": b"an earlier trace",
    }.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gone.mxl take.wav", "gone.mxl"),
        ("score.musicxml gone.wav", "gone.wav: no such file"),
        pytest.param(f"score.musicxml {'x' * 300}", "too long", id="long name"),
        ("empty.mxl take.wav", "empty"),
        ("score.musicxml empty.wav", "empty"),
        ("cut.musicxml take.wav", "cut short"),
        ("score.musicxml cut.wav", "cut short"),
        ("score.musicxml notes.txt", "not audio"),
        ("score.musicxml .", "holds no run"),
        ("score.pdf take.wav", "PDF"),
        ("take.wav score.musicxml", "score comes first"),
        ("silent.mid take.wav", "no pitched notes"),
        ("take.wav", "needs a score and a recording"),
        ("score.musicxml take.wav --from 99", "99"),
        ("score.musicxml take.wav --pages 1,Z", "Z"),
        ("score.musicxml take.wav --part tuba", "tuba"),
        ("score.musicxml take.wav --take 3", "repeat"),
        ("score.musicxml take.wav --osc 127.0.0.1:99999", "port from 1 to 65535"),
        ("score.musicxml take.wav --osc 127.0.0.1", "HOST:PORT"),
        ("score.musicxml take.wav --view web", "--view must be a port"),
        ("score.musicxml take.wav --app word", "there is no app 'word'"),
        ("score.musicxml take.wav --lead soon", "--lead must be a number"),
        ("score.musicxml take.wav --config odd.toml", "unknown key 'colour'"),
        ("score.musicxml take.wav --config huge.toml", "not valid TOML"),
        ("score.musicxml take.wav --colour", "--colour"),
        ("score.musicxml take.wav --reference cut.wav", "cut short"),
        ("score.musicxml cut.wav --reference take.wav --trace take.wav", "would overwrite"),
        ("score.musicxml take.wav --trace take.wav", "would overwrite"),
        ("score.musicxml take.wav --trace ./score.musicxml", "would overwrite"),
        ("score.musicxml take.wav --config fine.toml --trace fine.toml", "would overwrite"),
        ("score.musicxml take.wav --trace nowhere/t.csv", "cannot write nowhere/t.csv"),
        ("score.musicxml take.wav --trace .", "cannot write"),
        ("score.musicxml take.wav --record notes.txt", "cannot record"),
    ],
)
def test_replay_refuses(folder, command, line, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    trace = () if "--trace" in line else ("--trace", "earlier.csv")
    status, _, err = command("replay", "--force", *trace, *line.split())
    assert status != 0
    assert err.startswith("follower: ") and err.count("\n") == 1 and cause in err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_control_port_that_is_taken(folder, command):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        status, _, err = command("replay", MINUET, "take.wav", "--control", taken.getsockname()[1])
    assert status == 1 and "already in use" in err


def test_a_name_cannot_steer_the_terminal(command):
    assert "\x1b" not in command("inspect", "\x1b[2J.mid")[2]
