"""The report in a real browser."""

import base64
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from PIL import Image
from playwright.sync_api import expect
from printed_kit import MINUET_PDF, planned
from rig import PATIENCE, wait_until

from follower.alignment.result import HeardNote
from follower.demo import SCORE_PATH
from follower.demo.performance import perform
from follower.events import PageChanged, Piece
from follower.pages.page_map import PageMap
from follower.position import State
from follower.report.page import write_report
from follower.report.stand_log import StandLog
from follower.report.summary import Rehearsed

PAGES = PageMap((1, 10, 17, 25), 32)
MARKUP = "</script><img src=x onerror=alert(1)><!-- $sound ${data} &amp;"


def rehearsed(alignment, piece=None, events=None):
    """Unless its `events` are given, the stand knew what hindsight knows, and turned no page."""
    stand = StandLog()
    stand.send(events or alignment.positions(PAGES))
    return Rehearsed(piece or Piece(alignment.score, SCORE_PATH, PAGES), alignment, stand.pieces[0])


def with_slips(alignment, instead):
    """`instead` has the pitch played, or None, for the take, bar and staff of each note that was not."""
    heard = []
    for timed in alignment.notes():
        key = timed.take, alignment.score.bar_at(timed.note.start), timed.note.staff
        slip = instead.get(key, 0)
        heard.append(HeardNote(float(slip == 0), (slip and timed.note.pitch + slip) or None, 80))
    return replace(alignment, heard=tuple(heard))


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

    def show(*alignments, name="take.wav", piece=None, events=None):
        pieces = [rehearsed(alignment, piece, events) for alignment in alignments]
        write_report(path, pieces, rehearsal.sound, name, live=bool(events))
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
    assert re.fullmatch(r"in bars 7.10: ♩ = 1\d\d, against 1\d\d in take 1", rows(page, "takes")[1][3])
    assert [row[2] for row in rows(page, "unsure")] == ["in bar 13"]
    expect(page.locator(".part").last).to_contain_text("would have done")
    counts = {
        "#route .take": 2,
        "#route .unsure": 1,
        "#tempo circle": 24,
        ".bar:enabled": 20,
    }
    assert {selector: page.locator(selector).count() for selector in counts} == counts
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_lists_what_the_stand_did_and_other_music_is_no_stop(show, rehearsal):
    first, second = rehearsal.alignment.takes
    events = []
    for frame, position in enumerate(rehearsal.alignment.positions(PAGES)):
        lost = frame in (200, 210, 220) or first.end + 0.3 < position.time < second.times[0] - 0.3
        events.append(position._replace(state=State.SEARCHING) if lost else position)
        events += [PageChanged(2, 1, by_hand=True)] * (frame == 300)
    page = show(rehearsal.alignment, events=events)
    expect(page.locator(".part").last).to_contain_text("What the stand did")
    assert [row[:2] for row in rows(page, "turns")] == [["0:06", "to page 2, by hand"]]
    assert [row[2] for row in rows(page, "unsure")] == ["in bar 3"] * 3 + ["during other music"]
    assert [row[1] for row in rows(page, "stops")] == ["in bar 20"]
    assert len(rows(page, "other")) == 1


@pytest.mark.parametrize("pdfs", [(), (MINUET_PDF,)], ids=["engraved", "the PDF"])
def test_slips_are_marked_on_their_note_heads_for_each_take(show, rehearsal, pdfs):
    alignment = with_slips(rehearsal.alignment, {(1, 7, 1): 1, (2, 7, 1): 1, (1, 3, 2): None})
    page = show(alignment, piece=planned(SCORE_PATH, *pdfs))
    ((bar, words, times),) = rows(page, "trouble")
    assert (bar, times) == ("bar 7", "2 of 2 times") and words.startswith("G4 for F♯4 (2\u00d7)")
    assert (page.locator(".mark.wrong").count(), page.locator(".mark.missed").count()) == (5, 1)
    expect(page.locator(".sheet img").first).not_to_have_js_property("naturalWidth", 0)
    page.add_style_tag(content=".mark, .box, footer { visibility: hidden }")
    for mark in page.locator(".mark.wrong").all():
        mark.evaluate("mark => mark.scrollIntoView()")
        box = mark.evaluate("mark => mark.getBoundingClientRect().toJSON()")
        middle = {"x": box["x"] + box["width"] / 2 - 2, "y": box["y"] + box["height"] / 2 - 2}
        ink = Image.open(io.BytesIO(page.screenshot(clip=middle | {"width": 4, "height": 4}))).convert("L")
        assert np.mean(ink) < 90
    page.locator("#takes .row").nth(1).click()
    assert (page.locator(".mark.wrong").count(), page.locator(".mark.missed").count()) == (5, 0)


