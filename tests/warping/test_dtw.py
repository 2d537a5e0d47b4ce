import doctest
import tracemalloc
from pathlib import Path

import dtw as oracle
import numpy as np
import pytest

from follower.errors import FollowerError
from follower.warping.dtw import dtw

NUMERALS = ["I", "II", "III", "IV", "V", "VI", "VII"]


def pairs(count, seed=0):
    random = np.random.default_rng(seed)
    for _ in range(count):
        rows, size = random.integers(1, 70), random.choice([1, 1, 2, 5, 13])
        columns = max(1, round(rows * random.uniform(0.4, 2.2)))
        yield random.normal(size=(rows, size)), random.normal(size=(columns, size))


def agree(x, y, ours, theirs, *, path=True):
    """Whether there was a path. Both must find the same one, or both none."""
    try:
        expected = oracle.dtw(x, y, **theirs)
    except ValueError:
        with pytest.raises(FollowerError, match="no path"):
            dtw(x, y, **ours)
        return False
    found = dtw(x, y, **ours)
    assert found.distance == pytest.approx(expected.distance, rel=1e-9, abs=1e-12)
    if not np.isnan(expected.normalizedDistance):
        assert found.normalized_distance == pytest.approx(expected.normalizedDistance, abs=1e-12)
    if path:
        assert found.path.tolist() == np.c_[expected.index1, expected.index2].tolist()
    return True


def test_known_distances():
    x = [3, 5, 6, 7, 7, 1]
    near = dtw(x, [3, 6, 6, 7, 8, 1, 1])
    assert (near.distance, near.normalized_distance) == (2, 2 / 7)
    assert near.path.tolist() == [[0, 0], [1, 1], [2, 2], [3, 3], [4, 4], [5, 5], [5, 6]]
    assert dtw(x, [2, 5, 7, 7, 7, 7, 2]).distance == 3


@pytest.mark.parametrize("weights", "abcd")
@pytest.mark.parametrize("steps", NUMERALS)
def test_step_patterns_agree_with_dtw_python(steps, weights):
    theirs = {"step_pattern": oracle.rabinerJuangStepPattern(NUMERALS.index(steps) + 1, weights)}
    ours = {"steps": steps, "weights": weights}
    # Moves that weigh nothing make many paths equally good, and so do plain numbers under weighting d.
    found = [agree(x, y, ours, theirs, path=weights in "bd" and x.shape[1] > 1) for x, y in pairs(25)]
    assert sum(found) >= 5


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine"])
@pytest.mark.parametrize("steps", ["I", "V"])
def test_metrics_agree_with_dtw_python(metric, steps):
    pattern = oracle.rabinerJuangStepPattern(NUMERALS.index(steps) + 1, "b")
    theirs = {"dist_method": metric, "step_pattern": pattern}
    assert sum(agree(x, y, {"metric": metric, "steps": steps}, theirs, path=False) for x, y in pairs(20)) > 9


@pytest.mark.parametrize("steps", NUMERALS)
@pytest.mark.parametrize("metric", ["euclidean", lambda a, b: np.linalg.norm(a - b)])
def test_windows_agree_with_dtw_python(steps, metric):
    pattern = oracle.rabinerJuangStepPattern(NUMERALS.index(steps) + 1, "d")
    found = 0
    for window, (x, y) in zip([0, 1, 2, 3, 7] * 6, pairs(30, seed=1), strict=True):
        theirs = {
            "step_pattern": pattern,
            "window_type": "slantedband",
            "window_args": {"window_size": window},
        }
        ours = {"steps": steps, "weights": "d", "window": window, "metric": metric}
        found += len(x) > 1 and agree(x, y, ours, theirs, path=x.shape[1] > 1)
    assert found >= 5


@pytest.mark.parametrize(("slope", "name"), [(3, "symmetricP05"), (2, "symmetricP1"), (1.5, "symmetricP2")])
def test_slope_limits_are_those_of_sakoe_and_chiba(slope, name):
    ours = {"slope": slope, "weights": (1, 1, 2)}
    assert sum(agree(x, y, ours, {"step_pattern": name}, path=x.shape[1] > 1) for x, y in pairs(25)) >= 5


@pytest.mark.parametrize(
    ("ours", "name", "begin", "end"),
    [
        ({"steps": "asymmetric", "weights": "c"}, "asymmetric", True, True),
        ({"steps": "asymmetric", "weights": "c"}, "asymmetric", True, False),
        ({"weights": "d"}, "symmetric2", False, True),
        ({"steps": "V", "weights": "d"}, "symmetricP05", False, True),
    ],
)
def test_open_ends_agree_with_dtw_python(ours, name, begin, end):
    ends = {"open_begin": begin, "open_end": end}
    assert sum(agree(x, y, ours | ends, {"step_pattern": name} | ends, path=False) for x, y in pairs(25)) > 9


