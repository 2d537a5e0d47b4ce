"""Time the viewer in Chromium: to the first page, and from a turn to its paint.

    python scripts/benchmark_viewer.py [SCORE ...]

Without scores it takes the demo piece, and that piece written out to 1,536 bars.
"""

import argparse
import copy
import os
import shutil
import statistics
import tempfile
import time
from contextlib import closing
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import Browser, Page, sync_playwright

from follower.demo import SCORE_PATH
from follower.events import PageChanged, Piece, PieceChanged
from follower.pages.page_map import default_pages
from follower.position import Position, State
from follower.score.load import load_score
from follower.web.paging.spreads import Layout
from follower.web.server import Viewer, ViewerOutput

TABLET = {"width": 820, "height": 1180}
LONG_COPIES = 48
PATIENCE_MS = 300_000

# A frame's callbacks run before it is painted, so the time is taken when the frame after it begins.
WATCH_PAINTS = """
window.paints = [];
window.sent = ""; // the pictures that the server last asked for
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    this.addEventListener("message", ({ data }) => (sent = `${JSON.parse(data).pages?.pictures ?? sent}`));
  }
};
new MutationObserver((changes) => {
  const shown = paper.dataset.pictures;
  if (!shown || changes[0].oldValue === shown) return;
  requestAnimationFrame(() => requestAnimationFrame(() => paints.push(Date.now())));
}).observe(document, { subtree: true, attributeFilter: ["data-pictures"], attributeOldValue: true });
"""


def write_long_score(path: Path) -> Path:
    tree = ElementTree.parse(SCORE_PATH)
    for part in tree.iterfind("part"):
        part[:] = [copy.deepcopy(measure) for measure in list(part) * LONG_COPIES]
        for number, measure in enumerate(part, 1):
            measure.set("number", str(number))
    tree.write(path)
    return path


def painted_after(page: Page, count: int, start: float) -> float:
    """Milliseconds from `start` to the paint that follows `count` earlier ones."""
    page.wait_for_function(f"() => paints.length > {count}", polling=100)
    return float(page.evaluate(f"paints[{count}]")) - 1000 * start


def wait_until_drawn_ahead(page: Page) -> None:
    page.wait_for_function("() => 'ahead' in paper.dataset && !caption.matches('.notice')", polling=100)
    page.wait_for_timeout(200)


def turn_times(output: ViewerOutput, page: Page, piece: Piece, turns: int) -> list[float]:
    """Play each bar in turn, over and over, and time the bars that turn a page."""
    times: list[float] = []
    for step in range(turns * len(piece.score.bars)):
        number = step % len(piece.score.bars) + 1
        bar = piece.score.bars[number - 1]
        place = bar.start + bar.length / 2
        position = Position(step, number, bar.length / 2, 1, State.FOLLOWING, place, 120, 1, True, -20, ())
        count, pictures = page.evaluate("[paints.length, sent]")
        start = time.time()
        output.send([position])
        page.wait_for_function(
            "(bar) => document.getElementById('bar').textContent === bar", arg=bar.number, polling=20
        )
        if page.evaluate("sent") != pictures:
            times.append(painted_after(page, count, start))
            if len(times) == turns:
                break
            wait_until_drawn_ahead(page)
    return times


def measure(browser: Browser, piece: Piece, layout: str, turns: int) -> tuple[float, float, list[float]]:
    """Milliseconds to the first page, to all pages being laid out, and for each turn."""
    with (
        closing(Viewer(0)) as viewer,
        closing(browser.new_context(viewport=TABLET, device_scale_factor=2)) as context,  # type: ignore[arg-type]
    ):
        output = viewer.show([piece], lambda command: None, print)
        output.send([PieceChanged(0, piece), PageChanged(1)])
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.add_init_script(WATCH_PAINTS)
        page.add_init_script(f"sessionStorage.follower = JSON.stringify({{ layout: '{layout}' }})")
        start = time.time()
        page.goto(viewer.url)
        first = painted_after(page, 0, start)
        page.wait_for_function("() => !caption.matches('.notice')", polling=50)
        laid_out = 1000 * (time.time() - start)
        wait_until_drawn_ahead(page)
        times = turn_times(output, page, piece, turns)
        # An engraving is cached once its last page is done.
        address = page.evaluate(
            "performance.getEntriesByType('resource').findLast(({name}) => name.endsWith('/bars')).name"
        )
        folder, number = address.rsplit("/", 2)[0], 1
        while page.request.get(f"{folder}/{number}/bars").ok:
            number += 1
        return first, laid_out, times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scores", nargs="*", type=Path, help="MusicXML of more than one page")
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument("--layouts", nargs="+", choices=list(Layout), default=["rolling", "one"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["FOLLOWER_CACHE"] = folder
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        columns = "First page | All laid out | First page, cached | Turn, median | Turn, worst"
        print(f"| Layout | Score | Bars | {columns} |")
        print("| --- " * 8 + "|")
        paths = arguments.scores or [SCORE_PATH, write_long_score(Path(folder, "long.musicxml"))]
        for layout, path in product(arguments.layouts, paths):
            score = load_score(path)
            piece = Piece(score, path, default_pages(score))
            cold, laid_out, turns = measure(browser, piece, layout, arguments.turns)
            warm, _, _ = measure(browser, piece, layout, 0)
            seconds = " | ".join(f"{each / 1000:.1f} s" for each in (cold, laid_out, warm))
            paints = f"{statistics.median(turns):.0f} ms | {max(turns):.0f} ms"
            print(f"| {layout} | {path.stem} | {len(score.bars)} | {seconds} | {paints} |", flush=True)
        browser.close()


if __name__ == "__main__":
    main()
