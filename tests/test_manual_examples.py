"""The manual's command lines are run, page by page and in order, on files made from the bundled minuet."""

import re
import shlex
import shutil
import signal
import subprocess
import zipfile
from argparse import ArgumentParser
from contextlib import ExitStack, closing
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
import soundfile
from midi_kit import messages_of, performance, write_take
from printed_kit import MINUET_PDF
from rig import PATIENCE, SoundServer, ended, needs, played, python, start_follower, wait_until, write_encore

from follower.cli.main import COMMANDS
from follower.cli.options import given_options
from follower.config.reading import read_settings
from follower.daemon.journal import JOURNAL, RecordedRun
from follower.daemon.steps import Opened
from follower.demo import SCORE_PATH
from follower.events import GoTo

DOCS = Path(__file__).parents[1] / "docs"
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]

ONLY_PARSED = {
    "follower listen piece.mxl --app qlab=10.0.0.5:53000": "it sends to another computer",
    "follower listen piece.mxl --view 8000 --share --pdf my-edition.pdf": "it opens a port to the network",
}
LEAVES_THIS_COMPUTER = re.compile(r"--share|[ =](?!127\.0\.0\.1:)[\w.-]+:\d")
WRITES = {"--report", "--trace", "--notes", "--labels", "--midi", "--stereo", "--out", "--draw"}
MIDI_DEVICES = """
import mido, sys
with mido.open_output("out", virtual=True, client_name="Clavinova"):
    with mido.open_input("in", virtual=True, client_name="iPad"):
        print("ready", flush=True)
        sys.stdin.read()
"""


def lines_of(page):
    """Those in code blocks, and those in the text that have arguments and no placeholder such as SCORE."""
    start = rf"follower (?:{'|'.join(COMMANDS)})\b"
    found = re.findall(rf"(?m)^(?:    )?({start}[^#\n]*)|`({start} [^`A-Z]+)`", page.read_text())
    return [(block or inline).strip() for block, inline in found]


def lines_to_run():
    """By page. A line that stands twice is run once, unless later lines need what it records."""
    seen, pages = set(ONLY_PARSED), {}
    for page in PAGES:
        for line in lines_of(page):
            if line not in seen or "--record" in line:
                pages.setdefault(page.name, []).append(line)
            seen.add(line)
    return pages


@pytest.fixture
def files(manual_commands):
    """Adds the other files that the manual names to the present folder."""
    minuet = SCORE_PATH.read_text()
    with zipfile.ZipFile("piece.mxl", "w") as archive:
        container = '<container><rootfiles><rootfile full-path="piece.xml"/></rootfiles></container>'
        archive.writestr("META-INF/container.xml", container)
        archive.writestr("piece.xml", minuet)
    for name in "minuet", "sonata":
        shutil.copy(SCORE_PATH, f"{name}.musicxml")
    for name in "my", "my-edition", "violin", "cello":
        shutil.copy(MINUET_PDF, f"{name}.pdf")

    def with_viola(piano):
        return piano[0] + piano[0].replace("P1", "P2").replace("Piano", "Viola")

    Path("quartet.musicxml").write_text(re.sub(r"(?s)<((?:score-)?part) .*?</\1>", with_viola, minuet))
    write_take("take.mid", messages_of(performance(last_bar=8).notes))
    write_encore("encore.mid")
    Path("evening.toml").write_text('[[piece]]\nscore = "minuet.musicxml"\n[[piece]]\nscore = "encore.mid"')


@pytest.fixture
def room():
    """A sound server whose microphone is also called USB, and a browser that only notes its address."""
    with closing(SoundServer()) as server:
        folder = server.folder
        with (folder / "asound.conf").open("a") as config:
            config.write(f'\npcm.USB {{ type pulse server "unix:{folder}/pa" }}')
        (folder / "browser").write_text('#!/bin/sh\necho "$1" >opened.txt')
        (folder / "browser").chmod(0o700)
        server.environment |= {"BROWSER": str(folder / "browser"), "XDG_MUSIC_DIR": str(folder / "Music")}
        server.start()
        yield server


def on_free_ports(line, receiver):
    """Something else may have the ports that the manual names or implies."""
    if re.search(r"^follower serve|--view|\.pdf", line):
        line = re.sub(r" --view( \d+)?", "", line) + " --view 0"
    return line.replace("--app musescore3", f"--app musescore3={receiver.address}")


