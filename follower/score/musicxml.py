"""Put the parts of a MusicXML file together as one Score."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from follower.score import document
from follower.score.instruments import PIANO, program_of
from follower.score.jumps import find_jumps
from follower.score.limits import Limit
from follower.score.model import Bar, Note, Part, Score, quarters_in
from follower.score.notes import place, sounding_notes
from follower.score.part import BAR_END, PartReader, WrittenBar
from follower.score.sign_map import Signs
from follower.score.signs import Kind, Sign
from follower.score.text import plain

LEAPS = (Kind.DA_CAPO, Kind.DAL_SEGNO, Kind.TO_CODA, Kind.FINE)
HEADINGS = (Kind.CODA, Kind.CODA_HEADING, Kind.TRIO, Kind.OPENING)
NEW_SECTION = (Kind.NEW_TEMPO, Kind.DOUBLE_BAR, Kind.FINAL_BAR, Kind.TRIO, Kind.OPENING, Kind.CODA_HEADING)


def read_musicxml(data: bytes) -> Score:
    header = Element("header")
    written: list[WrittenBar] = []
    readers: dict[str, PartReader] = {}
    note_count = 0
    for part, element in document.stream(data):
        if part is None:
            header.append(element)
            continue
        if part not in readers:
            Limit.PARTS.check(len(readers) + 1)
            readers[part] = PartReader(written)
        note_count -= readers[part].note_count
        readers[part].read(element)
        note_count += readers[part].note_count
        Limit.NOTES.check(note_count)

    bars = _bars(written)
    starts = [bar.start for bar in bars]
    signs = sorted(_placed_signs(written, bars), key=lambda placed: placed[0])
    movements = [bar.start for before, bar in pairwise(bars) if bar.movement != before.movement]
    length = place(starts, -1, bars[-1].length) if bars else 0.0
    jumps = find_jumps(Signs(signs, [*starts, length], movements))
    notes = [
        note
        for index, reader in enumerate(readers.values())
        for note in sounding_notes(reader.notes(), starts, index, jumps)
    ]
    notes.sort(key=lambda note: (note.start, -note.grace, note.part, note.pitch))
    sections = {at for at, sign in signs if sign.kind in NEW_SECTION and 0 < at < length}
    entries = {entry.get("id", ""): entry for entry in header.iter("score-part")}
    return Score(
        title=_title(header),
        parts=tuple(_part(key, entries.get(key), index) for index, key in enumerate(readers)),
        bars=tuple(bars),
        notes=tuple(notes),
        jumps=jumps,
        fermatas=_fermatas(written, starts, signs, notes),
        tempos=tuple({at: sign.numbers[0] for at, sign in signs if sign.kind is Kind.TEMPO}.items()),
        sections=tuple(sorted(sections.union(movements))),
    )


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


def _bars(written: list[WrittenBar]) -> list[Bar]:
    bars = []
    restarts = _restarts(written)
    start, metre, movement = 0.0, (4, 4), 1
    for index, bar in enumerate(written):
        metre = bar.metre or metre
        movement += index in restarts
        length = bar.length if bar.length > 1e-3 else quarters_in(metre)
        marks = dict.fromkeys(sign.text for _, sign in bar.signs if sign.kind is Kind.MARK)
        bars.append(Bar(bar.number, round(start, 9), length, metre, movement, tuple(marks), bar.starts_page))
        start += length
    Limit.QUARTERS.check(start)
    return bars


def _restarts(written: list[WrittenBar]) -> set[int]:
    """The bars that begin a new movement: those from which the numbers count up from 0 or 1 again."""
    numbered = [(index, int(bar.number)) for index, bar in enumerate(written) if bar.number.isdecimal()]
    restarts = set()
    highest = 0
    for order, (index, count) in enumerate(numbered):
        following = numbered[order + 1][1] if order + 1 < len(numbered) else 2
        if count <= 1 < highest and following == count + 1:
            before = written[index - 1]
            closed = any(offset == BAR_END for offset, _ in before.signs)
            has_pickup = (
                not before.number.isdecimal() and not closed and before.length < written[index].length
            )
            restarts.add(index - 1 if has_pickup else index)
            highest = 0
        highest = max(highest, count)
    return restarts


def _placed_signs(written: list[WrittenBar], bars: list[Bar]) -> Iterator[tuple[float, Sign]]:
    """Words and signs stand near the barline that they mean, wherever there was room for them."""
    edges = [bar.start for bar in bars] + [round(bar.end, 9) for bar in bars[-1:]]
    for index, (source, bar) in enumerate(zip(written, bars, strict=True)):
        barlines = [0.0, *sorted(source.inner_barlines), bar.length]
        is_new_metre = index > 0 and bar.metre != bars[index - 1].metre
        if is_new_metre and any(sign.kind is Kind.NEW_TEMPO for _, sign in source.signs):
            yield bar.start, Sign(Kind.OPENING)
        for offset, sign in source.signs:
            if sign.kind in LEAPS:
                offset = next((line for line in barlines[1:] if line >= offset), bar.length)
            elif sign.kind in HEADINGS and offset < bar.length:
                offset = min((abs(line - offset), line) for line in barlines)[1]
            yield edges[index + 1] if offset >= bar.length else place(edges, index, offset), sign


def _fermatas(
    written: list[WrittenBar], starts: list[float], signs: list[tuple[float, Sign]], notes: list[Note]
) -> tuple[tuple[float, float], ...]:
    """One span for each hold. Where held notes overlap, time stops on the last to begin."""
    spans = [
        (place(starts, index, offset), place(starts, index, offset + length))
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
