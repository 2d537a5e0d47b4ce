"""Get the notes of a MIDI file from pretty_midi, after mending what it would refuse, drop or misread."""

import io
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import mido

from follower.errors import FollowerError
from follower.score.instruments import program_of
from follower.score.limits import Limit
from follower.score.model import Part
from follower.score.text import plain

with redirect_stdout(io.StringIO()):  # it imports fluidsynth, which prints when CI is set
    import pretty_midi

Timed = tuple[int, Any]  # a tick and a mido message
TRACK_NAME, MARKER, TEMPO, METRE = 0x03, 0x06, 0x51, 0x58
UNRELEASED_QUARTERS = 4


@dataclass(frozen=True)
class MidiContent:
    """Times are in ticks. Tempo, metre and markers come from every track, in order of time."""

    title: str
    ticks_per_quarter: float
    parts: list[Part]
    notes: list[tuple[int, int, int, int]]  # start, end, pitch and part
    metas: list[Timed]


def read_content(data: bytes) -> MidiContent:
    file = _parse(data)
    tracks = [list(_timed(track)) for track in file.tracks]
    Limit.NOTES.check(sum(_strikes(message) for track in tracks for _, message in track))
    resolution = file.ticks_per_beat
    if resolution < 0:  # frames a second and ticks a frame; such a file has no beats, so count 120 a minute
        resolution = -(resolution >> 8) * (resolution & 0xFF) / 2
    if resolution == 0:
        raise FollowerError("the MIDI file is damaged: it has 0 ticks to a beat")
    if file.type == 2 and len(tracks) > 1:
        raise FollowerError("this MIDI file of type 2 holds separate sequences; save it as type 0 or 1")
    events = sorted((event for track in tracks for event in track if event[1].is_meta), key=itemgetter(0))
    metas = [event for event in events if file.ticks_per_beat > 0 or event[1].type != "set_tempo"]
    programs = {
        m.channel: m.program for track in tracks for _, m in track[::-1] if m.type == "program_change"
    }
    names = [plain(track.name) for track in file.tracks]
    mended = [
        _named(name, track, programs) + _released(track, round(UNRELEASED_QUARTERS * resolution))
        for name, track in zip(names, tracks, strict=True)
    ]
    has_title = bool(tracks) and (len(tracks) == 1 or not any(_strikes(m) for _, m in tracks[0]))
    return MidiContent(names[0] if has_title else "", resolution, *_notes(mended), metas)


def _parse(data: bytes) -> Any:
    try:
        with _lenient_metas():
            return mido.MidiFile(file=io.BytesIO(data), clip=True)
    except EOFError:
        raise FollowerError("the MIDI file is cut short") from None
    except (OSError, ValueError, LookupError, TypeError, struct.error) as error:
        raise FollowerError(f"the MIDI file is damaged ({plain(str(error))})") from None


@contextmanager
def _lenient_metas() -> Iterator[None]:
    """mido refuses a file over an invalid key signature, and loses the time before an unknown meta."""
    reader = mido.midifiles.midifiles
    strict = reader.build_meta_message

    def lenient(kind: int, data: list[int], delta: int = 0) -> Any:
        if kind == TRACK_NAME:
            return mido.MetaMessage("track_name", name=_text(bytes(data)), time=delta)
        if kind == MARKER:
            return mido.MetaMessage("marker", text=_text(bytes(data)), time=delta)
        return strict(kind, data, delta) if kind in (TEMPO, METRE) else mido.MetaMessage("text", time=delta)

    reader.build_meta_message = lenient
    try:
        yield
    finally:
        reader.build_meta_message = strict


def _text(data: bytes) -> str:
    """MIDI names no encoding. Today's programs write UTF-8, and older ones that of Windows."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _timed(track: list[Any]) -> Iterator[Timed]:
    tick = 0
    for message in track:
        tick += message.time
        yield tick, message


def _strikes(message: Any) -> bool:
    return bool(message.type == "note_on" and message.velocity)


def _named(name: str, track: list[Timed], programs: dict[int, int]) -> list[Timed]:
    """The program of each channel at its first note, even if only another track or the name tells it."""
    current: dict[int, int] = {}
    first: dict[int, int] = {}
    for _, message in track:
        if message.type == "program_change":
            current[message.channel] = message.program
        elif _strikes(message) and message.channel not in first:
            first[message.channel] = (programs | current).get(message.channel, program_of(name))
    changes = [mido.Message("program_change", channel=channel, program=first[channel]) for channel in first]
    return [(0, message) for message in (mido.MetaMessage("track_name", name=name), *changes)]


def _released(track: list[Timed], longest: int) -> list[Timed]:
    """The notes of a track, each with one release of its own before its key is struck again."""
    keys: defaultdict[tuple[int, int], list[Timed]] = defaultdict(list)
    for event in track:
        if event[1].type in ("note_on", "note_off"):
            keys[event[1].channel, event[1].note].append(event)
    notes = []
    for (channel, pitch), events in keys.items():
        release, next_strike = None, None
        for tick, message in reversed(events):
            if not _strikes(message):
                release = release or (tick, message)
            elif tick != next_strike:
                if release is None:
                    end = tick + longest if next_strike is None else min(tick + longest, next_strike)
                    release = end, mido.Message("note_off", channel=channel, note=pitch)
                notes += [(tick, message), (max(release[0], tick + 1), release[1])]
                release, next_strike = None, tick
    return sorted(notes, key=lambda event: (event[0], _strikes(event[1])))


def _notes(tracks: list[list[Timed]]) -> tuple[list[Part], list[tuple[int, int, int, int]]]:
    """pretty_midi keeps a number for every tick and refuses long files, so it gets only the ticks in use."""
    ticks = sorted({tick for track in tracks for tick, _ in track})
    ranks = {tick: rank for rank, tick in enumerate(ticks)}
    file = mido.MidiFile(ticks_per_beat=1)
    file.add_track().append(mido.MetaMessage("set_tempo", tempo=1_000_000))  # so that seconds are ranks
    for track in tracks:
        messages, before = file.add_track(), 0
        for tick, message in track:
            message.time, before = ranks[tick] - before, ranks[tick]
            messages.append(message)
    pitched = [
        player for player in pretty_midi.PrettyMIDI(mido_object=file).instruments if not player.is_drum
    ]
    Limit.PARTS.check(len(pitched))
    parts = [
        Part(player.name or pretty_midi.program_to_instrument_name(player.program), int(player.program))
        for player in pitched
    ]
    notes = [
        (ticks[round(note.start)], ticks[round(note.end)], note.pitch, part)
        for part, player in enumerate(pitched)
        for note in player.notes
    ]
    return parts, sorted(notes)
