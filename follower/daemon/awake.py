"""Keeping the computer from sleeping."""

import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Each holds its lock for as long as `cat` runs, and `cat` ends with this process, even after a kill.
_CAFFEINATE = ["caffeinate", "-d", "-i", "cat"]
_INHIBIT = ["systemd-inhibit", "--what=idle:sleep", "--who=follower", "--why=Following a performance", "cat"]
_ADVICE = "Cannot keep this computer awake: switch off sleep in its power settings."


@contextmanager
def staying_awake(say: Callable[[str], None]) -> Iterator[None]:
    command = _CAFFEINATE if sys.platform == "darwin" else _INHIBIT
    quiet = subprocess.DEVNULL
    try:
        keeper = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        )
    except OSError:
        say(_ADVICE)
        yield
        return

    def watch() -> None:
        if keeper.wait() > 0:
            say(_ADVICE)

    assert keeper.stdin
    threading.Thread(target=watch, daemon=True).start()
    with keeper.stdin:
        yield
