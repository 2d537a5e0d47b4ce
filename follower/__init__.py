"""A real-time score follower and page turner. Names load on first use, so that importing costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from follower.alignment.earlier import learn_take as learn_take
    from follower.alignment.offline import align as align
    from follower.alignment.result import Alignment as Alignment
    from follower.core.follow import Follower as Follower
    from follower.errors import FollowerError as FollowerError
    from follower.inputs.midi_block import MidiBlock as MidiBlock
    from follower.inputs.midi_recording import MidiRecording as MidiRecording
    from follower.inputs.recording import Recording as Recording
    from follower.pages.page_map import PageMap as PageMap
    from follower.pages.page_map import named_pages as named_pages
    from follower.position import Position as Position
    from follower.position import State as State
    from follower.score.load import load_score as load_score
    from follower.score.model import Score as Score
    from follower.score.route import Route as Route
    from follower.separation.separate import separate as separate
    from follower.warping.dtw import dtw as dtw

_HOMES = {
    "Alignment": "alignment.result",
    "Follower": "core.follow",
    "FollowerError": "errors",
    "MidiBlock": "inputs.midi_block",
    "MidiRecording": "inputs.midi_recording",
    "PageMap": "pages.page_map",
    "Position": "position",
    "Recording": "inputs.recording",
    "Route": "score.route",
    "Score": "score.model",
    "State": "position",
    "align": "alignment.offline",
    "dtw": "warping.dtw",
    "learn_take": "alignment.earlier",
    "load_score": "score.load",
    "named_pages": "pages.page_map",
    "separate": "separation.separate",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'follower' has no attribute {name!r}")
    return getattr(import_module(f"follower.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
