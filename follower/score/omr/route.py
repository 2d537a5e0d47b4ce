"""Repeat signs, endings and jumps as they were read. The follower leaves every jump open for the ear."""

from collections.abc import Iterator

from follower.score.model import Jump
from follower.score.musicxml.jumps import find_jumps
from follower.score.musicxml.sign_map import Signs
from follower.score.musicxml.signs import Kind, Sign
from follower.score.omr.bars import PrintedBar
from follower.score.omr.vocabulary import SPACE

_TWICE = Sign(Kind.REPEAT_END, numbers=(2,))
_BARLINES = {
    "double": [Sign(Kind.DOUBLE_BAR)],
    "final": [Sign(Kind.FINAL_BAR)],
    "repeat start": [Sign(Kind.REPEAT_START)],
    "repeat end": [_TWICE],
    "repeat both": [_TWICE, Sign(Kind.REPEAT_START)],
}
_AT_END = {"da capo": Kind.DA_CAPO, "dal segno": Kind.DAL_SEGNO, "fine": Kind.FINE, "to coda": Kind.TO_CODA}
_LONGEST_ENDING = 16  # bars


def read_jumps(bars: list[PrintedBar], edges: list[float], movements: list[float]) -> tuple[Jump, ...]:
    """`edges` holds the start of each printed bar, and then the end of the last."""
    signs = {(edge, sign) for index, bar in enumerate(bars) for edge, sign in _signs_of(bar, index, bars)}
    signs = {(edge, sign) for edge, sign in _completed(signs) if edge < len(edges)}
    placed = [
        (edges[edge], sign)
        for edge, sign in sorted(signs, key=lambda s: (s[0], s[1].kind.value, s[1].numbers))
    ]
    return find_jumps(Signs(placed, edges, movements))


def _signs_of(bar: PrintedBar, index: int, bars: list[PrintedBar]) -> Iterator[tuple[int, Sign]]:
    """Each with the index of the barline that it means."""
    if bar.opening and bar.opening.name in ("repeat start", "repeat both"):
        yield index, Sign(Kind.REPEAT_START)
    if bar.closing:
        yield from ((index + 1, sign) for sign in _BARLINES.get(bar.closing.name, []))
    closes_section = any(b.closing and b.closing.name != "single" for b in bars[index : index + 3])
    for sign in bar.of("sign") + [each for staff in bar.after for each in staff if each.group == "sign"]:
        nearest = index + (sign.x > (bar.left + bar.right) / 2)
        is_clear = sign.strength > 0.5 and sign.certainty > 0.8
        if sign.name.startswith("ending"):
            is_next = sign.x > bar.right - SPACE
            if sign.step > 4 and (sign.x < bar.left + 5 * SPACE or bar.begins_system or is_next):
                yield index + is_next, Sign(Kind.ENDING_START, numbers=(int(sign.name[-1]),))
        elif sign.name in ("segno", "coda") and is_clear and sign.step > 4:
            yield nearest, Sign(Kind.SEGNO if sign.name == "segno" else Kind.CODA)
        elif sign.name in _AT_END and is_clear and (closes_section or sign.name == "to coda"):
            yield index + 1, Sign(_AT_END[sign.name], only_words=True)


def _completed(signs: set[tuple[int, Sign]]) -> set[tuple[int, Sign]]:
    """Adds what the other signs imply, and drops endings that end nothing, which are fingerings."""

    def edges_of(*kinds: Kind) -> list[int]:
        return sorted(edge for edge, sign in signs if sign.kind in kinds)

    endings = {(edge, sign) for edge, sign in signs if sign.kind is Kind.ENDING_START}
    firsts = [edge for edge, sign in endings if sign.numbers == (1,)]
    signs = signs - endings
    doubles = edges_of(Kind.DOUBLE_BAR, Kind.FINAL_BAR)
    for edge, sign in endings:
        if (
            sign.numbers == (2,)
            and edge in doubles
            and any(0 < edge - first <= _LONGEST_ENDING for first in firsts)
        ):
            signs.add((edge, _TWICE))
    ends, starts = edges_of(Kind.REPEAT_END), edges_of(Kind.REPEAT_START)
    for edge, sign in endings:
        # A small number is easily misread, but its place tells whether it is a first ending.
        if edge in ends and edge not in starts:
            signs.add((edge, sign._replace(numbers=max(sign.numbers, (2,)))))
            if not any(0 < each - edge <= 2 for each in ends):
                signs.add((edge + 1, Sign(Kind.ENDING_END)))  # how far a last ending runs changes no route
        elif any(0 < end - edge <= (_LONGEST_ENDING if sign.numbers == (1,) else 4) for end in ends):
            signs.add((edge, sign._replace(numbers=(1,))))
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        closes = [edge for edge in sorted([*doubles, *starts]) if start < edge <= (following or edge)]
        if closes and not any(start < end <= (following or end) for end in ends):
            signs.add((closes[-1] if following else closes[0], _TWICE))
    segnos = edges_of(Kind.SEGNO)
    if len(segnos) == 2 and not edges_of(Kind.DAL_SEGNO) and segnos[1] in doubles + ends:
        signs.remove((segnos[1], Sign(Kind.SEGNO)))  # old editions print the sign again for "dal segno"
        signs.add((segnos[1], Sign(Kind.DAL_SEGNO)))
    return signs
