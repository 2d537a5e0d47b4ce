from dataclasses import replace

import numpy as np
import pytest
import soundfile
from following import RATE, FollowedRun, hiss, sound_of, tune

from follower import FollowerError, align, learn_take
from follower.score.model import Jump, JumpKind

SCORE = tune(range(16), jumps=(Jump(16.0, 0.0, JumpKind.REPEAT),))


def test_onsets_are_placed_more_finely_than_a_frame():
    samples, truth = sound_of(SCORE, slips=0)
    [take] = align(SCORE, samples, RATE).takes
    assert take.places.tolist() == [onset.quarters for onset in truth]
    errors = take.times - [onset.time for onset in truth]
    assert np.percentile(np.abs(errors), 90) < 0.02
    assert len(set(np.round(take.times % 0.02, 3))) > 10


def test_takes_are_found_from_their_first_note_and_other_music_is_left_out():
    spans = ((5, 10), (7, 12), (14, 16))
    takes = [sound_of(SCORE, first_bar=first, last_bar=last, begin=2)[0] for first, last in spans]
    other = sound_of(tune(range(500, 512)))[0]
    found = align(SCORE, np.concatenate([*takes[:2], other, takes[2]]), RATE).takes
    assert [(take.places[0] / 4 + 1, take.places[-1] // 4 + 1) for take in found] == list(spans)


@pytest.mark.parametrize(
    "samples", [np.zeros(0), np.zeros(RATE), hiss(5, 0.1)], ids=["empty", "silent", "noise"]
)
def test_without_music_there_are_no_takes(samples):
    assert align(SCORE, samples, RATE).takes == ()


def test_an_earlier_take_teaches_a_tempo_change_that_is_not_written(tmp_path):
    score = tune(range(12))

    def performed(**how):
        quick, _ = sound_of(score, tempo=160, last_bar=7, rubato=0, **how)
        slow, truth = sound_of(score, tempo=55, first_bar=7, rubato=0, begin=0, **how)
        return quick[: int((0.3 + 24 * 60 / 160) * RATE)], slow, truth

    soundfile.write(tmp_path / "earlier.wav", np.concatenate(performed(transpose=3)[:2]), RATE)
    quick, slow, truth = performed(slips=0.05)

    def error_after_the_change(**options):
        run = FollowedRun(score, **options)
        run.hear(quick)
        heard = run.hear(slow)
        return np.mean([abs(heard[frame].quarters - 24 - frame / 50 * 55 / 60) for frame in range(150)])

    assert truth[0].quarters == 24
    taught = error_after_the_change(reference=learn_take(score, tmp_path / "earlier.wav"))
    assert taught < 0.7 * error_after_the_change()


@pytest.mark.parametrize("alone", [False, True], ids=["with others", "alone"])
def test_an_earlier_take_teaches_what_the_others_play(tmp_path, alone):
    duet = tune(range(10))
    low = [note for note in duet.notes if note.part]
    chords = [replace(note, pitch=note.pitch + step) for note in low for step in (7, 16)]
    band = replace(duet, notes=tuple(sorted([*duet.notes, *chords], key=lambda note: note.start)))
    own = replace(duet, notes=tuple(note for note in duet.notes if not note.part))
    soundfile.write(tmp_path / "earlier.wav", sound_of(own if alone else band, slips=0)[0], RATE)
    take = learn_take(own, tmp_path / "earlier.wav")
    right = [
        any(n.pitch == pitch and n.start <= place < n.end for n in low + chords)
        for place, _, pitch in take.others
    ]
    assert not right if alone else len(right) > 50 and np.mean(right) > 0.8
    samples, truth = sound_of(band, slips=0, tempo=110)
    alignment = align(own, samples, RATE, reference=take)
    true_times = {onset.quarters: onset.time for onset in truth}
    assert [timed.note for timed in alignment.notes()][-30:] == list(own.notes)[-30:]
    assert np.median([abs(timed.start - true_times[timed.note.start]) for timed in alignment.notes()]) < 0.03


def test_a_recording_of_something_else_is_no_reference(tmp_path):
    soundfile.write(tmp_path / "other.wav", sound_of(tune(range(500, 508)))[0], RATE)
    with pytest.raises(FollowerError, match="not heard"):
        learn_take(replace(SCORE, jumps=()), tmp_path / "other.wav")


def test_among_equal_passages_the_one_that_the_earlier_take_played_wins(tmp_path):
    score = tune([0, 1, 50, 51, 52, 2, 3, 4, 5, 6, 50, 51, 52, 7, 8, 9])
    soundfile.write(tmp_path / "earlier.wav", sound_of(score, first_bar=9, slips=0)[0], RATE)
    samples = sound_of(score, first_bar=11, last_bar=13, slips=0)[0]
    references = None, learn_take(score, tmp_path / "earlier.wav")
    assert [align(score, samples, RATE, reference=each).bars()[0].bar for each in references] == [3, 11]
