"""Follow a recording, at full speed or in real time. A run kept by --record needs no SCORE."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from follower.commands.options import add_settings, settings_from
from follower.config.settings import OutputSettings, PieceSettings
from follower.daemon.stopping import stop_on_signals
from follower.errors import FollowerError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("score", metavar="SCORE", type=Path, nargs="?", help="MusicXML, MIDI or a set list")
    parser.add_argument("audio", metavar="AUDIO", type=Path, help="an audio file, or the folder of a run")
    parser.add_argument("--realtime", action="store_true", help="take as long as the recording lasts")
    add_settings(parser, PieceSettings, OutputSettings)


def run(arguments: Namespace) -> int:
    with stop_on_signals() as stop, ExitStack() as stack:
        from follower.audio.recording import Recording
        from follower.daemon.pieces import plan_run
        from follower.daemon.run import Run
        from follower.daemon.sources import Blocks, Paced
        from follower.daemon.steps import Source

        source: Source
        if arguments.audio.is_dir():
            from follower.daemon.journal import RecordedRun

            source = recorded = RecordedRun(arguments.audio)
            settings = settings_from(arguments, arguments.score, recorded.pieces)
            plans = plan_run(settings, *recorded.folder.iterdir())
        else:
            if not arguments.score and not arguments.config:
                raise FollowerError("replay needs a score and a recording: follower replay SCORE AUDIO")
            settings = settings_from(arguments, arguments.score)
            plans = plan_run(settings, arguments.audio)
            audio = stack.enter_context(Recording(arguments.audio))
            source = Blocks(audio.rate, audio.channels, audio.seconds, audio.blocks())
        realtime = arguments.realtime or settings.output.wants_viewer
        if not Run(settings, plans, stop, realtime).follow(Paced(source) if realtime else source):
            return 1
    return 0
