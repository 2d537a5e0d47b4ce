"""Follow the microphone or a MIDI keyboard, until Ctrl-C or SIGTERM."""

from argparse import ArgumentParser, Namespace
from collections.abc import Container
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from follower.cli.options import SCORE_HELP, add_settings, given_options, settings_from
from follower.config.settings import InputSettings, OutputSettings, PieceSettings
from follower.daemon.stopping import stop_on_signals
from follower.errors import FollowerError

if TYPE_CHECKING:
    from follower.daemon.live_input import LiveInput
    from follower.daemon.live_midi import LiveMidi


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("score", metavar="SCORE", type=Path, nargs="?", help=SCORE_HELP)
    add_settings(parser, PieceSettings, InputSettings, OutputSettings)


def run(arguments: Namespace) -> int:
    with stop_on_signals() as stop:
        from follower.daemon.awake import staying_awake
        from follower.daemon.pieces import plan_run
        from follower.daemon.run import Run
        from follower.daemon.viewing import Viewing

        settings = settings_from(arguments, arguments.score)
        with (
            _open_input(settings.input, given_options(arguments)) as source,
            closing(Viewing(settings.output)) as viewing,
        ):
            plans = plan_run(settings, progress=viewing.reading(settings))
            following = Run(settings, plans, stop, realtime=True, live=True, viewing=viewing)
            with staying_awake(following.say):
                following.follow(source)
    return 0


def _open_input(settings: InputSettings, given: Container[str]) -> LiveInput | LiveMidi:
    """An option for the microphone overrides a config's keyboard, as options override all else."""
    for_sound = next((name for name in ("device", "channels") if name in given), None)
    if for_sound and "midi_in" in given:
        raise FollowerError(f"--{for_sound} is for a microphone, and --midi-in for a keyboard: give only one")
    if settings.midi_in is not None and not for_sound:
        from follower.daemon.live_midi import LiveMidi

        return LiveMidi(settings.midi_in)
    from follower.daemon.live_input import LiveInput

    return LiveInput(settings)
