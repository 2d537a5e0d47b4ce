"""The audio inputs that PortAudio knows."""

from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple

from follower._support.system import missing
from follower.errors import FollowerError

_VIRTUAL_CHANNELS = 32  # ALSA's sound servers claim this many or more, and fill them with copies


class Device(NamedTuple):
    number: int  # changes whenever something is plugged in
    name: str
    rate: int
    channels: int
    is_default: bool


def portaudio() -> ModuleType:
    """Importing sounddevice starts PortAudio."""
    try:
        import sounddevice
    except OSError:
        raise FollowerError(missing("PortAudio")) from None
    except Exception as error:  # its own error class cannot be imported when starting fails
        raise FollowerError(f"cannot start the sound system: {error}") from None
    module: ModuleType = sounddevice
    return module


def inputs() -> list[Device]:
    """Raises FollowerError if there is none."""
    sounddevice = portaudio()
    default = sounddevice.default.device[0]
    found = [
        Device(number, info["name"], round(info["default_samplerate"]), channels, number == default)
        for number, info in enumerate(sounddevice.query_devices())
        if (channels := info["max_input_channels"])
    ]
    if not found:
        raise FollowerError("there is no audio input device: plug in a microphone")
    return found


def choose(devices: Sequence[Device], name: str | None, channels: int | None) -> Device:
    """The default device, or the one with `name` in its name, with the number of channels to open."""
    if name is None:
        found = [max(devices, key=lambda device: device.is_default)]
    else:
        found = [device for device in devices if name.casefold() == device.name.casefold()][:1]
        found = found or [device for device in devices if name.casefold() in device.name.casefold()]
    if len(found) != 1:
        names = "; ".join(device.name for device in found or devices)
        raise FollowerError(f"{'several inputs match' if found else 'no input matches'} {name!r}: {names}")
    device = found[0]
    if channels and channels > device.channels:
        raise FollowerError(f"{device.name} has {device.channels} channels, not {channels}")
    usual = device.channels if device.channels < _VIRTUAL_CHANNELS else 2
    return device._replace(channels=channels or usual)
