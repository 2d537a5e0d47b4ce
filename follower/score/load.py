"""Open a score file of any kind. Its content decides the kind, since names are often wrong."""

import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from follower._support.messages import printable, reason
from follower.errors import FollowerError
from follower.score.limits import Limit
from follower.score.midi.reader import read_midi
from follower.score.model import Score
from follower.score.musicxml import document
from follower.score.musicxml.reader import read_musicxml
from follower.score.printed import is_printed, read_printed
from follower.score.text import plain

MIDI = re.compile(rb"(?:RIFF....RMIDdata....)?(?=MThd)", re.DOTALL)
ZIP = re.compile(rb"PK")
XML = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<")
MUSESCORE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<museScore\b")
OTHER_KIND = "this is neither MusicXML (.musicxml, .xml, .mxl) nor MIDI, a PDF, or a JPEG or PNG image"
MISTAKES = {
    rb"RIFF|RF64|FORM|fLaC|OggS|ID3|caff|....ftyp|\xff[\xe2-\xfb]": (
        "this is audio, not a score; the score comes first, then the recording"
    ),
}


def load_score(path: str | os.PathLike[str]) -> Score:
    """Read a score from a file. Its kind is found from the content, not the name.

    Parameters
    ----------
    path : str or path
        MusicXML, plain or compressed; a Standard MIDI File; a MuseScore file, if MuseScore is installed; or
        printed pages, as a PDF, a JPEG or PNG image, or a folder of images.

    Returns
    -------
    Score
        The music in written order, at sounding pitch. With no title in the file, it has the file's name.

    Raises
    ------
    FollowerError
        If the file cannot be read, is of another kind, is past a size limit or has no pitched notes.

    Examples
    --------
    >>> from follower.demo import SCORE_PATH
    >>> score = load_score(SCORE_PATH)
    >>> score.title, len(score.bars)
    ('Minuet in G', 32)
    """
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise FollowerError(f"the score must be the path of a file, not {path!r:.60}")
    file = Path(path)
    if is_printed(file):
        return read_printed(file).score
    with _naming(file), _without_cycle_search():
        data = _content(file)
        header = MIDI.match(data)
        score = read_midi(data[header.end() :]) if header else read_musicxml(data)
        if not score.notes:
            raise FollowerError("the score has no pitched notes to follow")
    return score if score.title else replace(score, title=plain(file.stem))


def musicxml_bytes(path: str | os.PathLike[str]) -> bytes | None:
    """The score as partwise MusicXML in UTF-8, for an engraver; None for a MIDI file."""
    file = Path(path)
    with _naming(file), _without_cycle_search():
        data = _content(file)
        return None if MIDI.match(data) else document.partwise(data)


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    """Turn an error in the block into a FollowerError that names the file."""
    try:
        yield
    except FollowerError as error:
        raise FollowerError(printable(f"{file}: {error}")) from None
    except OSError as error:
        raise FollowerError(printable(f"cannot read the score {file}: {reason(error)}")) from None


@contextmanager
def _without_cycle_search() -> Iterator[None]:
    """Pause the garbage collector. Reading makes millions of objects and no cycles, so it only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _content(file: Path) -> bytes:
    """The file's bytes, unpacked if compressed. A file of another kind, or too large, is refused unread."""
    with file.open("rb") as stream:
        head = stream.read(1024)
        if not head.strip():
            raise FollowerError("the file is empty")
        if not (MIDI.match(head) or ZIP.match(head) or XML.match(head)):
            causes = (cause for magic, cause in MISTAKES.items() if re.match(magic, head, re.DOTALL))
            raise FollowerError(next(causes, OTHER_KIND))
        limit = Limit.MIDI_BYTES if MIDI.match(head) else Limit.XML_BYTES
        limit.check(file.stat().st_size)
        data = head + stream.read()
    unpacked = document.unpack(data) if ZIP.match(head) else data
    if not MUSESCORE.match(unpacked):
        return unpacked
    from follower.score.musescore import exported

    return exported(data, ".mscz" if ZIP.match(head) else ".mscx")
