"""Cut systems into printed bars, and read what stands in them besides notes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from follower.score.omr.network import Symbol
from follower.score.omr.page import Page
from follower.score.omr.systems import Barline, System
from follower.score.omr.vocabulary import SPACE

Metre = tuple[int, int]

_MOST_RESTED = 200  # bars of one multi-bar rest


@dataclass(slots=True)
class PrintedBar:
    page: Page
    system: System
    left: float
    right: float
    staves: list[list[Symbol]]  # from left to right, with any clefs and signatures that lead up to the bar
    opening: Barline | None  # None at the start of a system
    closing: Barline | None  # None where the bar runs on into the next system
    begins_system: bool
    after: list[list[Symbol]] = field(default_factory=list)  # courtesy signatures, behind a system's last bar
    metre: Metre | None = None  # if it is printed here
    count: int = 1  # more for a multi-bar rest
    begins_movement: bool = False

    def of(self, group: str) -> list[Symbol]:
        return [symbol for staff in self.staves for symbol in staff if symbol.group == group]


def cut_bars(pages: list[Page]) -> list[PrintedBar]:
    bars = [bar for page in pages for system in page.systems for bar in _bars_of(page, system)]
    for before, bar in zip([None, *bars], bars, strict=False):
        bar.metre = _metre(bar.staves) or (_metre(before.after) if before else None)
        bar.count = _rested_bars(bar)
        bar.begins_movement = before is None or _begins_movement(before, bar)
    return _without_earlier_piece(bars)


def _bars_of(page: Page, system: System) -> Iterator[PrintedBar]:
    bars: list[PrintedBar] = []
    left, since, opening = system.left, -1e9, None
    for closing in [*system.barlines, None]:
        right = closing.x if closing else system.right
        reach = right if closing else 1e9
        staves = [[each for each in staff.symbols if since < each.x <= reach] for staff in system.staves]
        bar = PrintedBar(page, system, left, right, staves, opening, closing, begins_system=not bars)
        sounds = [each.strength for each in bar.of("head") + bar.of("rest") if each.x > left]
        is_bare = closing and bars and right - left > 6 * SPACE and not bar.of("accidental") + bar.of("digit")
        if (sum(sounds) > 0.6 and right - left > 2 * SPACE) or is_bare:
            bars.append(bar)
            left, since = right, right
        elif not closing and bars:
            bars[-1].after = staves
        elif bars:
            left = right
        opening = closing
    yield from bars


def _number(digits: list[Symbol]) -> int:
    """The number that the first digits make, or 0."""
    run = [each.name for each in digits if each.name.isdigit() and each.x < digits[0].x + 2.4 * SPACE]
    return int("".join(run) or 0)


def _metre(staves: list[list[Symbol]]) -> Metre | None:
    votes = Counter[Metre]()
    for staff in staves:
        digits = [each for each in staff if each.group == "digit" and abs(each.step) <= 3]
        count, unit = (_number([each for each in digits if each.step * side > 0]) for side in (1, -1))
        if signs := [each for each in digits if not each.name.isdigit() and each.strength > 0.45]:
            votes[(4, 4) if signs[0].name == "common" else (2, 2)] += 1
        elif 0 < count <= 24 and unit in (1, 2, 4, 8, 16, 32):
            votes[count, unit] += 1
    enough = sum(votes.values()) >= len(staves) / 3
    return votes.most_common(1)[0][0] if votes and enough else None


def _rested_bars(bar: PrintedBar) -> int:
    """1, or the number over a multi-bar rest."""
    if any(head.strength > 0.6 for head in bar.of("head")):
        return 1
    for staff in bar.staves:
        rests = [each for each in staff if each.group == "rest"]
        middle = rests[0].x if len(rests) == 1 else (bar.left + bar.right) / 2
        digits = [
            e for e in staff if e.group == "digit" and abs(e.step) > 4 and abs(e.x - middle) < 4 * SPACE
        ]
        is_long = any(rest.name == "multi-bar" for rest in rests) or (digits and digits[0].strength > 0.6)
        if is_long and not any(rest.name == "bar repeat" for rest in rests) and digits:
            return min(max(_number(digits), 1), _MOST_RESTED)
    return 1


def _is_indented(bar: PrintedBar) -> bool:
    lefts = [system.left for system in bar.page.systems if abs(system.right - bar.system.right) < 20 * SPACE]
    return bar.system.left > min(lefts) + 2.5 * SPACE


def _begins_movement(before: PrintedBar, bar: PrintedBar) -> bool:
    """A time signature that was not announced on the line before, after a barline that can end a piece."""
    if not (bar.begins_system and before.closing and before.closing.name != "single") or _metre(before.after):
        return False
    return bool(bar.metre) and (before.closing.name == "final" or _is_indented(bar))


def _without_earlier_piece(bars: list[PrintedBar]) -> list[PrintedBar]:
    """Pages taken from a volume may open with the last lines of another piece."""
    first_page = next((list(same) for _, same in groupby(bars, lambda bar: bar.page.number)), [])
    starts = [index for index, bar in enumerate(first_page) if bar.begins_movement]
    if (
        len(starts) > 1
        and not _is_indented(bars[0])
        and not any(abs(d.step) <= 3 and d.strength > 0.45 for d in bars[0].of("digit"))
    ):
        return bars[starts[1] :]
    return bars
