"""A MIDI keyboard on a port. Its messages are timed as they arrive, and leave in blocks of whole ticks."""

import time
from collections import deque
from contextlib import closing

import mido

from follower._support.midi_ports import (
    PORT_ERRORS,
    PortList,
    find_port,
    find_port_again,
    opening_ports,
    without_driver_messages,
)
from follower.inputs.midi_block import KINDS_FOLLOWED, MIDI_RATE, MidiBlock
from follower.position import FRAMES_PER_SECOND

_FRAME_TICKS = MIDI_RATE // FRAMES_PER_SECOND


def midi_inputs() -> list[str]:
    """The names of the ports that can be listened to."""
    with opening_ports(), without_driver_messages(), closing(PortList(inputs=True)) as ports:
        return ports.names()


class MidiKeyboard:
    """The one port with `name` in its name. Call `connect`, then `read` for as long as it `is_there`."""

    def __init__(self, name: str) -> None:
        self._name = name
        with opening_ports(), without_driver_messages():
            self._ports = PortList(inputs=True)
            self.port = find_port(name, self._ports.names())
        # The last is in use. The others stay open, as RtMidi can crash in closing a JACK port.
        self._connections: list[mido.ports.BaseInput] = []
        self._arrived: deque[tuple[float, list[int]]] = deque()
        self._start, self._ticks = 0.0, 0

    def connect(self) -> None:
        """Ticks count from now. Raises FollowerError if the port is away, or refuses."""
        arrived: deque[tuple[float, list[int]]] = deque()
        with opening_ports():
            port = find_port_again(self._name, self.port, self._ports.names())
            if self._connections:
                self._connections[-1].callback = lambda _: None
            try:
                connection = mido.open_input(
                    port, callback=lambda message: arrived.append((time.monotonic(), message.bytes()))
                )
            except PORT_ERRORS:
                self._disconnect()  # Windows opens a port only once
                raise
        self._connections.append(connection)
        self.port, self._arrived, self._start, self._ticks = port, arrived, time.monotonic(), 0

    def is_there(self) -> bool:
        """A dead connection gives no error, so this looks at the list of ports."""
        try:
            return self.port in self._ports.names()
        except PORT_ERRORS:
            return False

    def read(self) -> MidiBlock:
        """Waits for the end of the next frame, and returns its messages."""
        first, self._ticks = self._ticks, self._ticks + _FRAME_TICKS
        end = self._start + self._ticks / MIDI_RATE
        time.sleep(max(end - time.monotonic(), 0))
        messages = []
        while self._arrived and self._arrived[0][0] < end:
            arrival, (status, *data) = self._arrived.popleft()
            if status & 0xF0 in KINDS_FOLLOWED:
                # A message may be timed just before a frame ends, and be queued just after.
                tick = min(max(int((arrival - self._start) * MIDI_RATE) - first, 0), _FRAME_TICKS - 1)
                messages.append((tick, status, data[0], data[1]))
        return MidiBlock(_FRAME_TICKS, messages)

    def close(self) -> None:
        self._disconnect()
        self._ports.close()

    def _disconnect(self) -> None:
        while self._connections:
            self._connections.pop().close()
