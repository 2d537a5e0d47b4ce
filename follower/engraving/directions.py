"""Tempos, rehearsal marks, repeats and jumps: a score prints them once, but each player needs them."""

import re
from copy import deepcopy
from itertools import takewhile
from xml.etree.ElementTree import Element

from follower.engraving.measures import Measure, measures_of, nested
from follower.score.musicxml.signs import JUMP_SIGNS, Kind, direction_signs
from follower.score.text import folded, number

_PRINTED = ("words", "symbol", "rehearsal", "segno", "coda", "metronome")
_TEMPO_CHANGE = re.compile(
    r"\b(?:rit|riten\w*|ritard\w*|rall\w*|accel\w*|string(?:endo\b|\.)|allarg\w*|slentando|calando|rubato"
    r"|sostenuto|tranquillo|meno|l'istesso|cedez|retenu|pressez|ralenti\w*|zuruckhaltend|drangend|breit\w*"
    r"|ruhig\w*|swing|straight|attacca|segue|vamp|g\. ?p|colla (?:voce|parte))(?!\w)"
)
_FOR_ONE_PLAYER = re.compile(r"\b(?:sol[oi]|tutti|pizz|arco|div|unis|sord\w*|mutes?|muta|bow|vib\w*|a ?\d)\b")


def copy_directions(sources: list[Element], part: Element) -> None:
    """Give `part` those directions of the other parts that are meant for all, each once."""
    measures = measures_of(part)
    shown = [{_text(each) for each in measure.iter() if each.tag in _PRINTED} for measure in part]
    for source in sources:
        for theirs, ours, seen in zip(measures_of(source), measures, shown, strict=False):
            if theirs.element.find("direction") is None:
                continue
            copies = []
            for child, start, _ in theirs.timed():
                if child.tag == "direction" and _is_for_all(child, is_top=source is sources[0]):
                    start += number(child.findtext("offset"), "an offset") / theirs.divisions
                    copies += _copy(child, start, ours, seen)
            children = list(ours.element)
            first = next((at for at, each in enumerate(children) if each.tag in ("note", "forward")), 0)
            ours.element[first:first] = copies


def copy_barlines(sources: list[Element], part: Element) -> None:
    """Give `part` the repeats, endings and double bars that only other parts have."""
    for source in sources:
        for theirs, ours in zip(source, part, strict=False):
            for barline in theirs.findall("barline"):
                if (side := barline.get("location", "right")) != "middle":
                    _merge_barline(barline, side, ours)


def spell_signs(part: Element) -> None:
    """Write each segno and coda in the one form that verovio draws: not on a barline, nor as a letter."""
    for measure in part:
        for barline in measure.findall("barline"):
            for tag in ("segno", "coda"):
                if barline.find(tag) is not None and measure.find(f"direction/direction-type/{tag}") is None:
                    measure.insert(list(measure).index(barline), nested("direction", "direction-type", tag))
        for direction in measure.findall("direction"):
            printed = direction.findall("direction-type/*")
            if len(printed) == 1 and _is_one_character(printed[0]):
                for sign in direction_signs(direction):
                    if sign.kind in (Kind.SEGNO, Kind.CODA):
                        printed[0].clear()
                        printed[0].tag = sign.kind.name.lower()


def is_jump_sign(child: Element) -> bool:
    """Whether this child of a <measure> is a Fine, D.C., D.S. or To Coda, which acts at the barline."""
    return child.tag in ("direction", "sound") and any(
        sign.kind in JUMP_SIGNS for sign in direction_signs(child)
    )


def align_jump_signs(part: Element) -> None:
    """Let a Fine or D.S. after a bar's last note end at the barline, or it would label the next bar."""
    for measure in part:
        for child in takewhile(lambda each: each.tag not in ("note", "backup"), reversed(measure)):
            if is_jump_sign(child):
                for words in child.iter("words"):
                    words.set("halign", "right")


def _is_one_character(element: Element) -> bool:
    return element.tag == "symbol" or (element.tag == "words" and len((element.text or "").strip()) == 1)


def _text(element: Element) -> tuple[str, str]:
    return element.tag, folded(" ".join(" ".join(element.itertext()).split()))


def _is_for_all(direction: Element, *, is_top: bool) -> bool:
    if direction.get("system") in ("only-top", "also-top") or direction.get("directive") == "yes":
        return True
    words = folded(" ".join(each.text or "" for each in direction.iter("words")))
    kinds = {sign.kind for sign in direction_signs(direction)}
    if kinds - {Kind.NEW_TEMPO}:
        return True
    # A tempo in words that no list holds is still known by its bold print over the top staff.
    is_bold = any(each.get("font-weight") == "bold" for each in direction.iter("words"))
    is_heading = (
        is_top and is_bold and direction.get("placement") != "below" and re.search(r"[^\W\d]{4}", words)
    )
    return bool(kinds or is_heading or _TEMPO_CHANGE.search(words)) and not _FOR_ONE_PLAYER.search(words)


def _copy(direction: Element, start: float, measure: Measure, seen: set[tuple[str, str]]) -> list[Element]:
    """A copy of a direction for the beginning of `measure`, without what is in `seen`; or nothing."""
    copy = Element("direction", placement="above")
    fresh = [
        each
        for each in direction.iterfind("direction-type/*")
        if each.tag in _PRINTED and _text(each) not in seen
    ]
    if not any(each.tag != "words" or _text(each)[1] for each in fresh):
        return []
    seen.update(map(_text, fresh))
    for each in fresh:
        copy.append(nested("direction-type"))
        copy[-1].append(deepcopy(each))
        copy[-1][0].attrib.pop("default-y", None)
    copy.extend([measure.duration(start, "offset"), nested("staff", text="1")])
    copy.extend(Element("sound", tempo=each.attrib["tempo"]) for each in direction.iterfind("sound[@tempo]"))
    return [copy]


def _merge_barline(barline: Element, side: str, measure: Element) -> None:
    own = [each for each in measure.findall("barline") if each.get("location", "right") == side]
    has = {child.tag for each in own for child in each}
    missing = [deepcopy(child) for child in barline if child.tag in {"bar-style", "repeat", "ending"} - has]
    if not missing:
        return
    if not own:
        own = [Element("barline", location=side)]
        measure.insert(0 if side == "left" else len(measure), own[0])
    own[0].extend(missing)
    if any(child.tag == "repeat" for child in missing):  # a plain style would hide its dots
        own[0][:] = [child for child in own[0] if child.tag != "bar-style"]
