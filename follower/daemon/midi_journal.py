"""A keyboard's playing as entries of a journal: one for each message, and one for each second that passes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from follower.daemon.steps import Opened, Step
from follower.inputs.midi_block import CONTROL, MIDI_RATE, RESET_CONTROLS, SOUND_OFF, Message, MidiBlock

_LONGEST_GAP = 3600 * MIDI_RATE  # between entries, which are written seconds apart
_CHANNELS = 16


@dataclass(frozen=True, slots=True)
class Received:
    status: int
    first: int
    second: int


@dataclass(frozen=True, slots=True)
class Clock:
    """Says only how many ticks have passed."""


Entry = tuple[int, Step | Received | Clock]  # with the ticks since the last Opened


def entries_of(block: MidiBlock, start: int) -> Iterator[Entry]:
    for tick, *data in block.messages:
        yield start + tick, Received(*data)
    if (start + block.ticks) // MIDI_RATE > start // MIDI_RATE:
        yield start + block.ticks, Clock()


def steps_of(entries: Iterable[Entry]) -> Iterator[Step]:
    """Raises ValueError for entries that no run can have written."""
    start = last = 0
    messages: list[Message] = []
    for at, entry in entries:
        if not last <= at <= last + _LONGEST_GAP:
            raise ValueError(at)
        last = at
        if isinstance(entry, Received):
            if not (0x80 <= entry.status <= 0xFF and 0 <= entry.first < 0x80 and 0 <= entry.second < 0x80):
                raise ValueError(entry)
            messages.append((at - start, entry.status, entry.first, entry.second))
            continue
        if messages and messages[-1][0] == at - start:
            raise ValueError(at)
        if at > start:
            yield MidiBlock(at - start, messages)
        if not isinstance(entry, Clock):
            yield entry
        start = last = 0 if isinstance(entry, Opened) else at
        messages = []
    if messages:  # a kill came before the next entry of the clock
        yield MidiBlock(last + 1 - start, messages)


def as_one_block(steps: Iterable[Step]) -> MidiBlock:
    """Where the keyboard came back, its keys and pedals are released."""
    ticks, messages = 0, list[Message]()
    for step in steps:
        if isinstance(step, MidiBlock):
            messages += [(ticks + tick, status, a, b) for tick, status, a, b in step.messages]
            ticks += step.ticks
        elif isinstance(step, Opened) and ticks:
            for control in (RESET_CONTROLS, SOUND_OFF):
                messages += [(ticks - 1, CONTROL | channel, control, 0) for channel in range(_CHANNELS)]
    return MidiBlock(ticks, messages)
