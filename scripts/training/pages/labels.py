"""Turn the shapes of an engraved page into labels: where each symbol is, and what."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from compose import Piece
from shapes import Shape

from follower.score.omr.vocabulary import VALUES

PRINT_SPACE = 16  # pixels between staff lines on a printed page
Glyph = tuple[str, str]  # a group and a name of the vocabulary


@dataclass
class Label:
    group: str
    name: str
    x: float
    y: float
    flags: dict[str, bool] = field(default_factory=dict)  # those that are known
    step: int | None = None


@dataclass
class Page:
    ink: np.ndarray  # 0 is paper, 255 is ink
    labels: list[Label]
    lines: list[tuple[str, float, float, float]]  # the map, left, right and y


def find_staves(shapes: list[Shape]) -> tuple[list[tuple[float, float, float]], float]:
    """Left, right and middle of each staff, and the staff space."""
    lines: dict[float, list[Shape]] = {}
    for shape in shapes:
        if shape.classes[-1] in ("staff", "stafflines", "staffsymbol") and shape.width > 5 * shape.height:
            lines.setdefault(round(shape.y, 2), []).append(shape)
    ys = sorted(lines)
    if not ys or len(ys) % 5:
        raise ValueError("the staves overlap")
    staves = [(min(s.left for s in lines[y]), max(s.right for s in lines[y]), y) for y in ys[2::5]]
    return staves, (ys[4] - ys[0]) / 4


def label_shapes(shapes: list[Shape], piece: Piece, name_of: Callable[[Shape], Glyph | None]) -> list[Label]:
    """The shapes are in pixels of the printed page."""
    staves, _ = find_staves(shapes)
    middles = np.array([middle for _, _, middle in staves])
    dots = [shape for shape in shapes if shape.classes[-1] in ("dots", "notedot")]
    eights = [shape for shape in shapes if shape.classes[-1] == "clefmodifier"]
    labels = [label for staff in staves for label in _barlines(shapes, *staff)]
    for shape in shapes:
        if shape.classes[-1] in ("note", "notehead"):
            labels.append(_head(shape, piece))
        elif glyph := name_of(shape):
            label = Label(*glyph, shape.x, shape.y)
            if label.group == "accidental":
                label.flags["in key"] = any(each.startswith("key") for each in shape.classes)
                label.y += 0.23 * shape.height * label.name.endswith("flat")  # its bowl marks the pitch
            elif label.group == "rest":
                label.flags["dotted"] = any(_near(dot, shape.right + 10, shape.y, 14) for dot in dots)
                if label.name in VALUES[:2]:  # the same block hangs from a line, or sits on one
                    below_line = (shape.y - middles[np.abs(middles - shape.y).argmin()]) % PRINT_SPACE
                    label.name = VALUES[int(below_line > PRINT_SPACE / 2)]
            elif label.name == "G8":
                label.y -= 0.06 * shape.height  # where it would be without the 8
            elif label.name == "G" and any(_near(each, shape.x, shape.bottom, 24) for each in eights):
                label.name = "G8"
            labels.append(label)
    return labels


def _near(shape: Shape, x: float, y: float, reach: float) -> bool:
    return abs(shape.x - x) < reach and abs(shape.y - y) < reach


def _head(shape: Shape, piece: Piece) -> Label:
    head, chord = piece.heads[shape.colour]
    flags = {
        "dotted": chord.dotted,
        "small": chord.small or chord.grace,
        "tie start": head.tie_start,
        "tie stop": head.tie_stop,
        "tremolo": chord.tremolo > 0 and not chord.alternates,
        "alternates": bool(chord.alternates),
        "triplet": bool(chord.tuplet),
    }
    return Label("head", VALUES[chord.value], shape.x, shape.y, flags, head.step)


def _barlines(shapes: list[Shape], left: float, right: float, middle: float) -> list[Label]:
    pieces = [s for s in shapes if s.classes[-1] == "barline" and left + PRINT_SPACE < s.x < right + 4]
    strokes = sorted((s for s in pieces if s.top < middle - 20 and s.bottom > middle + 20), key=lambda s: s.x)
    dots = [s.x for s in pieces if s.height < PRINT_SPACE and abs(s.y - middle) < PRINT_SPACE]
    clusters: list[list[Shape]] = []
    for stroke in strokes:
        if not clusters or stroke.left - clusters[-1][-1].right > PRINT_SPACE:
            clusters.append([])
        clusters[-1].append(stroke)
    labels = []
    for cluster in clusters:
        first, last = cluster[0].left, cluster[-1].right
        ends = any(0 < first - x < 1.3 * PRINT_SPACE for x in dots)
        starts = any(0 < x - last < 1.3 * PRINT_SPACE for x in dots)
        if ends or starts:
            name = "repeat both" if ends and starts else "repeat end" if ends else "repeat start"
        elif cluster[-1].x - cluster[0].x < 2:
            name = "single"
        else:
            name = "final" if cluster[-1].width > 1.5 * cluster[0].width else "double"
        labels.append(Label("barline", name, (first + last) / 2, middle))
    return labels
