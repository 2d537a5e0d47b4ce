import numpy as np
import pytest
from following import pages, tune

from follower.errors import FollowerError
from follower.pages.page_map import default_pages, named_pages
from follower.pages.turner import Turner
from follower.position import Loop, Position, State
from follower.score.model import Bar

SCORE = tune(range(16))  # pages begin at quarters 0, 16, 32 and 48


class Reader:
    def __init__(self, score=SCORE, tempo=120.0, ways=(), **options):
        self.turner = Turner(score, pages(score), **options)
        self.score, self.tempo, self.ways, self.time = score, tempo, ways, 0.0

    def through(self, start, end, sure=True):
        """The place and the new page of each turn."""
        turns = []
        for place in np.arange(start, end, 0.125).tolist():
            self.time += 0.125 * 60 / self.tempo
            bar, before = self.score.bar_at(place), self.turner.page
            figures = State.FOLLOWING, place, self.tempo, 1.0, sure, -20.0, self.ways
            if self.turner.update(Position(self.time, bar, place % 4, before, *figures)) != before:
                turns.append((place, self.turner.page))
        return turns


@pytest.mark.parametrize(
    ("tempo", "lead", "place"),
    [(120, None, 12), (240, None, 11), (40, None, 14), (120, 2, 8), (120, 0.1, 14), (120, 0, 16)],
)
def test_the_lead_is_a_bar_within_limits_of_time(tempo, lead, place):
    assert Reader(tempo=tempo, lead=lead).through(0, 20) == [(place, 2)]


def test_an_unsure_position_turns_nothing():
    assert Reader().through(0, 64, sure=False) == []


def test_an_early_turn_stands_through_a_waver_but_not_a_restart():
    reader = Reader()
    assert reader.through(0, 13) == [(12, 2)]
    reader.tempo = 50
    assert reader.through(11.5, 17) + reader.through(15, 18) == []
    assert reader.through(11, 18) == [(11, 1), (13.5, 2)]
    assert reader.through(2, 4) == [(2, 1)]


@pytest.mark.parametrize(
    ("way", "turns"),
    [
        ((32, 0, 0.5), []),
        ((32, 0, 0.98), [(28, 1)]),
        ((32, 0, 0.01), [(28, 3)]),
        ((32, 20, 0.98), []),
        ((30, 36, 0.5), [(28, 3)]),
        ((32, 64, 0.5), []),
    ],
)
def test_it_turns_ahead_only_where_the_way_is_known(way, turns):
    assert Reader(ways=(way,), page=2).through(16, way[0]) == turns


def test_a_last_page_with_nothing_to_play_is_not_turned_to():
    score = tune(range(4))
    score = tune(range(4), bars=(*score.bars, Bar("5", 16.0, 4.0)))
    assert Reader(score).through(0, 20) == []


def test_an_early_turn_by_hand_stands():
    reader = Reader()
    reader.through(0, 2)
    reader.turner.turn_to(2)
    assert reader.through(2, 30) == [(28, 3)]


def test_a_turn_back_by_hand_stands_for_some_seconds_even_if_the_page_is_played_out():
    reader = Reader()
    reader.through(0, 13)
    reader.turner.turn_to(1)
    assert reader.through(13, 26) == [(pytest.approx(21, abs=0.2), 2)]


def test_a_stray_turn_by_hand_gives_way_after_some_seconds():
    reader = Reader(tempo=60)
    reader.through(0, 2)
    reader.turner.turn_to(4)
    assert reader.through(2, 12) == [(pytest.approx(10, abs=0.2), 1)]


def test_page_maps():
    assert default_pages(tune(range(40))).first_bars == (1, 17, 33)
    assert named_pages(SCORE, ["5", "@9"]) == named_pages(SCORE, ["1", "5", "9"])
    assert named_pages(SCORE, ["5"]).bars_of(2) == range(5, 17)
    with pytest.raises(FollowerError, match="in order"):
        named_pages(SCORE, ["9", "5"])


def test_a_press_far_too_early_gives_way_and_the_page_then_turns_on_time():
    reader = Reader(tempo=60)
    reader.through(0, 1)
    reader.turner.turn_to(2)
    assert reader.through(1, 20) == [(4.875, 1), (13, 2)]


def test_a_slip_that_is_taken_back_does_not_delay_the_turn():
    reader = Reader()
    reader.through(0, 10)
    reader.turner.turn_to(2)
    reader.turner.turn_to(1)
    assert reader.through(10, 20) == [(12, 2)]


@pytest.mark.parametrize(("start", "page"), [(4.0, 1), (12.0, 2)])
def test_a_halt_early_in_a_loop_across_a_turn_turns_back_unless_it_starts_in_the_last_bar(start, page):
    reader = Reader()
    assert reader.through(0, 14) == [(12, 2)]
    figures = State.WAITING, 14.0, 120.0, 0.0, False, -60.0, ()
    halt = Position(reader.time + 2, 4, 2.0, 2, *figures, halted=True, loop=Loop(start, 24.0, 3))
    assert reader.turner.update(halt) == page
