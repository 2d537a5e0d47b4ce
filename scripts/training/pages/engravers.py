"""Print random pieces with Verovio, MuseScore and LilyPond, each in a random style, as labelled pages."""

import io
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import resvg_py
import verovio
from compose import Bar, Chord, Head, Piece
from labels import PRINT_SPACE, Glyph, Page, find_staves, label_shapes
from notation import lilypond, musicxml
from PIL import Image
from shapes import Shape, numbers, read_shapes

from follower.score.omr.vocabulary import GROUPS, VALUES

VEROVIO_FONTS = ("Leipzig", "Bravura", "Leland", "Gootville", "Petaluma", "Leipzig", "Bravura")
MUSESCORE_FONTS = ("Emmentaler", "Bravura", "Emmentaler", "Gonville")
LILYPOND_FONTS = next(Path("/usr/share/lilypond").glob("*/fonts"))

SMUFL: dict[int, Glyph] = {
    **{0xE260 + n: ("accidental", name) for n, name in enumerate(GROUPS["accidental"])},
    **{0xE080 + n: ("digit", name) for n, name in enumerate(GROUPS["digit"])},
    **{0xE4E3 + n: ("rest", name) for n, name in enumerate(VALUES)},
    **dict.fromkeys((57424, 57466), ("clef", "G")),
    **dict.fromkeys((57436, 57467), ("clef", "C")),
    **dict.fromkeys((57442, 57468), ("clef", "F")),
    **dict.fromkeys((58594, 58612, 58613), ("rest", "whole")),
    **dict.fromkeys((58560, 58561), ("sign", "fermata")),
    0xE052: ("clef", "G8"),
    0xE566: ("sign", "trill"),
}
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_ACCIDENTALS = ("flat", "natural", "sharp", "doublesharp", "flatflat")
EMMENTALER: dict[str, Glyph] = {
    **{
        f"accidentals.{a}": ("accidental", b) for a, b in zip(_ACCIDENTALS, GROUPS["accidental"], strict=True)
    },
    **{name: ("digit", str(n)) for n, name in enumerate(_DIGITS)},
    **{f"rests.{n}{ledger}": ("rest", name) for n, name in enumerate(VALUES) for ledger in ("", "o")},
    **{f"clefs.{name}{size}": ("clef", name) for name in "GFC" for size in ("", "_change")},
    **{f"scripts.{side}fermata": ("sign", "fermata") for side in "ud"},
    "scripts.trill": ("sign", "trill"),
    "timesig.C44": ("digit", "common"),
    "timesig.C22": ("digit", "cut"),
}


def print_verovio(seed: int) -> Iterator[Page]:
    piece = Piece(seed, 64)
    uniform, toolkit = piece.rng.uniform, verovio.toolkit()
    verovio.enableLog(verovio.LOG_OFF)
    toolkit.setOptions(
        {
            "font": VEROVIO_FONTS[seed % len(VEROVIO_FONTS)],
            "pageHeight": 6000,
            "pageWidth": 2300,
            "adjustPageHeight": True,
            "header": "none",
            "footer": "none",
            "expandNever": True,
            "staffLineWidth": uniform(0.1, 0.3),
            "stemWidth": uniform(0.12, 0.3),
            "barLineWidth": uniform(0.15, 0.5),
            "barLineSeparation": uniform(0.5, 1.0),
            "ledgerLineThickness": uniform(0.15, 0.45),
            "ledgerLineExtension": uniform(0.3, 0.7),
            "spacingLinear": uniform(0.12, 0.28),
            "spacingStaff": piece.rng.randint(6, 14),
            "spacingSystem": piece.rng.randint(4, 12),
            "graceFactor": uniform(0.6, 0.75),
            "slurMidpointThickness": uniform(0.3, 0.7),
            "tieMidpointThickness": uniform(0.3, 0.7),
        }
    )
    toolkit.loadData(musicxml(piece))
    svg = toolkit.renderToSVG(1).replace("g.placeholder {visibility:hidden}", "g.placeholder {display:none}")
    yield _page(
        svg, piece, lambda shape: SMUFL.get(int(shape.outline, 16)) if len(shape.outline) == 4 else None
    )


