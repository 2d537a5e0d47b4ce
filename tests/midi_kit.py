"""The minuet as a keyboard would send it."""

import mido
from rig import MINUET

from follower import MidiBlock, Route, load_score
from follower.demo.performance import perform

PEDAL = 64


def performance(seed=5, **how):
    return perform(load_score(MINUET), seed, route=Route("none"), **how)


def messages_of(notes):
    strikes = [(int(note.start_s * 1000), 0x90, note.pitch, note.velocity) for note in notes]
    return sorted(strikes + [(int(note.end_s * 1000), 0x80, note.pitch, 0) for note in notes])


def block_of(messages):
    return MidiBlock(max(messages)[0] + 1000, sorted(messages))


def write_take(path, messages):
    """A tick is a millisecond, at MIDI's default tempo."""
    track, last = mido.MidiTrack(), 0
    for tick, *data in messages:
        track.append(mido.Message.from_bytes(data, time=tick - last))
        last = tick
    mido.MidiFile(tracks=[track], ticks_per_beat=500).save(path)
    return path
