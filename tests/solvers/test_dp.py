import numpy as np
import pytest
from hypothesis import given, settings

import elasticurve as ec
from reference import compute_alignment_cost, compute_dp_cost, compute_srv, compute_unwarped_cost
from shapes import draw_curves, make_outline, make_polygon, make_random_walk, subdivide_edges


@pytest.mark.parametrize("neighbourhood", [1, 2, 3, 7, 10])
@pytest.mark.parametrize(
    ("n", "m", "dim", "penalty"), [(12, 19, 1, 0), (18, 35, 2, 0), (9, 8, 5, 2)]
)
def test_dp_equals_the_reference(neighbourhood, n, m, dim, penalty, instruction_set):
    a, b = make_random_walk(n, n, dim), make_random_walk(m, m, dim)
    expected = compute_dp_cost(
        compute_srv(a, penalty=penalty), compute_srv(b, penalty=penalty), neighbourhood
    )
    actual = ec.distance(a, b, method=ec.DP(neighbourhood, subdivide=False), penalty=penalty)
    assert actual**2 == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("method", [ec.DP(subdivide=False), ec.DP(4, band=0.05, subdivide=False)])
def test_instruction_sets_agree(method, instruction_set):
    curves = [make_random_walk(n, n) for n in (2, 15, 16, 17, 18, 33, 100, 257)]
    matrix = ec.pairwise(curves, method=method)
    ec.use_instruction_set("baseline")
    np.testing.assert_allclose(matrix, ec.pairwise(curves, method=method), rtol=1e-5)


def test_dp_is_within_2_percent_of_exact_on_outlines():
    outlines = [ec.resample(make_outline(seed, 300), 100) for seed in range(8)]
    upper = np.triu_indices(8, 1)
    assert (
        1 < np.mean(ec.pairwise(outlines, method="dp")[upper] / ec.pairwise(outlines)[upper]) < 1.02
    )


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("point_count", [8, 12, 200])
def test_polygon_matches_itself_at_any_density(point_count, closed):
    corners = make_polygon(4) if closed else make_polygon(4)[[0, 1, 2, 3, 0]]
    dense = ec.resample(corners, point_count + (not closed), closed=closed)
    assert ec.distance(corners, dense, closed=closed, method="dp") < 1e-6
    options = {"closed": closed, "method": "dp", "ignore": ("rotation", "scale")}
    assert ec.distance(corners, dense, **options) < 1e-5


@pytest.mark.parametrize("seeds", [(0, 0), (1, 2)])
@pytest.mark.parametrize(("n", "m"), [(40, 90), (40, 140), (40, 1000), (120, 120)])
@pytest.mark.parametrize("exponent", [1, 4])
def test_error_does_not_depend_on_the_sampling(seeds, n, m, exponent):
    """The points of b are uniform in the `exponent`-th root of its parameter."""
    a = ec.resample(make_outline(seeds[0], 3000), n)
    b = make_outline(seeds[1], 3000)[(2999 * np.linspace(0, 1, m) ** exponent).astype(int)]
    exact = ec.distance(a, b)
    assert exact - 1e-12 <= ec.distance(a, b, method="dp") < 1.03 * exact + 0.02


@settings(max_examples=30)
@given(draw_curves(max_edge_count=12))
def test_subdivided_path_attains_its_distance(pair):
    a, b = pair[0], subdivide_edges(pair[1], 1)
    alignment = ec.align(a, b, method="dp")
    assert compute_alignment_cost(alignment, a, b) == pytest.approx(alignment.distance**2, abs=1e-9)
    assert alignment.distance**2 >= ec.distance(a, b) ** 2 - 1e-9


def test_band_constrains_the_path():
    t = np.linspace(0, 1, 201)
    a, b = np.sin(9 * t), np.sin(9 * t**3)
    unconstrained, wide, narrow = (
        ec.align(a, b, method=ec.DP(band=band)) for band in (None, 0.9, 0.05)
    )
    assert np.abs(np.diff(unconstrained.path)).max() > 50
    assert np.abs(np.diff(narrow.path)).max() <= 0.05 * 200 + 3
    assert unconstrained.distance == pytest.approx(wide.distance)
    assert narrow.distance > unconstrained.distance


def test_narrow_band_raises_the_size_limit():
    t = np.linspace(0, 1, 60_000)
    a, b = np.c_[t, np.sin(9 * t)], np.c_[t, np.sin(9 * t**1.001)]
    assert ec.distance(a, b, method=ec.DP(3, band=0.001)) <= ec.distance(a, b, method="none") + 1e-6


def test_method_none_is_the_l2_distance():
    a, b = (
        ec.Curve(make_random_walk(0, 7), [1, 1.25, 1.5, 2, 3, 5, 8]),
        ec.Curve(make_random_walk(1, 12)),
    )
    for penalty in (0, 5):
        alignment = ec.align(a, b, method="none", penalty=penalty)
        assert alignment.distance**2 == pytest.approx(compute_unwarped_cost(a, b))
        np.testing.assert_allclose(alignment.warp(), (a.t - 1) / 7, atol=1e-14)
