"""Closed outlines in any pose, at each tolerance, on one thread."""

import numpy as np
import pytest

import elasticurve as ec
from shapes import make_round_outline
from workloads import compute_fdasrsf_distance

SHAPE = ("rotation", "scale")
COLLECTIONS = ("mpeg7", "leaves_kew", "cells")


@pytest.fixture
def sample_pairs(sample_collection):
    def draw_pairs(point_count, pair_count):
        outlines = [
            ec.resample(curve, point_count, closed=True)
            for name in COLLECTIONS
            for curve in sample_collection(name, 2 * pair_count // len(COLLECTIONS))
        ]
        return outlines[::2], outlines[1::2]

    return draw_pairs


@pytest.fixture
def time_pairs(measure_time):
    """The seconds per pair, and the largest gap to a lower bound."""

    def align_and_time(curves, others, tolerance="auto", rounds=1):
        method = ec.Exact(tolerance=tolerance)
        alignments, seconds = measure_time(
            lambda: ec.align_pairs(curves, others, ignore=SHAPE, method=method, workers=1), rounds
        )
        gap = max(1 - alignment.lower_bound / alignment.distance for alignment in alignments)
        return seconds / len(curves), gap

    return align_and_time


def test_tolerances_beside_fdasrsf(sample_pairs, time_pairs, measure_time, report_metrics):
    curves, others = sample_pairs(100, 150)
    peer_pairs = [*zip(curves, others, strict=True)][::25]
    compute_fdasrsf_distance(*peer_pairs[0], True, True)  # Excludes the imports from the timing.
    _, peer_seconds = measure_time(
        lambda: [compute_fdasrsf_distance(a, b, True, True) for a, b in peer_pairs]
    )
    peer_seconds /= len(peer_pairs)
    metrics = {"peer_ms": 1e3 * peer_seconds}
    for tolerance, max_gap in ((None, 1), ("auto", 0.01), (1e-6, 1e-6)):
        seconds, gap = time_pairs(curves, others, tolerance, rounds=3)
        assert gap <= max_gap
        metrics |= {f"ms_{tolerance}": 1e3 * seconds, f"ratio_{tolerance}": peer_seconds / seconds}
    report_metrics(**metrics)


@pytest.mark.parametrize(("point_count", "pair_count"), [(200, 60), (1000, 12)])
def test_long_outlines(sample_pairs, time_pairs, report_metrics, point_count, pair_count):
    pairs = sample_pairs(point_count, pair_count)
    seconds, gap = time_pairs(*pairs)
    assert gap <= 0.01
    report_metrics(ms=1e3 * seconds, search_ms=1e3 * time_pairs(*pairs, None)[0])


@pytest.mark.parametrize(("point_count", "pair_count"), [(100, 60), (1000, 10), (10_000, 4)])
def test_round_outlines(time_pairs, report_metrics, point_count, pair_count):
    outlines = [
        ec.Curve(make_round_outline(seed, point_count), closed=True)
        for seed in np.arange(2 * pair_count) + 70_000
    ]
    seconds, gap = time_pairs(outlines[::2], outlines[1::2])
    assert gap <= 0.01
    search_seconds, _ = time_pairs(outlines[::2], outlines[1::2], None)
    report_metrics(ms=1e3 * seconds, search_ms=1e3 * search_seconds)
