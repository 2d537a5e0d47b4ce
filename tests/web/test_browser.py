"""The stand itself, in Chromium."""

import io
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

import pretty_midi
from PIL import Image
from playwright.sync_api import expect
from rig import PATIENCE, ended, start_follower, write_encore
from viewer_kit import COLOURS, REPEAT_FROM, REPEAT_TO, Socket, piece_of, write_pdf, write_score

from follower.config.settings import OutputSettings, PieceSettings, Settings
from follower.daemon.pieces import plan_run
from follower.daemon.run import Run
from follower.daemon.sources import Blocks, Paced
from follower.daemon.stopping import Stop
from follower.daemon.viewing import Viewing
from follower.demo import SCORE_PATH
from follower.events import GoTo, LookAt, Pause, StateChanged
from follower.inputs.recording import Recording
from follower.position import State

LAPTOP = {"width": 1440, "height": 860}


def shows(page, pictures):
    expect(page.locator("#paper")).to_have_attribute("data-pictures", pictures)


def screenshot(page):
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def pdf_page_at(image, x, y):
    pixel = image.getpixel((x, y))
    near = (all(abs(a - b) < 12 for a, b in zip(pixel, colour, strict=True)) for colour in COLOURS)
    return next((number for number, found in enumerate(near, 1) if found), None)


