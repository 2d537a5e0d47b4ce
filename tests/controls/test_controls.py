import random
import struct

import pytest
from rig import free_port, packet, send, wait_until

from follower.config.values import address
from follower.controls.keyboard import Keys
from follower.controls.remote import Remote, commands_in
from follower.daemon.inbox import MAX_COMMANDS_PER_SECOND, Inbox
from follower.events import ChoosePiece, GoTo, NextPage, Notice, Pause, PreviousPage, Resume

NEXT = packet("/follower/next")


def bundle(*elements, size=None):
    in_a_far_year = b"\xff" * 8
    return b"#bundle\0" + in_a_far_year + b"".join(struct.pack(">i", size or len(e)) + e for e in elements)


@pytest.mark.parametrize(
    ("data", "commands"),
    [
        (NEXT, [NextPage()]),
        (packet("/follower/previous", 1.0), [PreviousPage()]),
        (packet("/follower/goto", 13), [GoTo("13")]),
        (packet("/follower/goto", 13.0), [GoTo("13")]),
        (packet("/follower/goto", "0"), [GoTo("0")]),
        (packet("/follower/piece"), [ChoosePiece()]),
        (packet("/follower/piece", 2), [ChoosePiece("2")]),
        (bundle(packet("/follower/pause", True), bundle(packet("/follower/resume"))), [Pause(), Resume()]),
    ],
)
def test_osc_commands(data, commands):
    assert commands_in(data) == commands


NOTHING = [
    *(packet(f"/follower/{name}", off) for name in ("next", "goto", "piece") for off in (0, 0.0, False)),
    packet("/follower/goto"),
    packet("/follower/goto", float("nan")),
    packet("/follower/piece", 2.5),
    packet("/follower/*"),
    packet("/other"),
    b"",
    b"\xff\xfe\0\0",
    packet("/follower/next", 1.0)[:-2],
    packet("/follower/next", 1.0)[:-4],
    bundle(NEXT, size=-4),
    bundle(NEXT, size=400),
]


@pytest.mark.parametrize("data", NOTHING)
def test_releases_and_malformed_packets_do_nothing(data):
    assert commands_in(data) == []


def test_the_port_outlives_noise():
    port, taken, chance = free_port(), [], random.Random(0)
    with Remote(address(port), taken.append):
        for data in NOTHING:
            send(port, data)
        for _ in range(60):
            send(port, b"/x\0\0," + chance.randbytes(4 * chance.randrange(8) + 3))
        send(port, NEXT)
        assert wait_until(lambda: taken) == [NextPage()]


def test_commands_come_from_this_computer_unless_a_host_is_given():
    assert (address("9001"), address("[::1]:9001")) == (("127.0.0.1", 9001), ("::1", 9001))


def test_a_flood_of_commands_is_cut_off_and_reported_once(monkeypatch):
    inbox = Inbox()
    monkeypatch.setattr("time.monotonic", lambda: 5.0)
    for _ in range(1000):
        inbox.submit(NextPage())
    *commands, notice = inbox.drain()
    assert commands == [NextPage()] * MAX_COMMANDS_PER_SECOND and isinstance(notice, Notice)
    monkeypatch.setattr("time.monotonic", lambda: 6.0)
    inbox.submit(Pause())
    assert inbox.drain() == [Pause()]


@pytest.mark.parametrize(
    ("typed", "commands"),
    [
        ("\x1b[C\x1bOB\x1b[6~ \n", [NextPage()] * 5),
        ("\x1b[D\x1b[A\x1b[5~", [PreviousPage()] * 3),
        ("pRn", [Pause(), Resume(), ChoosePiece()]),
        ("gq\n17\x7f9\r", [GoTo("q"), GoTo("19")]),
        ("g3\x1bp", [Pause()]),
        ("7\x1b[C\n", [NextPage()] * 2),
        ("x\x1b[1;5Hq", ["quit"]),
    ],
)
def test_keys(typed, commands):
    taken = []
    Keys(taken.append, lambda: taken.append("quit")).type(typed, 1)
    assert taken == commands


def test_a_stray_digit_is_forgotten():
    taken = []
    keys = Keys(taken.append, None)
    keys.type("7", 1)
    keys.type("\n", 60)
    assert taken == [NextPage()]


def test_a_pedal_that_is_held_down_does_not_race_through_the_pages():
    taken = []
    keys = Keys(taken.append, None)
    for now in [1 + repeat / 30 for repeat in range(60)] + [4]:
        keys.type("\x1b[C", now)
    assert taken == [NextPage()] * 2
