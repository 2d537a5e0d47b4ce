"""Print labelled pages of random music to train the symbol network on. See docs/pages.md."""

import argparse
import pickle
import subprocess
import zlib
from pathlib import Path

from engravers import print_lilypond, print_musescore, print_verovio
from overprint import Overprinter

ENGRAVERS = {"verovio": print_verovio, "musescore": print_musescore, "lilypond": print_lilypond}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pieces", type=int, nargs=3, default=(95, 16, 10), help=", ".join(ENGRAVERS))
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for index, ((name, engrave), count) in enumerate(zip(ENGRAVERS.items(), args.pieces, strict=True)):
        for seed in range(10_000 * index, 10_000 * index + count):
            if (args.folder / f"{name}-{seed}-0.page").exists():
                continue
            try:
                for number, page in enumerate(engrave(seed)):
                    Overprinter(page, seed + number).run()
                    path = args.folder / f"{name}-{seed}-{number}.page"
                    path.write_bytes(zlib.compress(pickle.dumps(page), 1))
            except (ValueError, subprocess.CalledProcessError) as error:
                print(f"{name} left out piece {seed}: {error}")


if __name__ == "__main__":
    main()
