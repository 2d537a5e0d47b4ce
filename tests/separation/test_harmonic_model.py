"""The steps before the network, on tones whose partials are known."""

import numpy as np
import pytest

from follower.separation import streaming
from follower.separation.harmonic_model import draw_inputs, fit_model, level
from follower.separation.partials import Notes
from follower.separation.spectrogram import BIN_HZ, BINS, analyse

RATE, HOP = 10_240, 512
TIME = np.arange(4 * RATE) / RATE


def tone(pitch, stiffness=0.0):
    phase = 2 * np.pi * np.cumsum(440 * 2 ** ((pitch + 0 * TIME - 69) / 12)) / RATE
    return sum(np.sin(k * np.sqrt(1 + stiffness * (k * k - 1)) * phase + k * k) / k for k in range(1, 10))


def spectra_of(sound):
    return analyse(np.pad(sound, 2 * HOP).astype(np.float32)[None], HOP)[..., :BINS]


def fitted(sound, *pitches):
    count, spectra = len(pitches), spectra_of(sound)
    scale = level(spectra)
    notes = Notes(np.zeros(count), np.full(count, 4.0), np.array(pitches, float), np.arange(count))
    return fit_model(notes, spectra / scale), spectra / scale, scale


def test_the_pitch_track_follows_a_drift_beside_another_note():
    model, *_ = fitted(tone(60 - 0.4 + 0.2 * TIME) + tone(53), 60, 53)
    own = (model.partials.source == 0) & (model.partials.order == 1)
    cents = 1200 * np.log2(model.partials.place[own] * BIN_HZ / 261.63)
    assert np.abs(cents - (np.arange(len(cents)) - 40))[4:-4].max() < 7


def test_the_partials_of_a_stiff_string_are_stretched():
    model, *_ = fitted(tone(60, stiffness=3.8e-4), 60)
    ninth = np.median(model.partials.place[model.partials.order == 9]) * BIN_HZ
    assert ninth == pytest.approx(9 * 261.63 * np.sqrt(1 + 3.8e-4 * 80), abs=4)


def test_sinusoids_part_what_lies_in_one_bin_better_than_any_mask():
    low, high = tone(48), tone(55.15)  # their shared partials beat three times a second
    model, spectra, scale = fitted(low + high, 48, 55)
    inputs = draw_inputs(model, spectra, np.array([False, True]))
    shared = np.s_[0, 10:-10, 76:83]
    true, mixture = spectra_of(high)[shared] / scale, spectra[shared]
    best_mask = np.clip((true / mixture).real, 0, 1)
    errors = [np.linalg.norm(true - each) for each in (inputs.sinusoids[0][shared], best_mask * mixture)]
    assert errors[0] < errors[1]


@pytest.mark.parametrize("seed", range(8))
def test_chunks_join_without_a_seam_however_the_sound_is_cut(seed, monkeypatch):
    monkeypatch.setattr(streaming, "_separate", lambda spectra, *_: spectra)
    monkeypatch.setattr(streaming, "CHUNK_FRAMES", 40)
    rng = np.random.default_rng(seed)
    length = [1, 16_000, 32_001][seed] if seed < 3 else rng.integers(80_000)
    rate = 8000 if seed < 3 else int(rng.integers(4000, 12_000))
    sound = rng.standard_normal((length, rng.integers(1, 4)), np.float32)
    blocks = np.split(sound, np.sort(rng.integers(length, size=seed)))
    pairs = list(streaming.split_blocks(blocks, rate, Notes(*np.zeros((4, 0))), np.zeros(0, bool)))
    for joined in zip(*pairs, strict=True):
        np.testing.assert_allclose(np.concatenate(joined), sound, atol=1e-5)
