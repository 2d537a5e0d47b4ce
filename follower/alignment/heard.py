"""Which written notes were played, how loudly, and what was played in place of the others."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

import numpy as np

from follower._support.arrays import Flags, Float32s, Float64s, Indices
from follower.activations import BANDS, band_of
from follower.alignment.pitch_log import AGES, HELD_ROW, PARTIALS, POWER_ROW, PitchLog, batches
from follower.alignment.result import SURE, Alignment, HeardNote
from follower.inputs.midi_block import DRUM_CHANNEL, MIDI_RATE, NOTE_ON, MidiBlock
from follower.position import FRAMES_PER_SECOND

_NEAR_S = 0.14  # from its onset, a plain note is looked for this far each way
_LOOSE_S = 0.4  # and this far if it is a grace note, or rolled
_KEY_S = 0.25  # a key leaves no doubt, so it may be further off
_SLIP_S, _SEMITONE_S = 0.16, 0.01  # a wrong key on time is as likely as the right one this far off
_TOGETHER_S = 0.08
_LONGEST_SEARCH_S = 5.0
_SLIPS = np.array([-1, 1, -2, 2])  # semitones, nearest first; an octave cannot be told from a partial

# A note's strength is the mean of the network's log odds that it began and was held.
_CLEAR_SHARE = 0.7  # the quantile of strength that shows how clear notes are, even with one hand missing
_FEWEST_NOTES = 40  # for a take to be judged by its own clarity
_MARGIN = 6.6  # a note so far below the clear ones is as likely missing as played
_MASKED = 2.0  # further, for a note on a partial of a lower one in its chord
_MASKING = 12, 19, 24
_RIVAL = 2.5  # an unwritten neighbour no further below them was played
_RIVAL_WEIGHT = 0.5
_MOST_RIVAL = 2.0
_FEWEST_SHIFTED, _SHIFTED_SHARE = 3, 0.8  # notes of a passage, for it to be off as a whole
_SLOPE = 1.2  # log odds for each unit of strength

_USUAL_VELOCITY, _SILENT = 72, 1
_VELOCITY_SLOPE = 0.13  # of log velocity, for each nat of power; General MIDI has 0.25, rooms add spread


class _Written(NamedTuple):
    """An entry for each of an alignment's notes, in order of time."""

    time: Float64s
    earliest: Float64s
    latest: Float64s
    pitch: Indices
    take: Indices
    passages: list[Indices]  # the notes of each staff in each bar played


def heard_in_sound(alignment: Alignment, log: PitchLog, shift: int) -> tuple[HeardNote, ...]:
    """An entry for each of `alignment.notes()`. `shift` is the semitones from a pitch to its band."""
    if not len((notes := _written(alignment, _NEAR_S)).time):
        return ()
    bands = band_of(notes.pitch + shift)
    strengths, powers = np.concatenate(
        [_measure(log, notes.time[some], bands[some]) for some in batches(len(bands))], axis=1
    )
    clear = np.full(len(bands), np.quantile(strengths, _CLEAR_SHARE))
    for own in np.split(np.argsort(notes.take), np.flatnonzero(np.diff(np.sort(notes.take))) + 1):
        if len(own) >= _FEWEST_NOTES:
            clear[own] = np.quantile(strengths[own], _CLEAR_SHARE)
    allowed = _MARGIN + _MASKED * _on_a_partial(notes)
    margins = strengths - clear + allowed
    doubtful = np.flatnonzero(margins < _MOST_RIVAL)
    for index in doubtful[(notes.latest - notes.earliest)[doubtful] > 2.1 * _NEAR_S]:
        wide = _strengths(log, notes.earliest[index], notes.latest[index], bands[index : index + 1])
        margins[index] = max(margins[index], wide[0] - clear[index] + allowed[index])
    played, instead = margins > _MOST_RIVAL, {}
    for index in np.flatnonzero(~played).tolist():
        time, near = notes.time[index], _near(notes.time, index, 2 * _NEAR_S)
        rivals = bands[index] + _SLIPS
        above = _strengths(log, time - _TOGETHER_S, time + _TOGETHER_S, rivals) - clear[index] + _RIVAL
        explained = bands[near][played[near] & (abs(notes.time[near] - time) <= _NEAR_S)]
        above[np.isin(rivals, explained) | (rivals < 0) | (rivals >= BANDS)] = -np.inf
        margins[index] -= np.clip(_RIVAL_WEIGHT * (above.max() + _RIVAL), 0, _MOST_RIVAL)
        if slip := _nearest_slip(_SLIPS[above > 0].tolist()):
            instead[index] = int(notes.pitch[index]) + slip
    for own in notes.passages:
        if len(own) >= _FEWEST_SHIFTED and np.mean(margins[own] < 0) >= 0.5:  # noqa: SIM102
            if slip := _common_slip(log, notes.time[own], bands[own], clear[own]):
                margins[own] = np.minimum(margins[own], -1)
                instead.update(zip(own.tolist(), (notes.pitch[own] + slip).tolist(), strict=True))
    chances = 1 / (1 + np.exp(-_SLOPE * margins))
    velocities = _velocities(powers, chances >= SURE)
    return tuple(
        HeardNote(chance, instead.get(index) if chance < SURE else None, velocity)
        for index, (chance, velocity) in enumerate(zip(chances.tolist(), velocities.tolist(), strict=True))
    )


