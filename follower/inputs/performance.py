"""Opens a file of somebody's playing, be it sound or MIDI."""

import os

from follower.inputs.midi_block import MidiBlock
from follower.inputs.midi_recording import MidiRecording, is_midi
from follower.inputs.recording import Recording, Samples

Block = Samples | MidiBlock


def open_performance(path: str | os.PathLike[str]) -> Recording | MidiRecording:
    return MidiRecording(path) if is_midi(path) else Recording(path)
