"""MIDI messages, written as mido writes them: `note_on channel=0 note=60`."""

from collections.abc import Iterable, Sequence

import mido

from follower.errors import FollowerError
from follower.outputs.templates import Value
from follower.system import missing_extra

OWN_PORT = "follower"


class MidiPort:
    """Sends to the port with `name` in its name, or without a name makes a port for others to connect to."""

    def __init__(self, name: str, examples: Iterable[Sequence[Value]]) -> None:
        for example in examples:
            _message(example)
        try:
            port = _find(name, mido.get_output_names()) if name else OWN_PORT
            self._port = mido.open_output(port, virtual=not name, client_name=None if name else OWN_PORT)
        except ImportError:
            raise FollowerError(missing_extra("midi")) from None
        except (OSError, SystemError, RuntimeError) as error:  # rtmidi's errors derive from all three
            raise FollowerError(f"cannot open a MIDI port: {error}") from None

    def deliver(self, messages: Iterable[Sequence[Value]]) -> None:
        for words in messages:
            self._port.send(_message(words))

    def close(self) -> None:
        self._port.close()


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
