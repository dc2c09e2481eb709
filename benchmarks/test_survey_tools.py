"""Times the estimators, the PyTorch loss, plots, file reading and motions across sizes."""

import io
import runpy
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import elasticurve as ec
from survey import KINDS, Case, compute_srv_variance, make_curves

MOTION_EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "motion_takes.py"))
CURVE_COUNTS = (20, 200, 2000)


def check_distances(matrix, curves, estimator):
    assert_allclose(matrix[0], ec.pairwise(curves[:1], curves)[0], atol=1e-12)


def check_classes(labels, curves, estimator):
    """Each training curve is its own nearest neighbour."""
    assert np.array_equal(labels, np.arange(len(curves)) % 2)


def check_clusters(labels, curves, estimator):
    distances = ec.pairwise(curves, estimator.cluster_centers_)
    assert len(set(labels)) == 3 and np.array_equal(labels, distances.argmin(axis=1))


def check_registration(aligned, curves, estimator):
    assert compute_srv_variance(aligned) < 0.9 * compute_srv_variance(curves)


def check_scores(scores, curves, estimator):
    assert_allclose(np.corrcoef(scores.T), np.eye(3), atol=0.1)


ESTIMATORS = {
    "ElasticDistances": ({}, check_distances),
    "ElasticNeighborsClassifier": ({}, check_classes),
    "ElasticKMeans": ({"n_clusters": 3, "random_state": 0}, check_clusters),
    "ElasticRegistration": ({}, check_registration),
    "TangentPCA": ({"n_components": 3}, check_scores),
    "FunctionPCA": ({"n_components": 3}, check_scores),
}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimator_on_many_functions(run_size_sweep, name):
    parameters, check = ESTIMATORS[name]
    estimator = getattr(ec.estimators, name)(**parameters)
    apply = estimator.predict if hasattr(estimator, "predict") else estimator.transform

    def make_case(count):
        curves = make_curves("functions", "noisy", count, 100)

        def fit_and_apply():
            estimator.fit(curves, np.arange(count) % 2)
            return apply(curves)

        return Case(fit_and_apply, partial(check, curves=curves, estimator=estimator))

    run_size_sweep(make_case, CURVE_COUNTS, 1)


@pytest.mark.parametrize("kind", KINDS)
def test_torch_loss(run_size_sweep, kind):
    torch, options = pytest.importorskip("torch"), KINDS[kind][1]

    def make_case(point_count):
        pair = make_curves(kind, "noisy", 2, point_count)
        a, b = (torch.tensor(curve, requires_grad=True) for curve in pair)

        def check_gradients(gradients):
            assert_allclose(gradients, ec.gradient(*pair, **options)[1:], rtol=1e-6, atol=1e-9)

        return Case(
            lambda: torch.autograd.grad(ec.torch.distance(a, b, **options), (a, b)), check_gradients
        )

    run_size_sweep(make_case)


def make_plot_case(plot, *arguments, min_point_count):
    """Checks that the plot has at least ``min_point_count`` finite vertices or pixels."""

    def render_figure():
        figure = Figure()
        ax = plot(*arguments, ax=figure.subplots())
        figure.savefig(io.BytesIO())
        return ax

    def check_axes(ax):
        arrays = [image.get_array() for image in ax.images]
        arrays += [line.get_xdata() for line in ax.lines]
        arrays += [path.vertices[:, 0] for group in ax.collections for path in group.get_paths()]
        arrays += [group.get_offsets()[:, 0] for group in ax.collections]
        assert sum(np.isfinite(array).sum() for array in arrays) >= min_point_count

    render_figure()  # Excludes the imports and font loading from the timing.
    return Case(render_figure, check_axes)


@pytest.mark.parametrize("name", ["heatmap", "dendrogram", "mds_map"])
def test_plot_of_many_curves(run_size_sweep, name):
    def make_case(count):
        curves = make_curves("plane", "noisy", count, 10)
        point_count = {"heatmap": count**2, "dendrogram": 4 * (count - 1), "mds_map": count}[name]
        plot = getattr(ec.plot, name)
        return make_plot_case(plot, ec.pairwise(curves), curves, min_point_count=point_count)

    run_size_sweep(make_case, CURVE_COUNTS, 2)


