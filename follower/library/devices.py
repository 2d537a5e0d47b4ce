"""The inputs to choose from. They are listed in a child process, as PortAudio scans them only once."""

import json
import subprocess
from contextlib import suppress

from follower._support import children
from follower.errors import FollowerError
from follower.library.records import Record

_PATIENCE_SECONDS = 15


def list_inputs() -> Record:
    """The names of the `microphones` and `keyboards`, and the `problem` if there is no microphone."""
    command, environment = children.own_program(__name__)
    child = children.start(command, env=environment, stdout=subprocess.PIPE)
    try:
        found: Record = json.loads(child.communicate(timeout=_PATIENCE_SECONDS)[0].splitlines()[-1])
    except subprocess.TimeoutExpired, ValueError, IndexError:
        children.kill(child)
        raise FollowerError("the sound system does not answer") from None
    return found


def _main() -> None:
    from follower.inputs.devices import inputs
    from follower.inputs.midi_keyboard import midi_inputs

    found: Record = {"microphones": [], "keyboards": [], "problem": ""}
    try:
        found["microphones"] = [device.name for device in inputs()]
    except FollowerError as error:
        found["problem"] = str(error)
    with suppress(FollowerError):  # a system without MIDI has no ports
        found["keyboards"] = list(midi_inputs())
    print(json.dumps(found))


if __name__ == "__main__":
    _main()
