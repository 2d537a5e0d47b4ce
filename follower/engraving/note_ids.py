"""Gives each note of a MusicXML score an id, so that its head can be found on a page."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from follower.engraving.measures import measures_of
from follower.score.text import number

_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


class NotePlace(NamedTuple):
    bar: int  # written, from 1
    offset: float  # quarters into the bar
    pitch: int  # as it sounds
    part_id: str


def name_notes(root: Element) -> dict[str, NotePlace]:
    """Set the id of each pitched note but the grace notes, and return what each id stands for."""
    places: dict[str, NotePlace] = {}
    for part in root.iterfind("part"):
        shift = 0.0
        for bar, measure in enumerate(measures_of(part), 1):
            for element, start, _ in measure.timed():
                if (transpose := element.find("transpose")) is not None:
                    shift = _value(transpose, "chromatic") + 12 * _value(transpose, "octave-change")
                step = _SEMITONES.get(element.findtext("pitch/step", "").strip())
                if step is not None and element.find("grace") is None:
                    pitch = 12 * (_value(element, "pitch/octave") + 1) + step + _value(element, "pitch/alter")
                    element.set("id", name := f"note-{len(places)}")
                    places[name] = NotePlace(bar, start, round(pitch + shift), part.get("id", ""))
    return places


def _value(element: Element, path: str) -> float:
    return number(element.findtext(path), f"<{path}>", 0)
