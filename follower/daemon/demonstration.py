"""The bundled piece's synthesized performance, as a source."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from follower.daemon.sources import Blocks
from follower.demo.performance import demo_recording
from follower.errors import FollowerError
from follower.inputs.devices import portaudio
from follower.inputs.recording import Samples

_RATE = 44100


def demo_source(say: Callable[[str], None], aloud: bool) -> Blocks:
    """If it cannot be played `aloud`, `say` is told why."""
    samples = np.concatenate(list(demo_recording(_RATE)))[:, None]
    return Blocks(_RATE, 1, len(samples) / _RATE, _aloud(samples, say) if aloud else [samples])


def _aloud(samples: Samples, say: Callable[[str], None]) -> Iterator[Samples]:
    """Yield the samples, and play them from that moment until the run lets go of them."""
    try:
        sounddevice = portaudio()
        try:
            sounddevice.play(samples, _RATE, latency=0.1)
        except sounddevice.PortAudioError:
            raise FollowerError("there is no loudspeaker") from None
    except FollowerError as error:
        say(f"Going on without sound: {error}.")
        yield samples
        return
    try:
        yield samples
    finally:
        with suppress(sounddevice.PortAudioError):
            sounddevice.stop()
