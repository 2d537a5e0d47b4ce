from follower.reference.groups import find_groups
from follower.reference.segments import cut_segments
from follower.score.model import Bar, Note, Part, Score


def names(notes, *parts):
    return [group.name for group in find_groups(notes, [Part(name) for name in parts])[1]]


def test_groups_are_named_as_players_would():
    song = [Note(0, 1, 70), Note(0, 1, 60, part=1), Note(0, 1, 40, part=1, staff=2)]
    assert names(song, "Voice", "Piano")[:5] == [
        "",
        "Voice",
        "Piano",
        "Piano, right hand",
        "Piano, left hand",
    ]
    assert names(song[:2], "Horn", "Horn") == ["", "Horn (part 1)", "Horn (part 2)"]


def test_chords_on_one_staff_are_two_hands_and_a_melody_is_not():
    assert len(names([Note(0, 1, 50), Note(0, 1, 70)], "Piano")) == 3
    assert names([Note(0, 1, 50), Note(1, 1, 70)], "Cello") == [""]


def test_long_rests_are_counted_in_beats():
    bars = tuple(Bar(str(bar + 1), 3.0 * bar, 3.0, (6, 8)) for bar in range(8))
    segments, _ = cut_segments(Score("", (Part(""),), bars, (Note(9, 1, 60), Note(15, 1, 62))), ())
    assert segments.place[segments.pulse].tolist() == [0, 1.5, 3, 4.5, 6, 7.5, 16.5, 18, 19.5, 21, 22.5]
