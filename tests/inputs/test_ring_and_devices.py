import random

import pytest

from follower.errors import FollowerError
from follower.inputs.devices import Device, choose
from follower.inputs.ring import Ring

DEVICES = [
    Device(0, "USB Audio (hw:1,0)", 48000, 8, False),
    Device(1, "USB Audio", 44100, 1, False),
    Device(2, "default", 44100, 32, True),
]


def test_the_ring_gives_back_in_order_exactly_the_blocks_that_fitted():
    choices, ring, waiting = random.Random(1), Ring(100), b""
    for _ in range(2000):
        if choices.random() < 0.25:
            assert ring.read() == waiting
            waiting = b""
        else:
            ring.write(memoryview(block := choices.randbytes(choices.randrange(40))))
            waiting += block if len(waiting + block) <= 100 else b""
    assert ring.overflows > 50


def test_one_stall_is_one_overflow():
    ring = Ring(8)
    for _ in range(10):
        ring.write(memoryview(b"1234"))
    assert (ring.read(), ring.overflows) == (b"12341234", 1)


@pytest.mark.parametrize(
    ("name", "channels", "expected"), [(None, None, (2, 2)), ("HW:1", None, (0, 8)), ("usb audio", 1, (1, 1))]
)
def test_choosing_a_device(name, channels, expected):
    device = choose(DEVICES, name, channels)
    assert (device.number, device.channels) == expected


@pytest.mark.parametrize(
    ("name", "channels", "message"),
    [
        ("usb", None, r"several inputs match 'usb': USB Audio \(hw:1,0\); USB Audio$"),
        ("zoom", None, "no input matches 'zoom': .*default"),
        ("hw:1", 9, "has 8 channels"),
    ],
)
def test_a_choice_that_fails_names_the_candidates(name, channels, message):
    with pytest.raises(FollowerError, match=message):
        choose(DEVICES, name, channels)
