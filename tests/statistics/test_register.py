import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
from samples import make_random_bumps
from shapes import draw_curves

T = np.linspace(0, 1, 101)


def evaluate_bump(t):
    return np.exp(-(((t - 0.5) / 0.12) ** 2))


def compute_slopes(result):
    return np.diff(result.warps) / np.diff(result.t)


@pytest.mark.parametrize("method", ["dp", "exact"])
@pytest.mark.parametrize("t", [T, T**2, np.linspace(0, 1, 600)], ids=["even", "uneven", "fine"])
def test_known_warps_are_recovered_and_centered(t, method):
    if method == "exact":
        t = t[::2] / t[::2][-1]
    true_warps = np.array([t + sign * 0.1 * np.sin(np.pi * t) for sign in (1, -1)])
    result = ec.register([ec.Curve(evaluate_bump(t), warp) for warp in true_warps], method=method)
    np.testing.assert_allclose(result.warps.mean(axis=0), result.t, atol=1e-8)
    on_bump = np.abs(t - 0.5) < 0.2
    np.testing.assert_allclose(result.warps[:, on_bump], true_warps[:, on_bump], atol=0.006)
    np.testing.assert_allclose(result.template, evaluate_bump(t), atol=0.03)


def test_warped_copies_on_a_shared_grid_are_aligned():
    result = ec.register([evaluate_bump(T + sign * 0.1 * np.sin(np.pi * T)) for sign in (1, -1)])
    np.testing.assert_allclose(result.warps.mean(axis=0), T, atol=1e-8)
    np.testing.assert_allclose(*result.aligned, atol=0.015)
    assert result.amplitude_variance < 1e-3 < result.phase_variance


def test_warps_map_template_time_to_function_time():
    result = ec.register([T]).transform([T**2])
    np.testing.assert_allclose(result.warps[0, 10:], np.sqrt(T[10:]), atol=0.02)


def test_dissimilar_smooth_functions_remain_smooth():
    """At a corner, the second derivative would grow with the number of samples."""

    def compute_max_curvature(points, **options):
        t = np.linspace(0, 1, points)
        functions = [t, np.sin(3 * np.pi * t), 2 * np.sin(2 * np.pi * t), evaluate_bump(t)]
        result = ec.register(functions, **options)
        assert 0.1 - 1e-9 < compute_slopes(result).min() < compute_slopes(result).max() < 10 + 1e-9
        return np.abs(np.diff(result.aligned, 2)).max(axis=1) * points**2

    assert np.all(compute_max_curvature(400) < 1.5 * compute_max_curvature(101))
    assert np.all(compute_max_curvature(400) < 0.9 * compute_max_curvature(400, smoothing=0))


def test_smoothing_keeps_narrow_peaks_aligned():
    t = np.linspace(0, 1, 800)
    peaks = [[0.2, 0.24, 0.7], [0.22, 0.29, 0.66], [0.17, 0.2, 0.72]]
    result = ec.register(
        [np.exp(-(((t - np.c_[centers]) / 0.005) ** 2)).sum(axis=0) for centers in peaks]
    )
    np.testing.assert_allclose(result.aligned, [result.template] * 3, atol=0.1)


def test_warps_tend_to_the_identity_as_penalty_increases():
    functions = [T, np.sin(3 * np.pi * T)]
    phases = [ec.register(functions, penalty=p).phase_variance for p in (0, 3, 30, 1e5)]
    assert np.all(np.diff(phases) < 0) and phases[-1] < 1e-9


def test_variances_match_pairwise_and_align():
    functions, t = make_random_bumps(6), 5 + 10 * np.linspace(0, 1, 60)
    result = ec.register(functions, t)
    for function, warp, aligned in zip(functions, result.warps, result.aligned, strict=True):
        np.testing.assert_allclose(aligned, np.interp(warp, t, function), atol=1e-12)
    amplitudes = ec.pairwise([result.template], result.aligned, method="none")
    assert result.amplitude_variance == pytest.approx(np.mean(amplitudes**2))
    phases = [ec.align(t, warp, method="none").angle for warp in result.warps]
    assert result.phase_variance == pytest.approx(np.mean(np.square(phases)))
    assert (
        result.amplitude_variance < 0.3 * ec.register(functions, method="none").amplitude_variance
    )
    assert result.converged
    with pytest.warns(RuntimeWarning, match="template did not converge in 1 steps"):
        assert not ec.register(functions, max_steps=1).converged


def test_result_keeps_a_copy_of_the_functions_and_pickles():
    functions, t = make_random_bumps(3), np.linspace(1, 2, 60)
    result = ec.register(functions, t)
    functions[:], t[:] = 0, 0
    result = pickle.loads(pickle.dumps(result))
    np.testing.assert_array_equal(result.functions, make_random_bumps(3))
    np.testing.assert_array_equal(result.functions[0].t, np.linspace(1, 2, 60))


