"""The observation model for MIDI: keys and pedals give the activations that a network gives for sound."""

import math
from collections.abc import Iterator

import numpy as np

from follower._support.arrays import Float32s, Indices, Record, Records, as_records, fields
from follower._support.jit import inner, kernel
from follower.activations import BANDS, HELD, ONSET_AGES, OUTPUT_OF_AGE, OUTPUTS, band_of
from follower.features.frames import SILENCE_DB
from follower.inputs.midi_block import (
    CONTROL,
    DRUM_CHANNEL,
    MIDI_RATE,
    NOTE_OFF,
    NOTE_ON,
    NOTES_OFF,
    PEDAL_DOWN,
    RESET_CONTROLS,
    SOSTENUTO,
    SOUND_OFF,
    SUSTAIN,
    MidiBlock,
)
from follower.observation.evidence import Evidence
from follower.observation.interface import Templates
from follower.observation.midi_parameters import LOUDEST_DB, RELEASE_DB, RING_DB, VELOCITY_DB, KeyParameters
from follower.position import FRAMES_PER_SECOND

_FRAME_TICKS = MIDI_RATE // FRAMES_PER_SECOND
_BLOCK_FRAMES = 100  # keeps the working arrays small, however much is fed at once
_PITCHES = 128
_BAND_OF_PITCH = band_of(np.arange(_PITCHES))
_AGE_BITS = tuple(sum(1 << age for age in ages) for ages in ONSET_AGES)
_LOG_FRAMES = tuple(math.log(len(ages)) for ages in ONSET_AGES)  # odds grow with the frames of an output
_ALL_AGES = (1 << len(OUTPUT_OF_AGE)) - 1

# A layered or split keyboard plays on several channels, so these hold a bit for each channel.
_KEYBOARD = fields(
    down=("i8", _PITCHES),
    sounding=("i8", _PITCHES),
    caught=("i8", _PITCHES),  # by the sostenuto pedal
    sustain="i8",
    sostenuto="i8",
    released=("i8", _PITCHES),  # frames since the key came up
    onsets=("i8", BANDS),  # a bit for each age, in frames, at which the band has an onset
    last_strike="i8",  # its tick
    chord_start="i8",  # its frame
    level="f8",
)


class MidiObservations:
    cents = 0.0

    def __init__(self, templates: Templates, parameters: KeyParameters | None = None) -> None:
        self.templates = templates
        self._evidence = Evidence(templates.parameters)
        self._parameters = as_records(parameters or KeyParameters())
        self._ticks = 0
        self.reopen(MIDI_RATE)

    def observe(self, block: MidiBlock) -> Iterator[Records]:
        """The frames are the same however the input is cut into blocks."""
        messages = np.array(block.messages, np.int64).reshape(-1, 4)
        messages[:, 0] += self._ticks
        messages = np.concatenate([self._waiting, messages])
        done, end = self._ticks // _FRAME_TICKS, (self._ticks + block.ticks) // _FRAME_TICKS
        self._ticks += block.ticks
        self._waiting: Indices = messages[np.searchsorted(messages[:, 0], end * _FRAME_TICKS) :]
        for first in range(done, max(end, done + 1), _BLOCK_FRAMES):
            count = min(end - first, _BLOCK_FRAMES)
            activations, levels = np.empty((count, OUTPUTS, BANDS), np.float32), np.empty(count, np.float32)
            rest = messages[np.searchsorted(messages[:, 0], first * _FRAME_TICKS) :]
            _activate(rest, first, self._keyboard, self._parameters, activations, levels)
            yield self._evidence.feed(activations, levels)

    def reopen(self, rate: int) -> None:
        """Keys and pedals may have come up unheard, so all count as released."""
        self._keyboard = np.zeros(1, _KEYBOARD)
        self._keyboard["level"], self._keyboard["last_strike"] = SILENCE_DB, -MIDI_RATE
        self._waiting = np.empty((0, 4), np.int64)