# The input of each plot, and the number of curves that it draws.
PLOTS = {
    "matching": (lambda curves: ec.align(*curves[:2], method="resnet"), 2),
    "warp": (lambda curves: ec.align(*curves[:2], method="resnet"), 1),
    "geodesic": (lambda curves: ec.geodesic(*curves[:2], method="none"), 7),
    "mean": (lambda curves: ec.mean(curves, method="none"), 5),
    "modes": (lambda curves: ec.statistics.tangent_pca(curves, method="none"), 5),
}


@pytest.mark.parametrize("name", PLOTS)
def test_plot(run_size_sweep, name):
    compute_input, curve_count = PLOTS[name]

    def make_case(size):
        result = compute_input(make_curves("plane", "noisy", 5, size))
        return make_plot_case(getattr(ec.plot, name), result, min_point_count=curve_count * size)

    run_size_sweep(make_case, cutoff_seconds=1)


@pytest.mark.parametrize("suffix", [".csv", ".npy"])
def test_read_100_files(run_size_sweep, tmp_path, suffix):
    def make_case(point_count):
        directory = tmp_path / str(point_count)
        directory.mkdir()
        curves = make_curves("plane", "noisy", 100, point_count)
        for k, curve in enumerate(curves):
            np.save(directory / f"{k}.npy", curve)
            np.savetxt(directory / f"{k}.csv", curve, "%.6g", ",", header="x,y", comments="")
        paths = [directory / f"{k}{suffix}" for k in range(len(curves))]
        return Case(lambda: ec.read(paths), lambda read: assert_allclose(read, curves, rtol=1e-5))

    run_size_sweep(make_case, cutoff_seconds=1)


def make_retime_case(a, b, path):
    def check_retimed(motion):
        assert_allclose(motion.t, b.t)
        assert_allclose(motion.points[[0, -1]], a.points[[0, -1]], atol=1e-9)

    return Case(lambda: ec.motion.retime(a, b), check_retimed)


def make_blend_case(a, b, path):
    def check_blend(motion):
        assert_allclose(motion.t, a.t, atol=1e-6)
        # The first 3 columns are the up vector, which is interpolated on the sphere.
        assert_allclose(motion.points[0, 3:], (a.points[0, 3:] + b.points[0, 3:]) / 2, atol=1e-9)

    return Case(lambda: ec.motion.blend(a, b), check_blend)


def make_round_trip_case(a, b, path):
    def write_and_read():
        ec.motion.write_bvh(a, path)
        return ec.read(path)[0]

    return Case(
        write_and_read, lambda motion: assert_allclose(motion.positions(), a.positions(), atol=1e-4)
    )


def make_poses_case(a, b, path):
    pose_count = 20
    return make_plot_case(ec.plot.poses, [a, b], min_point_count=pose_count * 2 * len(a.bones))


MOTION_CASES = {
    "retime": make_retime_case,
    "blend": make_blend_case,
    "write_and_read": make_round_trip_case,
    "poses": make_poses_case,
}


@pytest.mark.parametrize("name", MOTION_CASES)
def test_motion(run_size_sweep, tmp_path, name):
    def make_random_motion(frame_count, seed):
        channel_count = MOTION_EXAMPLE["make_gait"](2, 0, 0).shape[1]
        rows = np.random.default_rng(seed).normal(size=(frame_count, channel_count)).cumsum(axis=0)
        header = MOTION_EXAMPLE["format_hierarchy"]()
        header += f"MOTION\nFrames: {frame_count}\nFrame Time: 0.01"
        np.savetxt(tmp_path / "motion.bvh", rows, "%.4f", header=header, comments="")
        return ec.motion.read_motion(tmp_path / "motion.bvh")

    def make_case(frame_count):
        a, b = (make_random_motion(frame_count, seed) for seed in (0, 1))
        return MOTION_CASES[name](a, b, tmp_path / "output.bvh")

    run_size_sweep(make_case, cutoff_seconds=0.3)


def test_train_command(run_size_sweep, tmp_path):
    """With a twentieth of the default steps."""
    pytest.importorskip("torch")
    arguments = [sys.executable, "-m", "elasticurve", "train", "curves.npy", "--steps", "100"]
    arguments += ["--output", "model.safetensors"]

    def check_saved_model(_):
        assert ec.learn.load(tmp_path / "model.safetensors").held_out.relative_error < 0.1

    def make_case(count):
        np.save(tmp_path / "curves.npy", make_curves("plane", "noisy", count, 100))
        return Case(
            lambda: subprocess.run(arguments, cwd=tmp_path, check=True, capture_output=True),
            check_saved_model,
        )

    run_size_sweep(make_case, CURVE_COUNTS, 20)
