"""Each preset on a real socket, MIDI port or display."""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from rig import MINUET, ended, needs, python, running, start_follower, wait_until

from follower.config.values import app
from follower.errors import FollowerError
from follower.events import CueReached, PageChanged
from follower.outputs.apps import open_app
from follower.outputs.message_formats import template
from follower.pages.cues import Cue

EVENTS = [PageChanged(1), PageChanged(3, 1), CueReached(Cue("B", 0)), PageChanged(2, 3)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("MuseScore3", [("/goto", page) for page in (1, 3, 2)]),
        ("inscore", [("/ITL/scene/score", "page", page) for page in (1, 3, 2)]),
        ("qlab", [("/cue/B/start",)]),
    ],
)
def test_osc_presets(name, expected, receiver):
    with closing(open_app(app(f"{name}={receiver.address}"))) as output:
        output.send(EVENTS)
    assert receiver.finish() == expected


def test_the_manuals_own_preset_works(command, minuet_wav, receiver, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "apps.md").read_text()
    (preset := tmp_path / "desk.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    assert command("replay", MINUET, minuet_wav, "--app", f"{preset}={receiver.port}")[0] == 0
    assert {("/slides/show", 3), ("/caption", "Bar 17 of Minuet in G"), ("/go/A", 1.0)} <= set(
        receiver.finish()
    )


def test_text_from_a_score_stays_one_piece_of_text():
    words = template('/cue/{cue}/start {cue} "7" 7 0.5 "at {bar}"').fill({"cue": "* {bar}/stop", "bar": 3})
    assert words == ["/cue/___bar__stop/start", "* {bar}/stop", "7", 7, 0.5, "at 3"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('kind = "fax"', "kind must be one of"),
        ('kind = "osc"\npages = "/a"', "unknown key 'pages'; did you mean 'page'"),
        ('kind = "osc"\npage = "/a {leaf}"', "unknown field"),
        ('kind = "osc"\npage = "/a \'b"', "closing quote"),
        ('kind = "osc"\npage = "/a"', "HOST:PORT"),
        ('kind = "midi"\npage = "note_on note=300"', "not a MIDI message"),
    ],
)
def test_a_wrong_preset_is_refused_before_the_music(tmp_path, content, cause):
    (tmp_path / "own.toml").write_text(content)
    with pytest.raises(FollowerError, match=cause):
        open_app(app(str(tmp_path / "own.toml")))


MIDI_TABLET = """
import mido, sys
with mido.open_input("in", virtual=True, client_name="tablet") as port:
    print("ready", flush=True)
    sys.stdin.read()
    for message in port.iter_pending():
        print(message.hex())
"""


@needs("jackd")
def test_midi_presets(minuet_wav, jack):
    with python(MIDI_TABLET, jack) as tablet:
        assert (
            ended(start_follower("replay", MINUET, minuet_wav, "--app", "forscore=TABLET", env=jack))[0] == 0
        )
        assert ended(start_follower("apps", "mobilesheets=tablet", "previous", env=jack))[0] == 0
        status, _, err = ended(start_follower("apps", "forscore=organ", env=jack))
        assert tablet.communicate()[0].splitlines() == ["B0 66 7F"] * 3 + ["90 11 7F", "80 11 40"]
    assert status == 1 and "tablet:in" in err


MIDI_SENDER = """
import sys, time
from follower.events import *
from follower.outputs.apps import open_app, values
output = open_app(values.app(sys.argv[1]))
print("ready", flush=True)
for line in sys.stdin:
    try:
        output.send([eval(line)])
        time.sleep(0.2)  # JACK delivers in its next cycle
        print("sent", flush=True)
    except OSError as error:
        print(error, flush=True)
"""


@needs("jackd")
def test_a_midi_tablet_that_comes_back_turns_again(jack, tmp_path):
    (preset := tmp_path / "own.toml").write_text(
        'kind = "midi"\npage = "program_change program={page}"\nnext = "control_change control=102"'
    )

    def send(event):
        print(event, file=sender.stdin, flush=True)
        return sender.stdout.readline().strip()

    with ExitStack() as stack:
        with python(MIDI_TABLET, jack) as tablet:
            sender = stack.enter_context(python(MIDI_SENDER, jack, f"{preset}=tablet"))
            tablet.communicate()
        time.sleep(0.3)  # as long as a cable is out
        with python(MIDI_TABLET, jack) as tablet:  # back between two turns, under the same name
            assert send(PageChanged(2, 1)) == "sent"
            assert tablet.communicate()[0].splitlines() == ["C0 02", "B0 66 00"]
        assert "'tablet' is away" in send(PageChanged(3, 2))
        with python(MIDI_TABLET, jack) as tablet:  # it is told the page, and not the step that it missed
            assert {send("Status(State.FOLLOWING, 3, 20)") for _ in range(2)} == {"sent"}
            assert send(PageChanged(4, 3)) == "sent"
            assert tablet.communicate()[0].splitlines() == ["C0 03", "C0 04", "B0 66 00"]


@needs("Xvfb")
def test_keys_reach_a_window_and_a_jump_sends_as_many_as_it_needs():
    from Xlib import XK, X, display

    with running("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE) as server:
        name = f":{server.stdout.readline().strip()}"
        screen = display.Display(name)
        window = screen.screen().root.create_window(0, 0, 99, 99, 0, 0, event_mask=X.KeyPressMask)
        window.map()
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        screen.sync()
        env = os.environ | {"DISPLAY": name}
        code = (
            "from follower.outputs.apps import *\n"
            "open_app(values.app('keys')).send([PageChanged(2), PageChanged(5, 2), PageChanged(3, 5)])"
        )
        subprocess.run([sys.executable, "-c", code], env=env, check=True)
        keys = []

        def all_arrived():
            screen.sync()
            events = [screen.next_event() for _ in range(screen.pending_events())]
            keys.extend(screen.keycode_to_keysym(e.detail, 0) for e in events if e.type == X.KeyPress)
            return len(keys) >= 6

        wait_until(all_arrived)
        screen.close()
    assert keys == [XK.XK_Page_Down] * 4 + [XK.XK_Page_Up] * 2
    status, _, err = ended(start_follower("apps", "keys", env=os.environ | {"DISPLAY": ""}))
    assert status == 1 and "need a display" in err
