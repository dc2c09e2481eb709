"""Converts the forms of a collection that users have to those that the backends read."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._base.arrays import (
    as_point_array,
    as_real_array,
    copy_to_host,
    has_opencv_shape,
    is_core_array,
    is_on_gpu,
)
from .curve import Curve
from .layouts import (
    MIN_SUSPECT_DIM,
    check_not_one_curve,
    count_unpadded_points,
    ends_with_nan,
    has_more_dims_than_points,
    has_transposed_shape,
    is_transposed,
    make_layout_error,
    make_transposed_error,
)
from .times import convert_index_to_times, get_index_times, is_pandas_object


def is_stacked(curves: Sequence[Any]) -> bool:
    return getattr(curves, "ndim", 1) > 1


def as_curve_sequence(curves: Any, name: str) -> Sequence[Any]:
    """The elements are neither converted nor validated."""
    if type(curves) is list:  # The checks against abstract classes take a microsecond.
        return curves
    is_array = hasattr(curves, "__array__")
    if isinstance(curves, Curve | str | bytes | Mapping | np.generic) or not (
        is_array or isinstance(curves, Iterable)
    ):
        raise TypeError(f"{name} must be a sequence of curves, got a {type(curves).__name__}")
    if is_pandas_object(curves):
        curves = _convert_pandas_object(curves, name)
        is_array = False
    if hasattr(curves, "combine_chunks") and len(curves):
        curves = curves.combine_chunks()
    if hasattr(curves, "to_numpy_ndarray"):  # np.asarray would flatten each Arrow tensor.
        curves = curves.to_numpy_ndarray()
    # Zarr, HDF5, Dask and Arrow arrays are read in one call, since each row would be slow.
    if is_array and not isinstance(curves, np.ndarray) and not is_on_gpu(curves):
        curves = np.asarray(curves)
    return curves if isinstance(curves, Sequence) or hasattr(curves, "shape") else list(curves)


def _convert_pandas_object(table: Any, name: str) -> Any:
    """Each row of a DataFrame is a function, and its column labels may be their times."""
    values = table.to_numpy()
    if table.ndim == 1:
        return values
    if all(dtype.kind in "fiub" for dtype in table.dtypes) and values.dtype.kind == "O":
        values = table.to_numpy(np.float64, na_value=np.nan)  # Nullable columns.
    if (times := convert_index_to_times(table.columns, f"{name}.T")) is None:
        if table.index.dtype.kind in "Mmf" or table.index.inferred_type in ("date", "period"):
            raise ValueError(
                f"each row of {name} is a function, but its index holds times. If each column is "
                f"a function, pass {name}.T; otherwise pass {name}.to_numpy()"
            )
        return values
    rows = sys.modules["pandas"].DataFrame(values, columns=times)
    return [row for _, row in rows.iterrows()]


def normalize_curves(curves: Sequence[Any], name: str, trusts_axes: bool) -> Sequence[Any]:
    """Checks the layout, and removes OpenCV's middle axis and NaN padding.

    A pandas object with times becomes a Curve. Arrays keep their device and their precision.
    With ``trusts_axes``, only a shape can mark an array as transposed, and not its values.
    """
    normalize = _normalize_stacked if is_stacked(curves) else _normalize_list
    return normalize(curves, name, trusts_axes)


def _normalize_stacked(curves: Any, name: str, trusts_axes: bool) -> Sequence[Any]:
    if has_opencv_shape(tuple(curves.shape[1:])):
        curves = curves[:, :, 0]
    shape = tuple(curves.shape)
    check_not_one_curve(shape, name)
    stacked: Sequence[Any] = curves
    if len(shape) > 3 or 0 in shape:
        return stacked
    host = curves
    if is_padded := _has_nan(curves[:, -1]):
        host = as_real_array(copy_to_host(curves), name)
    if _may_be_transposed(shape[1:], trusts_axes):
        for points in copy_to_host(host):
            if is_transposed(as_real_array(points, name)):
                raise make_layout_error(shape, name, is_channels_first=True)
    if not is_padded:
        return stacked
    return [curves[k, : count_unpadded_points(points)] for k, points in enumerate(host)]


def _may_be_transposed(shape: Sequence[int], trusts_axes: bool) -> bool:
    return has_transposed_shape(shape) if trusts_axes else has_more_dims_than_points(shape)


def _has_nan(values: Any) -> bool:
    return str(values.dtype) != "object" and bool((values != values).any())


def _normalize_list(given: Sequence[Any], name: str, trusts_axes: bool) -> Sequence[Any]:
    curves, bare_indices, converted_indices = list(given), [], []
    for k, curve in enumerate(curves):
        if isinstance(curve, Curve):
            continue
        bare_indices.append(k)
        if not is_core_array(curve) or (curve.ndim == 2 and curve.shape[1] >= MIN_SUSPECT_DIM):
            curves[k] = _normalize_array(curve, f"{name}[{k}]", trusts_axes)
            converted_indices.append(k)
    shapes = {curves[k].shape for k in bare_indices}
    if len(shapes) == 1:  # Arrays of different lengths are not padded, so a NaN is an error.
        if len(bare_indices) == len(curves):
            check_not_one_curve((len(curves), *shapes.pop()), name)
        for k in bare_indices:
            if type(curves[k]) is np.ndarray and ends_with_nan(curves[k]):
                curves[k] = curves[k][: count_unpadded_points(curves[k])]
    for k in converted_indices:
        if (times := get_index_times(given[k], f"{name}[{k}]")) is not None:
            _core.check_curve((curves[k].astype(np.float64), None), f"{name}[{k}]")
            curves[k] = Curve(curves[k], times[: len(curves[k])])
    return curves


def _normalize_array(curve: Any, name: str, trusts_axes: bool) -> Any:
    if is_on_gpu(curve):
        points = curve[:, 0] if has_opencv_shape(tuple(curve.shape)) else curve
    else:
        points = as_point_array(curve, name)
    if _may_be_transposed(points.shape, trusts_axes) and is_transposed(copy_to_host(points)):
        raise make_transposed_error(points.shape, name)
    if getattr(curve, "dtype", None) == np.float32 and not is_on_gpu(points):
        return points.astype(np.float32)  # The GPU reads it in half the time.
    return points
