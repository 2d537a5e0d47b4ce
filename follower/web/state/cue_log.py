"""The cues that a run has fired, and those that lie ahead."""

import time
from collections import deque

from follower.events import CuesAhead
from follower.pages.cues import Cue
from follower.score.model import Score
from follower.score.names import bar_name

MOST_KEPT = 5


class CueLog:
    def __init__(self) -> None:
        self.fired: deque[dict[str, str]] = deque(maxlen=MOST_KEPT)
        self.ahead = CuesAhead((), False)

    def note(self, cue: Cue, score: Score) -> None:
        self.fired.append(describe_cue(cue, score) | {"time": time.strftime("%H:%M:%S")})


def describe_cue(cue: Cue, score: Score) -> dict[str, str]:
    return {"name": cue.name, "bar": bar_name(score, score.bar_at(cue.quarters))}