def print_lilypond(seed: int) -> Iterator[Page]:
    piece = Piece(seed, 80, for_lilypond=True)
    with TemporaryDirectory() as folder:
        Path(folder, "piece.ly").write_text(lilypond(piece))
        command = ["lilypond", "--silent", "--svg", "-dno-point-and-click", "piece.ly"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        for path in sorted(Path(folder).glob("*.svg")):
            yield _page(path.read_text(), piece, _emmentaler_glyph)


def _emmentaler_glyph(shape: Shape) -> Glyph | None:
    if shape.classes[-1] == "multimeasurerest":
        return "rest", "whole"
    glyph = _emmentaler_outlines().get("".join(shape.outline.split()))
    return None if glyph and glyph[0] == "digit" and shape.classes[-1] != "timesignature" else glyph


@cache
def _emmentaler_outlines() -> dict[str, Glyph]:
    return {
        "".join(outline.split()): EMMENTALER[name]
        for path in LILYPOND_FONTS.glob("svg/*.svg")
        for name, outline in re.findall(r'glyph-name="([^"]*)"[^>]*?\sd="([^"]*)"', path.read_text())
        if name in EMMENTALER
    }


def print_musescore(seed: int) -> Iterator[Page]:
    piece, font = Piece(seed, 120), MUSESCORE_FONTS[seed % len(MUSESCORE_FONTS)]
    uniform = piece.rng.uniform
    style = {
        "staffLineWidth": uniform(0.06, 0.14),
        "stemWidth": uniform(0.08, 0.15),
        "barWidth": uniform(0.1, 0.24),
        "measureSpacing": uniform(1.0, 1.25),
        "minNoteDistance": uniform(0.1, 0.4),
        "barNoteDistance": uniform(0.6, 1.3),
        "akkoladeDistance": uniform(4.5, 8),
    }
    known = _musescore_glyphs(font)

    def name_of(shape: Shape) -> Glyph | None:
        if shape.classes[-1] == "fermata":
            return "sign", "fermata"
        points = _normalised(shape)
        alike = [
            (np.abs(other - points).mean(), glyph) for other, glyph in known if len(other) == len(points)
        ]
        distance, glyph = min(alike, default=(1, None))
        return glyph if distance < 0.01 else None

    def name_if_read(shape: Shape) -> Glyph | None:
        wanted = ("clef", "keysig", "accidental", "rest", "timesig", "articulation", "fermata")
        return name_of(shape) if shape.classes[-1] in wanted and shape.outline else None

    for svg in _musescore(piece, font, style):
        yield _page(svg, piece, name_if_read)


def _musescore(piece: Piece, font: str, style: dict[str, float]) -> list[str]:
    settings = "".join(f"<{k}>{v}</{k}>" for k, v in {"musicalSymbolFont": font, **style}.items())
    with TemporaryDirectory() as folder:
        Path(folder, "piece.xml").write_text(musicxml(piece))
        native, environment = Path(folder, "piece.mscx"), {**os.environ, "QT_QPA_PLATFORM": "offscreen"}

        def convert(source: str, target: str) -> None:
            command = ["musescore3", "-f", "-s", "-m", "-o", target, source]
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)

        convert("piece.xml", native.name)
        native.write_text(native.read_text().replace("</Style>", f"{settings}</Style>", 1))
        convert(native.name, "piece.svg")
        return [path.read_text() for path in sorted(Path(folder).glob("*.svg"))]


@cache
def _musescore_glyphs(font: str) -> list[tuple[np.ndarray, Glyph]]:
    """MuseScore draws glyphs as nameless outlines, so they are learned from a line whose content is known."""
    piece = Piece(0, 0)
    piece.piano, piece.first_clefs = False, ["G8"]
    rests = [Chord(192 >> n, []) for n in (*range(7), 6)]
    notes = [Chord(48, [Head(1, 0, 28 + n, alter)]) for n, alter in enumerate((-1, 0, 1, 2, -2))]
    notes[0].mark = "trill"
    for note, clef in zip(notes[1:], ("G", "F", "C3"), strict=False):
        note.clef = clef
    metres = [(4, 4), (2, 2), (8, 4), (5, 4), (10, 2), (3, 2), (6, 2), (7, 2), (9, 2)]
    piece.bars = [Bar(metre, 0, staves=[[]]) for metre in metres]
    piece.bars[2].staves, piece.bars[3].staves = [[rests]], [[notes]]
    shapes, _ = read_shapes(_musescore(piece, font, {})[0])
    expected = {
        "clef": [("clef", name) for name in GROUPS["clef"][1::-1] + GROUPS["clef"][2:]],
        "accidental": [("accidental", name) for name in GROUPS["accidental"]],
        "rest": [("rest", name) for name in ("whole", "whole", *VALUES)],
        "articulation": [("sign", "trill")],
        "timesig": [("digit", name) for name in ("common", "cut", *"84", *"54", *"102", *"32627292")],
    }
    known = []
    for kind, glyphs in expected.items():
        found = [shape for shape in shapes if shape.classes[-1] == kind]
        if len(found) < len(glyphs):
            raise RuntimeError(f"MuseScore printed too few of class {kind}")
        known += [(_normalised(shape), glyph) for shape, glyph in zip(found, glyphs, strict=False)]
    return known


def _normalised(shape: Shape) -> np.ndarray:
    points = np.reshape(numbers(shape.outline), (-1, 2))
    return (points - points.min(axis=0)) / np.ptp(points, axis=0).max()


def _page(svg: str, piece: Piece, name_of: Callable[[Shape], Glyph | None]) -> Page:
    shapes, width = read_shapes(svg)
    pixels = round(width * PRINT_SPACE / find_staves(shapes)[1])
    shapes = [Shape(*shape[:3], *(edge * pixels / width for edge in shape[3:])) for shape in shapes]
    black = re.sub(r'"#[0-9A-Fa-f]{6}"', '"#000000"', svg)
    black = re.sub(r'(width|height)="([\d.]+)mm"', r'\1="\2"', black)
    png = resvg_py.svg_to_bytes(svg_string=black, width=pixels, background="white", serif_family="C059")
    ink = 255 - np.array(Image.open(io.BytesIO(bytes(png))).convert("L"))
    lines = [("staff", *staff) for staff in find_staves(shapes)[0]]
    return Page(ink[: round(lines[-1][3]) + 12 * PRINT_SPACE], label_shapes(shapes, piece, name_of), lines)
