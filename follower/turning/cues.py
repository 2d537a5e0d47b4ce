"""Cues: places in the score that send a message once for each pass."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cue:
    name: str
    quarters: float
