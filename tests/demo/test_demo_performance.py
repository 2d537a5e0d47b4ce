from itertools import groupby

import numpy as np
import pytest
from notation import BAR, note

from follower.demo import SCORE_PATH
from follower.demo.performance import demo_performance, demo_recording, perform
from follower.errors import FollowerError
from follower.score.load import load_score
from follower.score.route import Route

MINUET = load_score(SCORE_PATH)


def bars(performance):
    return [bar for bar, _ in groupby(onset.bar for onset in performance.truth)]


def test_the_demo_takes_one_repeat_and_leaves_the_other():
    assert {bar.length for bar in MINUET.bars} == {3}
    assert bars(demo_performance()) == [*range(1, 17), *range(1, 33)]


def test_the_seed_decides_the_performance():
    assert perform(MINUET, 1) == perform(MINUET, 1) != perform(MINUET, 2)


def test_the_truth_tells_when_each_written_note_sounds():
    performance = perform(MINUET, 1, slips=0, transpose=-3)
    for onset in performance.truth:
        heard = {note.pitch for note in performance.notes if abs(note.start_s - onset.time) < 0.03}
        written = {note.pitch - 3 for note in MINUET.notes if note.start == onset.quarters and not note.grace}
        assert written and written <= heard


def test_tempo_and_rubato():
    def seconds_a_quarter(**options):
        truth = perform(MINUET, 1, route=Route("none"), tempo=60, **options).truth
        return np.diff([onset.time for onset in truth]) / np.diff([onset.quarters for onset in truth])

    assert seconds_a_quarter(rubato=0) == pytest.approx(1)
    assert 0.03 < seconds_a_quarter().std() < 0.2


def test_slips_come_at_the_rate_asked(read):
    performance = perform(read([note(quarters=1) * 4] * 250), 1, slips=0.2)
    assert sum(note.pitch == 60 for note in performance.notes) == pytest.approx(800, abs=40)


def test_a_stretch_of_the_route():
    assert bars(perform(MINUET, 1, first_bar=15, last_bar=2)) == [15, 16, 1, 2]
    with pytest.raises(FollowerError, match="does not pass through bar @3"):
        perform(MINUET, 1, route=Route(cuts=(("2", "5"),)), first_bar=3)


def test_trills_and_fermatas_are_played(read):
    score = read([note(notations="<fermata/><ornaments><trill-mark/></ornaments>"), BAR])
    performance = perform(score, 1, tempo=120, rubato=0, slips=0)
    assert [note.pitch for note in performance.notes[:4]] == [60, 62, 60, 62]
    assert performance.truth[1].time - performance.truth[0].time > 3


def test_the_recording_sounds_from_the_first_onset_to_the_last():
    samples, truth = np.concatenate(list(demo_recording(8000))), demo_performance().truth
    loud = np.flatnonzero(np.abs(samples) > 0.005) / 8000
    assert loud[0] == pytest.approx(truth[0].time, abs=0.05)
    assert loud[-1] > truth[-1].time
