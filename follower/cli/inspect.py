"""Show a score's bars, parts, repeats and pages as they were understood."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from follower.cli.options import add_settings, settings_from
from follower.config.settings import PieceSettings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("score", metavar="SCORE", type=Path, nargs="?", help="MusicXML, MIDI or a set list")
    add_settings(parser, PieceSettings, only=("pages", "pdf", "repeats", "take", "skip", "cut"))


def run(arguments: Namespace) -> int:
    from follower._support.messages import printable
    from follower.daemon.pieces import plan_piece
    from follower.score.describe import describe
    from follower.score.names import bar_name

    for number, settings in enumerate(settings_from(arguments, arguments.score).pieces):
        plan = plan_piece(settings)
        piece = plan.piece
        print("\n" * bool(number) + describe(piece.score, piece.pages.first_bars, plan.route))
        for cue in sorted(piece.cues, key=lambda cue: cue.quarters) if settings.cues else ():
            bar = piece.score.bar_at(cue.quarters)
            offset = cue.quarters - piece.score.bars[bar - 1].start
            print(printable(f"Cue {cue.name}: {offset:g} quarters into bar {bar_name(piece.score, bar)}"))
    return 0
