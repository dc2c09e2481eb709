"""The forms in which other libraries hold curves and their times."""

import datetime

import numpy as np
import pytest

import elasticurve as ec
from shapes import make_outline, make_random_walk, make_smooth_curve

pd = pytest.importorskip("pandas")

RAGGED = [make_random_walk(seed, 5 + seed) for seed in range(4)]
VALUES = make_random_walk(0, 6, 1)[:, 0]
DAYS = np.array([0, 1, 3, 4, 9, 10.0])
DATES = np.datetime64("2020-01-01") + DAYS.astype("timedelta64[D]")


def repeat_first_point(points):
    return np.r_[points, points[:1]]


def pad_with_nan(curves, point_count=10):
    return np.array([[*c, *np.full((point_count - len(c), *c.shape[1:]), np.nan)] for c in curves])


@pytest.mark.parametrize("dim", [2, 3])
def test_arrays_that_all_repeat_their_first_point_are_closed(dim):
    points = make_random_walk(0, 7, dim)
    a, b = repeat_first_point(points), repeat_first_point(np.roll(points, 3, axis=0))
    assert ec.distance(a, b.tolist()) < 1e-9 < ec.distance(a, b, closed=False)
    assert ec.pairwise(np.stack([a, b]), pad_with_nan([a, b])).max() < 1e-9
    assert ec.align(ec.Curve(points, closed=True), b).closed
    assert ec.mean([a, b]).curve.closed and ec.resample(a, 5).closed
    for open_curve in points, ec.Curve(b):
        assert not ec.align(a, open_curve).closed
        assert not ec.align_pairs([a], [b, open_curve])[0].closed


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_first_point_may_be_repeated_up_to_rounding(dtype):
    angles = np.linspace(0, 2 * np.pi, 9, dtype=dtype)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    assert ec.align(circle, circle).closed
    circle[-1, 1] = -1e-5
    assert not ec.align(circle, circle).closed


def test_periodic_functions_stay_open():
    values = repeat_first_point(VALUES)
    assert not ec.align(values, values).closed
    assert not ec.align_pairs([values[:, None]], values[None, :, None])[0].closed


def test_opencv_contours_are_planar_curves():
    a, b = ((100 * make_outline(seed, 8)).astype(np.int32) for seed in range(2))
    assert ec.distance(a[:, None], ec.Curve(b[:, None])) == ec.distance(a, b)
    for curves in (a[:, None], b[:, None]), np.stack([a, b])[:, :, None]:
        assert np.array_equal(ec.pairwise(curves), ec.pairwise([a, b]))
    assert np.array_equal(ec.gradient(a[:, None], b).a, ec.gradient(a, b).a[:, None])


@pytest.mark.parametrize("convert", [np.asarray, list, np.ndarray.tolist])
@pytest.mark.parametrize("curves", [RAGGED, [curve[:, 0] for curve in RAGGED]], ids=["2d", "1d"])
def test_nan_padding_is_removed(curves, convert):
    padded = pad_with_nan(curves)
    assert np.array_equal(ec.pairwise(convert(padded)), ec.pairwise(curves))
    assert ec.mean(convert(padded)).variance == ec.mean(curves).variance
    padded[2, 3] = np.nan
    with pytest.raises(ValueError, match=r"curves\[2\] has a NaN at sample 3"):
        ec.pairwise(convert(padded))


def test_nan_is_an_error_unless_it_is_padding():
    with pytest.raises(ValueError, match=r"curves\[1\] has a NaN at sample 4"):
        ec.pairwise([VALUES, [0, 1, 2, 3, np.nan]])
    with pytest.raises(ValueError, match=r"curves\[1\] has a NaN at sample 0"):
        ec.pairwise(np.stack([VALUES, VALUES * np.nan]))
    partial = np.stack([RAGGED[0], RAGGED[0]])
    partial[1, -1, 1] = np.nan
    with pytest.raises(ValueError, match=r"curves\[1\] has a NaN at sample 4"):
        ec.pairwise(partial)


def test_gpu_backend_takes_the_same_layouts(cupy):
    expected, padded = ec.pairwise(RAGGED), pad_with_nan(RAGGED)
    for curves in padded, [curve[:, None] for curve in RAGGED], [*map(pd.DataFrame, RAGGED)]:
        np.testing.assert_allclose(ec.pairwise(curves, device="cuda"), expected, atol=1e-4)
    matrix = ec.pairwise(cupy.asarray(padded[:, :, None]), device="cuda")
    np.testing.assert_allclose(cupy.asnumpy(matrix), expected, atol=1e-4)


@pytest.mark.parametrize(
    "times",
    [
        DATES,
        DATES.astype("datetime64[ns]"),
        DATES.tolist(),
        list(DATES),
        pd.Series(DATES),
        pd.DatetimeIndex(DATES).tz_localize("UTC").tz_convert("Asia/Tokyo"),
        pd.PeriodIndex(DATES, freq="D"),
    ],
    ids=lambda times: type(times).__name__,
)
def test_dates_are_days_since_1970(times):
    for curve in ec.Curve(VALUES, times), ec.Curve(pd.Series(VALUES, times)):
        assert np.array_equal(curve.t, 18262 + DAYS)
        np.testing.assert_allclose(ec.align(curve, curve).warp(times), curve.t)


def test_durations_are_days():
    for times in DATES - DATES[0], [datetime.timedelta(days) for days in DAYS]:
        assert np.array_equal(ec.Curve(VALUES, times).t, DAYS)
    with pytest.raises(ValueError, match=r"not finite.* at sample 1"):
        ec.Curve([0, 1], np.array(["2020", "NaT"], "datetime64[D]"))


