"""A shorthand for writing small MusicXML and MIDI fixtures."""

import re
import struct

from follower.score.route import played_order

DIVISIONS = 12
OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline location="right"><repeat direction="backward"/></barline>'
FINAL = "<barline><bar-style>light-heavy</bar-style></barline>"
DOUBLE = "<barline><bar-style>light-light</bar-style></barline>"
ENDED = '<barline location="right"><ending number="" type="stop"/></barline>'


def note(name="C4", quarters=4, inside="", notations=""):
    """`name` is a pitch such as F#4, or r for a rest. A length of 0 makes a grace note."""
    body = "<rest/>"
    if name != "r":
        step, sign, octave = re.fullmatch(r"([A-G])([#b]?)(\d)", name).groups()
        alter = {"": "", "#": "<alter>1</alter>", "b": "<alter>-1</alter>"}[sign]
        body = f"<pitch><step>{step}</step>{alter}<octave>{octave}</octave></pitch>"
    length = f"<duration>{round(quarters * DIVISIONS)}</duration>" if quarters else "<grace/>"
    return f"<note>{body}{length}{inside}{notations and f'<notations>{notations}</notations>'}</note>"


BAR = note()


def backup(quarters):
    return f"<backup><duration>{quarters * DIVISIONS}</duration></backup>"


def direction(content, sound=""):
    return f"<direction><direction-type>{content}</direction-type>{sound and f'<sound {sound}/>'}</direction>"


def words(text, sound=""):
    return direction(f"<words>{text}</words>", sound)


def mark(text):
    return direction(f"<rehearsal>{text}</rehearsal>")


def ending(passes):
    return f'<barline location="left"><ending number="{passes}" type="start"/></barline>'


def attributes(content):
    return f"<attributes>{content}</attributes>"


def metre(beats, unit):
    return attributes(f"<time><beats>{beats}</beats><beat-type>{unit}</beat-type></time>")


def musicxml(*parts, numbers=None, entries=None, header=""):
    """Each part is a list with the content of each of its bars."""
    entries = entries or ["<part-name>Piano</part-name>"] * len(parts)
    listed = "".join(f'<score-part id="P{i}">{entry}</score-part>' for i, entry in enumerate(entries, 1))
    body = ""
    for index, (first, *others) in enumerate(parts, 1):
        bars = [attributes(f"<divisions>{DIVISIONS}</divisions>") + first, *others]
        numbered = zip(numbers or range(1, len(bars) + 1), bars, strict=False)
        measures = "".join(f'<measure number="{number}">{bar}</measure>' for number, bar in numbered)
        body += f'<part id="P{index}">{measures}</part>'
    return f"<score-partwise>{header}<part-list>{listed}</part-list>{body}</score-partwise>"


def onsets(score):
    return [(note.start, note.pitch) for note in score.notes]


def route_of(score, route=None):
    """The written bars as they are played, like "1-4 1-2 5"."""
    spans = [(score.bar_at(start), score.bar_before(end)) for start, end in played_order(score, route)]
    return " ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)


def midi(*tracks, kind=1, resolution=480):
    """Each track is a list of (tick, bytes of one event)."""
    data = b"MThd" + struct.pack(">IHHH", 6, kind, len(tracks), resolution)
    for track in tracks:
        body, now = bytearray(), 0
        for tick, event in sorted(track, key=lambda event: event[0]):
            delta, now = tick - now, tick
            body += bytes(delta >> shift & 0x7F | 0x80 for shift in (21, 14, 7) if delta >> shift)
            body += bytes([delta & 0x7F]) + event
        body += b"\0" + meta(0x2F, b"")
        data += b"MTrk" + struct.pack(">I", len(body)) + body
    return data


def meta(kind, data):
    return bytes([0xFF, kind, len(data)]) + data


def played(tick, pitch, ticks=480, channel=0):
    return [(tick, bytes([0x90 | channel, pitch, 80])), (tick + ticks, bytes([0x80 | channel, pitch, 0]))]
