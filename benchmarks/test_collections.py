"""Whole public collections, on all cores. These take about 20 minutes on two."""

from itertools import combinations

import numpy as np
import pytest

import elasticurve as ec
from workloads import compute_fdasrsf_distance

SHAPE = ("rotation", "scale")


def compute_accuracy_percent(matrix, labels):
    """The leave-one-out accuracy of the nearest-neighbour classifier."""
    off_diagonal = matrix + np.diag(np.full(len(matrix), np.inf))
    return 100 * np.mean(labels[off_diagonal.argmin(axis=1)] == labels)


def test_hurricanes(run_benchmark, report_metrics, load_collection):
    tracks, _ = load_collection("hurricanes")
    matrix, seconds = run_benchmark(lambda: ec.pairwise(tracks), 1)
    unpruned = ec.pairwise(tracks[:10], tracks, method=ec.Exact(prune=False))
    np.testing.assert_allclose(matrix[:10], unpruned, atol=1e-10)
    report_metrics(curves=len(tracks), seconds=seconds)


def test_200_open_outlines(run_benchmark, report_metrics, sample_collection):
    outlines = [ec.resample(curve, 100) for curve in sample_collection("mpeg7", 200)]
    matrix, seconds = run_benchmark(lambda: ec.pairwise(outlines), 1)
    unpruned = ec.pairwise(outlines[:5], outlines, method=ec.Exact(prune=False))
    np.testing.assert_allclose(matrix[:5], unpruned, atol=1e-9)
    report_metrics(seconds=seconds)


@pytest.mark.parametrize(("name", "min_accuracy"), [("mpeg7", 94), ("leaves", 82)])
def test_closed_shapes(run_benchmark, report_metrics, load_collection, name, min_accuracy):
    curves, labels = load_collection(name)
    outlines = [ec.resample(curve, 100, closed=True) for curve in curves]
    matrix, seconds = run_benchmark(lambda: ec.pairwise(outlines, ignore=SHAPE), 1)
    accuracy = compute_accuracy_percent(matrix, labels)
    assert accuracy >= min_accuracy
    report_metrics(curves=len(curves), seconds=seconds, accuracy=accuracy)


def test_leaves_by_fdasrsf(run_benchmark, report_metrics, load_collection):
    from joblib import Parallel, delayed

    curves, labels = load_collection("leaves")
    outlines = [ec.resample(curve, 100, closed=True).points for curve in curves]
    tasks = [
        delayed(compute_fdasrsf_distance)(a, b, True, True) for a, b in combinations(outlines, 2)
    ]
    distances, seconds = run_benchmark(lambda: Parallel(n_jobs=-1)(tasks), 1)
    matrix = np.zeros((len(curves), len(curves)))
    matrix[np.triu_indices(len(curves), 1)] = distances
    accuracy = compute_accuracy_percent(matrix + matrix.T, labels)
    assert accuracy >= 78
    report_metrics(seconds=seconds, accuracy=accuracy)


def test_nearest_outlines(run_benchmark, measure_time, report_metrics, load_collection):
    """Against the full matrix, whose time is scaled up from every 25th row."""
    curves, labels = load_collection("mpeg7")
    outlines = [ec.resample(curve, 100, closed=True) for curve in curves]
    (distances, indices), seconds = run_benchmark(lambda: ec.nearest(outlines, ignore=SHAPE), 1)
    rows, row_seconds = measure_time(lambda: ec.pairwise(outlines[::25], outlines, ignore=SHAPE))
    np.testing.assert_array_equal(distances[::25, 0], np.sort(rows)[:, 1])
    full_seconds = row_seconds / len(rows) * len(outlines) / 2
    accuracy = 100 * np.mean(labels[indices[:, 0]] == labels)
    report_metrics(seconds=seconds, ratio=full_seconds / seconds, accuracy=accuracy)
