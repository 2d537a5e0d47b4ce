"""Cut training crops from printed pages, and make them look old, scanned or photographed."""

import pickle
import zlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from labels import PRINT_SPACE, Page
from overprint import random_words

from follower.score.omr.vocabulary import FLAGS, MAP_STRIDE, MAPS, MOST_STEPS, NAMES, SPACE

HEIGHT, WIDTH = 160, 192  # of a crop, in the network's pixels
FINER = PRINT_SPACE // SPACE
ROWS, COLUMNS = np.arange(0, HEIGHT, MAP_STRIDE) + 0.5, np.arange(0, WIDTH, MAP_STRIDE) + 0.5
# The spread of a peak, across and down, in the network's pixels.
SPREAD = {"head": (2, 1.5), "accidental": (1.7, 1.8), "clef": (3, 3.5), "rest": (2.5, 2.5)}
SPREAD |= {"barline": (2, 3), "digit": (2.2, 2.5), "sign": (3.5, 2.5)}
UNKNOWN = -1


class Crop(NamedTuple):
    ink: np.ndarray
    maps: np.ndarray
    symbols: np.ndarray  # a row each: x, y, name, step, then the flags


class Crops:
    def __init__(self, folder: Path, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.pages = [
            pickle.loads(zlib.decompress(path.read_bytes())) for path in sorted(folder.glob("*.page"))
        ]
        for page in self.pages[::2]:
            _stretch_between_staves(page, self.rng.uniform(0.95, 1.2))
        self.words = random_words(2500, seed)
        self.symbols = [np.array([_row(label) for label in page.labels], np.float32) for page in self.pages]
        self.centres = np.concatenate(
            [np.c_[np.full(len(s), n), s[:, :3]] for n, s in enumerate(self.symbols)]
        )
        names = self.centres[:, 3].astype(int)
        is_clef = np.array([group == "clef" for group, _ in NAMES])[names]
        changes = is_clef & (self.centres[:, 1] > 25 * PRINT_SPACE)  # one that is missed spoils a whole line
        is_digit = np.array([group == "digit" for group, _ in NAMES])[names]
        favour = np.bincount(names)[names] ** -0.55 * (
            1 + 4 * changes + 3 * is_digit
        )  # rare ones come oftener
        self.chances = np.cumsum(favour)
        self.noise = [_noise(self.rng, grain) for grain in (1.5, 3, 6, 60)]

    def draw(self) -> Crop:
        rng, uniform = self.rng, self.rng.uniform
        number, *centre, _ = self.centres[np.searchsorted(self.chances, uniform(0, self.chances[-1]))]
        page, symbols = self.pages[int(number)], self.symbols[int(number)].copy()
        centre = centre + uniform(-1, 1, 2) * (130, 100) * (3 if uniform() < 0.08 else 1)
        tall = uniform(0.93, 1.07) if uniform() < 0.8 else uniform(0.68, 1.25)
        turn = rng.normal(0, 0.012)
        matrix = np.array([[tall * uniform(0.78, 1.12), turn + rng.normal(0, 0.012)], [-turn, tall]])
        size = np.array([WIDTH, HEIGHT]) * FINER
        shift = size / 2 - matrix @ centre
        ink = self.age(self._with_words(cv2.warpAffine(page.ink, np.c_[matrix, shift], size.tolist())))

        def moved(points: np.ndarray) -> np.ndarray:
            return ((points - 0.5) @ matrix.T + shift + 0.5) / FINER - 0.5

        symbols[:, :2] = moved(symbols[:, :2])
        beyond = (np.abs(symbols[:, :2] - (WIDTH / 2, HEIGHT / 2)) - (WIDTH / 2, HEIGHT / 2)).max(axis=1)
        maps = np.zeros((len(MAPS), len(ROWS), len(COLUMNS)), np.float32)
        for x, y, name in symbols[beyond < 4, :3].tolist():
            group = NAMES[int(name)][0]
            across, down = SPREAD[group]
            peak = np.outer(_bell(ROWS - y, down), _bell(COLUMNS - x, across))
            np.maximum(maps[MAPS.index(group)], peak, out=maps[MAPS.index(group)])
        for kind, left, right, y in page.lines:
            if abs(y - centre[1]) < size[1] * 0.8:
                (x0, y0), (x1, y1) = moved(np.array([[left, y], [right, y]]))
                line = _bell(ROWS[:, None] - np.interp(COLUMNS, (x0, x1), (y0, y1)), 1.8)
                maps[MAPS.index(kind)] += line * ((x0 < COLUMNS) & (x1 > COLUMNS))
        has_context = (beyond < -10) & (np.abs(symbols[:, 1] - HEIGHT / 2) < HEIGHT / 2 - 24)
        return Crop(ink, maps.clip(max=1), symbols[has_context])

    def _with_words(self, printed: np.ndarray) -> np.ndarray:
        """Ever new words keep the network from taking all unknown text for a jump."""
        for _ in range(4):
            word = self.words[self.rng.integers(len(self.words))]
            row, column = self.rng.integers(0, printed.shape)
            under = printed[row : row + len(word), column : column + word.shape[1]]
            if under.mean() < 4:
                np.maximum(under, word[: len(under), : under.shape[1]], out=under)
        return printed

    def _grain(self, which: int, shape: tuple[int, ...]) -> np.ndarray:
        row, column = self.rng.integers(0, 600, 2)
        return self.noise[which][row : row + shape[0], column : column + shape[1]]

    def age(self, printed: np.ndarray) -> np.ndarray:
        rng, uniform = self.rng, self.rng.uniform
        for _ in range(rng.integers(12) if uniform() < 0.25 else 0):  # specks and holes
            cv2.circle(
                printed, rng.integers(0, printed.shape[::-1]).tolist(), rng.integers(1, 4), 255 * (_ % 2), -1
            )
        if uniform() < 0.06:  # a pencil stroke or a crease
            stroke = np.cumsum(rng.normal(rng.normal(0, 12, 2), 7, (8, 2)), axis=0) + rng.integers(0, 320, 2)
            pencil = cv2.polylines(
                np.zeros_like(printed), [stroke.astype(np.int32)], False, uniform(60, 200), 2
            )
            printed = np.maximum(printed, pencil)
        if uniform() < 0.25:  # old plates have heavier lines, one way or both
            printed = cv2.dilate(printed, np.ones([(1, 2), (2, 1), (2, 2)][rng.integers(3)], np.uint8))
        ink = printed.astype(np.float32) / 255
        if uniform() < 0.72:  # ink spreads or starves, and a scanner cuts it at a threshold
            blur = uniform(0.5, 1.7)
            ink = cv2.GaussianBlur(ink, (0, 0), blur, sigmaY=blur * uniform(0.75, 1.25))
            grain = self._grain(rng.integers(3), ink.shape) * uniform(0, 0.09)
            grain += self._grain(3, ink.shape) * uniform(0, 0.06)
            ink += grain * np.minimum(ink * 5 + 0.3, 1) - uniform(0.17, 0.62 - 0.1 * blur)
            ink = np.clip(ink * uniform(2.5, 12) + 0.5, 0, 1)
        ink = cv2.resize(ink, None, fx=1 / FINER, fy=1 / FINER, interpolation=cv2.INTER_AREA)
        if uniform() < 0.3:  # a photo: soft and noisy, with stains and the other side showing through
            ink = cv2.GaussianBlur(ink, (0, 0), uniform(0.3, 0.9))
            ink += cv2.blur(ink[::-1, ::-1], (3, 3)) * uniform(0, 0.15) + self._grain(0, ink.shape) * uniform(
                0, 0.04
            )
            ink += np.maximum(self._grain(3, ink.shape), 0) * uniform(0, 0.1)
        return np.clip(ink * uniform(0.7, 1.1), 0, 1)


def _stretch_between_staves(page: Page, factor: float) -> None:
    """Engravers of plates often spaced ledger lines wider than the staff's."""
    rows = np.arange(len(page.ink))
    middles = np.array([y for kind, _, _, y in page.lines if kind == "staff"])
    moved = np.cumsum(np.where(np.abs(rows[:, None] - middles).min(axis=1) < 2.2 * PRINT_SPACE, 1, factor))
    source = np.interp(np.arange(moved[-1]), moved, rows)
    columns, source = np.meshgrid(np.arange(page.ink.shape[1], dtype=np.float32), source.astype(np.float32))
    page.ink = cv2.remap(page.ink, columns, source, cv2.INTER_LINEAR)
    for label in page.labels:
        label.y = np.interp(label.y - 0.5, rows, moved) + 0.5
    page.lines = [(*line[:3], np.interp(line[3] - 0.5, rows, moved) + 0.5) for line in page.lines]


def _row(label) -> list[float]:
    step = UNKNOWN if label.step is None else label.step + MOST_STEPS
    flags = [label.flags.get(flag, UNKNOWN) for flag in FLAGS]
    return [label.x, label.y, NAMES.index((label.group, label.name)), step, *flags]


def _bell(distance: np.ndarray, spread: float) -> np.ndarray:
    return np.exp(np.maximum(-0.5 * (distance / spread) ** 2, -30))


def _noise(rng: np.random.Generator, grain: float) -> np.ndarray:
    coarse = rng.standard_normal((round(1000 / grain),) * 2, np.float32)
    return cv2.resize(coarse, (1000, 1000), interpolation=cv2.INTER_CUBIC)
