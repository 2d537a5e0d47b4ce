"""Limits on a score. They allow for an opera of 6,000 bars and 300,000 notes twice over."""

from enum import Enum

from follower.errors import FollowerError


class Limit(Enum):
    XML_BYTES = 400_000_000, "bytes once unpacked"
    MIDI_BYTES = 6_000_000, "bytes of MIDI"
    TAGS = 30_000_000, "XML tags"
    BAR_BYTES = 4_000_000, "bytes in one bar or in the header"
    NESTING = 64, "levels of nesting"
    PARTS = 500, "parts"
    STAVES = 100, "staves in one part"
    BARS = 50_000, "bars"
    PART_BARS = 1_000_000, "bars in all parts together"
    NOTES = 1_000_000, "notes"
    BAR_QUARTERS = 4_000, "quarter notes in one bar"
    QUARTERS = 400_000, "quarter notes of music"
    SIGNS = 5_000, "repeat signs, endings and jumps"
    RETURNS = 200, "D.C. and D.S. signs"
    PASSES = 100, "passes through one repeat"
    ROUTE = 20_000, "jumps on its route"

    def __init__(self, most: int, what: str) -> None:
        self.most = most
        self.what = what

    def check(self, count: float) -> None:
        if count > self.most:
            raise FollowerError(f"the score is past the limit of {self.most:,} {self.what}")
