"""Put the parts of a MusicXML file together as one Score."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from follower.score.instruments import PIANO, program_of
from follower.score.limits import Limit
from follower.score.model import Bar, Note, Part, Score
from follower.score.musicxml import document
from follower.score.musicxml.bars import BAR_END, WrittenBar, line_up
from follower.score.musicxml.chords import harmonies
from follower.score.musicxml.doubling import without_doubling
from follower.score.musicxml.jumps import find_jumps
from follower.score.musicxml.notes import place, sounding_notes
from follower.score.musicxml.part import PartReader
from follower.score.musicxml.sign_map import Signs
from follower.score.musicxml.signs import JUMP_SIGNS, Kind, Sign
from follower.score.text import plain

HEADINGS = (Kind.CODA, Kind.CODA_HEADING, Kind.TRIO, Kind.OPENING)
NEW_SECTION = (Kind.NEW_TEMPO, Kind.DOUBLE_BAR, Kind.FINAL_BAR, Kind.TRIO, Kind.OPENING, Kind.CODA_HEADING)


def read_musicxml(data: bytes) -> Score:
    header, readers = _read_parts(data)
    written, lengths, part_starts = line_up([reader.bars for reader in readers])
    bars = _bars(written, lengths)
    starts = [bar.start for bar in bars]
    signs = sorted(_placed_signs(written, bars), key=lambda placed: placed[0])
    movements = [bar.start for before, bar in pairwise(bars) if bar.movement != before.movement]
    length = place(starts, -1, bars[-1].length) if bars else 0.0
    jumps = find_jumps(Signs(signs, [*starts, length], movements))
    parts = tuple(reader.part for reader in readers)
    notes = [
        note
        for index, reader in enumerate(readers)
        for note in sounding_notes(reader.notes(), part_starts[index], index, jumps)
    ]
    tablatures = {(index, staff) for index, reader in enumerate(readers) for staff in reader.tablatures}
    notes = without_doubling(notes, tablatures, parts)
    Limit.NOTES.check(len(notes))
    notes.sort(key=lambda note: (note.start, -note.grace, note.part, note.pitch))
    sections = {at for at, sign in signs if sign.kind in NEW_SECTION and 0 < at < length}
    symbols = [
        (place(own_starts, bar, offset), chord)
        for reader, own_starts in zip(readers, part_starts, strict=True)
        for bar, offset, chord in reader.chords
    ]
    return Score(
        title=_title(header),
        parts=parts,
        bars=tuple(bars),
        notes=tuple(notes),
        jumps=jumps,
        fermatas=_fermatas(written, [*starts, length], signs, notes),
        tempos=tuple({at: sign.numbers[0] for at, sign in signs if sign.kind is Kind.TEMPO}.items()),
        sections=tuple(sorted(sections.union(movements))),
        harmonies=harmonies(symbols, [*movements, length]),
    )


def _read_parts(data: bytes) -> tuple[Element, list[PartReader]]:
    header = Element("header")
    readers: dict[str, PartReader] = {}
    note_count = bar_count = 0
    for key, element in document.stream(data):
        if key is None:
            header.append(element)
            continue
        if key not in readers:
            Limit.PARTS.check(len(readers) + 1)
            entry = next((entry for entry in header.iter("score-part") if entry.get("id", "") == key), None)
            readers[key] = PartReader(_part(key, entry, len(readers)))
        note_count -= readers[key].note_count
        readers[key].read(element)
        note_count += readers[key].note_count
        bar_count += 1
        Limit.NOTES.check(note_count)
        Limit.PART_BARS.check(bar_count)
    return header, list(readers.values())


def _title(header: Element) -> str:
    names = [plain(header.findtext("work/work-title")), plain(header.findtext("movement-title"))]
    printed = plain(header.findtext("credit[credit-type='title']/credit-words"))
    return ": ".join(dict.fromkeys(filter(None, names))) or printed


def _part(key: str, entry: Element | None, index: int) -> Part:
    entry = Element("score-part") if entry is None else entry
    name = plain(entry.findtext("part-name"))
    instrument = plain(entry.findtext("score-instrument/instrument-name"))
    stated = plain(entry.findtext("midi-instrument/midi-program"))
    program = int(stated) - 1 if stated.isdecimal() and 1 <= int(stated) <= 128 else PIANO
    if program == PIANO:  # which is also what programs write when nobody chose a sound
        sound = plain(entry.findtext("score-instrument/instrument-sound"))
        program = program_of(sound, name, instrument)
    return Part(name or instrument or f"Part {index + 1}", program, key)


def _bars(written: list[WrittenBar], lengths: list[float]) -> list[Bar]:
    bars = []
    restarts = _restarts(written, lengths)
    start, metre, movement = 0.0, (4, 4), 1
    for index, (bar, length) in enumerate(zip(written, lengths, strict=True)):
        metre = bar.metre or metre
        movement += index in restarts
        marks = dict.fromkeys(sign.text for _, sign in bar.signs if sign.kind is Kind.MARK)
        heading = _heading(bar) if index == 0 or index in restarts else ""
        at = round(start, 9)
        bars.append(Bar(bar.printed, at, length, metre, movement, tuple(marks), bar.starts_page, heading))
        start += length
    Limit.QUARTERS.check(start)
    return bars


def _heading(bar: WrittenBar) -> str:
    """The tempo or dance that is named over a movement's first bar, without a number before it."""
    texts = (sign.text for _, sign in bar.signs if sign.kind in (Kind.OPENING, Kind.NEW_TEMPO))
    return re.sub(r"^(?:[IVX]+|\d+)[.)]? ", "", next(filter(None, texts), ""))


