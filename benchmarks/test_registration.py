"""Registration of simulated cycles with known warps, on one thread, beside the faster peer."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import elasticurve as ec
from gait import compute_phase_variance, compute_rmse, evaluate_leg, simulate_cycles

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # Raised by the peers.

SEED = 2027


@pytest.fixture
def compare_with_peers(run_benchmark, measure_time, report_metrics):
    """Each peer returns its warps. Errors are in percent of the time span."""

    def compare(cycles, options, **peers):
        fit, seconds = run_benchmark(
            lambda: ec.register(cycles.functions, workers=1, **options), 10
        )
        results = {name: measure_time(peer) for name, peer in peers.items()}
        error = 100 * compute_rmse(fit.warps, cycles.warps)
        errors = {name: 100 * compute_rmse(results[name][0], cycles.warps) for name in peers}
        report_metrics(
            ours_ms=1e3 * seconds,
            ratio=min(peer_seconds for _, peer_seconds in results.values()) / seconds,
            warp_error=error,
            **{f"{name}_ms": 1e3 * result[1] for name, result in results.items()},
            **{f"{name}_warp_error": value for name, value in errors.items()},
        )
        assert error <= min(0.5, *errors.values())

    return compare


def run_fdasrsf(cycles, method_name, *arguments, **options):
    from fdasrsf import fdawarp

    fitted = fdawarp(cycles.functions.T.copy(), cycles.t)
    getattr(fitted, method_name)(*arguments, **options)
    return fitted.gam.T


@pytest.fixture
def fdars():
    import fdars.alignment
    import fdasrsf  # noqa: F401  Excludes its import from the measurement.

    return fdars.alignment


@pytest.mark.parametrize("median", [False, True], ids=["mean", "median"])
def test_noisy_cycles(median, fdars, compare_with_peers):
    cycles = simulate_cycles(101, 0.02, count=20, seed=SEED)
    compute_center = fdars.karcher_median if median else fdars.karcher_mean
    method = "median" if median else "mean"
    compare_with_peers(
        cycles,
        {"median": median},
        fdars=lambda: compute_center(cycles.functions, cycles.t)["gammas"],
        fdasrsf=lambda: run_fdasrsf(cycles, "srsf_align", method, verbose=False),
    )


@pytest.mark.parametrize("sample_count", [101, 301])
def test_given_template(sample_count, fdars, compare_with_peers):
    cycles = simulate_cycles(sample_count, 0.02, count=50, seed=SEED)
    template = cycles.aligned.mean(axis=0)
    compare_with_peers(
        cycles,
        {"template": template},
        fdars=lambda: fdars.align_to_target(cycles.functions, template, cycles.t)["gammas"],
        fdasrsf=lambda: run_fdasrsf(cycles, "multiple_align_functions", template),
    )


def test_max_shift(fdars, compare_with_peers):
    cycles = simulate_cycles(301, 0.02, count=20, seed=SEED)
    compare_with_peers(
        cycles,
        {"max_shift": 0.1},
        fdars=lambda: fdars.karcher_mean_with_band(cycles.functions, cycles.t, band_frac=0.1)[
            "gammas"
        ],
    )


def test_three_channels(fdars, compare_with_peers):
    """fdars has one channel only. fdasrsf's warps are in arc length, so their error is greater."""
    from fdasrsf import fdacurve

    cycles = simulate_cycles(101, 0.02, evaluate_leg, count=20, seed=SEED)
    weighted = cycles.functions * ec.register(cycles.functions).channel_weights

    def register_curves():
        fitted = fdacurve(weighted.transpose(2, 1, 0).copy(), N=101)
        fitted.karcher_mean(rotation=False, cores=1)
        fitted.srvf_align(rotation=False, cores=1)
        return fitted.gams.T

    compare_with_peers(cycles, {}, fdasrsf=register_curves)


@pytest.mark.parametrize(("sample_count", "noise"), [(101, 0), (101, 0.02), (1000, 0.02)])
def test_accuracy(sample_count, noise, run_benchmark, report_metrics):
    """The template's error is in percent of its range, which is 60."""
    cycles = simulate_cycles(sample_count, noise, count=20, seed=SEED)
    fit, _ = run_benchmark(lambda: ec.register(cycles.functions, workers=1), 1)
    smoothed_template = ec.smooth([fit.template])[0]
    raw = ec.register(cycles.functions, denoise=0)
    metrics = {
        "warp_error": 100 * compute_rmse(fit.warps, cycles.warps),
        "template_error": compute_rmse(fit.template, cycles.aligned.mean(axis=0)) / 0.6,
        "smoothed_template_error": compute_rmse(smoothed_template, cycles.aligned.mean(axis=0))
        / 0.6,
        "phase_variance_ratio": fit.phase_variance / compute_phase_variance(cycles),
        "warp_error_without_denoising": 100 * compute_rmse(raw.warps, cycles.warps),
    }
    report_metrics(**metrics)
    assert metrics["warp_error"] <= (0.3 if sample_count == 1000 else 0.5)
    assert 0.5 <= metrics["phase_variance_ratio"] <= 2
    assert metrics["template_error"] <= 0.5


def test_training_with_aligned_targets(run_benchmark, report_metrics):
    pytest.importorskip("torch")
    example = runpy.run_path(Path(__file__).parents[1] / "examples" / "train_forecaster.py")
    (predictions, expected), _ = run_benchmark(lambda: example["compare_losses"](SEED), 1)
    errors = {
        name: compute_rmse(values, np.asarray(expected)) for name, values in predictions.items()
    }
    report_metrics(**errors)
    assert errors["aligned MSE"] <= errors["elastic"] / 4
