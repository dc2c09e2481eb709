"""The staged kernels against the CPU. Each test asserts which kernels ran."""

import numpy as np
import pytest
from hypothesis import given, settings

import elasticurve as ec
import host_cupy
from cuda_checks import MIXED, SWEEP, check_matrix, check_paths
from shapes import (
    draw_curves,
    make_outline,
    make_planar_rotation,
    make_random_walk,
    make_smooth_curve,
)

# Random walks are unevenly sampled, so subdivision would leave them to the general kernel.
GRID_DP = ec.DP(subdivide=False)


def generate_walks(dim, lengths=(2, 4, 9, 20, 21, 45)):
    return [make_random_walk(seed, length, dim) for seed, length in enumerate(lengths)]


def generate_lattice_walk(seed):
    """Few directions and lengths make windows tie, and the rotation makes the ties round."""
    random = np.random.default_rng(seed)
    count = random.integers(8, 40)
    repeats = random.integers(1, 4, count)
    angles = np.repeat(random.integers(0, 5, count), repeats)[:count] * np.pi / 4
    edges = np.c_[np.cos(angles), np.sin(angles)] * random.choice([1, 4], (count, 1))
    return np.cumsum(np.r_[np.zeros((1, 2)), edges], axis=0) @ make_planar_rotation(0.3)


@pytest.mark.parametrize("penalty", [0, 0.7])
@pytest.mark.parametrize("dim", [1, 2, 3, 7])
@pytest.mark.parametrize("method", ["exact", GRID_DP])
def test_any_dimension_length_and_penalty(dispatch, method, dim, penalty):
    walks = generate_walks(dim)
    check_matrix(walks, method=method, penalty=penalty)
    check_matrix(walks[:2], walks[2:], method=method, penalty=penalty, ignore="scale")
    check_paths(walks, walks[::-1], method=method, penalty=penalty)
    exact_solvers = {"monotone_runs"} if dim == 1 and not penalty else SWEEP
    assert dispatch.solvers == ({"dp"} if method == GRID_DP else exact_solvers)


@pytest.mark.parametrize("method", ["exact", GRID_DP])
@pytest.mark.parametrize("dim", [1, 2])
def test_equal_and_constant_curves(dispatch, method, dim):
    collection = [curve[:, :dim] for curve in MIXED]
    matrix = check_matrix(collection, collection, method=method)
    assert matrix[2, 6] == 0 and not matrix.diagonal().any()
    check_paths(collection, collection[::-1], method=method)
    check_matrix([np.zeros((5, dim)), np.ones((4, dim))], closed=False, method=method)
    assert "general" not in dispatch.solvers


@pytest.mark.parametrize("neighbourhood", range(1, 8))
def test_dp_neighbourhoods(dispatch, neighbourhood):
    walks = generate_walks(2)
    check_matrix(walks, method=ec.DP(neighbourhood, subdivide=False))
    check_paths(walks, walks[::-1], method=ec.DP(neighbourhood, subdivide=False))
    assert dispatch.solvers == {"dp"}


def test_dp_leaves_unevenly_sampled_pairs_to_the_general_kernel(dispatch):
    outlines = [ec.resample(make_outline(n), n) for n in (20, 25, 30)]
    check_matrix(outlines, method="dp")
    assert dispatch.solvers == {"dp"}
    others = [ec.resample(make_outline(n), n) for n in (3, 70)] + [make_random_walk(0, 30) ** 3]
    check_matrix(outlines, others, method="dp")
    assert (dispatch.solvers, dispatch.deferred_pair_count) == ({"dp", "general"}, 9)
    check_paths(outlines, others, method="dp")


def test_greedy_gain_gives_a_threshold_unless_the_sweep_speculates(dispatch):
    outlines = [make_outline(seed, 30) for seed in range(2)]
    check_matrix(outlines)
    assert "greedy_gain" not in dispatch.launch_counts
    dispatch.set_parameters(max_jobs_per_pair=1)
    check_matrix(outlines)
    assert dispatch.launch_counts["greedy_gain"] == 1


def test_dp_leaves_long_pairs_to_the_general_kernel(dispatch):
    dispatch.set_parameters(dp_max_edges=19)
    check_matrix([make_random_walk(0, 20), make_random_walk(1, 50)], method=GRID_DP)
    assert dispatch.solvers == {"dp"}
    check_matrix([make_random_walk(0, 21), make_random_walk(1, 50)], method=GRID_DP)
    assert dispatch.solvers == {"dp", "general"}


@pytest.mark.parametrize(("method", "dim"), [("exact", 1), ("exact", 2), (GRID_DP, 2)])
def test_near_copies_keep_their_digits(dispatch, method, dim):
    """The gain alone would give these distances with no correct digit."""
    original = make_random_walk(0, 40, dim)
    copies = [original + 10.0**-power * make_random_walk(power, 40, dim) for power in (3, 5, 7)]
    found = ec.pairwise([original], copies, device="cuda", method=method)
    expected = ec.pairwise([original], copies, method=method)
    np.testing.assert_allclose(found, expected, rtol=1e-6)
    assert "general" not in dispatch.solvers


def test_dp_defers_long_near_copies(dispatch):
    """Without rebased sums, the path between two samplings of one curve was 3% too costly."""
    check_matrix(
        [make_smooth_curve(0, 1000), make_smooth_curve(0, 900)],
        tolerance=1e-3,
        method=GRID_DP,
        ignore="scale",
    )
    assert (dispatch.solvers, dispatch.deferred_pair_count) == ({"dp", "general"}, 1)


