"""Follow a bundled piece in a synthesized performance. It runs in real time if anyone is watching."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from follower.cli.options import add_settings, given_options
from follower.config.reading import read_settings
from follower.config.settings import OutputSettings, PieceSettings
from follower.daemon.stopping import stop_on_signals
from follower.demo import SCORE_PATH
from follower.errors import FollowerError

if TYPE_CHECKING:
    from follower.inputs.recording import Samples

_RATE = 44100
_SHORT_PAGES = {"keep_breaks": True}  # or a large screen would hold the whole piece, and never turn


def configure(parser: ArgumentParser) -> None:
    pace = parser.add_mutually_exclusive_group()
    pace.add_argument("--realtime", action="store_true", help="take as long as the performance lasts")
    pace.add_argument("--fast", action="store_true", help="run at full speed")
    pace.add_argument("--sound", action="store_true", help="play the performance aloud")
    add_settings(parser, PieceSettings, OutputSettings)


def run(arguments: Namespace) -> int:
    with stop_on_signals() as stop:
        import numpy as np

        from follower.daemon.pieces import plan_run
        from follower.daemon.run import Run
        from follower.daemon.sources import Blocks, Paced
        from follower.demo.performance import demo_recording

        settings = read_settings(given_options(arguments) | _SHORT_PAGES, SCORE_PATH, arguments.config)
        plans, output = plan_run(settings), settings.output
        watched = sys.stdout.isatty() or output.wants_viewer or output.osc or output.apps or output.control
        realtime = not arguments.fast and bool(arguments.realtime or arguments.sound or watched)
        samples = np.concatenate(list(demo_recording(_RATE)))[:, None]
        print("This performance is synthesized, with rubato and a few slips.", flush=True)
        following = Run(settings, plans, stop, realtime)
        blocks = _aloud(samples, following.say) if arguments.sound else [samples]
        source = Blocks(_RATE, 1, len(samples) / _RATE, blocks)
        if not following.follow(Paced(source) if realtime else source):
            return 1
    return 0


def _aloud(samples: Samples, say: Callable[[str], None]) -> Iterator[Samples]:
    """Yield the samples, and start playing them at that moment."""
    from follower.inputs.devices import portaudio

    try:
        sounddevice = portaudio()
        try:
            sounddevice.play(samples, _RATE, latency=0.1)
        except sounddevice.PortAudioError:
            raise FollowerError("there is no loudspeaker") from None
    except FollowerError as error:
        say(f"Going on without sound: {error}.")
    yield samples
