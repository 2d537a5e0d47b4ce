"""The cache of earlier takes. Learning one means aligning a whole recording."""

import inspect
import io
from pathlib import Path

import numpy as np

from follower._support.cache import Cached, code_key
from follower.note_network.weights import WEIGHTS_PATH
from follower.reference.earlier import EarlierTake
from follower.reference.rendering import Progress
from follower.reference.synthesis import bundled_soundfont
from follower.score.load import load_score
from follower.score.model import Score
from follower.score.printed import is_printed

_CODE = code_key(__file__, inspect.getfile(load_score))


def learned_take(
    score: Score, path: Path, audio: Path, parts: tuple[int, ...], progress: Progress | None
) -> EarlierTake:
    """`learn_take(score, audio)`, from the cache if possible. `path` is the file of the score."""
    source = repr(score).encode() if is_printed(path) else path  # another reader may find other notes
    cached = Cached("takes", source, audio, repr(parts).encode(), WEIGHTS_PATH, bundled_soundfont(), _CODE)
    if data := cached.recall():
        return EarlierTake(**np.load(io.BytesIO(data)))

    from follower.alignment.earlier import learn_take

    take, arrays = learn_take(score, audio, parts=parts, progress=progress), io.BytesIO()
    np.savez(arrays, **vars(take))
    cached.remember(arrays.getvalue())
    return take