def test_distant_pairs_need_no_traceback(dispatch):
    check_matrix(generate_walks(2), method=GRID_DP)
    assert dispatch.traced_pair_count == 0
    check_matrix([make_outline(0), make_outline(0) + 0.01 * make_outline(1)], method=GRID_DP)
    assert dispatch.traced_pair_count == 1


@pytest.mark.parametrize(
    ("method", "dim", "parameters"),
    [
        *(("exact", 2, {"sweep_lanes": lanes, "bound_lanes": lanes}) for lanes in (2, 8, 16, 32)),
        *((GRID_DP, 2, {"dp_min_lanes": lanes}) for lanes in (1, 3, 32)),
        (GRID_DP, 2, {"dp_unrolled_rows": 1}),
        *(("exact", 1, {"run_min_lanes": lanes}) for lanes in (2, 5, 32)),
    ],
)
def test_many_pairs_in_several_batches(dispatch, method, dim, parameters):
    dispatch.set_parameters(exact_waves=0.5, dp_waves=0.5, run_waves=1, **parameters)
    walks = generate_walks(dim, [5 + seed * 7 % 12 for seed in range(26)])
    matrix = check_matrix(walks, method=method)
    np.testing.assert_array_equal(matrix, matrix.T)
    assert "general" not in dispatch.solvers
    if dispatch.kernels.__name__.endswith("emulated"):
        assert dispatch.launch_counts["traceback"] > 1


@pytest.mark.parametrize(
    "parameters", [{"max_jobs_per_pair": 1}, {}], ids=["one_threshold", "speculative"]
)
@pytest.mark.parametrize("first_slack", [1e-4, 1e4])
def test_result_does_not_depend_on_the_first_threshold(dispatch, parameters, first_slack):
    dispatch.set_parameters(first_slack=first_slack, min_speculative_slack=first_slack)
    dispatch.set_parameters(max_speculative_slack=10 * first_slack)
    dispatch.set_parameters(windows_per_edge=100, traceback_nodes_per_edge=20, **parameters)
    for a, b in (
        (make_outline(0), make_outline(1, 50)),
        (make_smooth_curve(0, 80), make_smooth_curve(1, 90)),
    ):
        check_paths([a], [b])
    assert dispatch.solvers == SWEEP


def test_ties_hide_no_best_path(cupy, dispatch):
    walks = [generate_lattice_walk(seed) for seed in range(24 if cupy is host_cupy else 400)]
    check_matrix(walks)
    check_paths(walks[:12], walks[12:24])
    assert dispatch.solvers >= SWEEP
    assert dispatch.deferred_pair_count <= len(walks) // 100


@settings(max_examples=25)
@given(draw_curves(count=4))
def test_random_polylines(dispatch, collection):
    collection = [ec.Curve(points) for points in collection]
    check_matrix(collection)
    check_matrix(collection, method=GRID_DP)
    assert "general" not in dispatch.solvers


@pytest.mark.parametrize(
    "parameters",
    [{"windows_per_edge": 0.1}, {"traceback_nodes_per_edge": 0.02}, {"max_windows_per_cell": 1}],
    ids=["window_pool", "traceback_nodes", "crowding"],
)
def test_overflow_defers_the_pair_to_the_general_kernel(dispatch, parameters):
    dispatch.set_parameters(**parameters)
    check_paths(
        [make_outline(0), make_random_walk(0, 2), make_outline(2)],
        [make_outline(1), make_random_walk(1, 2), make_outline(3)],
    )
    assert dispatch.solvers == {*SWEEP, "general"}
    assert dispatch.deferred_pair_count == 2


def test_functions_with_many_runs_take_the_sweep(dispatch):
    zigzags = [
        np.cumsum((-1) ** np.arange(n) * (1 + make_random_walk(n, n, 1)[:, 0] % 1))
        for n in (73, 74, 9)
    ]
    check_paths([zigzags[0]], [zigzags[0][::-1]])
    assert dispatch.solvers == {"monotone_runs"}
    check_matrix(zigzags)
    assert dispatch.solvers == {"monotone_runs", *SWEEP}


def test_runs_that_do_not_alternate_are_deferred(dispatch):
    """Two steps of 1e-170 are not merged, since the test of their directions underflows."""
    check_matrix([np.array([1, 0, 1e-170, 2e-170, -1]), make_random_walk(0, 9, 1)[:, 0]])
    assert dispatch.deferred_pair_count == 1


def test_pairs_are_grouped_by_size(dispatch):
    """One long curve must not give every pair a table of its size."""
    short, long = generate_walks(2, [6] * 12), make_random_walk(0, 600)
    check_matrix([*short, long], method=GRID_DP)
    assert dispatch.launch_counts["dp"] == 2
    assert dispatch.max_workspace_bytes < 600 * 600 * 4
    dispatch.reset()
    check_paths([*short, long], [*short[::-1], long[::-1]], method=GRID_DP)
    assert dispatch.launch_counts["dp"] == 2


def test_workspace_stays_within_its_limit(dispatch):
    dispatch.set_parameters(max_staged_bytes=1 << 20, min_concurrent_pairs=1)
    check_matrix(generate_walks(2, [30] * 8))
    assert dispatch.solvers == SWEEP
    assert dispatch.launch_counts["bound"] > 3
    assert 0 < dispatch.max_workspace_bytes <= 1 << 20
