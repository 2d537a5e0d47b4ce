"""Add what editions print in countless ways: words, octave lines, endings, multi-bar rests and clutter."""

import base64
import io
import random
import re
from functools import cache
from pathlib import Path

import numpy as np
import verovio
from engravers import LILYPOND_FONTS
from fontTools.ttLib import TTFont
from labels import PRINT_SPACE as SP
from labels import Label, Page
from PIL import Image, ImageDraw, ImageFont

JUMPS = {
    "da capo": ["D.C.", "D. C.", "Da Capo", "da capo", "Da capo", "D.C"],
    "dal segno": ["D.S.", "D. S.", "Dal Segno", "dal segno", "Dal segno", "D.S"],
    "fine": ["Fine", "Fine.", "FINE", "fine", "(Fine)"],
    "to coda": ["To Coda", "to Coda", "to coda", "Al Coda"],
}
EMMENTALER_SIGNS = {
    0xE047: "scripts.segno",
    0xE048: "scripts.coda",
    0xE655: "pedal.*",
    0xE566: "scripts.trill",
}
WORDS = [
    "cresc.", "dim.", "dimin.", "decresc.", "rit.", "rall.", "dolce", "legato", "espress.", "Allegro",
    "Andante", "Adagio", "Presto", "Menuetto", "Trio", "poco", "molto", "sempre", "a_tempo", "con_moto",
    "pizz.", "arco", "Solo", "Tutti", "Violino", "Piano", "Flute", "ten.", "sotto_voce", "Ped.", "G.P.",
    "morendo", "Die", "Liebe", "und", "der", "ein", "dein", "Herz", "the", "of", "love", "Do-mi-ne",
    "glo-ri-a", "Op._28", "No._8", "B._&_H.", "Cm7", "F#m", "Bb", "D7", "m.d.", "m.s.", "L.H.", "R.H.",
    "div.", "Fl.", "Fag.", "Cor.", "Finale", "fino", "Dolce", "Des", "Con", "Sonata", "simile", "leggiero",
    "marcato", "=", "120", "88",
]  # fmt: skip
SHORT_MARKS = [
    "p", "pp", "f", "ff", "sf", "fz", "sfz", "mf", "rf", "3", "6", "5", "4", "9", "12", "I", "II", "IV",
    "V7", "(1)", "*", "a2", "1.", "2.", "l.h.", "r.h.",
]  # fmt: skip


@cache
def _text_fonts() -> list[str]:
    families = (
        "C059",
        "NimbusRoman",
        "P052",
        "URWBookman",
        "FreeSerif",
        "DejaVuSerif",
        "NimbusSans-",
        "Z003",
    )
    paths = Path("/usr/share/fonts").rglob("*.[ot]tf")
    return sorted(str(path) for path in paths if path.name.startswith(families))


@cache
def _music_font(name: str, size: int) -> ImageFont.FreeTypeFont:
    css = (Path(verovio.__file__).parent / "data" / f"{name}.css").read_text()
    return ImageFont.truetype(io.BytesIO(base64.b64decode(re.search(r"base64,([^)]*)\)", css)[1])), size)


@cache
def _emmentaler_character(name: str) -> str:
    names = TTFont(LILYPOND_FONTS / "otf/emmentaler-20.otf").getBestCmap()
    return next(chr(code) for code, each in names.items() if each == name)