def _restarts(written: list[WrittenBar], lengths: list[float]) -> set[int]:
    """The bars that begin a new movement: those from which the numbers count up from 0 or 1 again."""
    numbered = [(index, int(bar.printed)) for index, bar in enumerate(written) if bar.printed.isdecimal()]
    restarts = set()
    highest = 0
    for order, (index, count) in enumerate(numbered):
        following = numbered[order + 1][1] if order + 1 < len(numbered) else 2
        if count <= 1 < highest and following == count + 1:
            before = written[index - 1]
            closed = any(offset == BAR_END for offset, _ in before.signs)
            has_pickup = not before.printed.isdecimal() and not closed and lengths[index - 1] < lengths[index]
            restarts.add(index - 1 if has_pickup else index)
            highest = 0
        highest = max(highest, count)
    return restarts


def _placed_signs(written: list[WrittenBar], bars: list[Bar]) -> Iterator[tuple[float, Sign]]:
    """Each sign with its place in quarters. Signs printed near a barline are moved onto it."""
    edges = [bar.start for bar in bars] + [round(bar.end, 9) for bar in bars[-1:]]
    for index, (source, bar) in enumerate(zip(written, bars, strict=True)):
        barlines = [0.0, *sorted(set(source.inner_barlines)), bar.length]
        is_new_metre = index > 0 and bar.metre != bars[index - 1].metre
        if is_new_metre and any(sign.kind is Kind.NEW_TEMPO for _, sign in source.signs):
            yield bar.start, Sign(Kind.OPENING)
        for offset, sign in source.signs:
            opens = offset == 0 and (index == 0 or bar.movement != bars[index - 1].movement)
            if opens and sign.only_words and sign.kind in (Kind.DA_CAPO, Kind.DAL_SEGNO):
                continue  # a title, such as "Aria da capo"
            if sign.kind in JUMP_SIGNS:
                offset = next((line for line in barlines[1:] if line >= offset), bar.length)
            elif sign.kind in HEADINGS and offset < bar.length:
                offset = min((abs(line - offset), line) for line in barlines)[1]
            yield edges[index + 1] if offset >= bar.length else place(edges, index, offset), sign


def _fermatas(
    written: list[WrittenBar], edges: list[float], signs: list[tuple[float, Sign]], notes: list[Note]
) -> tuple[tuple[float, float], ...]:
    """The start and end of each fermata. Of held notes that overlap, the last to begin counts."""
    spans = [
        (
            place(edges, index, offset),
            edges[index + 1] if length == BAR_END else place(edges, index, offset + length),
        )
        for index, bar in enumerate(written)
        for offset, length in bar.fermatas
        if length > 0
    ]
    for at, sign in signs:
        if sign.kind is Kind.BARLINE_FERMATA and (before := bisect_left(notes, at, key=lambda n: n.start)):
            spans.append((notes[before - 1].start, at))
    holds: list[tuple[float, float]] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if holds and start < holds[-1][1]:
            holds.pop()
        holds.append((start, end))
    return tuple(holds)
