from dataclasses import replace

import numpy as np
import pytest
from following import RATE, FollowedRun, hiss, sound_of, tune
from scipy import signal

from follower.position import State
from follower.score.model import Jump, JumpKind, Ornament
from follower.score.route import Route

PLAIN = tune(range(12))
REPEATED = tune(range(12), jumps=(Jump(32.0, 0.0, JumpKind.REPEAT),))


def test_it_waits_through_noise_and_then_follows_at_once():
    run = FollowedRun(PLAIN)
    waiting = run.hear(np.r_[np.zeros(RATE), hiss(3, 0.02), hiss(1)])
    assert {(position.state, position.bar, position.page) for position in waiting} == {
        (State.WAITING, None, 1)
    }
    samples, truth = sound_of(PLAIN)
    heard = run.hear(samples)
    assert heard[int((truth[0].time + 0.5) * 50)].state == State.FOLLOWING
    assert run.accuracy(heard, truth) == 1
    assert run.turns == [1, 2, 3]


@pytest.mark.parametrize("level", [1e-5, 1e-3, 0.1])
def test_the_start_of_a_stream_is_not_a_note(level):
    run = FollowedRun(PLAIN)
    run.hear(hiss(1, level))
    run.follower.reopen(RATE)
    run.hear(hiss(1, level))
    assert {(position.state, position.bar) for position in run.positions} == {(State.WAITING, None)}


def test_a_page_turns_at_least_a_second_before_its_first_note():
    samples, truth = sound_of(PLAIN, tempo=200)
    heard = FollowedRun(PLAIN).hear(samples)
    for page, bar in ((2, 5), (3, 9)):
        turned = next(position.time for position in heard if position.page == page)
        assert 1 <= next(onset.time for onset in truth if onset.bar == bar) - turned <= 2.5


def test_the_last_chord_dies_away_in_place():
    run = FollowedRun(PLAIN)
    run.play()
    assert {(position.bar, position.page) for position in run.hear(hiss(5))} == {(12, 3)}
    assert run.follower.position.state == State.WAITING


def test_a_recapitulation_does_not_pull_it_back():
    run = FollowedRun(tune([*range(8), 20, 21, 22, 23, *range(8)]))
    assert run.play(slips=0.08) > 0.97
    assert run.turns == [1, 2, 3, 4, 5]


def test_a_long_wait_before_a_written_out_da_capo_does_not_send_it_to_the_top():
    score = tune([*range(12), *range(12)])
    run = FollowedRun(score)
    run.play(last_bar=12)
    run.hear(hiss(3))
    assert run.play(first_bar=13) > 0.97
    assert run.turns == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(("repeats", "turns"), [("all", [1, 2, 1, 2, 3]), ("none", [1, 2, 3])])
def test_a_repeat_is_followed_by_ear_and_ahead_of_time_when_told(repeats, turns):
    samples, truth = sound_of(REPEATED, route=Route(repeats))
    after_sign = truth[next(index for index, onset in enumerate(truth) if onset.quarters > 30.9)].time + 0.1
    for route, early in ((Route(), False), (Route(repeats), True)):
        run = FollowedRun(REPEATED, route=route)
        heard = run.hear(samples)
        assert run.accuracy(heard, truth) > 0.97
        assert run.turns == turns
        assert (heard[int(after_sign * 50)].page != 2) == early


def test_da_capo_al_fine_ends_on_the_page_of_the_fine():
    run = FollowedRun(
        tune(range(12), jumps=(Jump(32.0, 48.0, JumpKind.FINE), Jump(48.0, 0.0, JumpKind.DA_CAPO)))
    )
    assert run.play() > 0.97
    run.hear(hiss(3))
    assert run.turns == [1, 2, 3, 1, 2]


def test_a_cut_is_turned_across():
    score, route = tune(range(16)), Route(cuts=(("6", "13"),))
    run = FollowedRun(score, route=route)
    assert run.play(route=route) > 0.97
    assert run.turns == [1, 2, 4]


def test_a_slow_opening_gives_way_to_an_allegro_unannounced():
    run = FollowedRun(PLAIN)
    slow, truth = sound_of(PLAIN, tempo=50, last_bar=3, rubato=0)
    assert run.accuracy(run.hear(slow[: int((0.3 + 12 * 60 / 50) * RATE)]), truth) > 0.9
    assert run.play(tempo=190, first_bar=4, begin=0, after=1) > 0.97
    assert run.turns == [1, 2, 3]


def test_trills_and_fermatas_hold_their_place():
    notes = [note for note in PLAIN.notes if not 12 < note.start < 20]
    notes = [
        replace(note, length=8, ornament=Ornament.TRILL, neighbours=(note.pitch + 2,))
        if (note.start, note.part) == (12, 0)
        else note
        for note in notes
    ]
    run = FollowedRun(replace(PLAIN, notes=tuple(notes), fermatas=((12.0, 20.0), (30.0, 32.0))))
    assert run.play() > 0.97
    assert run.turns == [1, 2, 3]


@pytest.mark.parametrize("program", [40, 48, 52, 73])
def test_soft_attacks_played_on_another_instrument_than_the_written_one(program):
    assert FollowedRun(PLAIN).play(tune(range(12), program), tempo=90) > 0.95


def test_a_distant_microphone_in_a_noisy_hall():
    samples, truth = sound_of(PLAIN)
    response = hiss(2, 1.0) * 10 ** (-1.5 * np.arange(2 * RATE) / RATE)
    response[0] = np.linalg.norm(response)
    wet = signal.oaconvolve(samples, response)
    wet = 0.002 * wet / wet.std() + hiss(len(wet) / RATE + 1, 0.0005)[: len(wet)]
    run = FollowedRun(PLAIN)
    assert run.accuracy(run.hear(wet), truth) > 0.95
    assert run.turns == [1, 2, 3]


@pytest.mark.parametrize(
    ("transpose", "cents", "pitch", "reported"),
    [
        (0, 30, 447.7, 0),
        (0, -50, 427.5, 0),
        (-1, -1, 415, 0),
        (1, 0, 466, 0),
        (6, 10, 442.5, 6),
        (-6, -99, 440, -7),
    ],
)
def test_tuning_and_transposition_are_found_by_ear(transpose, cents, pitch, reported):
    run = FollowedRun(PLAIN)
    assert (run.follower.pitch, run.follower.transpose) == (None, None)
    assert run.play(transpose=transpose, cents=cents, after=2) > 0.97
    assert run.follower.pitch == pytest.approx(pitch, abs=2)
    assert run.follower.transpose == reported
    assert run.turns == [1, 2, 3]


@pytest.mark.parametrize("given", [{"pitch": 392.0, "transpose": 12}, {"transpose": 10}])
def test_a_given_key_is_used(given):
    assert FollowedRun(PLAIN, **given).play(transpose=10) > 0.97


def test_a_given_key_is_not_searched_past():
    run = FollowedRun(PLAIN, pitch=440.0, transpose=0)
    run.play(transpose=4)
    assert run.turns == [1]
