"""MIDI messages, written as mido writes them: `note_on channel=0 note=60`."""

import threading
import time
from collections.abc import Iterable, Sequence

import mido

from follower._support.midi_ports import (
    PORT_ERRORS,
    WATCH_SECONDS,
    PortList,
    find_port,
    find_port_again,
    opening_ports,
)
from follower.errors import FollowerError
from follower.outputs.message_formats import Value

OWN_PORT = "follower"
_SETTLE_SECONDS = 0.15  # JACK connects and sends only in its next cycles, and drops what comes before


class MidiPort:
    """Sends to the port with `name` in its name, or without a name makes a port for others to connect to."""

    def __init__(self, name: str, examples: Iterable[Sequence[Value]]) -> None:
        for example in examples:
            _message(example)
        with opening_ports():
            self._port = (
                _Device(name) if name else mido.open_output(OWN_PORT, virtual=True, client_name=OWN_PORT)
            )

    def deliver(self, messages: Iterable[Sequence[Value]]) -> None:
        """Raises OSError while the named port is away."""
        for words in messages:
            self._port.send(_message(words))

    def close(self) -> None:
        time.sleep(_SETTLE_SECONDS)
        self._port.close()


class _Device:
    """A port that may leave and come back.

    A dead connection takes messages without an error, so a thread watches the list of ports.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._ports = PortList(inputs=False)
        # The last is in use. The others stay open, as RtMidi can crash in closing a JACK port.
        self._connections = [_connect(find_port(name, self._ports.names()))]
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
        self._ports.close()

    def _watch(self) -> None:
        while not self._closing.wait(WATCH_SECONDS):
            with self._lock:
                self._reconnect()

    def _reconnect(self) -> None:
        try:
            ports = self._ports.names()
        except PORT_ERRORS:
            return
        self._away |= self._connections[-1].name not in ports
        if not self._away:
            return
        try:
            port = find_port_again(self._name, self._connections[-1].name, ports)
            self._connections.append(_connect(port))
            self._away = False
        except FollowerError:
            pass  # not back yet
        except PORT_ERRORS:
            self._disconnect()  # Windows opens a port only once

    def _disconnect(self) -> None:
        for connection in self._connections:
            connection.close()


def _connect(port: str) -> mido.ports.BaseOutput:
    connection = mido.open_output(port)
    time.sleep(_SETTLE_SECONDS)
    return connection


def _message(words: Sequence[Value]) -> mido.Message:
    text = " ".join(map(str, words))
    try:
        return mido.Message.from_str(text)
    except (ValueError, LookupError, TypeError) as error:
        raise FollowerError(f"{text!r} is not a MIDI message: {error}") from None
