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
from follower.tracking.forward import transition, update_weights
from follower.tracking.halts import watch_halts
from follower.tracking.leader import update_leader
from follower.tracking.parameters import Parameters
from follower.tracking.practice import learn_takes
from follower.tracking.restarts import Onset, spawn_hypotheses
from follower.tracking.smoothing import add_node, smooth
from follower.tracking.tempo import predict_duration, survival, update_tempo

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
    update_weights(tracker.search.beam, tracker.search.lattice, tracker.model, onset_of(62), False, True)
    assert weights(tracker)[2] == pytest.approx(1 / (1 + math.exp(-weight * 4)))


@pytest.mark.parametrize(
    ("performing", "ratio", "toll"), [(True, 20.0, 0.18), (False, 20.0, 0.03), (True, 1.0, 0.03)]
)
def test_a_far_leap_pays_more_in_performance_while_playing_on_explains_the_music(performing, ratio, toll):
    bars = tuple(Bar(str(bar + 1), 4.0 * bar, 4.0) for bar in range(20))
    tracker = tracker_of(replace(SCALE, bars=bars, notes=tuple(Note(at, 1, 60 + at % 4) for at in range(80))))
    put(tracker, 6, 0.5, ratio=ratio)
    put(tracker, 70, 0.5).jumped = True
    search = tracker.search
    update_weights(search.beam, search.lattice, tracker.model, onset_of(62), False, performing)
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
    update_leader(search.leader, search.beam, search.anchor[0], 0.0, 0, tracker.model)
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


def test_going_back_to_one_start_from_one_end_is_counted_as_a_loop():
    tracker = tracker_of()
    practice, hypothesis = tracker.search.practice[0], put(tracker, 11, 1)
    for take, origin in enumerate([0, 4, 4, 4], 1):
        hypothesis.born, hypothesis.origin = 100 * take, origin
        learn_takes(practice, hypothesis, 100 * take + 50, 0, tracker.model)
    loop = practice.latest
    assert (practice.starts[loop], practice.ends[loop], practice.returns[loop]) == (4, 11, 3)


def test_a_halt_begins_once_the_next_note_is_overdue_and_the_sound_has_died():
    tracker = tracker_of()
    search, frame = tracker.search, np.zeros(1, FRAME)[0]
    halts, leader, anchor = search.halts[0], search.leader.state[0], search.anchor[0]
    leader.tempo, anchor.key_heard, anchor.quiet_frames, frame.level = SECOND, True, 1, -60
    halted = []
    for now in range(400):
        watch_halts(halts, leader, anchor, search.practice[0], frame, now, tracker.model)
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
