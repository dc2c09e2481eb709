"""Sampled functions of one or more channels: their time grids, their values and their SRV."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._datamodel.landmarks import Landmarks

# The DP's warps have their breakpoints on the grid, so no step is longer than the span over this.
_MIN_GRID_STEP_COUNT = 100


class SampledFunction(NamedTuple):
    values: Array  # (n, channels). NaN marks a missing sample.
    times: Array


class _LandmarkFunction(SampledFunction):
    landmarks: Landmarks


def attach_function_landmarks(function: SampledFunction, landmarks: Landmarks) -> SampledFunction:
    marked = _LandmarkFunction(*function)
    marked.landmarks = landmarks
    return marked


def get_function_landmarks(function: SampledFunction | None) -> Landmarks:
    return function.landmarks if isinstance(function, _LandmarkFunction) else ()


def has_missing_samples(sample: Sequence[SampledFunction]) -> bool:
    return bool(np.isnan(np.concatenate([values for values, _ in sample])).any())


def normalize_times(times: Array) -> Array:
    """Scales the last axis to [0, 1]."""
    normalized: Array = (times - times[..., :1]) / (times[..., -1:] - times[..., :1])
    return normalized


def find_shared_times(functions: Sequence[SampledFunction]) -> Array | None:
    first = functions[0].times
    is_shared = all(times is first or np.array_equal(times, first) for _, times in functions)
    return first if is_shared else None


def compute_pooled_times(functions: Sequence[SampledFunction]) -> Array:
    """The mean quantile function of the grids, over their mean span, at the largest grid size."""
    quantiles = np.linspace(0, 1, max(len(times) for _, times in functions))
    grids = [
        np.interp(quantiles, np.linspace(0, 1, len(times)), normalize_times(times))
        for _, times in functions
    ]
    # Sorting makes the sums independent of the functions' order.
    start, end = np.sort([times[[0, -1]] for _, times in functions], axis=0).mean(axis=0)
    pooled: Array = start + (end - start) * np.sort(grids, axis=0).mean(axis=0)
    return pooled


def make_solver_grid(times: Array) -> Array:
    """The times scaled to [0, 1], with long steps subdivided uniformly."""
    normalized = normalize_times(times)
    part_counts = np.ceil(np.diff(normalized) * _MIN_GRID_STEP_COUNT * (1 - 1e-6)).astype(np.intp)
    knots = np.append(0, np.cumsum(part_counts))
    grid: Array = np.interp(np.arange(knots[-1] + 1), knots, normalized)
    return grid


def evaluate_functions(functions: Sequence[SampledFunction], fractions: Array) -> Array:
    """At increasing fractions of each time span: one row for all functions, or one for each.

    The result has shape ``(count, n, channels)``.
    """
    return _core.interpolate_curves(functions, np.atleast_2d(fractions))


def as_channels(values: Array) -> Array:
    """``(count, n)`` or ``(count, n, channels)`` values, with the channel axis."""
    return values.reshape(*values.shape[:2], -1)


def drop_single_channel(values: Array) -> Array:
    return values[..., 0] if values.shape[-1] == 1 else values


def compute_time_average(values: Array, times: Array) -> Array:
    """Of ``(..., n, channels)`` values, by the trapezoidal rule."""
    midpoints = (values[..., :-1, :] + values[..., 1:, :]) / 2
    averages: Array = np.diff(normalize_times(times)) @ midpoints
    return averages


def compute_function_srv(values: Array) -> Array:
    """Of ``(..., n, channels)`` values, with unit time steps."""
    return _core.convert_edges_to_srv(np.diff(values, axis=-2))


def compute_mean_length(values: Array) -> float:
    """Of ``(count, n, channels)`` values. For one channel, it is the mean total variation."""
    srvs = compute_function_srv(values)
    return float(np.square(srvs).sum() / len(srvs))


def compute_warp_srv(warps: Array) -> Array:
    """Of increasing ``(..., n)`` warps, with unit time steps."""
    return np.sqrt(np.maximum(np.diff(warps), 0))
