"""Matrices on disk and on a cluster. These take about five minutes on two cores."""

import math
import multiprocessing
import shutil
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import psutil
import pytest
import zarr
from distributed import Client, LocalCluster

import elasticurve as ec
from workloads import make_smooth_curves

STORED_COUNT, IN_MEMORY_COUNT, CLUSTER_COUNT = 20_000, 4_000, 400


def make_functions(count):
    """Functions of 90 samples, with enough noise that a pair takes about 2 µs of one core."""
    noise = np.random.default_rng(1).normal(scale=0.014, size=(count, 90))
    return make_smooth_curves(count, 90, 1)[..., 0] + noise


def write_matrix(count, path):
    """Returns the elapsed seconds, and the peak resident memory in megabytes."""
    curves = make_functions(count)
    start = time.perf_counter()
    ec.pairwise(curves, out=path)
    seconds = time.perf_counter() - start
    # The peak from getrusage would include the parent process's.
    with open("/proc/self/status") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    return seconds, peak * 1024 / 1e6


@pytest.mark.skipif(not psutil.LINUX, reason="reads /proc")
def test_functions_to_zarr(run_benchmark, measure_time, report_metrics, tmp_path):
    path, curves = tmp_path / "matrix.zarr", make_functions(STORED_COUNT)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        (seconds, megabytes), _ = run_benchmark(
            lambda: executor.submit(write_matrix, STORED_COUNT, path).result(), 1
        )
    corner, in_memory_seconds = measure_time(lambda: ec.pairwise(curves[:IN_MEMORY_COUNT]))
    stored = zarr.open_array(path, mode="r")
    np.testing.assert_array_equal(stored[:IN_MEMORY_COUNT, :IN_MEMORY_COUNT], corner)
    np.testing.assert_array_equal(stored[-3:], ec.pairwise(curves[-3:], curves))
    assert megabytes < 400  # The matrix has 3,200 MB.
    shutil.rmtree(path)  # Pytest would keep these gigabytes.
    pair_seconds = seconds / math.comb(STORED_COUNT, 2)
    report_metrics(
        seconds=seconds,
        peak_megabytes=megabytes,
        microseconds_per_pair=1e6 * pair_seconds,
        ratio_to_in_memory=pair_seconds / (in_memory_seconds / math.comb(IN_MEMORY_COUNT, 2)),
    )


def test_two_dask_workers_against_one(run_benchmark, measure_time, report_metrics):
    curves = make_smooth_curves(CLUSTER_COUNT, 100, 2)
    expected, local_seconds = measure_time(lambda: ec.pairwise(curves, workers=1))

    def measure_on_cluster(workers, measure):
        settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with (
            LocalCluster(n_workers=workers, threads_per_worker=1, **settings) as cluster,
            Client(cluster) as client,
        ):
            client.run(ec.pairwise, curves[:2])  # Excludes the imports from the timing.
            matrix, seconds = measure(lambda: ec.pairwise(curves, executor=client), 1)
        np.testing.assert_array_equal(matrix, expected)
        return seconds

    one_worker_seconds = measure_on_cluster(1, measure_time)
    two_worker_seconds = measure_on_cluster(2, run_benchmark)
    report_metrics(
        one_thread=local_seconds,
        one_worker=one_worker_seconds,
        two_workers=two_worker_seconds,
        speedup=one_worker_seconds / two_worker_seconds,
    )
