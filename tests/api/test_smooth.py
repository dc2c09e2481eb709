import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
from elasticurve import _core
from gait import compute_rmse, evaluate_knee

T = np.linspace(0, 1, 200)


def fit_spline_densely(values, times, weights, order, width):
    """The natural spline's linear system, in its radial basis. Returns the fit and its trace."""
    count, sign, factorial = len(times), (-1) ** order, {2: 12, 3: 240}[order]
    kernel = sign * np.abs(times[:, None] - times) ** (2 * order - 1) / factorial
    polynomials, ridge = np.vander(times, order), width ** (2 * order) * (count - 1) / weights
    system = np.block(
        [[kernel + np.diag(ridge), polynomials], [polynomials.T, np.zeros((order,) * 2)]]
    )
    hat = np.c_[kernel, polynomials] @ np.linalg.inv(system)[:, :count]
    return hat @ values, np.trace(hat)


def make_flower(point_count, exponent=1.0):
    angle = 2 * np.pi * (np.arange(point_count) / point_count) ** exponent
    return (1 + 0.3 * np.cos(5 * angle))[:, None] * np.c_[np.cos(angle), np.sin(angle)]


@given(
    st.integers(0, 2**16), st.integers(4, 25), st.sampled_from([2, 3]), st.sampled_from([0.02, 0.2])
)
def test_spline_matches_dense_reference(seed, count, order, width):
    rng = np.random.default_rng(seed)
    steps, weights = rng.uniform(0.2, 1, count - 1), rng.uniform(0.1, 3, count)
    steps, values = steps / steps.sum(), rng.normal(size=(count, 2))
    expected, trace = fit_spline_densely(values, np.r_[0, steps.cumsum()], weights, order, width)
    actual, total, dof = _core.fit_smoothing_spline(values, steps, weights, False, order, width)
    np.testing.assert_allclose(actual, expected, atol=1e-6)
    assert dof == pytest.approx(count - trace, abs=1e-6)
    assert total == pytest.approx(weights @ np.square(values - expected).sum(axis=1), abs=1e-5)


@pytest.mark.parametrize("point_count", [200, 20_000])
def test_sine_whose_period_is_two_pi_widths_is_halved(point_count):
    sine = np.sin(4 * np.pi * np.arange(point_count) / point_count)
    [smoothed] = ec.smooth([sine], 1 / (4 * np.pi), closed=True)
    np.testing.assert_allclose(smoothed, sine / 2, atol=1e-8)


@pytest.mark.parametrize("t", [T, T**2], ids=["even", "uneven"])
@pytest.mark.parametrize("unit", [1, 1e-200, 1e140])
def test_noise_is_removed_from_functions(t, unit):
    noisy = evaluate_knee(t) + np.random.default_rng(0).normal(size=(5, len(t)))
    smoothed = ec.smooth([ec.Curve(unit * row, t, name="knee", label=2) for row in noisy])
    assert compute_rmse(np.array(smoothed) / unit, evaluate_knee(t)) < 0.4
    assert (smoothed[0].name, smoothed[0].label, smoothed[0].points.shape) == ("knee", 2, t.shape)
    np.testing.assert_array_equal(smoothed[0].t, t)


def test_closed_curves_are_smoothed_independently_of_their_start():
    flower = make_flower(200)
    noisy = flower + 0.03 * np.random.default_rng(0).normal(size=flower.shape)
    first, rolled, repeated = ec.smooth(
        [noisy, np.roll(noisy, 50, axis=0), np.r_[noisy, noisy[:1]]], closed=True
    )
    assert first.closed and compute_rmse(first, flower) < 0.013
    np.testing.assert_allclose(rolled, np.roll(first, 50, axis=0), atol=1e-9)
    np.testing.assert_allclose(repeated, np.r_[first, first[:1]], atol=1e-9)


@pytest.mark.parametrize(
    "curve",
    [
        ec.Curve(evaluate_knee(T)),
        ec.Curve(np.abs(T - 0.3)),
        ec.Curve(np.floor(4 * T)),
        ec.Curve(0 * T),
        ec.Curve([0, 3]),
        ec.Curve([[0, 0], [3, 0], [0, 1]], closed=True),
        ec.Curve(make_flower(100), closed=True),
        ec.Curve(make_flower(900)[np.random.default_rng(0).random(900) < 0.3], closed=True),
    ],
    ids=["smooth", "corner", "steps", "constant", "edge", "triangle", "closed", "irregular"],
)
def test_clean_curves_are_unchanged(curve):
    np.testing.assert_array_equal(ec.smooth([curve])[0], curve)


def test_pixel_contours_get_one_relative_width():
    contourpy = pytest.importorskip("contourpy")

    def trace_flower(radius):
        x, y = np.mgrid[-1.5 : 1.5 : 3j * radius, -1.5 : 1.5 : 3j * radius]
        mask = np.hypot(x, y) < 1 + 0.3 * np.cos(5 * np.arctan2(y, x))
        return contourpy.contour_generator(z=mask * 1.0).lines(0.5)[0]

    contours = [trace_flower(radius) for radius in (20, 60)]
    smoothed = ec.smooth(contours)
    assert [len(curve) for curve in smoothed] == [*map(len, contours)] and smoothed[0].closed
    raw, distance = (
        ec.distance(*pair, closed=True, ignore="scale", method="dp")
        for pair in (map(ec.Curve, contours), smoothed)
    )
    assert distance < raw / 3


@given(st.integers(0, 2**16), st.integers(2, 30), st.booleans(), st.floats(0, 0.25))
def test_smoothing_commutes_with_affine_maps_on_any_grid(seed, count, closed, width):
    rng = np.random.default_rng(seed)
    points, matrix = rng.normal(size=(count, 2)), rng.normal(size=(2, 2))
    t = np.cumsum(10 ** rng.uniform(-3, 0, count))
    first, second = ec.smooth(
        [ec.Curve(p, t, closed) for p in (points, points @ matrix + 5)], width
    )
    np.testing.assert_allclose(second, first.points @ matrix + 5, atol=1e-6)
    assert np.square(first.points - points).sum() <= np.square(points - points.mean(0)).sum() + 1e-9


@pytest.mark.parametrize(
    ("curves", "width", "message"),
    [
        ([T], 3, "width must be .* from 0 to 0.25, got 3"),
        ([T], np.nan, "width must be"),
        ([T], "gcv", "width must be"),
        ([T, np.r_[np.nan, T]], "auto", r"curves\[1\] has a NaN at sample 0"),
    ],
)
def test_invalid_input_raises_value_error(curves, width, message):
    with pytest.raises(ValueError, match=message):
        ec.smooth(curves, width)


@pytest.mark.parametrize("curve", [T, np.c_[T, T**2], ec.Curve(T)])
def test_one_curve_gives_one_curve(curve):
    smoothed = ec.smooth(curve, 0.1)
    assert type(smoothed) is ec.Curve
    np.testing.assert_array_equal(smoothed, ec.smooth([curve], 0.1)[0])


def test_noise_is_found_on_a_grid_with_a_long_gap():
    t, signal = np.r_[T, 1000 + T], np.tile(evaluate_knee(T), 2)
    noisy = signal + np.random.default_rng(0).normal(size=400)
    assert compute_rmse(ec.smooth(ec.Curve(noisy, t)), signal) < 0.45
