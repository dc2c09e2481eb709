"""Compares results of device="cuda" with the CPU's."""

import numpy as np
import pytest

import elasticurve as ec
from reference import compute_alignment_cost
from shapes import make_random_walk

MIXED = [make_random_walk(n, n) for n in (2, 3, 17, 33, 70)] + [
    np.zeros((4, 2)),
    make_random_walk(17, 17),
]
SWEEP = {"bound", "exact_sweep"}


def get_tolerance(options):
    method = options.get("method")
    return 1e-5 if method == "dp" or isinstance(method, ec.DP) else 1e-10


def check_matrix(curves, others=None, tolerance=None, **options):
    found = ec.pairwise(curves, others, device="cuda", **options)
    assert type(found) is np.ndarray
    expected = ec.pairwise(curves, others, **options)
    np.testing.assert_allclose(found, expected, tolerance or get_tolerance(options), 1e-12)
    return found


def check_paths(curves, others, **options):
    """Each distance equals the CPU's, and the cost of its own path by the slow reference."""
    found = ec.align_pairs(curves, others, device="cuda", **options)
    expected = ec.align_pairs(curves, others, **options)
    cost_options = {name: value for name, value in options.items() if name != "method"}
    for a, b, alignment, reference in zip(curves, others, found, expected, strict=True):
        tolerance = get_tolerance(options)
        assert alignment.distance == pytest.approx(reference.distance, rel=tolerance, abs=1e-12)
        assert alignment.proven == reference.proven
        cost = compute_alignment_cost(alignment, a, b, **cost_options)
        assert cost == pytest.approx(alignment.distance**2, rel=1e-9, abs=1e-12)
