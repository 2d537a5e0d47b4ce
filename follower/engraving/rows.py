"""How a screen is divided into rows that each hold one line of music. Lengths are in staff heights."""

import math
from itertools import count
from typing import NamedTuple

STAFF_ROOM, ROW_MARGIN = 2.8, 0.6  # a row's height for each of its staves, and besides
LINE_OPENING = 4.0  # the width of margins, clef and key
AHEAD = 34.0  # the width of two seconds of fast music, with room for bars that do not fill their line
_STEP = 1.02


class Rows(NamedTuple):
    rows: int
    width: float  # of one row
    height: float


def fit_rows(staves: int, width: float, height: float, least: int) -> Rows:
    """The rows of a screen. The print shrinks until there are `least`, and all but one hold `AHEAD`."""
    # Heights come from one series, so that sizes of print which must shrink share their result.
    first = math.ceil(math.log(height, _STEP))
    for step in count(first):
        tall = _STEP**step
        rows, wide = int(tall / (STAFF_ROOM * staves + ROW_MARGIN)), tall * width / height
        if rows >= least and (rows - 1) * (wide - LINE_OPENING) >= AHEAD:
            break
    return Rows(rows, wide, tall / rows)
