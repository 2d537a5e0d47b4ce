"""Lists the system's MIDI ports, and finds one by a part of its name."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import mido

from follower._support.system import missing_extra
from follower.errors import FollowerError

PORT_ERRORS = (OSError, SystemError, RuntimeError)  # rtmidi's errors derive from all three
WATCH_SECONDS = 0.05  # between listings: far less than a device takes to reconnect

_STDERR = 2


class MissingExtra(FollowerError):
    """The library for MIDI ports is not installed."""


class PortList:
    """The ports to read from, or else those to send to. Make it inside `opening_ports`."""

    def __init__(self, inputs: bool) -> None:
        import rtmidi  # type: ignore[import-untyped]

        # One client for all listings: mido makes two for each, which takes 0.2 s on JACK.
        api = getattr(rtmidi, f"API_{mido.backend.api}", rtmidi.API_UNSPECIFIED)
        self._client = (rtmidi.MidiIn if inputs else rtmidi.MidiOut)(api)

    def names(self) -> list[str]:
        return [port for port in self._client.get_ports() if port]  # one that just left has no name

    def close(self) -> None:
        self._client.delete()


@contextmanager
def opening_ports() -> Iterator[None]:
    """Turns a missing extra, or a refusal by the system, into a FollowerError."""
    try:
        yield
    except ImportError:
        raise MissingExtra(missing_extra("midi")) from None
    except PORT_ERRORS as error:
        raise FollowerError(f"cannot open a MIDI port: {error}") from None


@contextmanager
def without_driver_messages() -> Iterator[None]:
    """ALSA and JACK print lines of their own when they fail. Use it only while no other thread prints."""
    kept = os.dup(_STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(kept, _STDERR)
        os.close(kept)


def find_port(name: str, ports: list[str]) -> str:
    found = [name] if name in ports else [port for port in ports if name.casefold() in port.casefold()]
    if len(found) != 1:
        raise FollowerError(f"{name!r} does not name one MIDI port of these: {'; '.join(ports) or 'none'}")
    return found[0]


def find_port_again(name: str, last: str, ports: list[str]) -> str:
    """The port that `name` gave as `last`. ALSA ends a name with an address, which may have changed."""
    return find_port(last if last in ports else re.sub(r" \d+:\d+$", "", name), ports)
