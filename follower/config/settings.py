"""Every setting, once: its default, how it is read, and its help. Options and config keys come from here."""

# ruff: noqa: RUF009 - `_setting` makes a dataclass field

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_args

from follower.config import values
from follower.config.values import VIEW_PORT, Address, App
from follower.features.pitch import MOST_TRANSPOSITION, PITCHES
from follower.score.route import Repeats, Route

_REPEATS = get_args(Repeats)
_semitones = values.whole_number(-MOST_TRANSPOSITION, MOST_TRANSPOSITION)


@dataclass(frozen=True)
class Option:
    read: Callable[[object], object] | type  # a class stands for a table of its own settings
    metavar: str = ""
    help: str = ""  # without help, it is a config key alone
    key: str = ""  # where the field has another name
    many: bool = False
    shared: bool = False  # one value can serve all the pieces of a set list


def _setting(default: object, read: Callable[[object], object] | type, *words: str, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(read, *words, **more)})  # type: ignore[arg-type]


def options_of(settings: type) -> dict[str, tuple[str, Option]]:
    """The field name and the option for each key of a class of settings."""
    found = ((entry.name, entry.metadata["option"]) for entry in fields(settings) if entry.metadata)
    return {option.key or name: (name, option) for name, option in found}


@dataclass(frozen=True)
class CueSettings:
    bar: str = _setting("", values.text)
    beat: float = _setting(1.0, values.number(1, 1000))
    name: str = _setting("", values.text)
    send: str = _setting("", values.text)
    lead: float = _setting(0.0, values.number(0, 60))
    once: bool = _setting(False, values.switch)
    passes: tuple[int, ...] = _setting((), values.whole_number(1, 100), key="pass", many=True)


@dataclass(frozen=True)
class PieceSettings:
    score: Path = _setting(None, values.path)
    title: str = _setting("", values.text)
    pages: tuple[str, ...] = _setting((), values.bars, "BARS", "the first bar of each page, such as 1,13,25")
    pdf: Path | None = _setting(None, values.path, "FILE", "show your own pages in the viewer")
    keep_breaks: bool = _setting(False, values.switch, shared=True)
    start: str | None = _setting(None, values.text, "BAR", "start there", key="from")
    lead: float | None = _setting(
        None,
        values.number(0, 16),
        "BARS",
        "turn this far before a page ends, in place of about one bar",
        shared=True,
    )
    repeats: Repeats = _setting(
        Route.repeats,
        values.one_of(*_REPEATS),
        "|".join(_REPEATS),
        "the repeats you take; auto is by ear",
        shared=True,
    )
    take: tuple[str, ...] = _setting((), values.bars, "BARS", "take the repeats that end in these bars")
    skip: tuple[str, ...] = _setting((), values.bars, "BARS", "skip the repeats that end in these bars")
    cuts: tuple[tuple[str, str], ...] = _setting(
        (), values.cut, "FROM,TO", "after one bar, go on from the other", key="cut", many=True
    )
    parts: tuple[str, ...] = _setting(
        (), values.text, "PART", "follow only the parts that are present", key="part", many=True, shared=True
    )
    pitch: float | None = _setting(
        None, values.number(*PITCHES), "HZ", "the tuning of A, in place of finding it by ear", shared=True
    )
    transpose: int | None = _setting(
        None, _semitones, "SEMITONES", "how far above the score you play", shared=True
    )
    reference: Path | None = _setting(None, values.path, "AUDIO", "an earlier take, to listen for its sound")
    cues: tuple[CueSettings, ...] = _setting((), CueSettings, key="cue", many=True)
    mark_cues: bool = _setting(True, values.switch, shared=True)


@dataclass(frozen=True)
class InputSettings:
    device: str | None = _setting(None, values.text, "NAME", "part of a name from `follower devices`")
    channels: int | None = _setting(None, values.whole_number(1, 128), "N", "use its first N channels")


@dataclass(frozen=True)
class OutputSettings:
    osc: tuple[Address, ...] = _setting((), values.address, "HOST:PORT", "publish OSC there", many=True)
    apps: tuple[App, ...] = _setting(
        (), values.app, "NAME[=WHERE]", "drive an app: see `follower apps`", key="app", many=True
    )
    control: Address | None = _setting(None, values.address, "[HOST:]PORT", "take OSC commands there")
    trace: Path | None = _setting(None, values.path, "FILE", "write CSV, a row for each 20 ms")
    force: bool = False  # an option, and no key: in a config it would hold for every run
    record: Path | None = _setting(None, values.path, "DIR", "keep the audio and commands, for replay")
    view: int | None = _setting(
        None, values.viewer_port, "PORT", f"serve the viewer (default port {VIEW_PORT})"
    )
    open: bool = _setting(False, values.switch, "", "open the viewer in a browser")
    share: bool = _setting(False, values.switch, "", "let tablets on the local network join the viewer")
    show_part: str | None = _setting(None, values.text, "PART", "show one part while all are followed")
    teach: bool = _setting(False, values.switch, "", "learn the PDF's pages from your turns")

    @property
    def wants_viewer(self) -> bool:
        """Each of the viewer's own options implies it."""
        return self.view is not None or self.open or self.share or self.teach or bool(self.show_part)


@dataclass(frozen=True)
class Settings:
    pieces: tuple[PieceSettings, ...]
    input: InputSettings = field(default_factory=InputSettings)
    output: OutputSettings = field(default_factory=OutputSettings)
    config: Path | None = None  # the file that they came from
