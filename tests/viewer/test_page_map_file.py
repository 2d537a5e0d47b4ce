import re
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import write_encore
from viewer_kit import write_pdf, write_score

from follower.errors import FollowerError
from follower.score.load import load_score
from follower.viewer.pagemap import PdfPages, find_page_map, page_map_path, read_page_map, write_page_map
from follower.viewer.pdf import MAX_PAGES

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
        '\ufeff# My edition\r\n\r\nVersion = 1\r\nPAGES = [1, 13, "b", 37,]\r\n',
        'pages = "1; 13; 25; 37;"',
        "pages = [1, 13, 25, 37]".encode("utf-16"),
        'pdf = "Edition.PDF"\npdf-pages = 4\npages = [1, 13, 25, 37]',
    ],
)
def test_a_map_as_people_type_it(find, text):
    assert find(text) == PdfPages((1, 13, 25, 37), 48, (1, 2, 3, 4))


@pytest.mark.parametrize(
    ("text", "sheets"),
    [
        ('pages = ["-", 1, "-", 25]', (2, 4)),
        ("first_page = 2\npages = [1, 25]", (2, 3)),
        ('pages = [1, 25, "-", "-"]', (1, 2)),
    ],
)
def test_pages_without_music(find, text, sheets):
    assert find(text) == PdfPages((1, 25), 48, sheets)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 2\npages = [1]", "version 2"),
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
    assert not isinstance(find(), PdfPages)
    assert find(pdf=write_pdf(tmp_path / "three.pdf", 3)).guessed
    assert find(pdf=write_pdf(tmp_path / "one.pdf", 1)) == PdfPages((1,), 48, (1,))


def test_teaching_needs_a_pdf_and_ignores_a_map_that_does_not_fit(find):
    assert find("bars = 50\npages = [1]", teach=True).first_bars == (1,)
    with pytest.raises(FollowerError, match="--pdf"):
        find(teach=True, pdf=None)


def test_a_second_pdf_gets_a_map_of_its_own(find, tmp_path):
    find('pdf = "edition.pdf"\npages = [1, 13, 25, 37]')
    cello = write_pdf(tmp_path / "cello.pdf", 4)
    assert page_map_path(tmp_path / "study.musicxml", cello) == tmp_path / "study.cello.pages.toml"
    assert not isinstance(find(pdf=cello), PdfPages)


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
    @given(st.sets(st.integers(2, 18)), st.sets(st.integers(1, 6), min_size=1), st.booleans())
    def check(later_bars, sheets, unfinished):
        bars, sheets = zip(*zip([1, *sorted(later_bars)], sorted(sheets), strict=False), strict=True)
        pages = PdfPages(bars, 18, sheets, unfinished)
        write_page_map(page_map_path(tmp_path / "s.xml", pdf), score, pdf, 6, pages)
        assert read_page_map(tmp_path / "s.pages.toml", score, pdf) == pages

    check()


def test_the_example_in_the_manual(find):
    manual = (Path(__file__).parents[2] / "docs" / "viewer.md").read_text(encoding="utf-8")
    assert find(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]) == PdfPages((1, 13, 25), 48, (2, 3, 4))


def test_finding_a_map_loads_no_heavy_library():
    code = (
        "import sys, follower.viewer.pagemap; print({'aiohttp', 'pypdfium2', 'verovio'} & set(sys.modules))"
    )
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
