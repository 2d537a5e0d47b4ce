"""Writes the report as one file, with its style, script, data and sound inside."""

import base64
import hashlib
import html
import io
import json
from importlib.resources import files
from pathlib import Path
from string import Template

import soundfile

from follower.alignment.exports.mixdown import Progress, Sound, mixdown
from follower.alignment.report.summary import summarize
from follower.alignment.result import Alignment
from follower.alignment.track import Track
from follower.files import replacing
from follower.turning.pages import PageMap

_RATE = 22_050
_COMPRESSION = 0.78  # libsndfile's way to ask for 40 kbit/s at this rate
_SCRIPTS = "parts.js", "charts.js", "report.js"


def write_report(
    path: Path, alignment: Alignment, track: Track, pages: PageMap, sound: Sound, recording: str,
    progress: Progress | None = None,
) -> None:  # fmt: skip
    static = files(__package__)
    script = "\n".join(static.joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    before, after = static.joinpath("report.html").read_text("utf-8").split("$sound")
    fields = {
        "title": html.escape(alignment.score.title or "Rehearsal"),
        "recording": html.escape(recording),
        "style": static.joinpath("report.css").read_text("utf-8"),
        "data": json.dumps(summarize(alignment, track, pages), separators=(",", ":")).replace("<", "\\u003c"),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    encoded = _mp3(sound, progress)
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(Template(before).substitute(fields).encode(errors="replace"))
        base64.encode(encoded, file)
        file.write(Template(after).substitute(fields).encode(errors="replace"))


def _mp3(sound: Sound, progress: Progress | None) -> io.BytesIO:
    """Every browser plays MP3, and at a constant bit rate it can seek exactly."""
    encoded = io.BytesIO()
    with soundfile.SoundFile(
        encoded, "w", _RATE, 1, format="MP3", bitrate_mode="CONSTANT", compression_level=_COMPRESSION
    ) as file:
        for block in mixdown(sound, _RATE, progress):
            file.write(block)
    encoded.seek(0)
    return encoded
