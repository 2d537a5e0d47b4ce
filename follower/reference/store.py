"""Keeps what was heard in the synthesized score on disk."""

from pathlib import Path

import numpy as np

from follower.audio.frames import BANDS
from follower.audio.layers import WEIGHTS_PATH
from follower.cache import Cached
from follower.reference.rendition import PHASES, Heard, Progress, Rendition
from follower.reference.synthesis import bundled_soundfont

_PACKAGE = Path(__file__).parents[1]
_CODE = (
    "audio/spectra",
    "audio/frames",
    "audio/layers",
    "audio/hearing",
    "reference/synthesis",
    "reference/rendition",
)


def heard_in(rendition: Rendition, progress: Progress) -> Heard:
    played = rendition.notes.tobytes(), rendition.bounds.tobytes()
    code = (_PACKAGE / f"{name}.py" for name in _CODE)
    cached = Cached("references", *played, WEIGHTS_PATH, bundled_soundfont(), *code)
    if data := cached.recall():
        return np.frombuffer(data, np.uint8).reshape(-1, PHASES, BANDS)
    heard = rendition.listen(progress)
    cached.remember(heard.tobytes())
    return heard
