"""The score as a MIDI file with the timing and loudness of the performance."""

from collections import defaultdict
from pathlib import Path

import mido

from follower._support.overwriting import writing_output
from follower.alignment.result import Alignment
from follower.reference.synthesis import Sounded
from follower.score.names import bar_name

_TICKS_PER_SECOND = 1000
_TEMPO = 500_000  # microseconds a quarter
_CHANNELS = [channel for channel in range(16) if channel != 9]  # the tenth is for drums

Timed = tuple[float, mido.Message | mido.MetaMessage]


def sounded_parts(alignment: Alignment) -> dict[int, list[Sounded]]:
    """The notes of each part in the key that was played. Each ends before its pitch is struck again."""
    keys: dict[tuple[int, int], list[Sounded]] = defaultdict(list)
    for (note, _, start, end, _), heard in alignment.heard_notes():
        if not 0 <= (pitch := note.pitch + alignment.transpose) <= 127:
            continue
        strokes = keys[note.part, pitch]
        if strokes and start - strokes[-1].start_s < 2 / _TICKS_PER_SECOND:  # two voices in unison
            end = max(end, strokes.pop().end_s)
        elif strokes and strokes[-1].end_s > start:
            strokes[-1] = strokes[-1]._replace(end_s=start)
        strokes.append(Sounded(start, end, pitch, heard.velocity, alignment.score.parts[note.part].program))
    parts: dict[int, list[Sounded]] = defaultdict(list)
    for (part, _), strokes in sorted(keys.items()):
        parts[part] += strokes
    return parts


def write_midi(path: Path, alignment: Alignment) -> None:
    score, parts = alignment.score, sounded_parts(alignment)
    file = mido.MidiFile(ticks_per_beat=_TICKS_PER_SECOND * _TEMPO // 10**6, charset="utf-8")
    markers = [
        (played.start, mido.MetaMessage("marker", text=f"bar {bar_name(score, played.bar)}"))
        for played in alignment.bars()
    ]
    file.tracks.append(_track(score.title, [(0, mido.MetaMessage("set_tempo", tempo=_TEMPO)), *markers]))
    programs = list(dict.fromkeys(score.parts[part].program for part in parts))
    for index, (part, notes) in enumerate(parts.items()):
        program = score.parts[part].program
        # With more parts than channels, those on the same instrument share one.
        channel = _CHANNELS[
            (index if len(parts) <= len(_CHANNELS) else programs.index(program)) % len(_CHANNELS)
        ]
        messages: list[Timed] = [(0, mido.Message("program_change", channel=channel, program=program))]
        messages += [(n.end_s, mido.Message("note_off", channel=channel, note=n.pitch)) for n in notes]
        messages += [
            (n.start_s, mido.Message("note_on", channel=channel, note=n.pitch, velocity=n.velocity))
            for n in notes
        ]
        file.tracks.append(_track(score.parts[part].name, messages))
    with writing_output(path, "midi") as draft:
        file.save(draft)


def _track(name: str, messages: list[Timed]) -> mido.MidiTrack:
    """Messages of the same tick keep their order."""
    track, now = mido.MidiTrack([mido.MetaMessage("track_name", name=name)]), 0
    ticked = ((round(seconds * _TICKS_PER_SECOND), message) for seconds, message in messages)
    for tick, message in sorted(ticked, key=lambda entry: entry[0]):
        message.time, now = tick - now, tick
        track.append(message)
    return track
