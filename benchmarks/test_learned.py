"""Learned matrices, encoding included, against exact ones on the same cores."""

from math import comb

import numpy as np
import pytest

import elasticurve as ec
from elasticurve import synthetic

pytest.importorskip("torch")

SHAPE = ("rotation", "scale")
COUNT = 1000
# The exact method is timed on this many of the curves, and its time scaled by the pairs.
EXACT_COUNT = 50


@pytest.fixture
def compare_with_exact(run_benchmark, measure_time, report_metrics):
    def run_comparison(curves, ignore, workers, exact_count=EXACT_COUNT):
        options = {"ignore": ignore, "workers": workers}
        # Loads PyTorch and the model.
        ec.pairwise(curves[:exact_count], method="learned", **options)
        learned, seconds = run_benchmark(
            lambda: ec.pairwise(curves, method="learned", **options), 1
        )
        exact, exact_seconds = measure_time(lambda: ec.pairwise(curves[:exact_count], **options))
        accuracy = ec.learn.accuracy(learned[:exact_count, :exact_count], exact)
        assert accuracy.correlation > 0.95 and accuracy.relative_error < 0.1
        pair_seconds = seconds / comb(len(curves), 2)
        exact_pair_seconds = exact_seconds / comb(exact_count, 2)
        report_metrics(
            seconds=seconds,
            microseconds_per_pair=1e6 * pair_seconds,
            exact_microseconds_per_pair=1e6 * exact_pair_seconds,
            speedup=exact_pair_seconds / pair_seconds,
            error_percent=100 * accuracy.relative_error,
        )

    return run_comparison


@pytest.mark.parametrize("workers", [1, None], ids=["one_core", "all_cores"])
def test_1000_outlines(compare_with_exact, sample_collection, workers):
    outlines = sample_collection("mpeg7", 650) + sample_collection("cells", COUNT - 650)
    order = np.random.default_rng(0).permutation(COUNT)
    compare_with_exact([ec.resample(outlines[k], 100, closed=True) for k in order], SHAPE, workers)


@pytest.mark.parametrize("name", ["kimia99", "mpeg7", "cells", "leaves_kew"])
def test_near_copies(name, sample_collection, report_metrics):
    """Each outline against three bent copies, a noisy one and one resampled from another start."""
    rng, errors = np.random.default_rng(0), []
    for source in sample_collection(name, 50):
        source = (source - source.mean(axis=0)) / source.std(axis=0).mean()
        points = ec.resample(source, 100, closed=True).points
        bends = np.sin(
            points[:, ::-1] * rng.uniform(1, 2, (3, 1, 2)) + rng.uniform(0, 6, (3, 1, 2))
        )
        copies = [
            *(points + np.reshape([0.003, 0.03, 0.1], (3, 1, 1)) * bends),
            points + rng.normal(0, 0.005, points.shape),
            ec.resample(np.roll(source, rng.integers(len(source)), 0), 100, closed=True).points,
        ]
        copies = [np.roll(copy, rng.integers(100), 0) for copy in copies]
        learned, exact = (
            ec.pairwise([points], copies, closed=True, ignore=SHAPE, method=method, workers=1)
            for method in ("learned", "exact")
        )
        errors.append(np.abs(learned - exact) / np.maximum(exact, 1e-9))
    report_metrics(max_error_percent=100 * np.max(errors))
    assert np.max(errors) < 0.25


def test_300_hurricanes(compare_with_exact, sample_collection):
    compare_with_exact(sample_collection("hurricanes", 300), SHAPE, 1)


def test_300_functions(compare_with_exact):
    compare_with_exact(synthetic.synthetic_1(300, seed=101), (), 1, exact_count=300)
