"""The adapters' shared code, which needs no peer library."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
from elasticurve import _core
from elasticurve.adapters._node_warps import compute_node_warp
from shapes import make_random_walk

GRID = np.linspace(0, 1, 12) ** 1.3
WARP = GRID**1.4
FIRST, SECOND = (make_random_walk(seed, 12, 2) for seed in (0, 1))
KINDS = ["node", "chord"]


def evaluate_model(kind, warp):
    if kind == "node":
        return _core.testing.evaluate_node_cost(FIRST, SECOND, GRID, warp)
    return _core.testing.evaluate_chord_cost(FIRST, SECOND, warp)


def interpolate_values(values, positions, grid=GRID):
    return np.column_stack([np.interp(positions, grid, axis) for axis in values.T])


def test_node_cost_is_the_integral_plus_a_quarter_of_the_sampled_cost():
    t = (np.arange(400_000) + 0.5) / 400_000
    speeds = (np.diff(WARP) / np.diff(GRID))[np.searchsorted(GRID, t) - 1]
    gain = (
        interpolate_values(FIRST, t) * interpolate_values(SECOND, np.interp(t, GRID, WARP))
    ).sum(axis=1) @ np.sqrt(speeds)
    spans, warp_spans = (np.convolve(np.diff(x), [1, 1]) for x in (GRID, WARP))
    residuals = interpolate_values(SECOND, WARP) * np.sqrt(warp_spans / spans)[:, None] - FIRST
    expected = -2 * gain / len(t) + np.square(residuals).sum(axis=1) @ spans / 8
    assert evaluate_model("node", WARP)[0] == pytest.approx(expected, rel=1e-4)


def test_chord_cost_is_squared_distance_minus_half_the_length():
    points = interpolate_values(SECOND, WARP, np.linspace(0, 1, 12))
    length = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    expected = ec.distance(FIRST, points, method="none") ** 2 - length / 2
    assert evaluate_model("chord", WARP)[0] == pytest.approx(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_gradients_match_finite_differences(kind):
    for node in range(1, len(GRID) - 1):
        step = 1e-7 * np.eye(len(GRID))[node]
        slope = (evaluate_model(kind, WARP + step)[0] - evaluate_model(kind, WARP - step)[0]) / 2e-7
        assert 2 * evaluate_model(kind, WARP)[1][node] == pytest.approx(slope, rel=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_step_solves_the_damped_system(kind):
    _, gradient, (diagonal, near, far) = evaluate_model(kind, WARP)
    upper = np.diag(near[:-1], 1) + np.diag(far[:-2], 2)
    differences = np.diff(np.eye(len(GRID)), axis=0)
    damping = differences.T @ np.diag(0.3 / np.diff(WARP)) @ differences
    system = np.diag(diagonal) + upper + upper.T + damping
    stepped = WARP - np.pad(np.linalg.solve(system[1:-1, 1:-1], gradient[1:-1]), 1)
    actual = getattr(_core, f"optimize_{kind}_warp")(FIRST, SECOND, GRID, WARP[None], 1)
    np.testing.assert_allclose(actual, _core.limit_slopes(stepped[None], GRID, 0.01)[0], atol=1e-12)


@given(st.lists(st.floats(-1, 2), min_size=12, max_size=12), st.floats(1e-3, 1))
def test_limit_slopes_satisfies_the_bounds_and_is_idempotent(values, min_slope):
    warps = _core.limit_slopes(np.array([values]), GRID, min_slope)
    slopes = np.diff(warps[0]) / np.diff(GRID)
    assert min_slope - 1e-9 <= slopes.min() <= slopes.max() <= 1 / min_slope + 1e-9
    np.testing.assert_allclose(_core.limit_slopes(warps, GRID, min_slope), warps, atol=1e-12)


def test_a_known_warp_is_found():
    t = np.linspace(0, 1, 80)
    warp, speed = t + 0.1 * np.sin(np.pi * t), 1 + 0.1 * np.pi * np.cos(np.pi * t)
    q1, q2 = np.cos(9 * warp) * np.sqrt(speed), np.cos(9 * t)
    np.testing.assert_allclose(compute_node_warp(q1[:, None], q2[:, None], t, 0), warp, atol=2e-3)


def test_switch_is_undone_on_error_and_preserves_later_patches():
    peer = SimpleNamespace(first="original", second="original")
    with pytest.raises(KeyError), ec.adapters.Switch() as switch:
        switch.replace_attribute(peer, "first", "replacement")
        switch.replace_attribute(peer, "second", "replacement")
        peer.second = "later"
        raise KeyError
    assert (peer.first, peer.second, switch.on) == ("original", "later", False)


def test_missing_peer_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "fdasrsf", None)
    with pytest.raises(ImportError, match=r"needs fdasrsf.*\[peers\]"):
        ec.adapters.use_in_fdasrsf()
