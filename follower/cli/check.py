"""Do a sound check: level, clipping, noise and tuning, of the microphone or of the start of a recording."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from follower._support.messages import printable
from follower.cli.options import add_settings, given_options
from follower.config import values
from follower.config.reading import read_run_settings
from follower.config.settings import InputSettings
from follower.config.values import CHECK_SECONDS, QUIET_SHARE
from follower.errors import FollowerError

if TYPE_CHECKING:
    from follower.inputs.recording import Samples


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("audio", metavar="AUDIO", type=Path, nargs="?", help="in place of the microphone")
    parser.add_argument("--seconds", default=CHECK_SECONDS, help="how long to listen (default %(default)s)")
    add_settings(parser, InputSettings, only=("device", "channels"))


def run(arguments: Namespace) -> int:
    try:
        seconds = values.number(1, 120)(arguments.seconds)
    except ValueError as error:
        raise FollowerError(f"--seconds {error}") from None
    settings = read_run_settings(given_options(arguments), arguments.config).input
    samples, rate = _read(arguments.audio, seconds) if arguments.audio else _listen(settings, seconds)

    from follower.inputs.soundcheck import assess

    findings = assess(samples, rate)
    for finding in findings:
        print(f"{finding.topic:<10}{finding.reading}")
    print("", *([finding.advice for finding in findings if finding.advice] or ["All is well."]), sep="\n")
    return 0


def _read(path: Path, seconds: float) -> tuple[Samples, int]:
    from follower.inputs.recording import Recording

    with Recording(path) as audio:
        return next(audio.blocks(round(seconds * audio.rate))), audio.rate


def _listen(settings: InputSettings, seconds: float) -> tuple[Samples, int]:
    import numpy as np

    from follower.inputs.microphone import Microphone

    blocks, count = [], 0
    with Microphone(settings.device, settings.channels) as microphone:
        device = microphone.wait_for_device()
        microphone.start()
        print(f"Listening to {printable(device.name)} at {device.rate} Hz.")
        for prompt, share in (("Stay quiet...", QUIET_SHARE), ("Now play your loudest passage...", 1)):
            print(prompt, flush=True)
            while count < share * seconds * device.rate:
                if (block := microphone.read(0.1)) is not None:
                    blocks.append(block)
                    count += len(block)
    print()
    return np.concatenate(blocks), device.rate
