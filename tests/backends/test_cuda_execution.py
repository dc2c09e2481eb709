"""Tiles, output files, progress, cancellation and device errors."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import elasticurve as ec
import host_cupy
from cuda_checks import MIXED, check_matrix
from elasticurve._backends.cuda import comparison as comparison_module
from elasticurve._backends.cuda import device as device_module
from elasticurve._backends.selection import select_backend
from elasticurve._datamodel.collection import CurveCollection
from elasticurve._datamodel.options import ComparisonOptions, ExecutionOptions
from elasticurve.cli import main
from elasticurve.cli.background import consume_in_background
from shapes import make_random_walk

WALKS = np.array([make_random_walk(seed, 12) for seed in range(9)])


@pytest.fixture
def emulated_device(cupy, dispatch):
    if cupy is not host_cupy:
        pytest.skip("needs the emulation")
    return dispatch.kernels.emulated_device


@pytest.fixture
def distances_command(tmp_path):
    np.save(tmp_path / "walks.npy", WALKS)
    return ["distances", str(tmp_path / "walks.npy"), "--device", "cuda", "--tile", "4"]


@pytest.mark.parametrize("others", [None, MIXED[1:6]])
def test_tiles_give_the_same_matrix(dispatch, others):
    whole = check_matrix(MIXED, others)
    dispatch.reset()
    np.testing.assert_allclose(ec.pairwise(MIXED, others, device="cuda", tile=3), whole, 1e-14)
    assert dispatch.launch_counts["prepare"] == 1 + (others is not None)
    assert dispatch.launch_counts["bound"] >= 5


def test_transfers_overlap_with_the_next_tile(cupy, monkeypatch):
    """The first transfer ends only after the second tile has started, so a serial loop fails."""
    tile_starts = threading.Semaphore(0)
    compute, download = (
        comparison_module.Comparison.compute_tile,
        device_module.Device.download_pinned,
    )
    overlaps = []

    def signal_and_compute(*arguments):
        tile_starts.release()
        return compute(*arguments)

    def wait_and_download(device, array):
        if not overlaps:
            overlaps.append(None)
            overlaps[0] = tile_starts.acquire(timeout=30) and tile_starts.acquire(timeout=30)
        return download(device, array)

    monkeypatch.setattr(comparison_module.Comparison, "compute_tile", signal_and_compute)
    monkeypatch.setattr(device_module.Device, "download_pinned", wait_and_download)
    np.testing.assert_allclose(ec.pairwise(WALKS, device="cuda", tile=4), ec.pairwise(WALKS))
    assert overlaps[0]


def test_store_resumes_with_one_upload(dispatch, tmp_path):
    pytest.importorskip("zarr")
    path = tmp_path / "matrix.zarr"
    ec.pairwise(WALKS, device="cuda", out=path, tile=4)
    (path / "0" / "1").unlink()
    (path / "1" / "1").unlink()
    dispatch.reset()
    matrix = ec.pairwise(WALKS, device="cuda", out=path)
    np.testing.assert_allclose(matrix[:], ec.pairwise(WALKS), rtol=1e-10)
    assert (dispatch.launch_counts["prepare"], dispatch.launch_counts["bound"]) == (1, 2)


@pytest.mark.parametrize("suffix", [".csv", ".npy"])
def test_command_writes_the_cpus_matrix(dispatch, distances_command, tmp_path, suffix):
    path = tmp_path / f"matrix{suffix}"
    assert not main([*distances_command, "--output", str(path)])
    if suffix == ".csv":
        matrix = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(1, 10), encoding="utf-8")
    else:
        matrix = np.load(path)
    np.testing.assert_allclose(matrix, ec.pairwise(WALKS), rtol=1e-10)
    assert dispatch.launch_counts["exact_sweep"] == 5


def test_failed_command_keeps_the_old_output(
    cupy, distances_command, tmp_path, monkeypatch, capsys
):
    compute = comparison_module.Comparison.compute_tile

    def fail_in_the_last_rows(comparison, tile, *arguments):
        if tile.rows.start == 8:
            raise RuntimeError("CUDA error in the last tile")
        return compute(comparison, tile, *arguments)

    monkeypatch.setattr(comparison_module.Comparison, "compute_tile", fail_in_the_last_rows)
    path = tmp_path / "matrix.csv"
    path.write_text("old")
    assert main([*distances_command, "--output", str(path)])
    assert "CUDA error in the last tile" in capsys.readouterr().err
    assert path.read_text() == "old"
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["matrix.csv", "walks.npy"]


def test_background_consumer_runs_before_the_last_item_and_raises():
    received = threading.Event()

    def consume_items(items):
        next(items)
        received.set()
        raise OSError("disk full")

    with (
        pytest.raises(OSError, match="disk full"),
        consume_in_background(consume_items) as add_items,
    ):
        add_items([1])
        assert received.wait(30)


def test_progress_counts_deferred_pairs_once(dispatch):
    dispatch.set_parameters(windows_per_edge=0.1)
    counts = []
    comparison = ComparisonOptions.from_keywords({}, closed=False)
    backend = select_backend(comparison, ExecutionOptions(device="cuda", tile=3))
    backend.compute_matrix(CurveCollection(MIXED), None, counts.append)
    assert dispatch.deferred_pair_count > 0
    assert counts == sorted(counts) and counts[-1] == 21


@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        ("prepare", {}),
        ("bound", {}),
        ("exact_sweep", {}),
        ("traceback", {}),
        ("dp", {"method": "dp"}),
        ("general", {"method": "none"}),
    ],
)
def test_device_error_raises(emulated_device, kernel, options):
    emulated_device.failing_kernel = kernel
    with pytest.raises(RuntimeError, match=f"CUDA error injected into the kernel {kernel}"):
        ec.pairwise(WALKS, device="cuda", **options)
    check_matrix(WALKS[:3], **options)


def test_illegal_address_raises(cupy):
    """In another process, since such an error ends all use of the GPU."""
    if cupy is host_cupy:
        pytest.skip("needs a GPU")
    script = (
        "import numpy as np, elasticurve as ec\n"
        "from elasticurve._backends.cuda import comparison\n"
        "comparison.get_address = lambda array: 8\n"
        "ec.pairwise(np.random.rand(4, 9, 2), np.random.rand(4, 9, 2), device='cuda')"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert b"RuntimeError: CUDA error cudaErrorIllegalAddress" in result.stderr


@pytest.mark.parametrize("options", [{}, {"method": ec.DP(subdivide=False)}, {"method": ec.DP(8)}])
def test_interrupt_cancels_the_call(cupy, dispatch, options):
    """The whole job would take minutes."""
    count, length = (300, 100) if cupy is host_cupy else (4000, 1000)
    curves = np.random.default_rng(0).normal(size=(count, length, 2)).cumsum(axis=1)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        ec.pairwise(curves, device="cuda", **options)
    check_matrix(WALKS[:3], **options)


@pytest.mark.parametrize(("method", "kernel"), [("exact", "bound"), ("dp", "dp")])
def test_queued_kernels_exit_after_cancellation(emulated_device, dispatch, method, kernel):
    """An error in the first batch cancels the batches that are queued on other streams."""
    dispatch.set_parameters(exact_waves=0, dp_waves=1 / 8, dp_min_lanes=32)
    emulated_device.failing_kernel, emulated_device.lane_usage = kernel, {}
    with pytest.raises(RuntimeError, match="CUDA error"):
        ec.pairwise(WALKS, device="cuda", method=method)
    assert dispatch.launch_counts[kernel] > 1
    assert emulated_device.lane_usage[kernel].active == 0
