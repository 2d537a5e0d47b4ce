"""Each kernel on a case small enough to work out by hand."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from follower.activations import BANDS
from follower.features.frames import SILENCE_DB, _band_powers, _frame_features
from follower.features.spectra import _decimate, _mean_power, _windowed
from follower.features.tuning import _estimate_cents


def singles(values):
    return np.array(values, np.float32)


def test_decimating_by_two_averages_pairs_and_keeps_the_odd_sample():
    samples = singles([[1], [3], [np.nan], [8], [5]])
    signal, left = _decimate(
        singles([[9]]), singles([[0]]), samples, singles([0.5, 0.5]), 2, np.zeros(1), 0.0
    )
    assert signal.tolist() == [[9, 2, 4]]  # NaN counts as 0
    assert left.tolist() == [[8, 5]]


def test_decimating_takes_away_a_constant_offset():
    nothing, dc = singles([[]]), np.zeros(1)
    signal, _ = _decimate(nothing, nothing, singles([[8]] * 3), singles([1]), 1, dc, 0.5)
    assert_allclose(signal, [[4, 2, 1]])
    assert_allclose(dc, [7])


def test_a_window_ends_just_before_the_given_sample():
    signal = singles([[1, 2, 3, 4], [5, 6, 7, 8]])
    windowed = _windowed(signal, np.array([2, 4]), singles([1, 10]))
    assert windowed.tolist() == [[[1, 20], [5, 60]], [[3, 40], [7, 80]]]


def test_an_inverted_channel_does_not_cancel_the_other():
    spectra = np.array([[[3 + 4j, 2], [-3 - 4j, 0]]], np.complex64)
    assert _mean_power(spectra).tolist() == [[25, 2]]


@pytest.mark.parametrize(("cents", "areas"), [(0, [0.625, 0.875, 2.5]), (1200, [2.5, 3.5, 10])])
def test_a_band_holds_the_area_under_the_spectrum(cents, areas):
    ramp = singles([range(8)])  # the area from a to b is (b * b - a * a) / 2
    assert_allclose(_band_powers(ramp, np.array([1, 1.5, 2, 3]), np.array([float(cents)])), [areas])


def features_of(thirds, short):
    return _frame_features(thirds, short, np.full((5, BANDS), np.nan, np.float32), np.zeros(1))


def test_a_sharp_note_that_grows_louder_shows_in_its_own_band():
    thirds, short = np.zeros((2, 3 * BANDS), np.float32), np.zeros((2, BANDS), np.float32)
    short[:, 10] = 1, math.e
    thirds[:, 31], thirds[:, 32] = 0.75 * short[:, 10], 0.25 * short[:, 10]
    frames, levels = features_of(thirds, short)
    loudest = 0.25 * math.log(1000)  # half of the 60 dB range above the middle
    assert_allclose(frames[0, 10], [loudest, loudest, 1.25, 0.5, 0, 0, 0, 0], atol=1e-4)
    assert_allclose(frames[1, 10], [loudest, loudest, 1.25, 0.5, 1, 0.5, 0.5, 0.25], atol=1e-4)
    assert_allclose(frames[0, 11], [-loudest, -loudest, 0, 0, 0, 0, 0, 0], atol=1e-4)
    assert_allclose(levels, [0, 10 * math.log10(math.e)], atol=1e-4)


def test_digital_silence_has_a_level_and_finite_features():
    frames, levels = features_of(np.zeros((1, 3 * BANDS), np.float32), np.zeros((1, BANDS), np.float32))
    assert np.isfinite(frames).all()
    assert_allclose(levels, [SILENCE_DB])


@pytest.mark.parametrize("hz", [440, 445, 432.5])
def test_one_peak_gives_its_distance_from_a_440(hz):
    bin_hz = 5.0
    peak = np.exp(-((np.arange(500) - hz / bin_hz) ** 2) / 2)  # a parabola fits its logarithm exactly
    cents = _estimate_cents(singles([peak]), bin_hz, np.zeros(4))
    assert_allclose(cents, [1200 * math.log2(hz / 440)], atol=0.01)


def test_a_flat_spectrum_has_no_tuning():
    assert _estimate_cents(np.ones((1, 500), np.float32), 5.0, np.zeros(4)).tolist() == [0]
