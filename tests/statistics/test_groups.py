"""PERMANOVA, the test of dispersion, and the inputs that all inference shares."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from scipy.stats import f_oneway

import elasticurve as ec
from elasticurve.statistics import compare_groups, compute_phase_distances
from elasticurve.statistics._permutations import adjust_p_values
from populations import SHAPE, assert_nominal_size, draw_functions, draw_outlines

POSITIONS = np.array([0, 1, 2, 4, 5, 7.0])
MATRIX = np.abs(POSITIONS[:, None] - POSITIONS)
LABELS = [0, 0, 0, 1, 1, 1]


@settings(max_examples=20)
@given(st.lists(st.integers(2, 25), min_size=2, max_size=5), st.sampled_from([1e-170, 1, 1e170]))
def test_statistic_is_the_anova_ratio_on_a_line(sizes, unit):
    rng = np.random.default_rng(sum(sizes))
    labels = rng.permutation(np.repeat(range(len(sizes)), sizes))
    values = rng.normal(size=len(labels))
    result = compare_groups(unit * np.abs(values[:, None] - values), labels, 1)
    groups = [values[labels == label] for label in result.sizes]
    assert result.statistic == pytest.approx(f_oneway(*groups).statistic)
    assert list(result.sizes.values()) == sizes
    expected = [np.abs(g - g.mean()).mean() * np.sqrt(len(g) / (len(g) - 1)) for g in groups]
    assert_allclose(np.divide(list(result.dispersions.values()), unit), expected, rtol=1e-6)


@pytest.mark.parametrize("strata", [None, list("abcabc"), list("aabbab")])
def test_p_value_matches_the_enumeration_of_all_permutations(strata):
    labels, blocks = np.array(LABELS), np.array(strata or [0] * 6)
    allowed = [p for p in map(list, permutations(range(6))) if (blocks[p] == blocks).all()]
    gaps = np.array([abs(POSITIONS @ (2 * labels[p] - 1)) for p in allowed])
    result = compare_groups(MATRIX, labels, random_state=0, strata=strata)
    assert result.p_value == pytest.approx(np.mean(gaps >= gaps[0]), abs=0.015)
    assert (result.statistic, result.r_squared) == pytest.approx((16.9, 169 / 209))


def test_tests_hold_their_size_on_skewed_unbalanced_groups():
    rng, labels = np.random.default_rng(0), np.repeat(range(3), (4, 6, 10))
    samples = rng.exponential(size=(100, len(labels), 3))
    results = [compare_groups(cdist(points, points), labels, 59, rng) for points in samples]
    assert_nominal_size([result.p_value for result in results])
    assert_nominal_size([result.dispersion.p_value for result in results], is_exact=False)
    smallest = [min(test.adjusted_p_value for test in r.pairwise.values()) for r in results]
    assert_nominal_size(smallest, is_exact=False)


def test_dispersion_test_detects_spread_but_not_location():
    rng, labels = np.random.default_rng(1), np.repeat([0, 1], 12)
    shifted = rng.normal(size=(100, 24, 3)) + 5 * labels[:, None]
    p_values = [compare_groups(cdist(x, x), labels, 39, rng).dispersion.p_value for x in shifted]
    assert_nominal_size(p_values, is_exact=False)
    points = shifted[0] * (1 + 3 * labels[:, None])
    assert compare_groups(cdist(points, points), labels, 199, 0).dispersion.p_value < 0.02


def test_strata_hold_the_size_when_batches_are_confounded_with_labels():
    rng, batches = np.random.default_rng(2), np.repeat([0, 1], 10)
    labels = np.repeat([0, 1, 0, 1], (8, 2, 2, 8))
    samples = rng.normal(size=(120, 20, 2)) + 5 * batches[:, None]
    assert_nominal_size(
        [compare_groups(cdist(x, x), labels, 39, rng, batches).p_value for x in samples]
    )
    assert compare_groups(cdist(samples[0], samples[0]), labels, 199, 0).p_value < 0.05


@pytest.mark.parametrize("component", ["amplitude", "phase"])
def test_size_on_functions(component):
    rng, labels = np.random.default_rng(3), [0, 1] * 4
    results = [
        compare_groups(draw_functions(rng, 8), labels, 39, rng, component=component, workers=1)
        for _ in range(50)
    ]
    assert_nominal_size([result.p_value for result in results])


@pytest.mark.parametrize(
    ("effect", "affected", "unaffected"),
    [("heights", "amplitude", "phase"), ("shifts", "phase", "amplitude")],
)
def test_components_separate_amplitude_from_phase(effect, affected, unaffected):
    labels = np.arange(24) % 2
    size = {"heights": 0.4, "shifts": 0.1}[effect]
    functions = draw_functions(np.random.default_rng(4), 24, **{effect: size * labels})
    result = compare_groups(functions, labels, 999, 0, component=affected)
    assert result.p_value == 0.001 and result.r_squared > 0.4
    assert compare_groups(functions, labels, 999, 0, component=unaffected).r_squared < 0.15


def test_a_registration_is_compared_without_its_noise_and_units():
    rng, labels = np.random.default_rng(8), np.arange(16) % 2
    noisy = draw_functions(rng, 16, heights=0.3 * labels) + rng.normal(0, 0.05, (16, 40))
    raw, denoised = (compare_groups(data, labels, 1) for data in (noisy, ec.register(noisy)))
    assert denoised.statistic > 1.2 * raw.statistic
    other = draw_functions(rng, 16)
    fits = (ec.register(np.stack([noisy, unit * other], axis=2)) for unit in (1, 1024))
    first, second = (compare_groups(fit, labels, 1).statistic for fit in fits)
    assert first == pytest.approx(second, rel=0.05)


def test_pairwise_results_are_the_tests_of_each_pair():
    labels = np.repeat(["b", "a", "c"], 6)
    points = np.random.default_rng(5).normal(size=(18, 2)) + 4 * (labels == "c")[:, None]
    pairs = compare_groups(cdist(points, points), labels, 999, 0).pairwise
    assert list(pairs) == [("a", "b"), ("a", "c"), ("b", "c")]
    assert [test.adjusted_p_value < 0.05 for test in pairs.values()] == [False, True, True]
    expected = compare_groups(cdist(points[6:], points[6:]), labels[6:], 1)
    assert pairs["a", "c"].statistic == pytest.approx(expected.statistic)
    assert_allclose(adjust_p_values(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])


def test_curves_fits_and_matrices_give_one_result():
    outlines = draw_outlines(np.random.default_rng(6), [0.1] * 4 + [0.3] * 4)
    labels = ["round"] * 4 + ["lobed"] * 4
    for outline, label in zip(outlines, labels, strict=True):
        outline.label = label
    matrix, expected = (
        ec.pairwise(outlines, **SHAPE),
        compare_groups(outlines, None, 99, 0, **SHAPE),
    )
    assert expected.r_squared > 0.8
    for data in (matrix, matrix.tolist(), pd.DataFrame(matrix), ec.mean(outlines, **SHAPE)):
        result = compare_groups(data, pd.Series(labels, dtype="category"), 99, 0)
        assert (result.statistic, result.p_value) == pytest.approx(
            (expected.statistic, expected.p_value)
        )


def test_labels_may_be_a_column():
    assert compare_groups(MATRIX, pd.DataFrame({"group": LABELS}), 1).sizes == {0: 3, 1: 3}


def test_a_square_array_of_functions_is_not_a_matrix():
    functions = draw_functions(np.random.default_rng(7), 40)
    assert_array_equal(compare_groups(functions, [0, 1] * 20, 1).distances, ec.pairwise(functions))


def test_phase_distances_of_curves_recover_their_parametrizations():
    t = np.linspace(0, 1, 60)
    warps = np.array([t + shift * np.sin(np.pi * t) for shift in (-0.2, 0, 0.1, 0.2)])
    spirals = np.stack([np.cos(5 * warps), np.sin(5 * warps)], axis=2) * (1 + warps[..., None])
    srvs = np.sqrt(np.diff([np.interp(t, warp, t) for warp in warps]))
    expected = np.arccos(np.minimum(srvs @ srvs.T, 1))
    assert_allclose(compute_phase_distances(spirals), expected, atol=0.05)


def test_degenerate_groups():
    identical = compare_groups(np.zeros((6, 6)), LABELS, 99)
    assert (identical.p_value, identical.r_squared, identical.dispersion.p_value) == (1, 0, 1)
    separated = compare_groups(1.0 * np.not_equal.outer(LABELS, LABELS), LABELS, 99)
    assert (separated.statistic, separated.r_squared) == (np.inf, 1)
    assert np.isnan(compare_groups(MATRIX, [0, 0, 0, 1, 1, 2], 9).dispersion.p_value)


def test_progress_counts_permutations(capsys):
    compare_groups(MATRIX, LABELS, 77, progress=True)
    assert "77/77" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"labels": None}, "labels is required"),
        ({"labels": [0, 1]}, "labels must have 6 values"),
        ({"labels": "aaabbb"}, "labels must be a sequence"),
        ({"labels": [0] * 6}, "at least 2 groups"),
        ({"labels": range(6)}, "got 6 for 6 curves"),
        ({"labels": [0, 0, 0, 1, 1, np.nan]}, r"labels\[5\] is missing"),
        ({"labels": pd.array([0, 0, None, 1, 1, 1])}, r"labels\[2\] is missing"),
        ({"strata": LABELS}, "constant within every stratum"),
        ({"permutation_count": 0}, "permutation_count"),
        ({"random_state": -1}, "random_state"),
        ({"component": "size"}, "component must be one of"),
        ({"component": "phase"}, "data is a distance matrix"),
        ({"ignore": "scale"}, "ignore= applies only to curves"),
        ({"data": np.triu(MATRIX)}, "must be symmetric"),
        ({"data": np.exp(-MATRIX)}, r"matrix\[0, 0\] must be 0"),
        ({"data": np.where(MATRIX == 7, np.nan, MATRIX)}, "must be finite"),
        ({"data": pdist(POSITIONS[:, None])}, "squareform"),
        ({"data": []}, "data is empty"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare_groups(**{"data": MATRIX, "labels": LABELS} | arguments)
