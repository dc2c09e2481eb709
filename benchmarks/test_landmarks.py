"""Planar curves with landmarks against the same curves without them."""

import numpy as np
import pytest

import elasticurve as ec
from workloads import make_smooth_curves

CURVE_COUNT, POINT_COUNT, ROUND_COUNT = 12, 100, 3
LANDMARKS = {"one": [50], "three": [20, 45, 75], "near_end": [5]}


@pytest.mark.parametrize("ignore", [(), ("rotation", "scale")], ids=["fixed", "rotation"])
@pytest.mark.parametrize("layout", LANDMARKS)
@pytest.mark.parametrize("closed", [False, True], ids=["open", "closed"])
def test_landmarks_against_none(
    run_benchmark, measure_time, report_metrics, closed, layout, ignore
):
    points = make_smooth_curves(CURVE_COUNT, POINT_COUNT, 2)
    plain = [ec.Curve(each, closed=closed) for each in points]
    marked = [ec.Curve(each, closed=closed, landmarks=LANDMARKS[layout]) for each in points]
    options = {"ignore": ignore, "orient": False, "workers": 1}

    free, plain_seconds = measure_time(lambda: ec.pairwise(plain, **options), ROUND_COUNT)
    constrained, seconds = run_benchmark(lambda: ec.pairwise(marked, **options), ROUND_COUNT)
    ratio = seconds / plain_seconds
    report_metrics(seconds=seconds, plain_seconds=plain_seconds, time_ratio=ratio)
    assert all(each.proven for each in ec.align_pairs(marked[:1], marked, **options))
    # The distance of closed curves without landmarks is within a gap of its optimum.
    assert np.all(constrained >= 0.99 * free)
    # One piece then has nearly the whole grid, and the rotation's proof takes about as long.
    assert ratio <= (1.1 if layout == "near_end" and ignore else 1)
