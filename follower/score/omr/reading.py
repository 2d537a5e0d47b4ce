"""The result of reading pages, and its form in the cache."""

import json
from dataclasses import dataclass, fields
from typing import Any

from follower.score.model import Bar, Jump, JumpKind, Note, Ornament, Part, Score
from follower.score.omr.layout import BarLayout, Box, Layout, PageLayout, PageStatus, SystemLayout


@dataclass(frozen=True)
class Reading:
    score: Score
    layout: Layout
    heads: tuple[tuple[tuple[float, float, int], ...], ...]  # for each page: each note head's x, y and pitch


def to_bytes(reading: Reading) -> bytes:
    def values(record: Any) -> list[Any]:
        return [getattr(record, field.name) for field in fields(record)]

    return json.dumps(reading, default=values, separators=(",", ":")).encode()


def from_bytes(data: bytes) -> Reading:
    (title, parts, bars, notes, jumps, *rest), (pages, boxes, beats_known), heads = json.loads(data)
    score = Score(
        title,
        tuple(Part(*part) for part in parts),
        tuple(Bar(*_tuples(bar)) for bar in bars),
        tuple(_note(*note) for note in notes),
        tuple(Jump(origin, target, JumpKind(kind), *_tuples(more)) for origin, target, kind, *more in jumps),
        *_tuples(rest),
    )
    layout = Layout(
        tuple(_page(*page) for page in pages),
        tuple(BarLayout(page, system, Box(*box), _tuples(anchors)) for page, system, box, anchors in boxes),
        beats_known,
    )
    return Reading(score, layout, tuple(tuple(map(tuple, page)) for page in heads))


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _note(*values: Any) -> Note:
    start, length, pitch, part, staff, grace, ornament, neighbours, *rest = values
    return Note(
        start, length, pitch, part, staff, grace, ornament and Ornament(ornament), tuple(neighbours), *rest
    )


def _page(status: str, remark: str, rotation: int, systems: list[Any]) -> PageLayout:
    laid_out = tuple(
        SystemLayout(Box(*box), tuple(Box(*staff) for staff in staves)) for box, staves in systems
    )
    return PageLayout(PageStatus(status), remark, rotation, laid_out)
