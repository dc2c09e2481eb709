import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
from elasticurve.synthetic import synthetic_1, synthetic_2
from reference import compute_alignment_cost, compute_dp_cost, compute_srv
from shapes import (
    compute_length,
    draw_curves,
    make_planar_rotation,
    make_random_walk,
    make_smooth_curve,
    subdivide_edges,
)

UNPRUNED = ec.Exact(prune=False)
METHODS = ["exact", UNPRUNED, "dp", ec.DP(3, band=0.2), "none"]
T = np.linspace(0, 1, 20)


@pytest.mark.parametrize("method", ["exact", UNPRUNED])
def test_exact_equals_the_published_algorithm(method, instruction_set):
    """The distances in the file are libsrvf's, for synthetic pairs."""
    for case in json.loads((Path(__file__).parent / "data/open_exact.json").read_text()):
        a, b = case["a"], case["b"]
        error = ec.distance(a, b, method=method) ** 2 - case["distance"] ** 2
        assert abs(error) <= 1e-10 * (compute_length(a) + compute_length(b))


def test_dp_converges_to_exact_under_refinement():
    a, b = np.array([[0, 0], [1, 0.2], [3, 1]]), np.array([[0, 0], [2, 1], [2.5, 1], [3, 2]])
    exact = ec.distance(a, b) ** 2
    fine = [
        compute_dp_cost(*(np.repeat(compute_srv(c), k, 0) / np.sqrt(k) for c in (a, b)), 7)
        for k in (1, 10)
    ]
    assert exact < fine[1] < fine[0]
    assert fine[1] - exact < 0.01 * exact


@pytest.mark.parametrize(
    ("n", "m", "dim"), [(40, 60, 2), (300, 280, 2), (5, 900, 3), (260, 250, 50)]
)
def test_pruning_preserves_the_distance(n, m, dim, instruction_set):
    a, b = make_random_walk(n, n, dim), make_random_walk(m + 1, m, dim)
    assert ec.distance(a, b) == pytest.approx(ec.distance(a, b, method=UNPRUNED), abs=1e-10)


@pytest.mark.parametrize(
    ("a", "b", "penalty"),
    [
        (make_smooth_curve(0, 350), make_smooth_curve(2, 330), 0),
        (make_smooth_curve(2, 330, 3), make_smooth_curve(3, 350, 3), 0.5),
        (make_smooth_curve(4, 1500), make_smooth_curve(5, 12), 0),
        (
            make_smooth_curve(6, 350),
            make_smooth_curve(6, 350) + 1e-3 * make_smooth_curve(7, 350),
            0,
        ),
    ],
)
def test_window_merging_preserves_the_distance(a, b, penalty):
    actual, unpruned = (ec.align(a, b, method=m, penalty=penalty) for m in ("exact", UNPRUNED))
    assert actual.distance == pytest.approx(unpruned.distance, abs=1e-10)
    assert compute_alignment_cost(actual, a, b, penalty=penalty) == pytest.approx(
        unpruned.distance**2
    )
    np.testing.assert_array_equal(ec.align(b, a, penalty=penalty).path, actual.path[:, ::-1])


@pytest.mark.parametrize("penalty", [0, 0.3])
@pytest.mark.parametrize(("n", "m", "dim"), [(2, 40, 2), (12, 700, 3), (60, 800, 2), (9, 400, 1)])
@pytest.mark.parametrize("make_curve", [make_smooth_curve, make_random_walk])
def test_row_sweep_preserves_the_distance(make_curve, n, m, dim, penalty):
    a, b = make_curve(n, n, dim), make_curve(m, m, dim)
    alignment = ec.align(a, b, penalty=penalty)
    expected = ec.distance(a, b, method=UNPRUNED, penalty=penalty)
    assert alignment.distance == pytest.approx(expected, abs=1e-10)
    assert compute_alignment_cost(alignment, a, b, penalty=penalty) == pytest.approx(expected**2)


@pytest.mark.parametrize("noise", [0.02, 0.1, 10])
def test_pruned_run_solver_equals_the_window_solver(noise, instruction_set):
    random = np.random.default_rng(0)
    functions = [
        np.sin(np.linspace(0, 5 + n % 7, n)) + noise * random.normal(size=n) for n in (90, 160, 300)
    ]
    functions += [np.round(function / noise) for function in functions[:2]]  # These have ties.
    np.testing.assert_allclose(
        ec.pairwise(functions), ec.pairwise(functions, method=UNPRUNED), atol=1e-10
    )


def test_monotone_run_solver_equals_the_window_solver(instruction_set):
    functions = [
        *synthetic_1(10, 0),
        *synthetic_2(10, 1),
        make_random_walk(0, 150, 1),
        make_random_walk(1, 400, 1),
    ]
    np.testing.assert_allclose(
        ec.pairwise(functions), ec.pairwise(functions, method=UNPRUNED), atol=1e-10
    )


