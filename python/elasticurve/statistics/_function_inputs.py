"""Converts users' functions and times to sampled functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._base.arrays import Array, as_point_array, has_opencv_shape
from .._datamodel.collection import check_comparable
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.landmarks import get_landmarks, reverse_landmarks
from .._datamodel.layouts import count_unpadded_points, ends_with_nan
from .._datamodel.normalization import as_curve_sequence, is_stacked, normalize_curves
from .._datamodel.polylines import as_rows
from .._datamodel.space import make_sphere_error
from .._datamodel.times import as_time_array, get_index_times, is_descending, sort_by_time
from ._functions import SampledFunction, as_channels, attach_function_landmarks

# Within this range, and its inverse, no limit of a curve applies.
_ORDINARY_MAGNITUDE = 1e100


def validate_functions(
    functions: CurvesLike, t: Any, default_times: Array | None = None, name: str = "functions"
) -> list[SampledFunction]:
    """Times are, by priority: ``t``, a function's own, ``default_times`` if as long, or uniform."""
    given = as_curve_sequence(functions, name)
    if len(given) == 0:
        raise ValueError(f"{name} is empty")
    if (sample := _validate_complete_array(given, t, default_times, name)) is not None:
        return sample
    check_comparable([given])
    names = [f"{name}[{index}]" for index in range(len(given))]
    parsed = [*map(_parse_function, given, _expand_times(t, len(given)), names)]
    _check_layout(given, [values for values, _ in parsed], name)
    # Without times, NaNs that are all trailing are padding, as they are in the other calls.
    is_padded = not np.isnan(
        np.concatenate([_trim_padding(each) for each, _ in parsed], None)
    ).any()
    sample, grids = [], dict[bytes, Array]()
    for (values, times), label in zip(parsed, names, strict=True):
        times = _select_times(values, times, default_times)
        if times is None and is_padded:
            values = _trim_padding(values)
        values, times = _validate_samples(values, times, label)
        sample.append(SampledFunction(values, grids.setdefault(times.tobytes(), times)))
        check_channel_count(sample[-1], sample[0].values.shape[1], label)
    for index, function in enumerate(given):
        sample[index] = _keep_landmarks(sample[index], function, parsed[index][1])
    return sample


def _validate_complete_array(
    given: Sequence[Any], t: Any, default_times: Array | None, name: str
) -> list[SampledFunction] | None:
    """Checks one array of ordinary values on one increasing grid at once. None for other input."""
    stacked: Any = given
    if type(stacked) is not np.ndarray or stacked.dtype != np.float64 or stacked.ndim not in (2, 3):
        return None
    times = _expand_times(t, len(stacked))
    if any(each is not times[0] for each in times) or has_opencv_shape(stacked.shape[1:]):
        return None
    if times[0] is not None and (times[0].shape != stacked.shape[1:2] or is_descending(times[0])):
        return None
    if not (stacked.size and np.all(np.abs(stacked) < _ORDINARY_MAGNITUDE)):
        return None
    if not np.all(np.ptp(stacked, axis=1) > 1 / _ORDINARY_MAGNITUDE):
        return None
    _check_layout(given, [], name)
    grid = _select_times(stacked[0], times[0], default_times)
    grid = _validate_samples(stacked[0].copy(), grid, f"{name}[0]").times
    return [SampledFunction(values, grid) for values in as_channels(stacked.copy())]


def validate_template(template: Any, default_times: Array) -> SampledFunction:
    """A template without times spans ``default_times``, and takes them if it is as long."""
    values, times = _parse_function(template, None, "template")
    times = _select_times(values, times, default_times)
    if times is None:
        times = np.linspace(default_times[0], default_times[-1], len(values))
    _core.check_curve((values, None), "template")
    return _keep_landmarks(_validate_samples(values, times, "template"), template, times)


def _keep_landmarks(function: SampledFunction, given: Any, times: Array | None) -> SampledFunction:
    if not isinstance(given, Curve) or not (landmarks := get_landmarks(given._arrays)):
        return function
    if is_descending(times):
        landmarks = reverse_landmarks(landmarks, len(given), closed=False)
    return attach_function_landmarks(function, landmarks)


def check_channel_count(function: SampledFunction, expected: int, name: str) -> None:
    if (count := function.values.shape[1]) != expected:
        raise ValueError(
            f"{name} has {count} channels, but the other functions have {expected}; "
            "a function has shape (n,) or (n, channels)"
        )


def _parse_function(function: Any, times: Array | None, name: str) -> tuple[Array, Array | None]:
    """The values, with NaN for masked ones, and ``times`` or else the function's own."""
    if isinstance(function, Curve):
        if function.closed:
            raise ValueError(f"{name} must be an open curve, got a closed one; use mean for those")
        if function.space is not None:
            raise make_sphere_error(f"registration, but {name} is on the sphere", "use mean")
        values, own_times = function._arrays
    else:
        own_times = get_index_times(function, name) if times is None else None
        if np.ma.isMaskedArray(function):
            function = np.ma.filled(function.astype(np.result_type(function, 1.0)), np.nan)
        values = as_point_array(function, name)
    return values, own_times if times is None else times


def _check_layout(given: Sequence[Any], values: list[Array], name: str) -> None:
    """Raises ValueError if the axes are in another library's order."""
    if is_stacked(given):
        unmasked: Any = np.ma.getdata(given)
        normalize_curves(unmasked, name, False)
    else:
        pairs = zip(given, values, strict=True)
        normalize_curves([a if isinstance(a, Curve) else b for a, b in pairs], name, False)


def _select_times(values: Array, times: Array | None, default_times: Array | None) -> Array | None:
    is_default = times is None and default_times is not None and len(default_times) == len(values)
    return default_times if is_default else times


def _trim_padding(values: Array) -> Array:
    return values[: count_unpadded_points(values)] if ends_with_nan(values) else values


def _validate_samples(values: Array, times: Array | None, name: str) -> SampledFunction:
    """Copies, since the caller may modify its arrays."""
    if times is not None and times.ndim == 1:
        times = _trim_padding(times)
        if len(times) < len(values) and np.isnan(values[len(times) :]).all():
            values = values[: len(times)]
    if times is not None and times.shape != (len(values),):
        raise ValueError(f"t of {name} must have shape ({len(values)},), got {times.shape}")
    values, times = sort_by_time(values, times)
    is_missing = np.isnan(values)
    arrays = np.where(is_missing, 0.0, values), times
    _core.check_curve(arrays, name)
    if (
        np.count_nonzero(is_missing)
        and (counts := np.atleast_1d((~is_missing).sum(axis=0))).min() < 2
    ):
        raise ValueError(
            f"{name} needs at least 2 samples that are not NaN in each channel, "
            f"but channel {counts.argmin()} has {counts.min()}"
        )
    return SampledFunction(as_rows(values).copy(), _core.compute_vertex_times(arrays, False))


def _expand_times(t: Any, function_count: int) -> Sequence[Array | None]:
    if t is None:
        return [None] * function_count
    t = t.to_numpy() if hasattr(t, "to_numpy") else t
    if not (isinstance(t, Sequence | np.ndarray) and np.ndim(t[:1]) > 1):
        return [as_time_array(t, "t")] * function_count
    if len(t) != function_count:
        raise ValueError(
            f"t must be one grid, or one for each of {function_count} functions, got {len(t)} grids"
        )
    return [as_time_array(times, f"t[{index}]") for index, times in enumerate(t)]
