"""What every test shares: a cache of its own, and no way to the desktop's own services."""

import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

pytest_plugins = ["rehearsal_fixtures", "score_fixtures", "viewer_fixtures"]


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # a worker of pytest-xdist inherits all this
        return
    folder = Path(tempfile.mkdtemp(prefix="follower-"))
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    os.environ["FOLLOWER_CACHE"] = str(folder / "cache")
    os.environ["XDG_STATE_HOME"] = str(folder / "state")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for bus in ("SESSION", "SYSTEM"):
        os.environ[f"DBUS_{bus}_BUS_ADDRESS"] = f"unix:path={folder}/no-bus"


@pytest.fixture
def receiver():
    from rig import Receiver

    with Receiver() as receiving:
        yield receiving


@pytest.fixture
def command(capsys):
    """Runs a command line in this process, and gives its exit status and both outputs."""
    from follower.cli.main import run

    return lambda *arguments: (run([str(argument) for argument in arguments]), *capsys.readouterr())


@pytest.fixture(scope="session")
def minuet_wav(tmp_path_factory):
    """The bundled minuet's four pages, played through without repeats."""
    import soundfile
    from rig import RATE, played

    path = tmp_path_factory.mktemp("takes") / "minuet.wav"
    soundfile.write(path, played(), RATE)
    return path


@pytest.fixture(scope="module")  # playwright holds the thread's event loop for as long as it runs
def browser():
    from playwright.sync_api import expect, sync_playwright
    from rig import PATIENCE

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:  # CI installs it
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=1000 * PATIENCE)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=chromium)) as browser,
    ):
        yield browser


@pytest.fixture
def jack(worker_id):
    """The environment of a JACK server without a sound card."""
    from rig import running

    # JACK has room for eight names, and a server that crashed gives its own up only to the same name.
    name = f"follower-test-{worker_id}"
    jack = {"JACK_DEFAULT_SERVER": name, "JACK_NO_START_SERVER": "1", "JACK_NO_AUDIO_RESERVATION": "1"}
    env = os.environ | jack | {"MIDO_BACKEND": "mido.backends.rtmidi/UNIX_JACK"}
    with running(
        "jackd", "-n", name, "--no-realtime", "--sync", "-d", "dummy", env=env, stdout=subprocess.DEVNULL
    ):
        subprocess.run(["jack_wait", "--wait", "--timeout", "60"], env=env, check=True, capture_output=True)
        yield env
