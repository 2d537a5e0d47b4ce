"""MIDI messages, written as mido writes them: `note_on channel=0 note=60`."""

import re
import threading
from collections.abc import Iterable, Sequence

import mido

from follower._support.system import missing_extra
from follower.errors import FollowerError
from follower.outputs.message_formats import Value

OWN_PORT = "follower"

_WATCH_SECONDS = 0.05  # far less than a device takes to reconnect
_PORT_ERRORS = (OSError, SystemError, RuntimeError)  # rtmidi's errors derive from all three


class MidiPort:
    """Sends to the port with `name` in its name, or without a name makes a port for others to connect to."""

    def __init__(self, name: str, examples: Iterable[Sequence[Value]]) -> None:
        for example in examples:
            _message(example)
        try:
            self._port = (
                _Device(name) if name else mido.open_output(OWN_PORT, virtual=True, client_name=OWN_PORT)
            )
        except ImportError:
            raise FollowerError(missing_extra("midi")) from None
        except _PORT_ERRORS as error:
            raise FollowerError(f"cannot open a MIDI port: {error}") from None

    def deliver(self, messages: Iterable[Sequence[Value]]) -> None:
        """Raises OSError while the named port is away."""
        for words in messages:
            self._port.send(_message(words))

    def close(self) -> None:
        self._port.close()


class _Device:
    """A port that may leave and come back.

    A dead connection takes messages without an error, so a thread watches the list of ports.
    """

    def __init__(self, name: str) -> None:
        import rtmidi  # type: ignore[import-untyped]

        self._name = name
        # One client for all listings: mido makes two for each, which takes 0.2 s on JACK.
        self._lister = rtmidi.MidiOut(getattr(rtmidi, f"API_{mido.backend.api}", rtmidi.API_UNSPECIFIED))
        # The last is in use. The others stay open, as RtMidi can crash in closing a JACK port.
        self._connections = [mido.open_output(_find(name, self._lister.get_ports()))]
        self._away = False
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="MIDI ports", daemon=True)
        self._watcher.start()

    def send(self, message: mido.Message) -> None:
        with self._lock:
            self._reconnect()
            if self._away:
                raise OSError(f"the MIDI port {self._name!r} is away, so turn by hand until it is back")
            self._connections[-1].send(message)

    def close(self) -> None:
        self._closing.set()
        self._watcher.join()
        self._disconnect()
        self._lister.delete()

    def _watch(self) -> None:
        while not self._closing.wait(_WATCH_SECONDS):
            with self._lock:
                self._reconnect()

    def _reconnect(self) -> None:
        try:
            ports = [port for port in self._lister.get_ports() if port]  # one that just left has no name
        except _PORT_ERRORS:
            return
        self._away |= self._connections[-1].name not in ports
        if not self._away:
            return
        last = self._connections[-1].name
        # ALSA ends a name with an address, which may change when the device comes back.
        name = last if last in ports else re.sub(r" \d+:\d+$", "", self._name)
        try:
            self._connections.append(mido.open_output(_find(name, ports)))
            self._away = False
        except FollowerError:
            pass  # not back yet
        except _PORT_ERRORS:
            self._disconnect()  # Windows opens a port only once

    def _disconnect(self) -> None:
        for connection in self._connections:
            connection.close()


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
