"""Keeps the profiles of the synthesized reference on disk."""

import numpy as np

from follower._support.cache import Cached, code_key
from follower.activations import BANDS
from follower.note_network.weights import WEIGHTS_PATH
from follower.reference.rendering import PHASES, Profiles, Progress, SynthesizedReference
from follower.reference.synthesis import bundled_soundfont

_CODE = code_key(__file__)


def profiles_of(reference: SynthesizedReference, progress: Progress) -> Profiles:
    played = reference.notes.tobytes(), reference.bounds.tobytes()
    cached = Cached("references", *played, WEIGHTS_PATH, bundled_soundfont(), _CODE)
    if data := cached.recall():
        return np.frombuffer(data, np.uint8).reshape(-1, PHASES, BANDS)
    profiles = reference.measure(progress)
    cached.remember(profiles.tobytes())
    return profiles
