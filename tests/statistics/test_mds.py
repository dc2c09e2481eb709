import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import elasticurve as ec
from elasticurve.statistics import _mds


@given(st.integers(1, 12), st.integers(1, 4), st.sampled_from([1e-200, 1, 1e200]), st.integers(0))
def test_euclidean_distances_are_recovered(count, dim, unit, seed):
    points = np.random.default_rng(seed).normal(size=(count, dim))
    embedding = ec.mds(unit * cdist(points, points), dim) / unit
    assert embedding.shape == (count, dim)
    assert np.allclose(cdist(embedding, embedding), cdist(points, points), atol=1e-6)


def test_collinear_points_use_one_axis_with_a_positive_extreme():
    positions = np.array([[0], [-1], [-5]])
    assert ec.mds(cdist(positions, positions)) == pytest.approx(
        np.array([[-2, 0], [-1, 0], [3, 0]])
    )


def test_non_euclidean_distances_give_zero_axes():
    star = np.array([[0, 1, 1, 1], [1, 0, 2, 2], [1, 2, 0, 2], [1, 2, 2, 0.0]])
    original = star.copy()
    points = ec.mds(star, 4)
    assert points[:, :2].any() and not points[:, 2:].any()
    assert np.array_equal(star, original)


def test_lanczos_matches_dense_eigendecomposition(monkeypatch):
    points = np.random.default_rng(0).normal(size=(60, 5))
    matrix = cdist(points, points, "cityblock")
    dense = ec.mds(matrix)
    monkeypatch.setattr(_mds, "_MAX_DENSE_SIZE", 10)
    monkeypatch.delattr(np.linalg, "eigh")  # The dense path now raises AttributeError.
    assert np.allclose(ec.mds(matrix), dense)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.zeros((2, 3)), "square"),
        ([[0, 1], [2, 0]], "symmetric"),
        ([[0, np.nan], [1, 0]], r"\[0, 1\] must be finite and at least 0, got nan"),
        ([[0, -1], [-1, 0]], "at least 0, got -1"),
        (np.ones((2, 2)), "must be 0"),
    ],
)
def test_invalid_matrix_raises_value_error(matrix, message):
    with pytest.raises(ValueError, match=message):
        ec.mds(matrix)
