"""Settings from a config file, with the options of the command line laid over them."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from follower._support.files import read_toml
from follower.config.settings import (
    InputSettings,
    Option,
    OutputSettings,
    PieceSettings,
    Settings,
    options_of,
)
from follower.config.values import App
from follower.errors import FollowerError

MAX_PIECES = 200

Fields = dict[str, Any]

_SECTIONS = (PieceSettings, InputSettings, OutputSettings)
_SHARED = {name for name, option in options_of(PieceSettings).values() if option.shared}


def read_settings(
    options: Mapping[str, object], score: Path | None, config: Path | None, recorded: Sequence[Fields] = ()
) -> Settings:
    """`score` may be a set list, which is a config. `recorded` are the pieces of a run that is replayed."""
    if score and score.suffix.lower() == ".toml":
        if config:
            raise FollowerError(f"{score} is a config too: put the settings of {config} in it")
        score, config = None, score
    table = read_toml(config) if config else {}
    entries = _listed(table.pop("piece", []))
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


def read_input_settings(options: Mapping[str, object], config: Path | None) -> InputSettings:
    """The microphone alone, for which no score is needed."""
    table = read_toml(config) if config else {}
    table.pop("piece", None)
    settings = read_table(table, _SECTIONS, config) | read_table(options, _SECTIONS, None)
    return InputSettings(**_part_for(InputSettings, settings))


def _entry_for(score: Path, pieces: list[Fields], recorded: bool) -> Fields:
    """A score that is named beside a set list keeps the settings that it has there."""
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


def read_table(table: object, sections: Sequence[type], file: Path | None) -> Fields:
    """Typed values by field name, from a table in `file`, or from the command line if that is None."""
    if not isinstance(table, Mapping):
        raise FollowerError(
            f"{file}: expected a table of settings, such as [[piece]] or [[cue]], not {table!r}"
        )
    known = {key: entry for section in sections for key, entry in options_of(section).items()}
    result: Fields = {}
    for key, value in table.items():
        if key not in known:
            raise FollowerError(f"{file}: unknown key {key!r}; {_advice(key, list(known))}")
        name, option = known[key]
        try:
            if option.many:
                result[name] = tuple(_read(option, item, file) for item in _listed(value))
            else:
                result[name] = _read(option, value, file)
        except FollowerError:
            raise
        except ValueError as error:
            where = f"{file}: {key}" if file else f"--{key.replace('_', '-')}"
            raise FollowerError(f"{where} {error}") from None
    return result


def _read(option: Option, value: object, file: Path | None) -> object:
    if isinstance(option.read, type):
        return option.read(**read_table(value, [option.read], file))
    result = option.read(value)
    if file and isinstance(result, Path):
        return file.parent / result
    if file and isinstance(result, App) and isinstance(result.preset, Path):
        return result._replace(preset=file.parent / result.preset)
    return result


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _advice(key: str, known: list[str]) -> str:
    from difflib import get_close_matches

    if any(key in options_of(section) for section in _SECTIONS):
        return "move it above the first [[piece]] or [[cue]], or under the [[piece]] that it is for"
    close = get_close_matches(key, known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"the keys here are {', '.join(known)}"


def as_table(settings: Any) -> Fields:
    """The settings that differ from their defaults, in plain types that `read_table` takes back."""
    defaults = type(settings)()
    return {
        key: _plain(getattr(settings, name))
        for key, (name, _) in options_of(type(settings)).items()
        if getattr(settings, name) != getattr(defaults, name)
    }


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value):
        return as_table(value)
    return str(value) if isinstance(value, Path) else value
