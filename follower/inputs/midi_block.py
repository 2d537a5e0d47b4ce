"""A stretch of MIDI input. Like samples, it has a length and can be sliced, here in ticks of 1 ms."""

from collections.abc import Sequence
from dataclasses import dataclass

MIDI_RATE = 1000  # ticks a second; no audio has this rate, so it also marks an input as MIDI
NOTE_OFF, NOTE_ON, CONTROL = 0x80, 0x90, 0xB0
KINDS_FOLLOWED = (NOTE_OFF, NOTE_ON, CONTROL)
DRUM_CHANNEL = 9  # from 0; a digital piano's metronome and rhythms play there
SUSTAIN, SOSTENUTO, SOUND_OFF, RESET_CONTROLS = 64, 66, 120, 121  # controllers
NOTES_OFF = 123  # and each controller above it
PEDAL_DOWN = 64  # the least value of a pedal that is down

Message = tuple[int, int, int, int]  # the tick within its block, then the status byte and two data bytes


@dataclass(frozen=True, slots=True)
class MidiBlock:
    """What a keyboard sent during some milliseconds. Blocks follow each other without gaps.

    Parameters
    ----------
    ticks : int
        How many milliseconds the block lasts. Silence is a block without messages.
    messages : sequence of (int, int, int, int)
        In order of time: the millisecond within the block, from 0, and the three bytes of the message.
        Keys and the sustain and sostenuto pedals count, on any channel but 10, which holds drums.

    Examples
    --------
    Middle C, struck 5 ms into a block of 20 ms:

    >>> block = MidiBlock(20, [(5, 0x90, 60, 80)])
    """

    ticks: int
    messages: Sequence[Message] = ()

    def __len__(self) -> int:
        return self.ticks

    def __getitem__(self, span: slice) -> MidiBlock:
        start, stop, _ = span.indices(self.ticks)
        kept = [(tick - start, status, a, b) for tick, status, a, b in self.messages if start <= tick < stop]
        return MidiBlock(max(stop - start, 0), kept)
