import io
import subprocess
import sys

import pyte
import pytest
from rig import wait_until

from follower.outputs.console import Console


def test_a_quick_task_says_nothing_and_one_that_reports_says_one_plain_line(capsys):
    console = Console()
    with console.task("Warm"):
        pass
    with console.task("Cold") as progress:
        for fraction in (0, 0.5, 1):
            progress(fraction)
    assert capsys.readouterr() == ("", "Cold...\n")


def test_a_slow_task_shows_itself_without_reporting(capsys, monkeypatch):
    monkeypatch.setattr("follower.outputs.console._QUICK_SECONDS", 0)
    with Console().task("Compiling"):
        assert wait_until(lambda: capsys.readouterr().err).startswith("Compiling...")


class Tty(io.TextIOBase):
    """What a terminal of 40 columns would show."""

    encoding = "utf-8"

    def __init__(self):
        self.screen = pyte.Screen(40, 6)
        self._stream = pyte.Stream(self.screen)

    def isatty(self):
        return True

    def write(self, text):
        self._stream.feed(text.replace("\n", "\r\n"))

    def lines(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip().splitlines()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_the_live_line_stays_one_line_of_plain_text_below_the_others(monkeypatch, no_color):
    for name, value in {"TERM": "xterm", "COLUMNS": "40", "NO_COLOR": no_color}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "stdout", tty := Tty())
    monkeypatch.setattr(sys, "stderr", tty)
    console = Console()
    console.draw("月光" * 30)
    console.say("[bold]page 2")
    console.draw("[/] :cat: \x1b[2J\n" + "long " * 20)
    console.note("a note")
    assert tty.lines() == ["[bold]page 2", "a note", "[/] :cat:  [2J long long long long long"]
    console.progress("[red]Op. 1", 0.5)
    assert tty.lines()[2][:10] == "━" * 10 and tty.lines()[2][20:] == "  50%  [red]Op. 1"
    assert not tty.screen.cursor.hidden
    console.progress("[red]Op. 1", 1)
    assert tty.lines() == ["[bold]page 2", "a note"] and (tty.screen.cursor.x, tty.screen.cursor.y) == (0, 2)


def test_rich_is_not_imported_without_a_terminal():
    code = "import sys, follower.outputs.console as c; c.Console().draw('a', 0); print('rich' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stdout == b"False\n"
