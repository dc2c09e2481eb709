"""The overhead of a call, of the traceback and of threads, and the memory for long curves."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.synthetic import synthetic_1
from workloads import make_random_walks, make_smooth_curves


def test_call(run_benchmark, report_metrics):
    a, b = make_random_walks(2, 2, 2)
    distances, seconds = run_benchmark(lambda: [ec.distance(a, b) for _ in range(10_000)])
    u, v = (edge / np.linalg.norm(edge) ** 0.5 for edge in (a[1] - a[0], b[1] - b[0]))
    assert distances[0] ** 2 == pytest.approx(u @ u + v @ v - 2 * max(u @ v, 0))
    report_metrics(whole_call_us=100 * seconds)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        synthetic_1(2, seed=0),
        make_random_walks(2, 10, 2),
        make_random_walks(2, 100, 2),
        make_random_walks(2, 1000, 2),
    ],
    ids=["functions", "10", "100", "1000"],
)
def test_align_against_distance(run_benchmark, measure_time, report_metrics, a, b):
    calls = range(1 + 200_000 // len(a) ** 2 * 10)
    alignments, align_seconds = run_benchmark(lambda: [ec.align(a, b).distance for _ in calls], 5)
    distances, distance_seconds = measure_time(lambda: [ec.distance(a, b) for _ in calls], 5)
    assert alignments == distances
    report_metrics(
        distance_us=1e6 * distance_seconds / len(calls), ratio=align_seconds / distance_seconds
    )


def test_two_workers(run_benchmark, measure_time, report_metrics):
    curves = make_smooth_curves(80, 100, 2)
    parallel_matrix, parallel_seconds = run_benchmark(lambda: ec.pairwise(curves, workers=2))
    serial_matrix, serial_seconds = measure_time(lambda: ec.pairwise(curves, workers=1), 3)
    assert np.array_equal(serial_matrix, parallel_matrix)
    report_metrics(ratio=serial_seconds / parallel_seconds)


def test_memory_for_10000_noisy_points(run_benchmark, report_metrics):
    script = (
        "import re, elasticurve as ec, workloads;"
        "assert ec.align(*workloads.make_random_walks(2, 10_000, 2)).distance > 0;"
        r"print(re.search(r'VmHWM:\s*(\d+)', open('/proc/self/status').read())[1])"
    )
    peak_kib, seconds = run_benchmark(
        lambda: subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent),
        1,
    )
    assert int(peak_kib) < 200 * 1024
    report_metrics(peak_mib=int(peak_kib) / 1024, seconds=seconds)
