import os

import pytest

from follower._support import cache
from follower._support.files import check_outputs, replacing, write_atomically
from follower.errors import FollowerError


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(FollowerError, match="no space left"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.csv", "earlier")]


def test_a_link_stays_a_link_and_the_file_keeps_its_mode(tmp_path):
    (path := tmp_path / "a").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    write_atomically(link, "né")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"n\xc3\xa9", 0o600)


@pytest.mark.parametrize("make_link", [os.link, os.symlink])
def test_an_input_is_known_under_another_name(tmp_path, make_link):
    (score := tmp_path / "score").touch()
    make_link(score, tmp_path / "other")
    with pytest.raises(FollowerError, match="would overwrite the input"):
        check_outputs([tmp_path / "other"], [score])


def test_two_outputs_need_two_names(tmp_path):
    with pytest.raises(FollowerError, match="another output"):
        check_outputs([tmp_path / "new", None, tmp_path / "x" / ".." / "new"], [])


def test_the_cache_keeps_what_was_used_last_and_forgets_what_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLLOWER_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_KEPT", 2)
    first, second, third = (cache.Cached("things", name) for name in (b"1", b"2", b"3"))
    first.remember(b"one")
    second.remember(b"two")
    for file in (tmp_path / "things").iterdir():
        os.utime(file, (0, 0))
    assert first.recall() == b"one"
    third.remember(b"three")
    assert (first.recall(), second.recall(), third.recall()) == (b"one", None, b"three")
    for file in (tmp_path / "things").iterdir():
        file.write_bytes(file.read_bytes()[:-1])
    assert first.recall() is None
