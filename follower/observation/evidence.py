"""How well a frame fits an event, in nats against silence, and how well any music at all would fit."""

import math

import numpy as np

from follower._support.jit import inner
from follower.features.frames import BANDS
from follower.features.spectra import Floats
from follower.note_network.layers import HELD, ONSET_AGES, OUTPUTS
from follower.observation.templates import EXTRA, KINDS, Templates
from follower.reference.rendering import ATTACK, CLEAR_ONSET, EARLY, LATE
from follower.tracking.parameters import Settings
from follower.tracking.state import MOST_SHIFT, Record

ANY_ONSET = OUTPUTS  # a further row of evidence: each pitch's best weighted onset, at any age
EVIDENCE_SHAPE = (OUTPUTS + 1, BANDS + 2 * MOST_SHIFT)

OUTPUT_OF_AGE = tuple(output for output, ages in enumerate(ONSET_AGES) for _ in ages)
_ONSETS_A_FRAME, _HELD_AT_ONCE = 0.18, 3.5  # in usual music, over all pitches
_PRIOR_ODDS = (
    *(math.log(len(ages) * _ONSETS_A_FRAME / BANDS) for ages in ONSET_AGES),
    math.log(_HELD_AT_ONCE / BANDS),
)
_RINGING, _MURMUR = range(2)
_UNHEARD = -3.5  # log odds below which a pitch adds nothing to the best match


@inner
def weigh(odds: Floats, recent: Floats, evidence: Floats, strengths: Floats, settings: Settings) -> float:
    """Fills in the evidence for each pitch and the best match of each output. Returns other music's fit."""
    _keep_recent(odds, recent, settings)
    best_onset = 0.0
    for band in range(BANDS):
        evidence[ANY_ONSET, MOST_SHIFT + band] = 0
    for output in range(OUTPUTS):
        held = output == HELD
        prior = np.float32(_PRIOR_ODDS[output])
        least, most = (
            np.float32(settings.missing_held if held else settings.missing_onset),
            np.float32(settings.clearest),
        )
        ringing, murmur = (
            np.float32(settings.ringing_held if held else settings.ringing),
            np.float32(not held),
        )
        weight = np.float32(0.0 if held else settings.onset_weights[output])
        for band in range(BANDS):
            usual = max(ringing * recent[_RINGING, band], murmur * recent[_MURMUR, band])
            ratio = min(max(odds[output, band] - prior - usual, least), most)
            evidence[output, MOST_SHIFT + band] = ratio
            evidence[ANY_ONSET, MOST_SHIFT + band] = max(
                evidence[ANY_ONSET, MOST_SHIFT + band], weight * ratio
            )
        match, length = 0.0, 0.1
        for band in range(BANDS):
            if odds[output, band] > _UNHEARD:
                chance = 1 / (1 + math.exp(-odds[output, band]))
                match += chance * chance * evidence[output, MOST_SHIFT + band]
                length += chance**4 + 0.1 * chance * chance
        strengths[output] = max(match, 0.0) / math.sqrt(length)
        best_onset = max(best_onset, weight * strengths[output])
    return settings.other_music * best_onset


@inner
def _keep_recent(odds: Floats, recent: Floats, settings: Settings) -> None:
    """What a band shows all the time is no evidence: a ringing note, or noise that seems full of onsets."""
    step = np.float32(1 / settings.recent_frames)
    quiet = np.float32(_PRIOR_ODDS[CLEAR_ONSET] - settings.murmur)
    for band in range(BANDS):
        ringing = min(
            max(odds[HELD, band] * np.float32(0.25) + np.float32(0.75), np.float32(1e-6)), np.float32(1)
        )
        recent[_RINGING, band] += step * (ringing - recent[_RINGING, band])
        recent[_MURMUR, band] += step * (
            max(odds[CLEAR_ONSET, band] - quiet, np.float32(-1)) - recent[_MURMUR, band]
        )


@inner
def rows_of(templates: Templates, event: int, hands: int) -> int:
    return (hands * templates.events + event) * KINDS


@inner
def match(templates: Templates, row: int, shift: int, evidence: Floats, output: int) -> float:
    total = 0.0
    for i in range(templates.first[row], templates.first[row + 1]):
        total += templates.weight[i] * evidence[output, np.uint64(templates.band[i] + shift + MOST_SHIFT)]
    return total


@inner
def fit(
    path: Record,
    hands: int,
    templates: Templates,
    evidence: Floats,
    best_held: float,
    other_music: float,
    settings: Settings,
) -> float:
    """The attack keeps its own time; the held sound is stretched to the path's tempo."""
    rows, nats = rows_of(templates, path.event, hands), 0.0
    if path.age < len(OUTPUT_OF_AGE):
        output = OUTPUT_OF_AGE[path.age]
        nats = settings.onset_weights[output] * match(templates, rows + ATTACK, path.shift, evidence, output)
    # Once its time is up, an event explains nothing more. Otherwise a path could settle there for good.
    current = min(2 - path.age / path.frames, 1.0)
    if current <= 0:
        return nats
    row, extra = rows + EXTRA, 0.0
    for i in range(templates.first[row], templates.first[row + 1]):
        extra = max(extra, evidence[ANY_ONSET, templates.band[i] + path.shift + MOST_SHIFT])
    extra = current * min(extra, settings.extra_weight * other_music)
    nats = max(nats, min(nats, 0.0) + extra)
    phase = EARLY if 2 * path.age < path.frames else LATE
    held = match(templates, rows + phase, path.shift, evidence, HELD) - settings.other_held * best_held
    weight = current * settings.held_weight / (1 + path.age / settings.held_fade)
    return float(nats + weight * max(held, settings.missing_held))
