"""Bring a picture of a page to what the network expects: level staves of one size, ink on clean paper."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from follower.score.omr.vocabulary import SPACE

Pixels = NDArray[np.float32]

_COLUMNS = 300  # sampled across the page, to measure its staves
_LEAST_CROSSINGS = 40  # of a column through five even lines, on a page with music
_SKEWS = np.radians(np.arange(-15, 15.01, 0.2))
_TOLERATED_SKEW = math.radians(0.5)  # rotating blurs, and the network does not mind so little
_MOST_PIXELS = 12_000_000  # a page of 360 by 520 staff spaces


class Ruling(NamedTuple):
    """The staves of a picture, as first measured."""

    crossings: int  # how often a sampled column met five even lines
    space: float  # pixels
    skew: float  # radians by which the lines fall to the right
    sideways: bool


@dataclass(frozen=True)
class Sheet:
    """A page's ink, from 0 to 1, and the affine map from its pixels to fractions of the upright page."""

    ink: Pixels
    to_page: tuple[float, float, float, float, float, float]


def measure_ruling(picture: Image.Image) -> Ruling | None:
    """None if the picture shows no staves, whether upright or on its side."""
    found = []
    for sideways in (False, True):
        length = picture.height if sideways else picture.width
        size = (picture.width, _COLUMNS) if sideways else (_COLUMNS, picture.height)
        columns = _ink(picture.resize(size, Image.Resampling.NEAREST), 16)
        for threshold in (0.2, 0.45):
            x, y, spaces = _crossings((columns if sideways else columns.T) > threshold)
            if len(spaces) >= _LEAST_CROSSINGS:
                alike = np.abs(np.log(spaces / _commonest(spaces))) < 0.12
                found.append(
                    (int(alike.sum()), sideways, x[alike] * length / _COLUMNS, y[alike], spaces[alike])
                )
    if not found:
        return None
    count, sideways, x, y, spaces = max(found, key=lambda each: each[0])
    space = float(spaces.mean())
    if count < _LEAST_CROSSINGS or picture.width * picture.height * (SPACE / space) ** 2 > _MOST_PIXELS:
        return None
    rows = [((y - x * math.tan(skew) + x.max()) * 2 / space).astype(int) for skew in _SKEWS]
    sharpness = np.array([np.square(np.convolve(np.bincount(row), (1, 2, 1))).sum() for row in rows])
    skew = float(_SKEWS[sharpness.argmax()])
    return Ruling(count, space * math.cos(skew), -skew if sideways else skew, sideways)


def _crossings(dark: NDArray[np.bool_]) -> tuple[NDArray[np.float64], ...]:
    """Where the rows of `dark` cross five evenly spaced lines: the row, the middle line and the spacing."""
    padded = np.pad(dark, ((0, 0), (1, 1)))
    edges = np.flatnonzero(np.diff(padded.ravel()))
    row, centre = np.divmod((edges[::2] + edges[1::2]) / 2, padded.shape[1])
    if len(centre) < 7:
        return (np.zeros(0),) * 3
    gaps = sliding_window_view(np.diff(centre), 4)
    space = gaps.mean(axis=1)
    thickest = sliding_window_view(edges[1::2] - edges[::2], 5).max(axis=1)
    even = (np.ptp(gaps, axis=1) <= np.maximum(1, 0.15 * space)) & (space >= 4.5) & (thickest < 0.62 * space)
    even &= space < dark.shape[1] / 6
    even &= ~np.roll(even, 2) & ~np.roll(even, -2)  # longer runs are hatching, or a table
    return row[2:-2][even], centre[2:-2][even], space[even]


def _commonest(spaces: NDArray[np.float64]) -> float:
    counts = np.convolve(np.bincount((np.log(spaces) * 40).astype(int)), (1, 2, 3, 2, 1), "same")
    return math.exp((int(counts.argmax()) + 0.5) / 40)


def normalise(picture: Image.Image, ruling: Ruling, rotation: int) -> Sheet:
    """`rotation` is the degrees clockwise that set the picture upright: 0, 90, 180 or 270."""
    level = abs(ruling.skew) < _TOLERATED_SKEW
    finer = 1 if level else 1.5  # leaves detail for the rotation to lose
    scale = finer * SPACE / ruling.space
    size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
    picture = picture.resize(size, Image.Resampling.HAMMING if scale < 1 else Image.Resampling.BICUBIC)
    picture = picture.rotate(-rotation, expand=True)
    ink, (width, height) = _ink(picture, round(2 * SPACE * finer)), picture.size
    matrix = np.eye(3)
    if not level:
        turned = Image.fromarray((255 * ink).astype(np.uint8))
        turned = turned.rotate(math.degrees(ruling.skew), Image.Resampling.BILINEAR, expand=True)
        turned = turned.resize(
            (round(turned.width / finer), round(turned.height / finer)), Image.Resampling.HAMMING
        )
        ink = np.divide(np.asarray(turned), 255, dtype=np.float32)
        cos, sin = finer * math.cos(ruling.skew), finer * math.sin(ruling.skew)
        matrix[:2, :2] = (cos, -sin), (sin, cos)
        matrix[:2, 2] = np.array([width, height]) / 2 - matrix[:2, :2] @ turned.size / 2
    left, top = (max(int(np.argmax(ink.max(axis=axis) > 0.4)) - 2 * SPACE, 0) for axis in (0, 1))
    right, bottom = (int(np.argmax(ink.max(axis=axis)[::-1] > 0.4)) - 2 * SPACE for axis in (0, 1))
    ink = ink[top : ink.shape[0] - bottom, left : ink.shape[1] - right]
    matrix[:2, 2] += matrix[:2, :2] @ (left + 0.5, top + 0.5)
    a, b, c, d, e, f = (matrix[:2] / [[width], [height]]).ravel().tolist()
    return Sheet(ink, (a, b, c, d, e, f))


def _ink(picture: Image.Image, block: int) -> Pixels:
    """How much darker each pixel is than the paper around it, so that shadows and stains vanish."""
    light = picture.reduce(max(block // 4, 1))
    blocks = np.pad(np.asarray(light), [(0, -side % 4) for side in light.size[::-1]], "edge")
    paper = Image.fromarray(blocks.reshape(len(blocks) // 4, 4, -1, 4).max(axis=(1, 3)))
    paper = paper.filter(ImageFilter.MaxFilter(3)).filter(ImageFilter.BoxBlur(1))
    covered = (0, 0, light.width / 4, light.height / 4)
    shade = np.asarray(paper.resize(picture.size, Image.Resampling.BILINEAR, covered), np.float32)
    ink = (shade - np.asarray(picture)) / np.maximum(shade, 40)
    sample = ink.ravel()[::13]
    grain = max(min(float(np.median(sample)), 0.2), 0.0)
    inked = sample[sample > grain + 0.15]
    black = max(float(np.percentile(inked, 90)), grain + 0.3) if len(inked) else 1.0
    stretched: Pixels = np.clip((ink - grain) / (black - grain), 0, 1)
    return stretched
