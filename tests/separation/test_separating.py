"""The Python call and the command, on the hands of the bundled minuet."""

import doctest
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from rig import MINUET, RATE

from follower import FollowerError, align, load_score, separate
from follower.reference.synthesis import Sounded, synthesize
from follower.separation import streaming
from follower.separation.sources import aligned_notes, find_sources


def sdr(true, estimate):
    return 10 * np.log10(np.sum(true**2) / np.sum((true - estimate) ** 2))


def whole(*arguments, **options):
    return np.concatenate(list(separate(*arguments, **options)))


@pytest.fixture(scope="module")
def score():
    return load_score(MINUET)


@pytest.fixture(scope="module")
def hands(score):
    """The right and the left hand in the first eight bars, a little sharp, shaped (2, samples)."""
    sounds = np.zeros((2, 13 * RATE + 7), np.float32)
    for staff, sound in enumerate(sounds, 1):
        own = [n for n in score.notes if n.staff == staff and not n.grace and n.start < score.bars[8].start]
        notes = [Sounded(0.5 + 0.45 * n.start, 0.5 + 0.45 * n.end, n.pitch, 80, 0) for n in own]
        samples = np.concatenate(list(synthesize(notes, RATE, 17)))
        sound[: len(samples)] = samples
    return sounds


@pytest.fixture(scope="module")
def alignment(score, hands):
    return align(score, hands.sum(axis=0), RATE)


@pytest.fixture
def take(hands, tmp_path):
    """A stereo file in which each hand is nearer to one side."""
    soundfile.write(path := tmp_path / "take.wav", hands.T @ [[1, 0.4], [0.4, 1]], RATE, "FLOAT")
    return path


def test_each_hand_comes_out_at_its_own_level(score, hands):
    for name, hand in zip(("right hand", "1:LH"), hands, strict=True):
        assert sdr(hand, whole(score, hands.sum(axis=0), RATE, keep=name)[:, 0]) > 9


def test_the_kept_and_the_muted_file_add_up_to_the_recording(command, hands, take, tmp_path):
    for option in ("keep", "mute"):
        status, said, _ = command(
            "separate", MINUET, take, f"--{option}", "left", "--out", tmp_path / f"{option}.wav"
        )
        assert (status, said[:5]) == (0, "Wrote")
    (kept, rate), (muted, _) = (soundfile.read(tmp_path / f"{name}.wav") for name in ("keep", "mute"))
    assert rate == RATE
    np.testing.assert_allclose(kept + muted, soundfile.read(take)[0], atol=1e-6)
    assert sdr(np.outer(hands[1], [0.4, 1]), kept) > 9


@pytest.mark.parametrize("rate", [6000, 48_000])
def test_any_rate_and_level_and_channels_that_cancel(score, hands, alignment, rate):
    right, left = soxr.resample(hands.T, RATE, rate).T * 1e-3
    kept = whole(score, np.outer(right + left, [1, -1]), rate, keep="left", alignment=alignment)
    assert sdr(np.outer(left, [1, -1]), kept) > 9


def test_integer_samples_are_at_their_full_scale(score, hands, alignment):
    samples = (hands.sum(axis=0) * 2**15).astype(np.int16)
    assert sdr(hands[1], whole(score, samples, RATE, keep="left", alignment=alignment)[:, 0]) > 9


def test_digital_silence_stays_silence(score, hands, alignment):
    kept = whole(score, np.zeros(len(hands[0])), RATE, keep="left", alignment=alignment)
    assert np.abs(kept).max() == 0


def test_a_restart_after_talk_is_separated_and_the_talk_is_left_to_the_others(score, hands):
    noise = np.random.default_rng(0).normal(0, 0.01, 6 * RATE).astype(np.float32)
    stop = round(7.25 * RATE)
    recording = np.concatenate([hands.sum(axis=0)[:stop], noise, hands.sum(axis=0)])
    fractions = []
    kept = whole(score, recording, RATE, keep="left", progress=fractions.append)[:, 0]
    assert sdr(hands[1, :stop], kept[:stop]) > 8
    assert sdr(hands[1], kept[stop + len(noise) :]) > 9  # across the seam of two chunks
    assert not kept[stop + 3 * RATE : stop + 5 * RATE].any()
    assert 0 < fractions[0] < fractions[-1] == pytest.approx(1, abs=0.01)


