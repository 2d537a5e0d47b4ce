import numpy as np
import pytest
import soundfile

from follower import FollowerError
from follower.separation.output import AudioOutput, join_files

LOUD = np.tile(np.float32([[1.5, 0.25], [0, -0.25]]), (20_000, 1))


@pytest.mark.parametrize(("name", "peak", "clipped"), [("a.wav", 1.5, 0), ("a.FLAC", 1, 20_000)])
def test_only_a_format_of_whole_numbers_clips_and_it_counts_them(tmp_path, name, peak, clipped):
    assert AudioOutput(tmp_path / name, 44_100, 2, 1).write([LOUD]) == clipped
    np.testing.assert_allclose(soundfile.read(tmp_path / name)[0], LOUD.clip(max=peak), atol=1e-6)


@pytest.mark.parametrize("name", ["a.ogg", "a.mp3", "a.aiff"])
def test_the_other_formats_keep_rate_channels_and_length(tmp_path, name):
    AudioOutput(tmp_path / name, 48_000, 2, 1).write([LOUD / 2])
    samples, rate = soundfile.read(tmp_path / name)
    assert (samples.shape, rate) == (LOUD.shape, 48_000)


def test_a_format_that_cannot_hold_the_recording_is_refused_before_the_work(tmp_path):
    with pytest.raises(FollowerError, match="MP3 does not hold 96000 Hz"):
        AudioOutput(tmp_path / "a.mp3", 96_000, 2, 1)
    with pytest.raises(FollowerError, match="at most 4 GiB"):
        AudioOutput(tmp_path / "a.aiff", 96_000, 2, 3 * 3600)


def test_a_wav_file_past_4_gib_is_rf64(tmp_path):
    AudioOutput(tmp_path / "a.wav", 96_000, 2, 3 * 3600).write([LOUD])
    assert soundfile.info(tmp_path / "a.wav").format == "RF64"


def test_the_files_of_a_run_are_joined_only_if_they_agree(tmp_path):
    files = [tmp_path / f"{index}.wav" for index in range(3)]
    for file, rate in zip(files, (8000, 8000, 16_000), strict=True):
        soundfile.write(file, LOUD, rate, "FLOAT")
    join_files(files[:2], tmp_path / "run.w64")
    np.testing.assert_array_equal(soundfile.read(tmp_path / "run.w64")[0], np.tile(LOUD, (2, 1)))
    with pytest.raises(FollowerError, match="differs from"):
        join_files(files, tmp_path / "run.w64")
