"""The parts of the tracker's kernel, run as plain Python on cases with a known answer."""

import math
from dataclasses import replace

import numpy as np
import pytest
from following import RATE, sound_of, tune
from scipy import stats

from follower import Follower
from follower.observation.interface import FRAME
from follower.observation.parameters import MOST_SHIFT
from follower.score.model import Bar, Jump, JumpKind, Note, Part, Score
from follower.tracking.beam import add_hypothesis, entering
from follower.tracking.exercises import watch_exercise
from follower.tracking.forward import transition, update_weights
from follower.tracking.halts import watch_halts
from follower.tracking.leader import update_leader
from follower.tracking.parameters import Parameters
from follower.tracking.practice import learn_takes, watch_loop
from follower.tracking.restarts import Onset, spawn_hypotheses
from follower.tracking.smoothing import add_node, smooth
from follower.tracking.tempo import predict_duration, survival, update_tempo
from follower.tracking.tolls import Context

BARS = tuple(Bar(str(bar + 1), 4.0 * bar, 4.0) for bar in range(4))
SCALE = Score("", (Part(""),), BARS, tuple(Note(at, 1, 60 + at) for at in range(16)), tempos=((0.0, 60.0),))
SECOND = math.log(50)  # the tempo at which each of its notes lasts 50 frames


def tracker_of(score=SCALE, **parameters):
    return Follower(score, midi=True, parameters=Parameters(**parameters))._listener.tracker


def put(tracker, segment, weight, age=0, ratio=20.0):
    beam = tracker.search.beam
    new = beam.hypotheses[add_hypothesis(beam, segment, 0, 0, False)]
    new.weight, new.age, new.tempo, new.variance, new.ratio = weight, age, SECOND, 0.04, ratio
    new.shares[0], beam.totals[0].stopped = 1, 0
    predict_duration(new, tracker.segments, tracker.model.parameters[0])
    return new


def weights(tracker):
    beam = tracker.search.beam
    alive = beam.hypotheses[: beam.totals[0].count]
    return np.bincount(alive["segment"], alive["weight"], len(tracker.segments.place))


def weigh(tracker, frame, performing=True):
    search = tracker.search
    update_weights(
        search.beam, search.lattice, tracker.model, frame, Context(search.anchor[0], performing, 0), False
    )


def onset_of(*pitches):
    frame = np.zeros(1, FRAME)[0]
    frame.evidence[:5, [MOST_SHIFT + pitch - 28 for pitch in pitches]] = 4
    return frame


@pytest.mark.parametrize("lateness", [-3, 0, 0.5, 4])
def test_durations_are_a_blend_of_two_t_distributions(lateness):
    blend = 0.4 * stats.t.sf(lateness, 2) + 0.6 * stats.t.sf(lateness, 4)
    assert survival(lateness, 0.4) == pytest.approx(blend)


def test_a_segment_that_lasts_as_expected_keeps_the_tempo_and_a_longer_one_slows_it():
    tracker = tracker_of(pull=0.0, jitter=0.0, spread=0.2, surprise=0.0)
    hypothesis, parameters = put(tracker, 0, 1, age=50), tracker.model.parameters[0]
    assert (hypothesis.duration, hypothesis.spread) == pytest.approx((50, math.sqrt(0.08)))
    assert update_tempo(hypothesis, SECOND, 0.01, parameters) == pytest.approx(
        (SECOND, 0.04 * 0.8 / 1.8 + 0.01)
    )
    hypothesis.age = 60
    assert SECOND < update_tempo(hypothesis, SECOND, 0.01, parameters)[0] < math.log(60)


def test_a_transition_keeps_the_weight_and_shares_it_at_an_open_repeat():
    tracker = tracker_of(replace(SCALE, jumps=(Jump(8.0, 0.0, JumpKind.REPEAT),)), skip=0.0, lost_rate=0.0)
    put(tracker, 7, 1, age=49)
    transition(tracker.search.beam, tracker.model, SECOND, 0.0)
    after = weights(tracker)
    assert after.sum() == pytest.approx(1)
    assert after[0] == after[8] == pytest.approx(0.25, abs=0.01)


