"""Where things that can be rebuilt are kept."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("FOLLOWER_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("follower")
