"""A partial matching against the full open matching of the same two curves."""

import numpy as np
import pytest

import elasticurve as ec

MAX_TIME_RATIO = 3
PAIR_COUNT = 20


def make_leaf_pairs(load_collection, point_count):
    outlines = load_collection("leaves")[0][: PAIR_COUNT + 1]
    leaves = [ec.resample(outline, point_count, closed=True).points for outline in outlines]
    return [leaf[point_count // 6 : -point_count // 6] for leaf in leaves[1:]], leaves[:-1]


def make_walk_pairs(*shapes):
    generator = np.random.default_rng(0)
    return [list(generator.normal(size=(PAIR_COUNT, *shape)).cumsum(axis=1)) for shape in shapes]


def make_smooth_pairs(point_count):
    t = np.linspace(0, 1, point_count)
    phases = np.random.default_rng(0).normal(size=(4, 2))
    curves = [np.c_[t + 0.1 * np.sin(9 * t + x), 0.2 * np.sin(12 * t + y)] for x, y in phases]
    return [curve[point_count // 5 : -point_count // 5] for curve in curves[1:]], curves[:-1]


# The full matching merges windows or solves by monotone runs here, which the sweep does not.
KNOWN_SLOW_CASES = {
    "smooth_600_in_1000": lambda _: (*make_smooth_pairs(1000), False),
    "functions_500_in_1500": lambda _: (*make_walk_pairs((500,), (1500,)), False),
}
CASES = {
    **KNOWN_SLOW_CASES,
    "open_leaves_100": lambda load: (*make_leaf_pairs(load, 100), False),
    "closed_leaves_100": lambda load: (*make_leaf_pairs(load, 100), True),
    "closed_leaves_400": lambda load: (*make_leaf_pairs(load, 400), True),
    "spatial_walks_100_in_300": lambda _: (*make_walk_pairs((100, 3), (300, 3)), False),
    "functions_50_in_200": lambda _: (*make_walk_pairs((50,), (200,)), False),
    "functions_100_in_5000": lambda _: (*make_walk_pairs((100,), (5000,)), False),
}


@pytest.mark.parametrize("case", CASES)
def test_partial_against_full(run_benchmark, measure_time, report_metrics, load_collection, case):
    patterns, curves, closed = CASES[case](load_collection)

    def compute_distances(**options):
        return [ec.distance(a, b, **options) for a, b in zip(patterns, curves, strict=True)]

    full, full_seconds = measure_time(compute_distances, 3)
    # The full matching has one direction too.
    options = {"closed": True, "orient": False} if closed else {}
    partial, seconds = run_benchmark(lambda: compute_distances(partial=True, **options))
    ratio = seconds / full_seconds
    report_metrics(ms_per_pair=1e3 * seconds / len(patterns), time_ratio=ratio)
    assert np.all(np.less_equal(partial, np.multiply(full, 1 + 1e-9)))
    if case in KNOWN_SLOW_CASES and ratio > MAX_TIME_RATIO:
        pytest.xfail(f"time_ratio is {ratio:.1f}")
    assert ratio <= MAX_TIME_RATIO
