import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import elasticurve as ec
from elasticurve.statistics import compute_depths, find_outliers
from populations import SHAPE, draw_functions, draw_outlines


def test_depth_is_a_function_of_the_median_distance_from_the_others():
    positions = np.array([[0], [1], [3], [10.0]])
    assert_allclose(compute_depths(cdist(positions, positions)), 1 / (1 + np.array([3, 2, 3, 9])))


def test_amplitude_and_phase_have_their_own_outliers():
    indices = np.arange(30)
    functions = draw_functions(
        np.random.default_rng(0), 30, 2 * (indices == 3), 0.25 * (indices == 8)
    )
    for data in (functions, 1e-9 * functions, ec.register(functions)):
        assert find_outliers(data).tolist() == [3]
        assert find_outliers(data, component="phase").tolist() == [8]
    assert compute_depths(functions, component="phase").argmin() == 8


def test_outlying_shape():
    outlines = draw_outlines(np.random.default_rng(1), [0.1] * 11 + [0.5])
    assert find_outliers(outlines, **SHAPE).tolist() == [11]


@pytest.mark.parametrize("dim", [1, 30])
def test_normal_samples_have_few_outliers(dim):
    samples = np.random.default_rng(dim).normal(size=(40, 50, dim))
    assert sum(len(find_outliers(cdist(points, points))) for points in samples) < 0.01 * 40 * 50


def test_identical_curves_are_not_outliers():
    functions = draw_functions(np.random.default_rng(2), 2)[[0] * 9 + [1]]
    for component in ("amplitude", "phase"):
        assert find_outliers(functions[:9], component=component).tolist() == []
        assert find_outliers(functions, component=component).tolist() == [9]


def test_invalid_arguments_are_rejected():
    with pytest.raises(ValueError, match="at least 2 curves, got 1"):
        compute_depths(np.zeros((1, 1)))
    with pytest.raises(ValueError, match="factor must be in"):
        find_outliers(np.zeros((5, 5)), factor=np.nan)
