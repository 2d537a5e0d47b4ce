"""Run the symbol network over a sheet of ink."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from follower.score.omr.normalise import Pixels
from follower.score.omr.vocabulary import DIGIT_PATCH, FLAGS, GROUPS, MAP_STRIDE, MAPS, NAMES, OUTPUTS

WEIGHTS = tuple(Path(__file__).with_name(f"{name}.onnx") for name in ("detector", "classifier", "digits"))

_COARSEST = 16  # the network's largest stride
_STRIP_PIXELS = 750_000  # at a time, which bounds the memory
_OVERLAP = 64  # rows of context above and below a strip
# For each group: the least height of a peak, and the pixels across and down that part it from a higher one.
_PEAKS = {
    "head": (0.36, 5.0, 4.5),
    "accidental": (0.35, 4.5, 7.0),
    "clef": (0.25, 14.0, 20.0),
    "rest": (0.4, 7.0, 9.0),
    "barline": (0.1, 9.0, 16.0),  # they are voted on later
    "digit": (0.3, 6.0, 9.0),
    "sign": (0.3, 12.0, 9.0),
}


@dataclass(slots=True, eq=False)
class Symbol:
    group: str
    name: str
    x: float  # pixels of the sheet
    y: float
    strength: float  # the height of its peak, from 0 to 1
    certainty: float  # the chance that the name is right
    flags: bytes  # the chance of each of FLAGS, in 255ths
    step: int = 0  # lines and spaces above the middle of its staff, once that is known

    def chance(self, flag: str) -> float:
        return self.flags[FLAGS.index(flag)] / 255

    def has(self, flag: str) -> bool:
        return self.flags[FLAGS.index(flag)] > 127


@dataclass(frozen=True)
class Detections:
    symbols: list[Symbol]
    steps: Pixels  # for each symbol, the log chance of each step from -MOST_STEPS
    staff_map: Pixels
    dashes_map: Pixels


@cache
def _sessions() -> tuple[Any, ...]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # pages are read side by side instead
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # no two pages have one size
    onnxruntime.disable_telemetry_events()
    return tuple(onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"]) for path in WEIGHTS)


def detect(ink: Pixels) -> Detections:
    detector, classifier, _ = _sessions()
    ink = np.pad(ink, [(0, -side % _COARSEST) for side in ink.shape])
    strips = -(-ink.size // _STRIP_PIXELS)
    rows = -(-len(ink) // (strips * _COARSEST)) * _COARSEST
    symbols, steps, lines = [], [], []
    for first in range(0, len(ink), rows):
        top = max(first - _OVERLAP, 0)
        (maps,), features = detector.run(None, {"ink": ink[None, None, top : first + rows + _OVERLAP]})
        own = slice((first - top) // MAP_STRIDE, (first - top + rows) // MAP_STRIDE)
        lines.append(maps[len(GROUPS) :, own].copy())
        peaks = [(group, *peak) for group in GROUPS for peak in _peaks(maps[MAPS.index(group)], own, group)]
        places = np.array([(0, x, y) for _, x, y, _ in peaks] or [(0, 0, 0)], np.float32)
        (logits,) = classifier.run(None, {"features": features, "places": places})
        names, flags, step = np.split(logits[: len(peaks)], np.cumsum(OUTPUTS[:2]), axis=1)
        groups = np.array([group for group, *_ in peaks], str)
        names = _log_softmax(np.where(groups[:, None] == [group for group, _ in NAMES], names, -np.inf))
        chances = (127.5 + 127.5 * np.tanh(flags / 2)).astype(np.uint8)
        for (group, x, y, strength), name, chance in zip(peaks, names, chances, strict=True):
            certainty = float(np.exp(name.max()))
            symbols.append(
                Symbol(group, NAMES[name.argmax()][1], x, y + top, strength, certainty, chance.tobytes())
            )
        steps.append(_log_softmax(step))
    _name_digits([symbol for symbol in symbols if symbol.group == "digit"], ink)
    return Detections(symbols, np.concatenate(steps), *np.concatenate(lines, axis=1))


def _name_digits(digits: list[Symbol], ink: Pixels) -> None:
    """The shared features are too coarse for digits, and a miscounted rest loses many bars."""
    if digits:
        centres = np.array([(digit.y, digit.x) for digit in digits])[..., None]
        around = (centres + np.arange(DIGIT_PATCH) - (DIGIT_PATCH - 1) / 2).round().astype(int)
        rows, columns = around[:, 0].clip(0, len(ink) - 1), around[:, 1].clip(0, ink.shape[1] - 1)
        (logits,) = _sessions()[2].run(None, {"ink": ink[rows[:, None, :, None], columns[:, None, None, :]]})
        for digit, names in zip(digits, _log_softmax(logits), strict=True):
            digit.name, digit.certainty = GROUPS["digit"][names.argmax()], float(np.exp(names.max()))


def _log_softmax(logits: Pixels) -> Pixels:
    logs: Pixels = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return logs


def _peaks(heat: Pixels, own: slice, group: str) -> list[tuple[float, float, float]]:
    """The x, y and height of the peaks in some rows of a heat map, placed between its cells."""
    least, across, down = _PEAKS[group]
    row, column = np.divmod(np.flatnonzero(heat[1:-1, 1:-1] > least), heat.shape[1] - 2)
    near = np.arange(3)
    around = heat[row[:, None, None] + near[:, None], column[:, None, None] + near]
    height = around[:, 1, 1]
    highest = np.flatnonzero(height >= around.max(axis=(1, 2)))
    highest = highest[np.argsort(-height[highest], kind="stable")][:4000]
    row, column, around, height = row[highest] + 1, column[highest] + 1, around[highest], height[highest]

    def summit(three: Pixels) -> Pixels:
        before, at, after = np.log(three + 1e-4).T
        offset: Pixels = ((after - before) / np.maximum(4 * at - 2 * (before + after), 1e-3)).clip(-0.6, 0.6)
        return offset

    x = (column + summit(around.sum(axis=1))) * MAP_STRIDE + 0.5
    y = (row + summit(around.sum(axis=2))) * MAP_STRIDE + 0.5
    close = (np.abs(x[:, None] - x) < across) & (np.abs(y[:, None] - y) < down)
    kept = ~np.tril(close, -1).any(axis=1) & (row >= own.start) & (row < own.stop)
    return list(zip(x[kept].tolist(), y[kept].tolist(), height[kept].tolist(), strict=True))