@kernel
def _activate(
    messages: Indices,
    first: int,
    keyboards: Records,
    parameters: Records,
    activations: Float32s,
    levels: Float32s,
) -> None:
    """Fills the activations and levels of the frames from `first` on."""
    keyboard, taken = keyboards[0], 0
    for index in range(len(levels)):
        while taken < len(messages) and messages[taken, 0] < (first + index + 1) * _FRAME_TICKS:
            _receive(keyboard, messages[taken], parameters[0])
            taken += 1
        levels[index] = keyboard.level
        _end_frame(keyboard, keyboard.chord_start == first + index, activations[index], parameters[0])


@inner
def _receive(keyboard: Record, message: Indices, parameters: Record) -> None:
    tick, kind, number, value = message[0], message[1] & 0xF0, message[2], message[3]
    channel = 1 << (message[1] & 0x0F)
    if channel == 1 << DRUM_CHANNEL:
        return
    if kind == NOTE_ON and value:
        keyboard.down[number] |= channel
        keyboard.sounding[number] |= channel
        keyboard.level = max(keyboard.level, LOUDEST_DB + VELOCITY_DB * math.log10(value / 127))
        _strike(keyboard, _BAND_OF_PITCH[number], tick, parameters)
    elif kind in (NOTE_ON, NOTE_OFF):
        keyboard.down[number] &= ~channel
    elif kind == CONTROL:
        _control(keyboard, channel, number, value >= PEDAL_DOWN)


@inner
def _strike(keyboard: Record, band: int, tick: int, parameters: Record) -> None:
    """A note soon after another is the rest of its chord, or the next of a run. It gets both ages."""
    frame = tick // _FRAME_TICKS
    is_apart = tick - keyboard.last_strike > parameters.chord_gap
    if is_apart or frame - keyboard.chord_start > parameters.chord_frames:
        keyboard.chord_start = frame
    keyboard.last_strike = tick
    keyboard.onsets[band] |= 1 | 1 << (frame - keyboard.chord_start)


@inner
def _control(keyboard: Record, channel: int, number: int, is_down: bool) -> None:
    pressed = channel if is_down and number != RESET_CONTROLS else 0
    if number in (SUSTAIN, RESET_CONTROLS):
        keyboard.sustain = keyboard.sustain & ~channel | pressed
    if number in (SOSTENUTO, RESET_CONTROLS) and pressed != keyboard.sostenuto & channel:
        keyboard.sostenuto ^= channel
        for pitch in range(_PITCHES):
            keyboard.caught[pitch] = keyboard.caught[pitch] & ~channel | keyboard.down[pitch] & pressed
    if number == SOUND_OFF or number >= NOTES_OFF:
        for pitch in range(_PITCHES):
            keyboard.down[pitch] &= ~channel


@inner
def _end_frame(keyboard: Record, begins_chord: bool, odds: Float32s, parameters: Record) -> None:
    """Writes the frame's activations, and lets a frame pass."""
    ages = 0
    for band in range(BANDS):
        ages |= keyboard.onsets[band]
    for output in range(HELD):
        bits = _AGE_BITS[output]
        struck, other = parameters.struck, parameters.absent if ages & bits else parameters.silent
        if output == 0 and ages & bits:
            struck, other = (struck, parameters.awaited) if begins_chord else (parameters.joining, other)
        elif output == 1 and ages & bits:
            other = parameters.awaited_next
        for band in range(BANDS):
            odds[output, band] = struck if keyboard.onsets[band] & bits else other + _LOG_FRAMES[output]
    for band in range(BANDS):
        odds[HELD, band] = parameters.up
        keyboard.onsets[band] = keyboard.onsets[band] << 1 & _ALL_AGES
    fall = RELEASE_DB
    for pitch in range(_PITCHES):
        keyboard.sounding[pitch] &= keyboard.down[pitch] | keyboard.sustain | keyboard.caught[pitch]
        if keyboard.sounding[pitch]:
            down, band, fall = keyboard.down[pitch], _BAND_OF_PITCH[pitch], RING_DB
            keyboard.released[pitch] = 0 if down else keyboard.released[pitch] + 1
            pedalled = parameters.pedalled - parameters.pedal_fade * keyboard.released[pitch]
            odds[HELD, band] = max(odds[HELD, band], parameters.down if down else pedalled)
    keyboard.level = max(keyboard.level - fall, SILENCE_DB)
