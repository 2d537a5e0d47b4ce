"""Writes the report as one file, with its style, script, data and the sound of the playing inside."""

import base64
import hashlib
import html
import json
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from follower._support import children
from follower._support.overwriting import writing_output
from follower.exports.mixdown import Progress, Sound, mixdown
from follower.report.clips import clipped, playing_clips
from follower.report.summary import Rehearsed, summarize

_RATE = 22_050
_SCRIPTS = "parts.js", "zoom.js", "charts.js", "music.js", "lists.js", "report.js"


def write_report(
    path: Path, pieces: Sequence[Rehearsed], sound: Sound, recording: str, live: bool,
    progress: Progress | None = None,
) -> None:  # fmt: skip
    """`live` says that a stand really showed what the pieces say it did."""
    static = files(__package__)
    script = "\n".join(static.joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    before, after = static.joinpath("report.html").read_text("utf-8").split("$sound")
    clips = playing_clips([each.alignment for each in pieces])
    duration = max(each.alignment.duration for each in pieces)
    data = {
        "duration": duration,
        "live": live,
        "clips": clips,
        "pieces": [summarize(each) for each in pieces],
    }
    fields = {
        "title": html.escape((len(pieces) == 1 and pieces[0].alignment.score.title) or "Rehearsal"),
        "recording": html.escape(recording),
        "style": static.joinpath("report.css").read_text("utf-8"),
        "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    with writing_output(path, "report") as draft, draft.open("wb") as file, TemporaryDirectory() as folder:
        file.write(Template(before).substitute(fields).encode(errors="replace"))
        if clips:
            _write_mp3(mp3 := Path(folder, "sound.mp3"), partial(clipped, sound, clips), progress)
            with mp3.open("rb") as encoded:
                base64.encode(encoded, file)
        file.write(Template(after).substitute(fields).encode(errors="replace"))


def _write_mp3(path: Path, sound: Sound, progress: Progress | None) -> None:
    """Encode with ffmpeg at a constant bit rate, in which every browser can seek exactly.

    libsndfile also writes MP3, but cannot select the encoder's fast mode and is several times as slow.
    """
    source = "-f", "f32le", "-ar", str(_RATE), "-ac", "1", "-i", "-"
    command = "ffmpeg", "-v", "quiet", *source, "-b:a", "40k", "-compression_level", "7", path
    with (
        suppress(BrokenPipeError),  # the exit status is checked below
        children.start(command, stdin=subprocess.PIPE) as encoder,
    ):
        assert encoder.stdin
        for block in mixdown(sound, _RATE, progress):
            encoder.stdin.write(block.astype("<f4").tobytes())
    if encoder.wait():
        raise OSError("ffmpeg could not store its sound in the temporary folder")
