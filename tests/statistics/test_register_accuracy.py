"""Registration against known warps: noise, channels, limits, templates and missing samples."""

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.statistics import amplitude_pca, joint_pca
from gait import (
    compute_phase_variance,
    compute_rmse,
    evaluate_leg,
    evaluate_peak,
    simulate_cycles,
)


@pytest.mark.parametrize(("sample_count", "noise"), [(101, 0.02), (300, 0.01), (1000, 0.02)])
def test_noisy_functions_give_the_true_warps_template_and_phase_variance(sample_count, noise):
    cycles = simulate_cycles(sample_count, noise, count=8)
    fit = ec.register(cycles.functions)
    assert fit.denoise > 0
    assert compute_rmse(fit.warps, cycles.warps) < 0.003
    assert compute_rmse(fit.template, cycles.aligned.mean(axis=0)) < 60 * noise / 2
    assert 0.7 < fit.phase_variance / compute_phase_variance(cycles) < 1.4
    np.testing.assert_allclose(fit.template, fit.aligned.mean(axis=0))
    for function, warp, aligned in zip(cycles.functions, fit.warps, fit.aligned, strict=True):
        np.testing.assert_allclose(aligned, np.interp(warp, cycles.t, function))
    np.testing.assert_allclose(fit.transform(cycles.functions[:2]).warps, fit.warps[:2], atol=1e-12)


@pytest.mark.parametrize("denoise", [0, None, False])
def test_denoising_can_be_disabled(denoise):
    assert ec.register(simulate_cycles(60, 0.02, count=3).functions, denoise=denoise).denoise == 0


def test_default_method_is_as_accurate_as_exact_on_clean_functions():
    cycles = simulate_cycles(101, 0)
    default, exact = (ec.register(cycles.functions, method=method) for method in ("dp", "exact"))
    assert default.denoise == 0
    errors = [compute_rmse(fit.aligned, cycles.aligned) for fit in (default, exact)]
    assert errors[0] < 1.3 * errors[1]


def test_channels_share_one_warp_in_any_units():
    cycles = simulate_cycles(101, 0.02, evaluate_leg)
    fit = ec.register(cycles.functions)
    assert fit.aligned.shape == (12, 101, 3) and fit.template.points.shape == (101, 3)
    assert compute_rmse(fit.warps, cycles.warps) < 0.003
    rescaled = np.dstack([cycles.functions * [1e-6, 1, 1e9], np.full((12, 101), 7)])
    np.testing.assert_allclose(ec.register(rescaled).warps, fit.warps, atol=1e-4)
    knee_only = ec.register(cycles.functions, channel_weights=[0, 1, 0])
    np.testing.assert_allclose(
        knee_only.warps, ec.register(cycles.functions[..., 1]).warps, atol=1e-6
    )
    with pytest.raises(ValueError, match="has 1 channels, but the other functions have 3"):
        fit.transform(cycles.functions[..., 0])


@pytest.mark.parametrize("channels", [1, slice(None)])
def test_reconstructions_do_not_drift(channels):
    functions = simulate_cycles(101, 0.02, evaluate_leg).functions[..., channels]
    fit = ec.register(functions)
    pca = amplitude_pca(fit)
    np.testing.assert_allclose(pca.mode(0, [0])[0], fit.template, atol=1e-8)
    np.testing.assert_allclose(pca.reconstruct(pca.scores), fit.aligned, atol=1e-6)
    truncated = pca.reconstruct(pca.scores[:, :3])
    np.testing.assert_allclose(np.mean(truncated, axis=0), fit.template, atol=1e-8)
    joint = joint_pca(fit)
    assert compute_rmse(joint.reconstruct(joint.scores), functions) < 1.2


def test_given_template_is_kept_and_the_warps_are_not_centered():
    t = np.linspace(0, 10, 120)
    template = ec.Curve(evaluate_peak(t[::2], 4, 1), t[::2])
    fit = ec.register([evaluate_peak(t, center, 1) for center in (5, 6)], t, template=template)
    np.testing.assert_array_equal(fit.template, template)
    np.testing.assert_array_equal(fit.t, template.t)
    np.testing.assert_allclose(fit.aligned, [template] * 2, atol=0.03)
    np.testing.assert_allclose([np.interp(4, fit.t, warp) for warp in fit.warps], [5, 6], atol=0.1)


def test_median_resists_an_outlier():
    cycles = simulate_cycles(101, 0)
    functions = [*cycles.functions, 300 * np.sin(20 * cycles.t)]
    mean, median = (ec.register(functions, median=choice) for choice in (False, True))
    np.testing.assert_array_equal(median.template, np.median(median.aligned, axis=0))
    errors = [compute_rmse(fit.template, cycles.aligned.mean(axis=0)) for fit in (mean, median)]
    assert errors[1] < errors[0] / 10


