"""Keeps what was heard in the synthesized score on disk."""

import contextlib
import hashlib
import zlib
from pathlib import Path

import numpy as np

from follower.audio.frames import BANDS
from follower.audio.layers import WEIGHTS_PATH
from follower.cache import cache_folder
from follower.files import replacing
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
    """From the cache if it is there and whole. A cache that cannot be written only costs time."""
    path = cache_folder() / "references" / _key(rendition)
    with contextlib.suppress(OSError, zlib.error, ValueError):
        packed = zlib.decompress(path.read_bytes())  # checks its own checksum
        return np.frombuffer(packed, np.uint8).reshape(len(rendition.bounds) - 1, PHASES, BANDS)
    heard = rendition.listen(progress)
    with contextlib.suppress(OSError, ValueError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            temporary.write_bytes(zlib.compress(heard.tobytes(), 1))
    return heard


def _key(rendition: Rendition) -> str:
    digest = hashlib.sha256(rendition.notes.tobytes() + rendition.bounds.tobytes())
    for path in (WEIGHTS_PATH, bundled_soundfont(), *(_PACKAGE / f"{name}.py" for name in _CODE)):
        digest.update(path.read_bytes())
    return digest.hexdigest()
