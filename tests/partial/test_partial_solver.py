import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import elasticurve as ec
from partial_reference import cut_arc, search_arc_ends, unroll_points
from shapes import make_random_walk

POSE = ("rotation", "scale")


def make_walk(seed, count, dim):
    return np.random.default_rng(seed).normal(size=(count, dim)).cumsum(axis=0)


def check_attained_distance(alignment, a, ignore):
    """The distance is that of the matched points, without any further warp or rotation."""
    matched_a, matched_b = alignment.matched
    assert np.all(np.diff(alignment.path, axis=0) >= 0)
    assert alignment.path[[0, -1], 0].tolist() == [0, len(a) - 1]
    options = {"ignore": {"scale"} & {*ignore}, "method": "none", "closed": False}
    assert_allclose(ec.distance(matched_a, matched_b, **options), alignment.distance, atol=1e-6)


def test_segment_matches_its_projection():
    alignment = ec.align([[0, 0], [1, 0]], [[0, 0], [2, 2 * np.sqrt(3)]], partial=True)
    assert_allclose(alignment.distance, np.sin(np.pi / 3))
    assert_allclose(alignment.covered_fraction, np.cos(np.pi / 3) ** 2 / 4)


@pytest.mark.parametrize(
    ("dim", "closed", "min_coverage", "ignore"),
    [
        (1, False, 0, ()),
        (2, False, 0, ()),
        (3, True, 0, ()),
        (2, False, 0.7, ()),
        (2, True, 1, ()),
        (1, False, 0.3, ("scale", "reflection")),
        (2, True, 0, ("scale", "direction")),
        (2, False, 0, ("rotation",)),
        (2, True, 0.5, POSE),
        (2, False, 0.4, (*POSE, "reflection", "direction")),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_no_arc_is_closer(seed, dim, closed, min_coverage, ignore):
    a, b = make_walk(seed, 5, dim), make_walk(seed + 100, 7, dim)
    options = {"closed": closed, "min_coverage": min_coverage, "ignore": ignore}
    alignment = ec.align(a, b, partial=True, orient=False, **options)
    check_attained_distance(alignment, a, ignore)
    assert alignment.covered_fraction >= min_coverage - 1e-9
    assert alignment.distance <= search_arc_ends(a, b, **options) + 1e-6
    assert 0.99 * alignment.distance - 1e-6 <= alignment.lower_bound <= alignment.distance
    assert alignment.distance == ec.distance(a, b, partial=True, orient=False, **options)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("dim", [1, 2, 5])
def test_sweep_is_invariant_to_reversal_and_subdivision(dim):
    a, b = make_walk(0, 60, dim), make_walk(1, 300, dim)
    alignment = ec.align(a, b, partial=True)
    assert alignment.proven
    subdivided = np.insert(b, range(1, len(b)), 0.3 * b[:-1] + 0.7 * b[1:], axis=0)
    for pair in (a[::-1], b[::-1]), (a, subdivided):
        assert_allclose(ec.distance(*pair, partial=True), alignment.distance, rtol=1e-10)


lattice_curves = st.lists(st.tuples(*[st.integers(-2, 2)] * 2), min_size=2, max_size=7).map(
    lambda points: np.array(points, float)
)


@given(lattice_curves, lattice_curves, st.booleans(), st.sampled_from([(), ("direction",)]))
def test_degenerate_curves_beat_every_arc_between_midpoints(a, b, closed, ignore):
    alignment = ec.align(a, b, partial=True, closed=closed, orient=False, ignore=ignore)
    check_attained_distance(alignment, a, ignore)
    points = unroll_points(b, closed)
    for start in np.arange(0, len(b) - 1, 0.5):
        for end in np.arange(start, start + len(b) if closed else len(b) - 0.9, 1.5):
            arc = cut_arc(points, start, end)
            assert alignment.distance <= ec.distance(a, arc, closed=False, ignore=ignore) + 1e-7


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("step", [1, -1])
def test_posed_arc_is_recovered(dim, closed, step):
    b, (start, end) = make_walk(3, 30, dim), (22.25, 37.5) if closed else (8.25, 23.5)
    orthogonal = np.linalg.qr(make_walk(4, dim, dim))[0]
    rotation = orthogonal * np.r_[np.linalg.det(orthogonal), np.ones(dim - 1)]
    a = 7 * cut_arc(unroll_points(b, closed), start, end)[::step] @ rotation.T
    alignment = ec.align(a, b, partial=True, closed=closed, ignore=(*POSE, "direction"))
    assert alignment.distance < 1e-5 and alignment.reversed == (step < 0)
    assert_allclose(np.multiply(alignment.coverage, 29 + closed), (start, end), atol=1e-4)
    assert_allclose(alignment.rotation, rotation, atol=1e-5)


def test_short_pattern_is_found_in_a_long_series():
    series = make_walk(0, 50_000, 1)[:, 0]
    alignment = ec.align(series[41_000:41_030], ec.Curve(series, np.arange(50_000)), partial=True)
    assert alignment.distance < 1e-6
    assert_allclose(alignment.coverage, (41_000, 41_029), atol=1e-6)


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_distance_scales_with_the_root_of_the_size(scale):
    a, b = make_random_walk(0, 6), make_random_walk(1, 12)
    expected = np.sqrt(scale) * ec.distance(a, b, partial=True)
    assert_allclose(ec.distance(scale * a, scale * b, partial=True), expected, rtol=1e-12)


def test_zero_length_curves_and_empty_arcs():
    assert ec.distance([1, 1], [0, 4], partial=True) == 0
    assert_allclose(ec.distance([1, 1], [0, 4], partial=True, min_coverage=0.25), 1)
    assert_allclose(ec.distance([0, 4], [1, 1], partial=True), 2)
    opposite = ec.align([0, 4], [4, 0], partial=True)
    assert (opposite.distance, opposite.covered_fraction, opposite.proven) == (2, 0, True)
