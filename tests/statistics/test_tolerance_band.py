import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binom, nct, norm

import elasticurve as ec
from elasticurve.statistics import compute_tolerance_band
from elasticurve.statistics._tolerance_band import _find_order_statistic, compute_tolerance_factor
from populations import SHAPE, draw_functions, draw_outlines


@pytest.mark.parametrize("count", [8, 58, 59, 1000])
@pytest.mark.parametrize(("coverage", "confidence"), [(0.95, 0.95), (0.6, 0.5), (0.999, 0.99)])
def test_limits_match_scipy(count, coverage, confidence):
    expected = nct.ppf(confidence, count - 1, norm.ppf(coverage) * count**0.5) / count**0.5
    assert compute_tolerance_factor(count, coverage, confidence) == pytest.approx(expected)
    rank = binom.ppf(confidence, count, coverage)
    limit = _find_order_statistic(np.arange(count)[::-1], coverage, confidence)
    assert limit == (rank if rank < count else None)


@pytest.mark.parametrize(("count", "is_distribution_free"), [(8, False), (20, True)])
def test_bands_of_functions_hold_their_coverage(count, is_distribution_free):
    rng, coverages = np.random.default_rng(0), []
    for _ in range(15):
        fit = ec.register(draw_functions(rng, count), workers=1)
        new = fit.transform(draw_functions(rng, 50), workers=1)
        for component, values in ("amplitude", new.aligned), ("phase", new.unit_warps):
            band = compute_tolerance_band(fit, 0.8, 0.9, component=component)
            assert band.is_distribution_free == is_distribution_free
            coverages.append(((band.lower <= values) & (values <= band.upper)).all(axis=1).mean())
    coverages = np.reshape(coverages, (-1, 2))
    assert (np.mean(coverages >= 0.8, axis=0) >= 0.8).all()
    assert (coverages.mean(axis=0) > 0.85).all() and (coverages.mean(axis=0) < 0.99).all()


@pytest.mark.parametrize("component", ["amplitude", "phase"])
def test_contains_curves_aligns_them_first(component):
    rng = np.random.default_rng(1)
    band = compute_tolerance_band(draw_functions(rng, 30), component=component)
    new = draw_functions(rng, 3, heights=[0, 1.5, 0], shifts=[0, 0, 0.25])
    assert_array_equal(
        band.contains_curves(new), [True, component == "phase", component != "phase"]
    )


def test_tube_contains_new_shapes_in_any_pose():
    rng = np.random.default_rng(2)
    band = compute_tolerance_band(draw_outlines(rng, rng.normal(0.2, 0.02, 16)), 0.8, 0.9, **SHAPE)
    assert band.lower.shape == band.center.shape == (len(band.radius), 2)
    assert band.contains_curves(draw_outlines(rng, rng.normal(0.2, 0.02, 15))).mean() >= 0.8
    assert not band.contains_curves(draw_outlines(rng, [0.0, 0.45])).any()


def test_band_scales_with_the_units():
    functions = draw_functions(np.random.default_rng(3), 10)
    expected = compute_tolerance_band(functions).upper
    assert_allclose(compute_tolerance_band(2.0**-40 * functions).upper * 2**40, expected, rtol=1e-3)


def test_identical_curves_lie_in_a_band_of_no_width():
    functions = draw_functions(np.random.default_rng(4), 1)[[0] * 8]
    band = compute_tolerance_band(functions)
    assert band.radius.max() < 1e-6 and band.contains_curves(functions).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"coverage": 95}, "coverage must be in"),
        ({"confidence": 0.05}, "confidence must be in"),
        ({"data": np.eye(7, 9)}, "at least 8 curves, got 7"),
        ({"data": np.zeros((9, 9))}, "distance matrix has no mean"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message):
    with pytest.raises(ValueError, match=message):
        compute_tolerance_band(**{"data": np.eye(8, 9)} | arguments)
