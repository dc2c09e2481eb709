"""The native steps of a registration, against their NumPy references."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
import registration_reference as reference
from elasticurve import _core
from elasticurve._datamodel.options import ComparisonOptions
from mean_reference import convert_edges_to_srv
from samples import make_random_bumps
from shapes import draw_curves, make_random_walk

SEEDS = st.integers(0, 2**16)


def make_random_warp(seed, node_count):
    steps = np.random.default_rng(seed).uniform(0.1, 1, node_count - 1)
    return np.r_[0, np.cumsum(steps)[:-1] / steps.sum(), 1]


def make_registrar(grid, min_slope=0.1, smoothing=1.0, method="dp", penalty=0.1, workers=1):
    comparison = ComparisonOptions.from_keywords({"method": method, "penalty": penalty}, False)
    return _core.Registrar(grid, min_slope, 1.0, smoothing, comparison.native, workers, None)


@given(SEEDS, st.integers(2, 70), st.sampled_from([0, 1e-3, 1.2, 4, 30, 500]))
def test_smoothing_matches_reference(seed, node_count, width):
    grid, warp = make_random_warp(seed, node_count), make_random_warp(seed + 1, node_count)
    expected = reference.smooth_warp(warp, grid, width)
    np.testing.assert_allclose(_core.testing.smooth_warp(warp, grid, width), expected, atol=1e-12)


@given(draw_curves(), SEEDS, st.sampled_from(["exact", "dp", "none"]))
def test_path_conversion_matches_reference(pair, seed, method):
    node_count = min(map(len, pair))
    grid = make_random_warp(seed, node_count)
    path = ec.align(*(ec.Curve(points[:node_count], grid) for points in pair), method=method).path
    expected = reference.convert_path_to_warp(path, grid)
    np.testing.assert_allclose(_core.convert_path_to_warp(path, grid), expected, atol=1e-15)


@given(SEEDS, st.integers(1, 3), st.integers(2, 20), st.booleans())
def test_interpolation_matches_numpy(seed, dim, time_count, broadcasts_fractions):
    curves = [(make_random_walk(seed, n, dim), 3 + 5 * make_random_warp(seed, n)) for n in (2, 9)]
    fractions = np.array(
        [make_random_warp(seed + k * (not broadcasts_fractions), time_count) for k in (1, 2)]
    )
    actual = _core.interpolate_curves(curves, fractions[:1] if broadcasts_fractions else fractions)
    for (points, times), row, values in zip(curves, fractions, actual, strict=True):
        expected = np.column_stack([np.interp(3 + 5 * row, times, x) for x in points.T])
        np.testing.assert_allclose(values, expected, atol=1e-12)


@given(draw_curves(1), st.sampled_from([1e-200, 1, 1e140]))
def test_srv_conversions_match_reference_at_any_scale(curves, unit):
    edges = np.diff(curves[0], axis=0)
    srv = _core.convert_edges_to_srv(unit * edges)
    np.testing.assert_allclose(srv / np.sqrt(unit), convert_edges_to_srv(edges), rtol=1e-14)
    np.testing.assert_allclose(_core.convert_srv_to_edges(srv) / unit, edges, rtol=1e-14)


@given(
    SEEDS,
    st.tuples(st.integers(1, 4), st.integers(2, 90), st.integers(1, 3)),
    st.booleans(),
    st.fixed_dictionaries(
        {
            "min_slope": st.sampled_from([0.01, 0.1, 0.7, 1]),
            "smoothing": st.sampled_from([0, 1, 100]),
            "method": st.sampled_from(["dp", "exact", "none"]),
            "penalty": st.sampled_from([0, 0.5]),
        }
    ),
)
def test_step_and_centering_match_reference(seed, shape, has_uniform_grid, parameters):
    count, node_count, dim = shape
    grid = np.linspace(0, 1, node_count) if has_uniform_grid else make_random_warp(seed, node_count)
    samples = np.array([make_random_walk(seed + k, node_count, dim) for k in range(count)])
    template = np.sin(np.outer(grid, np.arange(dim) + seed % 20)) * 5
    registrar, expected = (
        make_registrar(grid, **parameters),
        reference.Registrar(grid, **parameters),
    )

    step = registrar.step(samples, template, False, None)
    if (warps := expected.compute_warps(samples, template)) is not None:
        np.testing.assert_allclose(step.warps, warps, atol=1e-11)
    cost, next_template = expected.step(samples, step.warps)
    assert step.cost == pytest.approx(cost, rel=1e-7, abs=1e-10)
    np.testing.assert_allclose(step.next_template, next_template, atol=1e-7)

    centered, centering = registrar.center_warps(step.warps, template)
    np.testing.assert_allclose(centered, expected.center_warps(step.warps, template), atol=1e-8)
    warps = registrar.compute_warps(samples, template, None)
    np.testing.assert_array_equal(registrar.apply_centering(warps, centering, template), centered)


@pytest.mark.parametrize(("min_slope", "max_shift"), [(0.5, 1), (0.1, 0.1), (0.8, 0.05)])
def test_limited_search_matches_reference(min_slope, max_shift):
    """The unconstrained optimum joins two distant peaks, which the limits forbid."""
    grid, penalty = np.linspace(0, 1, 25), 0.2
    template, values = (
        np.c_[np.exp(-(((grid - center) / 0.08) ** 2)), 0.02 * make_random_walk(seed, 25, 1)]
        for seed, center in enumerate([0.15, 0.85])
    )
    options = ComparisonOptions.from_keywords({"penalty": penalty}, False).native
    registrar = _core.Registrar(grid, min_slope, max_shift, 0, options, 1, None)
    expected = reference.search_within_limits(template, values, penalty, min_slope, max_shift)
    actual = registrar.compute_warps(values[None], template, None)[0]
    np.testing.assert_allclose(actual, expected, atol=1e-9)


def test_one_informative_channel_gives_the_warps_of_that_function():
    functions, registrar = make_random_bumps(4), make_registrar(np.linspace(0, 1, 60))
    channels = functions[..., None] * [0.6, 0, 0.8]
    step, expected = (registrar.step(rows, rows[0], False, None) for rows in (channels, functions))
    np.testing.assert_allclose(step.warps, expected.warps, atol=1e-12)
    assert step.cost == pytest.approx(expected.cost)


def test_results_do_not_depend_on_worker_count():
    """The sample is large enough that the linear-time phases use threads too."""
    samples = np.random.default_rng(0).normal(size=(3400, 30)).cumsum(axis=1)
    results = []
    for workers in (1, 3):
        registrar = make_registrar(np.linspace(0, 1, 30), workers=workers)
        step = registrar.step(samples, samples[0], False, None)
        warps = registrar.refine_warps(step.warps, samples, samples[0])
        results.append([step.cost, step.next_template, *registrar.center_warps(warps, samples[0])])
    np.testing.assert_equal(*results)
