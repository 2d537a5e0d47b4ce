"""Follow each staff from system to system, though a full score drops those that rest."""

from dataclasses import dataclass

from follower.score.model import Part
from follower.score.omr.systems import System

KEYBOARD = "Piano"
_PIANO, _VIOLIN, _CELLO, _STRINGS = 0, 40, 42, 48  # General MIDI programs


@dataclass(frozen=True)
class Staffing:
    """A line is a staff followed through the whole score. They are numbered down the fullest system."""

    parts: tuple[Part, ...]
    places: list[tuple[int, int]]  # for each line: its part, and its staff within the part, from 1
    lines: dict[int, list[int]]  # for each system, by its id: the line of each staff


def find_parts(systems: list[System]) -> Staffing:
    sizes = [len(system.staves) for system in systems]
    fullest = max(systems, key=lambda system: len(system.staves))
    count = len(fullest.staves)
    lines = {id(system): _align(_looks(system), _looks(fullest)) for system in systems}
    usual = max(set(sizes), key=sizes.count)
    model = systems[sizes.index(usual)]
    joins = [staff.joined for staff in model.staves]
    has_keyboard = usual == 2 or (usual > 2 and joins[-2] and not joins[-3])
    others = (
        0 if usual == 2 and count <= 3 and sizes.count(count) < len(sizes) / 20 else count - 2 * has_keyboard
    )
    parts = []
    for line, (clef, _, _) in enumerate(_looks(fullest)[:others]):
        program = _STRINGS if count > 5 else _CELLO if clef == "F" else _VIOLIN
        parts.append(Part(f"Staff {line + 1}", program, f"P{line + 1}"))
    places = [(line, 1) for line in range(others)]
    if has_keyboard:
        places += [(others, 1 + (line == count - 1)) for line in range(others, count)]
        parts.append(Part(KEYBOARD, _PIANO, f"P{others + 1}"))
    return Staffing(tuple(parts), places, lines)


def _looks(system: System) -> list[tuple[str, int, bool]]:
    """What tells one staff from another: its clef, the size of its key signature and its barlines."""
    looks = []
    for staff in system.staves:
        clef = next((clef.name for clef in staff.of("clef")), "")
        start = next((head.x for head in staff.of("head")), staff.right)
        key = sum(sign.has("in key") for sign in staff.of("accidental") if sign.x < start)
        looks.append((clef, key, staff.joined))
    return looks


def _align(present: list[tuple[str, int, bool]], full: list[tuple[str, int, bool]]) -> list[int]:
    """The lines, in order, that look most like the staves present. In doubt the lower ones play."""
    spare = len(full) - len(present)
    best: list[tuple[int, list[int]]] = [(0, [])] * (spare + 1)  # by the number of lines left out so far
    for index, looks in enumerate(present):
        for skipped, (score, lines) in enumerate(best):
            alike = sum(a == b for a, b in zip(looks, full[index + skipped], strict=True))
            best[skipped] = max([(score + alike, [*lines, index + skipped]), *best[:skipped][-1:]])
    return best[-1][1]
