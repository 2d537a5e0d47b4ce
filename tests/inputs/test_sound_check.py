import numpy as np
import pytest
import soundfile
from rig import RATE, played


@pytest.fixture
def check(command, tmp_path):
    def run(samples):
        soundfile.write(tmp_path / "check.wav", samples, RATE, "FLOAT")
        status, out, _ = command("check", tmp_path / "check.wav")
        assert status == 0
        return out

    return run


def music(cents=0.0):
    samples = played(last_bar=6, cents=cents)
    return 0.5 * samples / np.abs(samples).max()


def noise(level):
    return np.random.default_rng(0).normal(0, level, len(music()))


def test_good_sound_gets_no_advice(check):
    assert check(music() + noise(1e-4)).endswith("All is well.\n")


@pytest.mark.parametrize(
    ("sound", "advice"),
    [
        (lambda: music() / 200, "turn its gain up"),
        (lambda: np.clip(music() * 8, -1, 1), "Turn the gain down"),
        (lambda: music() + noise(0.05), "away from fans"),
        (lambda: noise(0.01), "no notes heard"),
        (lambda: noise(0), "not muted"),
        (lambda: music(cents=-32.0), "--pitch 43"),
    ],
)
def test_each_fault_gets_its_advice(check, sound, advice):
    out = check(sound())
    assert advice in out
    assert "All is well" not in out
