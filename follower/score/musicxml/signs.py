"""What barlines and directions say: repeats, jumps, tempo and rehearsal marks, as signs or only as words."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple
from xml.etree.ElementTree import Element

from follower.score.limits import Limit
from follower.score.text import LONGEST_TEXT, folded, number, plain


class Kind(Enum):
    REPEAT_START = auto()
    REPEAT_END = auto()
    ENDING_START = auto()
    ENDING_END = auto()
    SEGNO = auto()
    CODA = auto()  # a sign that may stand at either end of the jump
    CODA_HEADING = auto()
    TO_CODA = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()
    FINE = auto()
    WITH_REPEATS = auto()  # words that belong to a D.C. or D.S.
    TRIO = auto()  # where a da capo ends if no Fine is written
    OPENING = auto()  # of a dance, or of a new metre and tempo: perhaps a movement that numbers on
    DOUBLE_BAR = auto()
    FINAL_BAR = auto()
    BARLINE_FERMATA = auto()
    NEW_TEMPO = auto()
    TEMPO = auto()
    MARK = auto()


JUMP_SIGNS = (Kind.DA_CAPO, Kind.DAL_SEGNO, Kind.TO_CODA, Kind.FINE)


class Sign(NamedTuple):
    kind: Kind
    text: str = ""  # a mark, tempo words, the name of a segno or coda, or AFTER_JUMP for a repeat
    numbers: tuple[float, ...] = ()  # passes, times through, or quarters a minute
    only_words: bool = False  # so its place is where there was room to print it
    words: str = ""  # of a jump, without case or accents


NOTE_VALUES: dict[str, float] = {
    name: 32 / 2**halvings
    for halvings, name in enumerate(
        ("maxima", "long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th")
    )
}
SOUNDS = {
    "segno": Kind.SEGNO,
    "coda": Kind.CODA,
    "tocoda": Kind.TO_CODA,
    "dacapo": Kind.DA_CAPO,
    "dalsegno": Kind.DAL_SEGNO,
    "fine": Kind.FINE,
    "forward-repeat": Kind.REPEAT_START,
}
BAR_STYLES = {
    "light-light": Kind.DOUBLE_BAR,
    "heavy-light": Kind.DOUBLE_BAR,
    "heavy-heavy": Kind.DOUBLE_BAR,
    "light-heavy": Kind.FINAL_BAR,
}
AFTER_JUMP = "after-jump"
SEGNO_GLYPH, CODA_GLYPH = "\U0001d10b", "\U0001d10c"
# What stands for the signs: characters of Unicode, of SMuFL and of the Opus fonts; and those of Maestro.
GLYPHS = {
    f"[{SEGNO_GLYPH}\ue047\ue04a\ue04b]|(?<!\\S)[$§](?!\\S| \\d)": " <segno> ",
    f"[{CODA_GLYPH}\ue048\ue049\u2295\u2316]|(?<!\\S)Ø(?!\\S)": " <coda> ",
    "\ue045": " D.S. ",
    "\ue046": " D.C. ",
}
FONT_GLYPHS = {r"(?<!\S)%(?!\S)": " <segno> ", "(?<!\\S)(?:Þ|\ufb01|fi)(?!\\S)": " <coda> "}
MUSIC_FONT = re.compile("maestro|engraver|petrucci|sonata|jazz|broadway|opus|inkpen|reprise|helsinki", re.I)
SYMBOLS = {"segno": "<segno>", "coda": "<coda>", "dalSegno": "D.S.", "daCapo": "D.C."}  # SMuFL names begin so
NAMED_GLYPH = re.compile(r"\b(to(?: the)?|al|alla|dal|zur|la) <(segno|coda)>", re.I)
TO_THE_SEGNO = r"\b(?:al|to(?: the)?|zum) (?:segno|sign)\b"
WITH_REPEATS = r"\b(?:con|colla|with|mit|avec)(?: \w+)? (?:r[ei]p(?:et|ea|l|r|\b)|wiederh)"
# "D.C." before a capitalised word that is no part of an instruction is part of a name or a title.
NAME = re.compile(
    r"(?i:washington,? d\. ?c\b)|(?i:\bd\. ?[cs]\.|\bda capo) (?=[A-Z][a-z])"
    r"(?!(?i:all?a?|dal|del|sino?|fino?|fine|e|poi|con|colla|senza|ma|to|with|without|no|and|then|ad|last|for"
    r"|twice|only|until|repeat\w*|verse|chorus|bis|mit|ohne|und|jusqu\w*|sans|avec|et|il|la|coda|segno|trio"
    r"|m[ei]n\w*|scherzo|allegr\w*|presto|tempo|gavotte|bourr\w*|passepied|marcia|rond\w*|tutti|[iv]+)\b)"
)
PASS_LIST = re.compile(
    r"(?:\d+|[-\u2013.,;/&+ ]|st|nd|rd|th|and|und?|et?|times?|x|mal|fois|volta|[ao])+", re.I
)
# As in "tacet on D.S.", which speaks of a jump that stands elsewhere.
MENTION = re.compile(
    r"\b(?:on|after|at|for|senza|dopo|nel|beim?|nach|ohne|sans|apres)(?: the| il| dem)? "
    r"(?:d\. ?[cs]\b|da capo|dal segno)"
)
# The first that matches decides, so that "D.C. al Fine" is not also a Fine.
WORDS = {
    Kind.DAL_SEGNO: r"\bd\. ?s\b|^ds\b|\bdal ?segno|\bda capo dal\b|^al segno\b",
    Kind.DA_CAPO: r"\bd\. ?c\b|^dc\b|\bda ?capo\b",
    Kind.TO_CODA: r"^\W*(?:to|al|alla|zur|a la)(?: the)? ?coda\b",
    Kind.FINE: r"^\W*(?:il )?(?:fine|fin|ende)\W*$",
    Kind.CODA_HEADING: r"^\W*coda(?: (?:i+|\d))?\W*$",
    Kind.TRIO: (
        r"^\W*(?:trio|alternativo|maggiore|minore|(?:m[ei]nuet\w*|bourree|gavotte|passepied) (?:ii|2))\b"
    ),
    Kind.OPENING: r"^\W*(?:m[ei]nuet(?:to)?|menuett|scherzo)\b",
    Kind.NEW_TEMPO: (
        r"\b(?:tempo|grave|larg(?:o|hetto|amente)|lent(?:o|ement)?|adagi\w+|andant\w+|moderato|allegr\w+"
        r"|viv(?:o|ace|acissimo)|prest\w+|mosso|moto|movimento|maestoso|animato|agitato|stretto|cadenza"
        r"|recit\w*|langsam\w*|massig|lebhaft\w*|schnell\w*|rasch\w*|bewegt\w*|zeitmass|modere|anime|vite"
        r"|vif|mouvement|mouvt|slow\w*|fast\w*|moderately|lively|quick\w*|var(?:iation|iazione)?)\b"
    ),
}


def barline_signs(barline: Element) -> Iterator[Sign]:
    repeat = barline.find("repeat")
    style = BAR_STYLES.get(barline.findtext("bar-style", "").strip())
    if style is not None:
        yield Sign(style if repeat is None else Kind.DOUBLE_BAR)
    for mark in barline:
        if mark.tag == "repeat" and mark.get("direction") == "forward":
            yield Sign(Kind.REPEAT_START)
        elif mark.tag == "repeat":
            times = max(number(mark.get("times"), "the count of a repeat"), 2)
            Limit.PASSES.check(times)
            yield Sign(Kind.REPEAT_END, AFTER_JUMP if mark.get(AFTER_JUMP) == "yes" else "", (times,))
        elif mark.tag == "ending" and mark.get("type") == "start":
            yield Sign(Kind.ENDING_START, numbers=_ending_passes(mark))
        elif mark.tag == "ending":
            yield Sign(Kind.ENDING_END)
        elif mark.tag == "fermata":
            yield Sign(Kind.BARLINE_FERMATA)
    for tag in ("segno", "coda"):
        if barline.get(tag) or barline.find(tag) is not None:
            yield Sign(SOUNDS[tag], plain(barline.get(tag)))


def _ending_passes(ending: Element) -> tuple[int, ...]:
    """The passes of an <ending>. Its printed text may list more than its number does, as "1.-3." for 1."""
    stated, text = _passes(ending.get("number")), plain(ending.text)
    listed = PASS_LIST.match(text)
    if not listed or (stated and re.search(r"\d{3}", listed[0])):
        return stated
    if stated and not re.match(r"\(|$", text[listed.end() :]):
        return stated
    printed = _passes(listed[0])
    return stated if set(printed) <= set(stated) else printed


def _passes(text: str | None) -> tuple[int, ...]:
    """The passes of an ending, from "1", "1, 2" or "1.-3."."""
    passes: set[int] = set()
    for first, last in re.findall(r"(\d+)(?:\.? ?[-\u2013] ?(\d+))?", plain(text)):
        Limit.PASSES.check(int(last or first))
        passes.update(range(max(int(first), 1), int(last or first) + 1))
    return tuple(sorted(passes))


def direction_signs(direction: Element) -> Iterator[Sign]:
    """The signs of a <direction>, or of a <sound> that stands alone."""
    text = _text(direction)
    glyphs = re.findall("<(segno|coda)>", text)
    words = "" if NAME.search(text) else MENTION.sub("", folded(re.sub("<(segno|coda)>", "", text).strip()))
    said = (
        next((kind for kind, pattern in WORDS.items() if re.search(pattern, words)), None) if words else None
    )
    heading = plain(text) if said in (Kind.NEW_TEMPO, Kind.OPENING) and not glyphs else ""
    signs = {said: Sign(said, heading, only_words=True, words=words)} if said else {}
    if said not in (Kind.DA_CAPO, Kind.DAL_SEGNO, Kind.TO_CODA):
        signs.update((SOUNDS[tag], Sign(SOUNDS[tag])) for tag in glyphs)
    if words and re.search(WITH_REPEATS, words):
        signs[Kind.WITH_REPEATS] = Sign(Kind.WITH_REPEATS)
    for metronome in direction.iter("metronome"):
        signs.setdefault(Kind.NEW_TEMPO, Sign(Kind.NEW_TEMPO))
        beat = note_value(metronome.findtext("beat-unit"), len(metronome.findall("beat-unit-dot")))
        signs.update(_tempo(metronome.findtext("per-minute"), beat))
    for sound in direction.iter("sound"):
        signs.update(_tempo(sound.get("tempo"), 1.0))
        for name, kind in SOUNDS.items():
            if sound.get(name, "no") != "no":
                signs[kind] = Sign(kind, plain(sound.get(name)), _passes(sound.get("time-only")), words=words)
        if sound.get("tocoda"):
            signs.pop(Kind.CODA, None)
    yield from signs.values()
    for mark in direction.iter("rehearsal"):
        if text := plain(mark.text):
            yield Sign(Kind.MARK, text)


def _text(direction: Element) -> str:
    """The words of a direction. A symbol is spelled out after "to" or "al", else is <segno> or <coda>."""
    pieces = []
    for element in direction.iter():
        if element.tag == "words":
            piece = (element.text or "")[: 2 * LONGEST_TEXT]
            in_music_font = MUSIC_FONT.search(element.get("font-family", ""))
            for glyph, name in (GLYPHS | FONT_GLYPHS if in_music_font else GLYPHS).items():
                piece = re.sub(glyph, name, piece)
            pieces.append(piece)
        elif element.tag in ("segno", "coda", "symbol"):
            name = plain(element.text) if element.tag == "symbol" else element.tag
            pieces += [spelled for start, spelled in SYMBOLS.items() if name.startswith(start)]
    return NAMED_GLYPH.sub(r"\1 \2", " ".join(" ".join(pieces).split())[:LONGEST_TEXT])


def _tempo(text: str | None, beat: float) -> dict[Kind, Sign]:
    found = re.search(r"\d+(?:\.\d+)?", plain(text))  # also in "c. 60-66"
    tempo = float(found[0]) * beat if found else 0.0
    return {Kind.TEMPO: Sign(Kind.TEMPO, numbers=(tempo,))} if 1 <= tempo <= 2000 else {}


def note_value(name: str | None, dots: int) -> float:
    """The length in quarters of a note type with `dots`; 0 if the type is unknown."""
    return NOTE_VALUES.get((name or "").strip(), 0.0) * (2 - 0.5**dots)
