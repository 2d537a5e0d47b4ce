"""The shape of the small network that hears notes in frames. Training and listening both read it here."""

from pathlib import Path

WEIGHTS_PATH = Path(__file__).with_name("weights.npz")
WIDTH = 16  # channels for each band; the input is this frame beside the one before

# Each layer looks at these (frames back, semitones up), with the same weights for every band.
LAYERS = (
    ((0, 0), (0, -1), (0, 1)),
    tuple((0, step) for step in (0, 12, 19, 24, 28, 31, -12, -19, -24)),  # partials, and notes below
    ((0, 0), (1, 0), (2, 0), (4, 0), (0, -1), (0, 1)),
    tuple((0, step) for step in (0, 12, 19, 24, -12, -19)),
    ((0, 0), (1, 0), (3, 0), (6, 0), (10, 0), (14, 0)),
    ((0, 0), (2, 0)),
)
