"""Times the main calls and commands on every kind and size of input.

A sweep skips the sizes that would take more than a few seconds, extrapolating from the last one.
"""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import elasticurve as ec
from reference import compute_alignment_cost, compute_srv
from survey import KINDS, SHAPE, SIZES, Case, compute_srv_variance, make_curves, measure_case
from workloads import compute_fdasrsf_distance, make_smooth_curves


def check_distance(distance, a, b, method="exact", **options):
    """The distance is the cost of a valid path and, if exact, at most the unwarped distance."""
    alignment = ec.align(a, b, method=method, **options)
    cost = compute_alignment_cost(alignment, a, b, **options)
    assert distance**2 == pytest.approx(cost, rel=1e-6, abs=1e-9)
    if method == "exact":
        assert distance <= ec.distance(a, b, method="none", **options) + 1e-6


@pytest.mark.parametrize("texture", ["smooth", "noisy", "pixelated", "unequal", "shifted_copy"])
@pytest.mark.parametrize("method", ["exact", "dp", "resnet", "none"])
@pytest.mark.parametrize("kind", KINDS)
def test_distance(run_size_sweep, kind, method, texture):
    options = {"method": method, **KINDS[kind][1]}

    def make_case(point_count):
        pair = make_curves(kind, texture, 2, point_count)

        def check_result(distance):
            check_distance(distance, *pair, **options)
            if texture == "shifted_copy":
                assert distance < 1e-4

        return Case(lambda: ec.distance(*map(ec.Curve, pair), **options), check_result)

    run_size_sweep(make_case)


def check_peer_distance(distance, exact_distance):
    """Confirms that the peer solves the same problem. It is coarse at 10 points."""
    assert 0.5 < distance / exact_distance < 2


@pytest.mark.parametrize("kind", ["outlines", "plane", "space", "motions"])
def test_distance_by_fdasrsf(run_size_sweep, kind):
    options = {"ignore": "scale", **KINDS[kind][1]}

    def make_case(point_count):
        pair = make_curves(kind, "smooth", 2, point_count)
        return Case(
            lambda: compute_fdasrsf_distance(
                *pair, closed="closed" in options, rotation="rotation" in options["ignore"]
            ),
            lambda distance: check_peer_distance(distance, ec.distance(*pair, **options)),
        )

    make_case(SIZES[0]).run()  # Excludes the imports from the timing.
    run_size_sweep(make_case, SIZES[:3])


def test_distance_by_fdars(run_size_sweep):
    from fdars.alignment import elastic_self_distance_matrix

    def make_case(point_count):
        pair = np.array(make_curves("functions", "smooth", 2, point_count))[..., 0]
        return Case(
            lambda: elastic_self_distance_matrix(pair, np.linspace(0, 1, point_count)),
            lambda matrix: check_peer_distance(matrix[0, 1], ec.distance(*pair)),
        )

    run_size_sweep(make_case, SIZES[:3])


def check_warp(warp, curves, **options):
    assert len(warp) == len(curves[0]) and np.diff(warp).min() >= 0
    assert 0 < np.ptp(warp) <= 1 + 1e-12


def check_geodesic(steps, curves, closed=False, **options):
    """The end points have the lengths of the two curves."""
    for step, curve in (steps[0], curves[0]), (steps[-1], curves[1]):
        length, expected = (np.square(compute_srv(c, closed)).sum() for c in (step, curve))
        assert length == pytest.approx(expected, rel=1e-6)


def check_gradient(result, curves, ignore=(), **options):
    """Euler's identity: the distance is homogeneous of degree 1/2, or 0 if scale is ignored."""
    distance, *gradients = result
    derivative = sum(map(np.vdot, gradients, curves))
    assert distance > 0
    assert derivative == pytest.approx(0 if "scale" in ignore else distance / 2, abs=1e-6)


def check_mean(result, curves, **options):
    """The variance about the mean is below that about the first curve."""
    distances = ec.pairwise(curves[:1], curves, **options)
    if "scale" in options.get("ignore", ()):
        distances = 2 * np.arcsin(distances / 2)
    assert 0 < result.variance < np.mean(distances**2)


def check_pca(pca, curves, **options):
    """The scores are uncorrelated, and account for the whole variance."""
    correlations = np.corrcoef(pca.scores.T)
    assert_allclose(correlations, np.eye(len(correlations)), atol=1e-6)
    assert pca.explained.sum() == pytest.approx(1)


def check_srvt_round_trip(curve, curves, **options):
    points = curve.points.reshape(curves[0].shape)
    assert_allclose(points - points[0], curves[0] - curves[0][0], atol=1e-9)


def check_resample(curve, curves, **options):
    """The end points are unchanged, and no edge is longer than the uniform arc length step."""
    points = curve.points.reshape(curves[0].shape)
    lengths, input_lengths = (
        np.linalg.norm(np.diff(p, axis=0), axis=1) for p in (points, curves[0])
    )
    assert_allclose(points[[0, -1]], curves[0][[0, -1]], atol=1e-9)
    assert lengths.max() <= input_lengths.mean() * (1 + 1e-9)