def heard_on_keys(alignment: Alignment, keys: Float64s) -> tuple[HeardNote, ...]:
    """An entry for each of `alignment.notes()`. `keys` has the rows of `keys_struck`, in order of time."""
    notes = _written(alignment, _KEY_S)
    times, pitches = keys[:, 0], keys[:, 1].astype(np.int64) - alignment.transpose
    firsts, afters = times.searchsorted(notes.earliest), times.searchsorted(notes.latest, "right")
    pairs = []
    for index, (first, after) in enumerate(zip(firsts.tolist(), afters.tolist(), strict=True)):
        seconds, slips = (
            abs(times[first:after] - notes.time[index]),
            pitches[first:after] - notes.pitch[index],
        )
        possible = (slips == 0) | (((abs(slips) <= 2) | (abs(slips) == 12)) & (seconds <= _NEAR_S))
        costs = seconds + (slips != 0) * _SLIP_S + abs(slips) * _SEMITONE_S
        pairs += [(costs[key], index, first + key) for key in np.flatnonzero(possible).tolist()]
    key_of: dict[int, int] = {}
    taken_for: dict[
        int, tuple[float, int]
    ] = {}  # the time and pitch of a key's note; voices in unison share it
    for _, index, key in sorted(pairs):
        written = notes.time[index], notes.pitch[index]
        if index not in key_of and taken_for.setdefault(key, written) == written:
            key_of[index] = key
    heard = [HeardNote(0.0, None, _SILENT)] * len(notes.time)
    for index, key in key_of.items():
        right = pitches[key] == notes.pitch[index]
        heard[index] = (
            HeardNote(1.0, None, int(keys[key, 2])) if right else HeardNote(0.0, int(pitches[key]), _SILENT)
        )
    return tuple(heard)


def keys_struck(block: MidiBlock, first_tick: int) -> list[tuple[float, int, int]]:
    """The seconds, pitch and velocity of each key that goes down in a block that begins at `first_tick`."""
    return [
        ((first_tick + tick) / MIDI_RATE, pitch, velocity)
        for tick, status, pitch, velocity in block.messages
        if status & 0xF0 == NOTE_ON and velocity and status & 0x0F != DRUM_CHANNEL
    ]


