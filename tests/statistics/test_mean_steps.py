"""The native steps of a mean, against their NumPy references and their mathematical properties."""

from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import elasticurve as ec
import mean_reference as reference
from elasticurve import _core
from elasticurve._datamodel.options import ComparisonOptions
from elasticurve.statistics._sample import align_to_template, validate_sample
from shapes import (
    draw_curves,
    make_outline,
    make_planar_rotation,
    make_random_walk,
    subdivide_edges,
)

SEEDS = st.integers(0, 2**16)


class Problem(NamedTuple):
    state: _core.MeanState
    weights: np.ndarray
    comparison: ComparisonOptions


def make_problem(curves, **keywords):
    """The first curve is the template."""
    (template, *sample), comparison = validate_sample(list(map(ec.Curve, curves)), keywords)
    alignments = align_to_template(template, sample, comparison, 1)
    arrays = [curve._arrays for curve in sample]
    state = _core.MeanState(template._arrays, arrays, alignments, comparison.native)
    weights = np.arange(1.0, len(sample) + 1)
    return Problem(state, weights / weights.sum(), comparison)


def get_matchings(state):
    return [reference.Matching(*fields) for fields in _core.testing.get_matchings(state)]


def assert_distances_are_path_costs(state, penalty):
    for matching in get_matchings(state):
        cost = reference.compute_matching_cost(state.template_polyline, matching, penalty)
        assert matching.distance**2 == pytest.approx(cost, rel=1e-7, abs=1e-10)


@st.composite
def draw_generic_problems(draw):
    """Random walks have no ties, so that rounding does not change any discrete choice."""
    seed, dim = draw(SEEDS), draw(st.integers(2, 4))
    point_counts = draw(st.lists(st.integers(6, 12), min_size=3, max_size=5))
    return make_problem(
        [make_random_walk(seed + k, count, dim) for k, count in enumerate(point_counts)],
        closed=draw(st.booleans()),
        ignore=draw(st.sets(st.sampled_from(["rotation", "scale", "direction"]))),
        method=draw(st.sampled_from(["exact", "dp", "none"])),
        penalty=draw(st.sampled_from([0, 0.3])),
    )


@st.composite
def draw_degenerate_problems(draw):
    """Lattice walks, with ties, repeated points and curves of zero length."""
    return make_problem(
        draw(draw_curves(4, 6)),
        closed=draw(st.booleans()),
        ignore=draw(st.sets(st.sampled_from(["rotation", "direction"]))),
        penalty=draw(st.sampled_from([0, 0.3])),
    )


PROBLEMS = draw_generic_problems() | draw_degenerate_problems()


@pytest.mark.parametrize(("closed", "repeats_start"), [(False, False), (True, False), (True, True)])
def test_initial_matchings_of_reversed_curves_have_the_alignment_cost(closed, repeats_start):
    curves = [make_outline(k, 9 + k)[:: (-1) ** k] @ make_planar_rotation(k) for k in range(4)]
    curves = [np.r_[points, points[:1]] if repeats_start else points for points in curves]
    options = {"closed": closed, "ignore": ("rotation", "direction")}
    alignments = ec.align_pairs(curves[:1], curves[1:], **options)
    assert {alignment.reversed for alignment in alignments} == {False, True}
    state = make_problem(curves, **options).state
    assert state.distances.tolist() == [alignment.distance for alignment in alignments]
    assert_distances_are_path_costs(state, penalty=0)


@given(PROBLEMS, st.booleans())
def test_averages_match_reference(problem, split_edges):
    state, weights, _ = problem
    edge_count = len(state.template_polyline) - 1
    expected = reference.average_matchings(get_matchings(state), weights, edge_count, split_edges)
    positions, widths, srv = _core.testing.average_matchings(state, weights, split_edges)
    np.testing.assert_array_equal(positions, expected.positions)
    np.testing.assert_array_equal(widths, expected.widths)
    np.testing.assert_allclose(srv, expected.srv, atol=1e-9)
    assert widths.sum() == edge_count


