"""Photos, scans and folders as people have them, and files that hold no music."""

import io
import shutil

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFilter
from printed_pages import PRINTED, agreement, picture_of, reading_of

from follower.errors import FollowerError
from follower.score.omr import sources
from follower.score.omr.drawing import drawn_pdf
from follower.score.omr.layout import PageStatus
from follower.score.omr.reader import read_pages


def photographed(picture, degrees):
    """Askew on a dark table, in a shadow, stained, soft and noisy."""
    stain = Image.new("L", picture.size, 255)
    ImageDraw.Draw(stain).ellipse((300, 150, 700, 450), 180)
    light = np.asarray(stain.filter(ImageFilter.BoxBlur(8))) / 255 * np.linspace(0.55, 0.9, picture.width)
    grey = (40 + 0.8 * np.asarray(picture.filter(ImageFilter.GaussianBlur(0.7)))) * light
    grey += np.random.default_rng(0).normal(0, 4, grey.shape)
    return Image.fromarray(grey.astype(np.uint8)).rotate(
        degrees, Image.Resampling.BICUBIC, True, fillcolor=30
    )


def title_page():
    page = Image.new("L", (1300, 1800), 255)
    pen = ImageDraw.Draw(page)
    pen.rectangle((60, 60, 1240, 1740), outline=0, width=4)
    for row in range(30):
        pen.text(
            (120, 200 + 45 * row), "This edition follows the first print of the minuet.", 0, font_size=40
        )
    return page


@pytest.mark.parametrize("degrees", [3, -8, 88, 180, 274])
def test_a_photo_is_read_at_any_angle(tmp_path, degrees):
    photographed(picture_of("minuet"), degrees).save(tmp_path / "page.jpg", quality=70)
    reading = read_pages(tmp_path / "page.jpg")
    assert len(reading.score.bars) == 8
    assert agreement(reading.score, reading_of("minuet").score, 8) > 0.9
    assert reading.layout.pages[0].rotation == round(degrees / 90) * 90


def test_places_are_on_the_page_as_it_is_shown(tmp_path):
    picture = picture_of("minuet")
    picture.rotate(4, Image.Resampling.BICUBIC, fillcolor=255).rotate(90, expand=True).save(
        tmp_path / "a.png"
    )
    (cos, sin), size = (np.cos(np.radians(4)), np.sin(np.radians(4))), np.array(picture.size)
    level, turned = reading_of("minuet").layout, read_pages(tmp_path / "a.png").layout
    for bar in range(1, 9):
        expected = [[cos, sin], [-sin, cos]] @ (
            (np.array(level.locate(bar, 0)[1:]) - 0.5) * size
        ) / size + 0.5
        assert turned.locate(bar, 0)[1:] == pytest.approx(
            tuple(expected.tolist()), abs=0.007
        )  # y is that of the middle of the bar


def test_a_folder_keeps_its_page_numbers_past_a_title_and_a_damaged_page(tmp_path):
    title_page().save(tmp_path / "scan 1.png")
    ink = Image.new("LA", picture_of("minuet").size)
    ink.putalpha(picture_of("minuet").point(lambda level: 255 - level))
    ink.save(tmp_path / "scan 2.PNG")
    (tmp_path / "scan 3.jpg").write_bytes(b"\xff\xd8\xff cut short")
    Image.fromarray(np.asarray(picture_of("minuet", 2)).astype(np.uint16) * 257).save(
        tmp_path / "scan 10.png"
    )
    (tmp_path / "._scan 1.png").write_bytes(b"not a page")
    told = []
    reading = read_pages(tmp_path, lambda *progress: told.append(progress))
    assert told == [(done, 4) for done in range(5)]
    assert [page.status.value for page in reading.layout.pages] == ["no music", "read", "unreadable", "read"]
    assert reading.layout.first_bars() == {2: 1, 4: 9}
    assert len(pypdfium2.PdfDocument(drawn_pdf(tmp_path, reading))) == 4


def test_an_open_book_is_read_left_page_first(tmp_path):
    left, right = picture_of("minuet", 1), picture_of("minuet", 2)
    Image.fromarray(np.hstack([left, right])).save(tmp_path / "book.png")
    assert agreement(read_pages(tmp_path / "book.png").score, reading_of("minuet").score, 16) > 0.95


