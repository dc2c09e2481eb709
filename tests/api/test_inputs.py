import pickle

import numpy as np
import pytest

import elasticurve as ec
from shapes import make_outline, make_random_walk

A = np.array([[9, 2], [4, 7], [0, 3], [5, 5]])
B = make_random_walk(0, 6)
CALLS = [
    lambda curve: ec.distance(curve, B),
    lambda curve: ec.align(B, curve).distance,
    lambda curve: ec.pairwise([B, curve])[0, 1],
    lambda curve: ec.align_pairs([curve], [B])[0].distance,
    lambda curve: ec.geodesic(curve, B)[3].points.sum(),
    lambda curve: ec.resample(curve, 5).points.sum(),
    lambda curve: ec.srvt(curve).sum(),
]


def make_read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    "curve",
    [
        *(A.astype(dtype) for dtype in (np.uint16, np.int64, np.float32, ">f8", object)),
        A.tolist(),
        np.repeat(A.astype(float), 2, axis=0)[::2],
        np.asfortranarray(A, float),
        make_read_only(A.astype(float)),
        np.ma.array(A),
        ec.Curve(A),
    ],
)
def test_array_types_give_equal_results_and_are_not_modified(call, curve):
    assert call(curve) == call(A.astype(float))
    np.testing.assert_array_equal(curve, A)


@pytest.mark.parametrize("call", [*CALLS, ec.Curve])
@pytest.mark.parametrize(
    ("curve", "error", "message"),
    [
        ([[0, 0], [1, 1], [np.nan, 0]], ValueError, "NaN at sample 2"),
        ([[0, 0], [1, -np.inf]], ValueError, "infinite value at sample 1"),
        ([[0, 0], [1e200, 0]], ValueError, "beyond 1e150 at sample 1"),
        (np.zeros((0, 2)), ValueError, "at least 2 points, but has 0"),
        ([[1, 2]], ValueError, "at least 2 points, but has 1"),
        (np.zeros((4, 0)), ValueError, "no coordinates"),
        (np.zeros((4, 2, 2)), ValueError, r"shape \(n,\) or \(n, d\)"),
        (3.0, ValueError, "shape"),
        ([[0, 0], [1]], ValueError, "same number of values"),
        (A + 0j, TypeError, "complex"),
        (["1", "2"], TypeError, "real numbers"),
        (None, TypeError, "real numbers"),
        (np.ma.masked_equal(A, 3), ValueError, "masked value at sample 2"),
        (list(np.ma.masked_equal(A, 3)), ValueError, "masked value at sample 2"),
    ],
)
def test_invalid_curve_error_names_the_cause(call, curve, error, message):
    with pytest.raises(error, match=message):
        call(curve)


def test_invalid_curve_index_is_reported_before_computing():
    curves = np.tile(make_random_walk(0, 3000), (1000, 1, 1)) * np.random.default_rng(0).random(
        (1000, 1, 2)
    )
    curves[999, 17, 1] = np.nan
    with pytest.raises(ValueError, match=r"others\[999\] has a NaN at sample 17"):
        ec.pairwise(curves[:999], curves)


@pytest.mark.parametrize(
    ("t", "message"),
    [
        ([0, 2, 1, 3], "do not increase at sample 2"),
        ([0, 1, 1, 3], "do not increase at sample 2"),
        ([0, np.nan, 2, 3], "not finite.* at sample 1"),
        ([0, 1], r"shape \(4,\)"),
    ],
)
def test_invalid_times_are_rejected(t, message):
    with pytest.raises(ValueError, match=f"curve 'leaf'.*{message}"):
        ec.Curve(A, t, name="leaf")


def test_transposed_array_is_rejected_unless_wrapped_in_curve():
    a, b = make_random_walk(0, 100).T, make_random_walk(1, 100).T
    with pytest.raises(ValueError, match=r"a\.T, or wrap it in Curve"):
        ec.distance(a, b)
    assert ec.distance(ec.Curve(a), ec.Curve(b)) > 0


@pytest.mark.parametrize("convert", [np.asarray, np.ndarray.tolist])
def test_single_curve_is_rejected_as_a_collection(convert):
    with pytest.raises(ValueError, match="looks like one curve"):
        ec.pairwise(convert(B))
    assert ec.pairwise([[0, 1]], [[0, 4]]).item() == pytest.approx(1)
    assert ec.pairwise([ec.Curve(row) for row in B]).shape == (6, 6)


def test_dimensions_must_agree():
    with pytest.raises(ValueError, match="b has dimension 3, but a has dimension 2"):
        ec.distance(B, make_random_walk(0, 5, 3))
    with pytest.raises(ValueError, match=r"curves\[2\] has dimension 1"):
        ec.pairwise([B, B, B[:, 0]])


def test_mixed_open_and_closed_curves_are_rejected():
    outline = ec.Curve(make_outline(0), closed=True)
    with pytest.raises(ValueError, match="b is closed but a is open"):
        ec.distance(make_outline(1), outline)
    with pytest.raises(ValueError, match=r"curves\[0\] is closed but others\[1\] is open"):
        ec.pairwise([outline], [outline, make_outline(1)])
    assert ec.distance(make_outline(0), outline, closed=True) == 0


def test_zero_length_curve_is_rejected_when_scale_is_ignored():
    with pytest.raises(ValueError, match=r"curves\[1\] has no length"):
        ec.pairwise([B, np.ones((4, 2))], ignore="scale")


def test_size_limit_error_suggests_resampling():
    with pytest.raises(ValueError, match=r"32,768 x 32,768.*resample"):
        ec.distance(make_random_walk(0, 40_000), make_random_walk(1, 40_000))


def test_curve_copies_its_points_and_pickles():
    points = make_random_walk(0, 5)
    curve = ec.Curve(points, closed=True, name="leaf", label=3)
    points[:] = 0
    copy = pickle.loads(pickle.dumps(curve))
    np.testing.assert_array_equal(copy, make_random_walk(0, 5))
    np.testing.assert_allclose(copy.t, np.arange(5) / 5)
    assert (copy.closed, copy.name, copy.label, copy.dim) == (True, "leaf", 3, 2)
    assert not copy.points.flags.writeable


def test_size_limit_error_suggests_a_band_that_fits():
    values = np.arange(1_000_000.0)
    with pytest.raises(ValueError, match=r"DP\(band=0\.0001\)"):
        ec.distance(values, -values, method=ec.DP(band=0.01))