def test_the_recording_is_read_only_a_chunk_ahead(score, alignment):
    seconds = iter([np.zeros((8000, 1), np.float32)] * 3600)
    pairs = streaming.split_blocks(seconds, 8000, *aligned_notes(alignment, find_sources(score, "left")))
    assert [len(next(pairs)[1]) for _ in range(3)] == [24 * 8000] * 3
    assert len(list(seconds)) >= 3600 - 3 * 24 - 3


def test_a_part_that_rests_in_what_was_played_is_refused(score, hands):
    late = tuple(n for n in score.notes if n.staff == 1 or n.start > score.bars[20].start)
    with pytest.raises(FollowerError, match="no notes among those that were played"):
        separate(replace(score, notes=late), hands[0], RATE, keep="left")


def test_a_short_match_in_a_long_recording_is_taken_for_chance(score, hands, alignment):
    with pytest.raises(FollowerError, match=r"fits only 1\d of the recording's 200 s"):
        separate(score, hands[0], RATE, keep="left", alignment=replace(alignment, duration=200))


def test_another_piece_is_refused_and_nothing_is_written(command, tmp_path):
    pitches = np.random.default_rng(1).integers(40, 85, 60).tolist()
    notes = [Sounded(i // 2 * 0.35, i // 2 * 0.35 + 0.3, pitch, 80, 0) for i, pitch in enumerate(pitches)]
    soundfile.write(other := tmp_path / "other.wav", np.concatenate(list(synthesize(notes, RATE))), RATE)
    status, _, error = command("separate", MINUET, other, "--keep", "1", "--out", tmp_path / "out.wav")
    assert status == 1
    assert "another piece" in error
    assert list(tmp_path.iterdir()) == [other]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--keep tuba --out out.wav", "its parts are 1 ("),
        ("--keep 1 --mute 1 --out out.wav", "either --keep PART or --mute PART"),
        ("--out out.wav", "either --keep PART or --mute PART"),
        ("--keep 1 --out out.txt", "end its name with"),
        ("--keep 1 --out missing/out.wav", "there is no folder"),
        ("--keep 1 --out take.wav --force", "would overwrite the input"),
    ],
)
def test_bad_requests_get_one_line(command, take, monkeypatch, words, cause):
    monkeypatch.chdir(take.parent)
    status, _, error = command("separate", MINUET, take, *words.split())
    assert (status, error.count("\n")) == (1, 1)
    assert cause in error
    assert list(take.parent.iterdir()) == [take]


def test_a_file_of_the_users_is_replaced_only_by_force_and_its_own_freely(command, take, tmp_path):
    (out := tmp_path / "out.flac").write_text("precious")
    line = "separate", MINUET, take, "--mute", "right", "--out", out
    status, _, error = command(*line)
    assert (status, out.read_text()) == (1, "precious")
    assert "--force" in error
    assert command(*line, "--force")[0] == command(*line)[0] == 0
    assert soundfile.info(out).frames == soundfile.info(take).frames


def test_a_recorded_run_brings_its_own_score(command, take, tmp_path):
    assert command("replay", MINUET, take, "--record", tmp_path / "runs")[0] == 0
    assert command("separate", tmp_path / "runs", "--keep", "left", "--out", tmp_path / "left.wav")[0] == 0
    assert soundfile.info(tmp_path / "left.wav").frames == soundfile.info(take).frames


def test_the_example_in_the_manual_runs(request):
    result = doctest.testfile(str(request.config.rootpath / "docs/separating.md"), module_relative=False)
    assert result.attempted
    assert not result.failed
