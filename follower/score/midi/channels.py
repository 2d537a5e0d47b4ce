"""What each channel of each MIDI port is set to over time: its program, and whether it plays drums."""

import re
from bisect import bisect_right
from collections import defaultdict
from operator import itemgetter

from follower.score.midi.messages import CONTROL, PROGRAM, SYSEX, Event

DRUM_CHANNEL, BANK = 9, 0
ALL_OFF = (120, 123, 124, 125, 126, 127)  # the controllers that end every note
GM2_DRUMS, GM2_MELODY, XG_DRUMS = 120, 121, (126, 127)  # banks
GS_RESET = re.compile(rb"\x41.\x42\x12\x40\x00\x7f", re.DOTALL)
XG_ON = re.compile(rb"\x43.\x4c\x00\x00\x7e", re.DOTALL)
GS_RHYTHM = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
XG_RHYTHM = re.compile(rb"\x43.\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)
GS_CHANNELS = (9, *range(9), *range(10, 16))  # by block

Channel = tuple[bytes, int]  # with its port


class Channels:
    def __init__(self, events: list[Event]) -> None:
        """Takes the events of all tracks, in order of time."""
        self._programs: defaultdict[Channel, list[tuple[int, int]]] = defaultdict(list)
        self._drums: defaultdict[Channel, list[tuple[int, bool]]] = defaultdict(list)
        self._stops: defaultdict[Channel, list[int]] = defaultdict(list)
        exclusive = [event.data for event in events if event.kind == SYSEX]
        # In GS, bank 127 holds pitched sounds.
        is_gs = any(map(GS_RESET.match, exclusive)) and not any(map(XG_ON.match, exclusive))
        drum_banks = (GM2_DRUMS,) if is_gs else (GM2_DRUMS, *XG_DRUMS)
        banks: dict[Channel, int] = {}
        by_bank: set[Channel] = set()
        for tick, kind, port, number, data in events:
            channel = port, number
            if kind == CONTROL and data[0] == BANK:
                banks[channel] = data[1]
            elif kind == CONTROL and data[0] in ALL_OFF:
                self._stops[channel].append(tick)
            elif kind == PROGRAM:  # a bank takes effect only now
                self._programs[channel].append((tick, data[0]))
                bank = banks.get(channel)
                if bank in drum_banks:
                    by_bank.add(channel)
                    self._drums[channel].append((tick, True))
                elif bank == GM2_MELODY or (channel in by_bank and number != DRUM_CHANNEL):
                    self._drums[channel].append((tick, False))
            elif kind == SYSEX and (found := GS_RHYTHM.match(data)):
                self._drums[port, GS_CHANNELS[found[1][0] & 0x0F]].append((tick, found[2] != b"\0"))
            elif kind == SYSEX and (found := XG_RHYTHM.match(data)):
                self._drums[port, found[1][0]].append((tick, found[2] != b"\0"))

    def program(self, channel: Channel, tick: int) -> int | None:
        """The program of a channel at `tick`, or else the first that it is given later."""
        changes = self._programs[channel]
        return changes[max(bisect_right(changes, tick, key=itemgetter(0)) - 1, 0)][1] if changes else None

    def plays_drums(self, channel: Channel, tick: int) -> bool:
        count = bisect_right(self._drums[channel], tick, key=itemgetter(0))
        return self._drums[channel][count - 1][1] if count else channel[1] == DRUM_CHANNEL

    def next_stop(self, channel: Channel, tick: int) -> int | None:
        """The tick of the next message that ends all notes of the channel."""
        stops = self._stops[channel]
        count = bisect_right(stops, tick)
        return stops[count] if count < len(stops) else None
