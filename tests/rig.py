"""Real parts for tests: a UDP receiver, a sound server with a microphone, and the command as a process."""

import csv
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import OscMessageBuilder

from follower.demo import SCORE_PATH

RATE = 22050
MINUET = str(SCORE_PATH)
FOLLOWER = [sys.executable, "-m", "follower"]
PATIENCE = 120  # seconds; only a failing test waits this long, and the first one may have to compile


def wait_until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def needs(*programs):
    """CI installs them all, so there a missing program fails the test."""
    absent = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(absent) and "CI" not in os.environ, reason=f"needs {', '.join(absent)}")


def rows_of(trace):
    return list(csv.DictReader(Path(trace).read_text().splitlines()))


def pages_of(trace):
    return changes(int(row["page"]) for row in rows_of(trace))


def changes(values):
    values = list(values)
    return [value for index, value in enumerate(values) if not index or value != values[index - 1]]


@cache
def played(path=MINUET, first_bar=1, last_bar=None, cents=0.0, **how):
    """Mono samples of a score, with no repeats."""
    from follower.demo.performance import perform
    from follower.reference.synthesis import synthesize
    from follower.score.load import load_score
    from follower.score.route import Route

    notes = perform(load_score(path), 5, route=Route("none"), first_bar=first_bar, last_bar=last_bar, **how)
    return np.concatenate(list(synthesize(notes.notes, RATE, cents)))


def write_encore(path):
    """Twelve bars that sound nothing like the minuet."""
    import mido

    choose = random.Random(3).choice
    track = mido.MidiTrack()
    for _ in range(48):
        chord = (choose((39, 44, 46, 51)), choose((61, 63, 65, 68, 70, 73, 75, 77, 80)))
        track += [mido.Message("note_on", note=note, velocity=80) for note in chord]
        track += [mido.Message("note_off", note=note, time=480 * (note == chord[0])) for note in chord]
    mido.MidiFile(tracks=[track], ticks_per_beat=480).save(path)
    return str(path)


def packet(address, *arguments):
    builder = OscMessageBuilder(address)
    for argument in arguments:
        builder.add_arg(argument)
    return builder.build().dgram


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def send(port, data):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.sendto(data, ("127.0.0.1", port))


class Receiver:
    """Keeps every OSC message that reaches its port, as a tuple of address and arguments."""

    def __init__(self, port=0):
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**22)
        self._socket.bind(("127.0.0.1", port))
        self.port = self._socket.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.messages = []
        self._seen = {}
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def _listen(self):
        with self._socket:
            while data := self._socket.recv(65536):
                message = OscMessage(data)
                self.messages.append((message.address, *message.params))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.finish()

    def finish(self):
        """All messages, once those that were already sent have been read."""
        while self._thread.is_alive():
            send(self.port, b"")
            self._thread.join(0.5)
        return self.messages

    def values(self, name):
        return [message[1] for message in self.messages if message[0] == f"/follower/{name}"]

    def wait_for(self, name, value):
        """Wait for a value that comes after the last one that was waited for under this name."""
        seen = self._seen.get(name, 0)
        wait_until(lambda: value in self.values(name)[seen:], f"{name} {value}")
        self._seen[name] = self.values(name).index(value, seen) + 1


class SoundServer:
    """A PulseAudio server of the test's own, whose only input hears what `play` plays."""

    def __init__(self):
        self.folder = folder = Path(tempfile.mkdtemp(prefix="pa"))  # a socket's path must be short
        (folder / "asound.conf").write_text(f'pcm.!default {{ type pulse server "unix:{folder}/pa" }}')
        (folder / "client.conf").write_text("autospawn = no")
        self.environment = os.environ | {
            "HOME": str(folder),
            "XDG_RUNTIME_DIR": str(folder),
            "PULSE_SERVER": f"unix:{folder}/pa",
            "PULSE_CLIENTCONFIG": str(folder / "client.conf"),
            "ALSA_CONFIG_PATH": str(folder / "asound.conf"),
            "JACK_DEFAULT_SERVER": folder.name,
            "JACK_NO_START_SERVER": "1",
        }
        self._server = None
        self._processes = []

    def start(self):
        (self.folder / "pa").unlink(missing_ok=True)
        self._server = self._spawn(
            *("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"),
            *("-L", "module-null-sink sink_name=mic rate=44100 channels=1 norewinds=1"),
            *("-L", f"module-native-protocol-unix socket={self.folder}/pa auth-anonymous=1"),
        )
        wait_until((self.folder / "pa").exists, "the sound server")

    def unplug(self):
        self._server.kill()
        self._server.wait()

    def freeze(self):
        self._server.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._server.send_signal(signal.SIGCONT)

    def play(self, samples):
        import soundfile

        path = self.folder / f"{len(self._processes)}.wav"
        soundfile.write(path, samples, RATE)
        return self._spawn("paplay", "--device=mic", path)

    def follower(self, *arguments):
        process = start_follower(*arguments, env=self.environment)
        self._processes.append(process)
        return process

    def close(self):
        for process in self._processes:
            with process:
                ended_by_itself = process.poll() is not None
                process.kill()
                if process.stderr and not process.stderr.closed:  # pytest shows this if the test failed
                    print(f"{ended_by_itself=}, status {process.wait()}:", process.stderr.read())
        shutil.rmtree(self.folder, ignore_errors=True)

    def _spawn(self, *command):
        self._processes.append(subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL))
        return self._processes[-1]


def start_follower(*arguments, **how):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*FOLLOWER, *map(str, arguments)], text=True, **pipes | how)


def ended(process, by=None):
    """The exit status and both outputs."""
    if by:
        process.send_signal(by)
    out, err = process.communicate(timeout=PATIENCE)
    assert "Traceback" not in (err or "")
    return process.returncode, out, err


@contextmanager
def running(*command, **how):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, text=True, **how) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def python(code, env, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with running(sys.executable, "-c", code, *arguments, env=env, **pipes) as process:
        assert process.stdout.readline() == "ready\n"
        yield process
