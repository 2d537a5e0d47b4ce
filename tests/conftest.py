"""What every test shares: a cache of its own, and no way to the desktop's own services."""

import os
import shutil
import tempfile
from pathlib import Path


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # a worker of pytest-xdist inherits all this
        return
    folder = Path(tempfile.mkdtemp(prefix="follower-"))
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    os.environ["FOLLOWER_CACHE"] = str(folder / "cache")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for bus in ("SESSION", "SYSTEM"):
        os.environ[f"DBUS_{bus}_BUS_ADDRESS"] = f"unix:path={folder}/no-bus"
