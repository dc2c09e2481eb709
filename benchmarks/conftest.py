"""Fixtures that time each benchmark beside its peer, and print the metrics as one table."""

import os
import time
from pathlib import Path

import numpy as np
import pytest

from elasticurve._backends.cuda import libraries
from survey import CUTOFF_SECONDS, SIZES, measure_case

os.environ["RAYON_NUM_THREADS"] = "1"  # fdars reads it once, at its first call.

METRIC_ROWS = []


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="the directory of public curve collections (.npz)")
    parser.addoption("--smallest", action="store_true", help="sweep only the smallest size")


@pytest.fixture(scope="session")
def data_directory(request):
    directory = request.config.getoption("--data")
    if directory is None:
        pytest.skip("needs --data")
    return directory


@pytest.fixture(scope="session")
def load_collection(data_directory):
    """Loads the curves of a collection, and their labels."""

    def load(name):
        with np.load(data_directory / f"{name}.npz") as archive:
            return np.split(archive["points"].astype(float), archive["offsets"][1:-1]), archive[
                "labels"
            ]

    return load


@pytest.fixture(scope="session")
def cupy():
    try:
        return libraries.load_libraries().cupy
    except (ImportError, RuntimeError) as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def sample_collection(load_collection):
    """Draws a seeded random sample of a collection's curves."""

    def draw_sample(name, count):
        curves, _ = load_collection(name)
        return [curves[k] for k in np.random.default_rng(2027).choice(len(curves), count, False)]

    return draw_sample


@pytest.fixture
def run_benchmark(benchmark):
    """Benchmarks a function, and returns its result and its minimum time in seconds."""

    def run_rounds(function, rounds=3):
        result = benchmark.pedantic(function, rounds=rounds)
        return result, benchmark.stats.stats.min

    return run_rounds


@pytest.fixture(scope="session")
def measure_time():
    """Like ``run_benchmark``, for a peer or for a second function in one benchmark."""

    def time_function(function, rounds=1):
        times = []
        for _ in range(rounds):
            start = time.perf_counter()
            result = function()
            times.append(time.perf_counter() - start)
        return result, min(times)

    return time_function


@pytest.fixture
def report_metrics(request):
    def add_metrics(**metrics):
        if "benchmark" in request.fixturenames:  # It warns if a test times nothing.
            request.getfixturevalue("benchmark").extra_info.update(metrics)
        METRIC_ROWS.append((request.node.name.removeprefix("test_"), metrics))

    return add_metrics


@pytest.fixture
def run_size_sweep(report_metrics, request):
    """Times and checks ``make_case(size)`` for increasing sizes, up to the first slow case."""

    def sweep_sizes(make_case, sizes=SIZES, cutoff_seconds=CUTOFF_SECONDS):
        metrics = {}
        for size in sizes[:1] if request.config.getoption("--smallest") else sizes:
            seconds = measure_case(make_case(size))
            metrics[f"ms_at_{size}"] = 1e3 * seconds
            if seconds > cutoff_seconds:
                break
        report_metrics(**metrics)

    return sweep_sizes


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("metrics")
    for name, metrics in METRIC_ROWS:
        cells = (f"{key} {value:.4g}" for key, value in metrics.items())
        terminalreporter.write_line(f"{name}: {', '.join(cells)}")
