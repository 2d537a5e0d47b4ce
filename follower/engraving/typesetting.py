"""A score laid out on pages by verovio, and where each bar lies on its page."""

import gzip
import re
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import verovio

from follower.engraving.edition import BAR_ID, Order, count_staves, prepare
from follower.engraving.note_ids import NotePlace, name_notes
from follower.engraving.rows import fit_rows
from follower.errors import FollowerError
from follower.score.load import musicxml_bytes

SVG = "http://www.w3.org/2000/svg"
STAFF = 72  # the height of a staff in verovio's page units
LEFT_MARGIN, RIGHT_MARGIN, TOP_MARGIN = 68, 44, 32
ROW_MARGIN = 10
DRAWING_UNITS = 10  # to a page unit
HALF_HEAD = 0.15 * STAFF * DRAWING_UNITS
ROOM_FOR_A_STAFF = 2.6 * STAFF

ElementTree.register_namespace("", SVG)


class DrawnPage(NamedTuple):
    """Places are shares of the page."""

    boxes: list[list[float]]  # for each bar: [bar, left, top, right, bottom]
    heads: list[tuple[NotePlace, float, float]]  # for each note, if asked for: the middle of its head
    notes: dict[int, list[float]]  # for each bar: the x of its notes and rests, rising
    staff: float  # the height of one
    svg: bytes


class Typesetting:
    def __init__(self, order: Order, with_heads: bool = False) -> None:
        root = ElementTree.fromstring(musicxml_bytes(Path(order.path)) or b"")
        prepare(root, order.part_id, len(order.numbers), order.bars, order.movements, order.keep_breaks)
        breaks = "encoded" if order.keep_breaks else "smart" if order.movements[1:] else "auto"
        self._notes = name_notes(root) if with_heads else {}
        # The print gets smaller where a system would not fit on the page.
        unit = max(STAFF, (count_staves(root) + 0.5) * ROOM_FOR_A_STAFF / order.height)
        self.rows, width, height, self._margin = 0, order.width, order.height, TOP_MARGIN
        if order.least_rows:
            self.rows, width, height = fit_rows(count_staves(root), width, height, order.least_rows)
            unit, self._margin = STAFF, ROW_MARGIN
        self._numbers = order.numbers
        verovio.enableLog(verovio.LOG_OFF)
        self._toolkit: Any = verovio.toolkit()
        self._toolkit.setOptions(
            {
                "inputFrom": "musicxml",
                "expandNever": True,
                "breaks": breaks,
                "breaksSmartSb": 0.0,  # a stated break holds, however short its line
                "transpose": str(order.transpose or ""),
                "pageWidth": round(width * unit),
                "pageHeight": round(height * unit),
                "pageMarginLeft": LEFT_MARGIN,
                "pageMarginRight": RIGHT_MARGIN,
                "pageMarginTop": self._margin,
                "pageMarginBottom": self._margin,
                "systemMaxPerPage": 1 if self.rows else 0,
                "header": "none",
                "footer": "none",
                "justifyVertically": not self.rows,
                "spacingStaff": 10,
                "staffLineWidth": 0.19,
                "stemWidth": 0.23,
                "shrinkToFit": True,
                "svgFormatRaw": True,
                "svgRemoveXlink": True,
            }
        )
        if not self._toolkit.loadData(ElementTree.tostring(root, encoding="unicode")):
            raise FollowerError("verovio cannot read it")

    def first_bars(self) -> list[int]:
        # Asking for the page of each bar would take quadratic time.
        pages = re.split("<page[ >]", self._toolkit.getMEI({"scoreBased": False}))[1:]
        firsts = [re.search(rf'<measure xml:id="{BAR_ID}(\d+)"', page) for page in pages]
        if not firsts or not all(firsts):
            raise FollowerError("verovio left a page without bars")
        return [int(first[1]) for first in firsts if first]

    def page(self, number: int) -> tuple[dict[str, Any], bytes]:
        """For a stand: the `boxes`, `notes` and `staff` of a `DrawnPage`, and its SVG in gzip."""
        drawn = self.draw(number)
        return {"boxes": drawn.boxes, "notes": drawn.notes, "staff": drawn.staff}, gzip.compress(drawn.svg, 3)

    def draw(self, number: int) -> DrawnPage:
        picture = ElementTree.fromstring(self._toolkit.renderToSVG(number))
        drawing = next(child for child in picture if child.tag == f"{{{SVG}}}svg")
        drawing.set("font-family", "Times, 'Times New Roman', 'Liberation Serif', serif")
        width, height = (float(picture.attrib[side].removesuffix("px")) for side in ("width", "height"))
        picture.set("viewBox", f"0 0 {width} {height}")
        drawn_width, drawn_height = map(float, drawing.attrib["viewBox"].split()[2:])
        full_width = drawn_height * width / height  # a page that was shrunk to fit is centred
        left = (full_width - drawn_width) / 2 + LEFT_MARGIN * DRAWING_UNITS
        top = self._margin * DRAWING_UNITS
        boxes: list[list[float]] = []
        notes: dict[int, list[float]] = {}
        for measure in _of_class(drawing, "measure", ".//"):
            bar = int(measure.attrib["id"].removeprefix(BAR_ID))
            self._restore_number(measure, bar)
            if corners := _staff_lines(measure):
                xs = [(x + left) / full_width for x in corners[0::2]]
                ys = [(y + top) / drawn_height for y in corners[1::2]]
                boxes.append([bar, *(round(side, 4) for side in (min(xs), min(ys), max(xs), max(ys)))])
                notes[bar] = sorted(round((x + left) / full_width, 4) for x in _note_places(measure))
        heads = []
        for note in _of_class(drawing, "note", ".//") if self._notes else ():
            glyph = note.find(f"{{{SVG}}}g[@class='notehead']/{{{SVG}}}use")
            if glyph is not None and (place := self._notes.get(note.get("id", ""))):
                x, y = map(float, re.findall(r"-?[\d.]+", glyph.attrib["transform"])[:2])
                across, down = (x + HALF_HEAD + left) / full_width, (y + top) / drawn_height
                heads.append((place, round(across, 4), round(down, 4)))
        staff = STAFF * DRAWING_UNITS / drawn_height
        return DrawnPage(boxes, heads, notes, staff, ElementTree.tostring(picture))

    def _restore_number(self, measure: Element, bar: int) -> None:
        for label in _of_class(measure, "mNum"):
            for span in label.iter(f"{{{SVG}}}tspan"):
                if span.text:
                    span.text = self._numbers[bar - 1]


def _of_class(parent: Element, name: str, depth: str = "") -> list[Element]:
    return [each for each in parent.iterfind(f"{depth}{{{SVG}}}g") if name in each.get("class", "").split()]


def _note_places(measure: Element) -> list[float]:
    """The x of each note head and rest."""
    groups = (each for each in measure.iter(f"{{{SVG}}}g") if each.get("class") in ("notehead", "rest"))
    moves = (use.get("transform", "") for group in groups for use in group.iterfind(f"{{{SVG}}}use"))
    return [float(x[1]) for move in moves if (x := re.match(r"translate\((-?[\d.]+)", move))]


def _staff_lines(measure: Element) -> list[float]:
    """The ends of the staff lines: x, y, x, y..."""
    groups = _of_class(measure, "staff")
    paths = (path.attrib["d"] for group in groups for path in group.iterfind(f"{{{SVG}}}path"))
    return [float(number) for path in paths for number in re.findall(r"-?[\d.]+", path)]
