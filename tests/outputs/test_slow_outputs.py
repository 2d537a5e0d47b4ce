import threading
import time

from rig import Receiver, free_port

from follower.config.values import address
from follower.daemon.background import Background, Guarded
from follower.events import PageChanged
from follower.outputs.osc import Osc


class Stuck:
    def __init__(self):
        self.free, self.taken = threading.Event(), []

    def send(self, items):
        self.free.wait()
        self.taken += items

    def close(self):
        self.taken.append("closed")


def test_a_slow_output_delays_nobody_and_misses_nothing():
    sink, reports = Stuck(), []
    output = Background("slow", sink, reports.append)
    for number in range(100):
        output.send([number])
    sink.free.set()
    output.close(time.monotonic() + 60)
    assert (sink.taken, reports) == ([*range(100), "closed"], [])


def test_a_stuck_output_is_given_up_once_and_does_not_hold_up_the_end():
    sink, reports = Stuck(), []
    output = Background("the printer", sink, reports.append)
    for number in range(20_000):
        output.send([number])
    output.close(0)
    assert reports == ["the printer is stuck, and gets nothing more. Following goes on."]
    sink.free.set()


def test_a_receiver_that_starts_late_gets_the_very_next_message():
    port, reports = free_port(), []
    output = Guarded("OSC", Osc(address(port)), reports.append)
    for page in (1, 2, 3):
        output.send([PageChanged(page)])
    with Receiver(port) as receiver:
        output.send([PageChanged(4)])
    output.close(0)
    assert receiver.messages == [("/follower/page", 4)]
    assert reports == ["OSC: nothing is listening there. Following goes on."]
