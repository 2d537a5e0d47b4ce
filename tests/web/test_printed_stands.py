"""Pages that were read, on the stand in Chromium."""

import io
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from PIL import Image
from playwright.sync_api import expect
from printed_kit import MINUET_PDF, planned, write_pages
from rig import MINUET, PATIENCE
from viewer_kit import fetch

from follower.config.settings import OutputSettings, PieceSettings, Settings
from follower.daemon.pieces import plan_run
from follower.daemon.viewing import Viewing
from follower.events import GoTo, LookAt, TurnTo


def shows(page, pictures):
    expect(page.locator("#paper")).to_have_attribute("data-pictures", pictures)


def cursor_at(daemon, page, bar):
    daemon.play(bar, 1.0)
    expect(page.locator("#bar")).to_have_text(str(bar))
    box = page.locator("#cursor").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_sideways_photo_stands_upright_with_a_cursor_and_takes_taps(serve, stand, watch, tmp_path):
    daemon = serve(planned(write_pages(tmp_path / "photos", 1, 2, turned=90)))
    page = stand(daemon.viewer.url)
    shows(page, "1")
    second, third, seventh = (cursor_at(daemon, page, bar) for bar in (2, 3, 7))
    assert second[0] < third[0] and third[1] + 50 < seventh[1]
    page.touchscreen.tap(*third)
    assert daemon.command() == GoTo("@3")
    folder = watch(daemon).until("pages", folder=bool)["folder"]
    picture = Image.open(io.BytesIO(fetch(f"{daemon.viewer.url}{folder}/1/400x400")[2]))
    assert picture.width < picture.height == 400


def test_half_turns_and_strips_are_cut_between_systems(serve, stand, watch):
    daemon = serve(piece := planned(MINUET, MINUET_PDF))
    page, whole = stand(daemon.viewer.url, layout="half"), stand(daemon.viewer.url)
    shows(page, "1,1")
    before = cursor_at(daemon, page, 8)
    shows(page, "2,1")
    assert cursor_at(daemon, page, 8) == pytest.approx(before)  # what is being played does not move
    page.touchscreen.tap(*cursor_at(daemon, page, 10))
    assert daemon.command() == GoTo("@10")

    daemon.turn_to(2)
    cursor_at(daemon, whole, 15)
    expect(whole.locator("#paper")).to_have_attribute("data-strips", "1,17")
    folder = watch(daemon).until("pages", folder=bool)["folder"]
    bars = whole.request.get(f"{daemon.viewer.url}{folder}/1/bars").json()
    upper, lower = (system.box for system in piece.pages.layout.pages[0].systems)
    assert upper.bottom - 0.01 < bars["cut"][0] < bars["cut"][1] < lower.top + 0.01


def test_each_stand_shows_its_own_pdf(serve, watch, tmp_path):
    daemon = serve(planned(MINUET, MINUET_PDF, write_pages(tmp_path / "mine.pdf", "title", 1, 2, 3, 4)))
    first, mine = watch(daemon), watch(daemon, show="PDF: mine")
    assert first.until("piece", shown="PDF: minuet")["choices"][:3] == ["PDF: minuet", "PDF: mine", "Score"]
    mine.until("status", page="2 / 5")
    daemon.play(12)
    mine.until("status", page="3 / 5")
    mine.send(turn=1)  # this one only joins the turn just made
    mine.send(turn=1)
    assert daemon.command() == LookAt(range(17, 25))
    assert mine.until("status", page="4 / 5") and first.until("status", page="1 / 4")


def test_pages_turn_by_hand_while_they_are_read(stand, opened, tmp_path):
    pdf = write_pages(tmp_path / "new.pdf", "title", 1, 2, "staves", 4)
    settings = Settings((PieceSettings(pdf),), output=OutputSettings(view=0))
    viewing, turned, commands = opened(Viewing(settings.output)), Event(), []
    page, show_progress = stand(viewing.viewer().url), viewing.reading(settings)

    def progress(path, done, count):
        show_progress(path, done, count)
        assert done != 1 or turned.wait(PATIENCE)

    with ThreadPoolExecutor(1) as thread:
        plans = thread.submit(plan_run, settings, progress=progress)
        try:
            expect(page.locator("#caption")).to_contain_text("Reading new.pdf: 1 of 5 pages")
            for number in "123":
                shows(page, number)
                page.keyboard.press("PageDown" if number < "3" else "Shift")
        finally:
            turned.set()
    viewing.viewer().show([plans.result()[0].piece], commands.append, print)
    expect(page.locator("#caption")).to_contain_text("Not read: page 4. Turn there by hand")
    expect(page.locator("#page")).to_have_text("3 / 5")
    assert commands == [TurnTo(3)]


def test_a_stand_counts_no_beats_that_were_not_read(serve, watch, tmp_path):
    daemon = serve(planned(write_pages(tmp_path / "later.pdf", 2, 3, 4)))
    daemon.play(2, 1.0)
    assert "beat" not in watch(daemon).until("place", bar=2)