CALLS = {
    "align": (lambda curves, **options: ec.align(*curves[:2], **options).warp(), check_warp),
    "geodesic": (lambda curves, **options: ec.geodesic(*curves[:2], **options), check_geodesic),
    "gradient": (lambda curves, **options: ec.gradient(*curves[:2], **options), check_gradient),
    "mean": (ec.mean, check_mean),
    "tangent_pca": (ec.statistics.tangent_pca, check_pca),
    "srvt": (lambda curves, **_: ec.inverse_srvt(ec.srvt(curves[0])), check_srvt_round_trip),
    "resample": (lambda curves, **_: ec.resample(curves[0], len(curves[0])), check_resample),
}


def bind_case(run, check, curves, kind):
    options = KINDS[kind][1]
    return Case(partial(run, curves, **options), partial(check, curves=curves, **options))


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("kind", KINDS)
def test_call(run_size_sweep, kind, call):
    run_size_sweep(lambda size: bind_case(*CALLS[call], make_curves(kind, "noisy", 5, size), kind))


def test_register(run_size_sweep):
    def make_case(point_count):
        functions = make_smooth_curves(20, point_count, 1, seed=31)[..., 0]

        def check_registration(result):
            assert compute_srv_variance(result.aligned) < 0.9 * compute_srv_variance(functions)

        return Case(lambda: ec.register(functions), check_registration)

    run_size_sweep(make_case)


def check_pairwise(matrix, curves, **options):
    assert np.array_equal(matrix, matrix.T)
    check_distance(matrix[0, -1], curves[0], curves[-1], **options)


def check_nearest(result, curves, **options):
    distances, indices = result
    row = ec.pairwise(curves[:1], curves[1:], **options)[0]
    assert (distances[0, 0], indices[0, 0]) == (row.min(), 1 + row.argmin())


def check_align_pairs(alignments, curves, **options):
    assert len(alignments) == len(curves)
    check_distance(alignments[0].distance, curves[0], curves[-1], **options)


BATCH_CALLS = {
    "pairwise": (ec.pairwise, check_pairwise),
    "nearest": (ec.nearest, check_nearest),
    "mean": (ec.mean, check_mean),
    "align_pairs": (
        lambda curves, **options: ec.align_pairs(curves, curves[::-1], **options),
        check_align_pairs,
    ),
}


@pytest.mark.parametrize("call", BATCH_CALLS)
@pytest.mark.parametrize("kind", KINDS)
def test_many_curves_of_100_points(run_size_sweep, kind, call):
    def make_case(count):
        return bind_case(*BATCH_CALLS[call], make_curves(kind, "noisy", count, 100), kind)

    run_size_sweep(make_case, (2, 20, 200, 2000))


def test_mds(run_size_sweep):
    def make_case(count):
        matrix = ec.pairwise(make_smooth_curves(count, 20, 1))

        def check_embedding(points):
            """Each column is an eigenvector of the Gram matrix, scaled by its root eigenvalue."""
            products = -(matrix**2) @ points / 2
            eigenvalues = np.square(points).sum(axis=0)
            assert eigenvalues.min() > 0
            assert_allclose((products - products.mean(axis=0)) / eigenvalues, points, atol=1e-6)

        return Case(lambda: ec.mds(matrix), check_embedding)

    run_size_sweep(make_case, (20, 200, 2000, 5000), 1)


# The library's equivalent of the array that each command writes.
COMMAND_OUTPUTS = {
    "distances": ec.pairwise,
    "align": lambda curves: np.hstack([ec.align(*curves).path, *ec.align(*curves).matched]),
    "geodesic": lambda curves: np.array(ec.geodesic(*curves)),
    "mean": lambda curves: ec.mean(curves).curve.points,
    "register": lambda curves: ec.register(curves).aligned,
    "nearest": lambda curves: np.stack(ec.nearest(curves), axis=-1),
}


@pytest.mark.parametrize("command", COMMAND_OUTPUTS)
def test_command(run_size_sweep, tmp_path, command):
    def make_case(point_count):
        functions = make_curves("functions", "noisy", 10, point_count)
        functions = functions[:2] if command in ("align", "geodesic") else functions
        paths = [tmp_path / f"{point_count}-{k}.csv" for k in range(len(functions))]
        for path, function in zip(paths, functions, strict=True):
            np.savetxt(path, function, header="x", comments="")
        output_path = tmp_path / "output.npy"
        arguments = [sys.executable, "-m", "elasticurve", command, *paths, "-o", output_path]

        def check_output(_):
            output = np.load(output_path)
            output = output[..., 1] if command == "register" else output
            expected = COMMAND_OUTPUTS[command](functions)
            assert_allclose(output.ravel(), expected.ravel(), atol=1e-9)

        return Case(
            lambda: subprocess.run(arguments, check=True, capture_output=True), check_output
        )

    run_size_sweep(make_case, cutoff_seconds=1)


def test_outlines_at_their_native_size(load_collection, report_metrics):
    curves, _ = load_collection("mpeg7")
    outlines = [curve for curve in curves if 1900 <= len(curve) <= 2200][::5][:8]
    options = {"closed": True, **SHAPE}
    cases = [
        Case(partial(ec.distance, a, b, **options), partial(check_distance, a=a, b=b, **options))
        for a, b in zip([outlines[-1], *outlines], outlines, strict=False)
    ]
    times = [measure_case(case) for case in cases]
    report_metrics(mean_seconds=np.mean(times), max_seconds=max(times))
