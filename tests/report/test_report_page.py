"""The report in a real browser."""

import base64
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect
from rig import PATIENCE, wait_until

from follower.alignment.position_log import PositionLog
from follower.demo.performance import perform
from follower.pages.page_map import PageMap
from follower.report.page import write_report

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
        log = PositionLog(alignment.positions(PAGES))
        write_report(path, alignment, log, PAGES, rehearsal.sound, name)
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
    """Where the last click sent the player in the recording, once it has played on from there."""
    time = page.evaluate("window.sought")
    audio = page.locator("audio")
    wait_until(lambda: audio.evaluate("audio => !audio.paused && audio.currentTime") > time + 0.05, "sound")
    for start, end in json.loads(page.locator("#data").text_content())["clips"]:
        if time < end - start:
            return start + time
        time -= end - start
    raise AssertionError("it plays from beyond its clips")


def test_it_tells_the_rehearsal(show, rehearsal):
    first, second = rehearsal.alignment.takes
    unsure = replace(second, confidences=1.0 * ((second.places < 36) | (second.places >= 42)))
    page = show(replace(rehearsal.alignment, takes=(first, unsure)))
    assert [row[:2] for row in rows(page, "takes")] == [
        ["Take 1", "bars 1\u201310"],
        ["Take 2", "bars 7\u201320"],
    ]
    assert all(abs(int(row[2].split("= ")[1]) - 150) < 12 for row in rows(page, "takes"))
    assert [row[1] for row in rows(page, "repeated")] == ["bars 7\u201310"]
    assert [row[1] for row in rows(page, "stops")] == ["in bar 10", "in bar 20"]
    assert [row[1][-1] for row in rows(page, "turns")] == list("2123")
    assert [row[2] for row in rows(page, "unsure")] == ["near bar 15"]
    counts = {
        "#route .take": 2,
        "#route .turn": 4,
        "#route .unsure": 1,
        "#tempo circle": 24,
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
    playing = sum(take.end - take.times[0] for take in rehearsal.alignment.takes)
    assert playing < duration < playing + 2.2 < rehearsal.alignment.duration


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
    assert seconds == pytest.approx(first.end - first.times[0] + 0.5, abs=0.2)


def test_talk_before_between_within_and_after_the_takes_is_left_out(rehearsal, tmp_path):
    first, second = rehearsal.alignment.takes
    waits = 3 + 6 * (np.arange(len(second.times)) > 20) + 6 * (np.arange(len(second.times)) > 22)
    first = replace(first, times=first.times + 3, end=first.end + 3)
    second = replace(second, times=second.times + waits, end=second.end + 15)
    alignment = replace(rehearsal.alignment, takes=(first, second), duration=second.end + 5)
    rate, onsets = 8000, np.r_[first.times, second.times]
    times = np.arange(round(alignment.duration * rate)) / rate
    since = times - np.r_[-np.inf, onsets][onsets.searchsorted(times)]
    until = np.r_[onsets, np.inf][onsets.searchsorted(times)] - times
    music, talk = since < 0.3, (since > 2) & (until > 0.6)
    sound = music * np.sin(2 * np.pi * 440 * times) + talk * np.sin(2 * np.pi * 2000 * times)
    blocks = [(rate, block[:, None]) for block in np.array_split(sound.astype(np.float32), 37)]

    path = tmp_path / "report.html"
    write_report(path, alignment, PositionLog(alignment.positions(PAGES)), PAGES, lambda: blocks, "take.wav")
    mp3 = base64.b64decode(re.search(r'text/plain">([^<]*)', path.read_text())[1])
    samples, own_rate = soundfile.read(io.BytesIO(mp3))
    tenths = samples[: len(samples) // (own_rate // 10) * (own_rate // 10)].reshape(-1, own_rate // 10)
    levels = abs(np.fft.rfft(tenths))
    assert talk.sum() > 10 * rate and levels[:, 200].max() < levels[:, 44].max() / 30
    heard = (samples**2).sum() / own_rate / (np.percentile(abs(samples), 99) ** 2 / 2)
    assert heard == pytest.approx(music.sum() / rate, rel=0.1)
