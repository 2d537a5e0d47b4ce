"""Draw a reading on its pages, so that a player can see what was understood."""

import io
from pathlib import Path

from PIL import Image, ImageDraw

from follower.score.model import Score
from follower.score.omr.layout import Layout
from follower.score.omr.reading import Reading
from follower.score.omr.sources import DamagedPage, PageImages

_SIZE = 2200
_PITCH_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_BAR, _NOTE, _JUMP = (0, 110, 200), (210, 0, 0), (0, 130, 40)


def drawn_pdf(path: Path, reading: Reading) -> bytes:
    """A PDF of all pages as `draw_page` gives them."""
    images, pdf = PageImages(path), io.BytesIO()
    for page in range(1, images.count + 1):
        draw_page(images, reading, page).save(pdf, "PDF", append=page > 1, resolution=190)
    return pdf.getvalue()


def draw_page(images: PageImages, reading: Reading, page: int) -> Image.Image:
    """A page, from 1, upright and pale, with its bars' boxes and numbers, its pitches and its jumps."""
    score, layout, found = reading.score, reading.layout, reading.layout.pages[page - 1]
    try:
        grey = images.picture(page, _SIZE).rotate(-found.rotation, expand=True)
    except DamagedPage:
        grey = Image.new("L", (_SIZE * 5 // 7, _SIZE), 255)
    picture = grey.point(lambda level: 115 + level * 140 // 255).convert("RGB")
    pen, (width, height) = ImageDraw.Draw(picture), picture.size
    staves = [staff for system in found.systems for staff in system.staves]
    space = max(round((staves[0].bottom - staves[0].top) * height / 4), 8) if staves else 14
    labels = _jump_labels(score, layout, page)
    previous = None
    for number, (bar, printed) in enumerate(zip(score.bars, layout.bars, strict=True), 1):
        if printed and printed.page == page and printed.box != previous:
            left, top, right, bottom = previous = printed.box
            pen.rectangle((left * width, top * height, right * width, bottom * height), outline=_BAR, width=2)
            pen.text(
                (left * width + 3, top * height - 2), bar.number, _BAR, anchor="lb", font_size=1.5 * space
            )
        if printed and number in labels:
            corner = (printed.box.right * width, printed.box.bottom * height + space)
            pen.text(corner, ", ".join(labels[number]), _JUMP, anchor="rt", font_size=1.6 * space)
    for x, y, pitch in reading.heads[page - 1]:
        name = _PITCH_NAMES[pitch % 12]
        pen.text(
            (x * width, y * height),
            name,
            _NOTE,
            anchor="mm",
            font_size=space,
            stroke_width=1,
            stroke_fill="white",
        )
    pen.text(
        (space, space), ": ".join(filter(None, (found.status, found.remark))), _NOTE, font_size=2 * space
    )
    return picture


def _jump_labels(score: Score, layout: Layout, page: int) -> dict[int, list[str]]:
    """By the written bar at whose end the jump leaves."""
    labels: dict[int, list[str]] = {}
    for jump in score.jumps:
        bar = score.bar_before(jump.origin)
        if (printed := layout.bars[bar - 1]) and printed.page == page:
            labels.setdefault(bar, []).append(
                f"{jump.kind}: {score.bars[score.bar_at(jump.target) - 1].number}"
            )
    return labels
