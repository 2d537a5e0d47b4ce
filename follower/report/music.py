"""Pictures of the pages that were played, from the PDF or engraved, and where each note is on them."""

import base64
import gzip
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from follower.engraving.edition import Order
from follower.errors import FollowerError
from follower.events import Piece
from follower.pages.page_map import PageMap
from follower.pages.pdf import render_page
from follower.score.model import Note
from follower.score.omr.layout import BarLayout, Layout, Point
from follower.score.printed import read_printed

_PAGE = 19.0, 25.0  # staff heights; narrow, so that a phone shows it whole
_PIXELS = 1500, 2000
_NEAR_HEAD = 0.03  # of the page's width
_NEAR_QUARTERS = 0.02


class Music(NamedTuple):
    # Each has a `number`, a `picture` in gzip and base64 with its `type`, and `boxes`: rows of a written bar,
    # left, top, right and bottom.
    pages: list[dict[str, Any]]
    points: dict[Note, Point]
    remark: str = ""  # why there are no pages


def show_music(piece: Piece, bars: Collection[int], notes: Collection[Note]) -> Music:
    """The pages that hold any of `bars`, with the points of `notes`. Places are fractions of a page."""
    try:
        if piece.pdfs and (layout := piece.pdfs[0][1].layout):
            return _printed(piece, layout, bars, notes)
        if piece.score.notated:
            return _engraved(piece, bars, notes)
    except FollowerError as error:
        return Music([], {}, f"The music cannot be shown: {error}.")
    return Music([], {}, "A MIDI file cannot be engraved. Give its pages with --pdf to see the music here.")


def _printed(piece: Piece, layout: Layout, bars: Collection[int], notes: Collection[Note]) -> Music:
    pdf, score, boxes = piece.pdfs[0][0], piece.score, defaultdict(list)
    for bar, printed in enumerate(layout.bars, 1):
        if printed:
            boxes[printed.page].append([bar, *(round(side, 4) for side in printed.box)])
    pages = [
        _page(
            number, render_page(pdf, number, *_PIXELS, layout.pages[number - 1].rotation), "image/jpeg", own
        )
        for number, own in sorted(boxes.items())
        if any(box[0] in bars for box in own)
    ]
    heads, points = read_printed(pdf).heads if notes else (), {}
    for note in notes:
        if printed := layout.bars[(bar := score.bar_at(note.start)) - 1]:
            x = printed.x_at(note.start - score.bar_starts[bar - 1])
            points[note] = _head_near(printed, x, note.pitch, heads[printed.page - 1])
    return Music(pages, points)


def _head_near(bar: BarLayout, x: float, pitch: int, heads: Collection[tuple[float, float, int]]) -> Point:
    """The head that was read with this pitch, or nearly; failing that, the top line of the system."""
    box = bar.box
    margin = min(box.bottom - box.top, 0.06) / 2  # for ledger lines
    near = [
        (abs(read - pitch), abs(across - x), across, down)
        for across, down, read in heads
        if abs(across - x) < _NEAR_HEAD
        and box.top - margin < down < box.bottom + margin
        and abs(read - pitch) < 2
    ]
    return Point(bar.page, *(min(near)[2:] if near else (x, box.top)))


def _engraved(piece: Piece, bars: Collection[int], notes: Collection[Note]) -> Music:
    from follower.engraving.typesetting import Typesetting  # verovio is slow to load

    score = piece.score
    order = Order(str(piece.path), None, tuple(bar.number for bar in score.bars), max(bars), *_PAGE)
    typesetting = Typesetting(order, with_heads=True)
    page_map = PageMap((1, *typesetting.first_bars()[1:]), order.bars)
    pages, heads = [], defaultdict(list)
    for number in sorted({page_map.page_of(bar) for bar in bars}):
        drawn = typesetting.draw(number)
        pages.append(_page(number, drawn.svg, "image/svg+xml", drawn.boxes))
        for place, x, y in drawn.heads:
            heads[place.bar].append((place, Point(number, x, y)))
    points = {}
    for note in notes:
        offset = note.start - score.bar_starts[(bar := score.bar_at(note.start)) - 1]
        part_id = score.parts[note.part].id
        # Where the note has no head of its own, as under a simile sign, the nearest one stands for it.
        fits = [
            (
                abs(at.offset - offset) // _NEAR_QUARTERS,
                abs(at.pitch - note.pitch),
                at.part_id != part_id,
                point,
            )
            for at, point in heads[bar]
        ]
        if fits:
            points[note] = min(fits)[-1]
    return Music(pages, points)


def _page(number: int, picture: bytes, kind: str, boxes: list[list[float]]) -> dict[str, Any]:
    packed = base64.b64encode(gzip.compress(picture, 5, mtime=0)).decode()
    return {"number": number, "picture": packed, "type": kind, "boxes": boxes}
