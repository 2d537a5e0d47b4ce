"""Multi-bar rests, bar repeats and slashes, rewritten so that verovio draws what the file means.

Verovio applies each of these to every staff, hiding the notes there, and knows no repeat of a beat or of
several bars.
"""

from collections.abc import Iterator
from copy import deepcopy
from xml.etree.ElementTree import Element

from follower.engraving.directions import is_jump_sign
from follower.engraving.measures import Measure, Timed, measures_of, nested, staff_of, staves_of
from follower.score.musicxml.signs import NOTE_VALUES, note_value
from follower.score.text import number

_REPEATS = ("measure-repeat", "beat-repeat", "slash")
_SLASH_TYPES = {note_value(name, dots): (name, dots) for name in NOTE_VALUES for dots in (0, 1)}


def redraw_shorthand(parts: list[Element], *, gather_all_rests: bool) -> None:
    """Change the parts of a page in place.

    Bars become one rest where every part is empty, and the file or `gather_all_rests` asks for it.
    """
    wanted = [gather_all_rests] * len(parts[0])
    starts: dict[int, Element] = {}
    for part in parts:
        for bar, sign in _multiple_rests(part):
            count = min(max(round(number(sign.text, "a multi-bar rest", 1)), 1), len(wanted) - bar)
            wanted[bar : bar + count] = [True] * count
            starts[bar] = sign
        if part.find("measure/attributes/measure-style") is not None:
            _redraw_repeats(part)
    for run in _empty_runs(parts, wanted, starts):
        _gather(parts, run, starts.get(run.start))


def _multiple_rests(part: Element) -> Iterator[tuple[int, Element]]:
    for bar, measure in enumerate(part):
        for sign in measure.iter("multiple-rest"):
            yield bar, sign


def _redraw_repeats(part: Element) -> None:
    """Take out every <measure-style>, and draw the repeats staff by staff."""
    staves = range(1, staves_of(part) + 1)
    signs: dict[tuple[str, int], Element] = {}  # those in force, by tag and staff
    played: list[dict[int, list[Timed]]] = []  # by bar and staff
    for measure in measures_of(part):
        notes: dict[int, list[Timed]] = {staff: [] for staff in staves}
        slashed = []
        for timed in measure.timed():
            if timed.element.tag == "attributes":
                _take_styles(timed.element, signs, staves)
                if not len(timed.element):
                    measure.element.remove(timed.element)
            elif timed.element.tag == "note":
                notes.setdefault(staff := staff_of(timed.element), []).append(timed)
                sign = signs.get(("beat-repeat", staff), signs.get(("slash", staff)))
                if sign is not None and timed.element.find("rest") is not None:
                    slashed.append((timed, sign))
        for staff in staves:
            if (sign := signs.get(("measure-repeat", staff))) is None:
                continue
            back = round(number(sign.text, "a bar-repeat sign", 1))
            source = played[-back][staff] if 0 < back <= len(played) else []
            is_blank = not _sounds(notes[staff])
            if back == 1 and played and (is_blank or _sounds(notes[staff]) == _sounds(source)):
                _replace(measure, notes[staff], _repeat_sign(measure, staff))
                notes[staff] = source
            elif is_blank and source:
                _replace(measure, notes[staff], _written_out(measure, source))
                notes[staff] = source
        for timed, sign in slashed:
            _slash(measure, timed, sign)
        played.append(notes)


def _take_styles(attributes: Element, signs: dict[tuple[str, int], Element], staves: range) -> None:
    for style in attributes.findall("measure-style"):
        attributes.remove(style)
        only = round(number(style.get("number"), "a staff"))
        for sign in style:
            for staff in [only] if only else staves:
                if sign.tag in _REPEATS and sign.get("type") == "start":
                    signs[sign.tag, staff] = sign
                else:
                    signs.pop((sign.tag, staff), None)


def _sounds(notes: list[Timed]) -> list[tuple[float, float, list[str]]]:
    return [
        (start, length, "".join(child.itertext()).split())
        for note, start, length in notes
        for child in note
        if child.tag in ("pitch", "unpitched")
    ]


def _replace(measure: Measure, notes: list[Timed], content: list[Element]) -> None:
    """Take notes out, leaving all else in its place, and add content that begins with the bar."""
    gone = {note: length for note, _, length in notes}
    measure.element[:] = [
        measure.move(gone[child]) if child in gone else child
        for child in measure.element
        if child not in gone or child.find("chord") is None
    ]
    measure.element.extend([measure.move(-measure.end()), *content])


