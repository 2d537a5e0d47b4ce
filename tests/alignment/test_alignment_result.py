import numpy as np
import pytest

from follower.alignment.result import Alignment, Take
from follower.demo.performance import perform
from follower.pages.page_map import PageMap
from follower.position import State
from follower.score.model import Bar, Jump, JumpKind, Note, Part, Score
from follower.score.route import Route, played_order


def simple(starts, *jumps, bars=8):
    notes = tuple(Note(start, 1, 60) for start in starts)
    return Score("", (Part("A"),), tuple(Bar(str(n + 1), 4 * n, 4) for n in range(bars)), notes, jumps)


def one_take(score, times, places):
    take = Take(np.array(times, float), np.array(places, float), np.ones(len(times)), times[-1] + 1)
    return Alignment(score, take.end + 1, (take,))


def at(positions, time):
    return positions[round(time * 50) - 1]


@pytest.mark.parametrize("route", [Route("all"), Route("none"), Route("none", cuts=(("4", "21"),))])
def test_the_course_is_the_route_that_was_played(minuet, aligned, route):
    (unfolded,) = aligned(minuet, perform(minuet, 3, route=route)).unfolded_paths
    assert list(zip(unfolded.starts, unfolded.ends, strict=True)) == played_order(minuet, route)
    assert len(unfolded.unwritten) == len(route.cuts)


@pytest.mark.parametrize("seed", range(3))
def test_each_place_is_reached_at_its_time_though_some_onsets_go_unheard(minuet, aligned, seed):
    performance = perform(minuet, seed)
    whole = aligned(minuet, performance)
    positions = list(whole.positions())
    assert [p.time for p in positions] == [(n + 1) / 50 for n in range(int(whole.duration * 50))]
    for onset in performance.truth:
        after = positions[int(onset.time * 50 - 1e-9)]
        assert after.bar == onset.bar
        assert 0 <= after.offset - onset.offset + 1e-9 < 0.1

    heard = np.arange(len(performance.truth)) % 3 != (seed + 1) % 3
    heard[[0, -1]] = True
    patchy = one_take(minuet, whole.takes[0].times[heard], whole.takes[0].places[heard])
    assert [n.note for n in patchy.notes()] == [n.note for n in whole.notes()]
    assert [n.start for n in patchy.notes()] == pytest.approx([n.start for n in whole.notes()], abs=0.1)


def test_a_repeat_is_taken_at_its_sign_after_the_rests_before_it():
    score = simple([0, 2, 4, 12], Jump(10, 0, JumpKind.REPEAT))
    positions = list(one_take(score, [1, 3, 5, 11, 13], [0, 2, 4, 0, 2]).positions())
    assert [at(positions, time).quarters for time in (5, 8, 10.98, 11)] == pytest.approx(
        [4.01, 7.01, 9.99, 0.01]
    )


def test_a_part_that_rests_for_bars_has_not_jumped():
    score = simple(range(32))
    assert one_take(score, [0, 1, 2, 20, 21], [0, 1, 2, 20, 21]).unfolded_paths[0].unwritten == []
    assert one_take(score, [0, 1, 2, 3, 4], [0, 1, 2, 20, 21]).unfolded_paths[0].unwritten == [3]


def test_the_place_holds_between_takes_and_never_reaches_an_unplayed_note(rehearsal):
    first, second = rehearsal.alignment.takes
    positions = list(rehearsal.alignment.positions())
    assert (positions[0].bar, positions[0].page, positions[0].state) == (None, 1, State.WAITING)
    pause = [p for p in positions if first.end + 0.02 < p.time < second.times[0] - 0.3]
    assert {(p.bar, p.state, p.sure) for p in pause} == {(10, State.WAITING, False)}
    assert at(positions, second.times[0] - 0.02).quarters == pytest.approx(second.places[0], abs=0.1)


def test_hindsight_turns_ahead_of_a_repeat_and_not_beyond_the_last_note():
    score = simple(range(32), Jump(16, 0, JumpKind.REPEAT))
    places = [*range(16), *range(16)]
    positions = list(one_take(score, [1 + n / 2 for n in range(32)], places).positions(PageMap((1, 3, 5), 8)))
    assert [at(positions, time).page for time in (2, 4, 6, 8, 10, 12, 16.5)] == [1, 2, 2, 1, 1, 2, 2]


def test_bars_have_their_times_and_tempo():
    bars = one_take(simple(range(32)), [1, 3, 7, 8], [2, 4, 8, 9]).bars()
    assert [(b.bar, b.start, b.end, b.tempo) for b in bars] == [(1, 1, 3, 60), (2, 3, 7, 60), (3, 7, 9, 60)]


def test_a_single_onset_and_no_take_at_all():
    score = simple(range(32))
    assert [(n.start, n.note.start) for n in one_take(score, [2], [5]).notes()] == [(2, 5)]
    silent = Alignment(score, 1, ())
    assert [p.bar for p in silent.positions()] == [None] * 50
