import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import elasticurve as ec
from elasticurve._datamodel.collection import CurveCollection
from landmark_reference import (
    make_marked_outlines,
    make_marked_walk,
    reverse_points,
    scan_planar_rotations,
    search_lattice_paths,
    sum_piece_distances,
)
from reference import compute_alignment_cost
from shapes import make_random_rotation, make_smooth_curve

A = ec.Curve([[0, 0], [1, 0], [1, 1], [3, 1]], landmarks=[1])
B = ec.Curve([[0, 0], [2, 1], [1, 2], [2, 4], [4, 3]], landmarks=[2])
ALL_POSES = ("rotation", "scale", "reflection", "direction")
IGNORED = [(), ("scale",), ("direction",), ("rotation",), ALL_POSES]


def test_distance_is_the_limit_of_lattice_paths():
    lattice_distance = search_lattice_paths(A, B, 4)
    assert 0.995 * lattice_distance < ec.distance(A, B) <= lattice_distance + 1e-12
    assert ec.distance(A.points, B.points) < 0.99 * ec.distance(A, B)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("method", ["exact", "dp", "none"])
def test_fixed_pose_equals_the_sum_over_pieces(closed, dim, method):
    for seed in range(4):
        a, b = (make_marked_walk(seed + 9 * k, 14 + 9 * k, dim, seed + 1, closed) for k in (0, 1))
        for ignore in (), ("scale",):
            actual = ec.distance(a, b, ignore=ignore, method=method, orient=False)
            expected = sum_piece_distances(a, b, None, bool(ignore), method)
            assert actual == pytest.approx(expected, rel=0.02 if method == "dp" else 1e-10)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_planar_rotation_is_proven_and_shared(closed, seed):
    a, b = (make_marked_walk(seed + 20 * k, 25 + k, 2, seed + 1, closed) for k in (0, 1))
    alignment = ec.align(a, b, ignore=("rotation", "scale"), orient=False)
    expected = scan_planar_rotations(a, b, unit_length=True)
    assert alignment.proven and alignment.lower_bound <= expected * (1 + 1e-12)
    assert alignment.distance == pytest.approx(expected, rel=2e-6)


@pytest.mark.parametrize("landmark", [0, 2, 38])
def test_planar_rotation_with_one_dominant_piece(landmark):
    a, b = (ec.Curve(make_smooth_curve(seed, 40), landmarks=[landmark]) for seed in (landmark, 7))
    alignment = ec.align(a, b, ignore="rotation")
    assert alignment.proven
    assert alignment.distance == pytest.approx(scan_planar_rotations(a, b), rel=2e-6)


def test_spatial_rotation_attains_its_proven_bound():
    a, b = (make_marked_walk(seed, 10, 3) for seed in (1, 2))
    proven = ec.align(a, b, ignore="rotation", method=ec.Exact(tolerance=0.01))
    assert 0.99 * proven.distance <= proven.lower_bound <= proven.distance
    assert proven.lower_bound <= ec.distance(a, b, ignore="rotation") <= 1.001 * proven.distance
    for seed in range(20):
        assert sum_piece_distances(a, b, make_random_rotation(seed, 3)) >= proven.lower_bound


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 999),
    st.integers(1, 4),
    st.integers(1, 3),
    st.booleans(),
    st.sampled_from(IGNORED),
    st.sampled_from([0.0, 0.5]),
    st.sampled_from(["exact", "dp", "none"]),
)
def test_alignment_passes_through_landmarks(seed, count, dim, closed, ignore, penalty, method):
    a, b = (make_marked_walk(seed + k, 6 + 3 * k, dim, count, closed) for k in (0, 1))
    b = reverse_points(b) if seed % 2 else b
    options = {"ignore": ignore, "penalty": penalty, "method": method}
    alignment = ec.align(a, b, **options)
    assert alignment.distance == ec.distance(a, b, **options) == ec.distance(b, a, **options)
    cost = compute_alignment_cost(alignment, a.points, b.points, closed, ignore, penalty)
    assert cost == pytest.approx(alignment.distance**2, rel=1e-9)
    matched_a, matched_b = (points[alignment.landmark_rows] for points in alignment.matched)
    landmarks_b = b.landmarks[::-1] if alignment.reversed and not closed else b.landmarks
    assert_allclose(matched_a, a[a.landmarks].reshape(count, dim), atol=1e-12)
    assert_allclose(
        matched_b, b[landmarks_b].reshape(count, dim) @ alignment.rotation.T, atol=1e-12
    )
    times_a, times_b = a.t[a.landmarks], b.t[landmarks_b]
    errors = np.r_[alignment.warp(times_a) - times_b, alignment.inverse_warp(times_b) - times_a]
    assert_allclose(errors, np.round(errors) * closed, atol=1e-12)
    warp = alignment.warp()
    assert (np.diff(-warp if alignment.reversed else warp) >= -1e-12).all()
    if "scale" in ignore and penalty == 0:
        assert 2 * np.sin(alignment.angle / 2) == pytest.approx(alignment.distance)


