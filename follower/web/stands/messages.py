"""What a stand is told to show, as JSON."""

from typing import Any

from follower.pages.maps.editor import MapEditor
from follower.position import Position, State
from follower.score.model import EPSILON, Score
from follower.web.paging.open_jumps import WARNING_BARS, OpenJump
from follower.web.paging.rolling import RollingPages
from follower.web.paging.sources import PageSource
from follower.web.paging.spreads import Layout, bars_in

Json = dict[str, Any]

MOST_AHEAD = 6  # pictures; a tablet holds each as a bitmap the size of its screen
CURSOR_STEPS = 32  # to a bar


def describe_rows(source: RollingPages, score: Score) -> Json:
    """The line in each row, the row where reading begins, and the pictures to draw ahead."""
    spread = source.spread()
    targets = [
        source.spread_for(score.bar_at(jump.target))[0]
        for jump in score.jumps
        if any(score.bar_before(jump.origin) in line.bars for line in (*spread, *source.spread(1)[:3]))
    ]
    pictures = [source.pages[row.line].picture for row in source.rows if row]
    likely = dict.fromkeys(line.picture for line in (*source.spread(1), *targets, *source.spread(-1)))
    return {
        "folder": source.folder,
        "layout": source.layout,
        "pictures": list(dict.fromkeys(pictures)),
        "rows": [
            row
            and {"line": row.line, "label": row.label and _label(row.label, row.bar, score), "bar": row.bar}
            for row in source.rows
        ],
        "top": source.top,
        "zoom": source.zoom,
        "last": source.last_picture,
        "strips": [],
        "uncovered": [],
        "ahead": [picture for picture in likely if picture not in pictures][: 3 * len(source.rows)],
    }


def find_tail(source: PageSource, position: Position | None, score: Score) -> tuple[int, int] | None:
    """While the player finishes a page that was turned: the bar being played, and the first after it."""
    if not (position and position.bar and position.state is State.FOLLOWING and source.folder):
        return None
    bar, visible = position.bar, bars_in(source.spread())
    if bar in visible or not visible or not source.picture_of(bar):
        return None
    ways = [(visible.start - 1, visible.start)]
    ways += [(score.bar_before(origin), score.bar_at(target)) for origin, target, _ in position.ways]
    return next(((bar, to) for last, to in ways if 0 <= last - bar < WARNING_BARS and to in visible), None)


def _label(word: str, bar: int, score: Score) -> str:
    return f"{word}: bar {score.bars[bar - 1].number}"


def describe_pages(
    source: PageSource, open_jump: OpenJump | None, score: Score, tail: tuple[int, int] | None = None
) -> Json:
    """The pictures on the screen, the strips over them, and the pictures to draw ahead."""
    spread = source.spread()
    visible = bars_in(spread)
    strips = [
        {"label": _label(word, bar, score), "bar": bar, "picture": picture}
        for word, bar in (open_jump.targets if open_jump else ())
        if bar not in visible and (picture := source.picture_of(bar))
    ]
    targets = [
        score.bar_at(jump.target)
        for jump in score.jumps
        if score.bar_before(jump.origin) in visible and jump.target < score.length - EPSILON
    ]
    likely = [source.spread(1), *map(source.spread_for, targets), source.spread(-1), source.spread(2)]
    ahead = dict.fromkeys(page.picture for each in likely for page in each if page not in spread)
    # Halves take turns at the top and the bottom.
    swapped = source.layout is Layout.HALF and source.pages.index(spread[0]) % 2 == 1
    return {
        "folder": source.folder,
        "layout": source.layout,
        "pictures": [page.picture for page in (spread[::-1] if swapped else spread)],
        "swapped": swapped,
        "last": source.last_picture,
        "strips": strips,
        "tail": tail and {"picture": source.picture_of(tail[0]), "bar": tail[0], "next": tail[1]},
        "uncovered": [*open_jump.approach, *(bar for _, bar in open_jump.targets)]
        if open_jump and strips
        else [],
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
    through = round(CURSOR_STEPS * offset / bar.length) / CURSOR_STEPS if bar.length else 0.0
    place = {"bar": number, "number": bar.number, "through": through}
    if not score.beats_known:
        return place
    beat = int((score.before_pickup(number) + offset + EPSILON) * unit / 4 / grouped) + 1
    return place | {"beat": beat, "beats": count // grouped}


def describe_teaching(editor: MapEditor, page: int) -> Json:
    """The entry of the page on the stand, what the player is asked, and what can be undone."""
    question = editor.question()
    return {
        "page": page,
        "begins": editor.name(page),
        "question": question.text if question else "",
        "undo": editor.can_undo,
        "redo": editor.can_redo,
    }
