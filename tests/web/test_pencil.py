"""Pencil marks: their file, and drawing them in Chromium."""

import json
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from viewer_kit import piece_of, write_pdf, write_score

from follower.errors import FollowerError
from follower.web.state.choices import Choice, Kind
from follower.web.state.marks import Marks, checked

SCORE, OBOE = Choice("Score", Kind.ENGRAVED), Choice("Part: Oboe", Kind.ENGRAVED, "P1")
DOT = {"id": "a", "tool": "pen", "points": [[3, 0.5, -1.0]]}

# The middle of the inked pixels of the layer of marks, on the screen.
INK = """() => {
  const { data, width } = marks.getContext("2d").getImageData(0, 0, marks.width, marks.height);
  let [x, y, count] = [0, 0, 0];
  for (let at = 0; at < data.length / 4; at++)
    if (data[4 * at + 3]) [x, y, count] = [x + (at % width), y + Math.floor(at / width), count + 1];
  return [x / count, y / count + marks.getBoundingClientRect().top];
}"""


@pytest.fixture
def piece(tmp_path):
    return piece_of(write_score(tmp_path / "s.xml", 24, ("Flute", "Oboe")))


def test_version_1_is_read_and_a_torn_line_loses_nothing_else(piece, tmp_path):
    (tmp_path / "s.xml.marks.jsonl").write_text(
        '{"format":"follower marks","version":1}\n'
        '{"view":"score","id":"a","tool":"pen","points":[[3,0.5,-1.0]]}\n'
        '{"view":"part P1","id":"b","tool":"highlighter","points":[[1,0,0]]}\n'
        '{"view":"part P1","id":"b","erased":true}\n{"view":"score","id":"c","to'
    )
    Marks(piece, SCORE).add([DOT | {"id": "d"}])
    assert Marks(piece, SCORE).strokes() == [DOT, DOT | {"id": "d"}]
    assert Marks(piece, OBOE).strokes() == []


@pytest.mark.parametrize("text", ["my notes", '{"format":"follower marks","version":2}'])
def test_another_file_is_left_alone(piece, tmp_path, text):
    marks = Marks(replace(piece, folder=tmp_path), SCORE)
    (tmp_path / "marks.jsonl").write_text(text)
    with pytest.raises(FollowerError, match="not a file of marks in version 1"):
        marks.add([DOT])
    assert marks.path.read_text() == text


@pytest.mark.parametrize(
    "wrong",
    [{"tool": "ink"}, {"points": []}, {"points": [[1, 2]]}, {"points": [[1, float("nan"), 0]]}, {"id": 1}],
)
def test_only_a_stroke_is_taken(wrong):
    with pytest.raises(FollowerError):
        checked(DOT | wrong)


def shows(page, count):
    expect(page.locator("#marks")).to_have_attribute("data-strokes", str(count))


def draw(page, x, y):
    page.mouse.move(x - 8, y)
    page.mouse.down()
    page.mouse.move(x + 8, y, steps=3)
    page.mouse.up()


def cursor(page):
    expect(page.locator("#cursor")).to_be_visible()
    return page.locator("#cursor").bounding_box()


def test_marks_stay_with_their_bar_and_their_view_and_can_be_erased_and_undone(serve, stand, piece):
    daemon = serve(piece)
    page = stand(daemon.viewer.url, layout=None)
    daemon.play(7)
    bar = cursor(page)
    spot = bar["x"] + 0.6 * bar["width"], bar["y"] + bar["height"] / 2
    page.click("#open-pencil")
    draw(page, *spot)
    shows(page, 1)
    assert page.evaluate(INK) == pytest.approx(spot, abs=2)
    assert daemon.commands.empty()  # drawing is no tap

    other = stand(daemon.viewer.url, {"width": 600, "height": 900}, layout="one")
    shows(other, 1)
    (x, y), moved = other.evaluate(INK), cursor(other)
    assert moved != bar and 0.4 < (x - moved["x"]) / moved["width"] < 0.85
    assert y == pytest.approx(moved["y"] + moved["height"] / 2, abs=3)

    page.click("[data-tool=eraser]")
    draw(page, *spot)
    shows(other, 0)
    page.click("#undo-mark")
    shows(other, 1)
    other.keyboard.press("m")
    other.select_option("#show", "Part: Oboe")
    shows(other, 0)


def test_marks_made_while_disconnected_outlast_a_reload_and_a_palm_draws_nothing(serve, stand, tmp_path):
    piece = piece_of(write_score(tmp_path / "s.xml"), write_pdf(tmp_path / "s.pdf", 2))
    daemon = serve(piece)
    page = stand(daemon.viewer.url)
    page.wait_for_selector("#paper[data-ahead]")
    daemon.viewer.close()
    expect(page.locator("#state")).to_have_text("Disconnected")
    page.click("#open-pencil")
    page.click("[data-tool=highlighter]")
    page.touchscreen.tap(300, 400)
    for pointer in ("pen", "touch"):
        for kind in ("pointerdown", "pointerup"):
            how = {"pointerType": pointer, "pointerId": 7, "button": 0, "clientX": 500, "clientY": 500}
            page.dispatch_event("#paper", kind, how)
    shows(page, 2)
    page.goto("about:blank")

    page.goto(serve(piece, port=urlsplit(daemon.viewer.url).port).viewer.url)
    shows(page, 2)
    page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.includes('marks'))")
    lines = (tmp_path / "s.xml.marks.jsonl").read_text().splitlines()
    assert [json.loads(line)["tool"] for line in lines[1:]] == ["highlighter"] * 2
