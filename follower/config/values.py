"""Readers of single values. Each takes what a command line or a TOML file gives, or raises ValueError."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import UnionType
from typing import NamedTuple

LOOPBACK = "127.0.0.1"
VIEW_PORT = 8765
CHECK_SECONDS = 8  # of a sound check
QUIET_SHARE = 0.25  # of them, before the playing


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class App(NamedTuple):
    preset: str | Path  # the name of a bundled preset, or a file of the user's own
    to: str  # an address or a MIDI port in place of the preset's


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise ValueError(f"must be a name or a whole number, not {value!r}")
    return str(value).strip()


def path(value: object) -> Path:
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError(f"must name a file, not {value!r}")
    return Path(os.path.expanduser(value))  # noqa: PTH111 - Path.expanduser raises on a name like ~draft


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"must be true or false, without quotes, not {value!r}")
    return value


def of_type(kind: type | UnionType, description: str) -> Callable[[object], object]:
    """A reader that converts nothing. True and false do not count as numbers."""

    def read(value: object) -> object:
        if not isinstance(value, kind) or isinstance(value, bool):
            raise ValueError(f"must be {description}, not {value!r}")
        return value

    return read


def number(low: float, high: float) -> Callable[[object], float]:
    def read(value: object) -> float:
        with suppress(ValueError):
            if low <= (result := float(str(value).replace(",", "."))) <= high:
                return result
        raise ValueError(f"must be a number from {low:g} to {high:g}, not {value!r}")

    return read


def whole_number(low: int, high: int, what: str = "a whole number") -> Callable[[object], int]:
    def read(value: object) -> int:
        with suppress(ValueError):
            if low <= (result := int(str(value))) <= high:
                return result
        raise ValueError(f"must be {what} from {low} to {high}, not {value!r}")

    return read


def one_of(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (choice := str(value).strip().lower()) not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}, not {value!r}")
        return choice

    return read


def bars(value: object) -> tuple[str, ...]:
    """A list of bar names, or one text with commas or semicolons between them; spaces do for numbers."""
    if isinstance(value, list):
        return tuple(name for item in value for name in bars(text(item)))
    between = r"[\s,;]" if re.fullmatch(r"[-\d\s,;]+", text(value)) else "[,;]"
    return tuple(name.strip() for name in re.split(between, text(value)) if name.strip())


def cut(value: object) -> tuple[str, ...]:
    if len(names := bars(value)) != 2:
        raise ValueError(f"must be pairs of bars, such as cut = [[33, 41]] or --cut 33,41, not {value!r}")
    return names


def address(value: object) -> Address:
    """HOST:PORT, or a port on this computer."""
    host, _, port = text(value).rpartition(":")
    try:
        return Address(host.strip("[]") or LOOPBACK, whole_number(1, 65535)(port))
    except ValueError:
        raise ValueError(f"must be HOST:PORT or PORT, with a port from 1 to 65535, not {value!r}") from None


def viewer_port(value: object) -> int | None:
    if isinstance(value, bool):
        return VIEW_PORT if value else None
    return whole_number(0, 65535, "a port")(value)


def app(value: object) -> App:
    """NAME or NAME=WHERE."""
    name, _, to = text(value).partition("=")
    return App(path(name) if name.lower().endswith(".toml") else name.strip().lower(), to.strip())
