"""Converts users' sample times: numbers, dates, durations and pandas indexes."""

import datetime
import sys
from typing import Any

import numpy as np

from .. import _core
from .._base.arrays import Array, as_real_array

_DAY = np.timedelta64(1, "D")
_EPOCH = np.datetime64(0, "D")


def as_time_array(values: Any, name: str) -> Array:
    """Dates become days since 1970 in UTC, as in the file readers, and durations become days."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):  # as_real_array names the cause.
        return as_real_array(values, name)
    if array.dtype.kind == "O":
        values = array = np.reshape([*map(_convert_time_object, array.flat)], array.shape)
    if array.dtype.kind in "Mm":
        values = (array - _EPOCH if array.dtype.kind == "M" else array) / _DAY
    return as_real_array(values, name)


def _convert_time_object(value: Any) -> Any:
    value = getattr(value, "start_time", value)  # A pandas Period.
    if value != value:  # NaN or NaT.
        return np.nan
    if isinstance(value, datetime.datetime) and value.tzinfo is not None:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    if isinstance(value, datetime.date):
        return (np.datetime64(value) - _EPOCH) / _DAY
    return np.timedelta64(value) / _DAY if isinstance(value, datetime.timedelta) else value


def is_descending(times: Array | None) -> bool:
    return times is not None and len(times) > 1 and bool((times[1:] < times[:-1]).all())


def sort_by_time(points: Array, times: Array | None) -> tuple[Array, Array | None]:
    """Reverses the samples if their times descend."""
    if times is not None and is_descending(times):
        return points[::-1].copy(), times[::-1].copy()
    return points, times


def is_pandas_object(values: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, pandas.Series | pandas.DataFrame)


def get_index_times(curve: Any, name: str) -> Array | None:
    """The times in the index of a pandas Series or DataFrame; None for any other curve."""
    return convert_index_to_times(curve.index, name) if is_pandas_object(curve) else None


def convert_index_to_times(index: Any, name: str) -> Array | None:
    """Strictly increasing or decreasing times, or None if the index only labels the samples."""
    is_temporal = index.dtype.kind in "Mm" or index.inferred_type in ("date", "datetime", "period")
    if not (is_temporal or index.dtype.kind in "fiu") or len(index) < 2 or _is_row_numbers(index):
        return None
    times = as_time_array(index, f"the index of {name}")
    steps = np.diff(times)
    if not steps.any():  # One identifier for all the samples.
        return None
    if (steps >= 0).all() or (steps <= 0).all():
        return times if steps.all() else _separate_repeated_times(times)
    if index.dtype.kind in "iu":  # The row numbers of a table that was sorted by a column.
        return None
    sample = 1 + int(np.argmin(steps * np.sign(times[-1] - times[0]) >= 0))
    raise ValueError(
        f"the index of {name} holds its times, but is unordered or missing at sample {sample}; "
        "call sort_index(), or to_numpy() to keep the order of the rows"
    )


def _is_row_numbers(index: Any) -> bool:
    """Whether it is pandas' default index, or what ``[::-1]`` makes of it."""
    if not isinstance(index, sys.modules["pandas"].RangeIndex) or index.name is not None:
        return False
    return bool(index.step == -1 or (index.step == 1 and index.start == 0))


def _separate_repeated_times(times: Array) -> Array:
    if times[0] > times[-1]:
        return _separate_repeated_times(times[::-1])[::-1].copy()
    return _core.make_strictly_increasing(times - times[0], times[0], times[-1])
