"""The commands, with printed pages as the score or beside it."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from printed_kit import MINUET_PDF, PRINTED, planned, write_pages
from rig import MINUET, changes, needs, pages_of, rows_of, write_encore
from viewer_kit import position_at, write_pdf, write_score

from follower import FollowerError, load_score
from follower.config.settings import CueSettings
from follower.outputs.trace import is_trace
from follower.pages.page_state import PageState
from follower.pages.pdf import count_pages
from follower.score.printed import read_printed


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    return write_pages(tmp_path_factory.mktemp("edition") / "edition.pdf", "title", 1, 2, 3, 4)


@pytest.fixture(scope="module")
def without_metre(tmp_path_factory):
    return write_pages(tmp_path_factory.mktemp("later") / "later.pdf", 2, 3, 4)


@pytest.mark.parametrize("verb", ["replay", "align"])
@pytest.mark.parametrize("matched", [False, True])
def test_the_trace_has_the_pdfs_numbers_and_the_point(command, edition, minuet_wav, tmp_path, verb, matched):
    score, trace = [MINUET, "--pdf", edition] if matched else [edition], tmp_path / "t.csv"
    assert command(verb, *score, minuet_wav, "--trace", trace)[0] == 0
    assert pages_of(trace) == [2, 3, 4, 5]
    rows = [row for row in rows_of(trace) if row["bar"]]
    assert all(int(row["on_page"]) == 2 + (int(row["bar"]) - 1) // 8 for row in rows)
    first, second, last = (next(row for row in rows if row["bar"] == bar) for bar in "128")
    assert float(first["x"]) < float(second["x"])
    assert float(first["y"]) == pytest.approx(float(second["y"]), abs=0.01)
    assert float(last["y"]) > float(first["y"]) + 0.05
    assert is_trace(trace)


def test_osc_terminal_and_report_count_as_the_pdf_does(command, receiver, edition, minuet_wav, tmp_path):
    report = tmp_path / "r.html"
    _, out, _ = command("replay", edition, minuet_wav, "--osc", receiver.port, "--report", report)
    assert re.findall(r"page (\d) of 5", out) == list("2345")
    receiver.finish()
    assert receiver.values("page") == [2, 3, 4, 5]
    data = json.loads(re.search(r'application/json">(.*?)</script>', report.read_text(), re.DOTALL)[1])
    [piece] = data["pieces"]
    assert (piece["page_numbers"], [turn[1] for turn in piece["turns"]]) == ([2, 3, 4, 5], [3, 4, 5])


@pytest.mark.parametrize("matched", [False, True])
def test_a_recorded_run_keeps_its_images(command, minuet_wav, tmp_path, matched):
    folder = write_pages(tmp_path / "scans", "title", 1, 2, 3, 4)
    score = [MINUET, "--pdf", folder, "--pages", "?,?,?,18,?"] if matched else [folder]
    live, again = tmp_path / "live.csv", tmp_path / "again.csv"
    assert command("replay", *score, minuet_wav, "--trace", live, "--record", tmp_path / "runs")[0] == 0
    shutil.rmtree(folder)
    assert command("replay", tmp_path / "runs", "--trace", again)[0] == 0
    assert set(pages_of(live)) == {2, 3, 4, 5}
    assert live.read_text() == again.read_text()


def test_a_set_list_may_mix_pages_and_files(command, minuet_wav, edition, tmp_path):
    config, trace = tmp_path / "evening.toml", tmp_path / "t.csv"
    config.write_text(
        f"[[piece]]\nscore = '{write_encore(tmp_path / 'e.mid')}'\n[[piece]]\nscore = '{edition}'"
    )
    assert command("replay", config, minuet_wav, "--trace", trace)[0] == 0
    seen = changes((row["piece"], bool(row["x"])) for row in rows_of(trace))
    assert (seen[0], seen[-1]) == (("1", False), ("2", True))
    assert is_trace(trace)


def test_no_output_has_beats_that_were_not_read(command, receiver, without_metre, minuet_wav, tmp_path):
    trace, notes = tmp_path / "t.csv", tmp_path / "n.csv"
    assert not load_score(without_metre).beats_known
    command("replay", without_metre, minuet_wav, "--trace", trace, "--osc", receiver.port)
    assert {(row["offset"], row["tempo"], bool(row["x"])) for row in rows_of(trace) if row["bar"]} == {
        ("", "", True)
    }
    assert is_trace(trace)
    assert {sent[2:5] for sent in receiver.finish() if sent[0] == "/follower/position"} == {(-1, -1, -1)}
    _, out, _ = command("align", without_metre, minuet_wav, "--notes", notes)
    assert "take 1" in out and "a minute" not in out
    assert {row["offset"] for row in rows_of(notes)} == {""}
    assert "Metre      not known" in command("inspect", without_metre)[1]
    with pytest.raises(FollowerError, match="give only a bar"):
        planned(without_metre, cues=(CueSettings("2", beat=2),))
    assert planned(MINUET, without_metre).score.beats_known


def test_what_the_player_typed_wins_and_the_rest_is_matched(edition, tmp_path):
    score = shutil.copy(MINUET, tmp_path)
    (tmp_path / "minuet.pages.toml").write_text("[pages]\n3 = 11")
    pages = planned(score, edition).pages
    assert (pages.numbers, pages.first_bars, pages.warning) == ((2, 3, 4, 5), (1, 11, 17, 25), "")
    assert [bool(pages.locate(bar, 0)) for bar in (8, 9, 10, 11)] == [True, False, False, True]


def test_pages_of_a_later_movement_start_there(edition, tmp_path):
    final = '<barline location="right"><bar-style>light-heavy</bar-style></barline>'
    suite = ElementTree.parse(write_score(tmp_path / "suite.xml", 16, extra={16: final}))
    suite.find("part").extend(ElementTree.parse(MINUET).find("part"))
    suite.write(tmp_path / "suite.xml")
    piece = planned(tmp_path / "suite.xml", edition)
    assert (piece.start, piece.pages.bars_on(2), piece.pages.locate(16, 0)) == (17, range(17, 25), None)


def test_pages_of_other_music_turn_by_hand_and_say_why(tmp_path):
    pages = planned(write_score(tmp_path / "s.xml"), MINUET_PDF).pages
    assert pages.by_hand
    assert pages.warning.startswith("The pages do not seem to hold the music of this score.")


def test_a_page_that_cannot_be_read_is_not_passed_over(command, tmp_path):
    pdf = write_pages(tmp_path / "torn.pdf", 1, "staves", 3, 4)
    piece = planned(pdf)
    assert piece.pages.warning.startswith("Not read: page 2.")
    assert "unreadable: page 2 (" in command("inspect", pdf)[1]
    state = PageState(piece.score, piece.pages)
    shown = [
        state.update(position_at(piece.score, bar, 1.0, time=1.5 * bar, chance=0)) for bar in range(1, 16)
    ]
    assert shown[6:9] == [1, 2, 2]
    assert shown[-1] == 3


def test_pages_without_music_are_read_only_once(tmp_path):
    pdf, told = write_pdf(tmp_path / "bands.pdf", 2, margin=23), []
    for name in ("bands.pdf", "renamed.pdf"):
        pdf = pdf.rename(tmp_path / name)
        with pytest.raises(FollowerError, match=f"no printed music was found in .*{name}$"):
            read_printed(pdf, lambda *progress: told.append(progress[1]))
    assert told == [0, 1, 2]


def test_inspect_tells_what_was_read_and_draws_it(command, edition, tmp_path):
    drawn = tmp_path / "drawn.pdf"
    for _ in range(2):
        status, out, _ = command("inspect", MINUET, "--pdf", edition, "--draw", drawn)
        assert (status, count_pages(drawn)) == (0, 5)
    for line in ("2: bars 1-8", "matched: 32 of 32 bars", "no music: page 1", "read: pages 2\N{EN DASH}5"):
        assert line in out
    drawn.write_text("mine")
    for target, cause in ((drawn, "--force"), (edition, "would overwrite")):
        status, _, error = command("inspect", edition, "--draw", target)
        assert status and cause in error
    assert drawn.read_text() == "mine"
    assert "--draw takes" in command("inspect", MINUET, "--draw", drawn)[2]


def test_bad_pages_get_one_line(command, minuet_wav, tmp_path):
    (tmp_path / "cut.pdf").write_bytes((PRINTED / "song.pdf").read_bytes()[:9000])
    (tmp_path / "cut.png").write_bytes(b"\x89PNG\r\n")
    (tmp_path / "empty").mkdir()
    write_pages(tmp_path / "words.pdf", "title")
    causes = {"cut.pdf": "damaged", "cut.png": "damaged", "empty": "no JPEG", "words.pdf": "no printed music"}
    for name, cause in causes.items():
        status, out, error = command("replay", tmp_path / name, minuet_wav)
        assert (status, out, error.count("\n")) == (1, "", 1)
        assert cause in error and name in error


@needs("musescore3")
def test_a_musescore_file_is_read_through_musescore(command, tmp_path, monkeypatch):
    source = write_score(tmp_path / "s.musicxml", 6)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    for name in ("s.mscz", "s.mscx"):
        subprocess.run(["musescore3", "-o", tmp_path / name, source], check=True, capture_output=True)
    monkeypatch.delenv("QT_QPA_PLATFORM")
    assert load_score(tmp_path / "s.mscz").notes == load_score(source).notes
    monkeypatch.setenv("PATH", "")
    assert command("inspect", tmp_path / "s.mscz")[0] == 0  # from the cache
    status, _, error = command("inspect", tmp_path / "s.mscx")
    assert status and "MuseScore is not installed" in error
