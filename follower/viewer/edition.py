"""MusicXML made ready for the engraver: all parts or one, with bars that can be found again."""

from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement

from follower.errors import FollowerError

BAR_ID = "bar-"  # followed by the written bar, from 1

_ROUTE = ("tempo", "dacapo", "dalsegno", "segno", "coda", "tocoda", "fine")


@dataclass(frozen=True)
class Order:
    """What to engrave."""

    path: str
    part_id: str | None  # None for all parts
    numbers: tuple[str, ...]  # the printed number of each bar of the score
    bars: int  # how many of them, from the beginning
    width: float  # of a page, in staff heights
    height: float
    keep_breaks: bool = False


def prepare(root: Element, part_id: str | None, bar_count: int, kept_bars: int) -> None:
    """Change a partwise score in place."""
    parts = root.findall("part")
    if max((len(each.findall("measure")) for each in parts), default=0) != bar_count:
        raise FollowerError("the file has changed since it was read")
    for part in parts:
        part[:] = part.findall("measure")[:kept_bars]
    if (kept := next((each for each in parts if part_id and each.get("id") == part_id), None)) is not None:
        _keep_only(root, kept)
    for element in root.iterfind(".//measure//*[@id]"):
        if element.tag not in ("instrument", "midi-instrument"):
            del element.attrib["id"]
    for each in root.iterfind("part"):
        for bar, measure in enumerate(each.iterfind("measure"), 1):
            # Verovio joins the parts by bar number, and printed numbers need not be unique.
            measure.set("number", str(bar))
            measure.set("id", f"{BAR_ID}{bar}")


def count_staves(root: Element) -> int:
    return sum(
        max(
            (int(text) for staves in part.iter("staves") if (text := staves.text or "").isdecimal()),
            default=1,
        )
        for part in root.iterfind("part")
    )


def _keep_only(root: Element, kept: Element) -> None:
    top = root.find("part")
    if top is not None and top is not kept:
        for source, measure in zip(top.iterfind("measure"), kept.iterfind("measure"), strict=False):
            _copy_signposts(source, measure)
    for part in root.findall("part"):
        if part is not kept:
            root.remove(part)
    for listing in root.iterfind("part-list"):
        listing[:] = [entry for entry in listing.iterfind("score-part") if entry.get("id") == kept.get("id")]
        for entry in listing:
            entry[:] = [child for child in entry if not child.tag.startswith("part-abbreviation")]
    if kept.find(".//multiple-rest") is None:
        _gather_rests(kept.findall("measure"))


def _is_signpost(direction: Element) -> bool:
    signs = (direction.find(f"direction-type/{tag}") for tag in ("rehearsal", "segno", "coda", "metronome"))
    sounds = (key in sound.attrib for sound in direction.iterfind("sound") for key in _ROUTE)
    return any(sign is not None for sign in signs) or any(sounds)


def _copy_signposts(source: Element, measure: Element) -> None:
    """A full score prints marks, tempos and endings over its top staff alone, but each player needs them."""
    if not any(map(_is_signpost, measure.iterfind("direction"))):
        first_note = next((index for index, child in enumerate(measure) if child.tag == "note"), len(measure))
        copies = [deepcopy(each) for each in source.iterfind("direction") if _is_signpost(each)]
        for copy in copies:
            copy[:] = [child for child in copy if child.tag not in ("staff", "voice", "offset")]
        measure[first_note:first_note] = copies
    if source.find("barline/ending") is not None and measure.find("barline/ending") is None:
        measure[:] = [child for child in measure if child.tag != "barline"]
        for barline in source.iterfind("barline"):
            measure.insert(0 if barline.get("location") == "left" else len(measure), deepcopy(barline))


def _gather_rests(measures: list[Element]) -> None:
    """Print each run of empty bars as one rest with its count, as a part does."""

    def is_empty(measure: Element) -> bool:
        plain = all(child.tag in ("note", "backup", "forward", "print") for child in measure)
        rests = all(note.find("rest") is not None for note in measure.iterfind("note"))
        return plain and rests and measure.find(".//fermata") is None and measure.get("implicit") != "yes"

    for empty, group in groupby(measures, is_empty):
        run = list(group)
        if empty and len(run) > 1:
            attributes = Element("attributes")
            SubElement(SubElement(attributes, "measure-style"), "multiple-rest").text = str(len(run))
            run[0].insert(0, attributes)
