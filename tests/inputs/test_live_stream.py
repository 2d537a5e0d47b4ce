"""A real PortAudio input stream, ending in real UDP packets."""

import signal
import time
from itertools import islice

import numpy as np
import pytest
from printed_kit import write_pages
from rig import (
    MINUET,
    RATE,
    Receiver,
    SoundServer,
    changes,
    ended,
    free_port,
    needs,
    packet,
    played,
    rows_of,
    send,
    wait_until,
)

from follower.config.settings import InputSettings
from follower.daemon.live_input import LiveInput
from follower.daemon.steps import Lost, Opened
from follower.inputs.capture import RING_SECONDS

pytestmark = needs("pulseaudio", "paplay")


@pytest.fixture
def server():
    sound = SoundServer()
    sound.start()
    yield sound
    sound.close()


def test_a_rehearsal_with_a_pulled_cable_is_followed_recorded_and_replayed(
    server, receiver, command, tmp_path
):
    control, live, takes = free_port(), tmp_path / "live.csv", tmp_path / "takes"
    options = ["--pages", "1,4,7,20", "--control", control, "--record", takes, "--trace", live]
    daemon = server.follower("listen", MINUET, "--osc", receiver.address, "--device", "efaul", *options)
    receiver.wait_for("state", "waiting")
    server.play(played(last_bar=4))
    receiver.wait_for("page", 2)
    receiver.wait_for("bar", 4)

    server.unplug()
    receiver.wait_for("state", "no-input")
    wait_until(lambda: ("/follower/status", "no-input", 2, 4) in receiver.messages)
    server.start()
    wait_until(lambda: receiver.values("state")[-1] != "no-input")
    server.play(played(first_bar=4, last_bar=7))
    receiver.wait_for("page", 3)
    for _ in range(2):  # the first press only joins the turn that was just made
        send(control, packet("/follower/next"))
    receiver.wait_for("page", 4)

    status, out, err = ended(daemon, by=signal.SIGINT)
    assert status == 0
    assert receiver.values("page") == [1, 2, 3, 4]
    assert changes(receiver.values("position"))[:3] == [1, 2, 3]
    assert "\x1b" not in out + err and "\r" not in out + err
    assert err.count("No input") == 1 and err.count("Listening to default") == 2

    with Receiver() as again:
        assert command("replay", takes, "--osc", again.address, "--trace", tmp_path / "again.csv")[0] == 0
    assert again.messages == receiver.finish()
    assert (tmp_path / "again.csv").read_text() == live.read_text()


def test_a_frozen_server_is_survived_and_does_not_hold_up_the_end(server, receiver, tmp_path):
    daemon = server.follower("listen", MINUET, "--osc", receiver.address, "--trace", tmp_path / "t.csv")
    receiver.wait_for("state", "waiting")
    server.freeze()
    receiver.wait_for("state", "no-input")
    server.thaw()
    receiver.wait_for("state", "waiting")
    server.freeze()
    assert ended(daemon, by=signal.SIGTERM)[0] == 0
    assert rows_of(tmp_path / "t.csv")[-1]["piece"] == "1"


def test_after_a_stall_it_counts_the_overflow_and_catches_up_and_a_kill_leaves_the_recording(
    server, receiver, command, tmp_path
):
    options = ["--osc", receiver.address, "--record", tmp_path / "takes", "--channels", 4]
    daemon = server.follower("listen", MINUET, *options)
    receiver.wait_for("state", "waiting")
    daemon.send_signal(signal.SIGSTOP)
    time.sleep(RING_SECONDS + 1.5)  # the ring, and the socket behind it
    daemon.send_signal(signal.SIGCONT)
    server.play(played(last_bar=3))
    receiver.wait_for("bar", 2)
    _, _, err = ended(daemon, by=signal.SIGKILL)

    assert "Overflow" in err
    assert err.count("digital silence") == 1 and "muted" in err and "permission" in err
    assert "no-input" not in receiver.values("state")
    assert command("replay", tmp_path / "takes", "--trace", tmp_path / "t.csv")[0] == 0
    assert len(rows_of(tmp_path / "t.csv")) / 50 >= len(receiver.values("status")) - 2


def test_a_server_that_restarts_while_the_score_is_prepared_is_found_again(server, monkeypatch):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    with LiveInput(InputSettings()) as listening:
        assert listening.rate == 44100
        server.unplug()
        server.start()
        steps = (type(step) for step in listening.steps() if isinstance(step, Opened | Lost | np.ndarray))
        assert Opened in islice(steps, 2)
        assert next(steps) is np.ndarray


def test_devices_and_the_sound_check(server):
    status, out, _ = ended(server.follower("devices"))
    assert status == 0 and out.startswith("default") and "the default" in out
    server.play(played()[RATE:])
    status, out, _ = ended(server.follower("check", "--seconds", 2))
    assert status == 0 and "Clipping  none" in out and "A = 4" in out


@pytest.mark.parametrize("arguments", [["listen", MINUET], ["check"], ["devices"]])
def test_no_input_device(server, arguments):
    server.unplug()
    status, _, err = ended(server.follower(*arguments))
    assert (status, err) == (1, "follower: there is no audio input device: plug in a microphone\n")


def test_without_portaudio_listen_names_the_command_and_replay_works(server, tmp_path, minuet_wav):
    # sounddevice asks find_library, and raises when that finds nothing.
    (tmp_path / "sitecustomize.py").write_text(
        "import ctypes.util as util\n"
        "find = util.find_library\n"
        "util.find_library = lambda name: None if 'portaudio' in name else find(name)\n"
    )
    server.environment["PYTHONPATH"] = str(tmp_path)
    status, _, err = ended(server.follower("listen", MINUET))
    assert status == 1 and err.count("\n") == 1 and "install libportaudio2" in err
    assert ended(server.follower("replay", MINUET, minuet_wav))[0] == 0


def test_a_pdf_alone_is_followed_from_the_microphone(server, receiver, tmp_path):
    pdf = write_pages(tmp_path / "my.pdf", "title", 1, 2)
    daemon = server.follower("listen", pdf, "--osc", receiver.address, "--view", 0)
    receiver.wait_for("state", "waiting")
    server.play(played(last_bar=9))
    receiver.wait_for("page", 3)
    status, out, _ = ended(daemon, signal.SIGINT)
    assert (status, out.count("Viewer: "), receiver.values("page")) == (0, 1, [2, 3])
