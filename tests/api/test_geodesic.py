from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import elasticurve as ec
import geodesic_reference as reference
from elasticurve import _core
from shapes import (
    compute_length,
    draw_curves,
    make_outline,
    make_planar_rotation,
    make_polygon,
    make_random_walk,
)

FRACTIONS = np.linspace(0, 1, 5)
SEEDS = st.integers(0, 2**32 - 1)


def make_unit_vectors(seed, shape):
    vectors = np.random.default_rng(seed).normal(size=shape)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def assert_matches_reference(a, b, closed, ignore):
    steps = ec.geodesic(a, b, len(FRACTIONS), closed=closed, ignore=ignore)
    first, last = steps[0].points, steps[-1].points
    for fraction, step in zip(FRACTIONS, steps, strict=True):
        expected = reference.compute_geodesic_curve(
            first, last, fraction, closed, "scale" in ignore
        )
        np.testing.assert_allclose(step.points, expected, rtol=1e-10, atol=1e-10)


@given(draw_curves())
def test_each_step_divides_the_distance(pair):
    a, b = pair
    total = ec.distance(a, b)
    for fraction, step in zip(FRACTIONS, ec.geodesic(a, b, 5), strict=True):
        assert ec.distance(a, step) == pytest.approx(fraction * total, abs=1e-6)
        assert ec.distance(step, b) == pytest.approx((1 - fraction) * total, abs=1e-6)


@pytest.mark.parametrize("ignore", [("scale",), ("scale", "rotation", "direction")])
def test_each_step_divides_the_angle_if_scale_is_ignored(ignore):
    a, b = make_random_walk(0, 15), 9 * make_random_walk(1, 12)
    total = ec.align(a, b, ignore=ignore).angle
    for fraction, step in zip(FRACTIONS, ec.geodesic(a, b, 5, ignore=ignore), strict=True):
        angles = ec.align(a, step, ignore=ignore).angle, ec.align(step, b, ignore=ignore).angle
        assert angles == pytest.approx((fraction * total, (1 - fraction) * total), abs=1e-6)
        expected_length = compute_length(a) ** (1 - fraction) * compute_length(b) ** fraction
        assert compute_length(step) == pytest.approx(expected_length)


@given(draw_curves(), st.sampled_from([(), ("scale",), ("rotation", "scale", "direction")]))
def test_open_geodesic_matches_reference(pair, ignore):
    assume(not ignore or all(map(compute_length, pair)))
    assert_matches_reference(*map(ec.Curve, pair), False, ignore)


@given(SEEDS, st.sampled_from([(), ("scale",), ("rotation", "scale")]))
def test_closed_geodesic_matches_reference(seed, ignore):
    assert_matches_reference(make_outline(seed, 9), 3 * make_outline(seed + 1, 7), True, ignore)


def test_endpoints_equal_the_matched_points():
    a, b = make_random_walk(0, 9), make_random_walk(1, 12)
    matched = ec.align(a, b, ignore="rotation").matched
    np.testing.assert_array_equal(ec.geodesic(a, b, 2, ignore="rotation"), matched)


def test_zero_angle_gives_scaled_copies():
    a = make_random_walk(0, 9)
    a -= a[0]
    steps = ec.geodesic(a, 4 * a, 3, ignore="scale")
    np.testing.assert_allclose(steps, [a, 2 * a, 4 * a], atol=1e-12)


@pytest.mark.parametrize("unit", [1e-140, 1e140])
@pytest.mark.parametrize("ignore", [(), ("scale",)])
def test_geodesic_is_equivariant_under_extreme_scaling(unit, ignore):
    a, b, options = make_outline(0, 9), make_outline(1, 7), {"closed": True, "ignore": ignore}
    scaled = ec.geodesic(unit * a, unit * b, 3, **options)[1].points / unit
    np.testing.assert_allclose(scaled, ec.geodesic(a, b, 3, **options)[1].points, atol=1e-9)


def test_start_points_move_linearly_and_functions_stay_one_dimensional():
    steps = ec.geodesic([0, 1], [4, 13], 3)
    np.testing.assert_allclose(steps, [[0, 1], [2, 6], [4, 13]])


@pytest.mark.parametrize("ignore", [(), ("scale",), ("rotation", "scale")])
def test_every_step_from_a_square_to_a_triangle_is_closed(ignore):
    square, triangle = make_polygon(4), 2 * make_polygon(3) @ make_planar_rotation(1).T + 5
    steps = ec.geodesic(square, triangle, closed=True, ignore=ignore)
    rotation = ec.align(square, triangle, closed=True, ignore=ignore).rotation
    assert ec.distance(steps[0], square, closed=True) < 1e-7
    assert ec.distance(steps[-1], triangle @ rotation.T, closed=True) < 1e-7
    np.testing.assert_array_equal(steps[0].points[0], square[0])
    for step in steps:
        assert step.closed
        np.testing.assert_array_equal(step.points[0], step.points[-1])
    step_distances = [ec.distance(p, q, ignore=ignore) for p, q in pairwise(steps)]
    assert max(step_distances) < 1.2 * min(step_distances)


@given(SEEDS, st.sampled_from([30, 2000]), st.sampled_from([1, 2, 3, 70]))
def test_closure_projection_matches_reference_and_preserves_length(seed, point_count, dim):
    points = make_random_walk(seed, point_count, dim) + 0.2 * np.arange(point_count)[:, None]
    points[5] = points[4]
    srv = reference.compute_srv(points)
    projected = _core.project_to_closed(srv)
    np.testing.assert_allclose(projected, reference.project_to_closed(srv), atol=1e-11)
    gap = reference.compute_edges(projected).sum(axis=0)
    assert np.linalg.norm(gap) < 1e-13 * compute_length(points)
    assert np.sum(projected**2) == pytest.approx(compute_length(points))


@pytest.mark.parametrize("srv", [np.zeros((3, 2)), np.ones((3, 2)), np.ones((1, 1))])
def test_closure_projection_keeps_a_point_or_a_straight_segment(srv):
    np.testing.assert_allclose(_core.project_to_closed(srv), srv)


@given(SEEDS, st.sampled_from([(), (0,), (4,), (2, 3)]), st.integers(2, 40))
def test_sphere_log_matches_reference_and_exp_inverts_it(seed, batch_shape, size):
    base, points = make_unit_vectors(seed, size), make_unit_vectors(seed + 1, (*batch_shape, size))
    vectors = _core.compute_sphere_log(base, points)
    np.testing.assert_allclose(vectors, reference.compute_sphere_log(base, points), atol=1e-9)
    np.testing.assert_allclose(_core.compute_sphere_exp(base, vectors), points, atol=1e-9)


def test_sphere_maps_at_the_base_point():
    base = np.array([0.0, 1.0])
    np.testing.assert_array_equal(_core.compute_sphere_log(base, base), [0, 0])
    np.testing.assert_array_equal(_core.compute_sphere_exp(base, np.zeros(2)), base)


def test_invalid_input_raises():
    with pytest.raises(ValueError, match=r"steps .* got 1"):
        ec.geodesic([0, 1], [0, 2], 1)
    with pytest.raises(ValueError, match=r"2 values along the last axis, got shape \(3,\)"):
        _core.compute_sphere_exp(np.ones(2), np.ones(3))
    with pytest.raises(ValueError, match=r"got \(3, 2\) and \(4, 2\)"):
        _core.Geodesic(np.ones((3, 2)), np.ones((4, 2)), False, False)
