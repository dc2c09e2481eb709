import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import elasticurve as ec
from elasticurve._datamodel.tangent_plane import flatten_curve, integrate_curve
from executors import RecordingExecutor
from sphere_reference import (
    assert_on_sphere,
    compute_arc_lengths,
    compute_distance,
    compute_mean_point,
    flatten_track,
    make_curves,
    make_track,
)

CURVES = make_curves(4) + make_curves(3, longitude=40, latitude=-30)
A, B = CURVES[1], CURVES[5]
SPACE = ec.Sphere(ec.Sphere.from_degrees(-20, 10))
SEEDS = st.integers(0, 2**32 - 1)


def make_arc(longitudes, latitudes, count=31):
    return ec.Sphere.from_degrees(np.linspace(*longitudes, count), np.linspace(*latitudes, count))


def test_distances_of_great_circles_have_closed_forms():
    space, eastward = ec.Sphere([1, 0, 0]), make_arc((0, 30), (0, 0))
    others = make_arc((60, 90), (0, 0)), make_arc((30, 90), (0, 0), 2), make_arc((0, 0), (0, 30))
    expected = [0, np.sqrt(np.pi / 3) - np.sqrt(np.pi / 6), np.sqrt(np.pi / 3)]
    assert_allclose(ec.pairwise([eastward], others, space=space)[0], expected, atol=1e-7)


@settings(max_examples=20)
@given(SEEDS, st.sampled_from([{}, {"penalty": 0.3}, {"ignore": ("scale", "direction")}]))
def test_distance_equals_reference(seed, options):
    a, b = make_track(seed, 6, step=8, latitude=0), make_track(seed + 1, 9, longitude=30)
    a = np.insert(a, 2, a[2], axis=0)
    expected = compute_distance(a, b, compute_mean_point([a, b]), **options)
    assert ec.distance(a, b, space=ec.Sphere(), **options) == pytest.approx(expected, rel=1e-10)


@settings(max_examples=20)
@given(SEEDS)
def test_metric_laws_and_rotation_invariance(seed):
    tracks = [make_track(seed + k, 5 + k, longitude=40 * k) for k in range(3)]
    matrix = ec.pairwise(tracks, tracks, space="sphere")
    assert_allclose(matrix, matrix.T, atol=1e-12)
    assert_allclose(matrix.diagonal(), 0, atol=1e-7)
    assert (matrix[:, None] <= matrix[:, :, None] + matrix + 1e-12).all()
    rotated = [Rotation.random(rng=seed).apply(track) for track in tracks]
    assert_allclose(ec.pairwise(rotated, space="sphere"), matrix, atol=1e-7)


@settings(max_examples=20)
@given(SEEDS, st.sampled_from([1e-5, 1, 25]), st.sampled_from([(0, 0, 1), (0, 0, -1), (1, 2, 3)]))
def test_integration_inverts_flattening(seed, step, reference):
    points = make_track(seed, 4, latitude=-30, step=step / 2)
    space = ec.Sphere(reference)
    image = flatten_curve((points, None), space, "points")
    lengths = np.linalg.norm(np.diff(image[0], axis=0), axis=1)
    assert_allclose(lengths, compute_arc_lengths(points), atol=1e-14)
    assert_allclose(integrate_curve(image, points[0], space).points, points, atol=1e-13)


def test_every_call_uses_the_mean_point_of_both_arguments():
    reference = compute_mean_point(CURVES)
    expected = ec.pairwise([flatten_track(curve, reference) for curve in CURVES])
    matrix = ec.pairwise(CURVES)
    assert_allclose(matrix, expected, rtol=1e-10)
    assert_array_equal(ec.pairwise(CURVES[::-1])[::-1, ::-1], matrix)
    assert_allclose(ec.pairwise(CURVES[:3], CURVES[3:]), matrix[:3, 3:], rtol=1e-12)
    alignments = ec.align_pairs(CURVES[:1], CURVES[1:])
    assert_allclose([each.distance for each in alignments], matrix[0, 1:], rtol=1e-12)
    assert ec.distance(A, B, space=alignments[0].space) == pytest.approx(matrix[1, 5], rel=1e-12)
    assert_allclose(ec.nearest(CURVES, k=2)[0], np.sort(matrix)[:, 1:3], rtol=1e-12)
    assert ec.pairwise([], space="sphere").shape == (0, 0)


@pytest.mark.parametrize("tile", [1, 3])
def test_distances_do_not_depend_on_tiling(tile, tmp_path):
    expected = ec.pairwise(CURVES)
    assert_array_equal(ec.pairwise(CURVES, executor=RecordingExecutor(), tile=tile), expected)
    assert_array_equal(ec.pairwise(CURVES, out=tmp_path / "m.zarr", tile=tile)[:], expected)
    neighbours = ec.nearest(CURVES, k=2, executor=RecordingExecutor(), tile=tile)
    assert_array_equal(neighbours, ec.nearest(CURVES, k=2))


def test_store_resumes_only_in_the_same_space(tmp_path):
    path = tmp_path / "m.zarr"
    with pytest.raises(RuntimeError, match="worker failed"):
        ec.pairwise(CURVES, out=path, tile=4, executor=RecordingExecutor(limit=2))
    for space in "euclidean", SPACE:
        with pytest.raises(FileExistsError, match="sphere_reference"):
            ec.pairwise(CURVES, out=path, space=space)
    assert_array_equal(ec.pairwise(CURVES[:], out=path)[:], ec.pairwise(CURVES))


