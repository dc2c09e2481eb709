import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import elasticurve as ec
from gradient_reference import compute_gradients
from shapes import (
    compute_length,
    draw_curves,
    make_outline,
    make_planar_rotation,
    make_random_rotation,
    make_random_walk,
)

ROTATION_AND_SCALE = ("rotation", "scale")
CASES = {
    "functions": (make_random_walk(0, 12, 1)[:, 0], make_random_walk(1, 15, 1)[:, 0], {}),
    "sign": (
        make_random_walk(0, 12, 1),
        0.2 * make_random_walk(1, 12, 1) - make_random_walk(0, 12, 1),
        {"ignore": "reflection"},
    ),
    "plane": (make_random_walk(0, 9), make_random_walk(1, 12), {}),
    "scale": (make_random_walk(0, 9), 5 * make_random_walk(1, 12), {"ignore": "scale"}),
    "space": (make_random_walk(0, 9, 3), make_random_walk(1, 8, 3), {"ignore": ROTATION_AND_SCALE}),
    "reversed": (
        make_random_walk(0, 9),
        make_random_walk(0, 9)[::-1] + 0.2 * make_random_walk(1, 9),
        {"ignore": "direction"},
    ),
    "penalty": (
        make_random_walk(0, 9),
        make_random_walk(1, 12),
        {"penalty": 2.0, "ignore": "scale"},
    ),
    "closed": (
        make_outline(0, 9),
        np.roll(make_outline(1, 11), 4, axis=0),
        {"closed": True, "ignore": ROTATION_AND_SCALE},
    ),
    "mirror": (
        make_outline(0, 9),
        (make_outline(0, 9) + 0.03 * make_random_walk(1, 9))[::-1] * [1, -1],
        {"closed": True, "ignore": ("rotation", "reflection")},
    ),
    "dp": (make_random_walk(0, 9), make_random_walk(1, 12), {"method": "dp", "penalty": 0.1}),
    "none": (
        make_random_walk(0, 9),
        make_random_walk(1, 12),
        {"method": "none", "ignore": ROTATION_AND_SCALE},
    ),
}


def compute_central_difference(function, step=1e-6):
    return (function(step) - function(-step)) / (2 * step)


@pytest.mark.parametrize("case", CASES)
def test_matches_finite_differences(case):
    a, b, options = CASES[case]
    actual = ec.gradient(a, b, **options)
    assert actual.distance == ec.distance(a, b, **options)
    assert (actual.a.shape, actual.b.shape) == (a.shape, b.shape)
    for seed in range(3):
        u, v = (np.random.default_rng(seed).normal(size=x.shape) for x in (a, b))
        gradient_a = compute_central_difference(lambda h, u=u: ec.distance(a + h * u, b, **options))
        gradient_b = compute_central_difference(lambda h, v=v: ec.distance(a, b + h * v, **options))
        assert (np.vdot(actual.a, u), np.vdot(actual.b, v)) == pytest.approx(
            (gradient_a, gradient_b), abs=1e-5
        )