def _repeat_sign(measure: Measure, staff: int) -> list[Element]:
    rest = nested("note", "rest")
    rest.extend([measure.duration(0), nested("staff", text=str(staff))])
    start, stop = (
        nested("attributes", "measure-style", "measure-repeat", type=edge) for edge in ("start", "stop")
    )
    return [start, rest, stop]


def _written_out(measure: Measure, notes: list[Timed]) -> list[Element]:
    content, cursor = [], 0.0
    for note, start, length in notes:
        if note.find("chord") is None:
            if abs(start - cursor) > 1e-6:
                content.append(measure.move(start - cursor))
            cursor = start + length
        content.append(copy := deepcopy(note))
        copy[:] = [measure.duration(length) if child.tag == "duration" else child for child in copy]
    return content


def _slash(measure: Measure, rest: Timed, sign: Element) -> None:
    """Put a slash for each beat in the place of a rest."""
    children = list(measure.element)
    if rest.element not in children or not rest.length:
        return
    step = note_value(sign.findtext("slash-type"), len(sign.findall("slash-dot"))) or measure.beat
    count = max(round(rest.length / step), 1)
    name, dots = _SLASH_TYPES.get(rest.length / count, ("quarter", 0))
    slash = nested("note", "unpitched", "display-step", text="B")
    slash[0].append(nested("display-octave", text="4"))  # the middle line, under any clef
    slash.extend([measure.duration(rest.length / count), nested("type", text=name), *[nested("dot")] * dots])
    slash.extend([nested("stem", text="none"), nested("notehead", text="slash", filled="yes")])
    slash.extend(child for child in rest.element if child.tag in ("voice", "staff"))
    index = children.index(rest.element)
    measure.element[index : index + 1] = [slash] * count


def _empty_runs(parts: list[Element], wanted: list[bool], starts: dict[int, Element]) -> list[range]:
    """Runs of two bars or more that lose nothing by being drawn as one."""
    runs: list[range] = []
    is_open = False
    for bar, (top, *others) in enumerate(zip(*parts, strict=True)):
        if not (wanted[bar] and all(map(_is_empty, (top, *others)))):
            is_open = False
            continue
        opens, closes = _marks(top)
        if any(_has_own_marks(other) for other in others):  # verovio reads only the top part of such a rest
            opens = closes = True
        if is_open and not opens and bar not in starts:
            runs[-1] = range(runs[-1].start, bar + 1)
        else:
            runs.append(range(bar, bar + 1))
        is_open = not closes
    return [run for run in runs if len(run) > 1]


def _is_empty(measure: Element) -> bool:
    rests = all(note.find("rest") is not None for note in measure.iterfind("note"))
    held = any(next(measure.iter(tag), None) is not None for tag in ("fermata", "measure-repeat", "harmony"))
    return rests and not held and measure.get("implicit") != "yes"


def _marks(measure: Element) -> tuple[bool, bool]:
    """Whether a multi-bar rest must begin with this bar, and whether one must end with it."""
    opens = closes = begun = False
    for child in measure:
        if child.tag in ("note", "forward", "backup"):
            begun = True
        elif child.tag == "print":
            opens |= "yes" in (child.get("new-page"), child.get("new-system"))
        elif child.tag == "barline":
            opens |= child.get("location") in ("left", "middle")
            closes |= child.get("location") != "left"
        else:
            opens = True
            closes |= begun or is_jump_sign(child) or bool(number(child.findtext("offset"), "an offset"))
    return opens, closes


def _has_own_marks(measure: Element) -> bool:
    return any(child.tag not in ("note", "forward", "backup", "print", "barline") for child in measure)


def _gather(parts: list[Element], run: range, sign: Element | None) -> None:
    first, last = parts[0][run.start], parts[0][run.stop - 1]
    closing = last.findall("barline")
    last[:] = []
    style = {} if sign is None else sign.attrib
    # Verovio reads nothing in a bar after the rest.
    first[:] = [child for child in first if child.tag not in ("note", "forward", "backup")]
    first.extend(
        [*closing, nested("attributes", "measure-style", "multiple-rest", text=str(len(run)), **style)]
    )
    for part in parts[1:]:  # here it draws the rest once for each <backup>, on the next staff
        part[run.start][:] = [nested("backup", "duration", text="0")] * staves_of(part)
