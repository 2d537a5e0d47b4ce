"""All that depends on the operating system. The parts for Windows are type-checked, but never run."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

# Waits up to some seconds, and gives the text typed meanwhile. Raises EOFError once the terminal has gone.
ReadKeys = Callable[[float], str]

# What each is called by Debian and by Homebrew.
_PACKAGES = {
    "ffmpeg": ("ffmpeg", "ffmpeg"),
    "fluidsynth": ("libfluidsynth3", "fluid-synth"),
    "PortAudio": ("libportaudio2", "portaudio"),
}

# The newest first, since it opens the files of all the others.
_MUSESCORES = (
    "mscore4portable", "musescore4", "mscore4", "/Applications/MuseScore 4.app/Contents/MacOS/mscore",
    "C:/Program Files/MuseScore 4/bin/MuseScore4.exe", "musescore", "mscore", "musescore3", "mscore3",
    "/Applications/MuseScore 3.app/Contents/MacOS/mscore", "C:/Program Files/MuseScore 3/bin/MuseScore3.exe",
)  # fmt: skip
WITHOUT_A_SCREEN = {"QT_QPA_PLATFORM": "offscreen"} if sys.platform == "linux" else {}  # for Qt programs


def find_musescore() -> str | None:
    return next(filter(None, map(shutil.which, _MUSESCORES)), None)


def missing(name: str) -> str:
    """A message that a library or program is missing, with the command that installs it here."""
    debian, homebrew = _PACKAGES[name]
    commands = {"darwin": f"brew install {homebrew}", "linux": f"sudo apt-get install {debian}"}
    advice = f"run `{commands[sys.platform]}`" if sys.platform in commands else "install it"
    return f"{name} is needed and is not installed: {advice}"


def missing_extra(extra: str) -> str:
    return (
        f'this needs the {extra} extra: in the project\'s folder, run `pip install ".[{extra}]"`; '
        f"with pipx or uv, install follower[{extra}] from its URL again"
    )


def keep_awake_command() -> list[str]:
    """A program that holds off sleep until its standard input closes, as it does when this process dies."""
    if sys.platform == "darwin":
        return ["caffeinate", "-d", "-i", "cat"]
    return ["systemd-inhibit", "--what=idle:sleep", "--who=follower", "--why=Following a performance", "cat"]


def core_count() -> int:
    """The number of cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def lower_priority() -> None:
    if sys.platform != "win32":
        os.nice(5)


def stop_signals() -> list[signal.Signals]:
    """The signals that end a run. SIGHUP is left out if it is ignored, as under nohup."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and not signal.getsignal(signal.SIGHUP):
        signals.append(signal.SIGHUP)
    return signals


if sys.platform == "win32":

    def detached(*handles: int) -> dict[str, Any]:
        """Popen's options for a child that Ctrl-C does not reach, and that inherits these handles."""
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(handles)})
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP, "startupinfo": inherited}

    def inherited_connection(handle: int) -> Any:
        """In a child, the end of a `multiprocessing.Pipe` that its parent passed to `detached`."""
        from multiprocessing.connection import PipeConnection

        return PipeConnection(handle)

    @contextmanager
    def terminal_keys() -> Iterator[ReadKeys | None]:
        """Keys are not read on Windows."""
        yield None

else:
    import select
    import termios
    import tty

    def detached(*handles: int) -> dict[str, Any]:
        """Popen's options for a child that Ctrl-C does not reach, and that inherits these descriptors."""
        return {"start_new_session": True, "pass_fds": handles}

    def inherited_connection(handle: int) -> Any:
        """In a child, the end of a `multiprocessing.Pipe` that its parent passed to `detached`."""
        from multiprocessing.connection import Connection

        return Connection(handle)

    @contextmanager
    def terminal_keys() -> Iterator[ReadKeys | None]:
        """Read keys as they are typed, without echo, and restore the terminal afterwards.

        Yields None unless standard input is a terminal of which this is the foreground job.
        """
        if not sys.stdin or not sys.stdin.isatty() or not _in_foreground(terminal := sys.stdin.fileno()):
            yield None
            return
        earlier = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)
        try:
            yield lambda wait: _read_keys(terminal, wait)
        finally:
            with suppress(termios.error):
                if _in_foreground(terminal):
                    termios.tcsetattr(terminal, termios.TCSANOW, earlier)

    def _read_keys(terminal: int, wait: float) -> str:
        if not _in_foreground(terminal):
            time.sleep(wait)
            return ""
        with suppress(OSError, termios.error):
            if termios.tcgetattr(terminal)[tty.LFLAG] & termios.ICANON:  # the shell had it, after Ctrl-Z
                tty.setcbreak(terminal)
            if not select.select([terminal], [], [], wait)[0]:
                return ""
            if typed := os.read(terminal, 256):
                return typed.decode(errors="ignore")
        raise EOFError

    def _in_foreground(terminal: int) -> bool:
        """A background job is stopped when it touches its terminal."""
        try:
            return os.tcgetpgrp(terminal) == os.getpgrp()
        except OSError:  # it is not the controlling terminal, so there are no jobs
            return True
