"""A keyboard on a real MIDI port."""

import json
import signal
from contextlib import contextmanager

import pytest
from midi_kit import messages_of, performance
from rig import MINUET, Receiver, SoundServer, changes, ended, needs, python, rows_of, start_follower

pytestmark = needs("jackd")

PIANO = """
import json, mido, sys, time
with mido.open_output("out", virtual=True, client_name="Piano") as port:
    print("ready", flush=True)
    for line in sys.stdin:
        start = time.monotonic()
        for tick, *data in json.loads(line):
            time.sleep(max(start + tick / 1000 - time.monotonic(), 0))
            port.send(mido.Message.from_bytes(data))
            port.send(mido.Message("clock"))
        time.sleep(0.2)  # JACK delivers in its next cycle
        print("played", flush=True)
"""


def play(piano, **bars):
    notes = performance(tempo=220, begin=0.2, **bars).notes
    print(json.dumps(messages_of(notes)), file=piano.stdin, flush=True)
    assert piano.stdout.readline() == "played\n"


@contextmanager
def listening(*arguments, env):
    with start_follower("listen", MINUET, *arguments, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_keyboard_is_followed_unplugged_picked_up_and_replayed_exactly(jack, receiver, tmp_path):
    live, again = tmp_path / "live.csv", tmp_path / "again.csv"
    options = "--midi-in", "piano", "--pages", "1,4,21", "--record", tmp_path, "--osc", receiver.address
    with python(PIANO, jack) as piano, listening(*options, "--trace", live, env=jack) as follower:
        receiver.wait_for("state", "waiting")
        play(piano, last_bar=5)
        receiver.wait_for("page", 2)
        piano.communicate()
        receiver.wait_for("state", "no-input")
        with python(PIANO, jack) as piano:
            receiver.wait_for("state", "waiting")
            play(piano, first_bar=17, last_bar=22)
            receiver.wait_for("page", 3)
            status, _, err = ended(follower, signal.SIGINT)
    assert status == 0 and err.count("Listening to Piano:out.") == 2 and "Piano:out is gone" in err
    assert changes(receiver.values("page")) == [1, 2, 3]
    with Receiver() as replayed:
        arguments = "replay", tmp_path, "--osc", replayed.address, "--trace", again
        assert ended(start_follower(*arguments))[0] == 0
    assert rows_of(live) == rows_of(again) and receiver.finish() == replayed.messages


@pytest.fixture
def without_audio(jack):
    server = SoundServer()  # never started
    yield server.environment | {key: jack[key] for key in ("JACK_DEFAULT_SERVER", "MIDO_BACKEND")}
    server.close()


def test_ports_are_listed_and_a_wrong_name_is_told_the_right_ones(without_audio):
    with python(PIANO, without_audio):
        status, out, _ = ended(start_follower("devices", env=without_audio))
        assert status == 0 and "Piano:out  (MIDI, for --midi-in)\n" in out
        status, _, err = ended(start_follower("listen", MINUET, "--midi-in", "organ", env=without_audio))
        assert (status, err) == (1, "follower: 'organ' does not name one MIDI port of these: Piano:out\n")
