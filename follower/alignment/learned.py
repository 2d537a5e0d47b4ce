"""Keeps an earlier take once it is learned, since that means aligning the whole recording."""

import io
from pathlib import Path

import numpy as np

from follower.cache import Cached
from follower.reference.earlier import EarlierTake
from follower.reference.rendition import Progress
from follower.score.model import Score

_PACKAGE = Path(__file__).parents[1]


def learned_take(
    score: Score, path: Path, audio: Path, parts: tuple[int, ...], progress: Progress | None
) -> EarlierTake:
    """`path` is the file of the score. Nearly all of the package has a say in the result."""
    code = sorted([*_PACKAGE.rglob("*.py"), *_PACKAGE.rglob("*.npz")])
    cached = Cached("takes", path, audio, repr(parts).encode(), *code)
    if data := cached.recall():
        return EarlierTake(**np.load(io.BytesIO(data)))

    from follower.alignment.earlier import learn_take

    take, arrays = learn_take(score, audio, parts=parts, progress=progress), io.BytesIO()
    np.savez(arrays, **vars(take))
    cached.remember(arrays.getvalue())
    return take
