"""MuseScore's own files, converted to MusicXML by an installed MuseScore."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from follower._support import children
from follower._support.cache import Cached
from follower._support.system import WITHOUT_A_SCREEN, find_musescore
from follower.errors import FollowerError
from follower.score.limits import Limit

MOST_SECONDS = 300


def exported(data: bytes, suffix: str) -> bytes:
    """MusicXML for the content of a `.mscz` or `.mscx` file. It is cached by that content."""
    cached = Cached("musescore", data)
    if known := cached.recall():
        return known
    if not (program := find_musescore()):
        raise FollowerError(
            "this is MuseScore's own format, and MuseScore is not installed: "
            "install it, or export the score as MusicXML"
        )
    with TemporaryDirectory() as folder:
        source, target = Path(folder, f"score{suffix}"), Path(folder, "score.musicxml")
        source.write_bytes(data)
        child = children.start([program, "-o", target, source], env=os.environ | WITHOUT_A_SCREEN)
        try:
            child.wait(MOST_SECONDS)
        except subprocess.TimeoutExpired:
            raise FollowerError(f"MuseScore did not export it within {MOST_SECONDS} seconds") from None
        finally:
            children.kill(child)
        if child.returncode or not target.is_file():
            raise FollowerError(f"{program} cannot open it: it is damaged, or from a later MuseScore")
        Limit.XML_BYTES.check(target.stat().st_size)
        cached.remember(musicxml := target.read_bytes())
    return musicxml
