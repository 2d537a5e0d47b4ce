"""Write a score as plain MusicXML: notes, ties and chord symbols, with no repeats or ornaments."""

from itertools import groupby
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

DIVISIONS = 10080  # of a quarter; holds 3, 5, 7, 9 and 32 notes exactly
STEPS = "CCDDEFFGGAAB"
CHORD_KINDS = {
    "major": (0, 4, 7),
    "minor": (0, 3, 7),
    "dominant": (0, 4, 7, 10),
    "diminished": (0, 3, 6),
}


def write_musicxml(score, path, chords=()):
    """Write `score` to `path`. `chords` are (start in quarters, root pitch class, kind), over part 0."""
    root = Element("score-partwise", version="4.0")
    _add(root, "movement-title", score.title)
    listed = _add(root, "part-list")
    for index, part in enumerate(score.parts):
        name = f"P{index + 1}"
        entry = _add(listed, "score-part", id=name)
        _add(entry, "part-name", part.name)
        _add(_add(entry, "score-instrument", id=f"{name}-I"), "instrument-name", part.name)
        _add(_add(entry, "midi-instrument", id=f"{name}-I"), "midi-program", part.program + 1)
        notes = [note for note in score.notes if note.part == index]
        _write_part(_add(root, "part", id=name), score, notes, chords if index == 0 else ())
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _write_part(element, score, notes, chords):
    spans = [(_ticks(note.start), _ticks(note.end), note.pitch) for note in notes]
    metre = None
    for bar in score.bars:
        measure = _add(element, "measure", number=bar.number)
        if bar.metre != metre:
            attributes = _add(measure, "attributes")
            _add(attributes, "divisions", DIVISIONS)
            time = _add(attributes, "time")
            _add(time, "beats", bar.metre[0])
            _add(time, "beat-type", bar.metre[1])
        if metre is None:
            _add(measure, "sound", tempo=f"{score.tempos[0][1]:.0f}")
        metre = bar.metre
        _write_bar(measure, _ticks(bar.start), _ticks(bar.end), spans, chords)


def _write_bar(measure, first, last, spans, chords):
    now = first
    for start, root, kind in chords:
        if first <= _ticks(start) < last:
            now = _move(measure, now, _ticks(start))
            harmony = _add(measure, "harmony")
            _spell(_add(harmony, "root"), root, "root-")
            _add(harmony, "kind", kind)
    inside = sorted(
        (max(start, first), min(end, last), pitch, start < first, end > last)
        for start, end, pitch in spans
        if start < last and end > first
    )
    if not inside:
        _move(measure, now, first)
        rest = _add(measure, "note")
        _add(rest, "rest", measure="yes")
        _add(rest, "duration", last - first)
        return
    voice_ends = {}
    for (start, end), chord in groupby(inside, key=lambda span: span[:2]):
        voice = next(voice for voice in range(1, 99) if voice_ends.get(voice, first) <= start)
        _move(measure, now, start)
        now = voice_ends[voice] = end
        for order, (_, _, pitch, tied_from, tied_on) in enumerate(chord):
            note = _add(measure, "note")
            if order:
                _add(note, "chord")
            spelled = _add(note, "pitch")
            _spell(spelled, pitch % 12)
            _add(spelled, "octave", pitch // 12 - 1)
            _add(note, "duration", end - start)
            for tie in ["stop"] * tied_from + ["start"] * tied_on:
                _add(note, "tie", type=tie)
            _add(note, "voice", voice)
    _move(measure, now, last)


def _move(measure, now, to):
    if to != now:
        _add(_add(measure, "forward" if to > now else "backup"), "duration", abs(to - now))
    return to


def _spell(element, pitch_class, prefix=""):
    step = STEPS[pitch_class]
    _add(element, f"{prefix}step", step)
    _add(element, f"{prefix}alter", pitch_class - STEPS.index(step))


def _ticks(quarters):
    return round(quarters * DIVISIONS)


def _add(parent, tag, text=None, **attributes):
    child = SubElement(parent, tag, attributes)
    child.text = None if text is None else str(text)
    return child
