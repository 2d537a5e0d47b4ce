"""Presets: which message another app needs on which event."""

from dataclasses import dataclass
from pathlib import Path

from follower._support.files import read_toml
from follower.config.values import App
from follower.errors import FollowerError
from follower.outputs.message_formats import Template, osc_template, template

KINDS = ("osc", "midi", "keys")
TRIGGERS = ("page", "next", "previous", "bar", "cue", "state", "piece")

_PACKAGE = Path(__file__).parent.parent
# A wheel holds configs/ inside the package, and a checkout beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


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
    about, kind, to = (str(table.pop(key, "")) for key in ("about", "kind", "to"))
    try:
        if (kind := kind.lower()) not in KINDS:
            raise FollowerError(f"kind must be one of {', '.join(KINDS)}")
        if not table or not table.keys() <= set(TRIGGERS):
            found = ", ".join(sorted(table.keys() - set(TRIGGERS))) or "nothing"
            raise FollowerError(f"messages are sent on {', '.join(TRIGGERS)}, not on {found}")
        read = osc_template if kind == "osc" else template
        messages = {
            trigger: [read(text) for text in (texts if isinstance(texts, list) else [texts])]
            for trigger, texts in table.items()
        }
    except FollowerError as error:
        raise FollowerError(f"{path}: {error}") from None
    return Preset(about, kind, app.to or to, messages)
