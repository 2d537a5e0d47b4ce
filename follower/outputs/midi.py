"""MIDI messages, written as mido writes them: `note_on channel=0 note=60`."""

import re
from collections.abc import Iterable, Sequence

import mido

from follower.errors import FollowerError
from follower.outputs.templates import Value
from follower.system import missing_extra

OWN_PORT = "follower"

_PORT_ERRORS = (OSError, SystemError, RuntimeError)  # rtmidi's errors derive from all three


class MidiPort:
    """Sends to the port with `name` in its name, or without a name makes a port for others to connect to."""

    def __init__(self, name: str, examples: Iterable[Sequence[Value]]) -> None:
        for example in examples:
            _message(example)
        self._name = name
        try:
            port = _find(name, mido.get_output_names()) if name else OWN_PORT
            self._port = mido.open_output(port, virtual=not name, client_name=None if name else OWN_PORT)
        except ImportError:
            raise FollowerError(missing_extra("midi")) from None
        except _PORT_ERRORS as error:
            raise FollowerError(f"cannot open a MIDI port: {error}") from None

    def deliver(self, messages: Iterable[Sequence[Value]]) -> None:
        """Raises OSError while the named port is away."""
        if self._name:
            self._reconnect()
        for words in messages:
            self._port.send(_message(words))

    def close(self) -> None:
        self._port.close()

    def _reconnect(self) -> None:
        """Connect anew each time.

        A connection to a device that left takes messages without an error, and the device may be back under
        the same name, so nothing shows that the connection is dead.
        """
        self._port.close()  # first, since Windows opens a port only once
        try:
            ports = mido.get_output_names()
            # ALSA ends a name with an address, which may change when the device comes back.
            name = self._port.name if self._port.name in ports else re.sub(r" \d+:\d+$", "", self._name)
            self._port = mido.open_output(_find(name, ports))
        except (FollowerError, *_PORT_ERRORS):
            raise OSError(f"the MIDI port {self._name!r} is away, so turn by hand until it is back") from None


def _find(name: str, ports: list[str]) -> str:
    found = [name] if name in ports else [port for port in ports if name.casefold() in port.casefold()]
    if len(found) != 1:
        raise FollowerError(f"{name!r} does not name one MIDI port of these: {'; '.join(ports) or 'none'}")
    return found[0]


def _message(words: Sequence[Value]) -> mido.Message:
    text = " ".join(map(str, words))
    try:
        return mido.Message.from_str(text)
    except (ValueError, LookupError, TypeError) as error:
        raise FollowerError(f"{text!r} is not a MIDI message: {error}") from None
