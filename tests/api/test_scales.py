"""Every result scales as a power of the curves' unit, or the unit is refused."""

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.statistics import tangent_pca

CURVES = np.random.default_rng(0).normal(size=(4, 14, 2)).cumsum(axis=1)
# Each call, and the exponent of the unit in its result.
CALLS = {
    "pairwise": (ec.pairwise, 0.5),
    "gradient": (lambda curves: ec.gradient(curves[0], curves[1])[1], -0.5),
    "geodesic": (lambda curves: ec.geodesic(curves[0], curves[1], 3)[1].points, 1),
    "mean": (lambda curves: ec.mean(curves).variance, 1),
    "median": (lambda curves: ec.mean(curves, median=True, ignore="scale").variance, 0),
    "tangent_pca": (lambda curves: tangent_pca(curves).variances, 1),
    "register": (lambda curves: ec.register(curves).aligned, 1),
    "smooth": (lambda curves: np.array(ec.smooth(curves, 0.1)), 1),
}


@pytest.mark.parametrize("name", CALLS)
def test_results_scale_with_the_unit(name):
    call, exponent = CALLS[name]
    expected = call(CURVES)
    for unit in (1e-290, 1e-200, 1e148):
        np.testing.assert_allclose(call(CURVES * unit) / unit**exponent, expected, 1e-6, 1e-9)
    with pytest.raises(ValueError, match="below the limit of 1e-300"):
        call(CURVES * 1e-305)


def test_mean_shape_of_curves_of_very_different_sizes():
    actual = ec.mean([CURVES[0] * 1e-200, CURVES[1]], ignore="scale").variance
    assert actual == pytest.approx(ec.mean(list(CURVES[:2]), ignore="scale").variance)
