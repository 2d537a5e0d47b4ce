"""A performance given as MIDI, played on a piano: the sound for its report and for --stereo."""

from collections.abc import Iterator

import numpy as np

from follower.inputs import midi_block as midi
from follower.inputs.midi_block import MIDI_RATE, MidiBlock
from follower.inputs.recording import Samples
from follower.reference.synthesis import Sounded, synthesize

_RATE = 22_050
_PIANO = 0


def midi_sound(block: MidiBlock) -> Iterator[tuple[int, Samples]]:
    """Blocks shaped (n, 1), each with its rate, for at least as long as the block lasts."""
    left = block.ticks * _RATE // MIDI_RATE
    for samples in synthesize(sounded_notes(block), _RATE):
        left -= len(samples)
        yield _RATE, samples[:, None]
    for rest in range(left, 0, -_RATE):
        yield _RATE, np.zeros((min(rest, _RATE), 1), np.float32)


def sounded_notes(block: MidiBlock) -> Iterator[Sounded]:
    """A note lasts until its key and the sustain pedal are both up, or until it is struck again."""
    sounding: dict[tuple[int, int], Sounded] = {}  # by channel and pitch
    down: set[tuple[int, int]] = set()
    sustained: set[int] = set()
    for tick, status, number, value in block.messages:
        time, kind, channel = tick / MIDI_RATE, status & 0xF0, status & 0x0F
        key = channel, number
        if kind == midi.NOTE_ON and value and channel != midi.DRUM_CHANNEL:
            if key in sounding:
                yield sounding[key]._replace(end_s=time)
            sounding[key] = Sounded(time, block.ticks / MIDI_RATE, number, value, _PIANO)
            down.add(key)
        elif kind in (midi.NOTE_ON, midi.NOTE_OFF):
            down.discard(key)
        elif kind == midi.CONTROL and number == midi.SUSTAIN and value >= midi.PEDAL_DOWN:
            sustained.add(channel)
        elif kind == midi.CONTROL and number in (midi.SUSTAIN, midi.RESET_CONTROLS):
            sustained.discard(channel)
        elif kind == midi.CONTROL and (number == midi.SOUND_OFF or number >= midi.NOTES_OFF):
            down = {key for key in down if key[0] != channel}
        if channel not in sustained:
            for key in [key for key in sounding if key[0] == channel and key not in down]:
                yield sounding.pop(key)._replace(end_s=time)
    yield from sounding.values()
