"""List the audio inputs. --device takes any part of a name."""

from argparse import ArgumentParser, Namespace

from follower._support.messages import counted, printable
from follower.inputs.devices import inputs


def configure(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> int:
    for device in inputs():
        form = f"{counted(device.channels, 'channel')}, {device.rate} Hz"
        print(f"{printable(device.name)}  ({form}{', the default' * device.is_default})")
    return 0
