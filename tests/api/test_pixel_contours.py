"""Bare arrays that are closed pixel contours are smoothed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import elasticurve as ec
from elasticurve._datamodel.pixel_contours import smooth_pixel_contour
from shapes import make_outline, make_planar_rotation, make_polygon, subdivide_edges

measure = pytest.importorskip("skimage.measure")

OPTIONS = {"ignore": ("rotation", "scale"), "method": "dp"}


def trace_ellipse(angle, radius=20, level=0.5):
    grid = np.moveaxis(np.mgrid[-radius - 2 : radius + 3, -radius - 2 : radius + 3], 0, -1)
    mask = np.linalg.norm(grid @ make_planar_rotation(angle) * [1, 2], axis=-1) <= radius
    return measure.find_contours(mask, level)[0]


CONTOURS = [trace_ellipse(0.1), trace_ellipse(0.5), trace_ellipse(0.9, 15)]


def test_smoothing_removes_the_staircase():
    assert ec.distance(*CONTOURS[:2], **OPTIONS) < 0.12
    assert ec.distance(*(ec.Curve(c, closed=True) for c in CONTOURS[:2]), **OPTIONS) > 0.25
    assert ec.distance(*CONTOURS[:2], closed=False) == ec.distance(*map(ec.Curve, CONTOURS[:2]))


def test_points_lie_on_a_direct_convolution():
    contour = CONTOURS[1]
    smoothed = smooth_pixel_contour(contour)
    arc_lengths = np.r_[0, np.cumsum(np.linalg.norm(np.diff(contour, axis=0), axis=1))]
    length, edge_count = arc_lengths[-1], len(contour) - 1
    indices = smoothed.map_to_source(np.arange(len(smoothed.points)), False) % edge_count
    centres = np.interp(indices, np.arange(len(contour)), arc_lengths)
    positions = np.linspace(0, length, 4000, endpoint=False)
    dense = np.column_stack([np.interp(positions, arc_lengths, x) for x in contour.T])
    offsets = (positions - centres[:, None] + length / 2) % length - length / 2
    weights = np.exp(-0.5 * (offsets / 1.5) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(smoothed.points, weights @ dense, atol=2e-3)

    # The gradient's map is the transpose of that convolution.
    gradient, shift = np.cos(smoothed.points), np.sin(contour / 2)
    dense_shift = np.column_stack([np.interp(positions, arc_lengths, x) for x in shift.T])
    expected = np.vdot(gradient, weights @ dense_shift)
    assert np.vdot(smoothed.pull_back_gradient(gradient), shift) == pytest.approx(
        expected, abs=0.01
    )


@settings(max_examples=25)
@given(st.floats(0, 3), st.integers(0, 99), st.sampled_from([1, -1]), st.floats(-6, 6))
def test_start_direction_units_and_collinear_points_do_not_matter(angle, shift, step, exponent):
    contour = trace_ellipse(angle)[:-1]
    is_corner = np.abs(np.roll(contour, 1, 0) + np.roll(contour, -1, 0) - 2 * contour).any(axis=1)
    copy = np.roll(contour[is_corner], shift, axis=0)[::step] * 10**exponent
    assert ec.distance(contour, copy, closed=True, ignore="scale", method="dp") < 1e-6


@pytest.mark.parametrize("step_a", [1, -1])
@pytest.mark.parametrize("step_b", [1, -1])
@pytest.mark.parametrize("end", [None, -1])
def test_path_and_warp_refer_to_the_input(step_a, step_b, end):
    a, b = CONTOURS[0][:end][::step_a], CONTOURS[2][:end][::step_b]
    options = {"closed": True, **OPTIONS}
    alignment = ec.align(a, b, **options)
    assert np.array_equal(ec.align_pairs([a], [a, b], **options)[1].path, alignment.path)
    periods = [len(CONTOURS[k]) - 1 for k in (0, 2)]
    np.testing.assert_allclose(alignment.path[-1] - alignment.path[0], periods)
    assert (np.diff(alignment.path, axis=0) > -1e-9).all() and (alignment.path[0] < periods).all()
    traversed = a, b[:: -1 if alignment.reversed else 1] @ alignment.rotation.T
    for points, indices, n, matched in zip(
        traversed, alignment.path.T, periods, alignment.matched, strict=True
    ):
        on_input = [np.interp(indices, np.arange(n), x[:n], period=n) for x in points.T]
        assert np.abs(np.transpose(on_input) - matched).max() < 1
    assert alignment.warp().shape == (len(a),)
    assert ec.gradient(a, b, **options).b.shape == b.shape


def test_contours_of_other_tracers_are_detected():
    contour = CONTOURS[1]
    pixel_centres = np.floor(trace_ellipse(0.5, level=0.99) + 0.5)
    along_pixel_sides = np.repeat(pixel_centres, 2, axis=0)
    along_pixel_sides = np.c_[along_pixel_sides[:-1, 0], along_pixel_sides[1:, 1]]
    for points in (
        trace_ellipse(0.5, level=0.8),
        pixel_centres,
        along_pixel_sides,
        (0.31 * contour + 500).astype(np.float32).astype(float),
        contour @ make_planar_rotation(0.3),
    ):
        assert smooth_pixel_contour(points) is not None


def test_drawings_and_smooth_curves_are_not_smoothed():
    teeth = [(2 * k + dx, y) for k in range(10) for dx, y in ((0, 0), (0, 1), (1, 1), (1, 0))]
    comb = np.array([*teeth, (19, -3), (0, -3)], float)
    steps = [(k + dx, k) for k in range(15) for dx in (0, 1)]
    stairs = 10 * np.array([*steps, (15, 15), (0, 15)], float)
    octagon = make_polygon(8)
    for _ in range(3):
        octagon = subdivide_edges(octagon)
    for points in comb, 7.3 * comb, stairs, octagon, make_outline(0), make_polygon(64):
        assert smooth_pixel_contour(points) is None


@pytest.mark.filterwarnings("ignore:.*did not converge")
def test_every_call_smooths():
    smoothed = [ec.Curve(smooth_pixel_contour(contour).points, closed=True) for contour in CONTOURS]
    originals = [contour.copy() for contour in CONTOURS]
    calls = [
        lambda curves: ec.pairwise(curves, **OPTIONS),
        lambda curves: ec.nearest(curves, **OPTIONS)[0],
        lambda curves: ec.align(*curves[:2], **OPTIONS).rotation,
        lambda curves: ec.align_pairs(curves[:1], curves[2:], **OPTIONS)[0].rotation,
        lambda curves: ec.gradient(*curves[:2], **OPTIONS).distance,
        lambda curves: ec.geodesic(*curves[:2], 3, **OPTIONS)[1].points,
        lambda curves: ec.mean(curves, max_steps=1, points=20, **OPTIONS).distances,
    ]
    for call in calls:
        assert np.array_equal(call(CONTOURS), call(smoothed))
    assert all(map(np.array_equal, CONTOURS, originals))
    path = ec.mean(CONTOURS, max_steps=1, points=20, **OPTIONS).alignments[1].path
    assert path[-1, 1] - path[0, 1] == pytest.approx(len(CONTOURS[1]) - 1)


def test_transforms_take_the_points_as_given():
    curve = ec.Curve(CONTOURS[0], closed=True)
    assert np.array_equal(ec.resample(CONTOURS[0], 50), ec.resample(curve, 50))
    assert np.array_equal(ec.srvt(CONTOURS[0]), ec.srvt(curve))


def test_tensors_get_the_gradient_of_their_own_points():
    torch = pytest.importorskip("torch")
    curves = [CONTOURS[0], np.r_[make_outline(0, 9), make_outline(0, 9)[:1]]]
    tensors = [torch.tensor(curve, requires_grad=True) for curve in curves]
    ec.torch.paired_distances(tensors, CONTOURS[2:], **OPTIONS).sum().backward()
    for curve, tensor in zip(curves, tensors, strict=True):
        np.testing.assert_allclose(tensor.grad, ec.gradient(curve, CONTOURS[2], **OPTIONS).a)


def test_fitted_estimators_smooth_new_contours():
    pytest.importorskip("sklearn")
    estimator = ec.estimators.ElasticDistances(**OPTIONS).fit(CONTOURS[:2])
    assert estimator.closed_ and estimator.transform(CONTOURS[:1])[0, 0] == 0


def test_gpu_arrays_are_smoothed(cupy):
    contour = trace_ellipse(0.4, 12)
    others = [ec.Curve(smooth_pixel_contour(contour).points, closed=True)]
    assert ec.pairwise(cupy.asarray(contour[None]), others, device="cuda")[0, 0] < 1e-6
    (alignment,) = ec.align_pairs(cupy.asarray(contour[None]), others, device="cuda")
    path = cupy.asnumpy(alignment.path)
    assert path[-1, 0] - path[0, 0] == pytest.approx(len(contour) - 1)
