"""A MIDI file as a performance: its keys and pedals, timed in milliseconds."""

import os
from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import Self

from follower._support.messages import printable, reason
from follower.errors import FollowerError
from follower.inputs.midi_block import KINDS_FOLLOWED, MIDI_RATE, NOTE_ON, Message, MidiBlock
from follower.score.limits import Limit
from follower.score.load import MIDI
from follower.score.midi.channels import Channels
from follower.score.midi.messages import TEMPO, read_tracks

MIDI_SUFFIXES = {".mid", ".midi"}
MOST_HOURS = 24

_FIRST_TEMPO = 500_000  # microseconds a quarter, until the file says otherwise
_BLOCK_TICKS = 5 * MIDI_RATE
_TAIL_TICKS = MIDI_RATE  # after the last message, so that the last note is followed too
_HEAD_BYTES = 24


def is_midi(path: str | os.PathLike[str]) -> bool:
    """By its name or its content. A pipe is not looked into, since its bytes can be read only once."""
    if Path(path).suffix.lower() in MIDI_SUFFIXES:
        return True
    try:
        if not Path(path).is_file():
            return False
        with Path(path).open("rb") as file:
            return bool(MIDI.match(file.read(_HEAD_BYTES)))
    except OSError:
        return False


class MidiRecording:
    """A MIDI file of somebody's playing, with its length in `seconds`.

    Parameters
    ----------
    path : str or path
        A Standard MIDI File of type 0 or 1. All its tracks are played together, without the drums.

    Raises
    ------
    FollowerError
        If the file cannot be read, is damaged, holds no notes or lasts over 24 hours.

    Examples
    --------
    >>> follower = Follower(load_score("sonata.mxl"), midi=True)
    >>> for block in MidiRecording("take.mid").blocks():
    ...     positions = follower.feed(block)
    """

    rate, channels = MIDI_RATE, 1

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        try:
            Limit.MIDI_BYTES.check(self.path.stat().st_size)
            self._messages = _read(self.path.read_bytes())
        except OSError as error:
            raise FollowerError(f"cannot read {self.path}: {reason(error)}") from None
        except FollowerError as error:
            raise FollowerError(printable(f"{self.path}: {error}")) from None
        self._ticks = self._messages[-1][0] + _TAIL_TICKS
        self.seconds = self._ticks / MIDI_RATE

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Nothing stays open. It is a context manager so that it can stand in for a Recording."""

    def blocks(self, length: int | None = None) -> Iterator[MidiBlock]:
        """Blocks of `length` milliseconds; the last may be shorter."""
        messages, length = self._messages, length or _BLOCK_TICKS
        for start in range(0, self._ticks, length):
            stop = min(start + length, self._ticks)
            inside = messages[bisect_left(messages, (start,)) : bisect_left(messages, (stop,))]
            yield MidiBlock(stop - start, [(tick - start, status, a, b) for tick, status, a, b in inside])

    def whole(self) -> MidiBlock:
        """All of it as one block."""
        return MidiBlock(self._ticks, self._messages)


def _read(data: bytes) -> list[Message]:
    if not (header := MIDI.match(data)):
        raise FollowerError("this is not a MIDI file")
    kind, division, tracks = read_tracks(data[header.end() :])
    if kind == 2 and len(tracks) > 1:
        raise FollowerError("this MIDI file of type 2 holds separate sequences; save it as type 0 or 1")
    # A negative division gives frames a second and ticks a frame, whatever the tempo. 29 stands for 29.97.
    frames, tempo = -(division >> 8), _FIRST_TEMPO
    if division < 0:
        tempo = 1_001_000 if frames == 29 else 1_000_000
    resolution = division if division >= 0 else (frames + (frames == 29)) * (division & 0xFF)
    if not resolution:
        raise FollowerError("the MIDI file is damaged: it has 0 ticks to a beat")
    events = sorted((event for track in tracks for event in track), key=attrgetter("tick"))
    channels, messages = Channels(events), []
    last = elapsed = 0  # in microseconds times the resolution, which is exact
    for tick, kind, port, channel, values in events:
        last, elapsed = tick, elapsed + (tick - last) * tempo
        if kind == TEMPO and division > 0:
            tempo = int.from_bytes(values[:3]) or tempo
        elif kind in KINDS_FOLLOWED and not channels.plays_drums((port, channel), tick):
            time = elapsed * MIDI_RATE // (resolution * 1_000_000)
            messages.append((time, kind | channel, values[0], values[1]))
    if not any(status & 0xF0 == NOTE_ON and velocity for _, status, _, velocity in messages):
        raise FollowerError("the MIDI file holds no pitched notes")
    if messages[-1][0] > MOST_HOURS * 3600 * MIDI_RATE:
        raise FollowerError(f"the MIDI file lasts over {MOST_HOURS} hours, which is the limit")
    return messages
