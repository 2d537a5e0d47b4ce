import re
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import write_encore
from viewer_kit import piece_of, write_pdf, write_score, write_suite

from follower.errors import FollowerError
from follower.pages.maps.choosing import find_page_map, page_map_path, page_names
from follower.pages.maps.files import MapFiles
from follower.pages.maps.pdf_pages import MAX_PAGES, PdfPages
from follower.pages.page_map import PageMap
from follower.pages.page_state import PageState
from follower.score.load import load_score

MARK_B = "<direction><direction-type><rehearsal>B</rehearsal></direction-type></direction>"


@pytest.fixture
def find(tmp_path):
    """Finds the pages of 48 bars with a PDF of four pages, after typing a page map."""
    path = write_score(tmp_path / "study.musicxml", extra={25: MARK_B})
    pdf = write_pdf(tmp_path / "edition.pdf", 4)

    def find(text=None, **options):
        if text is not None:
            (tmp_path / "study.pages.toml").write_bytes(text.encode() if isinstance(text, str) else text)
        return find_page_map(load_score(path), path, **{"pdf": pdf, **options})

    return find


@pytest.mark.parametrize(
    "text",
    [
        "version = 1\npages = [1, 13, 25, 37]",
        'pages = ["1", "@13", "B", 37]',
        "pages = [13, 25, 37]",
        "first_page = 1\npages = [13, 25, 37]",
        '[Pages]\n4 = 37\n1 = 1\n2 = " 13"\n"3" = "B"',
        '\ufeff# My edition\r\n\r\nVersion = 1\r\nPAGES = [1, 13, "b", 37,]\r\n',
        'pages = "1; 13; 25; 37;"',
        "pages = [1, 13, 25, 37]".encode("utf-16"),
        'pdf = "Edition.PDF"\npdf-pages = 4\npages = [1, 13, 25, 37]',
    ],
)
def test_a_map_as_people_type_it(find, text):
    assert find(text) == PdfPages((1, 13, 25, 37), 48, (1, 2, 3, 4), 4)


@pytest.mark.parametrize(
    ("text", "sheets"),
    [
        ('pages = ["-", 1, "-", 25]', (2, 4)),
        ("first_page = 2\npages = [1, 25]", (2, 3)),
        ('pages = [1, 25, "-", "-"]', (1, 2)),
    ],
)
def test_pages_without_music(find, text, sheets):
    assert find(text) == PdfPages((1, 25), 48, sheets, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 3\npages = [1]", "version 3"),
        ("version = 3\nsystems = 2", "version 3"),
        ('version = "2"\npages = [1]', "version must be a whole number, without quotes"),
        ("[pages]\n5 = 1", "a PDF of 5 pages"),
        ("[pages]\n1 = 13\n2 = 13", "in order"),
        ("[pages]\n1 = 1\n01 = 2", "page 1 twice"),
        ("[pages]\n1 = 1\nbars = 48", "not 'bars'"),
        ("first_page = 2\n[pages]\n1 = 1", "first_page goes with a list"),
        ("bars = 50\npages = [1, 13, 25, 37]", "a score of 50 bars, and this has 48"),
        ("pages = [1, 13]", "a PDF of 2 pages, and .*edition.pdf has 4"),
        ("pdf_pages = 6\npages = [1, 13]", "a PDF of 6 pages"),
        ("first_page = 3\npages = [1, 13, 25]", "a PDF of 5 pages"),
        ("pages = [1, 13, 25, 99]", "no bar '99'"),
        ("pages = [1, 25, 13, 37]", "in order"),
        ('pages = ["-", 13, 25, 37]', "must begin at the first bar"),
        ("pages = []", "no page"),
        ("pages = 13", "pages must be a list"),
        ("first_page = true\npages = [1]", "first_page must be a whole number"),
        ("first_page = 0\npages = [1]", "counts from 1"),
        ("page = [1]", "unknown key 'page'"),
        ("", "lacks the first bar"),
        ("1, 13, 25, 37", "not valid TOML"),
    ],
)
def test_a_map_that_does_not_fit_names_the_cause(find, text, cause):
    with pytest.raises(FollowerError, match=rf"study\.pages\.toml.*{cause}"):
        find(text)