def test_the_end_of_an_earlier_piece_is_left_out(tmp_path):
    page, systems = picture_of("part"), reading_of("part").layout.pages[0].systems
    cut = round((systems[1].box.bottom + systems[2].box.top) / 2 * page.height)
    page.crop((0, cut, page.width, page.height)).save(tmp_path / "from a volume.png")
    score = read_pages(tmp_path / "from a volume.png").score
    assert [(bar.movement, bar.metre) for bar in score.bars] == [(1, (3, 4))] * 9


def test_a_coarse_picture_is_doubtful(tmp_path):
    picture_of("minuet", longest=1000).save(tmp_path / "small.png")
    (page,) = read_pages(tmp_path / "small.png").layout.pages
    assert (page.status, page.remark) == (PageStatus.DOUBTFUL, "the picture is too coarse")


@pytest.mark.parametrize("name", ["minuet", "part"])
def test_a_reading_is_cached_by_content(tmp_path, name):
    first, told = reading_of(name), []
    again = read_pages(
        shutil.copy(PRINTED / f"{name}.pdf", tmp_path), lambda *progress: told.append(progress)
    )
    assert (again, told) == (first, [])
    assert read_pages(shutil.copy(PRINTED / f"{name}.pdf", tmp_path / "Other.pdf")).score.title == "Other"


def test_progress_can_stop_the_reading(tmp_path):
    def stop(done, count):
        raise InterruptedError

    title_page().save(tmp_path / "a.png")
    with pytest.raises(InterruptedError):
        read_pages(tmp_path, stop)


def test_the_drawing_marks_the_notes():
    (page,) = pypdfium2.PdfDocument(drawn_pdf(PRINTED / "song.pdf", reading_of("song")))
    red, green, _ = np.asarray(page.render(scale=2).to_pil().convert("RGB"), int).transpose(2, 0, 1)
    for x, y, _ in reading_of("song").heads[0]:
        row, column = round(y * red.shape[0]), round(x * red.shape[1])
        assert (red - green)[row - 4 : row + 5, column - 4 : column + 5].max() > 30


def as_pdf(picture):
    picture.save(pdf := io.BytesIO(), "PDF")
    return pdf.getvalue()


def empty_staves():
    page = Image.new("L", (1300, 1800), 255)
    for y in (200 + 130 * staff + 13 * line for staff in range(10) for line in range(5)):
        ImageDraw.Draw(page).line((100, y, 1200, y), 0, 2)
    return page


LOCKED = b"""%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[]/Count 0>> endobj
3 0 obj <</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>> endobj
trailer <</Root 1 0 R/Encrypt 3 0 R/ID[(a)(a)]>>
""" % (b"o" * 32, b"u" * 32)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("preface.pdf", lambda: as_pdf(title_page()), "no printed music was found"),
        ("dot.pdf", lambda: as_pdf(Image.new("L", (1, 900))), "no printed music was found"),
        (
            "manuscript paper.pdf",
            lambda: as_pdf(empty_staves()),
            "on page 1, the staves hold no printed notes",
        ),
        ("locked.pdf", lambda: LOCKED, "needs a password"),
        ("cut.pdf", lambda: (PRINTED / "song.pdf").read_bytes()[:300], "not a PDF, or is damaged"),
        ("empty.pdf", lambda: b"", "not a PDF, or is damaged"),
        ("text.png", lambda: b"hello", "the picture is damaged"),
        ("missing.pdf", None, "cannot read"),
        ("", None, "holds no JPEG or PNG"),
    ],
)
def test_a_file_without_music_gets_one_line(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content())
    with pytest.raises(FollowerError, match=cause) as refusal:
        read_pages(tmp_path / name)
    assert "\n" not in str(refusal.value)
    assert name in str(refusal.value)


def test_limits(tmp_path):
    document = pypdfium2.PdfDocument.new()
    for _ in range(sources.MOST_PAGES + 1):
        document.new_page(100, 100).close()
    document.save(tmp_path / "long.pdf")
    with pytest.raises(FollowerError, match="2,001 pages, and at most 2,000"):
        read_pages(tmp_path / "long.pdf")
    Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    with pytest.raises(FollowerError, match="past the limit of 80,000,000 pixels"):
        read_pages(tmp_path / "huge.png")
