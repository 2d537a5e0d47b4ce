"""The shapes in an engraver's SVG file, each with its class, its colour and its box."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from fontTools.pens.boundsPen import BoundsPen
from fontTools.svgLib.path import parse_path

NUMBER = re.compile(r"-?\d*\.?\d+(?:e-?\d+)?")
HREF = "{http://www.w3.org/1999/xlink}href"


class Shape(NamedTuple):
    classes: tuple[str, ...]  # in lower case, the innermost last
    colour: int
    outline: str  # a path's data, or the code point of a glyph that is drawn by reference
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


def read_shapes(svg: str) -> tuple[list[Shape], float]:
    """The shapes, and the page's width in the same units."""
    root = ElementTree.fromstring(svg)
    glyphs = {f"#{each.get('id')}": each for defs in root.iterfind("{*}defs") for each in defs}
    page = next(each for each in root.iter() if each.get("viewBox"))
    return list(_walk(page, np.eye(3), (), 0, glyphs)), numbers(page.get("viewBox"))[2]


def numbers(text: str) -> list[float]:
    return [float(each) for each in NUMBER.findall(text)]


def _walk(element, matrix, classes, colour, glyphs) -> Iterator[Shape]:
    tag = element.tag.rpartition("}")[2]
    for name, arguments in re.findall(r"(\w+)\(([^)]*)\)", element.get("transform", "")):
        matrix = matrix @ _transform(name, numbers(arguments))
    classes += tuple(element.get("class", "").lower().split()[:1])
    for paint in (element.get("color", ""), element.get("fill", "")):
        colour = int(paint[1:], 16) if paint.startswith("#") else colour
    if tag == "use":
        for shape in _walk(glyphs[element.get(HREF)], matrix, classes, colour, glyphs):
            yield shape._replace(outline=element.get(HREF)[1:5])
    elif tag in ("g", "svg", "a"):
        for child in element:
            yield from _walk(child, matrix, classes, colour, glyphs)
    elif classes and (box := _box(tag, element)):
        pen = float(element.get("stroke-width", 0)) / 2
        corners = matrix[:2] @ [[box[0] - pen, box[2] + pen], [box[1] - pen, box[3] + pen], [1, 1]]
        yield Shape(classes, colour, element.get("d", ""), *corners.min(axis=1), *corners.max(axis=1))


def _transform(name: str, values: list[float]) -> np.ndarray:
    if name == "translate":
        values = [1, 0, 0, 1, *values, 0][:6]
    elif name == "scale":
        values = [values[0], 0, 0, values[-1], 0, 0]
    elif name != "matrix":
        return np.eye(3)  # only arpeggios are rotated, and they get no label
    return np.array([values[0::2], values[1::2], [0, 0, 1]])


def _box(tag: str, element) -> tuple[float, ...] | None:
    def get(*names: str) -> list[float]:
        return [float(element.get(name, 0)) for name in names]

    if tag == "path":
        return _path_box(element.get("d", ""))
    if tag in ("polyline", "polygon"):
        return _extent(numbers(element.get("points")))
    if tag == "line":
        return _extent(get("x1", "y1", "x2", "y2"))
    if tag == "rect":
        x, y, width, height = get("x", "y", "width", "height")
        return x, y, x + width, y + height
    if tag == "ellipse":
        x, y, rx, ry = get("cx", "cy", "rx", "ry")
        return x - rx, y - ry, x + rx, y + ry
    return None


@lru_cache(2000)
def _path_box(data: str) -> tuple[float, ...] | None:
    if not re.search("[a-df-yAHV]", data):  # absolute points only, which lie close to the outline
        return _extent(numbers(data))
    pen = BoundsPen(None)
    parse_path(data, pen)
    return pen.bounds


def _extent(points: list[float]) -> tuple[float, ...] | None:
    return (min(points[::2]), min(points[1::2]), max(points[::2]), max(points[1::2])) if points else None
