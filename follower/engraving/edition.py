"""MusicXML made ready for the engraver: all parts or one, with bars that can be found again."""

from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from follower.engraving.barring import fill_bars
from follower.engraving.directions import align_jump_signs, copy_barlines, copy_directions, spell_signs
from follower.engraving.measures import staves_of
from follower.engraving.movements import head_movements
from follower.engraving.shorthand import redraw_shorthand
from follower.errors import FollowerError

BAR_ID = "bar-"  # followed by the written bar, from 1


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
    movements: tuple[int, ...] = (1,)  # the first bar of each
    transpose: int = 0  # semitones
    least_rows: int = 0  # if given, the size is a screen's, and each page is one line for a row of it


def prepare(
    root: Element,
    part_id: str | None,
    bar_count: int,
    kept_bars: int,
    movements: Sequence[int] = (1,),
    keep_breaks: bool = False,
) -> None:
    """Change a partwise score in place."""
    written = root.findall("part")
    parts = fill_bars(written, bar_count)
    kept = next((each for each in written if part_id and each.get("id") == part_id), None)
    shown = written if kept is None else [kept]
    if misfits := [part for part in shown if part not in parts]:
        raise FollowerError(
            f"part {written.index(misfits[0]) + 1} has barlines of its own; show another part, or a PDF"
        )
    if {len(part) for part in parts} != {bar_count}:
        raise FollowerError("the file has changed since it was read")
    for part in parts:
        del part[kept_bars:]
        spell_signs(part)
        align_jump_signs(part)
    copy_barlines(parts, shown[0])  # verovio reads those of the top part alone
    if kept is not None:
        copy_directions(parts, kept)
        _keep_only(root, kept)
    if movements[1:]:
        head_movements(shown, movements, keep_breaks)
    redraw_shorthand(shown, gather_all_rests=kept is not None)
    for element in root.iterfind(".//measure//*[@id]"):
        if element.tag not in ("instrument", "midi-instrument"):
            del element.attrib["id"]
    for part in shown:
        for bar, measure in enumerate(part, 1):
            # Verovio joins the parts by bar number, and printed numbers need not be unique.
            measure.set("number", str(bar))
            measure.set("id", f"{BAR_ID}{bar}")


def count_staves(root: Element) -> int:
    return sum(map(staves_of, root.iterfind("part")))


def _keep_only(root: Element, kept: Element) -> None:
    root[:] = [child for child in root if child.tag != "part" or child is kept]
    for listing in root.iterfind("part-list"):
        listing[:] = [entry for entry in listing.iterfind("score-part") if entry.get("id") == kept.get("id")]
        for entry in listing:
            entry[:] = [child for child in entry if not child.tag.startswith("part-abbreviation")]
    for measure in kept:  # the full score's line breaks would cut this part's rests in two
        measure[:] = [child for child in measure if child.tag != "print"]
