import pytest

from follower.config.settings import CueSettings, PieceSettings
from follower.daemon.cue_lists import cues_of, distinct_marks
from follower.errors import FollowerError
from follower.score.model import Bar, Note, Score

MARKS = {1: ("A",), 2: ("B",), 3: ("B",), 5: ("A",), 6: ("C",)}
BARS = [Bar(str(i % 4 + 1), 4.0 * i, 4.0, movement=i // 4 + 1, marks=MARKS.get(i, ())) for i in range(8)]
SCORE = Score("", (), tuple(BARS), (Note(0, 1, 60),))


def names(cues):
    return [cue.name for cue in cues]


def test_no_two_marks_send_the_same_name():
    cues = cues_of(SCORE, PieceSettings())
    assert names(cues) == ["1:A", "B@3", "B@4", "2:A", "C"]
    own = cues_of(SCORE, PieceSettings(cues=(CueSettings("C"),), mark_cues=False))
    assert [names(each)[-1] for each in distinct_marks([cues, own])] == ["1-C", "C"]


@pytest.mark.parametrize("name", ["", "A"])
def test_a_cue_takes_the_place_of_its_mark(name):
    cues = cues_of(SCORE, PieceSettings(cues=(CueSettings("2:A", name=name, once=True),)))
    assert [cue.once for cue in cues if cue.quarters == 20] == [True]


def test_a_pass_that_never_comes_is_refused():
    with pytest.raises(FollowerError, match="not repeated"):
        cues_of(SCORE, PieceSettings(cues=(CueSettings("C", passes=(2,)),)))
