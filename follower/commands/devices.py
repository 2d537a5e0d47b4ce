"""List the audio inputs. --device takes any part of a name."""

from argparse import ArgumentParser, Namespace

from follower.audio.devices import inputs
from follower.files import printable


def configure(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> int:
    for device in inputs():
        form = f"{device.channels} channel{'s' * (device.channels != 1)}, {device.rate} Hz"
        print(f"{printable(device.name)}  ({form}{', the default' * device.is_default})")
    return 0
