"""Put the pages that were read together into a score and its layout."""

from itertools import accumulate

from follower.score.limits import Limit
from follower.score.model import Bar, Score
from follower.score.omr.bars import PrintedBar, cut_bars
from follower.score.omr.keys import find_keys, settle_octave_clefs
from follower.score.omr.layout import BarLayout, Box, Layout, PageLayout, SystemLayout
from follower.score.omr.notes import NoteReader
from follower.score.omr.page import Page
from follower.score.omr.parts import find_parts
from follower.score.omr.reading import Reading
from follower.score.omr.rhythm import Timing, time_bars
from follower.score.omr.route import read_jumps
from follower.score.omr.staves import Staff
from follower.score.omr.systems import System
from follower.score.omr.vocabulary import SPACE

_ADDING_UP = 0.8  # the share of bars whose values fill their metre, from which beats count as known


def assemble(pages: list[Page]) -> Reading | None:
    """None if the pages hold no notes."""
    printed = cut_bars(pages)
    if not printed:
        return None
    Limit.BARS.check(sum(bar.count for bar in printed))
    staffing = find_parts([bar.system for bar in printed if bar.begins_system])
    settle_octave_clefs(printed, staffing)
    timings = time_bars(printed)
    lengths = (timing.length * bar.count for bar, timing in zip(printed, timings, strict=True))
    edges = [round(edge, 9) for edge in accumulate(lengths, initial=0.0)]
    reader = NoteReader(staffing)
    heads: list[list[tuple[float, float, int]]] = [[] for _ in pages]
    for bar, timing, keys, start in zip(printed, timings, find_keys(printed, staffing), edges, strict=False):
        pitched = reader.read(bar, timing, keys, start)
        heads[bar.page.number - 1] += [
            (*bar.page.fractions(bar.system, h.x, h.y), pitch) for h, pitch in pitched
        ]
    if not reader.notes:
        return None
    Limit.NOTES.check(len(reader.notes))
    starts = list(zip(printed, edges, strict=False))[1:]
    movements = [start for bar, start in starts if bar.begins_movement]
    closings = zip(printed, edges[1:-1], strict=False)
    doubles = [end for bar, end in closings if bar.closing and bar.closing.name in ("double", "final")]
    score = Score(
        title="",
        parts=staffing.parts,
        bars=_written_bars(printed, timings, edges),
        notes=tuple(sorted(reader.notes, key=lambda note: (note.start, -note.grace, note.part, note.pitch))),
        jumps=read_jumps(printed, edges, movements),
        fermatas=tuple(reader.fermatas),
        sections=tuple(sorted({*movements, *doubles})),
        notated=False,
    )
    sounding = [timing.adds_up for timing in timings if timing.columns]
    layout = Layout(
        pages=tuple(map(_page_layout, pages)),
        bars=tuple(each for pair in zip(printed, timings, strict=True) for each in _bar_layouts(*pair)),
        beats_known=bool(printed[0].metre) and sum(sounding) >= _ADDING_UP * len(sounding),
    )
    return Reading(score, layout, tuple(map(tuple, heads)))


def _written_bars(printed: list[PrintedBar], timings: list[Timing], edges: list[float]) -> tuple[Bar, ...]:
    """Numbered as editions do: anew in each movement, a pickup as 0, and the halves of a split bar as one."""
    bars: list[Bar] = []
    movement = number = page = 0
    for bar, timing, start, end in zip(printed, timings, edges, edges[1:], strict=False):
        length = (end - start) / bar.count
        for index in range(bar.count):
            written = Bar("", start + index * length, length, timing.metre)
            if bar.begins_movement and not index:
                movement, number = movement + 1, int(length > written.full_length - 1e-3)
                name = str(number)
            elif abs(bars[-1].length + length - written.full_length) < 1e-3 and number:
                name = f"{number}b"
            else:
                number += 1
                name = str(number)
            bars.append(Bar(name, written.start, length, timing.metre, movement, (), bar.page.number != page))
            page = bar.page.number
    return tuple(bars)


def _box(page: Page, system: System, staves: list[Staff], left: float, right: float) -> Box:
    middle, first, last = (left + right) / 2, staves[0], staves[-1]
    top, bottom = first.y_at(middle) - 2 * first.space, last.y_at(middle) + 2 * last.space
    xs = [page.fractions(system, x, (first.y_at(x) + last.y_at(x)) / 2)[0] for x in (left, right)]
    ys = [page.fractions(system, middle, y)[1] for y in (top, bottom)]
    return Box(xs[0], ys[0], xs[1], ys[1])


def _page_layout(page: Page) -> PageLayout:
    systems = tuple(
        SystemLayout(
            _box(page, system, system.staves, system.left, system.right),
            tuple(_box(page, system, [staff], system.left, system.right) for staff in system.staves),
        )
        for system in page.systems
    )
    return PageLayout(page.status, page.remark, page.rotation, systems)


def _bar_layouts(bar: PrintedBar, timing: Timing) -> list[BarLayout]:
    page, system = bar.page, bar.system
    box = _box(page, system, system.staves, bar.left, bar.right)
    index = next(n for n, each in enumerate(page.systems) if each is system)

    def across(x: float) -> float:
        return page.fractions(system, x, (system.staves[0].y_at(x) + system.staves[-1].y_at(x)) / 2)[0]

    end = across(bar.right - SPACE / 2)
    if timing.columns and bar.count == 1:
        xs = [min(across(column.x), end) for column in timing.columns]
        return [BarLayout(page.number, index, box, tuple(zip(timing.onsets, [*xs, end], strict=True)))]
    signatures = [
        each.x for each in bar.of("clef") + bar.of("accidental") if each.x < (bar.left + bar.right) / 2
    ]
    begin = across(max([bar.left, *signatures]) + SPACE)
    cuts = [round(begin + (end - begin) * n / bar.count, 4) for n in range(bar.count + 1)]
    return [
        BarLayout(page.number, index, box, ((0.0, cuts[n]), (timing.length, cuts[n + 1])))
        for n in range(bar.count)
    ]
