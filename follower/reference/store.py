"""Keeps what was heard in the synthesized score on disk."""

import numpy as np

from follower._support.cache import Cached, code_key
from follower.features.frames import BANDS
from follower.note_network.layers import WEIGHTS_PATH
from follower.reference.rendering import PHASES, Heard, Progress, Rendition
from follower.reference.synthesis import bundled_soundfont

_CODE = code_key(__file__)


def heard_in(rendition: Rendition, progress: Progress) -> Heard:
    played = rendition.notes.tobytes(), rendition.bounds.tobytes()
    cached = Cached("references", *played, WEIGHTS_PATH, bundled_soundfont(), _CODE)
    if data := cached.recall():
        return np.frombuffer(data, np.uint8).reshape(-1, PHASES, BANDS)
    heard = rendition.listen(progress)
    cached.remember(heard.tobytes())
    return heard
