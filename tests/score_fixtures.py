import pytest
from notation import musicxml

from follower.score.load import load_score


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file and gives its path."""

    def save(content, name="score.musicxml"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    """Loads a score from the content of the bars of each part."""
    return lambda *parts, **options: load_score(saved(musicxml(*parts, **options)))