def run_live(line, room, receiver, environment):
    """Start `listen` or `serve`, wait until it is ready, see that it does what it was asked, and stop it."""
    words = shlex.split(on_free_ports(line, receiver).replace("~", str(room.folder)))[1:]
    log, opened = Path("log.txt"), Path("opened.txt")
    ready = "Library: " if words[0] == "serve" else "Listening to "
    with log.open("w") as out, start_follower(*words, env=environment, stdout=out, stderr=out) as process:
        try:
            wait_until(lambda: ready in log.read_text() or process.poll() is not None, line)
            assert process.poll() is None, log.read_text()
            if "--view" in words:
                address = re.search(r"http://127\.0\.0\.1:\d+/\S*", log.read_text())[0]
                with build_opener(ProxyHandler({})).open(address, timeout=PATIENCE) as page:
                    assert b"<html" in page.read()
            if "--open" in words:
                wait_until(lambda: opened.exists() and opened.read_text().strip() == address, "the browser")
                opened.unlink()
            if "musescore3" in line:
                wait_until(lambda: ("/goto", 1) in receiver.messages, "MuseScore's page")
            if "--record" in words:
                room.play(played(last_bar=6, tempo=170)).wait(PATIENCE)
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 0 and "Traceback" not in log.read_text(), log.read_text()
        finally:
            process.kill()


@needs("pulseaudio", "paplay", "jackd", "ffmpeg")
@pytest.mark.parametrize("page", lines_to_run())
def test_the_command_lines_run(page, files, command, receiver, request):
    for line in lines_to_run()[page]:
        assert not LEAVES_THIS_COMPUTER.search(line), f"{line} belongs in ONLY_PARSED"
        words = shlex.split(line)[1:]
        if "take.m4a" in words:
            subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-i", "take.wav", "take.m4a"], check=True)
        if words[0] not in ("listen", "serve", "check", "devices", "apps"):
            status, _, err = command(*words)
            assert status == 0, f"{line}: {err}"
            for option, name in pairwise(words):
                assert option not in WRITES or Path(name).stat().st_size
            continue
        room = request.getfixturevalue("room")
        with ExitStack() as stack:
            environment = dict(room.environment)
            if "Clavinova" in line or "iPad" in line:
                jack = request.getfixturevalue("jack")
                environment |= {key: jack[key] for key in ("JACK_DEFAULT_SERVER", "MIDO_BACKEND")}
                devices = stack.enter_context(python(MIDI_DEVICES, environment))
                stack.callback(devices.communicate)  # JACK waits seconds for a client that was killed
            if words[0] in ("listen", "serve"):
                run_live(line, room, receiver, environment)
            else:
                status, _, err = ended(start_follower(*words, env=environment))
                assert status == 0, f"{line}: {err}"


@pytest.mark.parametrize("line", ONLY_PARSED)
def test_a_line_that_cannot_be_run_is_understood(line):
    assert any(line in lines_of(page) for page in PAGES)
    _, name, *words = shlex.split(line)
    import_module(f"follower.cli.{name}").configure(parser := ArgumentParser())
    options = given_options(parser.parse_intermixed_args(words))
    assert read_settings(options, Path("piece.mxl"), None).pieces


def test_the_readme_lists_every_page():
    table = PAGES[0].read_text().partition("## Manual")[2]
    assert set(re.findall(r"\(docs/(\w+\.md)\)", table)) == {page.name for page in PAGES[1:]}


def test_the_journal_is_read_as_the_manual_describes_it(tmp_path):
    (tmp_path / JOURNAL).write_text(re.search(r"(?s)```json\n(.*?)```", (DOCS / "formats.md").read_text())[1])
    soundfile.write(tmp_path / "audio-001.wav", np.zeros(100_000), 48000, "FLOAT")
    run = RecordedRun(tmp_path)
    assert run.pieces == [{"score": tmp_path / "score-1.mxl", "pages": ("@1", "@9")}]
    steps = [len(step) if isinstance(step, np.ndarray) else step for step in run.steps()]
    assert steps == [Opened(48000, 1), 96000, GoTo("B"), 4000]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
