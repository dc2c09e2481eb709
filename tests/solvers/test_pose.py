import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
from reference import (
    alternate_path_and_rotation,
    compute_alignment_cost,
    compute_path_cost,
    compute_srv,
    search_all_start_vertices,
)
from shapes import (
    compute_length,
    draw_curves,
    make_outline,
    make_planar_rotation,
    make_polygon,
    make_random_rotation,
    make_random_walk,
    make_round_outline,
    subdivide_edges,
)

SHAPE = ("rotation", "scale")
IGNORED = [(), ("scale",), ("direction",), SHAPE, ("rotation", "reflection", "direction")]


@given(
    draw_curves(max_edge_count=20),
    st.booleans(),
    st.sampled_from(IGNORED),
    st.sampled_from(["exact", "dp", "none"]),
    st.sampled_from([0, 0.3]),
)
def test_path_and_rotation_attain_the_distance(pair, closed, ignore, method, penalty):
    a, b = (np.r_[curve, curve[-1:] + 0.3] for curve in pair)
    options = {"closed": closed, "ignore": ignore, "penalty": penalty}
    alignment = ec.align(a, b, method=method, **options)
    assert alignment.distance == ec.distance(b, a, method=method, **options)
    assert compute_alignment_cost(alignment, a, b, **options) == pytest.approx(
        alignment.distance**2, abs=1e-9
    )
    np.testing.assert_allclose(
        alignment.rotation @ alignment.rotation.T, np.eye(a.shape[1]), atol=1e-12
    )
    assert "reflection" in ignore or np.linalg.det(alignment.rotation) > 0


@pytest.mark.parametrize("ignore", [(), SHAPE])
def test_closed_distance_ignores_the_start_point(ignore):
    a = make_outline(0)
    inside_an_edge = np.r_[[0.3 * a[7] + 0.7 * a[8]], a[8:], a[:8]]
    for b in (np.roll(a, -2, axis=0), inside_an_edge, np.r_[a, a[:1]]):
        assert ec.distance(a, b, closed=True, ignore=ignore) < 1e-12


@pytest.mark.parametrize("dim", [3, 50])
def test_rotated_subdivided_helix_has_zero_distance(dim):
    t = np.linspace(0, 12, 40)
    helix = np.pad(np.c_[np.cos(t), np.sin(t), t / 4], [(0, 0), (0, dim - 3)])
    alignment = ec.align(
        helix, subdivide_edges(helix) @ make_random_rotation(0, dim).T, ignore="rotation"
    )
    assert alignment.distance < 1e-9
    np.testing.assert_allclose(*alignment.matched, atol=1e-9)


def test_reflected_reversed_outline_has_zero_distance():
    a = make_outline(0)
    mirrored = (a * [-1, 1])[::-1] @ make_planar_rotation(2).T
    alignment = ec.align(a, mirrored, closed=True, ignore=("rotation", "reflection"))
    assert alignment.distance < 1e-9
    assert alignment.reversed
    assert np.linalg.det(alignment.rotation) == pytest.approx(-1)
    assert ec.distance(a, mirrored, closed=True, ignore="rotation") > 0.1


def test_ignoring_reflection_matches_negated_functions_and_space_curves():
    f, c = make_random_walk(0, 30, 1), make_random_walk(0, 30, 3)
    assert ec.align(f, -f, ignore="reflection").rotation.tolist() == [[-1]]
    assert (
        ec.distance(f, -f, ignore="reflection") < 1e-12 < 1 < ec.distance(f, -f, ignore="rotation")
    )
    assert ec.distance(c, -c, ignore=("rotation", "reflection")) < 1e-9
    assert ec.distance(c, -c, ignore="rotation") > 1


@pytest.mark.parametrize("closed", [False, True])
def test_angle_is_finite_for_nearly_equal_curves(closed):
    alignment = ec.align(
        make_outline(0), (1 + 1e-15) * make_outline(0), closed=closed, ignore=SHAPE
    )
    assert alignment.distance < 1e-9
    assert 0 <= alignment.angle < 1e-9


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("closed", [False, True])
def test_distance_is_invariant_to_the_input_pose(seed, closed):
    a, b = make_outline(seed), make_outline(seed + 9, 45)
    transformed_a = 7 * np.roll(a, 11 * closed, axis=0) @ make_planar_rotation(seed + 1).T + 3
    transformed_b = np.roll(b, -5 * closed, axis=0) @ make_planar_rotation(-2.5).T / 90
    transformed = ec.distance(transformed_a, transformed_b, closed=closed, ignore=SHAPE)
    assert transformed == pytest.approx(ec.distance(a, b, closed=closed, ignore=SHAPE), abs=1e-9)


@pytest.mark.parametrize(
    "a", [make_polygon(3), make_polygon(4), make_polygon(10, 0.4), make_polygon(64)]
)
@pytest.mark.parametrize(
    "b", [make_polygon(3) * [1, 2], make_polygon(4), make_polygon(10, 0.4), make_polygon(50)]
)
def test_symmetric_shapes_match_an_angle_scan(a, b):
    distance = ec.distance(a, b, closed=True, ignore=SHAPE)
    transformed = ec.distance(
        np.roll(a, 1, axis=0) @ make_planar_rotation(0.3).T,
        b @ make_planar_rotation(4).T,
        closed=True,
        ignore=SHAPE,
    )
    assert transformed == pytest.approx(distance, abs=1e-6)
    rotated = [
        ec.Curve(b @ make_planar_rotation(angle).T, closed=True)
        for angle in np.linspace(0, 2 * np.pi, 31)
    ]
    assert distance <= ec.pairwise([ec.Curve(a, closed=True)], rotated, ignore="scale").min() + 1e-6


