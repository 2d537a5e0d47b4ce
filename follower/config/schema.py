"""Checks a TOML table against a dataclass, with cattrs. Configs, page maps and presets are all read so.

Each field made by `setting` is a key of the table. cattrs is used because it takes a reader for each field
and is quick to import.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path
from typing import Any

from cattrs import ClassValidationError, Converter, ForbiddenExtraKeysError
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from follower.errors import FollowerError

Reader = Callable[[object], object] | type  # a dataclass stands for a table of its own keys

_converter = Converter(forbid_extra_keys=True)


@dataclass(frozen=True)
class Option:
    read: Reader
    metavar: str = ""
    help: str = ""  # a setting with help is also an option of the command line
    key: str = ""  # where the field has another name
    many: bool = False  # takes one value or a list, and gives a tuple
    shared: bool = False  # one value can serve all the pieces of a set list


class BadValue(FollowerError):
    """A key's value was refused. `demand` continues a sentence, such as "must be true or false"."""

    def __init__(self, key: str, demand: str) -> None:
        super().__init__(f"{key} {demand}")
        self.key, self.demand = key, demand


class UnknownKey(FollowerError):
    def __init__(self, key: str, known: list[str]) -> None:
        close = get_close_matches(key, known, n=1)
        advice = f"did you mean {close[0]!r}?" if close else f"the keys here are {', '.join(known)}"
        super().__init__(f"unknown key {key!r}; {advice}")
        self.key = key


def setting(default: object, read: Reader, *words: str, **more: Any) -> Any:
    """A dataclass field that is read from a table. The arguments after `default` are those of `Option`."""
    return field(default=default, metadata={"option": Option(read, *words, **more)})  # type: ignore[arg-type]


def options_of(schema: type) -> dict[str, tuple[str, Option]]:
    """The field name and the option for each key of a dataclass."""
    found = ((entry.name, entry.metadata["option"]) for entry in fields(schema) if entry.metadata)
    return {option.key or name: (name, option) for name, option in found}


def structure[Schema](table: object, schema: type[Schema]) -> Schema:
    """An instance of `schema` from a table. Raises FollowerError for the first fault, naming no file."""
    if not isinstance(table, Mapping):
        raise FollowerError(f"expected a table of settings, such as [[piece]] or [[cue]], not {table!r}")
    try:
        result: Schema = _structurer(schema)(table, schema)  # type: ignore[arg-type]
    except ClassValidationError as faults:
        if isinstance(fault := faults.exceptions[0], ForbiddenExtraKeysError):
            first = next(key for key in table if key in fault.extra_fields)
            raise UnknownKey(first, list(options_of(schema))) from None
        raise fault from None
    return result


def as_table(settings: Any) -> dict[str, Any]:
    """The fields that differ from their defaults, in plain types that `structure` takes back."""
    schema = type(settings)
    rules: Any = {
        name: override(rename=key, unstruct_hook=_plain) for key, (name, _) in options_of(schema).items()
    }
    return make_dict_unstructure_fn(schema, _converter, _cattrs_omit_if_default=True, **rules)(settings)


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


@cache
def _structurer(schema: type) -> Callable[[Mapping[str, Any], type], Any]:
    rules: Any = {entry.name: override(omit=True) for entry in fields(schema)}
    for key, (name, option) in options_of(schema).items():
        rules[name] = override(rename=key, struct_hook=partial(_read, key, option))
    return make_dict_structure_fn(schema, _converter, **rules)


def _read(key: str, option: Option, value: object, _: object) -> object:
    read = partial(structure, schema=option.read) if is_dataclass(option.read) else option.read
    try:
        return tuple(map(read, listed(value))) if option.many else read(value)
    except FollowerError:
        raise
    except ValueError as error:
        raise BadValue(key, str(error)) from None


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value):
        return as_table(value)
    return str(value) if isinstance(value, Path) else value
