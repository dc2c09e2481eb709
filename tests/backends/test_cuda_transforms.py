import numpy as np
import pytest

import elasticurve as ec
from elasticurve._backends.cuda import packed_curves
from reference import compute_srv
from shapes import compute_length, make_outline, make_random_walk

TIMED = ec.Curve(make_random_walk(3, 40, 3), np.arange(1, 41) ** 1.5)
MIXED = [make_random_walk(0, 2, 3), make_random_walk(1, 33, 3), TIMED, make_random_walk(2, 100, 3)]


def get_times(curve):
    return curve.t if isinstance(curve, ec.Curve) else np.linspace(0, 1, len(curve))


def read_at(curve, t, **options):
    return np.stack([np.interp(t, get_times(curve), x, **options) for x in np.asarray(curve).T], 1)


def test_srvt_and_its_inverse(cupy):
    transforms = ec.cuda.srvt(MIXED)
    starts = [np.asarray(curve)[0] for curve in MIXED]
    back = ec.cuda.inverse_srvt(transforms, [get_times(curve) for curve in MIXED], starts)
    for curve, q, points in zip(MIXED, transforms, back, strict=True):
        np.testing.assert_allclose(q, ec.srvt(curve), rtol=1e-13)
        np.testing.assert_allclose(points, curve, atol=1e-12)


@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 1e-4), (np.float64, 1e-12)])
@pytest.mark.parametrize("on_gpu", [False, True])
def test_arrays_keep_their_kind_and_precision(cupy, dtype, error, on_gpu):
    curves = np.array([make_random_walk(seed, 50, 1)[:, 0] for seed in range(70)], dtype)
    q = ec.cuda.srvt(cupy.asarray(curves) if on_gpu else curves)
    back = ec.cuda.inverse_srvt(q)
    assert (q.shape, q.dtype, back.dtype) == ((70, 49, 1), dtype, dtype)
    assert (type(back) is np.ndarray) != on_gpu
    back = cupy.asnumpy(back) if on_gpu else back
    np.testing.assert_allclose(back[..., 0], curves - curves[:, :1], atol=error)


def test_interpolation(cupy):
    t = [
        np.linspace(-0.1, 1.1, n) * get_times(curve)[-1]
        for curve, n in zip(MIXED, (1, 5, 70, 9), strict=True)
    ]
    for curve, times, points in zip(MIXED, t, ec.cuda.interpolate(MIXED, t), strict=True):
        np.testing.assert_allclose(points, read_at(curve, times), atol=1e-12)


def test_closed_curves(cupy):
    outlines = [
        ec.Curve(make_outline(0, 9), closed=True),
        ec.Curve(np.r_[make_outline(1), make_outline(1)[:1]], closed=True),
    ]
    t = np.linspace(-1, 2, 40)
    np.testing.assert_allclose(
        ec.cuda.interpolate(outlines, [t, t])[0], read_at(outlines[0], t, period=1), atol=1e-12
    )
    for outline, q, points in zip(
        outlines, ec.cuda.srvt(outlines), ec.cuda.resample(outlines, 45), strict=True
    ):
        np.testing.assert_allclose(q, ec.srvt(outline))
        np.testing.assert_allclose(points, ec.resample(outline, 45), atol=1e-12)


def test_resampling(cupy):
    np.testing.assert_allclose(
        ec.cuda.resample(MIXED, 77), [ec.resample(c, 77) for c in MIXED], atol=1e-11
    )


def test_a_warped_transform_is_that_of_the_warped_curve(cupy):
    curve = make_random_walk(0, 6)
    warp = np.sort(np.r_[np.linspace(0, 1, 6), np.random.default_rng(0).random(40), 0.2])
    (warped,) = ec.cuda.apply_warp([curve], [warp])
    np.testing.assert_allclose(warped, ec.srvt(read_at(curve, warp)), atol=1e-7)


def compute_reference_gain(a, b, warp):
    t = (b.t - b.t[0]) / np.ptp(b.t)
    integral = np.cumsum(
        np.r_[[np.zeros(3)], compute_srv(b)[:, :-1] * np.sqrt(np.diff(t))[:, None]], axis=0
    )
    rises = np.diff(read_at(ec.Curve(integral, t), warp), axis=0)
    return np.sum(compute_srv(a)[:, :-1] * rises / np.sqrt(np.diff(warp))[:, None])


def test_the_gain_of_a_warp_and_its_gradient(cupy):
    a = MIXED[1]
    warp = np.linspace(0, 1, len(a)) ** 1.7
    (gain,), (gradient,) = ec.cuda.warp_gain([a], [TIMED], [warp])
    assert gain == pytest.approx(compute_reference_gain(a, TIMED, warp))
    assert compute_length(a) + compute_length(TIMED) - 2 * gain > ec.distance(a, TIMED) ** 2
    nudges = 1e-8 * np.eye(len(a))[1:-1]
    slopes = [
        (compute_reference_gain(a, TIMED, warp + h) - compute_reference_gain(a, TIMED, warp - h))
        / 2e-8
        for h in nudges
    ]
    np.testing.assert_allclose(gradient[1:-1], slopes, atol=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: ec.cuda.srvt([make_random_walk(0, 5), [[0, 0], [np.inf, 0]]]),
            r"curves\[1\] has an infinite",
        ),
        (lambda: ec.cuda.srvt([[[0, 0]]]), "at least 2 points"),
        (lambda: ec.cuda.interpolate(MIXED[:1], [[0, np.nan]]), r"t\[0\] has a NaN at sample 1"),
        (lambda: ec.cuda.interpolate(MIXED, [[0]]), "4 entries"),
        (lambda: ec.cuda.inverse_srvt([[[np.nan]]]), r"q\[0\] has a NaN at sample 0"),
        (lambda: ec.cuda.inverse_srvt(MIXED, start=[0, 0, 0]), r"shape \(4, 3\)"),
        (lambda: ec.cuda.apply_warp(MIXED[:1], [[0, 0.6, 0.5, 1]]), "must not decrease"),
        (lambda: ec.cuda.warp_gain(MIXED[:1], MIXED[:1], [[0, 0.5, 1]]), "one time for each point"),
    ],
)
def test_bad_input(cupy, call, message):
    with pytest.raises(ValueError, match=message):
        call()


