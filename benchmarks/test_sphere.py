"""Curves on the sphere against planar curves: their own images, for which the work is the same."""

import numpy as np
import pytest

import elasticurve as ec
from elasticurve._datamodel.tangent_plane import flatten_curves

MAX_TIME_RATIO = 1.2
ROUND_COUNT = 5


def compute_pair_distances(curves):
    return [ec.distance(a, b) for a, b in zip(curves, curves[::-1], strict=True)]


def align_each_pair(curves):
    return [ec.align(a, b).distance for a, b in zip(curves, curves[::-1], strict=True)]


CALLS = {
    "distance": compute_pair_distances,
    "align": align_each_pair,
    "align_pairs": lambda x: [each.distance for each in ec.align_pairs(x, x[::-1], workers=1)],
    "pairwise": lambda x: ec.pairwise(x[:100], workers=1),
    "nearest": lambda x: ec.nearest(x[:150], workers=1)[0],
    "mean": lambda x: ec.mean(x[:100], workers=1).distances,
}


@pytest.mark.parametrize("call", CALLS)
def test_sphere_against_plane(run_benchmark, measure_time, report_metrics, load_collection, call):
    points, _ = load_collection("hurricanes")
    space = ec.Sphere(np.concatenate(points).mean(axis=0))
    tracks = [ec.Curve(each, space=space) for each in points]
    arrays = [track._arrays for track in tracks]
    images = [ec.Curve(*image) for image in flatten_curves(arrays, space, "tracks")]

    expected, planar_seconds = measure_time(lambda: CALLS[call](images), ROUND_COUNT)
    actual, seconds = run_benchmark(lambda: CALLS[call](tracks), ROUND_COUNT)
    ratio = seconds / planar_seconds
    report_metrics(seconds=seconds, planar_seconds=planar_seconds, time_ratio=ratio)
    np.testing.assert_array_equal(actual, expected)
    assert ratio <= MAX_TIME_RATIO
