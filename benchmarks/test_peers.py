"""Time for each pair on one thread, beside the fastest peer."""

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.synthetic import synthetic_1
from workloads import compute_fdasrsf_distance, compute_percent_error, make_smooth_curves

SHAPE = ("rotation", "scale")


@pytest.fixture
def compare_with_fdasrsf(run_benchmark, measure_time, report_metrics):
    """Times our matrix and fdasrsf on some of its pairs, and scores both by the exact distance."""

    def run_comparison(curves, peer_pair_count, ignore=("scale",), method="exact"):
        count, closed = len(curves), getattr(curves[0], "closed", False)
        matrix, seconds = run_benchmark(
            lambda: ec.pairwise(curves, workers=1, ignore=ignore, method=method)
        )
        exact = matrix if method == "exact" else ec.pairwise(curves, ignore=ignore)
        pairs = [(k, k + 1) for k in range(peer_pair_count)]

        def run_peer(index_pairs):
            return [
                compute_fdasrsf_distance(curves[i], curves[j], closed, "rotation" in ignore)
                for i, j in index_pairs
            ]

        # Excludes the imports from the timing.
        compute_fdasrsf_distance(*make_smooth_curves(2, 10, 2))
        peer_distances, peer_seconds = measure_time(lambda: run_peer(pairs))
        upper = np.triu_indices(count, 1)
        pair_seconds, peer_pair_seconds = seconds / len(upper[0]), peer_seconds / len(pairs)
        assert np.array_equal(matrix, matrix.T)
        assert matrix[0, 1] == ec.distance(curves[0], curves[1], ignore=ignore, method=method)
        assert compute_percent_error(matrix[upper], exact[upper]) < 2.5
        report_metrics(
            ms=1e3 * pair_seconds,
            peer_ms=1e3 * peer_pair_seconds,
            ratio=peer_pair_seconds / pair_seconds,
            error_percent=compute_percent_error(matrix[upper], exact[upper]),
            peer_error_percent=compute_percent_error(
                peer_distances, [exact[pair] for pair in pairs]
            ),
        )

    return run_comparison


def test_functions(run_benchmark, measure_time, report_metrics):
    from fdars.alignment import elastic_self_distance_matrix

    functions, peer_count = synthetic_1(400, seed=0), 30
    matrix, seconds = run_benchmark(lambda: ec.pairwise(functions, workers=1))
    peer_distances, peer_seconds = measure_time(
        lambda: elastic_self_distance_matrix(functions[:peer_count], np.linspace(0, 1, 90))
    )
    unpruned = ec.pairwise(functions[:peer_count], method=ec.Exact(prune=False))
    np.testing.assert_allclose(matrix[:peer_count, :peer_count], unpruned, atol=1e-10)
    upper = np.triu_indices(peer_count, 1)
    pair_seconds, peer_pair_seconds = seconds / (400 * 399 / 2), peer_seconds / len(upper[0])
    report_metrics(
        ms=1e3 * pair_seconds,
        peer_ms=1e3 * peer_pair_seconds,
        ratio=peer_pair_seconds / pair_seconds,
        peer_error_percent=compute_percent_error(peer_distances[upper], unpruned[upper]),
    )


@pytest.mark.parametrize(
    ("point_count", "count", "peer_pair_count"), [(100, 40, 39), (1000, 10, 4)]
)
def test_open_outlines(
    compare_with_fdasrsf, sample_collection, point_count, count, peer_pair_count
):
    compare_with_fdasrsf(
        [ec.resample(curve, point_count) for curve in sample_collection("mpeg7", count)],
        peer_pair_count,
    )


@pytest.mark.parametrize("instruction_set", ec.instruction_sets())
def test_open_outlines_dp(compare_with_fdasrsf, sample_collection, instruction_set):
    ec.use_instruction_set(instruction_set)
    try:
        compare_with_fdasrsf(
            [ec.resample(curve, 100) for curve in sample_collection("mpeg7", 80)], 39, method="dp"
        )
    finally:
        ec.use_instruction_set(ec.instruction_sets()[-1])


@pytest.mark.parametrize(("point_count", "dim"), [(1000, 2), (400, 50)])
def test_smooth(compare_with_fdasrsf, point_count, dim):
    compare_with_fdasrsf(make_smooth_curves(7, point_count, dim), 3)


@pytest.mark.parametrize(
    ("point_count", "method", "count", "peer_pair_count"),
    [(100, "exact", 24, 12), (100, "dp", 24, 12), (400, "exact", 10, 2)],
)
def test_closed_outlines(
    compare_with_fdasrsf, sample_collection, point_count, method, count, peer_pair_count
):
    outlines = [
        ec.resample(curve, point_count, closed=True) for curve in sample_collection("mpeg7", count)
    ]
    compare_with_fdasrsf(outlines, peer_pair_count, SHAPE, method)


@pytest.mark.parametrize("name", ["mpeg7", "hurricanes", "roots"])
def test_open_with_rotation(compare_with_fdasrsf, sample_collection, name):
    compare_with_fdasrsf(
        [ec.resample(curve, 100) for curve in sample_collection(name, 24)], 23, SHAPE
    )