def test_functions_with_different_grids_and_spans_are_aligned():
    grids = [np.linspace(0, 10, 50), 2 + 12 * np.linspace(0, 1, 70) ** 1.3, np.linspace(1, 12, 61)]
    peaks = [4, 9, 6]
    result = ec.register(
        [np.exp(-((t - c) ** 2)) for t, c in zip(grids, peaks, strict=True)], grids
    )
    assert result.aligned.shape == (3, 70) and result.t[[0, -1]] == pytest.approx([1, 12])
    assert result.warps[:, np.argmax(result.template)] == pytest.approx(peaks, abs=0.15)
    assert result.warps[:, -1].tolist() == [10, 14, 12]


def test_transform_reproduces_fitted_warps_and_aligns_new_functions():
    functions, t = make_random_bumps(8), np.linspace(1, 2, 60) ** 2
    result = ec.register(functions[:7], t)
    assert np.array_equal(result.transform(functions[2:3]).warps, result.warps[2:3])
    new = result.transform(functions[7:], t)
    assert new.template is result.template
    assert abs(new.aligned.argmax() - np.argmax(result.template)) <= 1
    coarse = result.transform([functions[7, ::2]], t[::2])
    assert abs(coarse.aligned.argmax() - np.argmax(result.template)) <= 1


@pytest.mark.parametrize("unit", [2.0**-480, 2.0**-40, 2.0**40])
def test_warps_are_invariant_to_units(unit):
    functions = make_random_bumps(5)
    scaled = ec.register(unit * functions, np.linspace(0, 1, 60) / unit)
    np.testing.assert_allclose(scaled.warps * unit, ec.register(functions).warps, atol=1e-9)


@pytest.mark.parametrize("function", [evaluate_bump(T), 0 * T, np.floor(4 * T)])
@pytest.mark.parametrize("count", [1, 3])
def test_equal_functions_get_identity_warps(function, count):
    result = ec.register([function] * count)
    np.testing.assert_allclose(result.warps, [T] * count, atol=1e-9)
    np.testing.assert_allclose(result.template, function, atol=1e-7)


@given(draw_curves(count=3, dims=(1,)), st.sampled_from([0.01, 0.1, 0.5]), st.sampled_from([0, 1]))
def test_warps_are_slope_limited_centered_and_order_independent(sample, least_slope, smoothing):
    sample = [ec.Curve(points) for points in sample]
    result = ec.register(sample, least_slope=least_slope, smoothing=smoothing)
    assert (
        least_slope * (1 - 1e-9)
        < compute_slopes(result).min()
        <= compute_slopes(result).max()
        < (1 + 1e-9) / least_slope
    )
    np.testing.assert_allclose(result.warps.mean(axis=0), result.t, atol=1e-7)
    reordered = ec.register(sample[::-1], least_slope=least_slope, smoothing=smoothing)
    np.testing.assert_allclose(reordered.warps[::-1], result.warps, atol=1e-12)


@pytest.mark.parametrize(
    ("functions", "options", "message"),
    [
        ([], {}, "empty"),
        ([T, np.r_[T, np.inf]], {}, r"functions\[1\] has an infinite value at sample 101"),
        ([T, np.c_[T, T]], {}, r"functions\[1\] has 2 channels"),
        ([ec.Curve(T, closed=True)], {}, "open curve"),
        ([T, T[1:]], {"t": T}, r"t of functions\[1\] must have shape \(100,\)"),
        ([T, T], {"t": [T]}, "one for each of 2"),
        ([T, T], {"t": T**2 - T}, "do not increase at sample 1"),
        ([T, T], {"penalty": -1}, "penalty"),
        ([T, T], {"least_slope": 0}, "least_slope"),
        ([T, T], {"smoothing": -1}, "smoothing"),
        ([T, T], {"max_shift": 5}, "max_shift= must be a fraction of the time span"),
        ([T, T], {"denoise": "yes"}, 'denoise must be "auto" or a fraction'),
        ([T, T], {"channel_weights": [1, 2]}, r"channel_weights= must have shape \(1,\)"),
        ([T, T], {"channel_weights": [np.nan]}, "channel_weights= must be at least 0"),
        ([T, T], {"template": np.c_[T, T]}, "template has 2 channels"),
        ([T, T], {"template": T * np.nan}, "template has a NaN"),
        ([T, T], {"template": T, "median": True}, "median="),
        ([T, T * np.nan], {}, r"functions\[1\] needs at least 2 samples that are not NaN"),
        (np.ones((5, 3, 50)), {}, r"transpose\(0, 2, 1\)"),
    ],
)
def test_invalid_input_raises_value_error(functions, options, message):
    with pytest.raises(ValueError, match=message):
        ec.register(functions, **options)


@pytest.mark.parametrize("t", [None, T**2, -T, [T, T**2, T]])
def test_an_array_gives_the_result_of_a_list(t):
    functions = np.array([evaluate_bump(T**exponent) for exponent in (0.8, 1, 1.3)]).T.copy().T
    stacked, listed = ec.register(functions, t), ec.register(list(functions), t)
    np.testing.assert_array_equal(stacked.aligned, listed.aligned)
    np.testing.assert_array_equal(stacked.warps, listed.warps)
