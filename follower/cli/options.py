"""The options that several commands share, made from the table of settings."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from follower.config import values
from follower.config.reading import Fields, read_settings
from follower.config.schema import options_of
from follower.config.settings import InputSettings, OutputSettings, PieceSettings, Settings

SCORE_HELP = "a PDF, an image or a folder of images; MusicXML, MuseScore or MIDI; or a set list"

_TITLES = {PieceSettings: "the piece", InputSettings: "the input", OutputSettings: "where the pages go"}
_PREFIX = "setting:"


def add_settings(parser: ArgumentParser, *sections: type, only: Collection[str] = ()) -> None:
    """Add --config and the options of some classes of settings, or `only` some of their keys."""
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings in TOML; options override it")
    for section in sections:
        group = parser.add_argument_group(_TITLES[section])
        for key, (_, option) in options_of(section).items():
            if not option.help or (only and key not in only):
                continue
            how: dict[str, Any] = {"metavar": option.metavar, "help": option.help}
            if option.read is values.switch:
                how = {"action": "store_true", "help": option.help}
            elif option.read is values.bars:
                how |= {"action": "append"}
            elif option.many:
                how |= {"action": "append", "help": f"{option.help}; may be repeated"}
            elif option.read is values.viewer_port:
                how |= {"nargs": "?", "const": str(values.VIEW_PORT)}
            group.add_argument(f"--{key.replace('_', '-')}", dest=_PREFIX + key, default=SUPPRESS, **how)
        if section is OutputSettings and (not only or "trace" in only):
            words = "let an output replace a file that follower did not write"
            group.add_argument("--force", dest=_PREFIX + "force", action="store_true", help=words)


def spelled_out(words: Sequence[str]) -> list[str]:
    """Add `=` where argparse would misread: a score after `--view` as its port, `-,1,13` as an option."""
    spelled: list[str] = []
    for word in words:
        if spelled[-1:] == ["--view"] and Path(word).suffix[1:2].isalpha() and not word.startswith("-"):
            spelled[-1:] = f"--view={values.VIEW_PORT}", word
        elif spelled[-1:] == ["--pages"] and word.startswith("-,"):
            spelled[-1] += f"={word}"
        else:
            spelled.append(word)
    return spelled


def given_options(arguments: Namespace) -> dict[str, object]:
    given = vars(arguments).items()
    return {name.removeprefix(_PREFIX): value for name, value in given if name.startswith(_PREFIX)}


def settings_from(arguments: Namespace, score: Path | None, recorded: Sequence[Fields] = ()) -> Settings:
    return read_settings(given_options(arguments), score, arguments.config, recorded)
