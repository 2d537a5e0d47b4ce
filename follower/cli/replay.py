"""Follow audio or a MIDI file, at full speed or in real time. A folder needs no SCORE."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from follower.cli import review
from follower.cli.options import SCORE_HELP, add_settings
from follower.config.settings import OutputSettings, PieceSettings
from follower.daemon.stopping import stop_on_signals

if TYPE_CHECKING:
    from follower.alignment.position_log import PositionLog
    from follower.daemon.pieces import Plan


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("score", metavar="SCORE", type=Path, nargs="?", help=SCORE_HELP)
    parser.add_argument("audio", metavar="AUDIO", type=Path, help=review.AUDIO_HELP)
    parser.add_argument("--realtime", action="store_true", help="take as long as the recording lasts")
    add_settings(parser, PieceSettings, OutputSettings)
    review.add_review(parser)


def run(arguments: Namespace) -> int:
    if review.holds_cases(arguments):
        return review.evaluate_cases(arguments, _position_log)
    afterwards = log = None
    with stop_on_signals() as stop, ExitStack() as stack, review.keeping_json_clean(arguments):
        from follower.cli.playing import Playing
        from follower.daemon.run import Run
        from follower.daemon.sources import Paced

        playing = Playing(arguments, stack)
        settings, plans = playing.settings, playing.plans
        source = playing.source(stack)
        if review.wants_review(arguments):
            from follower.report.stand_log import StandLog

            afterwards, log = review.Review(arguments, playing), StandLog()
        playing.announce()
        following = Run(settings, plans, stop, playing.realtime, viewing=playing.viewing)
        if not following.follow(Paced(source) if playing.realtime else source, log):
            return 1
    if stop.asked and arguments.truth:
        return review.INTERRUPTED  # metrics for a part of the recording must not pass for the whole
    if afterwards and log and stop.running:
        with stop_on_signals():
            afterwards.report(log, whole=not stop.asked)
            return afterwards.measure(log.pieces[0].positions)
        return review.INTERRUPTED
    return 0


def _position_log(plan: Plan, audio: Path) -> PositionLog:
    from follower.alignment.position_log import PositionLog
    from follower.inputs.performance import open_performance

    with open_performance(audio) as recording:
        follower = plan.follower(recording.rate)
        return PositionLog(position for block in recording.blocks() for position in follower.feed(block))