@pytest.mark.parametrize("method", ["dp", "exact"])
@pytest.mark.parametrize("limit", [{"max_shift": 0.03}, {"least_slope": 0.85}])
@pytest.mark.parametrize("exponent", [1, 1.2])
def test_limits_constrain_the_search(limit, method, exponent):
    """The unconstrained optimum matches the tall peaks, which are different ones."""
    t = np.linspace(0, 1, 200) ** exponent
    template = evaluate_peak(t, 0.4, 0.02) + 0.2 * evaluate_peak(t, 0.6, 0.02)
    function = 0.2 * evaluate_peak(t, 0.42, 0.02) + evaluate_peak(t, 0.62, 0.02)
    free, limited = (
        ec.register([function], t, template=template, method=method, **options).warps[0]
        for options in ({}, limit)
    )
    assert np.interp(0.4, t, free) == pytest.approx(0.62, abs=0.01)
    np.testing.assert_allclose(np.interp([0.4, 0.6], t, limited), [0.42, 0.62], atol=0.004)
    assert np.abs(limited - t).max() <= limit.get("max_shift", 1) + 1e-12
    assert (np.diff(limited) / np.diff(t)).min() >= limit.get("least_slope", 0.1) - 1e-9


@pytest.mark.parametrize("limit", [{"max_shift": 0}, {"least_slope": 1}])
def test_tightest_limits_give_identity_warps(limit):
    cycles = simulate_cycles(50, 0, count=3)
    np.testing.assert_allclose(
        ec.register(cycles.functions, **limit).warps - cycles.t, 0, atol=1e-9
    )


@pytest.mark.parametrize("noise", [0, 0.02])
def test_gaps_are_imputed(noise):
    cycles = simulate_cycles(101, noise)
    starts = np.linspace(0, 86, 12).astype(int)[:, None]
    is_missing = (np.arange(101) >= starts) & (np.arange(101) < starts + 15)
    functions = np.where(is_missing, np.nan, cycles.functions)
    fit = ec.register(functions)
    assert compute_rmse(fit.warps, cycles.warps) < 0.004
    assert compute_rmse(fit.aligned, cycles.aligned) < 0.5 + 60 * noise
    assert fit.imputed.mean() == pytest.approx(0.15, abs=0.02)
    assert np.array_equal(np.array(fit.functions)[~is_missing], functions[~is_missing])
    assert np.isnan(functions).sum() == is_missing.sum()
    assert compute_rmse(fit.transform(functions).warps, cycles.warps) < 0.004
    masked = np.ma.masked_array(cycles.functions, is_missing)
    np.testing.assert_array_equal(ec.register(masked).aligned, fit.aligned)


def test_a_gap_in_one_channel_is_imputed():
    cycles = simulate_cycles(101, 0, evaluate_leg, count=6)
    functions = cycles.functions.copy()
    functions[2, 55:85, 1] = np.nan
    fit = ec.register(functions)
    assert compute_rmse(fit.aligned[2], cycles.aligned[2]) < 0.5
    assert fit.imputed.any(axis=(0, 1)).tolist() == [False, True, False]


def test_trailing_nans_are_padding_unless_times_are_given():
    short, long = (evaluate_peak(np.linspace(0, 1, count), 0.5, 0.1) for count in (40, 60))
    padded = [np.r_[short, np.full(20, np.nan)], long]
    np.testing.assert_array_equal(ec.register(padded).aligned, ec.register([short, long]).aligned)
    assert ec.register(padded, np.arange(60)).imputed.any(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("unit", [1e-290, 1e-200, 1e145])
def test_noisy_registration_is_invariant_to_scale(unit):
    functions = simulate_cycles(60, 0.02, evaluate_leg, count=4).functions
    functions[0, 20:25] = np.nan
    expected, actual = ec.register(functions), ec.register(functions * unit)
    np.testing.assert_allclose(actual.warps, expected.warps, atol=1e-6)
    assert actual.amplitude_variance / unit == pytest.approx(expected.amplitude_variance, rel=1e-3)
    np.testing.assert_allclose(joint_pca(actual).explained, joint_pca(expected).explained, 1e-3)


@pytest.mark.parametrize("filter_length", [3, 9])
def test_filtered_noise_is_removed_too(filter_length):
    cycles, kernel = simulate_cycles(600, 0, count=8), np.hanning(filter_length + 2)
    white = np.random.default_rng(0).normal(size=cycles.functions.shape)
    noise = np.array([np.convolve(row, kernel / np.linalg.norm(kernel), "same") for row in white])
    fit = ec.register(cycles.functions + 1.2 * noise)
    assert compute_rmse(fit.warps, cycles.warps) < 0.004
    assert 0.5 < fit.phase_variance / compute_phase_variance(cycles) < 2


@pytest.mark.parametrize(
    "evaluate_detail",
    [lambda t: 2 * np.sin(200 * t), lambda t: 9 * evaluate_peak(t % 0.13, 0.06, 0.005)],
    ids=["ripple", "peaks"],
)
def test_clean_detail_is_not_noise(evaluate_detail):
    cycles = simulate_cycles(600, 0, lambda t: 60 * t**2 + evaluate_detail(t), count=4)
    assert ec.register(cycles.functions, max_shift=0.1).denoise == 0


def test_band_of_the_dp_limits_the_refined_warps():
    cycles = simulate_cycles(101, 0, count=4)
    fit = ec.register(cycles.functions, method=ec.DP(band=0.01))
    assert np.abs(fit.warps - cycles.t).max() == pytest.approx(0.01)
