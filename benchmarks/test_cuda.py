"""Whole calls on a GPU, transfers included, beside all the host's cores."""

import os
import signal
import threading
import time

import numpy as np
import pytest

import elasticurve as ec
from cuda_workloads import WORKLOADS, OutlineCommand, generate_outlines
from workloads import make_smooth_curves


@pytest.mark.parametrize("name", WORKLOADS)
def test_pairwise(cupy, load_collection, run_benchmark, measure_time, report_metrics, name):
    workload = WORKLOADS[name]
    curves, options = workload.generate(load_collection), workload.options
    _, first_seconds = measure_time(lambda: ec.pairwise(curves, device="cuda", **options))
    matrix, seconds = run_benchmark(lambda: ec.pairwise(curves, device="cuda", **options), 2)
    first_rows = curves[: len(curves) // 32]
    rows, host_seconds = measure_time(lambda: ec.pairwise(first_rows, curves, **options), 2)
    errors = np.abs(matrix[: len(rows)] - rows) / np.maximum(rows, 1e-12)
    # A pose search may end in another local optimum.
    assert np.quantile(errors, 0.9 if "closed" in options else 1) <= workload.tolerance
    rate = len(curves) * (len(curves) - 1) / 2 / seconds
    report_metrics(
        pairs_per_second=rate,
        times_host=rate * host_seconds / rows.size,
        max_error=errors.max(),
        seconds=seconds,
        first_call_seconds=first_seconds,
    )


@pytest.mark.parametrize("method", ["exact", "dp"])
def test_latency_of_64_alignments(cupy, load_collection, run_benchmark, report_metrics, method):
    outlines = generate_outlines(load_collection, 1024, 100).reshape(8, 2, 64, 100, 2)
    options = {"method": method, "ignore": "scale"}
    times = []
    for curves, others in outlines:
        arrays = cupy.asarray(curves), cupy.asarray(others)
        for _ in range(3):
            start = time.perf_counter()
            found = ec.align_pairs(*arrays, device="cuda", **options)
            seconds = time.perf_counter() - start
        times.append(seconds)
        expected = [one.distance for one in ec.align_pairs(curves, others, **options)]
        tolerance = 1e-10 if method == "exact" else 1e-5
        assert [one.distance for one in found] == pytest.approx(expected, rel=tolerance)
    run_benchmark(lambda: ec.align_pairs(*arrays, device="cuda", **options))
    report_metrics(median_ms=1e3 * np.median(times), max_ms=1e3 * max(times))


def test_command_on_mpeg7(
    cupy, load_collection, run_benchmark, measure_time, report_metrics, tmp_path
):
    command = OutlineCommand(load_collection("mpeg7")[0], tmp_path)
    _, seconds = run_benchmark(lambda: command.run("cuda"), 2)
    _, host_seconds = measure_time(lambda: command.run("cpu"))
    found, expected = command.read_matrix("cuda"), command.read_matrix("cpu")
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-12)
    report_metrics(
        seconds=seconds, host_seconds=host_seconds, max_error=np.abs(found - expected).max()
    )


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "dp"}, {"closed": True, "ignore": "rotation"}, {"method": "resnet"}],
    ids=["exact", "dp", "closed", "resnet"],
)
def test_time_to_cancel(cupy, run_benchmark, report_metrics, options):
    curves = np.random.default_rng(0).normal(size=(2000, 1000, 2)).cumsum(axis=1)
    signal_times = []

    def send_interrupt():
        signal_times.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    def measure_delay():
        threading.Timer(0.4, send_interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            ec.pairwise(curves, device="cuda", **options)
        return time.perf_counter() - signal_times[0]

    delay, _ = run_benchmark(measure_delay, 1)
    assert delay < 0.5
    report_metrics(ms=1e3 * delay)


@pytest.mark.parametrize("layer", ["pointwise", "dense"])
def test_resnet_on_4096_pairs(cupy, layer, run_benchmark, measure_time, report_metrics):
    """The targets are 30 times PyTorch with pointwise layers, and 5 times with dense."""
    pytest.importorskip("torch")
    from resnet_peer import compare_with_pytorch

    curves, others = (make_smooth_curves(4096, 50, 3, seed) for seed in (0, 1))
    compare_with_pytorch(curves, others, layer, "cuda", run_benchmark, measure_time, report_metrics)


def make_transform_inputs(cupy, operation, curve_count, point_count, dtype):
    """Helices, and the times or the warp of each if the operation takes them."""
    t = cupy.linspace(0, 1, point_count)
    angles = t * point_count / 10
    helix = cupy.stack([cupy.cos(angles), cupy.sin(angles), cupy.sin(angles / 7)], axis=1)
    curves = cupy.tile(helix.astype(dtype), (curve_count, 1, 1))
    if operation == "srvt":
        return (curves,)
    return curves, cupy.tile((t * (0.8 + 0.2 * t)).astype(dtype), (curve_count, 1))


def check_transform(operation, inputs, result):
    """Compares 8 rows from the middle of the last curve with NumPy."""
    edge_count, first_row = inputs[0].shape[1] - 1, inputs[0].shape[1] // 2
    actual = result[-1, first_row : first_row + 8].get()
    if operation == "srvt":
        positions = first_row + np.arange(9.0)
    else:
        positions = inputs[1][-1, first_row : first_row + 9].get().astype(float) * edge_count
    first, end = int(positions[0]), int(positions[-1]) + 2
    values = inputs[0][-1, first:end].get().astype(float)
    if operation != "interpolate":  # The integral of the SRV.
        edges = np.diff(values, axis=0, prepend=values[:1] - 1)
        values = np.cumsum(edges / np.sqrt(np.linalg.norm(edges, axis=1, keepdims=True)), axis=0)
    expected = np.stack([np.interp(positions, np.arange(first, end), x) for x in values.T], axis=1)
    if operation != "interpolate":
        widths = np.maximum(np.diff(positions), 1e-300)[:, None]
        expected = np.diff(expected, axis=0) * np.sqrt(edge_count / widths)
    np.testing.assert_allclose(actual, expected[:8], atol=1e-5 * np.abs(expected).max())


TRANSFORMS = ["srvt", "interpolate", "apply_warp"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(100_000, 1000), (1, 100_000_000)], ids=["many", "one"])
@pytest.mark.parametrize("operation", TRANSFORMS)
def test_share_of_copy_bandwidth(
    cupy, run_benchmark, measure_time, report_metrics, operation, shape, dtype
):
    """The target is 70%."""
    inputs = make_transform_inputs(cupy, operation, *shape, dtype)
    curves = inputs[0]
    result, seconds = run_benchmark(lambda: getattr(ec.cuda, operation)(*inputs), 5)
    _, copy_seconds = measure_time(lambda: (curves.copy(), cupy.cuda.Device().synchronize()), 5)
    check_transform(operation, inputs, result)
    moved = result.nbytes + sum(array.nbytes for array in inputs)
    report_metrics(percent=100 * (moved / seconds) / (2 * curves.nbytes / copy_seconds))


