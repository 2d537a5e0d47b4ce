"""List the audio inputs and the MIDI ports. --device and --midi-in take any part of a name."""

import sys
from argparse import ArgumentParser, Namespace

from follower._support.messages import counted, printable
from follower.errors import FollowerError


def configure(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> int:
    """It fails only if there is no input of either kind."""
    from follower._support.midi_ports import MissingExtra
    from follower.inputs.midi_keyboard import midi_inputs

    lines, problems = [], []
    try:
        lines += _audio()
    except FollowerError as error:
        problems.append(str(error))
    try:
        lines += [f"{port}  (MIDI, for --midi-in)" for port in midi_inputs()]
    except MissingExtra as error:
        problems.append(f"MIDI keyboards are not listed, as {error}")
    except FollowerError:
        pass  # a system without MIDI has no ports
    if not lines:
        raise FollowerError("; ".join(problems))
    print(*map(printable, lines), sep="\n")
    for problem in problems:
        print(f"follower: {printable(problem)}", file=sys.stderr)
    return 0


def _audio() -> list[str]:
    from follower.inputs.devices import inputs

    return [
        f"{name}  ({counted(channels, 'channel')}, {rate} Hz{', the default' * is_default})"
        for _, name, rate, channels, is_default in inputs()
    ]