@given(draw_curves(max_edge_count=25), st.sampled_from(METHODS), st.sampled_from([0, 0.01, 30]))
def test_path_attains_the_distance_in_both_argument_orders(pair, method, penalty):
    a, b = pair
    forward, swapped = (
        ec.align(*arguments, method=method, penalty=penalty) for arguments in (pair, pair[::-1])
    )
    assert forward.distance == swapped.distance == ec.distance(a, b, method=method, penalty=penalty)
    cost = compute_alignment_cost(forward, a, b, penalty=penalty)
    assert cost == pytest.approx(
        forward.distance**2, abs=1e-11 * (compute_length(a) + compute_length(b) + penalty)
    )


@given(draw_curves(count=1), st.sampled_from(METHODS), st.sampled_from([0, 1]))
def test_self_distance_is_exactly_zero(curves, method, penalty):
    alignment = ec.align(curves[0], curves[0].copy(), method=method, penalty=penalty)
    assert alignment.distance == 0
    np.testing.assert_array_equal(alignment.path[:, 0], alignment.path[:, 1])


@given(draw_curves(), st.sampled_from(METHODS))
def test_distance_is_translation_invariant(pair, method):
    a, b = pair
    assert ec.distance(a + 8, b - 3, method=method) == pytest.approx(
        ec.distance(a, b, method=method)
    )


@given(draw_curves(count=3))
def test_triangle_inequality(curves):
    a, b, c = curves
    assert ec.distance(a, c) <= ec.distance(a, b) + ec.distance(b, c) + 1e-7


@given(draw_curves())
def test_distance_is_subdivision_invariant(pair):
    a, b = pair
    finer = ec.distance(subdivide_edges(a), subdivide_edges(b, 1))
    assert finer**2 == pytest.approx(ec.distance(a, b) ** 2, abs=1e-10)


@given(draw_curves(max_edge_count=25), st.sampled_from([0, 0.5]))
def test_exact_is_a_lower_bound_on_every_method(pair, penalty):
    exact, *others = (ec.distance(*pair, method=m, penalty=penalty) ** 2 for m in METHODS)
    assert exact <= min(others) + 1e-10


def test_swapping_arguments_transposes_the_path():
    a, b = np.sin(2 * np.pi * T), np.sin(2 * np.pi * T**2)
    np.testing.assert_array_equal(ec.align(a, b).path, ec.align(b, a).path[:, ::-1])


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (T, T**5, 0),
        (T, T > 0.5, 0),
        (T, 4 * T**3, 1),
        (T, -T, np.sqrt(2)),
        (np.ones(7), [0, 1, 0, -1, 0], 2),
        (np.ones(7), np.zeros(2), 0),
        ([[0, 0], [1, 0]], [[0, 0], [0.5, 0], [0.5, 0.5]], np.sqrt(2 - np.sqrt(2))),
        (make_random_walk(0, 9), subdivide_edges(make_random_walk(0, 9)), 0),
        (make_random_walk(0, 90), (1 + 1e-15) * make_random_walk(0, 90), 0),
    ],
)
def test_distance_equals_closed_form_values(a, b, expected):
    assert ec.distance(a, b) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("unit", [1e-140, 1e-12, 1e12, 1e140])
def test_distance_scales_with_the_square_root_of_the_unit(method, unit):
    a, b = make_random_walk(0, 30), make_random_walk(1, 20)
    scaled = ec.distance(unit * a, unit * b, method=method)
    assert scaled / np.sqrt(unit) == pytest.approx(ec.distance(a, b, method=method), rel=1e-9)


def test_warp_converges_to_the_identity_as_penalty_grows():
    t = np.linspace(0, 1, 60)
    alignments = [ec.align(t, np.sin(3 * np.pi * t), penalty=p) for p in (0, 1, 10, 100, 1e5)]
    assert np.all(np.diff([alignment.phase for alignment in alignments]) < 0)
    np.testing.assert_allclose(alignments[-1].warp(t), t, atol=1e-3)


def test_penalty_equals_the_documented_integral():
    a, b = (
        ec.Curve(make_random_walk(0, 9), np.arange(1, 10) ** 2),
        ec.Curve(make_random_walk(1, 14), np.arange(14) ** 1.5),
    )
    alignment = ec.align(a, b, penalty=3)
    s, t = (
        np.interp(x, np.arange(len(c)), c.t) for x, c in zip(alignment.path.T, (a, b), strict=True)
    )
    roughness = np.sum((np.sqrt(np.diff(t) / np.ptp(t)) - np.sqrt(np.diff(s) / np.ptp(s))) ** 2)
    assert alignment.distance**2 == pytest.approx(
        compute_alignment_cost(alignment, a, b) + 3 * roughness
    )


@pytest.mark.parametrize("seeds", [(10, 241), (227, 524), (266, 384), (359, 583), (565, 667)])
def test_rounded_right_angles_preserve_the_distance(seeds):
    """Their weights are exactly 0 on the lattice, and about 1e-17 after a rotation."""
    a, b = (np.random.default_rng(seed).integers(-1, 2, (30, 2)).cumsum(axis=0) for seed in seeds)
    expected = ec.distance(a, b)
    for step in (1, -1):
        rotated = ec.distance(
            a[::step] @ make_planar_rotation(0.5).T, b[::step] @ make_planar_rotation(0.5).T
        )
        assert rotated == pytest.approx(expected, rel=1e-12)
