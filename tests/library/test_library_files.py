"""The library's folder: what is found in it, what is added to it, and what is left alone."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from rig import MINUET
from viewer_kit import write_pdf

from follower.errors import FollowerError
from follower.library.adding import MOST_BYTES, add, incoming, safe_name
from follower.library.catalogue import Catalogue
from follower.library.choices import Choices, PageEdit, read_choices
from follower.library.scans import edited
from follower.library.setlists import SetLists
from follower.score.omr.sources import PageImages


def put(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def uploaded(catalogue, name, content):
    with incoming(catalogue, name, len(content)) as draft:
        draft.write_bytes(content)
        return add(catalogue, draft)


def test_scores_are_found_in_all_folders_and_a_look_writes_nothing(tmp_path):
    put(
        tmp_path,
        "a_b.PDF",
        "Bach/b.mxl",
        "photos/1.jpg",
        "photos/2.jpg",
        "notes.txt",
        "._a.pdf",
        ".git/c.mid",
    )
    put(tmp_path, "takes/1/journal.jsonl", "takes/1/score-1.mxl")
    before = sorted(tmp_path.rglob("*"))
    found = [(entry.file, entry.title, entry.kind) for entry in Catalogue(tmp_path).scan()]
    assert found == [("a_b.PDF", "a b", "PDF"), ("Bach/b.mxl", "b", "MusicXML"), ("photos", "photos", "Scan")]
    assert sorted(tmp_path.rglob("*")) == before


def test_choices_stay_with_a_file_that_is_moved_or_saved_anew(tmp_path):
    put(tmp_path, "old.pdf")
    catalogue = Catalogue(tmp_path)
    catalogue.choose(entry := catalogue.scan()[0], Choices(verses=3))
    (tmp_path / "old.pdf").rename(tmp_path / "new.pdf")
    assert catalogue.find(entry.id).file == "new.pdf"
    (tmp_path / "new.pdf").write_text("annotated")
    put(tmp_path, "old.pdf")
    assert {entry.file: entry.choices.verses for entry in Catalogue(tmp_path).scan()} == {
        "new.pdf": 3,
        "old.pdf": None,
    }


def test_a_damaged_record_is_set_aside_and_a_later_version_is_left_alone(tmp_path):
    put(tmp_path, "a.pdf")
    catalogue = Catalogue(tmp_path)
    catalogue.choose(entry := catalogue.scan()[0], Choices(verses=3))
    file = entry.folder / "piece.json"
    file.write_text(later := json.dumps(json.loads(file.read_text()) | {"version": 2}))
    with pytest.raises(FollowerError, match="version 2"):
        catalogue.choose(catalogue.scan()[0], Choices())
    assert file.read_text() == later
    file.write_text("{oops")
    assert "damaged" in catalogue.scan()[0].problem
    catalogue.choose(entry, Choices(lead=2))
    assert (entry.folder / "piece.damaged-1.json").read_text() == "{oops"
    assert catalogue.scan()[0].choices == Choices(lead=2)


def test_version_1_is_read(tmp_path):
    put(tmp_path, "Songs/a.pdf")
    data = tmp_path / "follower-data"
    choices = {"title": "Air", "part": 2, "transpose": -2, "edits": [{"page": 3, "turns": 1, "left": 0.1}]}
    for name, record in {
        "pieces/x/piece.json": {"format": "follower piece", "file": "Songs/a.pdf", "choices": choices},
        "set-lists/y.json": {"format": "follower set list", "name": "Sunday", "pieces": ["x"]},
    }.items():
        (data / name).parent.mkdir(parents=True)
        (data / name).write_text(json.dumps(record | {"version": 1}))
    catalogue = Catalogue(tmp_path)
    assert catalogue.find("x").choices == Choices("Air", 2, transpose=-2, edits=(PageEdit(3, 1, 0.1),))
    assert [setlist[:3] for setlist in SetLists(catalogue).all()] == [("y", "Sunday", ["x"])]


def test_an_upload_replaces_nothing_and_is_not_added_twice(tmp_path):
    put(tmp_path, "minuet.xml")
    catalogue, content = Catalogue(tmp_path), Path(MINUET).read_bytes()
    entry, is_new = uploaded(catalogue, "../../minuet.XML", content)
    assert (entry.file, entry.title, is_new) == ("minuet (2).xml", "Minuet in G", True)
    assert uploaded(catalogue, "again.musicxml", content) == (entry, False)
    assert (tmp_path / "minuet.xml").read_text() == "minuet.xml"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.4 cut off", "^a.pdf is not a PDF, or is damaged"),
        ("a.mxl", b"", "^a.mxl: the file is empty"),
        ("a.png", b"\x89PNG\r\n", "damaged"),
        ("a.mid", b"%PDF-1.4", "give it the ending .pdf"),
        ("evening.toml", b"osc = 9000", "is not a PDF, JPEG"),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(tmp_path, name, content, cause):
    with pytest.raises(FollowerError, match=cause):
        uploaded(Catalogue(tmp_path), name, content)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_large_upload_is_refused_unread(tmp_path):
    with pytest.raises(FollowerError, match="200 MB"), incoming(Catalogue(tmp_path), "a.pdf", MOST_BYTES + 1):
        pytest.fail("it was taken")


def test_any_name_gives_a_visible_file_in_the_folder(tmp_path):
    choose = random.Random(1).choices
    for _ in range(300):
        name = safe_name(
            "".join(choose(["..", "/", "\\", "C:", "\0", "\n", " ", "nul", "é" * 90, "\ud800"], k=5)) + ".pdf"
        )
        (tmp_path / name).touch()
        assert (tmp_path / name).resolve().parent == tmp_path.resolve()
        assert not name.startswith((".", "nul.")) and ":" not in name


@pytest.mark.parametrize("name", ["scan.pdf", "scan.png"])
@pytest.mark.parametrize("turns", range(4))
def test_an_edited_page_is_the_page_turned_and_then_cropped(tmp_path, name, turns):
    ramp = np.add.outer(np.linspace(0, 80, 300), np.linspace(0, 170, 200))
    Image.fromarray(ramp.astype(np.uint8)).save(path := tmp_path / name)
    original, catalogue = path.read_bytes(), Catalogue(tmp_path)
    catalogue.choose(catalogue.scan()[0], Choices(edits=(PageEdit(1, turns, 0.1, 0.2, 0.7, 0.95),)))
    turned = np.rot90(ramp, -turns)
    height, width = turned.shape
    wanted = turned[round(0.2 * height) : round(0.95 * height), round(0.1 * width) : round(0.7 * width)]
    picture = PageImages(edited(catalogue.scan()[0])).picture(1, 600)
    assert picture.width / picture.height == pytest.approx(wanted.shape[1] / wanted.shape[0], rel=0.02)
    assert np.abs(np.asarray(picture.resize(wanted.shape[::-1])) - wanted).mean() < 2
    assert path.read_bytes() == original and len(catalogue.scan()) == 1


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"verses": 0}, "verses must be"),
        ({"score": "/x"}, "unknown key"),
        ({"edits": [{"left": 1}]}, "too little"),
    ],
)
def test_a_bad_choice_is_named(table, cause):
    with pytest.raises(FollowerError, match=cause):
        read_choices(table)


def test_a_removed_set_list_is_kept_and_a_config_is_never_changed(tmp_path):
    write_pdf(tmp_path / "a.pdf", 1)
    (tmp_path / "gig.toml").write_text('[[piece]]\nscore = "a.pdf"')
    (tmp_path / "other.toml").write_text("piece = 3")
    (catalogue := Catalogue(tmp_path)).scan()
    setlists = SetLists(catalogue)
    setlists.remove(setlists.save(None, "Sunday", []))
    assert [entry.id for entry in setlists.all()] == ["gig.toml"]
    assert "Sunday" in next(catalogue.data.glob("set-lists/removed/*")).read_text()
    for id, cause in ("gig.toml", "your own file"), ("../../a", "no longer exists"):
        with pytest.raises(FollowerError, match=cause):
            setlists.save(id, "Sunday", [])
