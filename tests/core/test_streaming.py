import numpy as np
import pytest
import soxr
from following import RATE, FollowedRun, pages, sound_of, tune

from follower import Follower, FollowerError
from follower.reference.synthesis import Synthesizer
from follower.score.model import Bar, Jump, JumpKind, Note, Part, Score

SCORE = tune(range(8), jumps=(Jump(8.0, 0.0, JumpKind.REPEAT),))


@pytest.fixture(scope="module")
def take():
    return sound_of(SCORE)


def followed(samples, rate=RATE, cuts=()):
    follower = Follower(SCORE, rate, pages=pages(SCORE))
    return [position for block in np.split(samples, cuts) for position in follower.feed(block)]


@pytest.mark.parametrize("rate", [11_025, 44_100, 96_000])
def test_no_position_depends_on_the_blocks(take, rate):
    samples = soxr.resample(take[0], RATE, rate)
    sizes = np.random.default_rng(rate).choice([0, 1, 2, 7, 256, 441, 4099], 800)
    whole = followed(samples, rate)
    assert len(whole) == len(samples) * 50 // rate
    assert followed(samples, rate, np.cumsum(sizes)) == whole


def test_no_position_depends_on_later_audio(take):
    samples, whole = take[0], followed(take[0])
    for frames in np.random.default_rng(0).integers(20, len(whole) - 100, 3):
        cut = frames * RATE // 50
        other = followed(np.r_[samples[:cut], samples[: cut - 1 : -1]])
        assert other[:frames] == whole[:frames]
        assert other[frames:] != whole[frames:]


def spoiled(samples):
    samples = samples.copy()
    samples[::5003], samples[77::9001] = np.nan, np.inf
    return samples


@pytest.mark.parametrize(
    "change",
    [
        lambda samples: samples / 100,
        lambda samples: samples + 0.4,
        lambda samples: np.clip(samples * 40, -1, 1),
        lambda samples: np.c_[samples, -samples],
        lambda samples: np.c_[0 * samples, 0 * samples, samples],
        lambda samples: (samples * 32767).astype(np.int16),
        spoiled,
    ],
    ids=["faint", "offset", "clipped", "inverted", "silent channels", "integers", "not a number"],
)
def test_the_same_playing_gives_the_same_pages(take, change):
    run = FollowedRun(SCORE)
    assert run.accuracy(run.hear(change(take[0])), take[1]) > 0.97
    assert run.turns == [1, 2]


@pytest.mark.parametrize("rate", [8_000, 22_050, 192_000])
def test_the_input_may_come_back_at_another_rate(take, rate):
    run, cut = FollowedRun(SCORE), 9 * RATE
    run.hear(take[0][:cut])
    run.follower.reopen(rate)
    run.hear(soxr.resample(take[0][cut:], RATE, rate))
    assert run.accuracy(run.positions, take[1], after=10) > 0.97


@pytest.mark.parametrize("seed", range(12))
def test_any_score_and_any_sound_give_positions_inside_the_score(take, seed):
    chance = np.random.default_rng(seed)
    count = int(chance.integers(1, 6))
    bars = tuple(Bar(str(bar + 1), 3.0 * bar, 3.0) for bar in range(count))
    starts = np.sort(chance.integers(0, 12 * count, chance.choice([1, 2, 30]))) / 4
    notes = tuple(
        Note(start, chance.choice([0.25, 9.0]), int(chance.integers(128)), grace=int(chance.random() < 0.2))
        for start in starts.tolist()
    )
    forks = np.sort(3.0 * chance.integers(1, count + 1, 2))
    jumps = tuple(Jump(origin, 3.0 * chance.integers(origin / 3), JumpKind.REPEAT) for origin in forks)
    score = Score("", (Part("", int(chance.integers(128))),), bars, notes, jumps, fermatas=((0.0, 3.0),))
    own = sound_of(score)[0]
    for position in Follower(score, RATE).feed(np.r_[own, take[0][: 4 * RATE], own]):
        assert 0 <= position.confidence <= 1
        assert 0 < position.tempo < np.inf
        assert position.bar is None or (1 <= position.bar <= count and 0 <= position.offset < 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rate": 100}, "sample rate"),
        ({"pitch": 44.0}, "pitch"),
        ({"transpose": 40}, "transposition"),
        ({"lead": -1}, "lead"),
        ({"score": "piece.mxl"}, "load_score"),
        ({"pages": [1, "Z"]}, "Z"),
        ({"start": 99}, "bar 99"),
        ({"parts": (7,)}, "parts"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(FollowerError, match=cause):
        Follower(**{"score": SCORE, "rate": RATE} | options)


def test_channels_first_is_refused():
    with pytest.raises(FollowerError, match="shaped"):
        Follower(SCORE, RATE).feed(np.zeros((2, 4800)))


def test_the_reference_is_kept_and_a_damaged_one_is_made_again(take, tmp_path, monkeypatch):
    monkeypatch.setenv("FOLLOWER_CACHE", str(tmp_path))
    plays, play = [], Synthesizer.play
    monkeypatch.setattr(Synthesizer, "play", lambda *given: plays.append(1) or play(*given))
    first = followed(take[0])
    (kept,) = (tmp_path / "references").iterdir()
    assert (followed(take[0]), len(plays)) == (first, 1)
    whole = kept.read_bytes()
    for damaged in (b"", whole[:-9], whole[:99] + bytes(9) + whole[108:]):
        kept.write_bytes(damaged)
        assert followed(take[0]) == first
    assert len(plays) == 4
    Follower(SCORE, RATE, transpose=2)
    Follower(tune(range(8), program=40), RATE)
    assert len(plays) == 6


def test_a_cache_that_cannot_be_written_only_costs_time(take, tmp_path, monkeypatch):
    usual = followed(take[0])
    (tmp_path / "file").touch()
    monkeypatch.setenv("FOLLOWER_CACHE", str(tmp_path / "file"))
    assert followed(take[0]) == usual
