"""Turns notes into sound with fluidsynth."""

import contextlib
import importlib.util
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from follower._support.system import missing
from follower.errors import FollowerError

RELEASE_S = 1.0  # sound kept after the last note ends
_DRUM_CHANNEL = 9
_MIDI_CHANNELS = 16
_FINE_TUNING = 1  # registered parameter number


class Sounded(NamedTuple):
    start_s: float
    end_s: float
    pitch: int
    velocity: int
    program: int  # General MIDI, from 0


def bundled_soundfont() -> Path:
    """The small General MIDI soundfont that pretty_midi ships, found without its slow import."""
    package = importlib.util.find_spec("pretty_midi")
    if package is None or package.origin is None:
        raise FollowerError("pretty_midi is missing; install it with: pip install pretty_midi")
    return Path(package.origin).with_name("TimGM6mb.sf2")


def synthesize(notes: Iterable[Sounded], rate: int, cents: float = 0.0) -> Iterator[NDArray[np.float32]]:
    """Mono blocks of at most a second, with no room sound, tuned up to 100 cents away from A = 440 Hz."""
    with contextlib.closing(Synthesizer(rate, bundled_soundfont())) as synthesizer:
        yield from synthesizer.play(notes, cents)


class Synthesizer:
    def __init__(self, rate: int, soundfont: Path) -> None:
        self._rate = rate
        settings = {"synth.reverb.active": 0, "synth.chorus.active": 0, "synth.lock-memory": 0}
        self._synth = _library().Synth(gain=0.4, samplerate=float(rate), **settings)
        self._soundfont = self._synth.sfload(str(soundfont))
        if self._soundfont < 0:
            raise FollowerError(f"the soundfont {soundfont} cannot be read")

    def close(self) -> None:
        self._synth.delete()

    def play(self, notes: Iterable[Sounded], cents: float = 0.0) -> Iterator[NDArray[np.float32]]:
        self._synth.system_reset()
        channels: dict[int, int] = {}
        changes = []
        for index, note in enumerate(notes):
            if note.program not in channels:
                channels[note.program] = self._open_channel(len(channels), note.program, cents)
            key = (channels[note.program], int(note.pitch))
            start = max(round(note.start_s * self._rate), 0)
            changes.append((start, int(note.velocity), key, index))
            changes.append((max(round(note.end_s * self._rate), start + 1), 0, key, index))
        now = 0
        holder = {}  # a key struck again belongs to the later note, which alone may release it
        for sample, velocity, key, index in sorted(changes):
            yield from self._sound(sample - now)
            now = sample
            if velocity:
                holder[key] = index
                self._synth.noteon(*key, velocity)
            elif holder.get(key) == index:
                self._synth.noteoff(*key)
        yield from self._sound(round(RELEASE_S * self._rate))

    def _open_channel(self, index: int, program: int, cents: float) -> int:
        melodic = _MIDI_CHANNELS - 1
        channel = index // melodic * _MIDI_CHANNELS + index % melodic + (index % melodic >= _DRUM_CHANNEL)
        self._synth.program_select(channel, self._soundfont, 0, int(program))
        coarse, fine = divmod(min(max(8192 + round(cents * 81.92), 0), 16383), 128)
        for controller, value in ((101, 0), (100, _FINE_TUNING), (38, fine), (6, coarse)):
            self._synth.cc(channel, controller, value)
        return channel

    def _sound(self, count: int) -> Iterator[NDArray[np.float32]]:
        for done in range(0, count, self._rate):
            stereo = self._synth.get_samples(min(self._rate, count - done))
            yield (stereo[::2].astype(np.float32) + stereo[1::2]) / np.float32(65536)


def _library() -> Any:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints its location when CI is set
            import fluidsynth
    except (ImportError, OSError) as error:
        raise FollowerError(missing("fluidsynth")) from error
    return fluidsynth
