"""Child processes. Ctrl-C reaches only the parent, which ends them. They do not print to its terminal."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from follower._support.system import detached

Command = Sequence[str | Path]

_STREAMS = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


def start(command: Command, *handles: int, **options: Any) -> subprocess.Popen[bytes]:
    """Start a program. The other arguments are those of `popen_options`."""
    return subprocess.Popen(command, **popen_options(*handles, **options))


def popen_options(*handles: int, **options: Any) -> dict[str, Any]:
    """Options for Popen or asyncio. The child inherits `handles`; streams not in `options` lead nowhere."""
    return _STREAMS | detached(*handles) | options


def own_program(module: str) -> tuple[list[str], dict[str, str]]:
    """The command and environment that run one of our modules, found where this process found it."""
    return [sys.executable, "-P", "-m", module], os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}


def kill(child: subprocess.Popen[bytes]) -> None:
    """End a child and close its pipes. It waits a second at most, as a driver can hold a killed process."""
    child.kill()
    with suppress(subprocess.TimeoutExpired):
        child.communicate(timeout=1)


def end_with_parent(wait_for_parent: Callable[[], object]) -> threading.Thread:
    """In a child: exit once `wait_for_parent` returns, since a parent that is killed cannot end it."""

    def watch() -> None:
        wait_for_parent()
        os._exit(1)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    return watcher
