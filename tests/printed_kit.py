"""The printed minuet, four pages of eight bars, put together in other ways."""

from pathlib import Path

from PIL import Image, ImageDraw

from follower.config.settings import PieceSettings
from follower.daemon.pieces import plan_piece
from follower.score.omr.sources import PageImages

PRINTED = Path(__file__).parent / "score" / "omr" / "printed"
MINUET_PDF = PRINTED / "minuet.pdf"


def picture(page):
    """A page of the minuet by its number, a `title` page, or empty `staves` that cannot be read."""
    if isinstance(page, int):
        return PageImages(MINUET_PDF).picture(page, 1900)
    paper = Image.new("L", picture(1).size, 255)
    pen = ImageDraw.Draw(paper)
    if page == "title":
        pen.text((300, 500), "Minuet", 0, font_size=160)
    for top in range(150, 1700, 140) if page == "staves" else ():
        for line in range(5):
            pen.line((100, top + 12 * line, paper.width - 100, top + 12 * line), 0, 2)
    return paper


def write_pages(path, *pages, turned=0):
    """A PDF, or a folder of images if the path has no suffix."""
    first, *others = pictures = [picture(page).rotate(turned, expand=True) for page in pages]
    if path.suffix:
        first.save(path, save_all=True, append_images=others, resolution=160, quality=90)
        return path
    path.mkdir()
    for number, each in enumerate(pictures, 9):
        each.save(path / f"scan {number}.png")
    return path


def planned(score, *pdfs, **settings):
    return plan_piece(PieceSettings(Path(score), pdfs=pdfs, **settings)).piece