@pytest.mark.parametrize("step", [1, -1])
def test_pandas_index_gives_the_times(step):
    series, other = pd.Series(VALUES, DAYS).iloc[::step], VALUES[:5] ** 2
    expected = ec.gradient(ec.Curve(VALUES, DAYS), other, penalty=1)
    for curve in series, series.to_frame(), ec.Curve(VALUES[::step], DAYS[::step]):
        assert ec.distance(curve, other, penalty=1) == expected.distance
        assert ec.pairwise([curve], [other], penalty=1).item() == expected.distance
    assert ec.pairwise(series.to_frame().T, [other], penalty=1).item() == expected.distance
    assert np.array_equal(ec.gradient(series, other, penalty=1).a, expected.a[::step])


@pytest.mark.parametrize(
    "index", [range(6), range(9, 3, -1), list("abcdef"), [7] * 6, [3, 1, 4, 0, 5, 2]], ids=str
)
def test_index_of_labels_gives_no_times(index):
    curve = ec.Curve(pd.Series(VALUES, index))
    assert np.array_equal(curve, VALUES) and curve.t[-1] == 1


def test_index_may_repeat_times_but_must_be_ordered():
    curve = ec.Curve(pd.Series(VALUES, [0, 1, 1, 2, 3, 3]))
    np.testing.assert_allclose(curve.t, [0, 1, 1, 2, 3, 3], atol=1e-3)
    with pytest.raises(ValueError, match=r"index of b.*at sample 3.*sort_index"):
        ec.distance(VALUES, pd.Series(VALUES, DATES[[0, 1, 3, 2, 4, 5]]))


def test_zarr_arrays_are_curves_and_collections():
    zarr = pytest.importorskip("zarr")
    stacked = pad_with_nan(RAGGED)
    assert np.array_equal(ec.pairwise(zarr.array(stacked)), ec.pairwise(RAGGED))
    assert ec.distance(zarr.array(RAGGED[0]), RAGGED[1]) == ec.distance(*RAGGED[:2])


@pytest.mark.parametrize("curves", [RAGGED, [curve[:, 0] for curve in RAGGED]], ids=["2d", "1d"])
def test_arrow_arrays_are_curves_and_collections(curves):
    pa = pytest.importorskip("pyarrow")
    array = pa.array([curve.tolist() for curve in curves])
    for collection in array, pa.chunked_array([array[:1], array[1:]]), array.to_pandas():
        assert np.array_equal(ec.pairwise(collection), ec.pairwise(curves))
    assert ec.distance(array[0], array[1].values) == ec.distance(*curves[:2])


@pytest.mark.parametrize("channel_count", [1, 3, 6, 40])
def test_channels_first_layout_is_rejected(channel_count):
    curves = np.stack([make_random_walk(seed, 50, channel_count).T for seed in range(4)])
    with pytest.raises(ValueError, match=r"aeon, pass curves.transpose\(0, 2, 1\)"):
        ec.pairwise(curves)
    with pytest.raises(ValueError, match=r"pass curves\[0\].T"):
        ec.mean(list(curves))
    with pytest.raises(ValueError, match=r"pass a.T"):
        ec.distance(*curves[:2])


def test_channels_first_layout_is_rejected_with_similar_channels():
    channels = np.sin(np.linspace(0, 20, 100) + 0.05 * np.arange(6)[:, None])
    with pytest.raises(ValueError, match="aeon"):
        ec.pairwise(np.stack([channels] * 4))


def test_data_frame_with_times_in_its_index_is_not_read_by_rows():
    frame = pd.DataFrame({name: VALUES**k for k, name in enumerate("abcd")}, DATES)
    with pytest.raises(ValueError, match=r"pass curves\.T"):
        ec.pairwise(frame)
    assert np.array_equal(ec.pairwise(frame.T), ec.pairwise(frame.to_numpy().T))


def test_nullable_columns_may_be_padded():
    functions = [curve[:, 0] for curve in RAGGED]
    frame = pd.DataFrame(pad_with_nan(functions)).convert_dtypes()
    assert np.array_equal(ec.pairwise(frame), ec.pairwise(functions))


def test_arrow_tensors_keep_their_shape():
    pa = pytest.importorskip("pyarrow")
    array = pa.FixedShapeTensorArray.from_numpy_ndarray(pad_with_nan(RAGGED))
    for curves in array, pa.chunked_array([array[:1], array[1:]]):
        assert np.array_equal(ec.pairwise(curves), ec.pairwise(RAGGED))


def test_curves_with_more_dimensions_than_points_are_accepted():
    curves = np.stack([make_smooth_curve(seed, 12, 30) for seed in range(4)])
    assert np.array_equal(ec.pairwise(curves), ec.pairwise([*map(ec.Curve, curves)]))


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("count", [4, 15, 60])
def test_dimensions_first_layout_is_rejected(dim, count):
    curves = np.stack([make_smooth_curve(seed, 20, dim) for seed in range(count)]).T
    for call in ec.pairwise, ec.mean, ec.statistics.tangent_pca:
        with pytest.raises(ValueError, match=r"fdasrsf, pass curves.transpose\(2, 1, 0\)"):
            call(curves)


def test_few_curves_in_many_dimensions_are_accepted_beside_a_collection():
    curves = np.stack([make_random_walk(seed, 9, 5) for seed in range(4)])
    assert np.array_equal(ec.pairwise(curves[:2], curves), ec.pairwise(curves)[:2])
    assert ec.pairwise(list(curves[:2])).shape == (2, 2)
