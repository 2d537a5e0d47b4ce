"""Gives each MusicXML part one <measure> for each bar of the score, as verovio and the page turns need."""

from bisect import bisect_right
from itertools import accumulate, pairwise
from xml.etree.ElementTree import Element

from follower.engraving.directions import is_jump_sign
from follower.engraving.measures import nested, staves_of
from follower.score.model import Part
from follower.score.musicxml.bars import SLACK, WrittenBar, line_up
from follower.score.musicxml.part import PartReader


def fill_bars(parts: list[Element], bar_count: int) -> list[Element]:
    """Write rests into the bars that parts leave out. Returns the parts that have the score's barlines."""
    measures = (measure for part in parts for measure in part)
    if {len(part) for part in parts} == {bar_count} and not any(map(_is_free, measures)):
        return parts
    own_bars = [_read_bars(part) for part in parts]
    bars, lengths, starts = line_up(own_bars)
    edges = list(accumulate(lengths, initial=0.0))
    fitting = []
    for part, own, own_starts in zip(parts, own_bars, starts, strict=True):
        places = [bisect_right(edges, start + SLACK, hi=len(bars)) - 1 for start in own_starts]
        if not any(map(_is_free, part)) or all(
            start - edges[place] < SLACK and bar.length < lengths[place] + SLACK
            for bar, start, place in zip(own, own_starts, places, strict=True)
        ):
            _fill(part, places, bars)
            fitting.append(part)
    return fitting


def _is_free(measure: Element) -> bool:
    return measure.get("non-controlling") == "yes"


def _read_bars(part: Element) -> list[WrittenBar]:
    reader = PartReader(Part("", 0, ""))
    for measure in part:
        reader.read(measure)
    return reader.bars


def _fill(part: Element, places: list[int], bars: list[WrittenBar]) -> None:
    written, staves = dict(zip(places, part, strict=True)), staves_of(part)
    part[:] = [written[place] if place in written else _rest(bar, staves) for place, bar in enumerate(bars)]
    if places[0]:  # the clef and key are needed from the beginning
        settings = [
            each for each in part[places[0]].iterfind("attributes[1]/*") if each.tag != "measure-style"
        ]
        part[0].insert(0, Element("attributes"))
        part[0][0].extend(each for each in settings if each.tag != "time" or not bars[0].metre)
    for place, following in pairwise([*places, len(bars)]):
        measure = part[place]
        measure.attrib.pop("non-controlling", None)  # verovio would end the process
        if following > place + 1 and measure.find("attributes/measure-style/multiple-rest") is not None:
            for child in list(filter(_is_closing, measure)):
                measure.remove(child)
                part[following - 1].append(child)


def _is_closing(child: Element) -> bool:
    return child.get("location", "right") == "right" if child.tag == "barline" else is_jump_sign(child)


def _rest(bar: WrittenBar, staves: int) -> Element:
    measure = Element("measure", {"implicit": "yes"} if bar.implicit else {})
    if bar.metre:
        measure.append(nested("attributes", "time", "beats", text=str(bar.metre[0])))
        measure[0][0].append(nested("beat-type", text=str(bar.metre[1])))
    for staff in range(1, staves + 1):
        rest = nested("note", "rest", measure="yes")
        rest.append(nested("staff", text=str(staff)))
        measure.extend([rest, nested("backup", "duration", text="0")])
    return measure
