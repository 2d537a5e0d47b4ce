"""What lies outside this process: system libraries, programs, extras and our own children."""

import os
import sys

# What each is called by Debian and by Homebrew.
_PACKAGES = {
    "ffmpeg": ("ffmpeg", "ffmpeg"),
    "fluidsynth": ("libfluidsynth3", "fluid-synth"),
    "PortAudio": ("libportaudio2", "portaudio"),
}


def missing(name: str) -> str:
    """Say that something is missing, with the command that installs it here."""
    debian, homebrew = _PACKAGES[name]
    command = f"brew install {homebrew}" if sys.platform == "darwin" else f"sudo apt-get install {debian}"
    return f"{name} is needed and is not installed: run `{command}`"


def missing_extra(extra: str) -> str:
    return f'this needs the {extra} extra: in the project\'s folder, run `pip install ".[{extra}]"`'


def own_program(module: str) -> tuple[list[str], dict[str, str]]:
    """The command and environment that run one of our modules, found where this process found it."""
    return [sys.executable, "-P", "-m", module], os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
