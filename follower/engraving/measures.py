"""Time within the <measure> elements of a MusicXML part, for code that edits them."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from follower.score.musicxml.signs import note_value
from follower.score.text import number


class Timed(NamedTuple):
    element: Element
    start: float  # quarters into the bar
    length: float  # quarters


class Measure(NamedTuple):
    """A <measure>, with what holds at its end."""

    element: Element
    divisions: float  # to a quarter
    beat: float  # quarters

    def timed(self) -> Iterator[Timed]:
        """Each child with its place in the bar."""
        cursor = start = 0.0
        for child in list(self.element):
            length = self._length(child)
            if child.find("chord") is None:
                start = cursor
                cursor = max(cursor - length, 0.0) if child.tag == "backup" else cursor + length
            yield Timed(child, start, length)

    def end(self) -> float:
        """Where an appended element would stand, in quarters."""
        cursor = 0.0
        for child, start, length in self.timed():
            if child.find("chord") is None:
                cursor = max(start - length, 0.0) if child.tag == "backup" else start + length
        return cursor

    def duration(self, quarters: float, tag: str = "duration") -> Element:
        element = Element(tag)
        element.text = str(round(quarters * self.divisions))
        return element

    def move(self, quarters: float) -> Element:
        """A <forward>, or a <backup> if the distance is negative."""
        element = Element("backup" if quarters < 0 else "forward")
        element.append(self.duration(abs(quarters)))
        return element

    def _length(self, child: Element) -> float:
        if child.tag not in ("note", "backup", "forward") or child.find("grace") is not None:
            return 0.0
        if (text := child.findtext("duration")) is None:
            return note_value(child.findtext("type"), len(child.findall("dot")))
        return max(number(text, "a duration"), 0.0) / self.divisions


def measures_of(part: Element) -> list[Measure]:
    measures, divisions, beat = [], 1.0, 1.0
    for element in part:
        for attributes in element.findall("attributes"):
            divisions = number(attributes.findtext("divisions"), "<divisions>", divisions)
            if (unit := attributes.findtext("time/beat-type", "").strip()).isdecimal() and int(unit):
                is_compound = int(unit) >= 8 and attributes.findtext("time/beats") in ("6", "9", "12")
                beat = (12 if is_compound else 4) / int(unit)
        measures.append(Measure(element, divisions, beat))
    return measures


def staff_of(note: Element) -> int:
    return round(number(note.findtext("staff"), "a staff", 1))


def staves_of(part: Element) -> int:
    counts = (int(text) for staves in part.iter("staves") if (text := staves.text or "").isdecimal())
    return max(counts, default=1)


def nested(*tags: str, text: str | None = None, **attributes: str) -> Element:
    """Elements, each inside the one before. The innermost gets the text and the attributes."""
    outer = inner = Element(tags[0])
    for tag in tags[1:]:
        inner = SubElement(inner, tag)
    inner.text = text
    inner.attrib.update(attributes)
    return outer
