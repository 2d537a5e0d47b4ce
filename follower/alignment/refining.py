"""Moves the onsets of a take to where their notes begin, judging by the sound that follows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from follower._support.arrays import Float32s, Float64s, Indices
from follower.alignment.pitch_log import AGES, PARTIALS, POWER_ROW, PitchLog, batches
from follower.alignment.result import Take
from follower.position import FRAMES_PER_SECOND
from follower.score.model import EPSILON

_REACH = 8  # frames each way
_BEFORE, _AFTER = 1, AGES[-1][-1]  # frames that are read around each candidate
_AGE_WEIGHTS = 1.0, 1.0, 0.7
_LEAST_CHANCE = 0.02
_RISE_WEIGHT = 1.0  # the network also answers to the noise of a key or bow, which comes before the tone
_SPREAD_S = 0.04  # of the tracker's own times
_LAG_S = 0.007  # from the start of a frame to an onset in it
_EVEN_SHARE = 0.65  # how far a vague onset moves towards the time that its neighbours imply
_EVEN_S = 0.08  # one that lies much further from that time is meant to be uneven
_VAGUE_S = 0.003  # the spread from which an onset counts as vague


def refine_onsets(take: Take, log: PitchLog, starts: Float64s, bands: Indices) -> Take:
    """`starts` are the places of the score's notes, rising, and `bands` their bands as they sound."""
    first, after = (starts.searchsorted(take.places + side) for side in (-EPSILON, EPSILON))
    counts = after - first
    owners = np.repeat(np.arange(len(counts)), counts)
    if not len(owners):
        return take
    notes = first[owners] + np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    gaps = np.diff(take.times, prepend=-np.inf, append=np.inf)
    room = np.minimum(gaps[:-1], gaps[1:])
    spreads = np.minimum(room / 3, _SPREAD_S).clip(min=_LAG_S / 3)
    moments = np.concatenate([
        _note_shifts(log, take.times[owners[some]], spreads[owners[some]], bands[notes[some]])
        for some in batches(len(owners))
    ])  # fmt: skip
    shifts, squares = (np.bincount(owners, each, len(counts)) / counts.clip(min=1) for each in moments.T)
    times = _evened(take.times + shifts, take.places, squares - shifts**2)
    times = take.times + np.clip(times - take.times, -0.45 * gaps[:-1], 0.45 * gaps[1:])  # keeps the order
    return replace(take, times=np.clip(times, 0, take.end))


def _note_shifts(log: PitchLog, times: Float64s, spreads: Float64s, bands: Indices) -> Float64s:
    """The mean and mean square of the seconds from `times` to each note's own onset, shaped (notes, 2)."""
    frames = np.round(times * FRAMES_PER_SECOND).astype(np.int64)[:, None]
    rows = log.read(frames + np.arange(-_REACH - _BEFORE, _REACH + _AFTER + 1), bands[:, None] + PARTIALS)
    shifts = (frames + np.arange(-_REACH, _REACH + 1)) / FRAMES_PER_SECOND + _LAG_S - times[:, None]
    nats = -0.5 * (shifts / spreads[:, None]) ** 2
    for row, (ages, weight) in enumerate(zip(AGES, _AGE_WEIGHTS, strict=True)):
        nats += weight * _at_ages(np.log(1 / (1 + np.exp(-rows[:, :, 0, row])) + _LEAST_CHANCE), ages)
    powers = rows[..., POWER_ROW]
    for power in powers[:, :, 0], np.log(np.exp(powers).sum(axis=2)):
        nats += _RISE_WEIGHT * (_at_ages(power, (2, 3)) - _at_ages(power, (-1, 0)))
    chances = np.exp(nats - nats.max(axis=1, keepdims=True))
    return np.stack([np.average(shifts**order, 1, chances) for order in (1, 2)], axis=1)


def _at_ages(values: Float32s, ages: Iterable[int]) -> Float32s:
    """For each candidate frame, the mean of the values at these ages after it."""
    return np.asarray(np.mean([values[:, _BEFORE + age :][:, : 2 * _REACH + 1] for age in ages], axis=0))


def _evened(times: Float64s, places: Float64s, variances: Float64s) -> Float64s:
    """Soft onsets and spread chords lean on their neighbours. Sharp ones stay."""
    before, after = np.diff(places)[:-1], np.diff(places)[1:]
    inside = np.flatnonzero((before > 0) & (after > 0)) + 1
    shares = before[inside - 1] / (before + after)[inside - 1]
    errors = times[inside - 1] + shares * (times[inside + 1] - times[inside - 1]) - times[inside]
    vagueness = variances[inside] / (variances[inside] + _VAGUE_S**2)
    evened = times.copy()
    evened[inside] += _EVEN_SHARE * vagueness * errors * np.exp(-0.5 * (errors / _EVEN_S) ** 2)
    return evened
