import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from elasticurve.statistics import find_changepoint
from elasticurve.statistics._changepoint import _compute_energies
from populations import assert_nominal_size, draw_functions


def compute_reference_energy(matrix, split):
    first, second = slice(split), slice(split, None)
    within = matrix[first, first].mean() + matrix[second, second].mean()
    return split * (1 - split / len(matrix)) * (2 * matrix[first, second].mean() - within)


@settings(max_examples=15)
@given(st.integers(4, 20))
def test_statistics_are_the_energies_of_each_split(count):
    rng = np.random.default_rng(count)
    points, order, splits = rng.normal(size=(count, 2)), rng.permutation(count), np.arange(1, count)
    expected = [compute_reference_energy(cdist(points[order], points[order]), k) for k in splits]
    assert_allclose(
        _compute_energies(cdist(points, points), order.argsort()[None], splits)[0], expected
    )
    result = find_changepoint(cdist(points[order], points[order]), 1)
    assert_allclose(result.statistics, [np.nan, np.nan, *expected[1:-1], np.nan])
    assert result.statistic == result.statistics[result.index] == np.nanmax(result.statistics)


def test_size_without_a_change():
    rng = np.random.default_rng(0)
    samples = [draw_functions(rng, 12) for _ in range(200)]
    assert_nominal_size([find_changepoint(each, 39, rng, workers=1).p_value for each in samples])


@pytest.mark.parametrize(
    ("component", "effect", "size"), [("amplitude", "heights", 0.6), ("phase", "shifts", 0.15)]
)
def test_change_is_located(component, effect, size):
    functions = draw_functions(
        np.random.default_rng(1), 30, **{effect: size * (np.arange(30) >= 11)}
    )
    result = find_changepoint(functions, random_state=0, component=component)
    assert (result.index, result.p_value) == (11, 0.001)


def test_degenerate_sequences():
    assert find_changepoint(np.zeros((6, 6)), 9).p_value == 1
    with pytest.raises(ValueError, match="at least 8 curves, got 6"):
        find_changepoint(np.zeros((6, 6)), min_segment_size=4)
