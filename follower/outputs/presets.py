"""Presets: which message another app needs on which event."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from follower._support.files import read_toml
from follower.config import values
from follower.config.schema import options_of, setting, structure
from follower.config.values import App
from follower.errors import FollowerError
from follower.outputs.message_formats import Template, osc_template, template

KINDS = ("osc", "midi", "keys")

_PACKAGE = Path(__file__).parent.parent
# A wheel holds configs/ inside the package, and a checkout beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


@dataclass(frozen=True)
class _Triggers:
    page: tuple[Template, ...] = setting((), template, many=True)
    next: tuple[Template, ...] = setting((), template, many=True)
    previous: tuple[Template, ...] = setting((), template, many=True)
    bar: tuple[Template, ...] = setting((), template, many=True)
    cue: tuple[Template, ...] = setting((), template, many=True)
    state: tuple[Template, ...] = setting((), template, many=True)
    piece: tuple[Template, ...] = setting((), template, many=True)


@dataclass(frozen=True)
class _PresetFile(_Triggers):
    about: str = setting("", str)
    kind: str = setting("", values.one_of(*KINDS))
    to: str = setting("", str)


TRIGGERS = tuple(options_of(_Triggers))


@dataclass(frozen=True)
class Preset:
    about: str
    kind: str
    to: str
    messages: dict[str, list[Template]]  # by trigger


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted(CONFIGS.glob("apps/*.toml"))}


def read_preset(app: App) -> Preset:
    path = app.preset if isinstance(app.preset, Path) else bundled().get(app.preset)
    if not path:
        raise FollowerError(f"there is no app {app.preset!r}: choose {', '.join(bundled())} or a .toml file")
    table = read_toml(path)
    try:
        file = structure({"kind": ""} | table, _PresetFile)
        messages = {trigger: list(getattr(file, trigger)) for trigger in table if trigger in TRIGGERS}
        if not messages:
            raise FollowerError(f"messages are sent on {', '.join(TRIGGERS)}, and it has none")
        for message in chain(*messages.values()) if file.kind == "osc" else ():
            osc_template(" ".join(message.words))
    except FollowerError as error:
        raise FollowerError(f"{path}: {error}") from None
    return Preset(file.about, file.kind, app.to or file.to, messages)