def _glyphs(text: str, font: ImageFont.FreeTypeFont) -> np.ndarray:
    left, top, right, bottom = font.getbbox(text)
    image = Image.new("L", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(image).text((1 - left, 1 - top), text, 255, font)
    return np.array(image.crop(image.getbbox()))


def random_words(count: int, seed: int) -> list[np.ndarray]:
    """Pictures of made-up words, numbers and dynamics."""
    rng, words = random.Random(seed), []
    for _ in range(count):
        syllables = (
            rng.choice("bcdfghlmnprstvzCDFSTAMP") + rng.choice("aeiou") + rng.choice(["", *"nrls. "])
            for _ in range(rng.randint(1, 3))
        )
        word = "".join(syllables)
        text = rng.choice(
            [word, word, word.title(), word.upper(), rng.choice(WORDS), rng.choice(SHORT_MARKS)]
        )
        words.append(_glyphs(text, ImageFont.truetype(rng.choice(_text_fonts()), rng.randint(26, 56))))
    return words


class Overprinter:
    def __init__(self, page: Page, seed: int) -> None:
        self.page, self.rng = page, random.Random(seed)
        self.staves = [line[1:] for line in page.lines]

    def run(self) -> None:
        for rest in [label for label in self.page.labels if (label.group, label.name) == ("rest", "whole")]:
            self._long_rest(rest)
        kinds = {self._octave: 0.7, self._ending: 0.6, self._jump: 0.9, self._words: 2.5, self._number: 3.5}
        kinds |= {
            self._hairpin: 0.7,
            self._ornament: 1.2,
            self._pedal: 0.3,
            self._trill: 0.3,
            self._bare_count: 0.8,
        }
        for add, to_a_staff in kinds.items():
            for _ in range(round(to_a_staff * len(self.staves))):
                add()

    def _text(self, text: str, size: float, style: str = "") -> np.ndarray:
        path = self.rng.choice([path for path in _text_fonts() if style in path])
        return _glyphs(text, ImageFont.truetype(path, round(size * SP)))

    def _music(self, code: int, size: float = 4) -> np.ndarray:
        if code in EMMENTALER_SIGNS and self.rng.random() < 0.35:
            font = ImageFont.truetype(LILYPOND_FONTS / "otf/emmentaler-20.otf", round(size * SP))
            return _glyphs(_emmentaler_character(EMMENTALER_SIGNS[code]), font)
        name = self.rng.choice(["Bravura", "Leipzig", "Leland"])
        return _glyphs(chr(code), _music_font(name, round(size * SP * self.rng.uniform(0.8, 1.1))))

    def _stamp(self, ink: np.ndarray, x: float, y: float, most_covered: float = 1) -> bool:
        """Prints with the top left corner at a place, unless too much is there already."""
        under = self.page.ink[max(round(y), 0) :, max(round(x), 0) :][: ink.shape[0], : ink.shape[1]]
        if min(x, y) < 0 or under.shape != ink.shape or under.mean() > 255 * most_covered:
            return False
        np.maximum(under, ink, out=under)
        return True

    def _place(self, ink: np.ndarray, above: float = 0.5, at_barline: bool = False) -> tuple[int, int] | None:
        """Prints as near to some staff as there is room."""
        rng = self.rng
        for _ in range(4):
            left, right, middle = rng.choice(self.staves)
            x, up = rng.uniform(left, right - min(ink.shape[1], (right - left) / 2)), rng.random() < above
            if at_barline:
                x = rng.choice(self._barlines(middle) or [left])
            for gap in np.arange(rng.uniform(2.4, 4), 9, 0.6) * SP:
                y = middle - gap - ink.shape[0] if up else middle + gap
                if self._stamp(ink, x, y, 0.006):
                    return round(x), round(y)
        return None

    def _barlines(self, middle: float) -> list[float]:
        return [each.x for each in self.page.labels if each.group == "barline" and each.y == middle]

    def _label(self, name: str, x: float, y: float, group: str = "sign") -> None:
        self.page.labels.append(Label(group, name, x, y))

    def _dashed(self, start: np.ndarray, hook: bool) -> tuple[np.ndarray, int]:
        """A sign followed by a dashed or dotted line, and the line's row."""
        rng, (height, width) = self.rng, start.shape
        image = Image.new("L", (width + round(rng.uniform(4, 45) * SP), height + 6))
        image.paste(Image.fromarray(start))
        draw, row = ImageDraw.Draw(image), round(height * rng.choice([0.12, 0.12, 0.3, 0.5, 0.85]))
        dash, gap = rng.choice([(3, 4), (3, 7), (4, 9), (7, 7), (10, 6), (12, 12), (16, 16), (8, 14), (5, 5)])
        thickness = 3 if dash < 5 else rng.choice([1, 2, 2])
        for x in range(width + 4, image.width, dash + gap):
            draw.rectangle((x, row, x + dash - 1, row + thickness - 1), 255)
        if hook:
            draw.line((image.width - 2, row, image.width - 2, image.height * (row < height * 0.6)), 255, 2)
        return np.array(image), row + thickness // 2

    def _octave(self) -> None:
        rng = self.rng
        name = "15" if rng.random() < 0.08 else "8"
        if rng.random() < 0.35:
            codes = [0xE514, 0xE515] if name == "15" else [0xE510, 0xE510, 0xE511, 0xE512, 0xE51C]
            sign = self._music(rng.choice(codes), 3.5)
        else:
            text = rng.choice(["{}", "{}", "{}", "({})", "{}va", "{}ª", "{}vb", "({}va)"]).format(name)
            sign = self._text(text, rng.uniform(1.8, 2.6), rng.choice(["Italic", "Italic", "Bold"]))
        ink, row = self._dashed(sign, rng.random() < 0.7)
        if at := self._place(ink, 0.8):
            self._label(name, at[0] + min(sign.shape[1] / 2, 0.7 * SP), at[1] + sign.shape[0] / 2)
            self.page.lines.append(("dashes", at[0] + sign.shape[1], at[0] + ink.shape[1], at[1] + row))

    def _ending(self) -> None:
        rng = self.rng
        number = rng.choice("111222" + "3")
        text = number + rng.choice([".", ".", ".", "", "ª", ". 2." if number == "1" else "."])
        digits = self._text(text, rng.uniform(1.7, 2.6), rng.choice(["", "Bold"]))
        inset, drop = rng.randint(6, 20), rng.randint(5, 10)
        image = Image.new("L", (round(rng.uniform(6, 22) * SP), digits.shape[0] + drop + rng.randint(0, 10)))
        image.paste(Image.fromarray(digits), (inset, drop))
        corners = [(1, image.height), (1, 1), (image.width - 2, 1), (image.width - 2, image.height)]
        ImageDraw.Draw(image).line(corners[: rng.choice([3, 4])], 255, rng.choice([2, 2, 3]))
        if at := self._place(np.array(image), 1, at_barline=True):
            self._label(f"ending {number}", at[0] + inset + SP / 2, at[1] + drop + digits.shape[0] / 2)

    def _jump(self) -> None:
        rng = self.rng
        name = rng.choice([*JUMPS, "segno", "coda"])
        if name in JUMPS:
            tail = rng.choice(["", " al Fine", " al Coda", " al fine."]) if name.startswith("da") else ""
            ink = self._text(rng.choice(JUMPS[name]) + tail, rng.uniform(1.9, 2.7))
        else:
            ink = self._music(0xE047 + (name == "coda"), rng.uniform(3, 4.5))
        if at := self._place(ink, 0.6):
            self._label(name, at[0] + min(ink.shape[1] / 2, 1.8 * SP), at[1] + ink.shape[0] / 2)

    def _words(self) -> None:
        rng = self.rng
        text = " ".join(rng.choices(WORDS, k=rng.choice([1, 1, 2, 4]))).replace("_", " ")
        ink = self._text(text, rng.uniform(1.7, 3) if rng.random() < 0.93 else 5, rng.choice(["", "Italic"]))
        if rng.random() < 0.1:
            dashed, row = self._dashed(ink, False)
            if at := self._place(dashed):
                self.page.lines.append(("dashes", at[0] + ink.shape[1], at[0] + dashed.shape[1], at[1] + row))
        else:
            self._place(ink)

    def _number(self) -> None:
        """A fingering, a bar number or a rehearsal mark."""
        rng = self.rng
        if rng.random() < 0.75:
            self._place(self._text(rng.choice("12345"), rng.uniform(1.3, 2), rng.choice(["", "Bold"])))
            return
        ink = self._text(rng.choice([str(rng.randint(1, 200)), rng.choice("ABCDEFG")]), rng.uniform(1.6, 3))
        if rng.random() < 0.5:
            ink = np.pad(np.pad(ink, 5), 2, constant_values=255)
        self._place(ink, 1, at_barline=True)

    def _hairpin(self) -> None:
        image = Image.new("L", (round(self.rng.uniform(4, 20) * SP) * 2, self.rng.randint(14, 24) * 2))
        ImageDraw.Draw(image).line([(0, 2), (image.width, image.height / 2), (0, image.height - 2)], 255, 4)
        self._place(np.array(image.reduce(2))[:, :: self.rng.choice([1, -1])], 0.2)

    def _ornament(self) -> None:
        """Pedal marks, bowings and mordents, none of which is read."""
        self._place(
            self._music(self.rng.choice([0xE650, 0xE655, 0xE655, 0xE610, 0xE612, 0xE520, 0xE56C, 0xE56D])),
            0.3,
        )

    def _trill(self) -> None:
        """With its wavy line, which is not an octave line."""
        sign = self._music(0xE566)
        wave = _glyphs(chr(0xEAA4) * self.rng.randint(3, 14), _music_font("Bravura", 4 * SP))
        ink = np.hstack([sign, np.pad(wave, ((len(sign) - len(wave) - 5, 5), (2, 0)))])
        if at := self._place(ink, 1):
            self._label("trill", at[0] + sign.shape[1] / 2, at[1] + len(sign) / 2)

    def _pedal(self) -> None:
        ink = np.zeros((SP, round(self.rng.uniform(5, 30) * SP)), np.uint8)
        ink[-2:] = ink[:, :2] = ink[:, -2:] = 255
        self._place(ink, 0)

    def _long_rest(self, rest: Label) -> None:
        """Turns the rest of an empty bar into a multi-bar rest or a bar repeat."""
        rng = self.rng
        left, right, middle = min(self.staves, key=lambda staff: abs(staff[2] - rest.y))
        barlines = self._barlines(middle)
        left = max((x for x in barlines if x < rest.x), default=left + 10 * SP)
        right = min((x for x in barlines if x > rest.x), default=right)
        inside = [e for e in self.page.labels if left < e.x < right and abs(e.y - middle) < 6 * SP]
        half = min(rest.x - left, right - rest.x, *(abs(e.x - rest.x) for e in inside if e is not rest))
        half -= rng.uniform(1, 2.2) * SP
        if half < SP or rng.random() < 0.25 or any(each.group == "head" for each in inside):
            return
        rows, x = slice(round(middle - 1.5 * SP), round(middle + 0.5 * SP)), round(rest.x)
        self.page.ink[rows, x - SP : x + SP] = self.page.ink[rows, x + SP + 1, None]
        if rng.random() < 0.15:
            ink, rest.name = self._music(0xE500), "bar repeat"
        elif rng.random() < 0.3:  # the old way, with longa and breve rests
            ink, rest.name = np.zeros((2 * SP, 3 * SP), np.uint8), "multi-bar"
            ink[: rng.choice([SP, 2 * SP]), :9] = 255
            ink[: rng.choice([SP // 2, SP]), 24 : rng.choice([24, 33, 42])] = 255
            ink = ink[:, : np.flatnonzero(ink[0])[-1] + 1]
        else:
            ink, rest.name = np.zeros((rng.randint(22, 36), round(2 * half)), np.uint8), "multi-bar"
            thickness, centre = rng.randint(3, 8), len(ink) // 2
            ink[centre - thickness : centre + thickness] = 255
            ink[:, :3] = ink[:, -3:] = 255 * (rng.random() < 0.85)
        self._stamp(ink, rest.x - ink.shape[1] / 2, middle - len(ink) / 2)
        rest.y = middle
        if rest.name == "multi-bar":
            self._count(rest.x, middle - rng.uniform(3.2, 4.4) * SP)

    def _bare_count(self) -> None:
        """Empty bars are too few to teach all the digits."""
        left, right, middle = self.rng.choice(self.staves)
        x, y = round(self.rng.uniform(left + 2 * SP, right)), round(middle - 3.6 * SP)
        if y > 2 * SP and not self.page.ink[y - 20 : y + 20, x - 2 * SP : x + 2 * SP].any():
            self._count(x, y)

    def _count(self, x: float, y: float) -> None:
        rng = self.rng
        text, style = str(rng.randint(2, 9) if rng.random() < 0.4 else rng.randint(10, 99)), rng.random()
        if style < 0.35:
            font = ImageFont.truetype(LILYPOND_FONTS / "otf/emmentaler-20.otf", rng.randint(52, 68))
        elif style < 0.65:
            font = ImageFont.truetype(
                rng.choice([p for p in _text_fonts() if "Bold" in p]), rng.randint(36, 50)
            )
        else:
            font = _music_font(rng.choice(["Bravura", "Leipzig", "Leland", "Gootville", "Petaluma"]), 4 * SP)
        inks = [_glyphs(digit if style < 0.65 else chr(0xE080 + int(digit)), font) for digit in text]
        x -= sum(ink.shape[1] + 2 for ink in inks) / 2
        for digit, ink in zip(text, inks, strict=True):
            self._stamp(ink, x, y - len(ink) / 2)
            self._label(digit, x + ink.shape[1] / 2, y, "digit")
            x += ink.shape[1] + 2