def test_hypotheses_that_enter_one_state_merge_and_no_others():
    beam = tracker_of().search.beam
    states = [(3, 0, 0, False), (3, 0, 0, True), (3, -12, 0, False), (3 + len(beam.slots), 0, 0, False)]
    assert [entering(beam, *state) for state in states + states] == [0, 1, 2, 3] * 2


def test_weights_are_updated_by_bayes_rule():
    tracker = tracker_of()
    weight = tracker.model.templates.parameters[0].onset_weights[0]
    put(tracker, 2, 0.5), put(tracker, 5, 0.5)
    weigh(tracker, onset_of(62))
    assert weights(tracker)[2] == pytest.approx(1 / (1 + math.exp(-weight * 4)))


@pytest.mark.parametrize(
    ("performing", "ratio", "origin", "toll"),
    [(True, 20.0, 60, 0.19), (False, 20.0, 60, 0.04), (True, 1.0, 60, 0.04), (False, 20.0, 2, 0.02)],
)
def test_a_stumble_pays_the_least_toll_and_a_leap_out_of_a_performance_the_most(
    performing, ratio, origin, toll
):
    bars = tuple(Bar(str(bar + 1), 4.0 * bar, 4.0) for bar in range(20))
    tracker = tracker_of(replace(SCALE, bars=bars, notes=tuple(Note(at, 1, 60 + at % 4) for at in range(80))))
    put(tracker, 6, 0.5, ratio=ratio)
    leap = put(tracker, 70, 0.5)
    leap.jumped, leap.origin = True, origin
    weigh(tracker, onset_of(62), performing)
    assert weights(tracker)[70] / weights(tracker)[6] == pytest.approx(math.exp(-toll))


def test_hypotheses_are_spawned_only_where_the_onset_matches():
    tracker = Follower(SCALE, midi=True, transpose=0)._listener.tracker
    search = tracker.search
    spawn_hypotheses(
        search.beam, Onset(onset_of(64, 69), False, search.anchor[0], search.tempo[0]), 0, tracker.model
    )
    spawned = weights(tracker)
    assert np.flatnonzero(spawned).tolist() == [4, 9]
    assert spawned[4] > 10 * spawned[9]  # a downbeat, and nearer the top


@pytest.mark.parametrize(("rival", "sure"), [(3, True), (14, False)])
def test_the_leader_is_sure_only_without_a_distant_rival(rival, sure):
    tracker = tracker_of(sure_frames=1.0)
    put(tracker, 2, 0.8), put(tracker, rival, 0.2)
    search = tracker.search
    update_leader(search.leader, search.beam, Context(search.anchor[0], True, 0), 0.0, 0, tracker.model)
    assert (search.leader.state[0].segment, search.leader.state[0].sure) == (2, sure)


def test_smoothing_dates_an_onset_by_the_weight_that_came_through_each_frame():
    tracker = tracker_of()
    beam, lattice = tracker.search.beam, tracker.search.lattice
    for frame, weight in ((10, 0.75), (14, 0.25)):
        hypothesis = put(tracker, 1, weight)
        hypothesis.node = add_node(lattice, hypothesis, frame)
    beam.totals[0].frame = 50
    smooth(lattice, beam, tracker.model.edges, 20, 10.0)
    [onset] = tracker.settled()
    assert (onset.segment, onset.frame, onset.confidence) == pytest.approx((1, 11, 1))


def follow_line(tracker, origin, born, frames, reached, late=0):
    """A line that began at `born` is followed through these frames, at the segment `reached`."""
    search, line = tracker.search, put(tracker, reached, 1)
    line.born, line.origin = born, origin
    for now in frames:
        learn_takes(search.practice, line, now, late, tracker.model)
        watch_loop(search.practice, search.leader.state[0], now, tracker.model)
    state = search.practice.state[0]
    return {(state.starts[i], state.ends[i]): state.returns[i] for i in np.flatnonzero(state.counts)}


def test_going_back_to_one_start_from_one_end_is_counted_as_a_loop():
    tracker = tracker_of()
    for take, origin in enumerate([0, 4, 4, 4], 1):
        loops = follow_line(tracker, origin, 200 * take, range(200 * take + 20, 200 * take + 220), 11)
    assert loops == {(0, 0): 0, (4, 11): 3}


