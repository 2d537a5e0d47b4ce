import io
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from following import RATE, FollowedRun, hiss, sound_of, tune
from rig import needs

from follower.position import State

PIECE = tune(range(24))
TWINS = tune([*range(8), *range(20, 28), *range(8)])


def only(score, part):
    return replace(score, notes=tuple(note for note in score.notes if note.part == part))


def test_restarts_are_found_unannounced():
    run = FollowedRun(PIECE)
    for first, last in ((1, 6), (2, 6), (18, 22), (9, 10)):
        assert run.play(first_bar=first, last_bar=last, after=1.5) > 0.95
        run.hear(hiss(2))
    assert run.turns == [1, 2, 1, 2, 5, 6, 3]


def test_a_start_in_the_middle_of_a_long_score():
    run = FollowedRun(tune(range(400)))
    assert run.play(first_bar=301, last_bar=306, after=3) > 0.95
    assert run.turns == [1, 76, 77]


def test_among_twins_the_one_near_the_last_place_wins():
    run = FollowedRun(TWINS, start=13)
    run.play(first_bar=13, last_bar=22)
    run.hear(hiss(3))
    assert run.play(first_bar=18, last_bar=22, after=1.5) > 0.95
    assert min(run.turns) == 4


def test_bars_played_again_without_a_pause():
    run = FollowedRun(PIECE)
    samples, truth = sound_of(PIECE, last_bar=8)
    run.hear(samples[: int(next(onset.time for onset in truth if onset.bar == 7) * RATE)])
    assert run.play(first_bar=5, last_bar=10, begin=0, after=2) > 0.95
    assert run.turns == [1, 2, 3]


@needs("espeak-ng")
def test_talk_applause_and_a_metronome_move_nothing():
    words = "Shall we look at the left hand there? I think it comes too soon, and far too loud. " * 3
    spoken = subprocess.run(["espeak-ng", "--stdout", words], capture_output=True, check=True).stdout
    talk = 0.2 * soxr.resample(*soundfile.read(io.BytesIO(spoken)), RATE)
    t = np.arange(RATE // 2) / RATE
    metronome = np.tile(0.2 * np.sin(2 * np.pi * 1760 * t) * np.exp(-t / 0.01), 16)
    claps = np.convolve(np.random.default_rng(2).random(5 * RATE) < 0.003, hiss(0.01, 0.05))
    run = FollowedRun(PIECE)
    run.play(last_bar=6)
    run.hear(hiss(3))
    held = run.follower.position
    noises = np.r_[talk, metronome, claps]
    heard = run.hear(noises + hiss(len(noises) / RATE + 1)[: len(noises)])
    assert {position.page for position in heard} == {2}
    assert not any(position.sure for position in heard)
    assert np.mean([abs(position.quarters - held.quarters) <= 1 for position in heard]) > 0.95


def test_ten_minutes_of_other_music_turn_no_page():
    run = FollowedRun(PIECE)
    run.play(last_bar=6)
    heard = run.hear(sound_of(tune(range(1000, 1330)))[0])
    assert heard[-1].time - heard[0].time > 595
    assert run.turns == [1, 2]
    assert np.mean([position.state == State.SEARCHING for position in heard]) > 0.9
    assert run.play(first_bar=13, last_bar=18, after=5) > 0.95


def test_slow_practice_with_wrong_notes():
    run = FollowedRun(PIECE)
    assert run.play(tempo=60, slips=0.12, rubato=0.2, last_bar=10) > 0.95
    assert run.turns == [1, 2, 3]


@pytest.mark.parametrize("part", [0, 1])
@pytest.mark.parametrize("told", [False, True])
def test_one_hand_alone(part, told):
    run = FollowedRun(PIECE, parts=(part,) if told else ())
    assert run.play(only(PIECE, part), last_bar=14, tempo=100) > 0.93
    assert run.turns == [1, 2, 3, 4]


def test_a_turn_by_hand_tells_which_twin_is_meant():
    run = FollowedRun(TWINS)
    samples, truth = sound_of(TWINS, first_bar=17)
    run.hear(samples[: 3 * RATE])
    assert run.follower.position.bar == 2
    run.follower.turn_to(5)
    run.hear(samples[3 * RATE :])
    assert run.accuracy(run.positions, truth, after=5) > 0.95
    assert run.turns == [1, 5, 6]


def test_a_pause_holds_the_place_whatever_is_played():
    run = FollowedRun(PIECE)
    run.play(last_bar=2)
    run.follower.pause()
    heard = run.hear(sound_of(PIECE, first_bar=3, last_bar=10)[0])
    assert {(position.state, position.page) for position in heard} == {(State.PAUSED, 1)}
    run.follower.resume()
    assert run.play(first_bar=13, last_bar=15, after=2) > 0.95
    assert np.allclose(np.diff([position.time for position in run.positions]), 0.02)