# Curves that start, end and continue across the boundaries of the kernels' tiles of 512 rows.
RAGGED_COUNTS = 2, 510, 513, 3, 1500, 40


def make_ragged_curves(dim):
    curves = [make_random_walk(count, count, dim) for count in RAGGED_COUNTS]
    times = np.random.default_rng(0).uniform(0.1, 1, 1500).cumsum()
    return [ec.Curve(curve, times if len(curve) == 1500 else None) for curve in curves]


def integrate_srv(curve, warp):
    """The integral of the curve's SRV between each two knots."""
    t = (curve.t - curve.t[0]) / np.ptp(curve.t)
    terms = compute_srv(curve)[:, :-1] * np.sqrt(np.diff(t))[:, None]
    integral = np.cumsum(np.r_[np.zeros_like(terms[:1]), terms], axis=0)
    return np.diff(read_at(ec.Curve(integral, t), warp), axis=0)


@pytest.mark.parametrize("dim", [1, 2, 3, 11])
def test_ragged_curves_across_tiles(dispatch, dim):
    curves = make_ragged_curves(dim)
    t = [np.random.default_rng(1).uniform(0, curve.t[-1], 300) for curve in curves]
    warps = [np.linspace(0, 1, len(curve) + 5) ** 2 for curve in curves]
    transforms = ec.cuda.srvt(curves)
    results = (
        transforms,
        ec.cuda.inverse_srvt(transforms, [c.t for c in curves], [c.points[0] for c in curves]),
        ec.cuda.interpolate(curves, t),
        ec.cuda.resample(curves, 200),
        ec.cuda.apply_warp(curves, warps),
    )
    assert dispatch.solvers == {"transform", "scan"}
    for curve, times, warp, *actual in zip(curves, t, warps, *results, strict=True):
        warped = integrate_srv(curve, warp) * np.sqrt((len(warp) - 1) / np.diff(warp))[:, None]
        expected = ec.srvt(curve), curve, read_at(curve, times), ec.resample(curve, 200), warped
        for actual_array, expected_array in zip(actual, expected, strict=True):
            np.testing.assert_allclose(actual_array, expected_array, atol=1e-9)


def test_scan_carries_across_more_tiles_than_a_block_has_threads(cupy):
    q = np.ones((2, 40_000, 1)) * [[[1e4]], [[1e-4]]]
    expected = np.linspace(0, 1, 40_001)[:, None] * q[:, :1] ** 2
    np.testing.assert_allclose(ec.cuda.inverse_srvt(q), expected, rtol=1e-11)


def test_intervals_of_many_edges_use_a_scan(dispatch):
    curves, warp = make_ragged_curves(3), np.array([0, 0.01, 0.01, 0.6, 0.999, 1])
    widths = np.where(np.diff(warp) > 0, np.diff(warp), np.inf)
    warped = ec.cuda.apply_warp(curves, [warp] * len(curves))
    assert dispatch.launch_counts == {"transform": 2, "scan": 3}
    a = make_random_walk(0, 6, 3)
    gains, _ = ec.cuda.warp_gain([a] * len(curves), curves, [warp] * len(curves))
    for curve, actual, gain in zip(curves, warped, gains, strict=True):
        expected = integrate_srv(curve, warp) / np.sqrt(widths)[:, None]
        np.testing.assert_allclose(actual, np.sqrt(5) * expected, atol=1e-9)
        assert gain == pytest.approx(np.sum(compute_srv(a)[:, :-1] * expected))


def test_stacked_curves_take_one_launch_and_no_transfer(cupy, dispatch, monkeypatch):
    curves = cupy.asarray(np.array([make_random_walk(seed, 20) for seed in range(64)]))
    monkeypatch.setattr(packed_curves, "compute_offsets", None)
    assert ec.cuda.srvt(curves).shape == (64, 19, 2)
    assert dispatch.launch_counts == {"transform": 1}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_first_invalid_curve_is_reported_even_if_no_sample_reads_it(cupy, dtype):
    curves = np.ones((40, 100, 2), dtype).cumsum(axis=1)
    curves[[17, 18, 39], 50, 1] = np.nan, np.inf, np.nan
    t = np.zeros((40, 1))
    for call in (lambda: ec.cuda.resample(curves, 2), lambda: ec.cuda.interpolate(curves, t)):
        with pytest.raises(ValueError, match=r"curves\[17\] has a NaN at sample 50"):
            call()


def test_empty_input_gives_empty_output(cupy):
    assert ec.cuda.srvt([]) == []
    assert len(ec.cuda.resample(np.empty((0, 9, 2)), 5)) == 0
    points = ec.cuda.interpolate(MIXED[:3], [[], [0.0], []])
    assert [len(row) for row in points] == [0, 1, 0]
    np.testing.assert_array_equal(points[1][0], MIXED[1][0])
