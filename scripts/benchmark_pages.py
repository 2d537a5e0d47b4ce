"""CPU time, wall time and peak memory of reading printed pages, with an empty cache and then from it.

python scripts/benchmark_pages.py                 300 pages, made by repeating the test pages
python scripts/benchmark_pages.py FILE --pages N  your own PDF, repeated to that length
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import pypdfium2

from follower.score.omr.reader import read_pages

MINUET = Path(__file__).parents[1] / "tests/score/omr/printed/minuet.pdf"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, nargs="?", default=MINUET)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FOLLOWER_CACHE"] = folder
        with pypdfium2.PdfDocument(args.file) as source, pypdfium2.PdfDocument.new() as repeated:
            repeated.import_pages(source, [page % len(source) for page in range(args.pages)])
            repeated.save(path := Path(folder, "pages.pdf"))
        for name in ("read", "cached"):
            cpu, wall = time.process_time(), time.perf_counter()
            notes = len(read_pages(path, workers=args.workers).score.notes)
            cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
                1e6 if sys.platform == "darwin" else 1e3
            )
            print(f"{name:7}{notes:7} notes {cpu / args.pages:6.3f} CPU s/page {wall:5.1f} s {peak:5.0f} MB")


if __name__ == "__main__":
    main()