def test_a_loop_ends_where_the_playing_was_when_it_began_again_and_not_when_that_was_noticed():
    tracker = tracker_of()
    follow_line(tracker, 0, 10, range(20, 300), 9)
    follow_line(tracker, 0, 10, range(300, 400), 14)
    assert follow_line(tracker, 4, 300, [400], 8) == {(0, 0): 0, (4, 9): 1}


def test_a_take_is_unlearned_when_it_turns_out_to_have_been_in_an_equal_passage():
    tracker = tracker_of()
    follow_line(tracker, 0, 10, range(20, 300), 15)
    assert follow_line(tracker, 9, 300, range(340, 500), 13) == {(0, 0): 0, (9, 15): 1}
    assert follow_line(tracker, 3, 330, [500], 7) == {(0, 0): 0, (3, 15): 1}


@pytest.mark.parametrize(
    ("onsets", "is_exercise"),
    [
        ([(60,), (62,), (64,), (65,), (67,), (69,), (71,), (69,), (67,)], True),
        ([(48 + step, 60 + step) for step in (0, 4, 7, 12, 16, 19, 24, 19)], True),
        ([(69,)] * 8, True),
        ([(60,), (62,), (67,), (65,), (71,), (72,), (64,), (66,)], False),
        ([(60 + step, 64 + step) for step in (0, 2, 4, 5, 7, 9, 11)], False),
    ],
)
def test_scales_arpeggios_and_a_repeated_note_are_exercises_and_tunes_and_chords_are_not(onsets, is_exercise):
    tracker = tracker_of()
    for pitches in onsets:
        watch_exercise(tracker.search.exercise[0], onset_of(*pitches), tracker.model.parameters[0])
    assert tracker.search.exercise[0].share == pytest.approx(float(is_exercise), abs=0.1)


def test_a_halt_begins_once_the_next_note_is_overdue_and_the_sound_has_died():
    tracker = tracker_of()
    search, frame = tracker.search, np.zeros(1, FRAME)[0]
    halts, leader, anchor = search.halts[0], search.leader.state[0], search.anchor[0]
    leader.tempo, anchor.key_heard, anchor.quiet_frames, frame.level = SECOND, True, 1, -60
    halted = []
    for now in range(400):
        watch_halts(halts, leader, anchor, search.practice.state[0], frame, now, tracker.model)
        halted.append(bool(halts.halted))
    parameters = Parameters()
    assert halted.index(True) == pytest.approx(
        50 * (2 + parameters.halt_share) + parameters.concert_halt, abs=1
    )


def test_reading_the_position_does_not_change_the_search():
    score, samples = tune(range(8)), sound_of(tune(range(8)))[0]
    never_heard = Parameters(heard_nats=1e9, heard_loosely=1e9)
    usual, other = Follower(score, RATE), Follower(score, RATE, parameters=never_heard)
    for block in np.array_split(samples, 20):
        other._listener.tracker._reading["state"] = 2
        usual.feed(block), other.feed(block)
    assert usual.position.heard != other.position.heard
    searches = [follower._listener.tracker.search for follower in (usual, other)]
    assert searches[0].lattice.totals[0].settled > 20
    assert searches[0].lattice.nodes.tobytes() == searches[1].lattice.nodes.tobytes()


def test_a_repeat_that_is_picked_up_afresh_after_a_rest_is_no_new_take():
    tracker = tracker_of(replace(SCALE, notes=SCALE.notes[:8], jumps=(Jump(16.0, 0.0, JumpKind.REPEAT),)))
    follow_line(tracker, 0, 10, range(20, 300), 7)
    assert follow_line(tracker, 0, 300, [340], 2) == {(0, 0): 0}
    assert not tracker.search.practice.state[0].practising


@pytest.mark.parametrize(("pitch", "loop"), [(64, (4, 11)), (72, (8, 15))])
def test_a_loop_is_dated_back_to_a_halt_if_the_bar_after_it_begins_like_it(pitch, loop):
    notes = tuple(replace(note, pitch=pitch) if note.start == 12 else note for note in SCALE.notes)
    tracker = tracker_of(replace(SCALE, notes=notes))
    follow_line(tracker, 0, 10, range(20, 300), 11)
    follow_line(tracker, 0, 10, range(300, 500), 15)
    assert follow_line(tracker, 8, 500, [540], 9, late=290) == {(0, 0): 0, loop: 1}
