"""Regression of shape on covariates, and random samples from a PCA."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import elasticurve as ec
from elasticurve.statistics import amplitude_pca, compare_groups, regress_shapes, tangent_pca
from populations import SHAPE, assert_nominal_size, draw_functions, draw_outlines

HEIGHTS = np.linspace(0, 1, 16)
GROUPS = ["a", "b"] * 8
FUNCTIONS = draw_functions(np.random.default_rng(0), 16, HEIGHTS)


def compute_residual_sum(points, *columns):
    design = np.column_stack([np.ones(len(points)), *columns])
    return np.sum((points - design @ np.linalg.lstsq(design, points)[0]) ** 2)


@settings(max_examples=15)
@given(st.integers(6, 30), st.integers(1, 4))
def test_statistics_match_least_squares(count, dim):
    rng = np.random.default_rng(count)
    points, (x, y) = rng.normal(size=(count, dim)), rng.normal(size=(2, count))
    result = regress_shapes(cdist(points, points), np.c_[1e9 + 1e3 * x, 1e-9 * y], 1)
    total, reduced, full = (compute_residual_sum(points, *each) for each in ([], [y], [x, y]))
    assert result.r_squared == pytest.approx(1 - full / total)
    assert result.statistic == pytest.approx((total - full) / 2 / full * (count - 3))
    assert result.terms[0].r_squared == pytest.approx((reduced - full) / total)
    assert result.terms[0].statistic == pytest.approx((reduced - full) / full * (count - 3))


def test_a_categorical_covariate_gives_the_permanova():
    matrix, labels = ec.pairwise(FUNCTIONS), list("abcd") * 4
    expected = compare_groups(matrix, labels, 4999, 0)
    for covariate in (labels, pd.Series([1, 2, 3, 4] * 4, dtype="category")):
        result = regress_shapes(matrix, covariate, 4999, 0)
        assert result.statistic == pytest.approx(expected.statistic)
        assert result.p_value == pytest.approx(expected.p_value, abs=0.03)


def test_size_without_an_effect():
    rng = np.random.default_rng(1)
    pcas = [amplitude_pca(ec.register(draw_functions(rng, 8), workers=1)) for _ in range(50)]
    assert_nominal_size([regress_shapes(pca, np.arange(8), 39, rng).p_value for pca in pcas])


def test_size_of_a_term_that_is_correlated_with_a_real_effect():
    rng, p_values = np.random.default_rng(2), []
    for _ in range(150):
        cause = rng.normal(size=20)
        points = rng.exponential(size=(20, 3)) + 2 * cause[:, None]
        covariates = {"cause": cause, "proxy": cause + 0.5 * rng.normal(size=20)}
        p_values.append(
            regress_shapes(cdist(points, points), covariates, 39, rng).terms["proxy"].p_value
        )
    assert_nominal_size(p_values)


def test_fitted_outlines_follow_the_covariate():
    rng, depths = np.random.default_rng(3), np.linspace(0.1, 0.3, 10)
    result = regress_shapes(draw_outlines(rng, depths, noise=0.01), depths, 199, 0, **SHAPE)
    assert result.p_value < 0.02 and result.r_squared > 0.7
    expected = draw_outlines(rng, [0.1, 0.3], noise=0)
    distances = ec.pairwise(result.predict_shapes([0.1, 0.3]), expected, **SHAPE)
    assert distances.diagonal().max() < 0.25 * distances[0, 1]


def test_prediction_accepts_every_form_of_covariates():
    table = pd.DataFrame({"height": HEIGHTS, "group": GROUPS})
    result = regress_shapes(FUNCTIONS, table, 999, 0)
    assert result.terms["height"].p_value == 0.001 and result.terms["group"].p_value > 0.05
    expected = np.array(result.pca.reconstruct(result.pca.scores - result.residuals))
    assert_allclose(result.predict_shapes(table[["group", "height"]]), expected, atol=1e-9)
    assert_allclose(result.predict_shapes([[0, "a"], [1, "b"]]), expected[[0, -1]], atol=1e-9)
    assert_allclose(result.predict_shapes({"height": [0], "group": "a"}), expected[:1], atol=1e-9)
    assert_allclose(
        np.max(result.predict_shapes({"height": [0.5, 1]}), axis=1), [1.5, 2], atol=0.15
    )
    for covariates, message in [
        ({"width": 1}, "must be among"),
        ({"group": "c"}, "must be one of"),
        ([0.5], "must have 2 columns"),
        ({"height": [0, 1], "group": list("aba")}, "equal lengths"),
    ]:
        with pytest.raises(ValueError, match=message):
            result.predict_shapes(covariates)


def test_regression_of_phase_predicts_warps():
    shifts = np.linspace(-0.1, 0.1, 16)
    functions = draw_functions(np.random.default_rng(4), 16, shifts=shifts)
    result = regress_shapes(functions, shifts, 999, 0, component="phase")
    late, early = (warp.points[20] for warp in result.predict_shapes([-0.1, 0.1]))
    assert result.p_value == 0.001 and late - early == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize(
    ("covariates", "message"),
    [
        (HEIGHTS[:5], "must have 16 values"),
        (np.ones(16), "must vary"),
        ({"a": HEIGHTS, "b": 1 - 2 * HEIGHTS}, "collinear"),
        (np.r_[HEIGHTS[1:], np.nan], r"\[15\] is missing"),
        (np.r_[HEIGHTS[1:], np.inf], "must be a finite number"),
        ([*HEIGHTS[1:], "n/a"], "must be a finite number"),
        ([*map(str, HEIGHTS)], "15 degrees of freedom"),
        ({}, "covariates is empty"),
    ],
)
def test_invalid_covariates_are_rejected(covariates, message):
    with pytest.raises(ValueError, match=message):
        regress_shapes(FUNCTIONS, covariates)


def test_a_matrix_gives_no_fitted_shapes():
    with pytest.raises(ValueError, match="no fitted shapes"):
        regress_shapes(ec.pairwise(FUNCTIONS), HEIGHTS, 1).predict_shapes([0.5])


def test_random_samples_have_the_fitted_distribution():
    pca = amplitude_pca(fit := ec.register(FUNCTIONS), 3)
    samples = np.array(pca.sample_curves(400, random_state=0))
    assert_array_equal(pca.sample_curves(2, random_state=0), samples[:2])
    assert_allclose(samples.mean(axis=0), fit.aligned.mean(axis=0), atol=0.06)
    assert_allclose(samples.std(axis=0), fit.aligned.std(axis=0, ddof=1), atol=0.05)
    outlines = draw_outlines(np.random.default_rng(5), [0.1, 0.2, 0.3])
    assert [curve.closed for curve in tangent_pca(outlines, **SHAPE).sample_curves(2)] == [True] * 2
    with pytest.raises(ValueError, match="count must be from"):
        pca.sample_curves(-1)