@given(draw_generic_problems(), st.booleans(), st.integers(4, 40), st.floats(0, 0.99))
def test_step_matches_reference(problem, split_edges, max_edge_count, cut_fraction):
    state, weights, comparison = problem
    template, matchings, options = state.template_polyline, get_matchings(state), comparison.native
    averages = reference.average_matchings(matchings, weights, len(template) - 1, split_edges)
    expected, positions = reference.update_template(template, averages, max_edge_count, options)
    updated = _core.step_mean(
        state, weights, max_edge_count, split_edges, cut_fraction, options, 1, None
    )
    np.testing.assert_allclose(updated.template_polyline, expected, atol=1e-8)

    vertex = int(cut_fraction * len(positions))
    for previous, actual in zip(matchings, get_matchings(updated), strict=True):
        matching = reference.update_matching(
            previous, updated.template_polyline, vertex, positions[vertex], comparison
        )
        assert actual.distance == pytest.approx(matching.distance, rel=1e-7)
        np.testing.assert_allclose(actual.polyline, matching.polyline, atol=1e-6)


@given(PROBLEMS, st.booleans(), st.integers(3, 40), st.floats(0, 0.99))
def test_step_returns_a_valid_state_for_any_worker_count(
    problem, split_edges, max_edge_count, cut_fraction
):
    state, weights, comparison = problem
    serial, parallel = (
        _core.step_mean(
            state,
            weights,
            max_edge_count,
            split_edges,
            cut_fraction,
            comparison.native,
            workers,
            None,
        )
        for workers in (1, 3)
    )
    template = serial.template_polyline
    assert len(template) <= max_edge_count + 1
    assert np.all(np.diff(template[:, -1]) > 0) and template[[0, -1], -1].tolist() == [0, 1]
    assert not (comparison.closed and template[-1, :-1].any())
    assert_distances_are_path_costs(serial, comparison.penalty)
    np.testing.assert_array_equal(parallel.template_polyline, template)
    np.testing.assert_equal(get_matchings(parallel), get_matchings(serial))


@given(draw_curves(4, 6), st.booleans(), st.sampled_from([(), "rotation"]))
def test_step_without_simplification_never_raises_the_variance(curves, split_edges, ignore):
    """``mean`` discards a step that does, which would hide an error in the step itself."""
    state, weights, comparison = make_problem(curves, ignore=ignore)
    for _ in range(2):
        updated = _core.step_mean(
            state, weights, 10_000, split_edges, 0, comparison.native, 1, None
        )
        assert weights @ updated.distances**2 <= weights @ state.distances**2 + 1e-6
        state = updated


@given(draw_generic_problems(), st.integers(0, 4))
def test_update_with_an_unchanged_template_never_raises_a_distance(problem, vertex):
    state, _, comparison = problem
    options = comparison.native
    updated = _core.testing.update_matchings(
        state, state.template_polyline, vertex, vertex, options
    )
    # A cut inside an edge is not on the DP's grid, so its previous path may become infeasible.
    if options.method != _core.Method.dp or not comparison.closed:
        assert np.all(updated.distances <= state.distances * (1 + 1e-4))
    assert_distances_are_path_costs(updated, comparison.penalty)


@given(SEEDS, st.integers(2, 60), st.integers(1, 3), st.integers(1, 30), st.sampled_from([0, 0.3]))
def test_simplification_matches_reference(seed, point_count, dim, max_edge_count, penalty):
    points = make_random_walk(seed, point_count, dim)
    options = ComparisonOptions.from_keywords({"penalty": penalty}, closed=False).native
    polyline = np.c_[points - points[0], np.linspace(0, 1, point_count)]
    vertices = reference.simplify_polyline(np.diff(polyline, axis=0), max_edge_count, options)
    simplified = _core.simplify_curve((points, None), max_edge_count, options)
    np.testing.assert_allclose(simplified, polyline[np.append(vertices, -1)], atol=1e-12)
    assert len(simplified) <= max_edge_count + 1


def test_simplification_removes_only_collinear_vertices_below_the_limit():
    corners = make_random_walk(3, 9)
    points = subdivide_edges(subdivide_edges(corners))
    simplified = _core.simplify_curve((points, None), 100, _core.Options())
    np.testing.assert_allclose(simplified[:, :2], corners - corners[0], atol=1e-12)


@given(
    st.lists(st.sampled_from([0, 1e-300, 1e-9, 1, 7]), min_size=1, max_size=20),
    st.sampled_from([(0, 1), (-3, 5), (1e9, 1e9 + 1)]),
)
@example([0, 0], (0, 1))
def test_times_become_strictly_increasing_with_minimal_change(steps, span):
    times = np.cumsum([0.0, *steps])
    result = _core.make_strictly_increasing(times, *span)
    assert np.all(np.diff(result) > 0) and result[[0, -1]].tolist() == list(span)
    expected = times / times[-1] if times[-1] else np.linspace(0, 1, len(times))
    np.testing.assert_allclose((result - span[0]) / (span[1] - span[0]), expected, atol=2e-5)
