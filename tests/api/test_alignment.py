import pickle

import numpy as np
import pytest

import elasticurve as ec
from shapes import make_outline, make_planar_rotation, make_random_walk


@pytest.mark.parametrize(("method", "tolerance"), [("exact", 1e-12), ("dp", 0.03)])
def test_warp_maps_times_of_a_to_times_of_b(method, tolerance):
    t = np.linspace(0, 1, 200)
    warp = ec.align(t, t**2, method=method).warp(t)
    np.testing.assert_allclose(warp[5:], np.interp(t, t**2, t)[5:], atol=tolerance)


def test_warp_uses_each_curves_time_units():
    alignment = ec.align(ec.Curve([0, 1, 2], [10, 20, 40]), ec.Curve([0, 2], [-1, 1]))
    np.testing.assert_allclose(alignment.warp([10, 15, 20, 30, 40]), [-1, -0.5, 0, 0.5, 1])
    assert alignment.warp(20) == pytest.approx(0)
    with pytest.raises(ValueError, match=r"within a's times, from 10\.0 to 40\.0"):
        alignment.warp([0, 1])


def test_warp_returns_the_midpoint_of_a_jump():
    corner, repeated_corner = [[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 0], [1, 0], [1, 1]]
    alignment = ec.align(corner, repeated_corner)
    assert alignment.distance == alignment.angle == 0
    np.testing.assert_array_equal(alignment.path, [[0, 0], [1, 1], [1, 2], [2, 3]])
    np.testing.assert_allclose(alignment.warp([0.25, 0.5, 0.75]), [1 / 6, 0.5, 5 / 6])
    np.testing.assert_array_equal(*alignment.matched)
    assert alignment.phase == pytest.approx(np.arccos(2 * np.sqrt(1 / 6)))


@pytest.mark.parametrize("method", ["exact", "dp", "none"])
@pytest.mark.parametrize("closed", [False, True])
def test_self_alignment_with_zero_length_edges_is_the_identity(method, closed):
    curve = ec.Curve([0, 0, 1, 1, 1, 3, 2], [1, 1.25, 1.5, 2, 3, 5, 8], closed)
    alignment = ec.align(curve, curve, method=method)
    assert alignment.distance == 0
    assert alignment.phase == pytest.approx(0, abs=1e-7)
    np.testing.assert_allclose(alignment.warp(np.linspace(1, 8, 29)), np.linspace(1, 8, 29))


def test_zero_length_edges_of_both_curves_are_matched():
    path = ec.align([0, 1, 1, 0], [0, 2, 2, 2, 0]).path
    np.testing.assert_array_equal(path, [[0, 0], [1, 1], [1.5, 2], [2, 3], [3, 4]])


@pytest.mark.parametrize("penalty", [0, 2])
def test_angle_is_the_arc_between_unit_length_curves(penalty):
    alignment = ec.align(make_random_walk(0, 20), 5 * make_random_walk(1, 30), penalty=penalty)
    chord = ec.distance(*alignment.matched, ignore="scale", method="none")
    assert alignment.angle == pytest.approx(2 * np.arcsin(chord / 2))


def test_reversed_warp_decreases():
    a = make_random_walk(0, 11)
    alignment = ec.align(a, ec.Curve(a[::-1], np.arange(11)), ignore="direction")
    assert alignment.reversed
    np.testing.assert_allclose(alignment.warp(), np.arange(10, -1, -1), atol=1e-12)
    np.testing.assert_allclose(*alignment.matched)


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize("repeats_first_point", [False, True])
def test_warp_of_closed_curves_spans_one_period(is_reversed, repeats_first_point):
    a = make_outline(0, 20)
    b = np.roll(a[::-1] if is_reversed else a, 5, axis=0) @ make_planar_rotation(1).T
    b = np.r_[b, b[:1]] if repeats_first_point else b
    alignment = ec.align(a, b, closed=True, ignore=("rotation", "direction"))
    t = np.linspace(0, 1, 41)
    np.testing.assert_allclose(alignment.warp(t), 0.2 - t if is_reversed else 0.25 + t, atol=1e-9)
    np.testing.assert_allclose(*alignment.matched, atol=1e-9)


def test_alignment_copies_its_inputs_and_pickles():
    a, b = make_random_walk(0, 9), make_random_walk(1, 9)
    alignment, expected = ec.align(a, b), ec.align(a.copy(), b.copy()).matched
    a[:] = b[:] = 0
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(alignment)).matched, expected)


def test_matched_points_lie_at_matched_times():
    a, b = (
        ec.Curve(make_random_walk(seed, 9, 1), np.arange(3, 12) ** power)
        for seed, power in ((0, 1), (1, 2))
    )
    alignment = ec.align(a, b)
    for curve, times, points in zip(
        (a, b), alignment.matched_times, alignment.matched, strict=True
    ):
        np.testing.assert_allclose(np.interp(times, curve.t, curve.points[:, 0]), points[:, 0])
    assert not alignment.closed and ec.align(a, b, closed=True).closed


@pytest.mark.parametrize(("count_a", "count_b"), [(101, 101), (100, 100), (60, 300)])
@pytest.mark.parametrize("closed", [False, True])
def test_phase_is_that_of_the_underlying_warp(count_a, count_b, closed):
    def evaluate_warp(t):
        return t + 0.03 * np.sin(2 * np.pi * t)

    t, s = (np.linspace(0, 1, count) for count in (count_a, count_b))
    a, b = (np.sin(4 * np.pi * x) + 0.3 * np.sin(2 * np.pi * x) for x in (evaluate_warp(t), s))
    expected = np.arccos(np.sqrt(np.diff(evaluate_warp(s)) * np.diff(s)).sum())
    phase = ec.align(a, b, closed=closed).phase
    assert phase == pytest.approx(expected, rel=0.1)
    assert ec.align(b, a, closed=closed).phase == pytest.approx(phase)
    assert ec.align(a, b[::-1], closed=closed, ignore="direction").phase == pytest.approx(
        phase, 0.1
    )
