"""The system libraries and programs that pip cannot install."""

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