def test_named_pages_come_before_a_map_and_a_map_before_the_default(find):
    assert find(pdf=None).first_bars == (1, 17, 33)
    assert find("pages = [1, 9, 25, 37]", pdf=None).first_bars == (1, 9, 25, 37)
    assert find(names=["1", "5", "6", "7"]).first_bars == (1, 5, 6, 7)
    with pytest.raises(FollowerError, match=r"--pages gives 2 pages, but .* has 4"):
        find(names=["1", "5"])


def test_default_pages_turn_a_pdf_only_if_they_are_as_many(find, tmp_path):
    assert find().by_hand
    assert find(pdf=write_pdf(tmp_path / "three.pdf", 3)).guessed
    assert find(pdf=write_pdf(tmp_path / "one.pdf", 1)) == PdfPages((1,), 48, (1,), 1)


def test_teaching_needs_a_pdf_and_ignores_a_map_that_does_not_fit(find):
    assert find("bars = 50\npages = [1]", teach=True).first_bars == (1,)
    with pytest.raises(FollowerError, match="--pdf"):
        find(teach=True, pdf=None)


def test_a_second_pdf_gets_a_map_of_its_own(find, tmp_path):
    find('pdf = "edition.pdf"\npages = [1, 13, 25, 37]')
    cello = write_pdf(tmp_path / "cello.pdf", 4)
    assert page_map_path(tmp_path / "study.musicxml", cello) == tmp_path / "study.cello.pages.toml"
    assert find(pdf=cello).by_hand


