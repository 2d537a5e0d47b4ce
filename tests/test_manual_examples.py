import re
import shlex
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import soundfile

from follower.cli.options import given_options
from follower.config.reading import read_settings
from follower.daemon.journal import JOURNAL, RecordedRun
from follower.daemon.steps import Opened
from follower.events import GoTo

DOCS = Path(__file__).parents[1] / "docs"
LINES = [
    line
    for page in ("../README.md", "rehearsing.md", "apps.md", "configuration.md", "viewer.md", "library.md")
    for line in re.findall(r"(?m)^(?:    )?follower [a-z]+\b.*", (DOCS / page).read_text())
]


@pytest.mark.parametrize("line", LINES)
def test_each_command_line_is_understood(line):
    _, name, *words = shlex.split(line, comments=True)
    import_module(f"follower.cli.{name}").configure(parser := ArgumentParser())
    options = given_options(parser.parse_intermixed_args(words))
    assert read_settings(options, Path("piece.mxl"), None).pieces


def test_the_journal_is_read_as_the_manual_describes_it(tmp_path):
    (tmp_path / JOURNAL).write_text(re.search(r"(?s)```json\n(.*?)```", (DOCS / "formats.md").read_text())[1])
    soundfile.write(tmp_path / "audio-001.wav", np.zeros(100_000), 48000, "FLOAT")
    run = RecordedRun(tmp_path)
    assert run.pieces == [{"score": tmp_path / "score-1.mxl", "pages": ("@1", "@9")}]
    steps = [len(step) if isinstance(step, np.ndarray) else step for step in run.steps()]
    assert steps == [Opened(48000, 1), 96000, GoTo("B"), 4000]


@pytest.mark.parametrize(
    "page", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name
)
def test_each_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
