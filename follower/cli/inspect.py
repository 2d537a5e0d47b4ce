"""Show a score's bars, parts, repeats and pages as they were understood."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from follower.cli.options import SCORE_HELP, add_settings, settings_from
from follower.config.settings import PieceSettings, Settings
from follower.errors import FollowerError

if TYPE_CHECKING:
    from follower.events import Piece


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("score", metavar="SCORE", type=Path, nargs="?", help=SCORE_HELP)
    add_settings(parser, PieceSettings, only=("pages", "pdf", "repeats", "take", "skip", "cut", "verses"))
    parser.add_argument(
        "--draw", type=Path, metavar="FILE.pdf", help="write the pages with the reading on them"
    )
    parser.add_argument("--force", action="store_true", help="let that replace a file of yours")


def run(arguments: Namespace) -> int:
    from follower._support.messages import printable
    from follower.daemon.pieces import plan_piece
    from follower.outputs.console import Console
    from follower.pages.describe import describe_pdf
    from follower.score.describe import describe
    from follower.score.names import bar_name

    everything = settings_from(arguments, arguments.score)
    if arguments.draw:
        _check_drawing(arguments, everything)
    for number, settings in enumerate(everything.pieces):
        plan = plan_piece(settings, progress=Console().reading)
        piece, pages = plan.piece, plan.piece.pages
        if arguments.draw:
            _draw(arguments.draw, piece)
        numbers = [pages.number(index) for index in range(1, pages.count + 1)]
        pdf = [line for path, found in piece.pdfs for line in describe_pdf(path.name, found)]
        print("\n" * bool(number) + describe(piece.score, pages.first_bars, plan.route, numbers, pdf))
        for cue in sorted(piece.cues, key=lambda cue: cue.quarters) if settings.cues else ():
            bar = piece.score.bar_at(cue.quarters)
            offset = cue.quarters - piece.score.bars[bar - 1].start
            print(printable(f"Cue {cue.name}: {offset:g} quarters into bar {bar_name(piece.score, bar)}"))
    return 0


def _check_drawing(arguments: Namespace, settings: Settings) -> None:
    from follower._support.files import check_outputs
    from follower._support.overwriting import check_replaceable
    from follower.daemon.pieces import inputs_of, pdfs_of

    if len(settings.pieces) > 1 or not pdfs_of(settings.pieces[0]):
        raise FollowerError("--draw takes one piece, with a PDF or images as its score or as --pdf")
    check_outputs([arguments.draw], inputs_of(settings))
    if not arguments.force:
        check_replaceable(arguments.draw, "draw")


def _draw(target: Path, piece: Piece) -> None:
    """With MusicXML beside the pages, the bars and jumps that are drawn are those of the MusicXML."""
    from follower._support.overwriting import writing_output
    from follower.score.omr.drawing import drawn_pdf
    from follower.score.printed import read_printed

    path, pages = piece.pdfs[0]
    reading = read_printed(path)
    if pages.layout:
        reading = replace(reading, score=piece.score, layout=pages.layout)
    with writing_output(target, "draw") as draft:
        draft.write_bytes(drawn_pdf(path, reading))
