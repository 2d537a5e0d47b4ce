"""The /follower messages, over UDP."""

import socket
import time
from collections.abc import Iterable, Iterator, Sequence

from pythonosc.osc_message_builder import OscMessageBuilder

from follower._support.udp import resolve
from follower.config.values import Address
from follower.events import BarChanged, CueReached, Event, PageChanged, PieceChanged, StateChanged, Status
from follower.outputs.message_formats import Value, Values, osc_template
from follower.position import Position, State

# A replay at full speed would overrun the receiver's buffer, so it rests after each burst.
_BURST = 25
_REST_SECONDS = 0.005

_NO_BEATS = (-1, -1, -1)  # for the offset, quarters and tempo of pages whose rhythm was not read


class OscPort:
    """The socket is connected, because only then does the system tell of a receiver that is not there."""

    def __init__(self, address: Address) -> None:
        self._family, self._place = resolve(*address)
        self._socket: socket.socket | None = None

    def deliver(self, messages: Iterable[Sequence[Value]]) -> None:
        """Try every message, and then raise the first error."""
        errors = []
        for count, (address, *arguments) in enumerate(messages, 1):
            builder = OscMessageBuilder(str(address))
            for argument in arguments:
                builder.add_arg(argument)
            packet = builder.build().dgram
            # An error is news of an earlier packet or network, and this one has not been sent.
            for _ in range(2):
                try:
                    self._connected().send(packet)
                    break
                except OSError as error:
                    errors.append(error)
                    self.close()
            if not count % _BURST:
                time.sleep(_REST_SECONDS)
        if errors and isinstance(errors[0], ConnectionRefusedError):
            raise OSError("nothing is listening there")
        if errors:
            raise errors[0]

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _connected(self) -> socket.socket:
        if not self._socket:
            self._socket = socket.socket(self._family, socket.SOCK_DGRAM)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            self._socket.connect(self._place)
        return self._socket


class Osc(OscPort):
    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self._values = Values()
        self._has_beats = True

    def send(self, events: Sequence[Event]) -> None:
        self.deliver(message for event in events for message in self._messages(event))

    def _messages(self, event: Event) -> Iterator[Sequence[Value]]:
        self._values.note(event)
        match event:
            case Position(state=State.FOLLOWING, bar=int(bar), offset=offset, quarters=quarters):
                beats = (offset or 0, quarters or 0, event.tempo) if self._has_beats else _NO_BEATS
                yield "/follower/position", bar, *map(float, beats), float(event.confidence)
            case BarChanged(bar, number):
                yield "/follower/bar", bar, number
            case PageChanged(page):
                yield "/follower/page", page
            case StateChanged(state):
                yield "/follower/state", str(state)
            case Status(state, page, bar):
                yield "/follower/status", str(state), page, bar
            case PieceChanged(index, piece):
                self._has_beats = piece.score.beats_known
                yield "/follower/title", index + 1, piece.score.title
            case CueReached(cue):
                yield "/follower/cue", cue.name
                if cue.message:
                    yield osc_template(cue.message).fill(self._values)
