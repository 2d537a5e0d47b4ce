"""The chunks and events of a Standard MIDI File. mido refuses some files that the standard allows."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from follower.errors import FollowerError

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE = 0x80, 0x90, 0xB0, 0xC0, 0xD0
SYSEX, ESCAPE, META = 0xF0, 0xF7, 0xFF
TRACK_NAME, MARKER, DEVICE, PORT, END_OF_TRACK, TEMPO, METRE = 0x03, 0x06, 0x09, 0x21, 0x2F, 0x51, 0x58
SYSTEM_LENGTHS = {0xF1: 1, 0xF2: 2, 0xF3: 1}
CUT_SHORT = "the MIDI file is cut short"


class Event(NamedTuple):
    tick: int
    kind: int  # the status without its channel, or the type of a meta event, which is below 0x80
    port: bytes
    channel: int  # from 0
    data: bytes


def read_tracks(data: bytes) -> tuple[int, int, list[list[Event]]]:
    """The file's type, its division, and the events of each track."""
    if len(data) < 14:
        raise FollowerError(CUT_SHORT)
    size, kind, count, division = struct.unpack_from(">IHHh", data, 4)
    tracks: list[list[Event]] = []
    at = 8 + size
    while len(tracks) < count or data.startswith(b"MTrk", at):
        end = at + 8 + int.from_bytes(data[at + 4 : at + 8])
        if data.startswith(b"MTrk", at):
            if end > len(data):
                raise FollowerError(CUT_SHORT)
            tracks.append(_track(data[at + 8 : end]))
        elif not (data[at : at + 4].isalnum() and end <= len(data)):  # padding, and no chunk of another kind
            end = data.find(b"MTrk", at)
            if end < 0:
                raise FollowerError(CUT_SHORT)
        at = end
    return kind, division, tracks


def _track(body: bytes) -> list[Event]:
    try:
        return list(_events(body))
    except IndexError:
        raise FollowerError("the MIDI file is damaged: a track ends inside an event") from None


def _events(body: bytes) -> Iterator[Event]:
    at = tick = running = 0
    port, last = b"\0", len(body.rstrip(b"\0"))
    while at < last:
        delta, at = _quantity(body, at)
        tick += delta
        status = body[at] if body[at] >= NOTE_OFF else running
        at += body[at] >= NOTE_OFF
        if not status:
            raise FollowerError("the MIDI file is damaged: an event has no status")
        kind, channel = status, 0
        if status < SYSEX:
            running, kind, channel = status, status & 0xF0, status & 0x0F
            length = 1 if kind in (PROGRAM, PRESSURE) else 2
        elif status == META:
            kind = min(body[at], 0x7F)
            if kind == END_OF_TRACK:
                return
            length, at = _quantity(body, at + 1)
        elif status in (SYSEX, ESCAPE):
            length, at = _quantity(body, at)
        else:
            length = SYSTEM_LENGTHS.get(status, 0)
        data, at = body[at : at + length], at + length
        if len(data) < length:
            raise IndexError
        if kind in (PORT, DEVICE):
            port = data
        elif status < SYSEX and not data.isascii():
            data = bytes(min(byte, 127) for byte in data)
        yield Event(tick, kind, port, channel, data)


def _quantity(body: bytes, start: int) -> tuple[int, int]:
    """A number of variable length, and where it ends."""
    value = 0
    for at in range(start, start + 5):
        value = value << 7 | body[at] & 0x7F
        if body[at] < 0x80:
            return value, at + 1
    raise FollowerError("the MIDI file is damaged: a time or a length is too long")
