"""Settings from a config file, with the options of the command line laid over them."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, make_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from follower._support.files import read_toml
from follower.config.schema import BadValue, UnknownKey, listed, options_of, structure
from follower.config.settings import InputSettings, OutputSettings, PieceSettings, Settings
from follower.config.values import App
from follower.errors import FollowerError

MAX_PIECES = 200

Fields = dict[str, Any]

_SECTIONS = (PieceSettings, InputSettings, OutputSettings)
_SHARED = {name for name, option in options_of(PieceSettings).values() if option.shared}


def read_settings(
    options: Mapping[str, object], score: Path | None, config: Path | None, recorded: Sequence[Fields] = ()
) -> Settings:
    """The settings of a run. Options override the config.

    `score` may be a set list, which is a config. `recorded` are the pieces of a run that is replayed.
    """
    if score and score.suffix.lower() == ".toml":
        if config:
            raise FollowerError(f"{score} is a config too: put the settings of {config} in it")
        score, config = None, score
    table = read_toml(config) if config else {}
    entries = listed(table.pop("piece", []))
    if len(entries) > MAX_PIECES:
        raise FollowerError(f"{config} has {len(entries)} pieces, and the limit is {MAX_PIECES}")
    if "force" in table:
        raise FollowerError(f"{config}: force would hold for every run; give --force when it is needed")
    written = read_table(table, _SECTIONS, config)
    given = read_table({key: value for key, value in options.items() if key != "force"}, _SECTIONS, None)
    given["force"] = bool(options.get("force"))
    pieces = list(recorded) or [read_table(entry, [PieceSettings], config) for entry in entries]
    if score:
        pieces = [_entry_for(score, pieces, bool(recorded)) | {"score": score}]
    return Settings(
        _merge_pieces(pieces or [{}], _part_for(PieceSettings, written), _part_for(PieceSettings, given)),
        InputSettings(**_part_for(InputSettings, written | given)),
        OutputSettings(**_part_for(OutputSettings, written | given)),
        config,
    )


def read_run_settings(options: Mapping[str, object], config: Path | None) -> Settings:
    """The settings of the input and the outputs, with no piece."""
    table = read_toml(config) if config else {}
    table.pop("piece", None)
    given = {key: value for key, value in options.items() if key != "force"}
    settings = read_table(table, _SECTIONS, config) | read_table(given, _SECTIONS, None)
    source = InputSettings(**_part_for(InputSettings, settings))
    return Settings((), source, OutputSettings(**_part_for(OutputSettings, settings)), config)


def _entry_for(score: Path, pieces: list[Fields], recorded: bool) -> Fields:
    """The settings that the set list or the recorded run has for `score`, if any."""
    if recorded and len(pieces) > 1:
        raise FollowerError("this run followed a set list: replay it without naming a score")
    same = (piece for piece in pieces if recorded or piece.get("score", Path()).resolve() == score.resolve())
    return next(same, {})


def _merge_pieces(pieces: list[Fields], written: Fields, given: Fields) -> tuple[PieceSettings, ...]:
    if len(pieces) > 1:
        for key, (name, _) in options_of(PieceSettings).items():
            if name not in _SHARED and name in written | given:
                raise FollowerError(f"with a set list, {key} belongs under the [[piece]] that it is for")
    merged = [written | piece | given for piece in pieces]
    for number, piece in enumerate(merged, 1):
        if "score" not in piece:
            raise FollowerError(
                f"piece {number} of the set list has no score"
                if pieces[0] or len(pieces) > 1
                else "name a score, on the command line or in the config"
            )
    return tuple(PieceSettings(**piece) for piece in merged)


def _part_for(section: type, settings: Fields) -> Fields:
    return {entry.name: settings[entry.name] for entry in fields(section) if entry.name in settings}


def read_table(table: Any, sections: Sequence[type], file: Path | None) -> Fields:
    """Typed values by field name, from a table in `file`, or from the command line if that is None."""
    schema = _joined(*sections)
    try:
        settings: object = structure(table, schema)
    except FollowerError as error:
        raise FollowerError(_explained(error, file)) from None
    given = {name: getattr(settings, name) for key, (name, _) in options_of(schema).items() if key in table}
    return {name: _from_folder(file.parent, value) for name, value in given.items()} if file else given


@cache
def _joined(*sections: type) -> type:
    return make_dataclass("Table", [], bases=sections[::-1], frozen=True)


def _explained(error: FollowerError, file: Path | None) -> str:
    if isinstance(error, BadValue) and not file:
        return f"--{error.key.replace('_', '-')} {error.demand}"
    if isinstance(error, UnknownKey) and error.key in options_of(_joined(*_SECTIONS)):
        advice = "move it above the first [[piece]] or [[cue]], or under the [[piece]] that it is for"
        return f"{file}: unknown key {error.key!r}; {advice}"
    return f"{file}: {error}"


def _from_folder(folder: Path, value: object) -> object:
    """The value, with each path in it counted from `folder`."""
    if isinstance(value, App):
        return value._replace(preset=folder / value.preset) if isinstance(value.preset, Path) else value
    if type(value) is tuple:
        return tuple(_from_folder(folder, item) for item in value)
    return folder / value if isinstance(value, Path) else value
