"""Follow a recording, at full speed or in real time. A recorded run or a folder of cases needs no SCORE."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from follower.commands import review
from follower.commands.options import add_settings, settings_from
from follower.config.settings import OutputSettings, PieceSettings
from follower.daemon.stopping import stop_on_signals
from follower.errors import FollowerError

if TYPE_CHECKING:
    from follower.alignment.track import Track
    from follower.audio.recording import Samples
    from follower.daemon.pieces import Plan


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("score", metavar="SCORE", type=Path, nargs="?", help="MusicXML, MIDI or a set list")
    parser.add_argument("audio", metavar="AUDIO", type=Path, help="an audio file, or a folder")
    parser.add_argument("--realtime", action="store_true", help="take as long as the recording lasts")
    add_settings(parser, PieceSettings, OutputSettings)
    review.add_review(parser)


def run(arguments: Namespace) -> int:
    if review.holds_cases(arguments):
        return review.measure_cases(arguments, _track)
    afterwards = track = None
    with stop_on_signals() as stop, ExitStack() as stack, review.keeping_json_clean(arguments):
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
            inputs = list(recorded.folder.iterdir())
            plans = plan_run(settings, *inputs)
        else:
            if not arguments.score and not arguments.config:
                raise FollowerError("replay needs a score and a recording: follower replay SCORE AUDIO")
            settings = settings_from(arguments, arguments.score)
            inputs = [arguments.audio]
            plans = plan_run(settings, *inputs)
            audio = stack.enter_context(Recording(arguments.audio))
            source = Blocks(audio.rate, audio.channels, audio.seconds, audio.blocks())
        if review.wants_review(arguments):
            from follower.alignment.track import Track

            afterwards, track = review.Review(arguments, settings, plans, inputs), Track()
        realtime = arguments.realtime or settings.output.wants_viewer
        if not Run(settings, plans, stop, realtime).follow(Paced(source) if realtime else source, track):
            return 1
    if stop.asked and arguments.truth:
        return review.INTERRUPTED  # figures for a part of the recording must not pass for the whole
    if afterwards and track and stop.running:
        return afterwards.finish(track, partial(_sound, arguments.audio))
    return 0


def _sound(audio: Path) -> Iterator[tuple[int, Samples]]:
    import numpy as np

    from follower.alignment.exports.mixdown import file_blocks
    from follower.daemon.journal import RecordedRun
    from follower.daemon.steps import Opened

    if not audio.is_dir():
        yield from file_blocks(audio)
        return
    for step in RecordedRun(audio).steps():
        if isinstance(step, Opened):
            rate = step.rate
        elif isinstance(step, np.ndarray):
            yield rate, step


def _track(plan: Plan, audio: Path) -> Track:
    from follower.alignment.track import Track
    from follower.audio.recording import Recording

    with Recording(audio) as recording:
        follower = plan.follower(recording.rate)
        return Track(position for block in recording.blocks() for position in follower.feed(block))
