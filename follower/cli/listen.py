"""Follow the microphone, until Ctrl-C or SIGTERM."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from follower.cli.options import add_settings, settings_from
from follower.config.settings import InputSettings, OutputSettings, PieceSettings
from follower.daemon.stopping import stop_on_signals


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("score", metavar="SCORE", type=Path, nargs="?", help="MusicXML, MIDI or a set list")
    add_settings(parser, PieceSettings, InputSettings, OutputSettings)


def run(arguments: Namespace) -> int:
    with stop_on_signals() as stop:
        from follower.daemon.awake import staying_awake
        from follower.daemon.live_input import LiveInput
        from follower.daemon.pieces import plan_run
        from follower.daemon.run import Run

        settings = settings_from(arguments, arguments.score)
        with LiveInput(settings.input) as microphone:
            following = Run(settings, plan_run(settings), stop, realtime=True, live=True)
            with staying_awake(following.say):
                following.follow(microphone)
    return 0
