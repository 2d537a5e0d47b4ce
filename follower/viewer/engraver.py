"""The child process that engraves. Verovio holds the GIL for seconds, so it cannot share the tracker's.

It reads an `Order` as a line of JSON and answers with the first bar of each page. Then it answers each page
number with that page's bar boxes and its SVG. An answer is a line of JSON followed by `size` bytes.
"""

import gzip
import json
import os
import re
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import verovio

from follower.errors import FollowerError
from follower.score.load import musicxml_bytes
from follower.viewer.edition import BAR_ID, count_staves, prepare

SVG = "http://www.w3.org/2000/svg"
STAFF = 72  # the height of a staff in verovio's page units
MARGIN = 36
TOP_MARGIN = 24
DRAWING_UNITS = 10  # to a page unit
ROOM_FOR_A_STAFF = 2.6 * STAFF


class Engraver:
    def __init__(
        self, path: str, part_id: str | None, numbers: list[str], width: float, height: float
    ) -> None:
        """Lay a score out on pages whose size is given in staff heights."""
        root = ElementTree.fromstring(musicxml_bytes(Path(path)) or b"")
        prepare(root, part_id, len(numbers))
        # The print gets smaller where a system would not fit on the page.
        unit = max(STAFF, (count_staves(root) + 0.5) * ROOM_FOR_A_STAFF / height)
        self._numbers = numbers
        verovio.enableLog(verovio.LOG_OFF)
        self._toolkit: Any = verovio.toolkit()
        self._toolkit.setOptions(
            {
                "inputFrom": "musicxml",
                "expandNever": True,
                "pageWidth": round(width * unit),
                "pageHeight": round(height * unit),
                "pageMarginLeft": MARGIN + 20,
                "pageMarginRight": MARGIN,
                "pageMarginTop": TOP_MARGIN,
                "pageMarginBottom": TOP_MARGIN,
                "header": "none",
                "footer": "none",
                "justifyVertically": True,
                "spacingStaff": 10,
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

    def page(self, number: int) -> tuple[list[list[float]], bytes]:
        """For each bar [bar, left, top, right, bottom], in shares of the page; and the picture."""
        picture = ElementTree.fromstring(self._toolkit.renderToSVG(number))
        drawing = next(child for child in picture if child.tag == f"{{{SVG}}}svg")
        drawing.set("font-family", "Times, 'Times New Roman', 'Liberation Serif', serif")
        width, height = (float(picture.attrib[side].removesuffix("px")) for side in ("width", "height"))
        picture.set("viewBox", f"0 0 {width} {height}")
        drawn_width, drawn_height = map(float, drawing.attrib["viewBox"].split()[2:])
        full_width = drawn_height * width / height  # a page that was shrunk to fit is centred
        left = (full_width - drawn_width) / 2 + (MARGIN + 20) * DRAWING_UNITS
        top = TOP_MARGIN * DRAWING_UNITS
        boxes: list[list[float]] = []
        for measure in _of_class(drawing, "measure", ".//"):
            bar = int(measure.attrib["id"].removeprefix(BAR_ID))
            self._restore_number(measure, bar)
            if corners := _staff_lines(measure):
                xs = [(x + left) / full_width for x in corners[0::2]]
                ys = [(y + top) / drawn_height for y in corners[1::2]]
                boxes.append([bar, *(round(side, 4) for side in (min(xs), min(ys), max(xs), max(ys)))])
        return boxes, gzip.compress(ElementTree.tostring(picture), 3)

    def _restore_number(self, measure: Element, bar: int) -> None:
        for label in _of_class(measure, "mNum"):
            for span in label.iter(f"{{{SVG}}}tspan"):
                if span.text:
                    span.text = self._numbers[bar - 1]


def _of_class(parent: Element, name: str, depth: str = "") -> list[Element]:
    return [each for each in parent.iterfind(f"{depth}{{{SVG}}}g") if name in each.get("class", "").split()]


def _staff_lines(measure: Element) -> list[float]:
    """The ends of the staff lines: x, y, x, y..."""
    groups = _of_class(measure, "staff")
    paths = (path.attrib["d"] for group in groups for path in group.iterfind(f"{{{SVG}}}path"))
    return [float(number) for path in paths for number in re.findall(r"-?[\d.]+", path)]


def _answer(data: bytes = b"", **fields: object) -> None:
    sys.stdout.buffer.write(json.dumps({**fields, "size": len(data)}).encode() + b"\n" + data)
    sys.stdout.buffer.flush()


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # tracking comes first
    ElementTree.register_namespace("", SVG)
    try:
        engraver = Engraver(**json.loads(sys.stdin.readline()))
        _answer(first_bars=engraver.first_bars())
    except FollowerError as error:
        _answer(error=str(error))
        return
    for line in sys.stdin:
        boxes, picture = engraver.page(int(line))
        _answer(picture, boxes=boxes)


if __name__ == "__main__":
    main()
