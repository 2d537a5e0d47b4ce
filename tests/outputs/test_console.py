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