def test_cuda_equals_cpu(cupy):
    assert_allclose(ec.pairwise(CURVES, device="cuda"), ec.pairwise(CURVES), rtol=1e-10)
    assert ec.mean(CURVES, device="cuda").variance == pytest.approx(ec.mean(CURVES).variance, 0.01)
    stacked = np.stack([make_track(k) for k in range(3)])
    on_device, options = cupy.asarray(stacked), {"space": "sphere", "ignore": "rotation"}
    matrix = ec.pairwise(on_device, device="cuda", space="sphere")
    assert_allclose(matrix.get(), ec.pairwise(stacked, space="sphere"), rtol=1e-10)
    actual = ec.align_pairs(on_device[:1], on_device[1:2], device="cuda", **options)[0]
    expected = ec.align_pairs(stacked[:1], stacked[1:2], device="cuda", **options)[0]
    assert actual.distance == pytest.approx(ec.distance(*stacked[:2], **options), rel=1e-6)
    assert_allclose(actual.rotation.get(), expected.rotation, atol=1e-6)
    assert_allclose(actual.to_host().matched, expected.matched, atol=1e-5)


def test_alignment_refers_to_the_curves_on_the_sphere():
    rotation = Rotation.from_rotvec(0.7 * np.array(SPACE.reference))
    b = rotation.apply(np.array(A))[::-1]
    alignment = ec.align(A, b, space=SPACE, ignore=("rotation", "direction"))
    assert alignment.distance < 1e-6 and alignment.reversed and alignment.space == SPACE
    assert_allclose(alignment.rotation, rotation.inv().as_matrix(), atol=1e-6)
    assert_allclose(*alignment.matched, atol=1e-6)
    for points, curve in zip(ec.align(A, B).matched, (A, B), strict=True):
        assert_allclose(np.linalg.norm(points, axis=1), 1, atol=1e-14)
        assert_allclose(compute_arc_lengths(points).sum(), compute_arc_lengths(curve).sum())


def test_option_overrides_the_space_of_curves():
    assert ec.distance(A, B, space="euclidean") == ec.distance(A.points, B.points)
    assert ec.distance(A, B.points) == ec.distance(A.points, B.points, space="sphere")
    anchored = pickle.loads(pickle.dumps(ec.Curve(A.points, space=SPACE)))
    assert ec.align(anchored, B).space == ec.align_pairs([B], [anchored])[0].space == SPACE
    other = ec.Curve(B.points, space=ec.Sphere([0, 0, 1]))
    assert ec.distance(anchored, other) == ec.distance(A, B)
    assert ec.Sphere(SPACE.reference) == SPACE


def test_round_trip_arrays_are_open():
    loops = [np.r_[points, points[:1]] for points in (A.points, B.points)]
    expected = compute_distance(*loops, SPACE.reference, closed=False)
    assert ec.distance(*loops, space=SPACE) == pytest.approx(expected)
    assert ec.pairwise(loops, space=SPACE)[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize("ignore", [(), ("scale", "rotation")])
def test_geodesic_joins_the_inputs_on_the_sphere(ignore):
    steps, alignment = ec.geodesic(A, B, 5, ignore=ignore), ec.align(A, B, ignore=ignore)
    assert_on_sphere(*steps)
    assert_allclose([steps[0].points, steps[-1].points], alignment.matched, atol=1e-12)
    starts = compute_arc_lengths([step[0] for step in steps])
    assert_allclose(starts, starts[0])
    if not ignore:
        distances = ec.pairwise(steps[:1], steps)[0]
        assert_allclose(distances, np.linspace(0, alignment.distance, 5), rtol=0.01, atol=1e-7)


def test_resample_follows_great_circles():
    curve = ec.Curve(ec.Sphere.from_degrees([0, 0, 100, 160], 0), name="arc", space="sphere")
    resampled = ec.resample(curve, 9)
    assert_on_sphere(resampled)
    assert_allclose(resampled.points, make_arc((0, 160), (0, 0), 9), atol=1e-14)


@pytest.mark.parametrize(
    ("track", "options", "message"),
    [
        (A.points * 6371, {}, r"sample 0 has the norm 6371"),
        (A.points[:, :2], {}, r"dimension 2.*from_degrees"),
        (np.r_[A.points, [[np.nan] * 3], A.points], {}, "NaN at sample 9"),
        ([[0, 1, 0], [0, -1, 0]], {}, "antipodal points at samples 0 and 1"),
        (make_arc((150, 210), (2, 2), 2), {"space": ec.Sphere([1, 0, 0])}, "within 5 degrees"),
        (A, {"closed": True}, "Sphere does not support closed curves"),
        (ec.Curve(A.points, closed=True), {}, "Sphere does not support closed curves"),
        (A, {"method": "learned"}, "Sphere does not support learned methods"),
        (A, {"space": "torus"}, "space must be"),
    ],
)
def test_invalid_input_is_rejected_before_a_store_is_created(track, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        ec.distance(B, track, **options)
    with pytest.raises(ValueError, match=message):
        ec.pairwise([B, track], out=tmp_path / "m.zarr", **options)
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ec.gradient(A, B), "Sphere does not support gradients"),
        (lambda: ec.distance(A, -A.points), "no mean point"),
        (lambda: ec.pairwise([A, B], [A, 2 * B.points]), r"others\[1\] must consist"),
        (lambda: ec.Curve(2 * A.points, name="x", space="sphere"), "curve 'x' must consist"),
        (lambda: ec.Sphere([10, 20]), r"shape \(3,\).*from_degrees"),
        (lambda: ec.Sphere([0, 0, 0]), "finite and not zero"),
        (lambda: ec.Sphere.from_degrees([0, 1], [0, 91]), "latitude .* got 91.0 at sample 1"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