@pytest.mark.parametrize(("point_count", "dim"), [(8, 2), (25, 2), (20, 3), (30, 1), (90, 1)])
def test_closed_distance_matches_a_start_vertex_scan(point_count, dim):
    for seed in range(3):
        a, b = (
            make_random_walk(seed, point_count, dim),
            make_random_walk(seed + 5, point_count - 1, dim),
        )
        alignment = ec.align(a, b, closed=True, orient=False, method=ec.Exact(tolerance=0))
        assert alignment.distance == pytest.approx(search_all_start_vertices(a, b), rel=1e-9)
        assert alignment.proven


def test_optimal_start_lies_at_a_vertex():
    a, b = make_random_walk(0, 5), make_random_walk(1, 4)
    finer = (subdivide_edges(np.r_[curve, curve[:1]])[:-1] for curve in (a, b))
    assert ec.distance(a, b, closed=True, orient=False) == pytest.approx(
        search_all_start_vertices(*finer), rel=1e-10
    )


def test_closed_shapes_match_a_start_vertex_and_angle_scan():
    a, b = make_outline(1, 16), make_outline(2, 15)
    scan = min(
        search_all_start_vertices(a, b @ make_planar_rotation(angle).T)
        for angle in np.linspace(0, 2 * np.pi, 72)
    )
    assert scan * 0.97 < ec.distance(a, b, closed=True, ignore="rotation") <= scan


@pytest.mark.parametrize(
    ("seed", "point_count"), [(9, 20), (77, 20), (89, 30), (79, 60), (47, 150)]
)
@pytest.mark.parametrize("method", ["exact", "dp"])
def test_near_circular_outlines_match_an_angle_scan(seed, point_count, method):
    a, b = make_round_outline(seed, point_count), make_round_outline(seed + 100, point_count)
    options = {"closed": True, "method": method}
    rotated = [b @ make_planar_rotation(angle).T for angle in np.linspace(0, 2 * np.pi, 240)]
    scan = ec.pairwise([a], rotated, ignore="scale", **options).min()
    assert scan * 0.97 < ec.distance(a, b, ignore=SHAPE, **options) <= scan * 1.0001


@pytest.mark.parametrize(("seed", "point_count"), [(9, 20), (89, 30), (79, 60), (47, 150)])
def test_planar_outlines_in_space_match_the_planar_distance(seed, point_count):
    pair = make_round_outline(seed, point_count), make_round_outline(seed + 100, point_count)
    embedded = [np.pad(pair[k], [(0, 0), (0, 1)]) @ make_random_rotation(k, 3).T for k in range(2)]
    planar_distance = ec.distance(*pair, closed=True, ignore=SHAPE)
    assert (
        0.97 * planar_distance
        < ec.distance(*embedded, closed=True, ignore=SHAPE)
        < 1.002 * planar_distance
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("penalty", [0, 20])
def test_planar_rotation_is_the_global_optimum(seed, penalty):
    a, b = make_random_walk(seed, 25), make_random_walk(seed + 50, 30)
    alignment = ec.align(a, b, ignore="rotation", penalty=penalty)
    starts = map(make_planar_rotation, np.linspace(0, 2 * np.pi, 60, endpoint=False))
    best = min(alternate_path_and_rotation(a, b, start, penalty=penalty) for start in starts)
    assert alignment.proven
    assert alignment.distance == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_rotation_in_space_matches_multistart_search(seed):
    a, b = make_random_walk(seed, 15, 3), make_random_walk(seed + 50, 18, 3)
    alignment = ec.align(a, b, ignore="rotation")
    best = min(
        alternate_path_and_rotation(a, b, make_random_rotation(start, 3)) for start in range(150)
    )
    assert alignment.distance <= 1.001 * best
    assert ec.distance(a, b, ignore="rotation", effort=4) <= 1.00001 * best
    assert not alignment.proven


def test_only_the_exact_method_sets_proven():
    a, b = make_random_walk(0, 9), make_random_walk(1, 9)
    assert [ec.align(a, b, method=m).proven for m in ("exact", "dp", "none")] == [
        True,
        False,
        False,
    ]


def test_ignoring_scale_normalizes_to_unit_length():
    a, b = make_random_walk(0, 9), make_random_walk(1, 12)
    expected = ec.distance(a / compute_length(a), b / compute_length(b), penalty=0.1)
    assert ec.distance(a, b, ignore="scale", penalty=0.1) == pytest.approx(expected)


def test_closed_method_none_finds_the_optimal_shift():
    a, b = make_outline(0, 50), make_outline(1, 50)
    diagonal = np.repeat(np.arange(51.0), 2).reshape(-1, 2)
    costs = [
        compute_path_cost(diagonal + np.array([0, k]), compute_srv(a, True), compute_srv(b, True))
        for k in range(50)
    ]
    assert ec.distance(a, b, closed=True, method="none") ** 2 == pytest.approx(min(costs))
