"""What a stand is told to show, as JSON."""

from typing import Any

from follower.pages.maps.editor import MapEditor
from follower.position import Position
from follower.score.model import EPSILON, Score
from follower.web.paging.open_jumps import Fork
from follower.web.paging.sources import Book
from follower.web.paging.spreads import Layout, Leaf, bars_in

Json = dict[str, Any]

MOST_AHEAD = 6  # pictures; a tablet holds each as a bitmap the size of its screen
CURSOR_STEPS = 32  # to a bar


def describe_pages(book: Book, fork: Fork | None, score: Score) -> Json:
    """The pictures on the screen, the strips over them, and the pictures to draw ahead."""
    opening = book.opening()
    visible = bars_in(opening)
    strips = [
        {"label": f"{word}: bar {score.bars[bar - 1].number}", "bar": bar, "picture": picture}
        for word, bar in (fork.ways if fork else ())
        if bar not in visible and (picture := book.picture_of(bar))
    ]
    targets = [
        score.bar_at(jump.target)
        for jump in score.jumps
        if score.bar_before(jump.origin) in visible and jump.target < score.length - EPSILON
    ]
    likely = [book.opening(1), *map(book.opening_for, targets), book.opening(-1), book.opening(2)]
    ahead = dict.fromkeys(leaf.picture for each in likely for leaf in each if leaf not in opening)
    # Halves take turns at the top and the bottom.
    swapped = book.layout is Layout.HALF and book.leaves.index(opening[0]) % 2 == 1
    return {
        "folder": book.folder,
        "layout": book.layout,
        "pictures": [leaf.picture for leaf in (opening[::-1] if swapped else opening)],
        "swapped": swapped,
        "last": book.last_picture,
        "strips": strips,
        "uncovered": [*fork.approach, *(bar for _, bar in fork.ways)] if fork and strips else [],
        "ahead": list(ahead)[:MOST_AHEAD],
    }


def describe_place(position: Position | None, named_bar: int | None, score: Score) -> Json:
    """The bar and beat, and how much of the bar has gone by."""
    if position and position.bar and position.offset is not None:
        number, offset = position.bar, position.offset
    elif named_bar:
        number, offset = named_bar, 0.0
    else:
        return {"bar": None}
    bar = score.bars[number - 1]
    count, unit = bar.metre
    grouped = 3 if count > 3 and count % 3 == 0 and unit >= 8 else 1  # 6/8 is counted in two
    return {
        "bar": number,
        "number": bar.number,
        "beat": int((score.before_pickup(number) + offset + EPSILON) * unit / 4 / grouped) + 1,
        "beats": count // grouped,
        "through": round(CURSOR_STEPS * offset / bar.length) / CURSOR_STEPS if bar.length else 0.0,
    }


def describe_lesson(editor: MapEditor, page: int) -> Json:
    """The entry of the page on the stand, what the player is asked, and what can be undone."""
    question = editor.question()
    return {
        "page": page,
        "begins": editor.name(page),
        "question": question.text if question else "",
        "undo": editor.can_undo,
        "redo": editor.can_redo,
    }


def guess_boxes(leaf: Leaf) -> list[list[float]]:
    """A band of a PDF page for each bar, wide enough to hold it if the bars are spread about evenly."""
    margin, reach = 0.08, 0.12
    boxes = []
    for index, bar in enumerate(leaf.bars):
        middle = margin + reach / 2 + (1 - 2 * margin - reach) * index / max(len(leaf.bars) - 1, 1)
        boxes.append([bar, 0.0, max(middle - reach, 0.0), 1.0, min(middle + reach, 1.0)])
    return boxes
