"""Follow a bundled piece in a synthesized performance. It runs in real time if anyone is watching."""

import sys
from argparse import ArgumentParser, Namespace

from follower.cli.options import add_settings, given_options
from follower.config.reading import read_settings
from follower.config.settings import OutputSettings, PieceSettings
from follower.daemon.stopping import stop_on_signals
from follower.demo import SCORE_PATH

_SHORT_PAGES = {"keep_breaks": True}  # or a large screen would hold the whole piece, and never turn


def configure(parser: ArgumentParser) -> None:
    pace = parser.add_mutually_exclusive_group()
    pace.add_argument("--realtime", action="store_true", help="take as long as the performance lasts")
    pace.add_argument("--fast", action="store_true", help="run at full speed")
    pace.add_argument("--sound", action="store_true", help="play the performance aloud")
    add_settings(parser, PieceSettings, OutputSettings)


def run(arguments: Namespace) -> int:
    with stop_on_signals() as stop:
        from follower.daemon.demonstration import demo_source
        from follower.daemon.pieces import plan_run
        from follower.daemon.run import Run
        from follower.daemon.sources import Paced

        settings = read_settings(given_options(arguments) | _SHORT_PAGES, SCORE_PATH, arguments.config)
        plans, output = plan_run(settings), settings.output
        watched = sys.stdout.isatty() or output.wants_viewer or output.osc or output.apps or output.control
        realtime = not arguments.fast and bool(arguments.realtime or arguments.sound or watched)
        print("This performance is synthesized, with rubato and a few slips.", flush=True)
        following = Run(settings, plans, stop, realtime)
        source = demo_source(following.say, arguments.sound)
        if not following.follow(Paced(source) if realtime else source):
            return 1
    return 0
