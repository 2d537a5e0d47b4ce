"""Compile the tracker now and keep it, so that no run has to wait. Use it after an install or upgrade."""

from argparse import ArgumentParser, Namespace

from follower.outputs.console import Console

_RATE = 48000


def configure(parser: ArgumentParser) -> None:
    """It has no options."""


def run(arguments: Namespace) -> int:
    with Console().task("Compiling the tracker, once") as progress:
        import numpy as np

        from follower.alignment.offline import align
        from follower.core.follow import Follower
        from follower.demo import SCORE_PATH
        from follower.score.load import load_score

        # A kernel is compiled at its first call, for the types of that call. So each way in is used once.
        score = load_score(SCORE_PATH)
        Follower(score, _RATE)
        progress(0.7)
        Follower(score, midi=True)
        progress(0.9)
        align(score, np.zeros(_RATE, np.float32), _RATE)
    return 0
