import numpy as np
import pytest

from follower import Alignment, FollowerError, Score
from follower.alignment.result import Take
from follower.score.model import Bar, Note, Part
from follower.separation.sources import aligned_notes, find_sources


def score_of(*notes, **staves):
    """Parts by name, each with a note on so many staves."""
    own = [
        Note(0, 1, 60 + p - 12 * s, p, s + 1) for p, count in enumerate(staves.values()) for s in range(count)
    ]
    return Score("", tuple(map(Part, staves)), (Bar("1", 0, 4),), (*own, *notes))


@pytest.mark.parametrize(
    ("names", "sources"),
    [
        ("violin", {(0, 1)}),
        ("2", {(1, 1), (1, 2)}),
        (1, {(1, 1), (1, 2)}),
        ("piano:left", {(1, 2)}),
        ("Piano, left hand", {(1, 2)}),
        ("RH", {(1, 1)}),
        (["violin", "right-hand"], {(0, 1), (1, 1)}),
    ],
)
def test_parts_and_hands_are_found_as_people_name_them(names, sources):
    assert find_sources(score_of(Violin=1, Piano=2), names) == sources


def test_a_hand_may_be_a_track_of_its_own():
    assert find_sources(score_of(**{"Piano right": 1, "Piano left": 1}), "left") == {(1, 1)}


@pytest.mark.parametrize(
    ("staves", "name", "cause"),
    [
        ({"Violin": 1, "Piano": 2}, "tuba", r"1 \(Violin\), 2 \(Piano\); one hand is 2:left or 2:right"),
        ({"Violin": 1, "Piano": 2}, "violin:right", "Violin has no staff for 'right'"),
        ({"Primo": 2, "Secondo": 2}, "left", r"say which: 1:left \(Primo\), 2:left \(Secondo\)"),
        (dict.fromkeys("ABCDEFGHIJ", 1), "tuba", r"9 \(I\), 10 \(J\)$"),
        ({"Piano": 1}, "left", "no part is written on two staves"),
        ({"Flute": 1, "Drums": 0}, "drums", "Drums has no pitched notes"),
    ],
)
def test_a_name_that_fits_nothing_says_what_would(staves, name, cause):
    with pytest.raises(FollowerError, match=cause):
        find_sources(score_of(**staves), name)


def test_notes_have_the_played_pitch_and_a_cue_takes_nothing_from_its_player():
    score = score_of(Note(1, 1, 70, 0), Note(1, 1, 70, 1, optional=True), Flute=1, Oboe=1)
    take = Take(np.array([1.0, 2.0]), np.array([0.0, 1.0]), np.ones(2), 3.0)
    alignment = Alignment(score, 3.0, (take,), 440 * 2 ** (0.25 / 12), -2)
    notes, wanted = aligned_notes(alignment, find_sources(score, "oboe"))
    assert notes.pitch == pytest.approx([58.25, 59.25, 68.25])
    assert wanted[notes.source].tolist() == [False, True, False]
