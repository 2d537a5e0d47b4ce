import random
import subprocess

import numpy as np
import pytest
import soundfile
from rig import MINUET, RATE, pages_of, played

from follower.errors import FollowerError
from follower.inputs.recording import Recording

SECONDS = 4
TONE = (0.5 * np.sin(2 * np.pi * 440 * np.arange(SECONDS * RATE) / RATE)).astype(np.float32)
FORMATS = ["wav", "aiff", "flac", "ogg", "opus", "mp3", "m4a", "aac", "w64", "caf", "au", "mka", "wma"]


def convert(source, target, *options):
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, target], check=True)
    return target


def read(path, length=None):
    with Recording(path) as audio:
        return np.concatenate(list(audio.blocks(length))), audio.rate


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    soundfile.write(
        source := folder / "tone.wav", TONE + np.random.default_rng(0).normal(0, 0.01, len(TONE)), RATE
    )
    return {kind: convert(source, folder / f"Prélude: 1 À.{kind.upper()}") for kind in FORMATS}


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_gives_the_tone_whatever_the_block_size(files, kind):
    samples, rate = read(files[kind])
    assert samples.dtype == np.float32
    assert len(samples) / rate == pytest.approx(SECONDS, abs=0.1)
    assert np.abs(np.fft.rfft(samples[rate : 2 * rate, 0])).argmax() == 440
    np.testing.assert_allclose(read(files[kind], 1001)[0], samples, atol=1e-6)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_file_cut_short_is_named_as_such(files, kind, tmp_path):
    whole = files[kind].read_bytes()
    (cut := tmp_path / f"cut.{kind}").write_bytes(whole[: len(whole) * 3 // 5])
    with pytest.raises(FollowerError, match="cut short"):
        read(cut)


def test_an_mp3_that_does_not_state_its_length_is_read_to_its_end(tmp_path):
    loud_then_silent = np.concatenate([np.random.default_rng(0).normal(0, 0.2, RATE), np.zeros(9 * RATE)])
    soundfile.write(tmp_path / "a.wav", loud_then_silent, RATE)
    samples, rate = read(convert(tmp_path / "a.wav", tmp_path / "a.mp3", "-q:a", "2", "-write_xing", "0"))
    assert len(samples) / rate == pytest.approx(10, abs=0.2)


@pytest.mark.parametrize(
    ("file_size", "data_size"),
    [(0, 0), (36, 0), (8, 0), (0xFFFFFFFF, 0xFFFFFFFF), (0x7FFFF024, 0x7FFFF000), (20036, 20000)],
)
def test_a_wav_with_an_unfinished_header_is_read_whole(tmp_path, file_size, data_size):
    soundfile.write(path := tmp_path / "take.wav", TONE, RATE)
    whole, data = read(path)[0], bytearray(path.read_bytes())
    data[4:8], data[40:44] = file_size.to_bytes(4, "little"), data_size.to_bytes(4, "little")
    path.write_bytes(data)
    np.testing.assert_array_equal(read(path)[0], whole)


def test_samples_that_are_not_numbers_become_silence(tmp_path):
    soundfile.write(path := tmp_path / "nan.wav", [0.5, np.nan, np.inf, -np.inf, -0.25], RATE, "FLOAT")
    assert read(path)[0][:, 0].tolist() == [0.5, 0, 0, 0, -0.25]


def test_without_ffmpeg_the_message_has_the_command_that_installs_it(files, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(FollowerError, match="install ffmpeg"):
        read(files["m4a"])


@pytest.mark.parametrize("kind", ["wav", "aiff", "flac", "mp3"])
def test_a_damaged_header_gives_sound_or_a_message(files, kind, tmp_path):
    choices, whole = random.Random(kind), files[kind].read_bytes()
    for _ in range(4):
        data = bytearray(whole)
        data[choices.randrange(64)] = choices.randrange(256)
        (path := tmp_path / f"odd.{kind}").write_bytes(data)
        try:
            assert np.isfinite(read(path)[0]).all()
        except FollowerError as error:
            assert path.name in str(error)


def with_holes(samples):
    samples = samples.copy()
    samples[::5000] = np.nan
    return samples


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda x: np.stack([0 * x, x, -x, 0 * x], axis=1), id="silent and inverted channels"),
        pytest.param(lambda x: np.clip(4 * x / np.abs(x).max(), -1, 1), id="clipped"),
        pytest.param(lambda x: x / 100, id="40 dB down"),
        pytest.param(lambda x: x + 0.3, id="DC offset"),
        pytest.param(with_holes, id="NaN"),
    ],
)
def test_spoilt_sound_gives_the_same_pages(spoil, command, tmp_path):
    soundfile.write(tmp_path / "take.wav", spoil(played()), RATE, "FLOAT")
    assert command("replay", MINUET, tmp_path / "take.wav", "--trace", tmp_path / "t.csv")[0] == 0
    assert pages_of(tmp_path / "t.csv") == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("name", "rate"), [("a.wav", 8000), ("a.wav", 192000), ("a.m4a", 44100), ("a.mp3", 32000)]
)
def test_any_rate_and_coding_gives_the_same_pages(name, rate, minuet_wav, command, tmp_path):
    take = convert(minuet_wav, tmp_path / name, "-ar", str(rate))
    assert command("replay", MINUET, take, "--trace", tmp_path / "t.csv")[0] == 0
    assert pages_of(tmp_path / "t.csv") == [1, 2, 3, 4]


