"""`follower serve` as a musician meets it: in Chromium, with a real sound server."""

import http.client
import json
import re
import shutil
import signal
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from printed_kit import MINUET_PDF, picture
from rig import MINUET, SoundServer, ended, needs, played, wait_until
from viewer_kit import write_score

pytestmark = needs("pulseaudio")


class Served:
    def __init__(self, server, folder, *options):
        self.process = server.follower("serve", folder, "--view", 0, *options)
        self.url = self.process.stdout.readline().split()[1]

    def ask(self, address, body=None, url=None, **headers):
        """The status and the answer. A body that is not bytes is sent as JSON."""
        place = urlsplit(url or self.url)
        connection = http.client.HTTPConnection("127.0.0.1", place.port)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request("GET" if body is None else "POST", place.path + address, data, headers)
        response = connection.getresponse()
        status, answer = response.status, response.read()
        connection.close()
        return status, json.loads(answer) if answer.startswith(b"{") else answer

    def until(self, **wanted):
        wait_until(lambda: wanted.items() <= self.ask("now")[1].items(), wanted)


@pytest.fixture
def server(opened):
    (server := opened(SoundServer())).start()
    return server


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "music").mkdir()
    return tmp_path / "music"


def test_a_piece_is_added_played_recorded_and_reported_on(server, folder, stand, tmp_path):
    library = Served(server, folder)
    page = stand(library.url.removesuffix("library/"))
    expect(page.get_by_text("Drop your music here")).to_be_visible()
    (tmp_path / "letter.docx").write_text("Dear")
    page.set_input_files("#files", [tmp_path / "letter.docx", MINUET])
    expect(page.locator("#messages")).to_contain_text("letter.docx is not a PDF")
    page.get_by_label("Choices for Minuet in G").dblclick()
    page.select_option("#repeats", "none")
    page.locator("#record").click()
    expect(page.locator("#state")).to_have_text("Waiting")
    server.play(played(last_bar=4))
    expect(page.locator("#bar")).to_have_text("4")
    page.click("#open-menu")
    page.click("#library")
    expect(page.locator("#now")).to_contain_text("Recording")
    expect(page.locator("#recent")).to_contain_text("Minuet in G")
    page.click("#now-stop")
    expect(page.locator("#repeats")).to_have_value("none")
    page.get_by_role("button", name="Report").click()
    expect(page.locator("#totals dt").first).to_be_visible()  # so its script has run
    expect(page.locator("#nothing")).to_be_hidden()
    assert ended(library.process, signal.SIGINT)[0] == 0


def test_the_meter_and_the_sound_check_hear_the_input(server, folder, stand):
    page = stand(Served(server, folder).url)
    page.click("#open-input")
    page.select_option("#device", "default")
    page.click("#check")
    expect(page.locator("#prompt")).to_contain_text("Now play")
    server.play(played(last_bar=6))
    expect(page.locator("#meter")).to_have_attribute("aria-valuenow", re.compile(r"^-[123]?\d$"))
    expect(page.locator("#findings")).to_contain_text(re.compile("A = 4(39|40|41) Hz"))
    assert json.loads((folder / "follower-data/library.json").read_text())["input"] == {"device": "default"}


def test_a_set_list_is_made_turned_through_cued_and_resumed(server, folder, stand, receiver):
    shutil.copy(MINUET, folder / "Minuet.musicxml")
    write_score(folder / "Étude <b>.musicxml", bars=4)
    library = Served(server, folder, "--osc", receiver.address)
    page = stand(library.url)
    page.click("#new-setlist")
    page.fill("#setlist-name", "Sunday")
    for query in "minu", "ETUDE":
        page.fill("#member-search", query)
        page.locator("#offers button").click()
    page.get_by_label("Earlier: Étude <b>").click()
    page.click("#play-setlist")
    expect(page.locator("#caption")).to_have_text("Étude <b>")
    expect(page.locator("#paper")).to_have_attribute("data-pictures", "1")
    page.keyboard.press("PageDown")
    expect(page.locator("#caption")).to_have_text("Minuet")
    page.click("#open-menu")
    page.click("#cues")
    page.click("#mute")
    expect(page.locator("#muted")).to_be_visible()
    page.get_by_role("button", name="GO A").click()
    expect(page.locator("#last b")).to_have_text("A")
    expect(page.locator("#next b")).to_have_text("B")
    receiver.wait_for("cue", "A")
    ended(library.process, signal.SIGKILL)
    expect(page.locator("#state")).to_have_text("Disconnected")
    library = Served(server, folder)
    library.until(title="Sunday", present="Minuet", state="waiting")
    wait_until(lambda: library.ask("cues.json", url=library.url.removesuffix("library/"))[1]["muted"])


