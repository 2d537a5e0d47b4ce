"""The process that holds the PortAudio stream.

A sound server that freezes blocks PortAudio for good, and one that dies can abort it. In a process of its
own, either is ended with a kill, and the next process scans the devices afresh.

Over the connection it takes (name, channels), gives the Device, and waits for any message to start. Then it
gives (float32 bytes, count of overflows) until it is killed, or a FollowerError if it cannot.
"""

import os
import sys
import threading
from multiprocessing.connection import Connection
from typing import Any

from follower._support.children import end_with_parent
from follower._support.system import inherited_connection
from follower.errors import FollowerError
from follower.inputs.devices import Device, choose, inputs, portaudio
from follower.inputs.ring import Ring
from follower.position import FRAMES_PER_SECOND

RING_SECONDS = 5
_LATENCY_SECONDS = 0.04


def _capture(connection: Connection, device: Device) -> None:
    sounddevice = portaudio()
    ring = Ring(RING_SECONDS * device.rate * device.channels * 4)
    arrived = threading.Event()
    driver_overflows = 0

    def callback(block: Any, count: int, time: Any, status: Any) -> None:
        nonlocal driver_overflows
        driver_overflows += status.input_overflow
        ring.write(memoryview(block))
        arrived.set()

    try:
        stream = sounddevice.RawInputStream(
            device=device.number,
            samplerate=device.rate,
            channels=device.channels,
            dtype="float32",
            blocksize=device.rate // FRAMES_PER_SECOND,
            latency=_LATENCY_SECONDS,
            callback=callback,
            finished_callback=lambda: os._exit(1),
        )
        stream.start()
    except sounddevice.PortAudioError as error:
        raise FollowerError(f"cannot open {device.name}: {error.args[0]}") from None
    while arrived.wait():
        arrived.clear()
        if data := ring.read():
            connection.send((data, ring.overflows + driver_overflows))


def _main(connection: Connection) -> None:
    watcher = end_with_parent(lambda: os.read(0, 1))  # the parent holds standard input open
    try:
        device = choose(inputs(), *connection.recv())
        connection.send(device)
        connection.recv()
        _capture(connection, device)
    except FollowerError as error:
        connection.send(error)
        watcher.join()  # leaving now would reset the connection before the error is read


if __name__ == "__main__":
    _main(inherited_connection(int(sys.argv[1])))
