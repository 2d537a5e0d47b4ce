"""The report in a real browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect
from rig import PATIENCE, wait_until

from follower.alignment.report.page import write_report
from follower.alignment.track import Track
from follower.demo.performance import perform
from follower.turning.pages import PageMap

PAGES = PageMap((1, 10, 17, 25), 32)
MARKUP = "</script><img src=x onerror=alert(1)><!-- $sound ${data} &amp;"


@pytest.fixture
def show(browser, rehearsal, tmp_path):
    """Opens the report of an alignment, and fails the test on any error or any request for another file."""
    page, faults = browser.new_page(offline=True), []
    path = tmp_path / "report.html"
    page.set_default_timeout(1000 * PATIENCE)
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on(
        "request", lambda sent: sent.url == path.as_uri() or sent.url[:5] == "blob:" or faults.append(sent)
    )

    def show(alignment, name="take.wav"):
        track = Track(alignment.positions(PAGES))
        write_report(path, alignment, track, PAGES, rehearsal.sound, name)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert faults == []


def rows(page, name):
    return page.locator(f"#{name} .row").evaluate_all(
        "all => all.map(r => [...r.children].map(c => c.textContent))"
    )


def playing_from(page):
    """Where the last click sent the player, once it has played on from there."""
    time = page.evaluate("window.sought")
    audio = page.locator("audio")
    wait_until(lambda: audio.evaluate("audio => !audio.paused && audio.currentTime") > time + 0.05, "sound")
    return time


def test_it_tells_the_rehearsal(show, rehearsal):
    first, second = rehearsal.alignment.takes
    doubtful = replace(second, confidences=1.0 * ((second.places < 36) | (second.places >= 42)))
    page = show(replace(rehearsal.alignment, takes=(first, doubtful)))
    assert [row[:2] for row in rows(page, "takes")] == [
        ["Take 1", "bars 1\u201310"],
        ["Take 2", "bars 7\u201320"],
    ]
    assert all(abs(int(row[2].split("= ")[1]) - 150) < 12 for row in rows(page, "takes"))
    assert [row[1] for row in rows(page, "repeated")] == ["bars 7\u201310"]
    assert [row[1] for row in rows(page, "stops")] == ["in bar 10", "in bar 20"]
    assert [row[1][-1] for row in rows(page, "turns")] == list("2123")
    assert [row[2] for row in rows(page, "doubts")] == ["near bar 15"]
    counts = {
        "#route .take": 2,
        "#route .turn": 4,
        "#route .doubt": 1,
        "#tempo circle": 22,
        ".bar:enabled": 20,
    }
    assert {selector: page.locator(selector).count() for selector in counts} == counts
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_click_on_a_bar_plays_each_time_it_was_played(show, rehearsal):
    page = show(rehearsal.alignment)
    page.evaluate(
        "addEventListener('click', () => { window.sought = document.querySelector('audio').currentTime })"
    )
    for played in (played for played in rehearsal.alignment.bars() if played.bar == 8):
        page.locator(".bar").nth(7).click()
        assert playing_from(page) == pytest.approx(played.start - 0.15, abs=0.05)
        expect(page.locator("#now")).to_contain_text(f"take {played.take}")
    page.locator("#route .stop").first.click()
    assert playing_from(page) == pytest.approx(rehearsal.alignment.takes[0].end, abs=0.4)
    duration = page.locator("audio").evaluate("audio => audio.duration")
    assert duration == pytest.approx(rehearsal.alignment.duration, abs=1)


def test_text_from_the_score_stays_text(show, minuet, aligned):
    bars = (replace(minuet.bars[0], number=MARKUP, marks=(MARKUP,)), *minuet.bars[1:])
    page = show(aligned(replace(minuet, title=MARKUP, bars=bars), perform(minuet, 1)), name=MARKUP)
    assert (
        page.title()
        == page.locator("h1").text_content()
        == page.locator(".bar b").first.text_content()
        == MARKUP
    )
    assert page.locator("img").count() == 0
    assert rows(page, "stops") == rows(page, "repeated") == []  # written repeats, played to the end


def test_a_recording_without_the_music_says_so(show, rehearsal):
    expect(show(replace(rehearsal.alignment, takes=())).locator("#nothing")).to_be_visible()


def test_the_sound_ends_where_the_run_did(show, rehearsal):
    first = rehearsal.alignment.takes[0]
    audio = show(replace(rehearsal.alignment, takes=(first,), duration=first.end)).locator("audio")
    seconds = wait_until(lambda: audio.evaluate("audio => audio.duration || 0"), "sound")
    assert seconds == pytest.approx(first.end, abs=0.1)
