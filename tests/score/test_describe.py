import re
from pathlib import Path

from notation import BAR, CLOSE, ENDED, ending, mark, meta, midi, note, played, words

from follower.demo import SCORE_PATH
from follower.score.describe import describe
from follower.score.load import load_score


def test_the_manual_shows_what_is_printed_for_the_demo():
    manual = (Path(__file__).parents[2] / "docs/scores.md").read_text()
    assert describe(load_score(SCORE_PATH), [1, 9, 17, 25]) in manual


def test_pickup_endings_and_jumps(read):
    first, second = ending(1) + BAR + ENDED + CLOSE, ending(2) + BAR + ENDED + words("Fine")
    score = read([note(quarters=1), first, second, BAR + words("D.C.")], numbers=range(4))
    text = re.sub(" +", " ", describe(score, [1, 4]))
    for line in (
        "Bars 4, numbered 0 to 3, with a pickup",
        "ending: after bar 0 to bar 2, on pass 2",
        "fine: after bar 2 to the end",
        "da capo: after bar 3 to bar 0",
        "Route 0-1, 0, 2-3, 0, 2",
        "1: bars 0-2, 2: bar 3",
    ):
        assert line + "\n" in text + "\n"


def test_control_characters_never_reach_the_terminal(read, saved):
    nasty = "a&#x9b;2J&#x202e;&#13;b"
    header = f"<movement-title>{nasty}</movement-title>"
    from_xml = read(
        [mark(nasty) + BAR], numbers=[nasty], entries=[f"<part-name>{nasty}</part-name>"], header=header
    )
    from_midi = load_score(
        saved(midi([(0, meta(3, b"a\x1b[2J\7")), (0, meta(6, b"\x9b1m")), *played(0, 60)]))
    )
    for score in (from_xml, from_midi):
        text = describe(score, [1])
        assert "2J" in text and text.replace("\n", "").isprintable()