def test_rf64_is_read_whole_even_if_unfinished_and_refused_if_cut(tmp_path):
    soundfile.write(path := tmp_path / "take.wav", TONE, RATE, format="RF64")
    whole, data = read(path)[0], path.read_bytes()
    path.write_bytes(data[:20] + bytes(24) + data[44:])
    np.testing.assert_array_equal(read(path)[0], whole)
    path.write_bytes(data[: len(data) // 2])
    with pytest.raises(FollowerError, match="cut short"):
        read(path)


@pytest.mark.parametrize("stated", [0xFFFFFFFF, 0x7FFFF000, 2**28], ids=["ffmpeg", "sox", "overflowed"])
def test_a_wav_over_4_gib_has_its_whole_length(tmp_path, stated):
    soundfile.write(path := tmp_path / "long.wav", TONE, RATE)
    with path.open("rb+") as file:
        for place in 4, 40:
            file.seek(place)
            file.write(stated.to_bytes(4, "little"))
        file.truncate(size := 2**32 + 2**28)  # a hole, which takes no room
    with Recording(path) as audio:
        assert audio.seconds == pytest.approx(size / 2 / RATE, abs=1)
        np.testing.assert_allclose(next(audio.blocks(RATE))[:, 0], TONE[:RATE], atol=1e-4)


def test_a_wav_of_3_gib_that_was_cut_is_refused(tmp_path):
    soundfile.write(path := tmp_path / "take.wav", TONE, RATE)
    data = path.read_bytes()
    path.write_bytes(data[:4] + (3 * 2**30).to_bytes(4, "little") + data[8:])
    with pytest.raises(FollowerError, match="cut short"):
        read(path)


def test_an_m4a_with_its_index_first_is_refused_if_cut(files, tmp_path):
    path = convert(files["wav"], tmp_path / "a.m4a", "-movflags", "+faststart")
    path.write_bytes(path.read_bytes()[:-9000])
    with pytest.raises(FollowerError, match="cut short"):
        read(path)


@pytest.mark.parametrize("kind", ["m4a", "aac"])
def test_a_few_damaged_bytes_of_aac_cost_only_their_moment(files, kind, tmp_path):
    whole, data = read(files[kind])[0], bytearray(files[kind].read_bytes())
    data[len(data) // 3 : len(data) // 3 + 400] = random.Random(0).randbytes(400)
    (path := tmp_path / f"damaged.{kind}").write_bytes(data)
    samples = read(path)[0]
    # A bare stream has no clock, so it loses the time of a packet whose header is gone.
    assert len(samples) == pytest.approx(len(whole), abs=0 if kind == "m4a" else 2048)
    np.testing.assert_allclose(samples[-RATE:], whole[-RATE:], atol=0.05)


def test_aac_that_is_mostly_damage_is_refused(files, tmp_path):
    data = bytearray(files["m4a"].read_bytes())
    third = len(data) // 3
    data[third : 2 * third] = random.Random(0).randbytes(third)
    (path := tmp_path / "damaged.m4a").write_bytes(data)
    with pytest.raises(FollowerError, match="damaged"):
        read(path)
