"""Get the parts and notes of a MIDI file from its events."""

import io
from collections import defaultdict
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from operator import attrgetter

from follower.errors import FollowerError
from follower.score.instruments import program_of
from follower.score.limits import Limit
from follower.score.midi.channels import ALL_OFF, Channel, Channels
from follower.score.midi.messages import (
    CONTROL,
    NOTE_OFF,
    NOTE_ON,
    PROGRAM,
    TEMPO,
    TRACK_NAME,
    Event,
    read_tracks,
)
from follower.score.model import Part
from follower.score.text import plain

UNRELEASED_QUARTERS = 4


@dataclass(frozen=True)
class MidiContent:
    """Times are in ticks. Tempo, metre and markers come from every track, in order of time."""

    title: str
    ticks_per_quarter: float
    parts: list[Part]
    notes: list[tuple[int, int, int, int]]  # start, end, pitch and part
    metas: list[Event]


def read_content(data: bytes) -> MidiContent:
    kind, division, tracks = read_tracks(data)
    Limit.NOTES.check(sum(_strikes(event) for track in tracks for event in track))
    # If negative: frames a second and ticks a frame. Such a file has no beats, so count 120 a minute.
    resolution = division if division > 0 else -(division >> 8) * (division & 0xFF) / 2
    if resolution == 0:
        raise FollowerError("the MIDI file is damaged: it has 0 ticks to a beat")
    if kind == 2 and len(tracks) > 1:
        raise FollowerError("this MIDI file of type 2 holds separate sequences; save it as type 0 or 1")
    others = (event for track in tracks for event in track if event.kind not in (NOTE_ON, NOTE_OFF))
    events = sorted(others, key=attrgetter("tick"))
    channels = Channels(events)
    names = [next((text_of(event) for event in track if event.kind == TRACK_NAME), "") for track in tracks]
    parts: list[Part] = []
    notes = []
    for name, track in zip(names, tracks, strict=True):
        programs = _programs(track, channels, name)
        indices: dict[Channel, int] = {}
        played = _notes(track, channels, round(UNRELEASED_QUARTERS * resolution))
        for start, end, pitch, channel in sorted(played, key=lambda note: note[1]):
            if channel not in indices:
                indices[channel] = len(parts)
                Limit.PARTS.check(len(parts) + 1)
                parts.append(Part(name or _instrument(programs[channel]), programs[channel]))
            notes.append((start, end, pitch, indices[channel]))
    metas = [event for event in events if event.kind < NOTE_OFF and (division > 0 or event.kind != TEMPO)]
    has_title = bool(tracks) and (len(tracks) == 1 or not any(map(_strikes, tracks[0])))
    return MidiContent(names[0] if has_title else "", resolution, parts, sorted(notes), metas)


def text_of(meta: Event) -> str:
    """The text of a meta event. MIDI names no encoding: UTF-8 is tried, then that of Windows."""
    try:
        return plain(meta.data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return plain(meta.data.decode("cp1252", errors="replace"))


def _instrument(program: int) -> str:
    with redirect_stdout(io.StringIO()):  # it is slow to import, and its fluidsynth prints when CI is set
        import pretty_midi
    return str(pretty_midi.program_to_instrument_name(program))


def _strikes(event: Event) -> bool:
    return event.kind == NOTE_ON and event.data[1] > 0


def _programs(track: list[Event], channels: Channels, name: str) -> dict[Channel, int]:
    """The program of each channel at its first pitched note: from its own track, another, or the name."""
    own: dict[Channel, int] = {}
    first: dict[Channel, int] = {}
    for event in track:
        channel = event.port, event.channel
        if event.kind == PROGRAM:
            own[channel] = event.data[0]
        elif channel not in first and _strikes(event) and not channels.plays_drums(channel, event.tick):
            program = own.get(channel, channels.program(channel, event.tick))
            first[channel] = program_of(name) if program is None else program
    return first


def _notes(track: list[Event], channels: Channels, longest: int) -> Iterator[tuple[int, int, int, Channel]]:
    """The start, end, pitch and channel of each pitched note. It ends before its key is struck again."""
    keys: defaultdict[tuple[Channel, int], list[Event]] = defaultdict(list)
    for event in track:
        if event.kind in (NOTE_ON, NOTE_OFF):
            keys[(event.port, event.channel), event.data[0]].append(event)
    own = Channels([event for event in track if event.kind == CONTROL and event.data[0] in ALL_OFF])
    for (channel, pitch), events in keys.items():
        release: int | None = None
        next_strike: int | None = None
        for event in reversed(events):
            tick = event.tick
            if not _strikes(event):
                release = tick if release is None else release
            elif tick != next_strike:
                # Another track may share the channel by chance, so it ends only what has no release.
                if release is None:
                    end = channels.next_stop(channel, tick) or tick + longest
                    end = end if next_strike is None else min(end, next_strike)
                else:
                    end = min(release, own.next_stop(channel, tick) or release)
                if not channels.plays_drums(channel, tick):
                    yield tick, max(end, tick + 1), pitch, channel
                release, next_strike = None, tick
