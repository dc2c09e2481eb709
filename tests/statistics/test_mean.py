import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import elasticurve as ec
from shapes import (
    compute_length,
    draw_curves,
    make_outline,
    make_planar_rotation,
    make_polygon,
    make_random_rotation,
    make_random_walk,
)

ROTATION_AND_SCALE = ("rotation", "scale")
T = np.linspace(0, 1, 30)


def make_arch(height):
    return np.c_[T, height * np.sin(np.pi * T)]


def make_outlines(count, points=24):
    return [
        ec.Curve(make_outline(seed, points) @ make_planar_rotation(seed), closed=True)
        for seed in range(count)
    ]


def compute_objective(template, sample, exponent=2, **options):
    """From ``distance`` alone. With scale ignored, it is in arc lengths on the sphere."""
    distances = np.array([ec.distance(template, curve, **options) for curve in sample])
    if "scale" in options.get("ignore", ()):
        diameter = 2 * np.sqrt(1 + options.get("penalty", 0))
        distances = diameter * np.arcsin(np.minimum(distances / diameter, 1))
    return np.mean(distances**exponent)


def test_mean_of_two_curves_is_the_midpoint_in_either_order():
    a, b = make_arch(0.10), make_arch(0.13)
    first, second = ec.mean([a, b]), ec.mean([b, a])
    assert np.array_equal(first.curve, second.curve)
    distances = [ec.distance(first.curve, curve) for curve in (a, b)]
    np.testing.assert_allclose(distances, ec.distance(a, b) / 2, rtol=1e-6)


def test_square_roots_of_lengths_are_averaged():
    short, long = [[0, 0], [1, 0]], [[0, 2], [9, 2]]
    assert ec.distance(short, long) == pytest.approx(2)
    result = ec.mean([short, long])
    np.testing.assert_allclose(result.curve.points[[0, -1]], [[0, 1], [4, 1]])
    assert compute_length(result.curve) == pytest.approx(4)
    assert result.variance == pytest.approx(1)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("median", [False, True])
def test_mean_of_equal_curves_is_that_curve(closed, count, median):
    curve = make_outline(0, 20)
    result = ec.mean([curve] * count, closed=closed, ignore=ROTATION_AND_SCALE, median=median)
    assert np.array_equal(result.curve, curve)
    assert (result.variance, result.converged, result.curve.closed) == (0, True, closed)


def test_mean_of_many_outlines_with_integer_coordinates():
    sample = [np.round(300 + 80 * make_outline(seed, 14 + seed % 5)) for seed in range(130)]
    with pytest.warns(RuntimeWarning, match="did not converge"):
        result = ec.mean(sample, closed=True, ignore=ROTATION_AND_SCALE, method="dp", max_steps=3)
    assert result.variance < result.history[0] < 1
    assert len(result.curve) <= 65
    assert compute_length(result.curve) == pytest.approx(
        np.mean([compute_length(c) for c in sample]), rel=0.15
    )


def test_weights_move_the_mean_along_the_geodesic():
    a, b = make_random_walk(0, 12), make_random_walk(1, 17)
    result = ec.mean([a, b], weights=[3, 1])
    np.testing.assert_allclose(result.distances, ec.distance(a, b) * np.array([1, 3]) / 4, 1e-6)
    result = ec.mean([a, b], weights=[3, 1], ignore="scale")
    np.testing.assert_allclose(result.distances, ec.align(a, b).angle * np.array([1, 3]) / 4, 1e-6)
    assert compute_length(result.curve) == pytest.approx(
        compute_length(a) ** 0.75 * compute_length(b) ** 0.25
    )


def test_zero_weight_curve_is_aligned_but_has_no_effect():
    sample = [make_random_walk(seed, 10) for seed in range(4)]
    result = ec.mean(sample, weights=[2, 0, 2, 2])
    assert np.array_equal(result.curve, ec.mean([sample[0], *sample[2:]]).curve)
    assert result.alignments[1].distance == ec.distance(result.curve, sample[1])


def test_mean_of_opposite_functions_is_the_spherical_midpoint():
    result = ec.mean([T, -T], ignore="scale")
    np.testing.assert_allclose(result.distances, np.pi / 4, rtol=1e-6)


def test_mean_without_warping_has_the_mean_srv():
    sample = [make_random_walk(seed, 15) for seed in range(5)]
    expected = ec.inverse_srvt(
        np.mean([ec.srvt(curve) for curve in sample], axis=0),
        start=np.mean([curve[0] for curve in sample], axis=0),
    )
    result = ec.mean(sample, method="none").curve
    np.testing.assert_allclose(result, expected, atol=1e-7)
    np.testing.assert_allclose(result.t, expected.t, atol=1e-7)


def test_mean_of_functions_has_the_mean_peak_time():
    t = np.linspace(10, 20, 80)
    bumps = [ec.Curve(h * np.exp(-((t - c) ** 2)), t) for h, c in [(1, 14), (4, 16), (1, 15)]]
    curve = ec.mean(bumps).curve
    assert curve.points.ndim == 1
    assert curve.points.max() == pytest.approx(16 / 9, rel=0.01)
    assert curve.t[[0, curve.points.argmax(), -1]] == pytest.approx([10, 15, 20], abs=0.15)


