"""Commands over OSC."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

from pythonosc.osc_message import OscMessage

from follower._support.messages import reason
from follower._support.udp import resolve
from follower.config.values import Address
from follower.errors import FollowerError
from follower.events import (
    ChoosePiece,
    Command,
    FireCue,
    GoTo,
    MuteCues,
    NextPage,
    Pause,
    PreviousPage,
    Resume,
    Submit,
)

MAX_PACKET_BYTES = 4096
_POLL_SECONDS = 0.1
_BUTTONS: dict[str, Command] = {
    "/follower/next": NextPage(),
    "/follower/previous": PreviousPage(),
    "/follower/pause": Pause(),
    "/follower/resume": Resume(),
    "/follower/piece": ChoosePiece(),
    "/follower/go": FireCue(),
    "/follower/mute": MuteCues(True),
    "/follower/unmute": MuteCues(False),
}


class Remote:
    """Listens from a thread of its own, inside a `with` block. It never answers a packet."""

    def __init__(self, address: Address, submit: Submit) -> None:
        family, place = resolve(*address)
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        try:
            self._socket.bind(place)
        except OSError as error:
            self._socket.close()
            raise FollowerError(f"cannot take commands on {address}: {reason(error)}") from None
        self._socket.settimeout(_POLL_SECONDS)
        self._submit = submit
        self._closing = False
        self._thread = threading.Thread(target=self._listen, name="control", daemon=True)
        logging.root.addHandler(logging.NullHandler())  # or python-osc prints a warning for each odd packet

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing = True
        self._thread.join()
        self._socket.close()

    def _listen(self) -> None:
        while not self._closing:
            with suppress(OSError):
                for command in commands_in(self._socket.recv(MAX_PACKET_BYTES)):
                    self._submit(command)


def commands_in(packet: bytes) -> list[Command]:
    """A packet that is malformed anywhere gives none. The time of a bundle is ignored."""
    try:
        messages = [OscMessage(data) for data in _messages(packet)]
    except Exception:  # besides its ParseError, python-osc lets errors of decoding and of dates through
        return []
    return [command for message in messages if (command := _command(message))]


def _messages(packet: bytes) -> Iterator[bytes]:
    """Bundles are opened here, because a negative size sends python-osc's reader round in circles."""
    if not packet.startswith(b"#bundle\0"):
        if len(packet) % 4:  # python-osc would pad it
            raise ValueError("not a whole number of words")
        yield packet
        return
    rest = packet[16:]
    while rest:
        end = 4 + int.from_bytes(rest[:4])
        if end > len(rest):
            raise ValueError("an element is longer than its bundle")
        yield from _messages(rest[4:end])
        rest = rest[end:]


def _command(message: OscMessage) -> Command | None:
    value = message.params[0] if message.params else None
    if value == 0:  # a button's release, in any type
        return None
    if isinstance(value, float) and value.is_integer():  # control surfaces send every number as a float
        value = int(value)
    if type(value) in (int, str) and (name := str(value).strip()):
        if message.address == "/follower/goto":
            return GoTo(name)
        if message.address == "/follower/piece":
            return ChoosePiece(name)
    is_a_press = value is None or value is True or message.address != "/follower/piece"
    return _BUTTONS.get(message.address) if is_a_press else None
