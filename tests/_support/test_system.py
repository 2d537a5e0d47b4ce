"""What depends on the operating system stays in one module, and children do not outlive their parent."""

import re
import subprocess
import sys

import pytest
from rig import PATIENCE

from follower._support import children, system
from follower._support.cache import PACKAGE

PLATFORM_WORDS = re.compile(
    r"sys\.platform|import (termios|tty|fcntl|resource)\b|SIGHUP\)|start_new_session|pass_fds|os\.nice"
)


def test_only_one_module_depends_on_the_platform():
    found = [path.name for path in PACKAGE.rglob("*.py") if PLATFORM_WORDS.search(path.read_text())]
    assert found == ["system.py"]


@pytest.mark.parametrize(
    ("platform", "advice"),
    [
        ("linux", "run `sudo apt-get install libfluidsynth3`"),
        ("darwin", "run `brew install fluid-synth`"),
        ("win32", "install it"),
    ],
)
def test_a_missing_library_gets_the_advice_for_this_system(monkeypatch, platform, advice):
    monkeypatch.setattr(sys, "platform", platform)
    assert system.missing("fluidsynth").endswith(advice)


def test_a_child_is_silent_has_its_own_session_and_ends_when_its_parent_lets_go(capfd):
    code = (
        "import os, sys, time; from follower._support.children import end_with_parent\n"
        "print('chatter', file=sys.stderr); print(os.getsid(0) == os.getpid(), flush=True)\n"
        f"end_with_parent(lambda: os.read(0, 1)); time.sleep({2 * PATIENCE})"
    )
    child = children.start([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert child.communicate(timeout=PATIENCE)[0] == b"True\n"
    assert capfd.readouterr() == ("", "")