@pytest.mark.parametrize("ignore", IGNORED)
@pytest.mark.parametrize("closed", [False, True])
def test_metric_laws(closed, ignore):
    curves = [make_marked_walk(seed, 9 + seed, 2, 3, closed) for seed in range(6)]
    matrix = ec.pairwise(curves, curves, ignore=ignore, workers=1)
    assert_array_equal(matrix, matrix.T)
    assert not matrix.diagonal().any()
    assert (matrix[:, None] <= (matrix[:, :, None] + matrix[None]) * (1 + 2e-6)).all()


@pytest.mark.parametrize("dim", [2, 3, 4])
@pytest.mark.parametrize("landmark_count", [1, 3])
def test_copies_in_other_poses_have_zero_distance(dim, landmark_count):
    a = make_marked_walk(3, 15, dim, landmark_count, closed=True)
    points = np.roll(3 * a.points * np.r_[-1, np.ones(dim - 1)], 4, axis=0)
    points = points @ make_random_rotation(1, dim).T
    b = reverse_points(ec.Curve(points, closed=True, landmarks=(a.landmarks + 4) % 15))
    assert ec.distance(a, b, ignore=ALL_POSES) < 1e-7


@pytest.mark.parametrize("landmark_count", [1, 2, 3])
def test_outline_traced_in_the_other_direction_is_the_same_shape(landmark_count):
    (outline,) = make_marked_outlines(1)
    a = ec.Curve(outline.points, closed=True, landmarks=outline.landmarks[:landmark_count])
    assert ec.distance(a, reverse_points(a)) < 1e-7
    assert ec.pairwise([a, reverse_points(a)], workers=1)[0, 1] < 1e-7


def test_landmarks_hold_inside_a_plateau():
    a, b = (
        ec.Curve([0, 1, 1, 1, 1, 0], landmarks=[1, 2]),
        ec.Curve([0, 1, 1, 1, 0], landmarks=[2, 3]),
    )
    alignment = ec.align(a, b)
    assert alignment.distance == 0
    assert_array_equal(alignment.path[alignment.landmark_rows], [[1, 2], [2, 3]])


@pytest.mark.parametrize("ignore", IGNORED)
def test_collections_agree_with_pairs(ignore):
    curves = make_marked_outlines(14)
    curves[3] = reverse_points(curves[3])
    matrix = ec.pairwise(curves, ignore=ignore, workers=1)
    alignments = ec.align_pairs(curves[:1], curves, ignore=ignore, workers=1)
    assert_array_equal([each.distance for each in alignments], matrix[0])
    assert ec.distance(curves[3], curves[5], ignore=ignore) == matrix[3, 5]
    np.fill_diagonal(matrix, np.inf)
    distances, indices = ec.nearest(curves, k=2, ignore=ignore, workers=1)
    assert_array_equal(indices, np.argsort(matrix, kind="stable")[:, :2])
    assert_array_equal(distances, np.sort(matrix)[:, :2])


