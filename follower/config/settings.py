"""Every setting, once: its default, how it is read, and its help. Options and config keys come from here."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from follower.config import values
from follower.config.schema import setting
from follower.config.values import VIEW_PORT, Address, App
from follower.features.pitch import MOST_TRANSPOSITION, PITCHES
from follower.score.route import Repeats, Route

_REPEATS = get_args(Repeats)
_semitones = values.whole_number(-MOST_TRANSPOSITION, MOST_TRANSPOSITION)


@dataclass(frozen=True)
class CueSettings:
    bar: str = setting("", values.text)
    beat: float = setting(1.0, values.number(1, 1000))
    name: str = setting("", values.text)
    send: str = setting("", values.text)
    lead: float = setting(0.0, values.number(0, 60))
    once: bool = setting(False, values.switch)
    passes: tuple[int, ...] = setting((), values.whole_number(1, 100), key="pass", many=True)


@dataclass(frozen=True)
class PieceSettings:
    score: Path = setting(None, values.path)
    title: str = setting("", values.text)
    pages: tuple[str, ...] = setting((), values.bars, "BARS", "the first bar of each page, such as 1,13,25")
    pdfs: tuple[Path, ...] = setting(
        (), values.path, "FILE", "your own pages of this score", key="pdf", many=True
    )
    keep_breaks: bool = setting(False, values.switch, shared=True)
    start: str | None = setting(None, values.text, "BAR", "start there", key="from")
    movement: int | None = setting(None, values.whole_number(1, 1000), "N", "start at that movement")
    verses: int | None = setting(None, values.whole_number(1, 99), "N", "how many verses you sing")
    lead: float | None = setting(
        None,
        values.number(0, 16),
        "BARS",
        "turn this far before a page ends, in place of about one bar",
        shared=True,
    )
    repeats: Repeats = setting(
        Route.repeats,
        values.one_of(*_REPEATS),
        "|".join(_REPEATS),
        "the repeats you take; auto is by ear",
        shared=True,
    )
    take: tuple[str, ...] = setting((), values.bars, "BARS", "take the repeats that end in these bars")
    skip: tuple[str, ...] = setting((), values.bars, "BARS", "skip the repeats that end in these bars")
    cuts: tuple[tuple[str, str], ...] = setting(
        (), values.cut, "FROM,TO", "after one bar, go on from the other", key="cut", many=True
    )
    parts: tuple[str, ...] = setting(
        (), values.text, "PART", "follow only the parts that are present", key="part", many=True, shared=True
    )
    pitch: float | None = setting(
        None, values.number(*PITCHES), "HZ", "the tuning of A, in place of finding it by ear", shared=True
    )
    transpose: int | None = setting(
        None, _semitones, "SEMITONES", "how far above the score you play", shared=True
    )
    show_transposed: bool = setting(
        False, values.switch, "", "engrave the music in the key that you play", shared=True
    )
    reference: Path | None = setting(None, values.path, "AUDIO", "an earlier take, to listen for its sound")
    cues: tuple[CueSettings, ...] = setting((), CueSettings, key="cue", many=True)
    mark_cues: bool = setting(True, values.switch, shared=True)


@dataclass(frozen=True)
class InputSettings:
    device: str | None = setting(None, values.text, "NAME", "part of a name from `follower devices`")
    channels: int | None = setting(None, values.whole_number(1, 128), "N", "use its first N channels")
    midi_in: str | None = setting(None, values.text, "NAME", "follow the MIDI keyboard with this in its name")


@dataclass(frozen=True)
class OutputSettings:
    osc: tuple[Address, ...] = setting((), values.address, "HOST:PORT", "publish OSC there", many=True)
    apps: tuple[App, ...] = setting(
        (), values.app, "NAME[=WHERE]", "drive an app: see `follower apps`", key="app", many=True
    )
    control: Address | None = setting(None, values.address, "[HOST:]PORT", "take OSC commands there")
    trace: Path | None = setting(None, values.path, "FILE", "write CSV, a row for each 20 ms")
    force: bool = False  # an option, and no key: in a config it would hold for every run
    record: Path | None = setting(None, values.path, "DIR", "keep the audio and commands, for replay")
    view: int | None = setting(
        None, values.viewer_port, "PORT", f"serve the viewer (default port {VIEW_PORT})"
    )
    open: bool = setting(False, values.switch, "", "open the viewer in a browser")
    share: bool = setting(False, values.switch, "", "let tablets on the local network join the viewer")
    show_part: str | None = setting(None, values.text, "PART", "show one part while all are followed")
    teach: bool = setting(False, values.switch, "", "learn the PDF's pages from your turns")

    @property
    def wants_viewer(self) -> bool:
        """Whether --view or any other option of the viewer is given."""
        return self.view is not None or self.open or self.share or self.teach or bool(self.show_part)


@dataclass(frozen=True)
class Settings:
    pieces: tuple[PieceSettings, ...]
    input: InputSettings = field(default_factory=InputSettings)
    output: OutputSettings = field(default_factory=OutputSettings)
    config: Path | None = None  # the file that they came from