def test_practice_with_one_hand_is_said_and_not_marked(show, rehearsal):
    page = show(with_slips(rehearsal.alignment, {(2, bar, 2): None for bar in range(33)}))
    assert rows(page, "takes")[1][3].startswith("without the left hand") and not page.locator(".mark").count()


def test_a_note_read_from_print_and_never_heard_may_be_misread(show, rehearsal):
    alignment = with_slips(rehearsal.alignment, {(1, 7, 1): 1, (2, 7, 1): 1, (1, 9, 2): None})
    page = show(alignment, piece=replace(planned(SCORE_PATH, MINUET_PDF), path=MINUET_PDF))
    assert page.locator(".mark.misread").count() == 5 and page.locator(".mark.missed").count() > 0
    assert rows(page, "trouble") == []


def test_the_charts_zoom_on_a_phone_and_keys_work_the_player(show, rehearsal):
    page = show(rehearsal.alignment)
    page.set_viewport_size({"width": 360, "height": 700})

    def bars():
        return page.locator("#tempo text[text-anchor=middle]").all_text_contents()

    page.locator("#chosen").select_option("1")
    page.locator("#tempo-zoom").get_by_label("Zoom in").click()
    assert bars() == list("345678")
    box, audio = page.locator("#tempo").bounding_box(), page.locator("audio")
    page.mouse.move(box["x"] + 60, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 50, steps=3)
    page.mouse.up()
    assert bars() == list("12345") and audio.evaluate("audio => audio.paused")

    page.locator(".bar").nth(4).click()
    for key, paused in ("Space", True), ("Space", False), ("Escape", True):
        page.keyboard.press(key)
        expect(audio).to_have_js_property("paused", paused)
    expect(page.locator("#now")).to_have_text("Bar 5 · take 1")


def test_each_piece_of_a_set_list_has_its_page(show, rehearsal, minuet):
    first, second = rehearsal.alignment.takes
    other = replace(rehearsal.alignment, score=replace(minuet, title="Encore"), takes=(second,))
    page = show(replace(rehearsal.alignment, takes=(first,)), other)
    expect(page.locator("#takes")).to_contain_text("bars 1\u201310")
    page.get_by_role("link", name="Encore").click()
    expect(page.locator("#takes")).to_contain_text("bars 7\u201320")


def test_a_click_on_a_bar_plays_each_time_it_was_played(show, rehearsal):
    page = show(rehearsal.alignment)
    page.evaluate(
        "addEventListener('click', () => { window.sought = document.querySelector('audio').currentTime })"
    )
    for played in (played for played in rehearsal.alignment.bars() if played.bar == 8):
        page.locator(".bar").nth(7).click()
        assert playing_from(page) == pytest.approx(played.start - 0.15, abs=0.05)
        expect(page.locator("#now")).to_contain_text(f"take {played.take}")
    page.locator("#route .stop").first.click(force=True)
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
    assert page.locator("img:not(.sheet img)").count() == 0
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
    write_report(path, [rehearsed(alignment)], lambda: blocks, "take.wav", live=False)
    mp3 = base64.b64decode(re.search(r'text/plain">([^<]*)', path.read_text())[1])
    samples, own_rate = soundfile.read(io.BytesIO(mp3))
    tenths = samples[: len(samples) // (own_rate // 10) * (own_rate // 10)].reshape(-1, own_rate // 10)
    levels = abs(np.fft.rfft(tenths))
    assert talk.sum() > 10 * rate and levels[:, 200].max() < levels[:, 44].max() / 30
    heard = (samples**2).sum() / own_rate / (np.percentile(abs(samples), 99) ** 2 / 2)
    assert heard == pytest.approx(music.sum() / rate, rel=0.1)
