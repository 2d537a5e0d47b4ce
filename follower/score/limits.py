"""The largest score that is read. A full opera has about 6,000 bars, 300,000 notes and 150 MB of MusicXML."""

from enum import Enum

from follower.errors import FollowerError


class Limit(Enum):
    XML_BYTES = 400_000_000, "bytes once unpacked"
    MIDI_BYTES = 8_000_000, "bytes of MIDI"
    TAGS = 30_000_000, "XML tags"
    BAR_ELEMENTS = 200_000, "XML elements in one bar"
    NESTING = 64, "levels of nesting"
    PARTS = 500, "parts"
    BARS = 50_000, "bars"
    NOTES = 1_000_000, "notes"
    BAR_QUARTERS = 4_000, "quarter notes in one bar"
    QUARTERS = 400_000, "quarter notes of music"
    SIGNS = 5_000, "repeat signs, endings and jumps"
    PASSES = 100, "passes through one repeat"
    ROUTE = 100_000, "jumps on its route"

    def __init__(self, most: int, what: str) -> None:
        self.most = most
        self.what = what

    def check(self, count: float) -> None:
        if count > self.most:
            raise FollowerError(f"the score is past the limit of {self.most:,} {self.what}")
