"""Keeping the computer from sleeping."""

import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from follower._support import children
from follower._support.system import keep_awake_command

_ADVICE = "Cannot keep this computer awake: switch off sleep in its power settings."


@contextmanager
def staying_awake(say: Callable[[str], None]) -> Iterator[None]:
    """Hold off sleep during the block, or `say` that this failed."""
    try:
        keeper = children.start(keep_awake_command(), stdin=subprocess.PIPE)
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
