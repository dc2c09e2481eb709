"""The effect of smoothing on classification and on a group test, and its cost in the samples."""

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.statistics import compare_groups

ROTATION_AND_SCALE = ("rotation", "scale")


def trace_at_magnification(outline, magnification):
    """Rasterizes the outline, and traces the mask by marching squares."""
    from contourpy import contour_generator
    from PIL import Image, ImageDraw

    points = (outline - outline.min(axis=0)) * magnification + 2
    image = Image.new("1", tuple(int(size) + 4 for size in points.max(axis=0)))
    ImageDraw.Draw(image).polygon(points.ravel().tolist(), fill=1)
    return max(contour_generator(z=np.asarray(image, float)).lines(0.5), key=len)


def test_noisy_kew_leaves(load_collection, run_benchmark, report_metrics):
    """Each leaf has 300 points, plus Gaussian noise whose standard deviation is the edge length."""
    leaves, labels = load_collection("leaves_kew")
    rng, noisy = np.random.default_rng(2027), []
    for leaf in leaves:
        points = ec.resample(ec.Curve(leaf, closed=True), 300).points
        edge_length = np.linalg.norm(np.diff(points, axis=0), axis=1).mean()
        noisy.append(points + edge_length * rng.normal(size=points.shape))
    smoothed, seconds = run_benchmark(lambda: ec.smooth(noisy, closed=True))
    resampled = [ec.resample(curve, 100) for curve in smoothed]
    method = ec.Exact(tolerance=None)
    indices = ec.nearest(resampled, ignore=ROTATION_AND_SCALE, method=method)[1][:, 0]
    accuracy = np.mean(labels[indices] == labels)
    report_metrics(accuracy=accuracy, ms=1e3 * seconds)
    assert accuracy >= 0.75


def test_cells_at_two_magnifications(sample_collection, run_benchmark, report_metrics):
    cells = sample_collection("cells", 20)
    contours = [trace_at_magnification(cell, factor) for factor in (0.5, 1.5) for cell in cells]
    smoothed, seconds = run_benchmark(lambda: ec.smooth(contours))
    resampled = [ec.resample(curve, 100) for curve in smoothed]
    matrix = ec.pairwise(resampled, ignore=ROTATION_AND_SCALE, method=ec.Exact(tolerance=None))
    statistic = compare_groups(matrix, np.repeat([0, 1], 20), permutation_count=99).statistic
    report_metrics(statistic=statistic, ms=1e3 * seconds)
    assert statistic <= 0.2


@pytest.mark.parametrize("sample_count", [10_000, 100_000])
def test_long_function(sample_count, run_benchmark, report_metrics):
    signal = np.sin(np.linspace(0, 10, sample_count))
    noisy = signal + 0.1 * np.random.default_rng(0).normal(size=sample_count)
    [smoothed], seconds = run_benchmark(lambda: ec.smooth([noisy]), 1)
    report_metrics(us_per_sample=1e6 * seconds / sample_count)
    assert np.std(smoothed.points - signal) < 0.01
