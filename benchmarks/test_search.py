"""The accuracy of the pose search, relative to proven optima and much slower searches."""

import json

import numpy as np
import pytest

import elasticurve as ec
from reference import compute_alignment_cost
from shapes import make_round_outline

SHAPE = ("rotation", "scale")
# A distance counts as accurate if it exceeds the reference by less than this percentage.
TOLERANCE_PERCENT = 0.1


def align_shapes(pairs, **options):
    return ec.align_pairs(*zip(*pairs, strict=True), ignore=SHAPE, **options)


def compute_proven_optima(pairs):
    alignments = align_shapes(pairs, method=ec.Exact(tolerance=1e-6))
    assert all(alignment.proven for alignment in alignments)
    return np.array([alignment.distance for alignment in alignments])


def sample_pairs(curves, count):
    rng = np.random.default_rng(8)
    return [[curves[k] for k in rng.choice(len(curves), 2, False)] for _ in range(count)]


@pytest.fixture
def check_accuracy(run_benchmark, report_metrics):
    """Times the default search, and bounds its excess over the reference distances."""

    def check_alignments(pairs, references, min_accurate_percent, max_excess_percent):
        alignments, _ = run_benchmark(lambda: align_shapes(pairs), 1)
        distances = np.array([alignment.distance for alignment in alignments])
        # The offset avoids dividing by zero for duplicate curves.
        excess = 100 * (distances / (np.asarray(references) + 1e-12) - 1)
        accurate_percent = 100 * np.mean(excess < TOLERANCE_PERCENT)
        report_metrics(
            pair_count=len(pairs),
            accurate_percent=accurate_percent,
            max_excess_percent=excess.max(),
        )
        assert accurate_percent >= min_accurate_percent
        assert excess.max() <= max_excess_percent
        # A distance below the reference is valid only if its alignment attains it.
        costs = [
            compute_alignment_cost(alignment, *pair, alignment.closed, SHAPE)
            for alignment, pair in zip(alignments, pairs, strict=True)
        ]
        np.testing.assert_allclose(distances**2, costs, atol=1e-9)

    return check_alignments


def test_best_known_outlines(data_directory, load_collection, check_accuracy):
    cases = json.loads((data_directory.parent / "reference/closed_best_known.json").read_text())
    collections = {name: load_collection(name)[0] for name in {case["set"] for case in cases}}
    pairs = [
        [ec.resample(collections[case["set"]][case[key]], 100, closed=True) for key in "ij"]
        for case in cases
    ]
    references = [case["distance"] for case in cases]
    check_accuracy(pairs, references, min_accurate_percent=98, max_excess_percent=0.5)


def test_held_out_outlines(load_collection, check_accuracy):
    pairs = [
        [ec.resample(curve, 100, closed=True) for curve in pair]
        for name in ("mpeg7", "leaves_kew", "cells", "kimia99")
        for pair in sample_pairs(load_collection(name)[0], 250)
    ]
    references = compute_proven_optima(pairs)
    check_accuracy(pairs, references, min_accurate_percent=99, max_excess_percent=1)


def test_smooth_round_outlines(check_accuracy):
    pairs = [
        [ec.Curve(make_round_outline(seed + k, point_count), closed=True) for k in (0, 1)]
        for point_count in (25, 50, 100, 200)
        for seed in range(1000 * point_count, 1000 * point_count + 200, 2)
    ]
    references = compute_proven_optima(pairs)
    check_accuracy(pairs, references, min_accurate_percent=98.5, max_excess_percent=1)
