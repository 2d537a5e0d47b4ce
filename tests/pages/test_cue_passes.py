import random

import numpy as np
import pytest

from follower.pages.cues import Cue, CueTracker
from follower.position import Position, State
from follower.score.model import Bar, Note, Score

SCORE = Score("", (), tuple(Bar(str(number + 1), 4.0 * number, 4.0) for number in range(40)), ())
CUES = [Cue("top", 0), Cue("a", 6), Cue("b", 16), Cue("c", 21), Cue("far", 100)]
STEP = 0.04  # quarters in a frame, at 120 a minute


def at(place, sure=True, state=State.FOLLOWING, ways=()):
    return Position(0, SCORE.bar_at(place), place % 4, 1, state, place, 120, 1, sure, -20, ways)


def play(start, end, **how):
    return [at(float(place), **how) for place in np.arange(start, end - 1e-9, STEP)]


def stop(place):
    return [at(place, sure=False, state=State.WAITING)] * 200


def fired(positions, tracker=None):
    tracker = tracker or CueTracker(SCORE, CUES)
    return [cue.name for position in positions for cue in tracker.update(position)]


def test_each_cue_fires_on_the_first_frame_that_reaches_it():
    tracker = CueTracker(SCORE, CUES)
    places = {cue.name: position.quarters for position in play(0, 24) for cue in tracker.update(position)}
    assert places == pytest.approx({"top": 0, "a": 6, "b": 16, "c": 21})


@pytest.mark.parametrize("seed", range(20))
def test_a_wavering_position_fires_each_once(seed):
    chance = random.Random(seed)
    positions = []
    for position in play(0, 24):
        positions.append(at(max(position.quarters + chance.uniform(-0.4, 0.4), 0), chance.random() < 0.8))
        if chance.random() < 0.02:
            positions += [at(max(position.quarters - chance.uniform(0, 3), 0))] * 10
        elif chance.random() < 0.01:
            positions += [at(chance.choice((100.1, 140)))] * 8
    assert fired(positions) == ["top", "a", "b", "c"]


def test_a_jump_fires_none_that_it_skips():
    assert fired(play(0, 5) + play(96, 104)) == ["top", "far"]


def test_a_repeat_is_another_pass_and_the_cue_after_it_waits():
    ways = ((16.0, 0.0, 0.5),)
    positions = play(0, 16, ways=ways) + play(0, 3, sure=False) + play(3, 18, ways=ways)
    assert fired(positions) == ["top", "a", "top", "a", "b"]


def test_a_repeat_of_one_bar_is_another_pass():
    ways = ((8.0, 4.0, 0.5),)
    assert fired(play(0, 8, ways=ways) + play(4, 10, ways=ways)) == ["top", "a", "a"]


def test_a_first_ending_that_is_skipped_fires_nothing_even_after_a_doubt():
    ways = ((20.0, 24.0, 0.5),)
    positions = play(0, 20, ways=ways) + play(24, 28, sure=False) + play(28, 30, ways=ways)
    assert fired(positions) == ["top", "a", "b"]


def test_a_short_doubt_delays_a_cue_and_a_long_one_drops_it():
    assert fired(play(0, 5) + play(5, 8, sure=False) + play(8, 10)) == ["top", "a"]
    assert fired(play(0, 5) + play(5, 40, sure=False) + play(40, 44)) == ["top"]


def test_starting_again_at_a_cue_fires_it_again():
    assert fired(play(0, 19) + stop(19) + play(16, 17, sure=False) + play(17, 20)) == ["top", "a", "b", "b"]


def test_going_on_after_a_stop_does_not():
    assert fired(play(0, 17) + stop(17) + play(17, 20)) == ["top", "a", "b"]


def test_a_cue_in_the_opening_rests_fires_with_the_first_note():
    tracker = CueTracker(Score("", (), SCORE.bars, (Note(7, 1, 60),)), CUES)
    assert fired(play(7, 9), tracker) == ["top", "a"]


def test_going_to_a_bar_arms_its_cues_and_fires_them_only_with_the_music():
    tracker = CueTracker(SCORE, CUES)
    tracker.go_to(5)
    assert fired(stop(16), tracker) == []
    assert fired(play(16, 22), tracker) == ["b", "c"]


REPEAT = ((16.0, 0.0, 0.5),)
THREE_VERSES = play(0, 16, ways=REPEAT) * 2 + play(0, 18, ways=REPEAT)


def test_a_cue_waits_for_its_note():
    unheard = [position._replace(heard=False) for position in play(16, 17)]
    assert fired(play(0, 16) + unheard + stop(17)) == ["top", "a"]
    assert fired(play(0, 16) + unheard + play(17, 18)) == ["top", "a", "b"]


def test_a_vamp_that_begins_like_the_next_bar_fires_its_cue_only_the_first_time_round():
    vamp = play(8, 16.3) * 10
    assert fired(play(0, 8) + vamp) == ["top", "a", "b"]
    assert fired(play(0, 8) + vamp + play(8, 20)) == ["top", "a", "b", "b"]


def test_pass_and_once_choose_the_verses():
    cues = [Cue("2", 4, passes=(2,)), Cue("1, 3", 8, passes=(1, 3)), Cue("once", 12, once=True)]
    assert fired(THREE_VERSES, CueTracker(SCORE, cues)) == ["1, 3", "once", "2", "1, 3"]


def test_a_restart_stays_in_its_verse_unless_it_is_from_the_top():
    tracker = CueTracker(SCORE, [Cue("1", 8, passes=(1,)), Cue("2", 8, passes=(2,))])
    assert fired(play(0, 16, ways=REPEAT) + play(0, 12, ways=REPEAT), tracker) == ["1", "2"]
    assert fired(stop(12) + play(4, 10, ways=REPEAT), tracker) == ["2"]
    assert fired(stop(10) + play(0, 10, ways=REPEAT), tracker) == ["1"]


def test_a_goto_arms_a_cue_that_fires_once():
    tracker = CueTracker(SCORE, [Cue("once", 6, once=True)])
    assert fired(play(0, 12) + stop(12) + play(0, 12), tracker) == ["once"]
    tracker.go_to(1)
    assert fired(play(0, 12), tracker) == ["once"]


def test_a_lead_is_early_by_its_seconds_but_not_across_an_open_repeat():
    tracker = CueTracker(SCORE, [Cue("a", 6, lead=1.5), Cue("b", 16, lead=1.5)])
    places = [(cue.name, position.quarters) for position in THREE_VERSES for cue in tracker.update(position)]
    assert [name for name, _ in places] == ["a", "a", "a", "b"]
    assert [place for _, place in places] == pytest.approx([3, 3, 3, 16], abs=STEP * 1.1)
