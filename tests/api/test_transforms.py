import numpy as np
import pytest
from hypothesis import given

import elasticurve as ec
from shapes import draw_curves, make_outline, make_random_walk


def test_srvt_divides_velocity_by_sqrt_speed():
    q = ec.srvt(ec.Curve([[0, 0], [3, 4], [3, 4], [3, 0]], [0, 5, 6, 7]))
    np.testing.assert_allclose(q, [[0.6, 0.8], [0, 0], [0, -2]])
    np.testing.assert_allclose(ec.srvt([0, 2, 0]), [[2], [-2]])


@given(draw_curves(count=1))
def test_inverse_srvt_round_trips(curves):
    curve = ec.Curve(curves[0] + 2, np.arange(1, len(curves[0]) + 1) ** 2)
    restored = ec.inverse_srvt(ec.srvt(curve), curve.t, curve.points[0])
    np.testing.assert_allclose(restored, curve, atol=1e-12)
    np.testing.assert_array_equal(restored.t, curve.t)


@pytest.mark.parametrize("t", [None, np.arange(60) ** 1.5])
def test_inverse_srvt_round_trips_a_closed_curve(t):
    curve = ec.Curve(make_outline(0), t, closed=True)
    restored = ec.inverse_srvt(ec.srvt(curve), t, curve.points[0], closed=True)
    np.testing.assert_allclose(restored, np.r_[make_outline(0), make_outline(0)[:1]], atol=1e-12)
    assert restored.closed


@pytest.mark.parametrize("unit", [1e-200, 1e140])
def test_srvt_scales_with_extreme_units(unit):
    np.testing.assert_allclose(
        ec.srvt(unit * make_random_walk(0, 5)) / np.sqrt(unit), ec.srvt(make_random_walk(0, 5))
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, np.nan],), "sample 1"),
        (([],), "at least one edge"),
        (([1, 2], [0, 1]), r"shape \(3,\)"),
        (([1, 2], [0, 2, 1]), "do not increase"),
        (([1, 2], None, [0, 0]), "start"),
    ],
)
def test_inverse_srvt_rejects_invalid_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        ec.inverse_srvt(*arguments)


def test_resample_keeps_start_direction_and_name():
    curve = ec.Curve([[3, 0], [0, 0], [0, 0], [0, 1]], name="hook", label="x")
    resampled = ec.resample(curve, 5)
    np.testing.assert_allclose(resampled, [[3, 0], [2, 0], [1, 0], [0, 0], [0, 1]], atol=1e-15)
    assert (resampled.name, resampled.label, resampled.closed) == ("hook", "x", False)
    np.testing.assert_allclose(ec.resample([0, 3, 2], 5), [0, 1, 2, 3, 2])


@pytest.mark.parametrize("repeat", [[], [[0, 0]], [[1e-16, 0]]])
def test_resample_includes_the_closing_edge(repeat):
    square = ec.resample(ec.Curve([[0, 0], [2, 0], [2, 2], [0, 2], *repeat], closed=True), 8)
    expected = [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]]
    np.testing.assert_allclose(square, expected, atol=1e-15)
    assert square.closed