@pytest.mark.parametrize("operation", TRANSFORMS)
def test_latency_of_64_transforms(cupy, run_benchmark, report_metrics, operation):
    """The target is 100 microseconds."""
    inputs = make_transform_inputs(cupy, operation, 64, 100, np.float32)
    transform = getattr(ec.cuda, operation)
    result, seconds = run_benchmark(lambda: transform(*inputs), 200)
    check_transform(operation, inputs, result)
    report_metrics(microseconds=1e6 * seconds)


def test_loss_of_64_tensors(cupy, load_collection, run_benchmark, measure_time, report_metrics):
    torch = pytest.importorskip("torch")
    outlines = generate_outlines(load_collection, 128, 100).reshape(2, 64, 100, 2)

    def compute_gradient(curves, others):
        loss = ec.torch.paired_distances(curves.requires_grad_(), others, ignore="scale").sum()
        (gradient,) = torch.autograd.grad(loss, curves)
        torch.cuda.synchronize()
        return gradient

    tensors = [torch.tensor(side, device="cuda") for side in outlines]
    gradient, seconds = run_benchmark(lambda: compute_gradient(*tensors), 5)
    _, alignment_seconds = measure_time(
        lambda: ec.align_pairs(*tensors, device="cuda", ignore="scale"), 5
    )
    assert gradient.is_cuda
    expected = compute_gradient(*map(torch.tensor, outlines))
    np.testing.assert_allclose(gradient.cpu(), expected, atol=1e-7)
    report_metrics(ms=1e3 * seconds, times_align_pairs=seconds / alignment_seconds)


@pytest.mark.parametrize("name", ["exact_100", "other_closed_100"])
def test_nearest(cupy, load_collection, run_benchmark, measure_time, report_metrics, name):
    workload = WORKLOADS[name]
    curves = workload.generate(load_collection, count=400 if "closed" in name else 1200)
    options = {"device": "cuda", **workload.options}
    (distances, _), seconds = run_benchmark(lambda: ec.nearest(curves, k=3, **options), 1)
    matrix, matrix_seconds = measure_time(lambda: ec.pairwise(curves, **options))
    np.testing.assert_allclose(distances, np.sort(matrix)[:, 1:4], rtol=workload.tolerance)
    report_metrics(seconds=seconds, times_pairwise=matrix_seconds / seconds)
