"""The tolerance and the lower bound of closed curves."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import elasticurve as ec
from reference import compute_alignment_cost, search_all_start_vertices
from shapes import (
    make_outline,
    make_planar_rotation,
    make_polygon,
    make_random_walk,
    make_round_outline,
    subdivide_edges,
)

SHAPE = ("rotation", "scale")


def align_closed(a, b, tolerance="auto", ignore=SHAPE, **options):
    curves = (ec.Curve(points, closed=True) for points in (a, b))
    method = ec.Exact(tolerance=tolerance)
    return ec.align(*curves, method=method, ignore=ignore, orient=False, **options)


def assert_gap_within(alignment, gap):
    assert (1 - gap) * alignment.distance <= alignment.lower_bound <= alignment.distance


@pytest.mark.parametrize("seed", range(2))
def test_bound_is_below_every_start_at_every_angle(seed, instruction_set):
    a, b = make_random_walk(seed, 5), make_random_walk(seed + 10, 6)
    alignment = align_closed(a, b, 1e-6, "rotation")
    rotations = [make_planar_rotation(angle) @ alignment.rotation for angle in np.arange(24) / 3.82]
    references = [search_all_start_vertices(a, b @ rotation.T) for rotation in rotations]
    assert alignment.proven
    assert alignment.lower_bound <= min(references)
    assert alignment.distance == pytest.approx(references[0], rel=1e-6)


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    make_curve=st.sampled_from([make_outline, make_round_outline, make_random_walk]),
    point_counts=st.tuples(st.integers(3, 40), st.integers(3, 40)),
    ignore=st.sampled_from([(), "rotation", SHAPE, (*SHAPE, "reflection", "direction")]),
    penalty=st.sampled_from([0, 0, 0.05, 2]),
)
def test_every_tolerance_brackets_the_optimum(seed, make_curve, point_counts, ignore, penalty):
    a, b = (make_curve(seed + k, count) for k, count in enumerate(point_counts))
    optimum = align_closed(a, b, 1e-6, ignore, penalty=penalty)
    assert optimum.proven
    for tolerance, gap in (("auto", 0.01), (0.1, 0.1), (None, 1)):
        alignment = align_closed(a, b, tolerance, ignore, penalty=penalty)
        assert_gap_within(alignment, gap)
        assert alignment.lower_bound <= optimum.distance * (1 + 1e-10)
        assert alignment.distance >= optimum.lower_bound * (1 - 1e-10)
        cost = compute_alignment_cost(alignment, a, b, True, ignore, penalty)
        assert alignment.distance**2 == pytest.approx(cost, abs=1e-9)


@pytest.mark.parametrize("dim", [1, 2, 3, 20])
@pytest.mark.parametrize("penalty", [0, 0.1])
def test_kept_rotation_reaches_the_default_gap(dim, penalty):
    a, b = make_random_walk(dim, 150, dim), make_random_walk(dim + 1, 110, dim)
    assert_gap_within(align_closed(a, b, ignore=(), penalty=penalty), 0.01)


def test_uneven_edges_have_the_same_optimum():
    a, b = make_outline(1, 40), make_outline(2, 50)
    expected = align_closed(a, b, 1e-6).distance
    uneven = subdivide_edges(a) + 1e-11 * np.random.default_rng(0).normal(size=(80, 2))
    assert align_closed(uneven, b, 1e-6).distance == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (make_polygon(3), make_polygon(4)),
        (make_polygon(100), make_polygon(101)),
        (make_polygon(5, 0.4), make_polygon(7, 0.5)),
        (make_polygon(20, 0.8), make_polygon(50)),
        (make_polygon(6, 0.6).round(4), make_polygon(12).round(4)),
    ],
)
def test_regular_polygons_and_stars_reach_the_default_gap(a, b):
    assert_gap_within(align_closed(a, b), 0.01)


@pytest.mark.parametrize(
    ("make_curve", "point_count"), [(make_round_outline, 1200), (make_random_walk, 600)]
)
def test_long_curves_reach_the_default_gap(make_curve, point_count):
    assert_gap_within(align_closed(make_curve(1, point_count), make_curve(2, point_count)), 0.01)


def test_long_smooth_outlines_with_concavities_reach_the_default_gap():
    # The separable bound fails here, and exact windows would exhaust the work limit.
    assert_gap_within(
        align_closed(make_round_outline(70004, 4000), make_round_outline(70005, 4000)), 0.01
    )


@pytest.mark.parametrize("make_curve", [make_outline, make_round_outline])
def test_result_is_independent_of_order_pose_and_start(make_curve):
    a, b = make_curve(3, 70), make_curve(4, 80)
    expected, swapped = align_closed(a, b), align_closed(b, a)
    assert (swapped.distance, swapped.lower_bound) == (expected.distance, expected.lower_bound)
    moved = np.roll(b, 17, axis=0) @ make_planar_rotation(2.1).T * 3 + 5
    assert align_closed(a, moved).distance == pytest.approx(expected.distance, rel=1e-9)


def test_unreachable_gap_gives_the_best_path_and_a_valid_bound():
    # Against a circle, every angle is almost optimal. The noise removes the symmetry.
    circle = make_polygon(30) + 1e-9 * np.random.default_rng(0).normal(size=(30, 2))
    other = make_polygon(31) * [1, 1 + 1e-7]
    alignment, optimum = (align_closed(circle, other, 0, effort=effort) for effort in (1, 8))
    assert optimum.proven
    assert alignment.distance == pytest.approx(optimum.distance, rel=1e-6)
    assert 0.9 * optimum.distance < alignment.lower_bound <= optimum.distance


def test_searches_and_other_methods_bound_by_the_size_difference():
    a, b = make_outline(1), 4 * make_outline(2)
    lengths = [np.linalg.norm(points - np.roll(points, 1, 0), axis=1).sum() for points in (a, b)]
    for method in (ec.Exact(tolerance=None), "dp", "none"):
        alignment = ec.align(a, b, closed=True, ignore="rotation", method=method)
        assert alignment.lower_bound == pytest.approx(np.ptp(np.sqrt(lengths)))
        assert not alignment.proven


def test_open_exact_distance_is_its_own_bound():
    alignment = ec.align(make_random_walk(0, 20), make_random_walk(1, 20))
    assert alignment.lower_bound == alignment.distance


@pytest.mark.parametrize("tolerance", [-0.1, 1, 5, float("nan"), "tight"])
def test_invalid_tolerance_is_rejected(tolerance):
    with pytest.raises(ValueError, match="tolerance"):
        ec.Exact(tolerance=tolerance)