@given(
    draw_curves(),
    st.booleans(),
    st.sampled_from([(), ("scale",), ("direction",), ("rotation", "reflection", "direction")]),
    st.sampled_from([{}, {"method": "dp"}, {"method": "none"}, {"penalty": 0.5}]),
    st.booleans(),
)
def test_matches_reference(pair, closed, ignore, solver_options, repeats_first_point):
    a, b = (np.r_[points, points[:1]] if repeats_first_point else points for points in pair)
    assume("scale" not in ignore or (compute_length(a) and compute_length(b)))
    options = {"closed": closed, "ignore": ignore, **solver_options}
    actual = ec.gradient(ec.Curve(a), ec.Curve(b), **options)
    alignment = ec.align(ec.Curve(a), ec.Curve(b), **options)
    assert actual.distance == alignment.distance
    expected_a, expected_b = compute_gradients(alignment, a, b, ignore)
    np.testing.assert_allclose(actual.a, expected_a, rtol=1e-8, atol=1e-8)
    np.testing.assert_allclose(actual.b, expected_b, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("case", CASES)
def test_each_case_matches_reference(case):
    a, b, options = CASES[case]
    actual = ec.gradient(a, b, **options)
    expected = compute_gradients(ec.align(a, b, **options), a, b, options.get("ignore", ()))
    np.testing.assert_allclose(actual.a, expected[0], atol=1e-13)
    np.testing.assert_allclose(actual.b, expected[1], atol=1e-13)


def test_reversed_cases_have_reversed_alignments():
    for a, b, options in CASES["reversed"], CASES["mirror"]:
        assert ec.align(a, b, **options).reversed


def test_penalty_gradient_uses_the_curve_times():
    a, b, u, t = (
        make_random_walk(0, 9),
        make_random_walk(1, 12),
        make_random_walk(2, 9),
        np.linspace(1, 3, 9) ** 3,
    )
    expected = compute_central_difference(
        lambda h: ec.distance(ec.Curve(a + h * u, t), b, penalty=3)
    )
    assert np.vdot(ec.gradient(ec.Curve(a, t), b, penalty=3).a, u) == pytest.approx(expected)


def test_resnet_gradient_approximates_the_exact_direction():
    t = np.linspace(0, 1, 30)
    a, b = np.c_[t, np.sin(4 * t)], np.c_[t, 2 * np.sin(4 * t**1.5)]
    exact, trained = (ec.gradient(a, b, method=method).a for method in ("exact", "resnet"))
    assert np.vdot(exact, trained) > 0.9 * np.linalg.norm(exact) * np.linalg.norm(trained)


def test_parallel_segments_match_the_closed_form():
    """The distance is sqrt(9) - sqrt(1)."""
    distance, gradient_a, gradient_b = ec.gradient([0, 1], [0, 9])
    assert distance == pytest.approx(2)
    np.testing.assert_allclose([gradient_a, gradient_b], [[1 / 2, -1 / 2], [-1 / 6, 1 / 6]])


@pytest.mark.parametrize("is_reversed", [False, True])
def test_each_copy_of_a_repeated_first_point_gets_half_the_gradient(is_reversed):
    a = make_outline(0, 9)
    b = (a + 0.03 * make_random_walk(1, 9))[:: -1 if is_reversed else 1]
    unrepeated = ec.gradient(a, b, closed=True, ignore="direction")
    repeated = ec.gradient(np.r_[a, a[:1]], np.r_[b, b[:1]], closed=True, ignore="direction")
    for expected, actual in zip(unrepeated[1:], repeated[1:], strict=True):
        np.testing.assert_allclose(
            actual, [expected[0] / 2, *expected[1:], expected[0] / 2], atol=1e-9
        )


@pytest.mark.parametrize(
    ("a", "b", "options"),
    [
        (make_random_walk(0, 9), make_random_walk(0, 9) + 1, {}),
        (
            make_random_walk(0, 9, 3),
            3 * make_random_walk(0, 9, 3) @ make_random_rotation(0, 3),
            {"ignore": ROTATION_AND_SCALE},
        ),
        (
            make_outline(0),
            np.roll(make_outline(0), 7, axis=0) @ make_planar_rotation(1),
            {"ignore": ROTATION_AND_SCALE, "closed": True},
        ),
        ([[0, 0], [1, 0], [1, 0], [1, 1]], [[0, 0], [1, 0], [1, 1]], {}),
        (np.zeros(4), np.ones(6), {}),
    ],
)
def test_gradient_is_zero_at_zero_distance(a, b, options):
    actual = ec.gradient(a, b, **options)
    assert not actual.a.any() and not actual.b.any()


@given(draw_curves())
def test_invariance_identities_hold_with_zero_length_edges_and_ties(pair):
    """The distance is translation invariant, and homogeneous of degree 1/2."""
    a, b = pair
    for options in {}, {"closed": True}, {"method": "dp"}, {"method": "none"}:
        distance, gradient_a, gradient_b = ec.gradient(ec.Curve(a), ec.Curve(b), **options)
        tolerance = 1e-6 * (
            1
            + np.abs(gradient_a).max()
            + np.abs(gradient_b).max()
            + compute_length(a)
            + compute_length(b)
        )
        np.testing.assert_allclose(
            [gradient_a.sum(axis=0), gradient_b.sum(axis=0)], 0, atol=tolerance
        )
        assert np.vdot(gradient_a, a) + np.vdot(gradient_b, b) == pytest.approx(
            distance / 2, abs=tolerance
        )


@pytest.mark.parametrize("unit", [1e-280, 1e-12, 1e12, 1e140])
def test_gradient_scales_as_the_inverse_square_root_of_the_unit(unit):
    a, b = make_random_walk(0, 9), make_random_walk(1, 12)
    scaled = ec.gradient(unit * a, unit * b).a * np.sqrt(unit)
    np.testing.assert_allclose(scaled, ec.gradient(a, b).a, atol=1e-9)


def test_invalid_input_raises():
    with pytest.raises(ValueError, match="no matching"):
        ec.gradient([0, 1], [0, 2], method="learned")
    with pytest.raises(ValueError, match=r"b .*sample 1"):
        ec.gradient([0, 1], [0, np.nan])


def test_fit_example_reduces_the_distance():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "fit_curve.py"))
    distances = [
        distance for _, distance in example["fit_outline"](example["make_target_outline"]())
    ]
    assert distances[-1] < 0.2 * distances[0]