def test_median_is_robust_to_an_outlier():
    segments = [[[0, 0], [size**2, 0]] for size in (1, 2, 3, 4, 100)]
    assert compute_length(ec.mean(segments, median=True).curve) == pytest.approx(9)
    assert compute_length(ec.mean(segments).curve) == pytest.approx(22**2)


@pytest.mark.parametrize("start", [None, [[0, 0], [1, 0]]])
def test_median_is_the_geometric_median_despite_a_distant_outlier(start):
    """A segment's SRV is one point. The median of four is the intersection of the diagonals."""
    srvs = np.array([[1, 0], [1.1, 0.1], [1.1, -0.1], [1e5, 0]])
    segments = [[[0, 0], srv * np.linalg.norm(srv)] for srv in srvs]
    result = ec.mean(segments, median=True, start=start, method="none", tolerance=1e-7)
    np.testing.assert_allclose(result.curve.points[-1], [1.21, 0], atol=1e-3)


def test_median_has_a_lower_objective_than_the_mean_and_every_input():
    sample = [make_arch(0.2) + 0.02 * make_random_walk(seed, 30) for seed in range(6)] + [
        10 * make_random_walk(9, 30)
    ]
    result = ec.mean(sample, median=True)
    assert result.history[-1] == pytest.approx(compute_objective(result.curve, sample, 1))
    for other in [ec.mean(sample).curve, *sample]:
        assert result.history[-1] < compute_objective(other, sample, 1)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ignore": ROTATION_AND_SCALE},
        {"ignore": ("rotation", "reflection", "direction")},
        {"ignore": "scale", "penalty": 0.5},
        {"method": "dp", "penalty": 1},
        {"method": "none", "ignore": "rotation"},
    ],
    ids=str,
)
@pytest.mark.parametrize("closed", [False, True])
def test_mean_has_a_lower_variance_than_every_input(options, closed):
    sample, options = make_outlines(4, 16), options | {"closed": closed}
    result = ec.mean(sample, **options)
    distances = [ec.distance(result.curve, curve, **options) for curve in sample]
    assert [alignment.distance for alignment in result.alignments] == distances
    input_objectives = [compute_objective(curve, sample, **options) for curve in sample]
    assert result.history[0] in map(pytest.approx, input_objectives)
    assert result.variance == pytest.approx(compute_objective(result.curve, sample, **options))
    assert result.history[-1] == pytest.approx(result.variance)
    assert result.variance < 0.9 * min(input_objectives)
    assert result.curve.closed == closed
    assert np.array_equal(result.curve.points[0], result.curve.points[-1]) == closed
    assert np.array_equal(result.curve, ec.mean(sample[::-1], workers=1, **options).curve)


@pytest.mark.parametrize("median", [False, True])
def test_mean_does_not_depend_on_worker_count(median):
    serial, parallel = (
        ec.mean(make_outlines(6, 12), ignore=ROTATION_AND_SCALE, median=median, workers=workers)
        for workers in (1, 4)
    )
    np.testing.assert_array_equal(parallel.curve.points, serial.curve.points)
    np.testing.assert_array_equal(parallel.history, serial.history)


def test_variance_uses_angles_when_scale_is_ignored():
    result = ec.mean(make_outlines(3), ignore=ROTATION_AND_SCALE)
    assert result.variance == pytest.approx(np.mean([a.angle**2 for a in result.alignments]))


@pytest.mark.parametrize("closed", [False, True])
def test_variance_is_invariant_to_input_poses(closed):
    sample = [make_outline(0, 20) + 0.02 * make_random_walk(seed, 20) for seed in range(4)]
    posed = [
        sample[0] @ make_planar_rotation(2),
        sample[1][::-1] + 5,
        sample[2] * [1, -1],
        sample[3],
    ]
    options = {"closed": closed, "ignore": ("rotation", "reflection", "direction")}
    expected, result = ec.mean(sample, **options), ec.mean(posed, **options)
    assert result.variance == pytest.approx(expected.variance, rel=0.02)


def test_ignoring_rotation_lowers_the_variance_of_rotated_space_curves():
    sample = [
        make_random_walk(0, 15, 3) + 0.2 * make_random_walk(seed, 15, 3) for seed in range(1, 5)
    ]
    rotated = [curve @ make_random_rotation(seed, 3) for seed, curve in enumerate(sample)]
    assert ec.mean(rotated, ignore="rotation").variance < ec.mean(sample).variance


def test_converged_mean_is_a_local_minimum():
    sample, rng = (
        [make_arch(0.3) + 0.05 * make_random_walk(seed, 30) for seed in range(4)],
        np.random.default_rng(0),
    )
    result = ec.mean(sample, tolerance=1e-7)
    for _ in range(5):
        perturbation = 1e-3 * np.sin(np.outer(result.curve.t, rng.normal(size=2) * 5))
        for perturbed in (result.curve.points + perturbation, result.curve.points - perturbation):
            assert compute_objective(perturbed, sample) > result.variance


