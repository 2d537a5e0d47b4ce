"""Level, clipping, noise and tuning of a few seconds of sound, with advice."""

from typing import NamedTuple

import numpy as np

from follower.errors import FollowerError
from follower.features.pitch import STANDARD_PITCH, cents_of
from follower.features.tuning import estimate_pitch
from follower.inputs.microphone import SILENCE_ADVICE
from follower.inputs.recording import Samples

_WINDOWS_PER_SECOND = 10
_FAINT_DB = -50  # below full scale
_CLEAR_DB = 15  # above the noise
_FULL_SCALE = 0.99
_CLIPPED_SHARE = 0.0005
_IN_TUNE_CENTS = 20


class Finding(NamedTuple):
    topic: str
    reading: str
    advice: str = ""  # none if all is well


def assess(samples: Samples, rate: int) -> list[Finding]:
    """Judge samples of shape (n, channels) that hold some quiet and some playing, in any order."""
    if len(samples) < rate:
        raise FollowerError("a sound check needs at least a second of sound")
    if not samples.any():
        return [Finding("Level", "no signal", SILENCE_ADVICE)]
    window = rate // _WINDOWS_PER_SECOND
    windows = samples[: len(samples) // window * window].reshape(-1, window, samples.shape[1])
    levels = 10 * np.log10(windows.var(axis=1).max(axis=1) + 1e-12)
    noise, playing = np.percentile(levels, [5, 95])
    pitch = estimate_pitch(samples, rate)
    return [_level(playing), _clipping(samples), _noise(playing - noise), _tuning(pitch)]


def _level(decibels: float) -> Finding:
    advice = "The sound is faint. Move the microphone closer, or turn its gain up."
    return Finding("Level", f"{decibels:.0f} dB", advice if decibels < _FAINT_DB else "")


def _clipping(samples: Samples) -> Finding:
    share = float((np.abs(samples) >= _FULL_SCALE).mean(axis=0).max())
    if share < _CLIPPED_SHARE:
        return Finding("Clipping", "none")
    return Finding("Clipping", f"{share:.1%} of samples", "The sound is too loud. Turn the gain down.")


def _noise(margin: float) -> Finding:
    advice = (
        "The playing hardly stands out. Leave a moment of quiet; if you did, move the microphone "
        "closer to the instrument and away from fans."
    )
    return Finding("Noise", f"{margin:.0f} dB below the playing", advice if margin < _CLEAR_DB else "")


def _tuning(pitch: float | None) -> Finding:
    if pitch is None:
        return Finding("Tuning", "no notes heard", "Play a few long notes or chords during the check.")
    cents = round(cents_of(pitch))
    advice = (
        f"That is far from {STANDARD_PITCH:.0f} Hz. It is found by ear, or fix it with --pitch {pitch:.0f}."
    )
    return Finding("Tuning", f"A = {pitch:.0f} Hz ({cents:+} cents)", advice * (abs(cents) > _IN_TUNE_CENTS))