def test_executors_and_stores_keep_landmarks(tmp_path):
    curves, path = make_marked_outlines(5), tmp_path / "matrix.zarr"
    expected = ec.pairwise(curves, workers=1)
    with ThreadPoolExecutor(1) as executor:
        assert_array_equal(ec.pairwise(curves, executor=executor, tile=2), expected)
    collection = pickle.loads(pickle.dumps(CurveCollection(curves).to_host()))
    assert_array_equal(ec.pairwise(collection.curves, closed=True, workers=1), expected)
    assert_array_equal(pickle.loads(pickle.dumps(curves[1])).landmarks, curves[1].landmarks)
    pytest.importorskip("zarr")
    with pytest.raises(ValueError, match='landmarks are not supported by device="cuda"'):
        ec.pairwise(curves, out=path, device="cuda")
    assert not path.exists()
    assert_array_equal(ec.pairwise(curves, out=path, tile=2, workers=1)[:], expected)
    curves[0] = ec.Curve(curves[0].points, closed=True, landmarks=[9, 16, 0])
    with pytest.raises(FileExistsError):
        ec.pairwise(curves, out=path, tile=2, workers=1)


@pytest.mark.parametrize("closed", [False, True])
def test_gradient_matches_finite_differences(closed):
    a, b = (make_marked_walk(seed, 9, 2, 3, closed) for seed in (4, 5))
    step, options = 1e-6 * np.random.default_rng(0).normal(size=(9, 2)), {"ignore": "scale"}
    plus, minus = (
        ec.distance(a, ec.Curve(b + x, closed=closed, landmarks=b.landmarks), **options)
        for x in (step, -step)
    )
    assert np.vdot(ec.gradient(a, b, **options).b, step) == pytest.approx((plus - minus) / 2, 1e-4)


def test_sphere_keeps_landmarks():
    planar = [make_marked_walk(seed) for seed in range(3)]
    tracks = [
        ec.Curve(ec.Sphere.from_degrees(*c.points.T / 100), space="sphere", landmarks=c.landmarks)
        for c in planar
    ]
    scale = np.sqrt(np.radians(0.01))
    assert ec.distance(*tracks[:2]) == pytest.approx(scale * ec.distance(*planar[:2]), rel=1e-4)
    assert_allclose(ec.pairwise(tracks, workers=1), scale * ec.pairwise(planar, workers=1), 1e-4)
    for result in ec.geodesic(*tracks[:2])[0], ec.resample(tracks[0], 30):
        assert_allclose(result[result.landmarks], tracks[0][tracks[0].landmarks], atol=1e-12)
    assert len(ec.mean(tracks, workers=1).curve.landmarks) == 2


def test_descending_times_reverse_the_landmarks():
    curve = ec.Curve([5, 6, 7, 8], t=[3, 2, 1, 0], landmarks=[0, 1])
    assert_array_equal(curve[curve.landmarks], [6, 5])


@pytest.mark.parametrize(
    ("landmarks", "closed", "error", "message"),
    [
        ([5], False, ValueError, "from 0 to 4"),
        ([-1], True, ValueError, "from 0 to 4"),
        ([10**30], False, ValueError, "from 0 to 4"),
        ([2, 1], False, ValueError, "strictly increase"),
        ([1, 1], True, ValueError, "distinct"),
        ([0, 2, 1, 3], True, ValueError, "cyclic order"),
        ([1.5], False, TypeError, "integer"),
        ([True], False, TypeError, "integer"),
        (2, False, TypeError, "sequence"),
    ],
)
def test_invalid_landmarks_are_rejected(landmarks, closed, error, message):
    with pytest.raises(error, match=message):
        ec.Curve(B.points, closed=closed, landmarks=landmarks)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ec.distance(A, B.points),
        lambda: ec.distance(A.points, B),
        lambda: ec.pairwise([A.points, B]),
        lambda: ec.nearest([A], [ec.Curve(B.points, landmarks=[1, 2])]),
        lambda: ec.distance(A, B, method="resnet"),
        lambda: ec.distance(A, B, method="learned"),
        lambda: ec.pairwise([A, B], device="cuda"),
        lambda: ec.align_pairs([A], [B], device="cuda"),
        lambda: ec.mean([A, B], device="cuda"),
        lambda: ec.mean([A, B], start=A.points),
        lambda: ec.register([A, B], max_shift=0.1),
        lambda: ec.register([A, B.points]),
        lambda: ec.register([A.points, B.points]).transform([A]),
        lambda: ec.register([A, B]).transform([A.points]),
    ],
)
def test_unsupported_combinations_name_the_landmarks(call):
    with pytest.raises(ValueError, match="landmarks"):
        call()
