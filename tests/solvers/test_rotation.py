"""The search over rotations, and its proofs for open curves."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import elasticurve as ec
from reference import alternate_path_and_rotation, compute_alignment_cost
from shapes import (
    draw_curves,
    make_coil,
    make_outline,
    make_planar_rotation,
    make_random_rotation,
    make_random_walk,
    make_smooth_curve,
)

SHAPE = ("rotation", "scale")
FAMILIES = ["coil", "helix", "white_noise", "random_walk"]


def make_related_curves(family, seed, dim, count, noise_scale):
    """Deformations of one curve. A ``noise_scale`` of 3 makes the rough ones nearly unrelated."""
    if family in ("coil", "helix"):
        return [make_coil(100 * seed + k, 90, dim, family == "coil") for k in range(count)]
    base, *noises = np.random.default_rng(seed).normal(size=(count + 1, 40, dim))
    curves = [base + noise_scale * noise for noise in noises]
    return curves if family == "white_noise" else [curve.cumsum(axis=0) for curve in curves]


def apply_random_pose(curve, seed, closed):
    rotation = make_random_rotation(seed, curve.shape[1])
    return np.roll(curve, seed * closed, axis=0) @ rotation.T


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("dim", [2, 3, 6])
@pytest.mark.parametrize("closed", [False, True])
class TestMetricProperties:
    @settings(max_examples=2)
    @given(seed=st.integers(0, 999), noise_scale=st.sampled_from([0.2, 3]))
    def test_ignoring_more_never_increases_the_distance(
        self, family, dim, closed, seed, noise_scale
    ):
        a, b = make_related_curves(family, seed, dim, 2, noise_scale)
        # Closed planar curves are optimal only up to their tolerance.
        method = ec.Exact(tolerance=1e-6 if closed and dim == 2 else "auto")
        options = {"closed": closed, "method": method}
        # The optimal rotation of an earlier search is the hardest pose to keep.
        b = apply_random_pose(b, seed, closed)
        b = b @ ec.align(a, b, ignore="rotation", **options).rotation.T
        b = b @ make_small_rotation(dim).T
        kept, rotated, reflected = (
            ec.distance(a, b, ignore=ignore, **options)
            for ignore in ((), "rotation", ("rotation", "reflection"))
        )
        assert rotated <= kept * (1 + 2e-6)
        assert reflected <= rotated * (1 + 2e-6)

    @settings(max_examples=2)
    @given(seed=st.integers(0, 999), noise_scale=st.sampled_from([0.2, 3]))
    def test_triangle_inequality_holds_in_random_poses(
        self, family, dim, closed, seed, noise_scale
    ):
        curves = make_related_curves(family, seed, dim, 3, noise_scale)
        posed = [apply_random_pose(curve, seed + k, closed) for k, curve in enumerate(curves)]
        matrix = ec.pairwise(posed, closed=closed, ignore=SHAPE, workers=1)
        for i, j, k in permutations(range(3)):
            assert matrix[i, k] <= matrix[i, j] + matrix[j, k]
        # The common pose is hidden from the search, and bounds its result.
        if noise_scale < 1:
            unposed = ec.pairwise(curves, closed=closed, ignore="scale", workers=1)
            assert np.all(matrix <= 1.01 * unposed)


def make_small_rotation(dim):
    rotation = np.eye(dim)
    rotation[:2, :2] = make_planar_rotation(0.01)
    return rotation


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("method", ["exact", "dp"])
def test_search_recovers_the_pose_of_a_long_coil(seed, method):
    a, b = (make_coil(100 * seed + k, 300, 3, closed=True) for k in (0, 1))
    options = {"closed": True, "method": method}
    posed = apply_random_pose(b, seed + 40, closed=True)
    kept = ec.distance(a, b, ignore="scale", **options)
    assert ec.distance(a, posed, ignore=SHAPE, **options) <= 1.001 * kept


@pytest.mark.parametrize("dim", [3, 6, 20])
@pytest.mark.parametrize("closed", [False, True])
def test_search_recovers_the_pose_of_white_noise_with_missing_points(dim, closed):
    generator = np.random.default_rng(dim)
    a, noise = generator.normal(size=(2, 120, dim))
    b = (a + 0.1 * noise)[generator.random(120) > 0.05]
    posed = apply_random_pose(b, 17, closed)
    kept = ec.distance(a, b, closed=closed)
    assert ec.distance(a, posed, closed=closed, ignore="rotation") <= 1.001 * kept


@pytest.mark.parametrize("ignore", [(), ("direction",)])
@pytest.mark.parametrize(("closed", "method"), [(False, "exact"), (True, "exact"), (False, "dp")])
def test_input_pose_bounds_a_search_that_misses(ignore, closed, method):
    """Unrelated white noise in six dimensions has too many local minima for the default effort."""
    a, b = np.random.default_rng(1).normal(size=(2, 40, 6))
    options = {"closed": closed, "method": method}
    best = ec.align(a, b, ignore="rotation", effort=8, **options)
    b = (b[::-1] if ignore else b) @ best.rotation.T
    kept = ec.distance(a, b, ignore=ignore, **options)
    assert ec.distance(a, b, ignore=("rotation", *ignore), **options) <= kept * (1 + 1e-9)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("closed", [False, True])
def test_search_is_symmetric_and_invariant_to_the_input_pose(dim, closed):
    a, b = make_random_walk(0, 40, dim), make_random_walk(1, 50, dim)
    options = {"closed": closed, "ignore": SHAPE, "method": ec.Exact(tolerance=None)}
    distance = ec.distance(a, b, **options)
    assert ec.distance(b, a, **options) == distance
    posed = apply_random_pose(a, 3, closed), apply_random_pose(b, 4, closed)
    assert ec.distance(*posed, **options) == pytest.approx(distance, rel=1e-6)


@pytest.mark.parametrize("tolerance", [None, 0.05, 1e-3, "auto", 1e-9, 0])
def test_planar_proof_reaches_the_tolerance(tolerance):
    a, b = make_outline(1), make_outline(2)
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    optimum = min(alternate_path_and_rotation(a, b, make_planar_rotation(t)) for t in angles)
    alignment = ec.align(a, b, ignore="rotation", method=ec.Exact(tolerance=tolerance))
    max_gap = {None: 1, "auto": 1e-6, 0: 1e-11}.get(tolerance, tolerance)
    assert (1 - max_gap) * alignment.distance <= alignment.lower_bound <= optimum
    assert alignment.proven == (max_gap <= 1e-6)
    assert alignment.distance <= 1.001 * optimum


@pytest.mark.parametrize(("tolerance", "penalty"), [(0.01, 0), (1e-6, 0), (1e-4, 5)])
def test_spatial_proof_reaches_the_tolerance(tolerance, penalty):
    a, b = make_smooth_curve(0, 14, 3), make_smooth_curve(1, 17, 3)
    options = {"ignore": ("rotation", "reflection"), "penalty": penalty}
    alignment = ec.align(a, b, method=ec.Exact(tolerance=tolerance), **options)
    optimum = min(
        alternate_path_and_rotation(a, sign * b, make_random_rotation(seed, 3), penalty=penalty)
        for seed in range(15)
        for sign in (1, -1)
    )
    assert (1 - tolerance) * alignment.distance <= alignment.lower_bound <= optimum
    assert alignment.proven == (tolerance <= 1e-6)
    assert compute_alignment_cost(alignment, a, b, False, **options) == pytest.approx(
        alignment.distance**2
    )


@settings(max_examples=25)
@given(draw_curves(max_edge_count=10, dims=(2, 3)), st.sampled_from([0, 0.3, 30]), st.booleans())
def test_lower_bound_is_below_the_distance_at_every_rotation(pair, penalty, prune):
    a, b = pair
    method = ec.Exact(tolerance=0.01, prune=prune)
    alignment = ec.align(a, b, ignore="rotation", penalty=penalty, method=method)
    rotated = [b @ make_random_rotation(seed, b.shape[1]).T for seed in range(100)]
    assert alignment.lower_bound <= ec.pairwise([a], rotated, penalty=penalty).min() + 1e-9
    assert alignment.lower_bound >= 0.99 * alignment.distance - 1e-5


def test_unreachable_gap_in_the_plane_gives_an_honest_bound():
    """The gain of a segment against the outline of an octagon is constant in the angle."""
    t = np.linspace(0, 2 * np.pi, 9)
    segment, octagon = np.array([[0, 0], [1.0, 0]]), np.c_[np.cos(t), np.sin(t)]
    alignment = ec.align(segment, octagon, ignore=SHAPE)
    assert alignment.distance == pytest.approx(1, rel=1e-6)
    assert 0.999 < alignment.lower_bound < 1 - 1e-6
    assert not alignment.proven
