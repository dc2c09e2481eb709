"""Closed planar curves are compared counter-clockwise, in every call and backend."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import elasticurve as ec
from elasticurve._datamodel.orientation import Orientation, compute_orientation
from elasticurve._datamodel.polylines import compute_signed_area
from shapes import make_outline, make_planar_rotation, make_random_walk

OPTIONS = {"closed": True, "ignore": "scale"}


def make_figure_of_eight(seed, point_count=10):
    angles = np.linspace(0, 2 * np.pi, point_count, endpoint=False) + 0.2
    noise = np.random.default_rng(seed).normal(0, 0.02, (point_count, 2))
    return np.c_[np.sin(angles), np.sin(2 * angles) / 2] + noise


OUTLINES = [make_outline(seed, 7 + seed) for seed in range(4)]
EIGHTS = [make_figure_of_eight(0), make_figure_of_eight(1, 9)]
MIXED = [OUTLINES[0][::-1], EIGHTS[0], OUTLINES[1], EIGHTS[1][::-1], OUTLINES[2][::-1]]


def compute_reference_distance(a, b):
    """The definition, from calls that keep the given directions."""
    if any(Orientation.AMBIGUOUS is compute_orientation(np.array(c)) for c in (a, b)):
        return min(ec.distance(a, c, orient=False, **OPTIONS) for c in (b, b[::-1]))
    a, b = (c if compute_signed_area(c) > 0 else c[::-1] for c in (a, b))
    return ec.distance(a, b, orient=False, **OPTIONS)


@pytest.fixture(scope="module")
def expected():
    return np.array([[compute_reference_distance(a, b) for b in MIXED] for a in MIXED])


def assert_close(actual, expected, tolerance=1e-9):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e140])
def test_only_areas_that_cancel_are_ambiguous(scale):
    needle, line = OUTLINES[0] * [1, 1e-4], np.array([[0.0, 0], [1, 1], [3, 3]])
    curves = OUTLINES[0], OUTLINES[0][::-1], needle, needle[::-1], EIGHTS[0], line
    assert [compute_orientation(scale * curve) for curve in curves] == [1, -1, 1, -1, 0, 0]
    spike = np.r_[OUTLINES[0], OUTLINES[0][:1], [[30, 1]], OUTLINES[0][:1]]
    assert compute_orientation(scale * spike) is Orientation.COUNTER_CLOCKWISE


@given(st.floats(0.1, 1), st.floats(0, 7))
def test_figure_of_eight_is_ambiguous_if_its_lobes_are_similar(ratio, angle):
    """The lobes are triangles, whose areas have this ratio."""
    assume(abs((net_fraction := (1 - ratio) / (1 + ratio)) - 0.5) > 0.02)
    points = np.array([[-1, 0.05], [-1, -0.05], [1, 0.05], [1, -0.05]])
    points[2:] *= np.sqrt(ratio)
    orientation = compute_orientation(points @ make_planar_rotation(angle))
    assert orientation == (0 if net_fraction < 0.5 else 1)


@pytest.mark.parametrize("method", ["exact", "dp", "resnet", "none"])
@pytest.mark.parametrize("curve", [OUTLINES[3], EIGHTS[0]], ids=["outline", "eight"])
def test_reversed_copy_has_distance_zero(curve, method):
    alignment = ec.align(curve[::-1], curve, closed=True, method=method)
    assert alignment.reversed and alignment.distance < 1e-6
    assert_close(*alignment.matched, 1e-5)
    assert ec.distance(curve[::-1], curve, closed=True, method=method, orient=False) > 0.1


def test_open_and_space_curves_keep_their_direction():
    space_curve = np.c_[OUTLINES[0], np.zeros(7)]
    assert ec.distance(OUTLINES[0], OUTLINES[0][::-1]) > 0.5
    assert ec.distance(space_curve, space_curve[::-1], closed=True) > 0.5


@settings(max_examples=30)
@given(st.integers(0, 99), *[st.sampled_from([1, -1])] * 2, st.booleans(), st.booleans())
def test_alignment_and_gradient_refer_to_the_input(seed, step_a, step_b, is_repeated, is_mirrored):
    def make_curve(points, step):
        points = (np.r_[points, points[:1]] if is_repeated else points)[::step]
        return ec.Curve(points, np.arange(len(points)) ** 1.5, closed=True)

    a = make_curve(make_outline(seed, 7), step_a)
    b = make_curve(make_outline(seed + 100, 9), step_b)
    ignore = ("rotation", "reflection") if is_mirrored else ()
    alignment = ec.align(a, b, ignore=ignore, penalty=0.1)
    if not is_mirrored:
        assert alignment.reversed == (step_a != step_b)
    path, traversed_b = alignment.path, b.points[:: -1 if alignment.reversed else 1]
    assert (np.diff(path, axis=0) >= 0).all() and (path[0] >= 0).all()
    assert_close(path[-1] - path[0], [7, 9])
    matched = [
        np.column_stack([np.interp(indices, np.arange(n), x[:n], period=n) for x in points.T])
        for points, indices, n in zip((a.points, traversed_b), path.T, (7, 9), strict=True)
    ]
    assert_close(alignment.matched, [matched[0], matched[1] @ alignment.rotation.T])
    edges = np.diff(alignment.matched, axis=1)
    srv = edges / np.sqrt(np.linalg.norm(edges, axis=2, keepdims=True) + 1e-300)
    durations = np.abs(np.diff(alignment.matched_times))
    speeds = np.sqrt(durations / durations.sum(axis=1, keepdims=True))
    cost = np.square(srv[0] - srv[1]).sum() + 0.1 * np.square(speeds[0] - speeds[1]).sum()
    assert_close(np.sqrt(cost), alignment.distance, 1e-6)

    gradient = ec.gradient(a, b, ignore=ignore, penalty=0.1)
    scaled = ec.Curve(a.points * [1 + 1e-7, 1], a.t, closed=True)
    slope = (ec.distance(scaled, b, ignore=ignore, penalty=0.1) - gradient.distance) / 1e-7
    assert_close(gradient.a[:, 0] @ a.points[:, 0], slope, 1e-2)


def test_matrices_match_the_reference(expected, tmp_path):
    pytest.importorskip("zarr")
    matrix = ec.pairwise(MIXED, **OPTIONS)
    assert_close(matrix, expected)
    assert np.array_equal(matrix, [[ec.distance(a, b, **OPTIONS) for b in MIXED] for a in MIXED])
    assert np.array_equal(ec.pairwise(MIXED[:2], MIXED, **OPTIONS), matrix[:2])
    assert np.array_equal(ec.pairwise(MIXED, out=tmp_path / "a", tile=2, **OPTIONS)[:], matrix)
    with ThreadPoolExecutor(2) as executor:
        assert np.array_equal(ec.pairwise(MIXED, executor=executor, tile=3, **OPTIONS), matrix)
    with pytest.raises(FileExistsError, match="differs in orient"):
        ec.pairwise(MIXED, out=tmp_path / "a", orient=False, **OPTIONS)


@pytest.mark.parametrize("k", [1, 4])
def test_nearest_equals_the_sorted_matrix(k):
    matrix = ec.pairwise(MIXED, **OPTIONS)
    for others, reference in (MIXED, matrix), (None, matrix + np.diag(np.full(5, np.inf))):
        distances, indices = ec.nearest(MIXED, others, k, **OPTIONS)
        assert np.array_equal(indices, reference.argsort(kind="stable")[:, :k])
        assert np.array_equal(distances, np.sort(reference)[:, :k])


@pytest.mark.parametrize("others", [MIXED[::-1], MIXED[:1]], ids=["paired", "broadcast"])
def test_batches_equal_single_pairs(others):
    torch = pytest.importorskip("torch")
    tensors = [torch.tensor(curve.copy(), requires_grad=True) for curve in MIXED]
    ec.torch.paired_distances(tensors, others, **OPTIONS).sum().backward()
    for k, alignment in enumerate(ec.align_pairs(MIXED, others, **OPTIONS)):
        pair = MIXED[k], others[k % len(others)]
        single = ec.align(*pair, **OPTIONS)
        assert alignment.reversed == single.reversed and np.array_equal(alignment.path, single.path)
        assert_close(tensors[k].grad, ec.gradient(*pair, **OPTIONS).a)


def test_gpu_arrays_stay_on_the_gpu(cupy, expected):
    curves = [cupy.asarray(curve) for curve in MIXED]
    assert_close(cupy.asnumpy(ec.pairwise(curves, device="cuda", **OPTIONS)), expected, 0.02)
    stacked = np.stack([make_outline(0, 8)[::-1], make_outline(1, 8)])
    for actual, curve in zip(
        ec.align_pairs(cupy.asarray(stacked), curves[:1], device="cuda", **OPTIONS),
        stacked,
        strict=True,
    ):
        single = ec.align(curve, MIXED[0], **OPTIONS)
        assert actual.reversed == actual.to_host().reversed == single.reversed
        assert np.array_equal(cupy.asnumpy(actual.path), actual.to_host().path)
        assert_close(actual.to_host().warp(), single.warp(), 1e-4)


def test_errors_give_the_index_in_the_input():
    with pytest.raises(ValueError, match=r"curves\[5\] has a NaN at sample 1"):
        ec.pairwise([*MIXED, [[0, 0], [np.nan, 1], [1, 1]]], closed=True)
    with pytest.raises(ValueError, match=r"curves\[5\] has dimension 3"):
        ec.pairwise([*MIXED, make_random_walk(0, 5, 3)], closed=True)
    with pytest.raises(TypeError, match="orient must be True or False"):
        ec.distance(*OUTLINES[:2], orient="no")


def test_mean_and_pca_do_not_depend_on_the_directions():
    mixed = [curve[:: (-1) ** k] for k, curve in enumerate(OUTLINES)]
    for curves in mixed, [curve[::-1] for curve in mixed]:
        actual, expected = (ec.mean(each, **OPTIONS) for each in (curves, OUTLINES))
        assert_close(actual.distances, expected.distances, 1e-6)
        assert all(compute_signed_area(c.points) > 0 for c in (actual.curve, *actual.posed))
    pca = ec.statistics.tangent_pca(mixed, **OPTIONS)
    assert_close(pca.variances, ec.statistics.tangent_pca(OUTLINES, **OPTIONS).variances, 1e-6)
    assert_close(pca.transform(OUTLINES), pca.scores, 1e-6)
    clockwise_mean = ec.mean([curve[::-1] for curve in OUTLINES], **OPTIONS).curve
    assert compute_signed_area(clockwise_mean.points) < 0


def test_estimators_take_orient():
    pytest.importorskip("sklearn")
    for orient in True, False:
        estimator = ec.estimators.ElasticDistances(orient=orient, **OPTIONS).fit(MIXED)
        assert_close(estimator.transform(MIXED), ec.pairwise(MIXED, orient=orient, **OPTIONS))


def test_learned_distances_do_not_depend_on_the_directions():
    pytest.importorskip("torch")
    options = {"closed": True, "ignore": ("rotation", "scale"), "method": "learned"}
    mixed = [curve[:: (-1) ** k] for k, curve in enumerate(OUTLINES)]
    assert np.array_equal(ec.pairwise(mixed, **options), ec.pairwise(OUTLINES, **options))