def test_bad_pdfs_are_refused(find, tmp_path):
    whole = (tmp_path / "edition.pdf").read_bytes()
    for content in (b"", b"hello", whole[: len(whole) // 2]):
        (tmp_path / "bad.pdf").write_bytes(content)
        with pytest.raises(FollowerError, match=r"bad\.pdf is not a PDF, or is damaged"):
            find(pdf=tmp_path / "bad.pdf")
    with pytest.raises(FollowerError, match=r"cannot read .*no such file"):
        find(pdf=tmp_path / "missing.pdf")


def test_the_limit_on_pdf_pages(find, tmp_path):
    with pypdfium2.PdfDocument.new() as document:
        for _ in range(MAX_PAGES + 1):
            document.new_page(10, 10).close()
        document.save(tmp_path / "long.pdf")
    with pytest.raises(FollowerError, match=f"has {MAX_PAGES + 1} pages, and the limit is {MAX_PAGES}"):
        find(pdf=tmp_path / "long.pdf")


def test_any_map_is_read_as_it_was_written(tmp_path):
    numbers = ["0", *range(1, 9), "X1", *range(1, 9)]
    score = load_score(write_score(tmp_path / "s.xml", len(numbers), numbers=numbers))
    pdf = write_pdf(tmp_path / 'Fauré "op. 1" \U0001d11e.pdf', 6)

    @settings(derandomize=True, max_examples=40, deadline=None, database=None)
    @given(*(st.sets(st.integers(1, most), min_size=1) for most in (18, 6, 6)))
    def check(bars, sheets, blank):
        entries = dict(zip(sorted(sheets), sorted(bars), strict=False))
        entries = {**dict.fromkeys(blank), **entries}
        MapFiles(tmp_path / "s.xml", pdf).save(score, entries)
        assert find_page_map(score, tmp_path / "s.xml", pdf=pdf).entries == entries

    check()


def test_the_example_in_the_manual(find):
    manual = (Path(__file__).parents[3] / "docs" / "viewer.md").read_text(encoding="utf-8")
    saved, typed = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert find(typed) == PdfPages((1, 13, 25), 48, (2, 3, 4), 4)
    assert find(saved) == PdfPages((1, 25), 48, (2, 4), 4, unknown=(3,))


def test_finding_a_map_loads_no_heavy_library():
    code = "import sys, follower.pages.maps.choosing"
    code += "; print({'aiohttp', 'pypdfium2', 'verovio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_page_may_begin_in_the_empty_bar_after_a_midi_score(tmp_path, find):
    path = Path(write_encore(tmp_path / "encore.mid"))

    def first_bars(*names, pdf=None):
        return find_page_map(load_score(path), path, names=names, pdf=pdf).first_bars

    assert first_bars("1", "7", "13") == first_bars("7", "@13") == (1, 7)
    assert first_bars("1", "7", "13", pdf=write_pdf(tmp_path / "three.pdf", 3)) == (1, 7)
    assert first_bars("13") == (1,)
    for names in ("1", "14"), ("1", "13", "7"):
        with pytest.raises(FollowerError, match="no bar"):
            first_bars(*names)
    with pytest.raises(FollowerError, match="no bar '49'"):  # notation says where it ends
        find(names=["1", "49"], pdf=None)


VERSION_1 = """# Where the pages of a PDF begin, for follower. You may edit this file.
version = 1
pdf = "edition.pdf"
pdf_pages = 6
bars = 48  # written bars in the score
first_page = 2  # the page of the PDF on which the music begins
{}pages = [  # the first bar of each page from there on; "-" for a page without music
    "1",  # page 2
    "-",  # page 3
    "21",  # page 4
]
"""


@pytest.mark.parametrize(("line", "unknown"), [("", ()), ("unfinished = true\n", (5, 6))])
def test_a_version_1_map_opens_as_it_was_saved(find, tmp_path, line, unknown):
    text = VERSION_1.format(line)
    write_pdf(tmp_path / "edition.pdf", 6)
    assert find(text) == PdfPages((1, 21), 48, (2, 4), 6, unknown)
    assert find(pdf=None) == PageMap((1, 21), 48)
    assert (tmp_path / "study.pages.toml").read_text() == text


def suite_with(tmp_path, text, count):
    """A suite's piece, its page state, and a function that gives the page shown after a go-to."""
    (tmp_path / "suite.pages.toml").write_text(text)
    piece = piece_of(write_suite(tmp_path / "suite.xml"), write_pdf(tmp_path / "suite.pdf", count))
    state = PageState(piece.score, piece.pages)
    assert find_page_map(piece.score, piece.path, pdf=piece.pdf, names=page_names(piece.pages)) == piece.pages
    return piece, state, lambda bar: state.open_at(bar) or state.page


@pytest.mark.parametrize("count", [10, 11])
def test_a_map_may_begin_with_a_later_movement(tmp_path, count):
    piece, _, page_at = suite_with(tmp_path, 'first_page = 8\npages = ["3:1", "3:6", "3:13"]', count)
    assert [page_at(bar) for bar in (1, 36, 38, 48)] == [1, 8, 9, 10]
    assert "pages 1\N{EN DASH}7" in piece.pages.warning


def test_a_pdf_of_one_movement(tmp_path):
    piece, _, page_at = suite_with(tmp_path, 'pages = ["3:1", "3:6"]', 2)
    assert [page_at(bar) for bar in (36, 38)] == [1, 2]
    assert piece.pages.bars_on(1) == range(33, 38)
    assert not piece.pages.warning


def test_the_stand_is_not_taken_off_an_unknown_page_that_may_be_right(tmp_path):
    _, state, page_at = suite_with(tmp_path, 'pages = ["@1", "?", "@29", "@42"]', 4)
    assert page_at(30) == 3
    state.turn_to(2)
    assert [page_at(20), page_at(30)] == [2, 3]


def test_a_pdf_keeps_its_map_when_it_is_annotated(find, tmp_path):
    pdf, path = tmp_path / "edition.pdf", tmp_path / "study.musicxml"
    MapFiles(path, pdf).save(load_score(path), {1: 1, 2: 9})
    with pypdfium2.PdfDocument(pdf.read_bytes()) as document:
        raw = pypdfium2.raw
        mark = raw.FPDFPage_CreateAnnot(page := document[0], raw.FPDF_ANNOT_SQUARE)
        assert raw.FPDFAnnot_SetRect(mark, raw.FS_RECTF(20, 200, 150, 50))
        raw.FPDFPage_CloseAnnot(mark)
        page.close()
        document.save(pdf)
    assert find().entries == {1: 1, 2: 9}


def test_two_scores_in_one_pdf_keep_their_maps_apart(find, tmp_path):
    other = write_score(tmp_path / "study.2.musicxml")
    MapFiles(other, tmp_path / "edition.pdf").save(load_score(other), {3: 1, 4: 9})
    assert find().by_hand
