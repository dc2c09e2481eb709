"""Inference on one thread, from the raw functions, beside the faster of fdars and fdasrsf."""

import numpy as np
import pytest

import elasticurve as ec
from elasticurve import statistics

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # Raised by the peers.

COUNT = 20
TIME = np.linspace(0, 1, 101)
OUTLIER_INDEX = 7
PERMUTATION_COUNT = 200  # The default of fdars.
SAMPLE_COUNT = 100
# fdasrsf registers once per bootstrap sample, and draws 500 by default.
BOOTSTRAP_COUNT = 1


def make_functions(extra_heights=0.0, count=COUNT, seed=0):
    """Two peaks of random heights, under random warps."""
    noise = np.random.default_rng(seed).normal(size=(4, count, 1))
    warps = (
        TIME + 0.06 * noise[0] * np.sin(np.pi * TIME) + 0.02 * noise[1] * np.sin(2 * np.pi * TIME)
    )
    first, second = (np.exp(-(((warps - centre) / 0.12) ** 2)) for centre in (0.3, 0.7))
    heights = 1 + 0.1 * noise[2:]
    return (heights[0] + np.reshape(extra_heights, (-1, 1))) * first + heights[1] * second


@pytest.fixture(scope="module")
def fdars():
    return pytest.importorskip("fdars")


@pytest.fixture(scope="module")
def fdasrsf():
    module = pytest.importorskip("fdasrsf")
    register_with_fdasrsf(module, make_functions(count=3))  # Excludes its compilation time.
    return module


def register_with_fdasrsf(fdasrsf, functions, method="mean"):
    """A lower bound on the time of fdasrsf's analyses, which all start with it.

    In 2.6.9, its changepoint test and its joint model raise an IndexError on these functions.
    """
    fit = fdasrsf.fdawarp(functions.T.copy(), TIME)
    fit.srsf_align(method, parallel=False, verbose=False)


@pytest.fixture
def compare_with_peers(run_benchmark, measure_time, report_metrics):
    def run_comparison(function, **peers):
        result, seconds = run_benchmark(function, 10)
        peer_ms = {f"{name}_ms": 1e3 * measure_time(peer)[1] for name, peer in peers.items()}
        report_metrics(
            ours_ms=1e3 * seconds, **peer_ms, ratio=min(peer_ms.values()) / seconds / 1e3
        )
        return result

    return run_comparison


def test_amplitude_and_phase_depths(fdars, fdasrsf, compare_with_peers):
    functions = make_functions(np.arange(COUNT) == OUTLIER_INDEX)
    amplitude, _ = compare_with_peers(
        lambda: [
            statistics.compute_depths(functions, component=component, workers=1)
            for component in ("amplitude", "phase")
        ],
        fdars=lambda: fdars.alignment.elastic_depth(functions, TIME),
        fdasrsf=lambda: fdasrsf.elastic_depth(functions.T.copy(), TIME, parallel=False),
    )
    assert amplitude.argmin() == OUTLIER_INDEX


def test_outliers(fdars, fdasrsf, compare_with_peers):
    functions = make_functions(np.arange(COUNT) == OUTLIER_INDEX)
    outliers = compare_with_peers(
        lambda: statistics.find_outliers(functions, workers=1),
        fdars=lambda: fdars.alignment.elastic_outlier_detection(functions, TIME),
        fdasrsf=lambda: register_with_fdasrsf(fdasrsf, functions, "median"),
    )
    assert outliers.tolist() == [OUTLIER_INDEX]


def test_changepoint(fdars, fdasrsf, compare_with_peers):
    functions = make_functions(0.5 * (np.arange(COUNT) >= 12))
    result = compare_with_peers(
        lambda: statistics.find_changepoint(functions, PERMUTATION_COUNT, 0, workers=1),
        fdars=lambda: fdars.alignment.elastic_changepoint(functions, TIME, n_mc=PERMUTATION_COUNT),
        fdasrsf=lambda: register_with_fdasrsf(fdasrsf, functions),
    )
    assert result.index == 12 and result.p_value < 0.01


def test_amplitude_and_phase_tolerance_bands(fdars, fdasrsf, compare_with_peers):
    functions = make_functions()

    def compute_bands():
        fit = ec.register(functions, workers=1)
        return [
            statistics.compute_tolerance_band(fit, component=component)
            for component in ("amplitude", "phase")
        ]

    bands = compare_with_peers(
        compute_bands,
        fdars=lambda: fdars.tolerance.elastic_tolerance_band_with_config(functions, TIME),
        fdasrsf=lambda: fdasrsf.bootTB(functions.T.copy(), TIME, B=BOOTSTRAP_COUNT, parallel=False),
    )
    population = make_functions(count=500, seed=1)
    assert all(band.contains_curves(population).mean() >= 0.95 for band in bands)


def test_random_samples(fdars, fdasrsf, compare_with_peers):
    functions = make_functions()
    samples = compare_with_peers(
        lambda: statistics.joint_pca(ec.register(functions, workers=1), 3).sample_curves(
            SAMPLE_COUNT, 0
        ),
        fdars=lambda: fdars.alignment.joint_gauss_model(functions, TIME, 3, SAMPLE_COUNT),
        fdasrsf=lambda: register_with_fdasrsf(fdasrsf, functions),
    )
    assert np.std(samples, axis=0).mean() == pytest.approx(functions.std(axis=0).mean(), rel=0.25)


def test_group_comparison(run_benchmark, report_metrics):
    """Neither peer has an elastic test of groups, or a regression of shape on covariates."""
    labels = np.arange(COUNT) % 2
    functions = make_functions(0.3 * labels)
    result, seconds = run_benchmark(lambda: statistics.compare_groups(functions, labels, workers=1))
    report_metrics(ours_ms=1e3 * seconds)
    assert result.p_value < 0.01


def test_shape_regression(run_benchmark, report_metrics):
    heights = np.linspace(0, 1, COUNT)
    functions = make_functions(heights)
    result, seconds = run_benchmark(
        lambda: statistics.regress_shapes(functions, heights, workers=1)
    )
    report_metrics(ours_ms=1e3 * seconds)
    assert result.p_value < 0.01 and result.r_squared > 0.5