def test_a_tablet_follows_and_obeys_hands(serve, stand):
    daemon = serve(piece_of(SCORE_PATH))
    page = stand(daemon.viewer.url)
    shows(page, "1")
    expect(page.locator("#state")).to_have_text("Waiting")

    daemon.play(8, 1.0)
    expect(page.locator("#bar")).to_have_text("8")
    expect(page.locator("#state")).to_have_text("Following")
    box = page.locator("#cursor").bounding_box()
    under_cursor = screenshot(page).crop(
        (box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"])
    )
    assert under_cursor.convert("L").getextrema()[0] < 60  # there are notes
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert daemon.command() == GoTo("@8")

    def swipe(start, end):
        page.mouse.move(start, 600)
        page.mouse.down()
        page.mouse.move(end, 620)
        page.mouse.up()

    for act, forward, back in [
        (lambda x: page.touchscreen.tap(x, 600), 800, 20),
        (lambda x: swipe(410, x), 200, 620),
        (page.keyboard.press, "PageDown", "PageUp"),
        (page.keyboard.press, "Space", "ArrowLeft"),
    ]:
        for how, picture in ((forward, "2"), (back, "1")):
            act(how)
            shows(page, picture)
            assert isinstance(daemon.command(), LookAt)

    page.keyboard.press("m")
    page.click("#pause")
    assert daemon.command() == Pause()
    page.fill("#goto-bar", "B")
    page.keyboard.press("Enter")
    assert daemon.command() == GoTo("B")
    page.keyboard.press("Space")  # the pedal turns, although the menu's button has the focus
    shows(page, "2")


def test_a_turn_needs_no_network_and_a_repeat_shows_a_strip(serve, stand):
    daemon = serve(piece_of(SCORE_PATH))
    page = stand(daemon.viewer.url, LAPTOP)
    expect(page.locator("#paper")).to_have_attribute("data-ahead", "2")
    requests = []
    page.on("request", requests.append)
    daemon.play(31)
    shows(page, "2")
    expect(page.locator("#paper")).to_have_attribute("data-strips", "17")
    assert not requests

    image, cursor = screenshot(page), page.locator("#cursor").bounding_box()
    label_rows = [y for y in range(60, 860) if image.getpixel((700, y)) == (0x1F, 0x6F, 0xD6)]
    assert len(label_rows) > 20
    assert max(label_rows) < cursor["y"] or min(label_rows) > cursor["y"] + cursor["height"]
    page.mouse.click(700, min(label_rows) + 60)
    assert daemon.command() == GoTo("@17")


def test_the_pdf_in_each_layout(serve, stand, tmp_path):
    path = write_score(tmp_path / "s.xml", extra={1: REPEAT_FROM, 36: REPEAT_TO})
    daemon = serve(piece_of(path, write_pdf(tmp_path / "s.pdf", 4), names=["1", "13", "25", "37"]))
    tablet, laptop = stand(daemon.viewer.url, layout="half"), stand(daemon.viewer.url, LAPTOP, layout="two")

    def systems():
        image = screenshot(tablet)
        return [pdf_page_at(image, 410, y) for y in (240, 480, 730, 970)]

    shows(tablet, "1,1")
    assert systems() == [1, 1, 1, 1]
    daemon.play(11)
    shows(tablet, "2,1")
    assert systems() == [2, 2, 1, 1]

    shows(laptop, "1,2")
    daemon.turn_to(3)
    daemon.play(35)
    shows(laptop, "3,4")
    expect(laptop.locator("#paper")).to_have_attribute("data-strips", "1")
    image = screenshot(laptop)
    assert [pdf_page_at(image, x, 710) for x in (500, 940)] == [3, 4]
    assert pdf_page_at(image, 300, 210) == 1


def test_a_midi_score_gets_large_numbers_and_trouble_colours_the_band(serve, stand, tmp_path):
    midi, piano = pretty_midi.PrettyMIDI(), pretty_midi.Instrument(0)
    piano.notes = [pretty_midi.Note(80, 60 + beat % 12, beat / 2, beat / 2 + 0.5) for beat in range(160)]
    midi.instruments.append(piano)
    midi.write(str(tmp_path / "s.mid"))
    daemon = serve(piece_of(tmp_path / "s.mid"))
    page = stand(daemon.viewer.url)
    daemon.play(18, 2.0)
    daemon.turn_to(2)
    expect(page.locator("#numbers p")).to_have_text(["Bar18", "Beat3", "Page2 / 3"])
    assert page.locator("#large-bar").bounding_box()["height"] > 250

    bands = set()
    for state, word in [
        (State.FOLLOWING, "Following"),
        (State.SEARCHING, "Searching"),
        (State.NO_INPUT, "No input"),
    ]:
        daemon.send(StateChanged(state))
        expect(page.locator("#state")).to_have_text(word)
        bands.add(page.evaluate("getComputedStyle(document.querySelector('header')).backgroundColor"))
    assert len(bands) == 3


def test_a_stand_turns_by_hand_while_disconnected_and_comes_back_at_that_page(serve, stand):
    daemon = serve(piece_of(SCORE_PATH))
    page = stand(daemon.viewer.url, {"width": 820, "height": 400})
    expect(page.locator("#paper")).to_have_attribute("data-ahead", "2,3")
    daemon.viewer.close()
    expect(page.locator("#state")).to_have_text("Disconnected")
    for picture in "2345":
        page.keyboard.press("ArrowRight")
        shows(page, picture)

    daemon = serve(piece_of(SCORE_PATH), port=urlsplit(daemon.viewer.url).port)
    expect(page.locator("#state")).to_have_text("Waiting")
    expect(page.locator("#page")).to_contain_text("5 / ")
    daemon.play(2)
    shows(page, "1")


def test_dark_full_screen_and_awake_on_a_shared_link_without_the_wake_lock(serve, stand):
    daemon = serve(piece_of(SCORE_PATH), share=True)
    page = stand(daemon.viewer.url, script="delete Navigator.prototype.wakeLock")  # as on plain HTTP
    shows(page, "1")
    assert screenshot(page).getpixel((4, 600)) == (255, 255, 255)
    page.click("#open-menu")
    page.click("#dark")
    page.click("#full")
    page.wait_for_function("() => document.fullscreenElement")
    page.wait_for_function("() => awake.currentTime > 0 && !awake.paused && !awake.muted && awake.videoWidth")
    page.reload()
    shows(page, "1")
    music = screenshot(page).crop((0, 70, 820, 1180)).convert("L")
    assert music.getpixel((4, 600)) < 30
    assert music.getextrema()[1] > 200

    daemon.viewer.close()
    serve(piece_of(SCORE_PATH), share=True, port=urlsplit(daemon.viewer.url).port)
    expect(page.locator("#caption")).to_contain_text("Scan its QR code again")


def test_text_from_a_score_stays_text(serve, stand, tmp_path):
    text = '</tspan></text><script>window.ran = 1</script><img src="x" onerror="window.ran = 1">'
    words = "".join(
        f"<direction><direction-type><{tag}>{escape(text)}</{tag}></direction-type></direction>"
        for tag in ("words", "rehearsal")
    )
    daemon = serve(piece_of(write_score(tmp_path / "s.xml", 4, (text, "Oboe"), text, {2: words})))
    page = stand(daemon.viewer.url)
    shows(page, "1")
    expect(page.locator("#caption")).to_have_text(text)
    expect(page.locator("#show option").nth(1)).to_have_text(f"Part: {text}")
    assert page.evaluate("window.ran") is None

    loaded = page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    assert all(address.startswith(daemon.viewer.url) for address in loaded)
    reply = page.goto(next(each for each in loaded if "/engraved/" in each and not each.endswith("bars")))
    assert "sandbox" in reply.headers["content-security-policy"]
    assert reply.text().count(escape(text)) == 3
    assert "<script" not in reply.text()


def test_typing_the_first_bar_of_a_page(serve, stand, tmp_path):
    path, pdf = write_score(tmp_path / "s.xml"), write_pdf(tmp_path / "s.pdf", 2)
    page = stand(serve(piece_of(path, pdf, teach=True), teach=True).viewer.url)
    shows(page, "1")
    page.keyboard.press("PageDown")
    shows(page, "2")
    page.fill("#begins", "21")
    page.keyboard.press("Enter")
    expect(page.locator("#caption")).to_have_text("Page 2 begins at bar 21.")
    assert piece_of(path, pdf).pages.first_bars == (1, 21)


def test_a_typo_asks_first_and_a_change_can_be_undone(serve, stand, tmp_path):
    path, pdf = write_score(tmp_path / "s.xml"), write_pdf(tmp_path / "s.pdf", 4)
    daemon = serve(piece_of(path, pdf, teach=True, names=["1", "15", "29", "42"]), teach=True)
    page = stand(daemon.viewer.url, {"width": 360, "height": 700})
    shows(page, "1")
    page.fill("#begins", "9")  # left unsaved as the pedal turns
    for _ in range(3):
        page.keyboard.press("PageDown")
    expect(page.locator("#begins")).to_have_value("42")

    for button, caption, first_bars in [
        ("#no", "Nothing was changed.", (1, 15, 29, 42)),
        ("#yes", "Page 4 begins at bar 4.", (1, 4)),
    ]:
        page.fill("#begins", "4")
        page.keyboard.press("Enter")
        expect(page.locator("#question")).to_contain_text("That erases pages 2")
        page.tap(button)
        expect(page.locator("#caption")).to_have_text(caption)
        assert piece_of(path, pdf).pages.first_bars == first_bars

    page.tap("#undo")
    expect(page.locator("#begins")).to_have_value("42")
    assert piece_of(path, pdf).pages.first_bars == (1, 15, 29, 42)
    page.tap("#no-music")
    expect(page.locator("#caption")).to_have_text("Page 4 has no music.")
    page.keyboard.press("Backspace")  # the pedal has the keys again
    shows(page, "3")


@contextmanager
def running(*arguments):
    """The real command, and the link that it prints. It must end cleanly on Ctrl-C."""
    with start_follower(*arguments, "--view", 0, stderr=subprocess.STDOUT) as process:
        try:
            yield next(line.split()[1] for line in process.stdout if line.startswith("Viewer: "))
            status, out, _ = ended(process, signal.SIGINT)
            assert (status, "Traceback" in out) == (0, False)
        finally:
            process.kill()


def test_the_demo_is_followed_on_the_stand(stand):
    with running("demo") as url:
        page = stand(url, LAPTOP)
        page.wait_for_function("() => Number(bar.textContent) > 1", timeout=1000 * PATIENCE)
        expect(page.locator("#state")).to_have_text("Following")
        expect(page.locator("#cursor")).to_be_visible()
        expect(page.locator("#page")).to_have_text(re.compile("[234] / 4"))  # the score's own pages
    expect(page.locator("#state")).to_have_text("Finished")


def test_one_run_replaces_another_while_the_stands_stay_connected(stand, opened, minuet_wav, tmp_path):
    encore, pdf = write_encore(tmp_path / "encore.mid"), write_pdf(tmp_path / "own.pdf", 3)
    output = OutputSettings(view=0)
    viewing = opened(Viewing(output))
    page, sockets = stand(viewing.viewer().url), []
    expect(page.locator("#state")).to_have_text("Stopped")
    page.on("websocket", sockets.append)

    @contextmanager
    def following(piece):
        settings = Settings((piece,), output=output)
        run = Run(settings, plan_run(settings), Stop(), realtime=True, viewing=viewing)
        with Recording(minuet_wav) as audio, ThreadPoolExecutor(1) as thread:
            finished = thread.submit(run.follow, Paced(Blocks(audio.rate, 1, audio.seconds, audio.blocks())))
            try:
                yield
            finally:
                run.stop()
            assert finished.result()
        expect(page.locator("#state")).to_have_text("Stopped")

    with following(PieceSettings(SCORE_PATH)):
        expect(page.locator("#cursor")).to_be_visible()
    with following(PieceSettings(Path(encore), pdfs=(pdf,), pages=("-", "1", "7"))):
        expect(page.locator("#page")).to_have_text("2 / 3")
        expect(page.locator("#state")).not_to_have_text("Preparing")
        page.keyboard.press("PageUp")
        expect(page.locator("#page")).to_have_text("1 / 3")
        page.keyboard.press("m")
        page.fill("#goto-bar", "8")
        page.keyboard.press("Enter")
        shows(page, "3")
        assert pdf_page_at(screenshot(page), 410, 240) == 3
    assert not sockets


def test_a_pdf_is_taught_in_one_replay_and_turned_in_the_next(stand, opened, minuet_wav, tmp_path):
    score, pdf = Path(shutil.copy(SCORE_PATH, tmp_path)), write_pdf(tmp_path / "own.pdf", 2)
    replay = ("replay", score, minuet_wav, "--realtime", "--pdf", pdf)
    with running(*replay, "--teach") as url:
        pedal = opened(Socket(url))
        pedal.until("place", bar=lambda bar: bar and bar >= 3)
        pedal.send(turn=1)
        pedal.until("status", notice=lambda notice: notice.startswith("Page 2 begins"))
    _, second = piece_of(score, pdf).pages.first_bars
    assert 4 <= second <= pedal.known["place"]["bar"]

    with running(*replay) as url:
        page = stand(url)
        shows(page, "2")
        assert pdf_page_at(screenshot(page), 410, 240) == 2
