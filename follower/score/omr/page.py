"""Read one page: find which way up it is, then its systems and their symbols."""

from dataclasses import dataclass, field

from PIL import Image

from follower.score.omr.layout import PageStatus
from follower.score.omr.network import detect
from follower.score.omr.normalise import Ruling, measure_ruling, normalise
from follower.score.omr.sources import DamagedPage, PageImages
from follower.score.omr.staves import find_staves
from follower.score.omr.systems import System, find_systems
from follower.score.omr.vocabulary import SPACE

_FIRST_SIZE = 2200  # pixels along the page: enough for all but the small staves of a full score
_LARGE_SIZE = 4000
_PLAIN_STAVES = 400  # crossings that only a page of music has


@dataclass(frozen=True)
class Page:
    number: int
    status: PageStatus
    remark: str = ""
    rotation: int = 0
    systems: list[System] = field(default_factory=list)
    to_page: tuple[float, ...] = (1, 0, 0, 0, 1, 0)

    def fractions(self, system: System, x: float, y: float) -> tuple[float, float]:
        """A point of one of its systems, as fractions of the upright page."""
        x += x - system.upright(x, y)
        a, b, c, d, e, f = self.to_page
        return round(min(max(a * x + b * y + c, 0), 1), 4), round(min(max(d * x + e * y + f, 0), 1), 4)


def read_page(images: PageImages, number: int) -> Page:
    try:
        picture = images.picture(number, _FIRST_SIZE)
        ruling = measure_ruling(picture)
        if not ruling or ruling.space < 1.15 * SPACE:
            picture = images.picture(number, _LARGE_SIZE)
            ruling = measure_ruling(picture)
    except DamagedPage:
        return Page(number, PageStatus.UNREADABLE, "the picture is damaged")
    if not ruling:
        return Page(number, PageStatus.NO_MUSIC)
    rotation = 90 if ruling.sideways else 0
    page = _read_turned(number, picture, ruling, rotation)
    if _share_with_clefs(page.systems) < 0.5:
        other = _read_turned(number, picture, ruling, rotation + 180)
        if _share_with_clefs(other.systems) > max(_share_with_clefs(page.systems), 0.3):
            return other
    return page


def _read_turned(number: int, picture: Image.Image, ruling: Ruling, rotation: int) -> Page:
    sheet = normalise(picture, ruling, rotation)
    found = detect(sheet.ink)
    sides = find_staves(sheet.ink, found)
    systems = [system for staves in sides for system in find_systems(staves, sheet.ink, found.dashes_map)]
    if not systems:
        if ruling.crossings < _PLAIN_STAVES:
            return Page(number, PageStatus.NO_MUSIC)
        return Page(number, PageStatus.UNREADABLE, "the staves hold no printed notes")
    remark = _doubt(systems, ruling)
    status = PageStatus.DOUBTFUL if remark else PageStatus.READ
    return Page(number, status, remark, rotation, systems, sheet.to_page)


def _share_with_clefs(systems: list[System]) -> float:
    """Of the staves, those that begin with a clef. Upside down, next to none do."""
    begun = [
        any(clef.strength > 0.5 and clef.x < system.left + 6 * SPACE for clef in staff.of("clef"))
        for system in systems
        for staff in system.staves
    ]
    return sum(begun) / max(len(begun), 1)


def _doubt(systems: list[System], ruling: Ruling) -> str:
    heads = [head for system in systems for staff in system.staves for head in staff.of("head")]
    if ruling.space < 0.8 * SPACE:
        return "the picture is too coarse"
    if sum(head.strength < 0.55 for head in heads) > 0.2 * len(heads):
        return "many notes are unclear"
    if _share_with_clefs(systems) < 0.7:
        return "some staves seem to have no clef"
    if sum(not system.barlines for system in systems) > 0.3 * len(systems):
        return "some systems seem to have no barline"
    return ""
