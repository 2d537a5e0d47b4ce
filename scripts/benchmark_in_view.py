"""Measure how much of the time a stand shows the bar being played and the next two seconds.

    python scripts/benchmark_in_view.py CASES TRACES [--sizes -6 0 6] [--pieces NAME ...]

Each folder in CASES has a score, `truth.csv` and perhaps `pages.pdf`. TRACES has `NAME.csv` from
`follower replay --trace`. Its positions go to the rolling page, and the rows that a stand would be sent are
compared with the truth. A trace does not say which jumps are likely, so every jump counts as open.
"""

import argparse
import csv
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from follower._support.cache import Cached, code_key
from follower.config.settings import PieceSettings
from follower.daemon.pieces import plan_piece
from follower.engraving import typesetting
from follower.engraving.edition import Order
from follower.events import Piece
from follower.pages.page_map import PageMap
from follower.position import Position, State
from follower.score.model import Score
from follower.score.movements import movements_of
from follower.web.paging.rolling import RollingPages, least_rows, rolling_pdf
from follower.web.paging.spreads import pages_of
from follower.web.stands.messages import describe_rows
from follower.web.stands.stand import screen_side

SCREENS = {
    "Phone": (390, 750),
    "Tablet, upright": (820, 1180),
    "Tablet, sideways": (1024, 768),
    "Laptop": (1366, 680),
}
BAND_PX = 60
AHEAD_S = 2.0
EVERY = 5  # of the trace's frames

Truth = list[tuple[float, int]]  # the time at which each bar begins to be played


def screen_in_staves(width: int, height: int, size: int) -> tuple[float, float]:
    """As `staffHeight` in the stand's settings.js."""
    staff = min(max(width / 23, 22), 42) * 1.12**size
    return screen_side(width / staff), screen_side((height - BAND_PX) / staff)


def read_positions(path: Path, score: Score) -> list[Position]:
    ways = tuple((jump.origin, jump.target, 0.5) for jump in score.jumps)
    with path.open() as file:
        rows = list(csv.DictReader(file))[::EVERY]
    positions = []
    for row in rows:
        bar, offset = int(row["bar"] or 1), float(row["offset"] or 0)
        place, is_sure = score.bars[bar - 1].start + offset, row["sure"] == "1"
        time, state = float(row["time"]), State(row["state"])
        positions.append(Position(time, bar, offset, 1, state, place, 120.0, 1.0, is_sure, -20.0, ways))
    return positions


def read_truth(path: Path) -> Truth:
    with path.open() as file:
        notes = [(float(row["time"]), int(row["bar"])) for row in csv.DictReader(file)]
    return [note for at, note in enumerate(notes) if at in (0, len(notes) - 1) or note[1] != notes[at - 1][1]]


def engraved(piece: Piece, width: float, height: float) -> RollingPages:
    score = piece.score
    numbers, movements = tuple(bar.number for bar in score.bars), movements_of(score)
    order = Order(
        str(piece.path),
        None,
        numbers,
        len(numbers),
        width,
        height,
        movements=tuple(movement.bars.start for movement in movements),
        least_rows=least_rows(score),
    )
    cached = Cached("line-breaks", str(order).encode(), piece.path, code_key(typesetting.__file__))
    if not (layout := cached.recall()):
        engraving = typesetting.Typesetting(order)
        cached.remember(layout := " ".join(map(str, [engraving.rows, *engraving.first_bars()])).encode())
    rows, _, *first_bars = map(int, layout.split())
    lines = pages_of(PageMap((1, *first_bars), len(numbers)))
    return RollingPages("engraved", lines, rows, piece, lambda command: None, 1)


def watch(
    source: RollingPages, score: Score, positions: list[Position], truth: Truth
) -> Iterator[tuple[bool, bool]]:
    """For each moment of playing: whether all is in view, and whether the bar being played has moved."""
    times, shown, rows = [time for time, _ in truth], None, []
    last: tuple[int, set[int]] = (-1, set())
    for position in positions:
        source.follow(position)
        if shown != source.rows:
            shown = list(source.rows)
            rows = [
                source.pages[row["line"]].bars if row else range(0)
                for row in describe_rows(source, score)["rows"]
            ]
        if not times[0] <= position.time <= times[-1]:
            continue
        now, end = bisect_right(times, position.time) - 1, bisect_right(times, position.time + AHEAD_S)
        here = {at for at, bars in enumerate(rows) if truth[now][1] in bars}
        has_moved = bool(last[0] == now and here and last[1] and not here & last[1])
        yield all(any(bar in bars for bars in rows) for _, bar in truth[now:end]), has_moved
        last = now, here


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("traces", type=Path)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[-6, -3, 0, 3, 6], help="steps from the usual print"
    )
    parser.add_argument("--pieces", nargs="+", help="names of folders; all by default")
    parser.add_argument("--kinds", nargs="+", choices=["Engraved", "PDF"], default=["Engraved", "PDF"])
    arguments = parser.parse_args()
    results: dict[tuple[str, str], dict[int, list[tuple[int, int, int]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for folder in sorted(filter(Path.is_dir, arguments.cases.iterdir())):
        if arguments.pieces and folder.name not in arguments.pieces:
            continue
        pdfs = tuple(folder.glob("pages.pdf")) if "PDF" in arguments.kinds else ()
        piece = plan_piece(PieceSettings(next(folder.glob("score.*")), pdfs=pdfs)).piece
        positions = read_positions(arguments.traces / f"{folder.name}.csv", piece.score)
        truth, shares = read_truth(folder / "truth.csv"), []
        for kind, (screen, points), size in product(arguments.kinds, SCREENS.items(), arguments.sizes):
            sides = screen_in_staves(*points, size)
            source = (
                engraved(piece, *sides) if kind == "Engraved" else rolling_pdf("pdf", piece, 0, print, *sides)
            )
            if not source:
                raise SystemExit(f"{folder.name}: not every page was read")
            moments = list(watch(source, piece.score, positions, truth))
            in_view, moves = map(sum, zip(*moments, strict=True))
            results[kind, screen][size].append((in_view, len(moments), moves))
            shares.append(f"{100 * in_view / len(moments):.1f}" + "*" * moves)
        print(folder.name, *shares, file=sys.stderr, flush=True)
    print("| Pages | Screen |", *(f"Size {size} |" for size in arguments.sizes), "Worst piece | Moves |")
    print("| --- " * (len(arguments.sizes) + 4) + "|")
    for (kind, screen), sizes in results.items():
        cells = [
            f"{sum(run[0] for run in runs) / sum(run[1] for run in runs):.2%} |" for runs in sizes.values()
        ]
        every = [run for runs in sizes.values() for run in runs]
        worst = min(in_view / count for in_view, count, _ in every)
        print(f"| {kind} | {screen} |", *cells, f"{worst:.1%} | {sum(run[2] for run in every)} |")


if __name__ == "__main__":
    main()