def _written(alignment: Alignment, near_s: float) -> _Written:
    timed = alignment.notes()
    times = np.array([each.start for each in timed])
    reach = np.array([_LOOSE_S if each.note.grace or each.note.rolled else near_s for each in timed])
    earliest = times - reach
    latest = np.array([each.end if each.note.ornament else each.start for each in timed]) + reach
    if timed:  # the time of an onset that the tracker passed over is a guess between its neighbours
        onsets = np.concatenate([take.times for take in alignment.takes])
        before = onsets[(onsets.searchsorted(times + 1e-6) - 1).clip(min=0)]
        after = onsets[onsets.searchsorted(times - 1e-6).clip(max=len(onsets) - 1)]
        earliest = np.minimum(earliest, before + _NEAR_S).clip(min=times - _LONGEST_SEARCH_S)
        latest = np.maximum(latest, after - _NEAR_S).clip(max=times + _LONGEST_SEARCH_S)
    pitches, takes = np.array([(each.note.pitch, each.take) for each in timed], np.int64).reshape(-1, 2).T
    passages = defaultdict(list)
    bars = groupby(enumerate(timed), lambda each: (each[1].take, alignment.score.bar_at(each[1].note.start)))
    for count, (_, in_bar) in enumerate(bars):
        for index, each in in_bar:
            passages[count, each.note.part, each.note.staff].append(index)
    return _Written(times, earliest, latest, pitches, takes, [np.array(each) for each in passages.values()])


def _common_slip(log: PitchLog, times: Float64s, bands: Indices, clear: Float64s) -> int | None:
    """The slip by which a whole passage was played off, if it was.

    Some of its wrong notes are then written nearby, and have drawn the alignment out of time.
    """
    found = [
        _strengths(log, time - _KEY_S, time + _KEY_S, band + _SLIPS) > level - _RIVAL
        for time, band, level in zip(times, bands, clear, strict=True)
    ]
    return _nearest_slip(_SLIPS[np.mean(found, axis=0) >= _SHIFTED_SHARE].tolist())


def _on_a_partial(notes: _Written) -> Flags:
    _, chords = np.unique(notes.time, return_inverse=True)
    cells = chords * 256 + notes.pitch
    return np.asarray(np.isin(cells[:, None] - np.array(_MASKING), cells).any(axis=1))


def _near(times: Float64s, index: int, seconds: float) -> slice:
    return slice(*times.searchsorted([times[index] - seconds, times[index] + seconds]))


def _nearest_slip(slips: list[int]) -> int | None:
    """The first of some slips, nearest first; None if there is none, or one as near on the other side."""
    return slips[0] if slips and -slips[0] not in slips else None


def _measure(log: PitchLog, times: Float64s, bands: Indices) -> Float32s:
    """The strength and the log power of each note, shaped (2, notes)."""
    near = round(_NEAR_S * FRAMES_PER_SECOND)
    frames = (times * FRAMES_PER_SECOND).astype(np.int64)[:, None]
    rows = log.read(frames + np.arange(-near, near + AGES[-1][0] + 1), bands[:, None] + PARTIALS)
    attack = np.exp(rows[:, near + 1 : near + 7, :, POWER_ROW]).sum(axis=2)
    return np.stack([_strength(rows[:, :, 0]), np.log(attack.max(axis=1))])


def _strengths(log: PitchLog, start: float, end: float, bands: Indices) -> Float32s:
    """For each band, the strength of a note that begins between two times."""
    frames = np.arange(int(start * FRAMES_PER_SECOND), int(end * FRAMES_PER_SECOND) + AGES[-1][0] + 1)
    return _strength(log.read(frames[None], bands[None])[0].swapaxes(0, 1))


def _strength(rows: Float32s) -> Float32s:
    """From values shaped (notes, frames, rows), which go on for the oldest age after the last onset."""
    count = rows.shape[1] - AGES[-1][0]
    lags = [*enumerate(ages[0] for ages in AGES), (HELD_ROW, AGES[1][0])]
    return np.asarray(np.mean([rows[:, lag : lag + count, row].max(axis=1) for row, lag in lags], axis=0))


def _velocities(powers: Float32s, played: Flags) -> Indices:
    """The microphone's gain is not known, so the median note gets the usual velocity."""
    excess = powers - np.median(powers[played] if played.any() else powers)
    velocities = np.round(_USUAL_VELOCITY * np.exp(_VELOCITY_SLOPE * excess)).clip(_SILENT, 127)
    return np.where(played, velocities, _SILENT).astype(np.int64)
