"""The exact solver on inputs that differ in kind from outlines, each beside its reference."""

import subprocess
import sys

import numpy as np
import pytest

import elasticurve as ec

UNPRUNED = ec.Exact(prune=False)


def make_noisy_functions(kind, count=16, sample_count=300):
    random = np.random.default_rng(2027)
    noise = random.normal(size=(count, sample_count))
    if kind == "walk":
        return noise.cumsum(axis=1)
    t = np.linspace(0, 1, sample_count) ** random.uniform(0.7, 1.4, (count, 1))
    waves = np.sin(random.uniform(4, 25, (count, 1)) * t + random.uniform(0, 6, (count, 1)))
    return {"white": noise, "weak": waves + 0.02 * noise, "strong": waves + 0.2 * noise}[kind]


def count_pairs(curves):
    return len(curves) * (len(curves) - 1) / 2


@pytest.mark.parametrize("kind", ["weak", "strong", "white", "walk"])
def test_noisy_functions(run_benchmark, measure_time, report_metrics, kind):
    from dtaidistance import dtw

    functions = make_noisy_functions(kind)
    matrix, seconds = run_benchmark(lambda: ec.pairwise(functions, workers=1))
    peer_matrix, peer_seconds = measure_time(
        lambda: dtw.distance_matrix_fast(functions, use_pruning=False, parallel=False), 3
    )
    expected = ec.pairwise(functions[:5], method=UNPRUNED, workers=1)
    np.testing.assert_allclose(matrix[:5, :5], expected, atol=1e-10)
    assert peer_matrix[0, 1] == pytest.approx(dtw.distance_fast(*functions[:2]))
    report_metrics(
        ms=1e3 * seconds / count_pairs(functions),
        peer_ms=1e3 * peer_seconds / count_pairs(functions),
        time_ratio=seconds / peer_seconds,
    )


@pytest.mark.parametrize("penalty", [0.1, 1, 10])
def test_functions_with_a_penalty(
    data_directory, run_benchmark, measure_time, report_metrics, penalty
):
    """The functions are from the test set of GunPoint, in the UCR archive."""
    functions = np.loadtxt(data_directory / "files/ucr/GunPoint_TEST.tsv")[:20, 1:]
    matrix, seconds = run_benchmark(lambda: ec.pairwise(functions, penalty=penalty, workers=1))
    _, unpenalized_seconds = measure_time(lambda: ec.pairwise(functions, workers=1), 3)
    expected = ec.pairwise(functions[:5], penalty=penalty, method=UNPRUNED, workers=1)
    np.testing.assert_allclose(matrix[:5, :5], expected, atol=1e-10)
    report_metrics(
        ms=1e3 * seconds / count_pairs(functions), time_ratio=seconds / unpenalized_seconds
    )


PAIR_SCRIPT = """
import re, sys, time
import numpy as np
import elasticurve as ec

kind, *counts = sys.argv[1:]
s, t = (np.linspace(0, 1, int(count)) for count in counts)
a, b = np.c_[s, np.sin(7 * s)], np.c_[t**1.2, 0.8 * np.sin(6 * t**1.2)]
if kind == "walk":
    a, b = (np.random.default_rng(k).normal(size=c.shape).cumsum(0) for k, c in enumerate((a, b)))
start = time.perf_counter()
distance = ec.distance(a, b)
seconds = time.perf_counter() - start
peak_kibibytes = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(seconds, peak_kibibytes / 1024, distance, ec.distance(a[::-1], b[::-1]))
"""


def measure_pair(kind, count_a, count_b):
    """The seconds and the peak MiB of a new process that computes one distance."""
    command = [sys.executable, "-c", PAIR_SCRIPT, kind, str(count_a), str(count_b)]
    seconds, mebibytes, *distances = map(float, subprocess.check_output(command).split())
    assert distances[0] == pytest.approx(distances[1], rel=1e-8)
    return seconds, mebibytes


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("kind", ["smooth", "walk"])
def test_unequal_point_counts(run_benchmark, report_metrics, kind):
    (seconds, mebibytes), _ = run_benchmark(lambda: measure_pair(kind, 100, 400_000), 1)
    square_seconds, square_mebibytes = measure_pair(kind, 6325, 6325)
    report_metrics(
        seconds=seconds,
        mebibytes=mebibytes,
        time_ratio=seconds / square_seconds,
        memory_ratio=mebibytes / square_mebibytes,
    )


@pytest.mark.parametrize(
    ("n", "m", "exponent"), [(100, 100, 1), (40, 100, 1), (40, 1000, 1), (100, 100, 3)]
)
def test_dp_error_by_sampling(sample_collection, run_benchmark, report_metrics, n, m, exponent):
    """The points of the second curves are at arc lengths s ** exponent, for uniform s."""
    outlines = [ec.resample(curve, 5000).points for curve in sample_collection("leaves_kew", 12)]
    curves, others = (
        [
            outline[np.round(4999 * np.linspace(0, 1, count) ** power).astype(int)]
            for outline in part
        ]
        for part, count, power in ((outlines[:6], n, 1), (outlines[6:], m, exponent))
    )
    exact = ec.pairwise(curves, others, ignore="scale", workers=1)
    matrix, _ = run_benchmark(
        lambda: ec.pairwise(curves, others, ignore="scale", method="dp", workers=1), 1
    )
    plain = ec.pairwise(curves, others, ignore="scale", method=ec.DP(subdivide=False), workers=1)
    assert np.all(matrix >= exact - 1e-12)
    report_metrics(
        error_percent=100 * np.mean(matrix / exact - 1),
        error_percent_without_subdivision=100 * np.mean(plain / exact - 1),
    )
