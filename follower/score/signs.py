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
    CODA = auto()  # a sign that may stand at either end of the leap
    CODA_HEADING = auto()
    TO_CODA = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()
    FINE = auto()
    TRIO = auto()  # where a da capo ends if no Fine is written
    OPENING = auto()  # of a dance, or of a new metre and tempo: perhaps a movement that numbers on
    DOUBLE_BAR = auto()
    FINAL_BAR = auto()
    BARLINE_FERMATA = auto()
    NEW_TEMPO = auto()
    TEMPO = auto()
    MARK = auto()


LEAPS = (Kind.DA_CAPO, Kind.DAL_SEGNO, Kind.TO_CODA, Kind.FINE)


class Sign(NamedTuple):
    kind: Kind
    text: str = ""  # a mark, the name of a segno or coda, or the words of a jump
    numbers: tuple[float, ...] = ()  # passes, or quarters a minute
    only_words: bool = False  # so its place is where there was room to print it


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
SEGNO_GLYPH, CODA_GLYPH = "[\U0001d10b\ue047]", "[\U0001d10c\ue048]"  # Unicode and SMuFL
# As in "tacet on D.S.", which speaks of a jump that stands elsewhere.
MENTION = re.compile(
    r"\b(?:on|after|at|for|senza|dopo|nel|beim?|nach|ohne|sans|apres)(?: the| il| dem)? "
    r"(?:d\. ?[cs]\b|da capo|dal segno)"
)
# The first that matches decides, so that "D.C. al Fine" is not also a Fine.
WORDS = {
    Kind.DAL_SEGNO: rf"\bd\. ?s\b|^ds\b|\bdal ?(?:segno|{SEGNO_GLYPH})|\bda capo dal\b",
    Kind.DA_CAPO: r"\bd\. ?c\b|^dc\b|\bda ?capo\b",
    Kind.TO_CODA: rf"^\W*(?:to|al|alla|zur|a la)(?: the)? ?(?:coda\b|{CODA_GLYPH})",
    Kind.FINE: r"^\W*(?:il )?(?:fine|fin|ende)\W*$",
    Kind.SEGNO: rf"^{SEGNO_GLYPH}$",
    Kind.CODA: rf"^{CODA_GLYPH}",
    Kind.CODA_HEADING: r"^\W*coda\W*$",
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
            yield Sign(Kind.REPEAT_END, numbers=(times,))
        elif mark.tag == "ending" and mark.get("type") == "start":
            yield Sign(Kind.ENDING_START, numbers=_passes(mark.text) or _passes(mark.get("number")))
        elif mark.tag == "ending":
            yield Sign(Kind.ENDING_END)
        elif mark.tag == "fermata":
            yield Sign(Kind.BARLINE_FERMATA)
        elif mark.tag in ("segno", "coda"):
            yield Sign(SOUNDS[mark.tag], plain(barline.get(mark.tag)))


def _passes(text: str | None) -> tuple[int, ...]:
    """The passes of an ending, from "1", "1, 2" or "1.-3."."""
    passes: set[int] = set()
    for first, last in re.findall(r"(\d+)(?:\.? ?[-\u2013] ?(\d+))?", plain(text)):
        Limit.PASSES.check(int(last or first))
        passes.update(range(max(int(first), 1), int(last or first) + 1))
    return tuple(sorted(passes))


def direction_signs(direction: Element) -> Iterator[Sign]:
    """The signs of a <direction>, or of a <sound> that stands alone."""
    words = folded(" ".join(word for piece in direction.iter("words") for word in (piece.text or "").split()))
    words = MENTION.sub("", words[:LONGEST_TEXT])
    said = (
        next((kind for kind, pattern in WORDS.items() if re.search(pattern, words)), None) if words else None
    )
    signs = {said: Sign(said, words, only_words=True)} if said else {}
    for tag in ("segno", "coda"):
        if next(direction.iter(tag), None) is not None and said not in (Kind.DAL_SEGNO, Kind.TO_CODA):
            signs[SOUNDS[tag]] = Sign(SOUNDS[tag])
    for metronome in direction.iter("metronome"):
        signs[Kind.NEW_TEMPO] = Sign(Kind.NEW_TEMPO)
        beat = note_value(metronome.findtext("beat-unit"), len(metronome.findall("beat-unit-dot")))
        signs.update(_tempo(metronome.findtext("per-minute"), beat))
    for sound in direction.iter("sound"):
        signs.update(_tempo(sound.get("tempo"), 1.0))
        for name, kind in SOUNDS.items():
            if sound.get(name, "no") != "no":
                signs[kind] = Sign(kind, plain(sound.get(name)))
        if sound.get("tocoda"):
            signs.pop(Kind.CODA, None)
    yield from signs.values()
    for mark in direction.iter("rehearsal"):
        if text := plain(mark.text):
            yield Sign(Kind.MARK, text)


def _tempo(text: str | None, beat: float) -> dict[Kind, Sign]:
    found = re.search(r"\d+(?:\.\d+)?", plain(text))  # also in "c. 60-66"
    tempo = float(found[0]) * beat if found else 0.0
    return {Kind.TEMPO: Sign(Kind.TEMPO, numbers=(tempo,))} if 1 <= tempo <= 2000 else {}


def note_value(name: str | None, dots: int) -> float:
    """In quarters; 0 if unknown."""
    return NOTE_VALUES.get((name or "").strip(), 0.0) * (2 - 0.5**dots)