@pytest.mark.parametrize("options", [{}, {"steps": "III"}, {"slope": 1}, {"slope": 12}, {"weights": "d"}])
def test_open_ends_find_an_excerpt(options):
    y = np.random.default_rng(2).normal(size=200)
    found = dtw(y[120:150], y, open_begin=True, open_end=True, **options)
    assert found.distance == 0
    assert found.path.tolist() == [[i, 120 + i] for i in range(30)]


@pytest.mark.parametrize("options", [{}, {"slope": 4}, {"slope": 12}, {"window": 9}, {"open_begin": True}])
def test_the_path_costs_the_distance(options):
    for x, y in pairs(20, seed=3):
        found = dtw(x, y, weights=(0.7, 1.2, 1.5), **options)
        costs = np.linalg.norm(x[found.path[:, 0]] - y[found.path[:, 1]], axis=1)
        weights = [
            {(1, 0): 0.7, (0, 1): 1.2, (1, 1): 1.5}[tuple(move)] for move in np.diff(found.path, axis=0)
        ]
        assert costs @ [1, *weights] == pytest.approx(found.distance)


def test_steps_of_ones_own():
    ours = {"steps": [[(1, 1)], [(1, 0)], [(1, 2)]], "weights": [1, 0, 1]}
    assert (
        sum(agree(x, y, ours, {"step_pattern": "asymmetric"}, path=x.shape[1] > 1) for x, y in pairs(10)) >= 5
    )


def test_any_layout_of_an_array_gives_the_same():
    x, y = np.random.default_rng(4).integers(9, size=(2, 30, 3))
    frozen = y.astype(np.float32)
    frozen.flags.writeable = False
    assert dtw(np.asfortranarray(x), frozen).distance == dtw(x.tolist(), y.tolist()).distance > 0


def test_memory_follows_length_times_window():
    x = np.random.default_rng(5).normal(size=200_000)
    dtw(x[:2], x[:2])
    tracemalloc.start()
    found = dtw(x, np.roll(x, 3), window=20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.path[100_000, 1] - found.path[100_000, 0] == 3
    assert len(x) * 10 < peak < len(x) * 300


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([], [1], {}, "x is empty"),
        ([1], np.zeros((0, 3)), {}, "y is empty"),
        ([1, 2], [1, 2, np.nan], {}, "y holds NaN at index 2"),
        ([[1, 2], [3, np.inf]], [[1, 2]], {"metric": "cosine"}, "x holds inf"),
        ([1e200], [0], {}, "too large"),
        (3, [1], {}, "must be a sequence"),
        (["a"], [1], {}, "must hold numbers"),
        ([[1, 2], [3]], [1], {}, "equally long"),
        (np.ones((4, 2)), np.ones((4, 3)), {}, "2 values and those of y 3"),
        ([[0, 0]], [[1, 1]], {"metric": "cosine"}, "cosine is not defined"),
        ([1], [1], {"metric": "taxi"}, "metric must be one of"),
        ([1], [1], {"metric": lambda a, b: np.nan}, "finite costs"),
        ([1], [1], {"steps": "IX"}, "steps must be one of"),
        ([1], [1], {"steps": [(1, 1)]}, "list of moves"),
        ([1], [1], {"steps": [[(0, 0)]]}, "must go forward"),
        ([1], [1], {"steps": [[(-1, 1)]]}, "must go forward"),
        ([1], [1], {"weights": (1, -1, 1)}, "weights must be"),
        ([1], [1], {"window": -1}, "window must be"),
        ([1], [1], {"slope": 0.5}, "slope must be"),
        ([1, 2], [1] * 9, {"slope": 2}, "no path joins 2 elements of x to 9 of y with steps='I', slope=2"),
        ([1, 2], [1] * 9, {"window": 1}, "no path .* window=1"),
        (np.zeros(200_000), np.zeros(200_000), {}, "give a narrower window"),
    ],
)
def test_bad_input_is_named(x, y, options, message):
    with pytest.raises(FollowerError, match=message):
        dtw(x, y, **options)


def test_the_manuals_examples():
    result = doctest.testfile(str(Path(__file__).parents[2] / "docs/dtw.md"), module_relative=False)
    assert result.attempted and not result.failed


@pytest.mark.parametrize(("x", "y"), [([2], [5]), ([2], [5, 1, 2]), ([5, 1, 2], [2])])
@pytest.mark.parametrize("window", [None, 5])
def test_a_single_element_meets_every_other(x, y, window):
    found = dtw(x, y, window=window)
    assert found.path.tolist() == [[i, j] for i in range(len(x)) for j in range(len(y))]
    assert found.distance == (3 if len(x) == len(y) else 4)


def test_arrays_that_are_strided_or_read_only_are_taken_as_they_are():
    x, y = np.random.default_rng(0).normal(size=(2, 12, 3))
    expected = dtw(x.tolist(), y[::2].tolist())
    x = np.asfortranarray(x)
    x.flags.writeable = y.flags.writeable = False
    found = dtw(x, y[::2], open_end=np.False_)
    assert (found.distance, found.path.tolist()) == (expected.distance, expected.path.tolist())
    assert dtw(y, y).distance == 0
