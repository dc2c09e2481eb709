"""Open curves with rotation ignored: the cost of the proofs, and the search's accuracy by them."""

import numpy as np
import pytest

import elasticurve as ec
from shapes import make_coil, make_random_rotation
from workloads import make_random_walks

SHAPE = ("rotation", "scale")


def test_planar_proof_on_long_random_walks(run_benchmark, measure_time, report_metrics):
    a, b = make_random_walks(2, 6000, 2)
    kept_distance, kept_seconds = measure_time(lambda: ec.distance(a, b))
    searched_distance, search_seconds = measure_time(
        lambda: ec.distance(a, b, ignore="rotation", method=ec.Exact(tolerance=None))
    )
    alignment, seconds = run_benchmark(lambda: ec.align(a, b, ignore="rotation"), 1)
    assert alignment.proven
    assert alignment.lower_bound <= searched_distance <= kept_distance
    report_metrics(
        seconds=seconds,
        kept_seconds=kept_seconds,
        proof_ratio=seconds / kept_seconds,
        search_ratio=search_seconds / kept_seconds,
        search_excess_percent=100 * (searched_distance / alignment.distance - 1),
    )


@pytest.mark.parametrize(
    ("name", "pair_count", "min_accurate_percent", "max_excess_percent"),
    [("mpeg7", 200, 95, 1), ("hurricanes", 100, 98, 1), ("roots", 50, 98, 1), ("walks", 20, 50, 3)],
)
def test_search_against_the_proof(
    run_benchmark,
    report_metrics,
    sample_collection,
    name,
    pair_count,
    min_accurate_percent,
    max_excess_percent,
):
    curves = (
        make_random_walks(2 * pair_count, 100, 3)
        if name == "walks"
        else [ec.resample(curve, 100) for curve in sample_collection(name, 2 * pair_count)]
    )

    def align_curves(tolerance):
        method = ec.Exact(tolerance=tolerance)
        return ec.align_pairs(curves[::2], curves[1::2], ignore=SHAPE, method=method, workers=1)

    tolerance = 2e-4
    proofs, seconds = run_benchmark(lambda: align_curves(tolerance), 1)
    distances = np.array([alignment.distance for alignment in align_curves(None)])
    optima, lower_bounds = np.array([(proof.distance, proof.lower_bound) for proof in proofs]).T
    excess = 100 * (distances / optima - 1)
    report_metrics(
        proof_ms=1e3 * seconds / pair_count,
        accurate_percent=100 * np.mean(excess < 0.1),
        max_excess_percent=excess.max(),
    )
    assert np.all(lower_bounds >= (1 - tolerance) * optima)
    assert np.all(lower_bounds <= distances)
    assert 100 * np.mean(excess < 0.1) >= min_accurate_percent
    assert excess.max() <= max_excess_percent


def test_closed_coils_in_random_poses(run_benchmark, report_metrics):
    """The distance in the common pose, which the search does not see, bounds the optimum."""
    seeds = range(50, 100)
    a, b = ([make_coil(100 * seed + k, 300, 3, closed=True) for seed in seeds] for k in (0, 1))
    posed = [
        np.roll(curve, 7 * seed, axis=0) @ make_random_rotation(seed, 3).T
        for seed, curve in zip(seeds, b, strict=True)
    ]

    def compute_distances(others, ignore):
        alignments = ec.align_pairs(a, others, closed=True, ignore=ignore, workers=1)
        return np.array([alignment.distance for alignment in alignments])

    distances, seconds = run_benchmark(lambda: compute_distances(posed, SHAPE), 1)
    ratios = distances / compute_distances(b, "scale")
    report_metrics(ms=1e3 * seconds / len(seeds), max_ratio=ratios.max())
    assert ratios.max() <= 1.001
