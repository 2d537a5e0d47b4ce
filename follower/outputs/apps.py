"""Another app, driven by the messages of a preset."""

import time
from collections.abc import Iterable, Sequence
from typing import Protocol

from follower.config import values
from follower.errors import FollowerError
from follower.events import BarChanged, CueReached, Event, PageChanged, PieceChanged, StateChanged, Status
from follower.outputs.message_formats import Value, Values
from follower.outputs.presets import Preset, read_preset

_TRIGGERS = {BarChanged: "bar", CueReached: "cue", StateChanged: "state", PieceChanged: "piece"}
_SECONDS_BETWEEN_STEPS = 0.08  # a reader that is still turning may drop a press


class Port(Protocol):
    def deliver(self, messages: Iterable[Sequence[Value]]) -> None: ...

    def close(self) -> None: ...


class AppOutput:
    """An app that only knows next and previous is taken to show page 1 when a piece begins.

    A page number that could not be sent is tried again each second. A missed step or cue is not: the player
    will have turned by hand, and a late cue is a false one.
    """

    def __init__(self, preset: Preset, port: Port) -> None:
        self.preset, self._port = preset, port
        self._values = Values()
        self._next_step = 0.0
        self._page_is_due = False

    def send(self, events: Sequence[Event]) -> None:
        errors = []
        for event in events:
            self._values.note(event)
            for trigger in self._triggers(event):
                try:
                    self._fire(trigger)
                except OSError as error:
                    errors.append(error)
        if errors:
            raise errors[0]

    def close(self) -> None:
        self._port.close()

    def _triggers(self, event: Event) -> list[str]:
        if isinstance(event, Status):
            return ["page"] if self._page_is_due else []
        if not isinstance(event, PageChanged):
            return [_TRIGGERS[type(event)]] if type(event) in _TRIGGERS else []
        steps = event.page - (event.previous or 1)
        return ["page", *["next" if steps > 0 else "previous"] * abs(steps)]

    def _fire(self, trigger: str) -> None:
        if not (templates := self.preset.messages.get(trigger)):
            return
        if trigger in ("next", "previous"):
            time.sleep(max(self._next_step - time.monotonic(), 0))
            self._next_step = time.monotonic() + _SECONDS_BETWEEN_STEPS
        self._page_is_due |= trigger == "page"
        self._port.deliver([template.fill(self._values) for template in templates])
        self._page_is_due &= trigger != "page"


def open_app(app: values.App) -> AppOutput:
    preset = read_preset(app)
    examples = [template.fill(Values()) for group in preset.messages.values() for template in group]
    try:
        return AppOutput(preset, _open_port(preset, examples))
    except ValueError as error:
        raise FollowerError(f"--app {app.preset}: {error}") from None


def _open_port(preset: Preset, examples: Sequence[Sequence[Value]]) -> Port:
    """The examples let a port refuse a wrong message now, and not in the concert."""
    if preset.kind == "midi":
        from follower.outputs.midi import MidiPort

        return MidiPort(preset.to, examples)
    if preset.kind == "keys":
        from follower.outputs.keys import KeyPort

        return KeyPort(examples)
    from follower.outputs.osc import OscPort

    if not preset.to:
        raise FollowerError("the preset has no address: add =HOST:PORT")
    return OscPort(values.address(preset.to))