def test_a_scan_is_cropped_and_without_a_microphone_its_pages_still_show(server, folder, stand):
    shutil.copy(MINUET_PDF, folder / "scan.pdf")
    server.unplug()
    page = stand(Served(server, folder).url)
    page.get_by_label("Choices for scan").click()
    with page.expect_response("**/pages/1"):
        page.click("#open-crop")
    page.wait_for_function("() => document.querySelector('canvas').toDataURL().length > 30000")
    page.click("#rotate")
    box = page.locator("#crop-picture").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 40, box["y"] + box["height"] / 2)
    page.mouse.up()
    page.click("#crop-save")
    expect(page.locator("#crop")).to_be_hidden()
    [edit] = json.loads(next(folder.rglob("piece.json")).read_text())["choices"]["edits"]
    assert edit == {"turns": 1, "left": pytest.approx(0.04, abs=0.02)}
    page.click("#play")
    expect(page.locator("#state")).to_be_visible()
    page.go_back()
    expect(page.locator("#now-state")).to_have_text("Not listening")
    page.click("#now-stand")
    expect(page.locator("#paper")).to_have_attribute("data-pictures", "1")
    page.keyboard.press("PageDown")
    expect(page.locator("#paper")).to_have_attribute("data-pictures", "2")
    assert (folder / "scan.pdf").read_bytes() == MINUET_PDF.read_bytes()


def test_the_guards_hold_for_the_library_and_its_guests(server, folder, tmp_path):
    library = Served(server, folder)
    picture(1).save(tmp_path / "page.png")
    photo = (tmp_path / "page.png").read_bytes()
    for headers in {"Origin": "http://example.org"}, {"Host": "example.org"}:
        assert library.ask("pieces?name=a.png", photo, **headers)[0] == 403
    assert library.ask("pieces?name=a.png", b"", **{"Content-Length": "300000000"})[0] == 400
    for body in b"[", b"[]", b'{"piece": {}}', b'{"setlist": []}':
        assert library.ask("play", body)[0] == 400
    assert not list(folder.glob("*.*"))
    for name in "..%2F..%2Fp1.png", "p2.png":
        library.ask(f"pieces?name={name}&batch=x", photo)
    assert [piece["file"] for piece in library.ask("pieces")[1]["pieces"]] == ["p1"]
    assert sorted(file.name for file in (folder / "p1").iterdir()) == ["p1.png", "p2.png"]
    links = library.ask("share", {"on": True})[1]["links"]
    if not links:
        pytest.skip("this computer is on no network")
    guest = links[0] + "library/"
    assert library.ask("qr.svg")[0] == library.ask("pieces", url=guest)[0] == 200
    assert library.ask("pieces?name=a.png", photo, url=re.sub("/[^/]+/library", "/library", guest))[0] == 403
    assert library.ask("share", {"on": False}, url=guest)[0] == 405
    library.ask("share", {"on": False})
    with pytest.raises(ConnectionError):
        library.ask("pieces", url=guest)


def test_the_demo_plays_in_the_library(server, folder, stand):
    page = stand(Served(server, folder, "--demo").url)
    expect(page.frame_locator("#preview").locator("#state")).to_have_text("Following")
    expect(page.locator("#now")).to_contain_text("Synthesized demo")
    assert [file.name for file in folder.glob("*.*")] == ["Minuet in G.musicxml"]
