"""A bundled piece, and a synthetic player for it or any other score."""

from pathlib import Path

SCORE_PATH = Path(__file__).with_name("minuet.musicxml")