@pytest.mark.parametrize("unit", [1e-290, 1e-12, 1e12, 1e140])
@pytest.mark.parametrize("ignore", [(), ROTATION_AND_SCALE])
def test_variance_scales_with_the_unit(unit, ignore):
    sample = [make_random_walk(seed, 8) for seed in range(3)]
    scaled = ec.mean([unit * curve for curve in sample], ignore=ignore)
    expected = ec.mean(sample, ignore=ignore).variance * (1 if ignore else unit)
    assert scaled.variance == pytest.approx(expected, rel=0.01, abs=0)


def test_time_step_below_rounding_of_the_period_is_accepted():
    t = np.r_[0, 1e-300, np.arange(1, 8)]
    sample = [ec.Curve(make_random_walk(seed, 9), t, closed=True) for seed in range(3)]
    result = ec.mean(sample, penalty=0.1)
    assert result.variance < min(compute_objective(curve, sample, penalty=0.1) for curve in sample)


@pytest.mark.parametrize("points", [4, 10])
def test_points_limits_the_point_count(points):
    assert len(ec.mean(make_outlines(3), points=points).curve) <= points
    assert (
        len(ec.mean([make_random_walk(0, 50), make_random_walk(1, 7)], points=points).curve)
        <= points
    )


def test_mean_resumes_from_start_after_reaching_max_steps():
    sample = [make_random_walk(seed, 20) for seed in range(6)]
    with pytest.warns(RuntimeWarning, match="mean did not converge in 1 steps") as record:
        truncated = ec.mean(sample, max_steps=1)
    assert record[0].filename == __file__
    resumed = ec.mean(sample, start=truncated.curve)
    assert (truncated.converged, resumed.converged) == (False, True)
    assert resumed.variance < resumed.history[0] == pytest.approx(truncated.variance)


def test_mean_of_square_and_triangle_is_the_midpoint_and_pickles():
    pair = [ec.Curve(make_polygon(4), closed=True), ec.Curve(make_polygon(3), closed=True)]
    result = pickle.loads(pickle.dumps(ec.mean(pair)))
    np.testing.assert_allclose(result.distances, ec.distance(*pair) / 2, rtol=0.05)


@settings(max_examples=100)
@given(
    draw_curves(count=3, max_edge_count=6),
    st.booleans(),
    st.booleans(),
    st.sets(st.sampled_from(["rotation", "scale", "direction"])),
    st.sampled_from([0, 0.3]),
)
@pytest.mark.filterwarnings("ignore:.*did not converge")
def test_history_is_the_objective_and_input_order_has_no_effect(
    sample, closed, median, ignore, penalty
):
    if not all(map(compute_length, sample)):
        ignore -= {"scale"}
    sample = [ec.Curve(points, closed=closed) for points in sample]
    comparison = {"ignore": ignore, "penalty": penalty}
    options = {"median": median, "max_steps": 4, **comparison}
    result = ec.mean(sample, **options)
    objective = compute_objective(result.curve, sample, 1 if median else 2, **comparison)
    assert result.history[-1] == pytest.approx(objective, abs=1e-12)
    assert np.isfinite(result.variance) and len(result.curve) <= 65
    assert np.array_equal(result.curve, ec.mean(sample[::-1], **options).curve)


@given(draw_curves(count=2, max_edge_count=8))
def test_mean_of_any_two_open_curves_is_a_midpoint(pair):
    pair = [ec.Curve(points) for points in pair]
    np.testing.assert_allclose(ec.mean(pair).distances, ec.distance(*pair) / 2, atol=1e-4)


@pytest.mark.parametrize(
    ("sample", "options", "message"),
    [
        ([], {}, "empty"),
        ([T, np.r_[T, np.nan]], {}, r"curves\[1\] has a NaN at sample 30"),
        ([T, make_arch(1)], {}, r"curves\[1\] has dimension 2"),
        ([T, 0 * T], {"ignore": "scale"}, r"curves\[1\] has no length"),
        ([T, ec.Curve(T, closed=True)], {}, "closed"),
        (make_arch(1), {}, "one curve"),
        ([T, T], {"weights": [1]}, "shape"),
        ([T, T], {"weights": [1, -1]}, r"weights\[1\] must be finite and at least 0, got -1"),
        ([T, T], {"weights": [0, 0]}, "all 0"),
        ([T, T], {"method": "learned"}, "no matching"),
        ([T, T], {"start": make_arch(1)}, "start has dimension 2"),
        ([T, T], {"tolerance": np.nan}, "tolerance"),
        ([T, T], {"points": 1}, "points"),
    ],
)
def test_invalid_input_raises_value_error(sample, options, message):
    with pytest.raises(ValueError, match=message):
        ec.mean(sample, **options)


def test_posed_copies_of_one_shape_coincide_with_their_mean():
    shape = make_random_walk(0, 12)
    copies = [
        shape,
        3 * shape @ make_planar_rotation(1).T + 5,
        shape[::-1] @ make_planar_rotation(2).T,
    ]
    result = ec.mean(copies, ignore=("rotation", "scale", "direction"))
    for posed in result.posed:
        np.testing.assert_allclose(posed.points, result.curve.points, atol=1e-8)
